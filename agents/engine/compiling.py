"""The decorators that turn a rule into cached machine code which runs without the GIL."""

import contextlib
import copy
import functools
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core.ccallback import CFunc
from numba.core.registry import CPUDispatcher
from numba.core.sigutils import normalize_signature

from wellworn.agents.engine.code_cache import CodeCache
from wellworn.agents.engine.linking import SharingCompiler, as_one_program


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
        compiled._cache = CodeCache(function)
    with as_one_program():
        compiled.compile()
    return compiled


class _Kernel(CPUDispatcher):
    """A function as Python calls it. Other kernels call its :class:`_Callee`."""

    def __init__(self, function: Any, locals: Any = None, targetoptions: Any = None) -> None:
        super().__init__(function, locals, targetoptions, SharingCompiler)
        self.cache: CodeCache | None = None
        with contextlib.suppress(RuntimeError, OSError):  # no source or nowhere to write: no cache
            self.cache = self._cache = CodeCache(function)

    def compile(self, signature: Any, has_turn: bool = False) -> Any:
        waits = self.cache and not has_turn and self.cache.turn(signature)
        with waits or contextlib.nullcontext(), as_one_program():
            return super().compile(signature)

    @functools.cached_property
    def _callee(self) -> "_Callee":
        options = self.targetoptions | {"no_cpython_wrapper": True}
        callee = _Callee(self.py_func, None, options, SharingCompiler)
        callee._cache = copy.copy(self._cache)
        callee._cache.role = "callee"
        return callee

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(self._callee)


class _Callee(CPUDispatcher):
    """A function as kernels call it: with no wrapper, and compiled once for all constants."""

    def compile(self, signature: Any) -> Any:
        with as_one_program():
            return super().compile(signature)

    def get_call_template(self, given: Any, named: Any) -> Any:
        named = {name: types.unliteral(kind) for name, kind in named.items()}
        return super().get_call_template(tuple(map(types.unliteral, given)), named)
