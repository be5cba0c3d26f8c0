"""Investigate how stories spread in a log, and simulate your own agents at compiled speed.

The public names are listed in ``__init__.pyi`` and imported on first use.
"""

import lazy_loader

__version__ = "0.2.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
