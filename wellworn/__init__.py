"""Investigate how stories spread in a log, and simulate your own agents at compiled speed.

The public names are listed in ``__init__.pyi`` and imported on first use.
"""

from importlib.util import find_spec

import lazy_loader

__version__ = "0.2.0"

if find_spec("wellworn.agents") is None:  # Python looks beside a script before it looks elsewhere
    raise ImportError(
        f"{__path__[0]} is the source of a clone that is not installed: run `pip install -e .` in "
        "the clone, or work in another folder"
    )

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
