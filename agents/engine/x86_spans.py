"""The stages of ``span_flips.py``, written as LLVM vector code for AVX-512 and AVX2.

Each reads and writes whole blocks, and looks ``AHEAD`` spans on, hence the padding of the spans.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from wellworn.agents.engine.link_hash import AHEAD, BLOCK, LANES
from wellworn.agents.engine.vector_code import Code

WHOLE = types.int64
LISTED = 8  # blocks of one span that are appended at once, so that few spans need a loop


def _lane_bits(code: Code, shift: Any) -> Any:
    return code.plus(code.builder.shl(shift.type(1), shift), -1)


def _ask_early(code: Code, array: Any, starts: Any, index: Any) -> None:
    """Prefetch both cache lines of the block that is ``AHEAD`` further on."""
    coming = code.word(starts, code.plus(index, AHEAD))
    for further in (0, BLOCK - 1):
        code.prefetch(array, code.plus(coming, further))


@intrinsic
def sift(typing: Any, spans: Any, count: Any, least: Any, kept: Any) -> Any:
    """Copy the spans whose tag is ``least`` or more to ``kept``, and return how many."""

    def write(code: Code, spans: Any, count: Any, least: Any, kept: Any) -> Any:
        builder = code.builder
        length = cgutils.alloca_once_value(builder, count.type(0))
        with code.each(count, BLOCK) as index:
            starts, tags = (code.load(row, index) for row in code.rows(spans))
            inside = code.counting().below(code.repeat(builder.sub(count, index)), signed=True)
            chosen = builder.and_(inside, builder.not_(tags.below(code.repeat(least))))
            outputs = zip((starts, tags), code.rows(kept), strict=True)
            builder.store(code.append(outputs, chosen, builder.load(length)), length)
        return builder.load(length)

    return WHOLE(spans, WHOLE, WHOLE, kept), Code.written_by(write)


@intrinsic
def append_rest(typing: Any, blocks: Any, count: Any, start: Any, tag: Any, shift: Any) -> Any:
    """Append what is left of a span after each of its blocks, and return the new length."""

    def write(code: Code, blocks: Any, count: Any, start: Any, tag: Any, shift: Any) -> Any:
        builder, whole = code.builder, count.type
        more = builder.udiv(builder.sub(builder.lshr(tag, shift), whole(1)), whole(BLOCK))

        def eight(first: Any) -> None:
            places = code.repeat(first, LISTED) + code.counting(LISTED) + 1
            done = places << BLOCK.bit_length() - 1
            starts = code.repeat(start, LISTED) + done
            tags = code.repeat(tag, LISTED) - (done << code.repeat(shift, LISTED))
            for values, row in zip((starts, tags), code.rows(blocks), strict=True):
                code.store(values.vector, row, builder.add(count, first))

        eight(whole(0))
        with code.each(more, LISTED, LISTED) as first:
            eight(first)
        return builder.add(count, more)

    return WHOLE(blocks, *[WHOLE] * 4), Code.written_by(write)


@intrinsic
def flip_blocks(
    typing: Any, blocks: Any, count: Any, shift: Any, keys: Any, thresholds: Any, shares: Any
) -> Any:
    """Flip the first block of each span, and put a bit for each arc in the top half of its tag.

    Nothing in the loop waits for a hash, except to store it.
    """

    def write(
        code: Code, blocks: Any, count: Any, shift: Any, keys: Any, thresholds: Any, shares: Any
    ) -> None:
        builder, whole = code.builder, count.type
        starts, tags = code.rows(blocks)
        lane_bits = _lane_bits(code, shift)
        least_tags = (code.counting() + 1) << code.repeat(shift)

        def loop(separate: bool, alike: bool) -> None:
            with code.each(count) as index:
                start, tag = code.word(starts, index), code.word(tags, index)
                if not alike:
                    _ask_early(code, thresholds.data, starts, index)
                lane = builder.and_(tag, lane_bits)
                low, high = (code.word(keys.data, code.plus(lane, at)) for at in (0, LANES))
                draws = code.draws(low, high, start, None if separate else shares)
                won = draws.below(code.load(thresholds.data, whole(0) if alike else start))
                own = builder.not_(code.repeat(tag).below(least_tags, signed=True))
                bits = builder.bitcast(builder.and_(won, own), ir.IntType(BLOCK))
                halves = builder.bitcast(builder.gep(tags, [index]), bits.type.as_pointer())
                builder.store(bits, builder.gep(halves, [whole(1)]))

        for separate in code.both_ways(shares.nitems, 0):
            for alike in code.both_ways(thresholds.nitems, BLOCK):
                loop(separate, alike)

    return types.void(blocks, WHOLE, WHOLE, keys, thresholds, shares), Code.written_by(write)


@intrinsic
def list_hits(typing: Any, blocks: Any, count: Any, shift: Any, receivers: Any, hits: Any) -> Any:
    """List ``receiver << shift | lane`` for each winning arc of flipped blocks; return how many."""

    def write(code: Code, blocks: Any, count: Any, shift: Any, receivers: Any, hits: Any) -> Any:
        builder, (starts, tags) = code.builder, code.rows(blocks)
        length = cgutils.alloca_once_value(builder, count.type(0))
        lane_bits = code.repeat(_lane_bits(code, shift))
        with code.each(count) as index:
            _ask_early(code, receivers.data, starts, index)
            users, tag = code.load(receivers.data, code.word(starts, index)), code.word(tags, index)
            items = (users << code.repeat(shift)) | (code.repeat(tag) & lane_bits)
            won = builder.trunc(builder.lshr(tag, tag.type(BLOCK)), ir.IntType(BLOCK))
            chosen = builder.bitcast(won, ir.VectorType(ir.IntType(1), BLOCK))
            builder.store(code.append([(items, hits.data)], chosen, builder.load(length)), length)
        return builder.load(length)

    return WHOLE(blocks, WHOLE, WHOLE, receivers, hits), Code.written_by(write)
