"""The functions of ``link_draws.py``, written as LLVM vector code for AVX-512 and AVX2."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from wellworn.agents.engine.link_hash import LANES, ROOM, hash_link
from wellworn.agents.engine.vector_code import Code


@intrinsic
def prefetch(typing: Any, array: Any, at: Any) -> Any:
    """``link_draws.prefetch``."""

    def write(code: Code, array: Any, at: Any) -> None:
        code.prefetch(array.data, at)

    return types.void(array, types.int64), Code.written_by(write)


@intrinsic(prefer_literal=True)
def flip_block(
    typing: Any,
    key: Any,
    start: Any,
    end: Any,
    thresholds: Any,
    receivers: Any,
    shares: Any,
    hits: Any,
    filled: Any,
    as_arcs: Any,
) -> Any:
    """``link_draws.flip_block``. It reads and writes whole blocks, hence the arrays' padding."""

    def write(code: Code, *given: Any) -> Any:
        key, start, end, thresholds, receivers, shares, hits, filled, _ = given
        builder, length = code.builder, cgutils.alloca_once(code.builder, filled.type)
        arcs, high = code.repeat(start) + code.counting(), builder.lshr(key, key.type(32))
        for separate in code.both_ways(shares.nitems, 0):
            draws = code.draws(key, high, start, None if separate else shares)
            won = draws.below(code.load(thresholds.data, start))
            won = builder.and_(won, arcs.below(code.repeat(end), signed=True))
            outputs = [(arcs, hits.data), (draws, builder.gep(hits.data, [key.type(ROOM)]))]
            if not as_arcs.literal_value:
                outputs = [(code.load(receivers.data, start), hits.data)]
            builder.store(code.append(outputs, won, filled), length)
        return builder.load(length)

    whole = types.int64
    signature = whole(whole, whole, whole, thresholds, receivers, shares, hits, whole, as_arcs)
    return signature, Code.written_by(write)


@intrinsic
def flip_lanes(typing: Any, keys: Any, counter: Any, offset: Any, threshold: Any) -> Any:
    """``link_draws.flip_lanes``, with a run in each lane of one wide vector."""

    def write(code: Code, keys: Any, *scalars: Any) -> Any:
        low, high = (code.load(keys.data, ir.IntType(64)(at), LANES) for at in (0, LANES))
        counter, offset, threshold = (code.repeat(value, LANES) for value in scalars)
        won = hash_link(low, high, counter, offset).below(threshold)
        return code.builder.bitcast(won, ir.IntType(LANES))

    return types.uint64(keys, *[types.uint32] * 3), Code.written_by(write)
