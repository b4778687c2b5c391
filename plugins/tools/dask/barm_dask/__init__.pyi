from .api import dedupe as dedupe
from .api import link as link
from .outcome import Outcome as Outcome
