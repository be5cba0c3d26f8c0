"""Compiling a long job's kernels on the other cores, while its first run gets under way.

Numba compiles one kernel at a time, when it is first called. ``first_runs.json`` lists the kernels
that each job calls, in order and with their types, so other processes can start from the list's end
and leave the code in the cache. The list changes only the speed. ``.ci/list_kernels.py`` writes it.
"""

import atexit
import functools
import json
import pkgutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numba import from_dtype, types

from wellworn.experiments.execution.threads import thread_count

LIST = Path(__file__).with_name("first_runs.json")
MOST_PROCESSES = 3  # each takes 400 MB, and the largest kernel is about a fifth of the work


@functools.cache
def compile_ahead(job: str, threads: int | None) -> None:
    """Start processes for those of a job's kernels that are not yet compiled, if there are any."""
    if (threads := thread_count(threads)) < 2:
        return
    caches = [(kernel.cache, given) for kernel, given in listed(job)]
    missing = [(cache, given) for cache, given in caches if not cache.path(given).exists()]
    atexit.register(_clear_locks, missing)
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    for _ in range(min(threads - 1, MOST_PROCESSES, len(missing))):
        process = subprocess.Popen([sys.executable, "-P", "-m", __name__, job], **quiet)  # type: ignore[call-overload]
        atexit.register(process.wait)
        atexit.register(process.kill)  # the last to be registered is the first to be called


def _clear_locks(kernels: list[tuple[Any, Any]]) -> None:
    """A process that is killed leaves its lock's file. Taking the turn removes it."""
    for cache, given in kernels:
        with cache.turn(given, wait=0):
            pass


def listed(job: str) -> Iterator[tuple[Any, tuple[Any, ...]]]:
    """A job's kernels that have somewhere to be kept, and their arguments' types, last first."""
    for name, given in reversed(json.loads(LIST.read_text("utf-8")).get(job, [])):
        try:
            kernel, kinds = pkgutil.resolve_name(name), tuple(map(_type_of, given))
        except (AttributeError, ImportError):  # it has moved since the list was written
            continue
        if kernel.cache:
            yield kernel, kinds


def described(kind: Any) -> Any:
    """One of Numba's types as JSON."""
    if isinstance(kind, types.BaseNamedTuple):
        named = kind.instance_class
        return {f"{named.__module__}:{named.__name__}": [described(each) for each in kind]}
    if isinstance(kind, types.BaseTuple):
        return [described(each) for each in kind]
    if isinstance(kind, types.Array):
        access = "" if kind.mutable else " readonly"
        return f"{described(kind.dtype)} {kind.ndim} {kind.layout}{access}"
    if isinstance(kind, types.Record):
        return ",".join(f"{name}={each}" for name, each in kind.members)
    return str(kind)


def _type_of(text: Any) -> Any:
    if isinstance(text, dict):
        ((name, fields),) = text.items()
        return types.BaseTuple.from_types([*map(_type_of, fields)], pkgutil.resolve_name(name))
    if isinstance(text, list):
        return types.BaseTuple.from_types([*map(_type_of, text)])
    name, *shape = text.split()
    record = [tuple(field.split("=")) for field in name.split(",")] if "=" in name else None
    kind = types.none if name == "none" else from_dtype(np.dtype(record or name, align=True))
    return types.Array(kind, int(shape[0]), shape[1], len(shape) > 2) if shape else kind


def compile_listed(job: str) -> None:
    """Compile each of a job's kernels that no other process has done or is doing."""
    for kernel, given in listed(job):
        with kernel.cache.turn(given, wait=0) as mine:
            if mine:
                kernel.compile(given, has_turn=True)


if __name__ == "__main__":
    compile_listed(sys.argv[1])
