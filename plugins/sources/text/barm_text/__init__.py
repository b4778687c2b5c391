"""Names found in text: from documents and spans to a table of distinct spellings, and on to their groups."""

import lazy_loader

# Every run loads this package's hooks, so the rest waits until it is asked for.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
