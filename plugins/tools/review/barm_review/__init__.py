"""See why records match, correct them, and take the merged table. `__init__.pyi` lists the public names."""

import lazy_loader

# Every run loads this package's hooks, so the rest waits until it is asked for.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
