from .candidates import Candidate as Candidate
from .candidates import Reason as Reason
from .commands import index_options as index_options
from .headers import named as named
from .index import Index as Index
from .joining import lookup as lookup
from .reference import Reference as Reference
from .storage import is_index as is_index
