"""Cutting what a command spends on loading and unloading libraries, in a process of its own."""

import atexit
import gc
import importlib
import sys
from typing import Any


def spare_libraries_from_collection() -> None:
    """Keep the garbage collector from going through the libraries' objects again and again.

    They live as long as the process. So whatever survives a collection during imports is set
    aside, as is everything at exit. Reference counting still frees what is set aside.
    """
    loaded = 0

    def set_aside(phase: str, _: Any) -> None:
        nonlocal loaded
        if phase == "stop" and loaded != (loaded := len(sys.modules)):
            gc.freeze()

    gc.callbacks.append(set_aside)
    atexit.register(gc.freeze)


def import_igraph_without_plots() -> None:
    """Import igraph as if Matplotlib were missing: it would load all of it, to draw nothing."""
    if "matplotlib" not in sys.modules:
        sys.modules["matplotlib"] = None  # type: ignore[assignment]
        try:
            importlib.import_module("igraph")
        finally:
            del sys.modules["matplotlib"]
