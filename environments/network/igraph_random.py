"""Seeding igraph's one random number generator for a moment, and giving the user's back.

igraph can be given a generator, but cannot say which one it has. It keeps a reference to that
generator's ``gauss`` method, though, so the method that loses a reference in a swap names it. A
generator whose ``gauss`` is not a method cannot be found, and gives way to igraph's default.
"""

import gc
import random
import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from types import MethodType, SimpleNamespace
from typing import Any

_METHODS = ("gauss", "getrandbits", "randint", "random")  # what igraph takes from a generator

_lock = threading.Lock()
# The ``gauss`` last given back, to spare a search. It is freed when the user sets a new generator.
_given_back: weakref.WeakSet[Any] = weakref.WeakSet()


@contextmanager
def seeded_igraph(seed: int) -> Iterator[Any]:
    """The igraph module, drawing from ``seed``. Afterwards the user's generator is as it was."""
    import igraph

    with _lock:
        methods = list(_given_back) or _gauss_methods()
        built_in = _uses_built_in(igraph, [method.__self__ for method in methods])
        before = list(map(sys.getrefcount, methods))
        igraph.set_random_number_generator(random.Random(seed))
        after = list(map(sys.getrefcount, methods))
        dropped = (methods[at] for at in range(len(methods)) if after[at] < before[at])
        theirs = next((method.__self__ for method in dropped), random)
        try:
            yield igraph
        finally:
            parts = {name: getattr(theirs, name) for name in _METHODS if hasattr(theirs, name)}
            igraph.set_random_number_generator(SimpleNamespace(**parts))
            _given_back.clear()
            if theirs is not random:  # whose ``gauss`` is never freed
                _given_back.add(parts["gauss"])
            if built_in:
                igraph.set_random_number_generator(None)


def _gauss_methods() -> list[Any]:
    """Those of all generators. The default one is named, since ``gc.freeze`` may hide it."""
    found = (thing for thing in gc.get_objects() if type(thing) is MethodType)
    return list({id(one): one for one in (random.gauss, *filter(_is_gauss, found))}.values())


def _is_gauss(thing: Any) -> bool:
    """Whether it is a generator's ``gauss``. Numba has other methods of that name."""
    return getattr(thing, "__name__", "") == "gauss" and hasattr(thing.__self__, "randint")


def _uses_built_in(igraph: Any, generators: list[Any]) -> bool:
    """Whether the user set None, for igraph's own generator. Then a draw moves none of these."""
    if any(type(generator) is not random.Random for generator in generators):
        return False  # the draw might not be undone
    states = [generator.getstate() for generator in generators]
    igraph.Graph.Erdos_Renyi(n=2, p=0.5)
    for generator, state in zip(generators, states, strict=True):
        if generator.getstate() != state:
            generator.setstate(state)
            return False
    return True
