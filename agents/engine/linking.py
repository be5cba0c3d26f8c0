"""Compiling a kernel as one program, and not function by function.

Left alone, Numba wraps every function for Python, optimises it with all that it calls, and turns
it into machine code, even if only other kernels call it. A function five calls deep is then
optimised six times. Here such functions stay LLVM code until the kernel that Python calls links
them in. This uses private parts of Numba, and leaves other people's functions as they were.
"""

import contextlib
import functools
import gc
from collections.abc import Iterator
from typing import Any

from numba import config, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.datamodel import default_manager, models
from numba.core.lowering import BaseLower
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack

_waiting: dict[str, Any] = {}  # the environments of functions that are not yet machine code
_wrap_for_c = BaseLower.create_cfunc_wrapper


@contextlib.contextmanager
def as_one_program() -> Iterator[None]:
    """Within this, Numba makes machine code only for what Python or C can call.

    It holds the compiler's lock, so no other thread sees the change.
    """
    if config.DISABLE_JIT:
        raise RuntimeError("wellworn's engine runs only as compiled code: unset NUMBA_DISABLE_JIT")
    with global_compiler_lock, contextlib.ExitStack() as undo:
        codegen = cpu_target.target_context.codegen()
        if codegen._library_class is not _Library:
            for owner, name, ours in [
                (codegen, "_library_class", _Library),
                (codegen, "set_env", functools.partial(_set_environment, codegen)),
                (BaseLower, "create_cfunc_wrapper", _wrap_if_asked),
            ]:
                undo.callback(setattr, owner, name, getattr(owner, name))
                setattr(owner, name, ours)
            if gc.isenabled():  # the compiler makes many objects and little garbage
                gc.disable()
                undo.callback(gc.enable)
        yield


class SharingCompiler(Compiler):
    """Numba compiles ``min`` or ``np.empty`` anew for each set of a caller's options: hide ours."""

    def define_pipelines(self) -> Any:
        handed_down = ConfigStack().top()
        handed_down.forceinline, handed_down.no_cpython_wrapper = False, True
        return super().define_pipelines()


class _Library(JITCodeLibrary):
    """One function's code. It becomes machine code only if it has a wrapper to be called by."""

    _called = False

    def add_llvm_module(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if function.name.startswith(("_ZN7cpython", "cfunc.")):
                self._called = True
            elif not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)
        self._final_module.link_in(module)

    def _optimize_final_module(self) -> None:
        if self._called:
            super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        if self._called or self._shared_module is not None:  # the latter was loaded as machine code
            super()._finalize_final_module()
        else:
            self._finalize_dynamic_globals()
            self._finalized = True

    def serialize_using_object_code(self) -> Any:
        if self._called:
            return super().serialize_using_object_code()
        return self.serialize_using_bitcode()


def _wrap_if_asked(lowering: Any) -> None:
    """Only a ``CFunc`` needs a wrapper for C, though Numba gives one to ``min`` and the like."""
    if lowering.flags.no_compile:
        _wrap_for_c(lowering)


def _set_environment(codegen: Any, name: str, environment: Any) -> None:
    """Give a function the Python objects that it needs, as to print, once it is machine code."""
    _waiting[name] = environment
    for made in [name for name in _waiting if codegen._engine.is_symbol_defined(name)]:
        type(codegen).set_env(codegen, made, _waiting.pop(made))


class _Whole(models.TupleModel):
    """A tuple that is passed as one value, and not taken apart into its hundred numbers."""

    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    def from_argument(self, builder: Any, value: Any) -> Any:
        return value


def _model_of(manager: Any, kind: Any) -> Any:
    ours = kind.instance_class.__module__.startswith("wellworn.")
    return (_Whole if ours else models.TupleModel)(manager, kind)


default_manager.register(types.NamedTuple, _model_of)
