"""Which pairs to label, and the asking. `__init__.pyi` lists the public names."""

import lazy_loader

# `barm --help` imports this package for its command, and should not wait for numpy and Polars.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
