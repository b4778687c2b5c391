"""The Context Sensitive Value Matching Library: measures that know what a value means."""

from .confidence import Goodness, goodness

__all__ = ["Goodness", "goodness"]
