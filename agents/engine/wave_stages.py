"""The loops that take a wave from its senders to the users whom it hits.

They work on *spans*: two rows, of first arcs and of *tags*. A tag is the number of arcs, shifted up
to make room for the run's lane below it. The functions here are plain Numba. On processors with
AVX2 or AVX-512, faster ones from ``x86_waves.py`` take their place and give the same answers.
"""

import numpy as np

from wellworn.agents.engine import x86_waves
from wellworn.agents.engine.bit_counts import trailing_zeros
from wellworn.agents.engine.compiling import lean
from wellworn.agents.engine.link_draws import draw
from wellworn.agents.engine.link_hash import BLOCK, LANES
from wellworn.agents.engine.vector_code import INSTRUCTIONS


@lean
def sift(spans: np.ndarray, count: int, least: int, kept: np.ndarray) -> int:
    """Copy the spans whose tag is ``least`` or more to ``kept``, and return how many."""
    length = 0
    for index in range(count):
        start, tag, place = spans[0, index], spans[1, index], np.uint32(length)
        kept[0, place], kept[1, place] = start, tag
        length += tag >= least
    return length


@lean
def append_rest(blocks: np.ndarray, count: int, start: int, tag: int, shift: int) -> int:
    """Append what is left of a span after each of its blocks, and return the new length."""
    for done in range(BLOCK, np.int64(tag) >> shift, BLOCK):
        place = np.uint32(count)
        blocks[0, place], blocks[1, place], count = start + done, tag - (done << shift), count + 1
    return count


@lean
def flip_blocks(
    blocks: np.ndarray,
    count: int,
    shift: int,
    keys: np.ndarray,
    thresholds: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Flip the first block of each span, and put a bit for each arc in the top half of its tag.

    ``keys`` has the lanes' low halves, then their high. If there is only one block of
    ``thresholds``, all arcs have the same.
    """
    own = np.uint32(0 if len(thresholds) == BLOCK else -1)
    for index in range(count):
        start, tag, won = np.int64(blocks[0, index]), np.int64(blocks[1, index]), 0
        lane = np.uint32(tag & (1 << shift) - 1)
        key = np.int64(keys[lane]) | np.int64(keys[lane + np.uint32(LANES)]) << 32
        left = int(tag >> shift)
        for place in range(min(left, BLOCK)):
            arc = np.uint32(start + place)
            drawn = draw(key, shares[0, arc], shares[1, arc]) if shares.size else draw(key, arc, 0)
            won |= (drawn < thresholds[arc & own]) << place
        blocks[1, index] = won << BLOCK | lane


@lean
def list_hits(
    blocks: np.ndarray, count: int, shift: int, receivers: np.ndarray, hits: np.ndarray
) -> int:
    """List ``receiver << shift | lane`` for each winning arc of flipped blocks; return how many."""
    length = 0
    for index in range(count):
        start, tag = np.int64(blocks[0, index]), np.int64(blocks[1, index])
        lane, won = tag & (1 << shift) - 1, tag >> BLOCK
        while won:
            receiver = receivers[np.uint32(start + trailing_zeros(won))]
            hits[np.uint32(length)] = receiver << shift | lane
            won, length = won & won - 1, length + 1
    return length


if INSTRUCTIONS:
    sift = x86_waves.sift
    append_rest = x86_waves.append_rest
    flip_blocks = x86_waves.flip_blocks
    list_hits = x86_waves.list_hits
