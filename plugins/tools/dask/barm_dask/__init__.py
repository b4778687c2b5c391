"""Runs a plan on a `dask.distributed` cluster. It moves the data; the core and the plugins do the work."""

import lazy_loader

# The hooks are imported by every command, and must not wait for Dask.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
