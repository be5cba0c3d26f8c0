"""Compiling a kernel as one program, and not function by function.

Left alone, Numba wraps every function for Python, optimises it with all that it calls, and turns
it into machine code, even if only other kernels call it. A function five calls deep is then
optimised six times. Here such functions stay LLVM code until the kernel that Python calls links
them in. This uses private parts of Numba, and changes them only while it holds the compiler's lock.
"""

import contextlib
import functools
import gc
from collections.abc import Iterator
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

_waiting: dict[str, Any] = {}  # the environments of functions that are not yet machine code


class _Library(JITCodeLibrary):
    """One function's code. It becomes machine code only if it has a wrapper to be called by."""

    _called = False

    def add_llvm_module(self, module: Any) -> None:
        names = (function.name for function in module.functions)
        self._called |= any(name.startswith(("_ZN7cpython", "cfunc.")) for name in names)
        super().add_llvm_module(module)

    def _optimize_final_module(self) -> None:
        if self._called:
            super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        if self._called or self._shared_module is not None:
            super()._finalize_final_module()
        else:
            self._finalize_dynamic_globals()
            self._finalized = True

    def serialize_using_object_code(self) -> Any:
        if self._called:
            return super().serialize_using_object_code()
        return self.serialize_using_bitcode()


def _set_environment(codegen: Any, name: str, environment: Any) -> None:
    """Give a function the Python objects that it needs, as to print, once it is machine code."""
    _waiting[name] = environment
    for made in [name for name in _waiting if codegen._engine.is_symbol_defined(name)]:
        type(codegen).set_env(codegen, made, _waiting.pop(made))


@contextlib.contextmanager
def as_one_program() -> Iterator[None]:
    """Within this, Numba makes machine code only for what Python or C can call."""
    with global_compiler_lock, contextlib.ExitStack() as undo:
        codegen = cpu_target.target_context.codegen()
        if codegen._library_class is not _Library:
            codegen._library_class = _Library
            codegen.set_env = functools.partial(_set_environment, codegen)
            undo.callback(delattr, codegen, "_library_class")
            undo.callback(delattr, codegen, "set_env")
            if gc.isenabled():  # the compiler makes many objects and little garbage
                gc.disable()
                undo.callback(gc.enable)
        yield
