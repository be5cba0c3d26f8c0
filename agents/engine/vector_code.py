"""Writing LLVM vector code for AVX-512 and AVX2.

It is used on no other processor, because none other is tested: LLVM 22 accepts the same code for
ARM's SVE, and compiles it wrongly.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numba
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils

from wellworn.agents.engine.link_hash import BLOCK, hash_link

_WORD, _WHOLE = ir.IntType(32), ir.IntType(64)


def _widest_instructions() -> str | None:
    """``"avx512f"``, ``"avx2"`` or None, for the processor that Numba is set to compile for."""
    if not binding.get_process_triple().startswith("x86_64"):
        return None
    features = numba.config.CPU_FEATURES
    if features is None:
        features = binding.get_host_cpu_features().flatten() if numba.config.ENABLE_AVX else ""
    return next((name for name in ("avx512f", "avx2") if f"+{name}" in features.split(",")), None)


INSTRUCTIONS = _widest_instructions()


def _operator(instruction: str) -> Any:
    def apply(left: "Words", right: "Words | int") -> "Words":
        operand = right.vector if isinstance(right, Words) else left.vector.type(right)
        return Words(left.builder, getattr(left.builder, instruction)(left.vector, operand))

    return apply


@dataclass
class Words:
    """A vector of 32-bit words whose operators emit instructions, so ``hash_link`` works on it."""

    builder: Any
    vector: Any

    __add__ = _operator("add")
    __sub__ = _operator("sub")
    __and__ = _operator("and_")
    __or__ = _operator("or_")
    __xor__ = _operator("xor")
    __lshift__ = _operator("shl")
    __rshift__ = _operator("lshr")

    def __mul__(self, constant: int) -> "Words":
        """LLVM is not shown the constant, which it would load anew at each turn of a loop."""
        same = ir.InlineAsm(ir.FunctionType(_WORD, [_WORD]), "", "=r,0")
        hidden = self.builder.call(same, [_WORD(constant)], attrs=["readnone", "nounwind"])
        factor = Code(self.builder).repeat(hidden, self.vector.type.count)
        return Words(self.builder, self.builder.mul(self.vector, factor.vector))

    def below(self, other: "Words", signed: bool = False) -> Any:
        """A flag for each word. On AVX2 it is quicker if they may be taken as ``signed``."""
        compare = self.builder.icmp_signed if signed else self.builder.icmp_unsigned
        return compare("<", self.vector, other.vector)


@dataclass
class Code:
    """What emits the code. A *row* is the address of some 32-bit words; scalars have 64 bits."""

    builder: Any

    @classmethod
    def written_by(cls, write: Callable[..., Any]) -> Callable[..., Any]:
        """An intrinsic's code generator. ``write`` gets a ``Code``, then the arguments.

        Arrays come opened, with their ``data``, ``shape`` and ``nitems``.
        """

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            opened = (
                context.make_array(kind)(context, builder, each)
                if isinstance(kind, types.Array)
                else each
                for kind, each in zip(signature.args, arguments, strict=True)
            )
            return write(cls(builder), *opened)

        return generate

    @contextmanager
    def each(self, stop: Any, step: int = 1, first: int = 0) -> Iterator[Any]:
        """What is written inside is the body of a loop; this gives its index."""
        with cgutils.for_range_slice(self.builder, _WHOLE(first), stop, _WHOLE(step)) as (index, _):
            yield index

    def both_ways(self, one: Any, other: int) -> Iterator[bool]:
        """Have code written for when ``one`` equals ``other`` (True), then for when it does not."""
        with self.builder.if_else(self.builder.icmp_signed("==", one, _WHOLE(other))) as branches:
            for equal, branch in zip((True, False), branches, strict=True):
                with branch:
                    yield equal

    def plus(self, whole: Any, more: int) -> Any:
        """A scalar and a constant."""
        return self.builder.add(whole, _WHOLE(more))

    def rows(self, array: Any) -> tuple[Any, Any]:
        """Those of an array with two."""
        return array.data, self.builder.gep(
            array.data, [self.builder.extract_value(array.shape, 1)]
        )

    def word(self, row: Any, at: Any) -> Any:
        """``row[at]``, as a scalar."""
        return self.builder.zext(self.builder.load(self.builder.gep(row, [at])), _WHOLE)

    def repeat(self, value: Any, width: int = BLOCK) -> Words:
        """A scalar's low 32 bits in every place."""
        builder, vector = self.builder, ir.VectorType(_WORD, width)
        first = builder.insert_element(vector(ir.Undefined), builder.trunc(value, _WORD), _WORD(0))
        return Words(builder, builder.shuffle_vector(first, first, vector(0)))

    def counting(self, width: int = BLOCK) -> Words:
        """0, 1, 2 and so on."""
        return Words(self.builder, ir.VectorType(_WORD, width)(list(range(width))))

    def load(self, row: Any, at: Any, width: int = BLOCK) -> Words:
        """``row[at : at + width]``."""
        address = self._address(row, at, ir.VectorType(_WORD, width))
        return Words(self.builder, self.builder.load(address, align=4))

    def load_where(self, floats: Any, flags: Any) -> Any:
        """A block of 64-bit floats. Those without a flag are 0, and their memory is not touched."""
        kind = ir.VectorType(ir.DoubleType(), BLOCK)
        address = self._address(floats, _WHOLE(0), kind)
        name = f"llvm.masked.load.v{BLOCK}f64.p0"
        return self._call(name, kind, address, _WORD(8), flags, kind(0))

    def store(self, vector: Any, row: Any, at: Any) -> None:
        """Write a vector from ``row[at]`` on."""
        self.builder.store(vector, self._address(row, at, vector.type), align=4)

    def prefetch(self, row: Any, at: Any) -> None:
        """Start to bring ``row[at]`` into the cache. An index past the end does no harm."""
        hints = _WORD(0), _WORD(3), _WORD(1)  # read, keep, data
        self._call("llvm.prefetch.p0", ir.VoidType(), self._address(row, at, _WORD), *hints)

    def draws(self, low: Any, high: Any, start: Any, shares: Any) -> Words:
        """Those of the block of arcs from ``start``, with or without ``shares``."""
        if shares is None:
            given = [self.repeat(start) + self.counting(), 0]
        else:
            given = [self.load(row, start) for row in self.rows(shares)]
        draws: Words = hash_link(self.repeat(low), self.repeat(high), *given)
        return draws

    def append(self, outputs: Iterable[tuple[Words, Any]], chosen: Any, length: Any) -> Any:
        """Append the ``chosen`` of each block to its row, and return the rows' new ``length``.

        What follows them is overwritten with junk. AVX-512 has an instruction for this. With AVX2,
        a table says how to shuffle each eight.
        """
        builder, width = self.builder, BLOCK if INSTRUCTIONS == "avx512f" else 8
        vector, outputs = ir.VectorType(_WORD, width), list(outputs)
        for first in range(0, BLOCK, width):
            places = vector(list(range(first, first + width)))
            flags = builder.shuffle_vector(chosen, chosen, places)
            mask = builder.zext(builder.bitcast(flags, ir.IntType(width)), _WHOLE)
            for words, row in outputs:
                part = builder.shuffle_vector(words.vector, words.vector, places)
                if width == BLOCK:
                    name = f"llvm.experimental.vector.compress.v{BLOCK}i32"
                    packed = self._call(name, vector, part, flags, vector(ir.Undefined))
                else:
                    order = builder.load(builder.gep(self._shuffle_table(), [_WORD(0), mask]))
                    packed = self._call("llvm.x86.avx2.permd", vector, part, order)
                self.store(packed, row, length)
            length = builder.add(length, builder.ctpop(mask))
        return length

    def _address(self, row: Any, at: Any, kind: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(row, [at]), kind.as_pointer())

    def _call(self, name: str, returns: Any, *given: Any) -> Any:
        kind = ir.FunctionType(returns, [each.type for each in given])
        return self.builder.call(self.builder.module.declare_intrinsic(name, fnty=kind), given)

    def _shuffle_table(self) -> Any:
        """For each mask of eight bits, the order of lanes that puts those with a set bit first."""
        module = self.builder.module
        if "set_bits_first" not in module.globals:
            eight = ir.VectorType(_WORD, 8)
            orders = [sorted(range(8), key=lambda bit: ~mask >> bit & 1) for mask in range(256)]
            table = ir.GlobalVariable(module, ir.ArrayType(eight, 256), "set_bits_first")
            table.linkage, table.global_constant = "internal", True
            table.initializer = table.value_type([eight(order) for order in orders])
        return module.globals["set_bits_first"]
