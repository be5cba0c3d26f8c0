"""The functions of ``link_draws.py``, written as LLVM vector code for AVX-512 and AVX2."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from wellworn.agents.engine.link_hash import LANES, ROOM, WORDS, hash_link
from wellworn.agents.engine.vector_code import Code


@intrinsic
def prefetch(typing: Any, array: Any, at: Any) -> Any:
    """``link_draws.prefetch``."""

    def write(code: Code, array: Any, at: Any) -> None:
        code.prefetch(array.data, at)

    return types.void(array, types.int64), Code.written_by(write)


@intrinsic
def flip_block(
    typing: Any,
    key: Any,
    start: Any,
    end: Any,
    thresholds: Any,
    shares: Any,
    hits: Any,
    filled: Any,
) -> Any:
    """``link_draws.flip_block``. It reads and writes whole blocks, hence the arrays' padding."""

    def write(code: Code, *given: Any) -> Any:
        key, start, end, thresholds, shares, hits, filled = given
        builder, length = code.builder, cgutils.alloca_once(code.builder, filled.type)
        arcs, high = code.repeat(start) + code.counting(), builder.lshr(key, key.type(32))
        for separate in code.both_ways(shares.nitems, 0):
            draws = code.draws(key, high, start, None if separate else shares)
            won = draws.below(code.load(thresholds.data, start))
            won = builder.and_(won, arcs.below(code.repeat(end), signed=True))
            outputs = [(arcs, hits.data), (draws, builder.gep(hits.data, [key.type(ROOM)]))]
            builder.store(code.append(outputs, won, filled), length)
        return builder.load(length)

    whole = types.int64
    signature = whole(whole, whole, whole, thresholds, shares, hits, whole)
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


def _wide_row(code: Code, array: Any, row: Any) -> Any:
    first = code.builder.gep(array.data, [code.builder.mul(row, row.type(WORDS))])
    return code.builder.bitcast(first, ir.VectorType(ir.IntType(64), WORDS).as_pointer())


def _has_more(builder: Any, these: Any, those: Any) -> Any:
    more = builder.and_(these, builder.not_(those))
    words = builder.bitcast(builder.icmp_unsigned("!=", more, more.type(0)), ir.IntType(WORDS))
    return builder.icmp_unsigned("!=", words, words.type(0))


@intrinsic
def has_more(typing: Any, reached: Any, sender: Any, user: Any) -> Any:
    """``link_draws.has_more``."""

    def write(code: Code, reached: Any, *users: Any) -> Any:
        rows = (code.builder.load(_wide_row(code, reached, each), align=8) for each in users)
        return _has_more(code.builder, *rows)

    return types.boolean(reached, types.int64, types.int64), Code.written_by(write)


@intrinsic
def pass_on(typing: Any, reached: Any, sender: Any, user: Any, coins: Any, arc: Any) -> Any:
    """``link_draws.pass_on``."""

    def write(code: Code, reached: Any, sender: Any, user: Any, coins: Any, arc: Any) -> Any:
        builder, rows = code.builder, ((reached, sender), (reached, user), (coins, arc))
        sending, had, heads = (builder.load(_wide_row(code, *row), align=8) for row in rows)
        won = builder.and_(sending, heads)
        builder.store(builder.or_(had, won), _wide_row(code, reached, user), align=8)
        return _has_more(builder, won, had)

    whole = types.int64
    return types.boolean(reached, whole, whole, coins, whole), Code.written_by(write)
