"""The best match in a reference, for each row of a table or for one record at a time."""

import lazy_loader

# The hooks are imported by every command, and must not wait for Dask.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
