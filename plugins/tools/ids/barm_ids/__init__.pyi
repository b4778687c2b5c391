from .api import dedupe as dedupe
from .following import Trail as Trail
from .hysteresis import steadied as steadied
from .numbering import Numbering as Numbering
from .previous import HIGHEST as HIGHEST
from .previous import Pieces as Pieces
from .previous import Previous as Previous
