from .answers import Answers as Answers
from .battery import Battery as Battery
from .material import Material as Material
from .options import material_options as material_options
from .options import pool_options as pool_options
from .pool import Pool as Pool
from .ranking import Ranking as Ranking
from .session import Session as Session
