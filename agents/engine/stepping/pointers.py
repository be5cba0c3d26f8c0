"""What the stepping kernel does with the addresses in its state."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from wellworn.agents.engine.vector_code import Code


@intrinsic
def call_hook(typing: Any, hook: Any, address: Any) -> Any:
    """Call the compiled function at the address ``hook`` with the state's ``address``."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [ir.IntType(64)])
        builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), [arguments[1]])

    return types.void(types.int64, types.int64), build


@intrinsic
def as_bits(typing: Any, pointer: Any) -> Any:
    """A pointer to floats as one to whole numbers, which order as floats above zero do."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], ir.IntType(64).as_pointer())

    return types.CPointer(types.int64)(pointer), build


@intrinsic
def fetch_early(typing: Any, pointer: Any, at: Any) -> Any:
    """Start to bring ``pointer[at]`` into the cache. An index past the end does no harm."""
    return types.void(pointer, types.int64), Code.written_by(Code.prefetch)
