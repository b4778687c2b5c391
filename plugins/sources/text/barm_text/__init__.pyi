from .corpus import Corpus as Corpus
from .corpus import spellings as spellings
from .groups import Groups as Groups
from .groups import mentions as mentions
from .options import corpus_options as corpus_options
from .planning import job as job
from .planning import plan as plan
