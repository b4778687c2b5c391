from .api import dedupe as dedupe
from .following import Trail as Trail
from .hysteresis import steadied as steadied
from .names import HIGHEST as HIGHEST
from .numbering import Numbering as Numbering
from .previous import Pieces as Pieces
from .previous import Previous as Previous
