"""Moreau, Yvon and Cappé's evaluation of measures by their best pairs. It needs the questions plugin."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
