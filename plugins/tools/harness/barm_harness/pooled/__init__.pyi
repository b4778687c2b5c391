from .evaluating import rank as rank
