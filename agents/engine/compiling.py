"""The decorator that turns a rule into cached machine code which runs without the GIL."""

import contextlib
import copy
import functools
import hashlib
import logging
import pickle
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.ccallback import CFunc
from numba.core.registry import CPUDispatcher
from numba.core.sigutils import normalize_signature

from wellworn.agents.engine.linking import as_one_program

log = logging.getLogger("wellworn.compiling")

_IMPORT = re.compile(rb"^(?:from ([\w.]+) )?import (\([^)]*\)|.*)", re.MULTILINE)


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile ``function`` on its first call, and keep the code on disk for later processes."""
    usual = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return _Kernel(function, targetoptions=usual | options)


def inlined(function: Callable[..., Any]) -> Any:
    """A kernel that is merged into its callers, for the innermost loops."""
    return kernel(function, forceinline=True)


def lean(function: Callable[..., Any]) -> Any:
    """An inlined kernel that makes no array, and so need not count references to those it is given.

    With a tuple of many arrays, the counting would cost more than a small cascade does.
    """
    return kernel(function, forceinline=True, _nrt=False)


def part(function: Callable[..., Any]) -> Any:
    """Like :func:`lean`, but called and not merged: for what is large, or used in many places."""
    return kernel(function, _nrt=False)


def as_c_function(function: Callable[..., Any], signature: str) -> Any:
    """Compile ``function`` now, or load it, as one that kernels can call by its ``address``."""
    compiled = CFunc(function, normalize_signature(signature), locals={}, options={})
    with contextlib.suppress(RuntimeError, OSError):
        compiled._cache = _Cache(function)
    with as_one_program():
        compiled.compile()
    return compiled


class _Kernel(CPUDispatcher):
    """A function as Python calls it. Other kernels call its :class:`_Callee`."""

    def __init__(self, function: Any, locals: Any = None, targetoptions: Any = None) -> None:
        super().__init__(function, locals, targetoptions)
        with contextlib.suppress(RuntimeError, OSError):  # no source or nowhere to write: no cache
            self._cache = _Cache(function)

    def compile(self, signature: Any) -> Any:
        with as_one_program():
            return super().compile(signature)

    @functools.cached_property
    def _callee(self) -> "_Callee":
        options = self.targetoptions | {"no_cpython_wrapper": True}
        callee = _Callee(self.py_func, targetoptions=options)
        callee._cache = copy.copy(self._cache)
        callee._cache.role = "callee"
        return callee

    @property
    def _numba_type_(self) -> Any:
        return numba.types.Dispatcher(self._callee)


class _Callee(CPUDispatcher):
    """A function as kernels call it: with no wrapper, and compiled once for all constants."""

    def compile(self, signature: Any) -> Any:
        with as_one_program():
            return super().compile(signature)

    def get_call_template(self, given: Any, named: Any) -> Any:
        plain = numba.types.unliteral
        named = {name: plain(kind) for name, kind in named.items()}
        return super().get_call_template(tuple(map(plain, given)), named)


class _Cache(FunctionCache):
    """Numba's cache, which on its own notices an edit only to the function's own file.

    Compiled code also holds the functions, constants and tuple layouts of other files. All come
    through imports, so the key covers each of our files that this one imports, however indirectly.
    """

    role = "entry"

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        # Now, not at the first call: by then the files may differ from the code that was imported.
        self._sources = checksum_with_imports(function.__code__.co_filename)

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        return (*super()._index_key(signature, codegen), self._sources, self.role)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            code = super().load_overload(signature, context)
        except (AttributeError, EOFError, ImportError, pickle.UnpicklingError):
            code = None  # the index is damaged, or names a class that has since moved
            with contextlib.suppress(OSError):
                self.flush()
        if code is None:
            log.info("Compiling the engine. This happens once; later runs start at once.")
        return code

    def save_overload(self, signature: Any, code: Any) -> None:
        with contextlib.suppress(OSError):  # a full disk costs time, not the run
            super().save_overload(signature, code)


def checksum_with_imports(file: str) -> str:
    """A digest of a file, and of all ours that it imports."""
    checksums, waiting = {}, {file}
    while waiting:
        file = waiting.pop()
        checksums[file], imported = _read_source(file)
        waiting |= imported - checksums.keys()
    return hashlib.sha256(b"".join(sorted(checksums.values()))).hexdigest()


@functools.cache
def _read_source(file: str) -> tuple[bytes, set[str]]:
    """A file's checksum, and the files of this package that it imports at its top level."""
    source = Path(file).read_bytes()
    names = set()
    for package, listed in _IMPORT.findall(source):
        names.add(package)
        for name in re.findall(rb"[\w.]+", listed):
            names.add(package + b"." + name if package else name)
    ours = (sys.modules.get(name.decode()) for name in names if name.startswith(b"wellworn."))
    files = {module.__file__ for module in ours if module and module.__file__}
    return hashlib.sha256(source).digest(), files
