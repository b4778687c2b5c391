"""BARM finds the records that are the same thing. `__init__.pyi` lists the public names."""

import lazy_loader

# Each name loads on first use, so `barm --help` does not wait for numpy and Polars.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
