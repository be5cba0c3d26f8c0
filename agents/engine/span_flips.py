"""Flipping the arcs of some senders, in their lanes' runs, and queueing whoever is newly hit.

A sender's arcs are a *span*: a column of the first arc and a *tag*, ``number << shift | lane``.
``flip_spans`` is one of two functions that queue the same items, though in different orders.
"""

import numpy as np

from wellworn.agents.engine.compiling import lean
from wellworn.agents.engine.link_draws import draw, prefetch
from wellworn.agents.engine.link_hash import BATCH, BLOCK, LANES
from wellworn.agents.engine.vector_code import INSTRUCTIONS
from wellworn.agents.engine.wave_arrays import SENDERS, Arcs, Waves
from wellworn.agents.engine.x86_spans import append_rest, flip_blocks, list_hits, sift


@lean
def _arc_by_arc(arcs: Arcs, n_spans: int, shift: int, waves: Waves, count: int) -> int:
    """Flip the first of ``waves.spans``, and return the queue's new length. Plain Numba."""
    _, receivers, thresholds, shares = arcs
    keys, hits, n_hits, alike = waves.keys, waves.hits, 0, len(thresholds) == BLOCK
    for index in range(n_spans):
        start, tag = np.int64(waves.spans[0, index]), np.int64(waves.spans[1, index])
        lane, threshold = np.uint32(tag & (1 << shift) - 1), thresholds[0]
        key = np.int64(keys[lane]) | np.int64(keys[lane + np.uint32(LANES)]) << 32
        for at in range(start, start + (tag >> shift)):
            arc = np.uint64(at)
            drawn = draw(key, shares[0, arc], shares[1, arc]) if shares.size else draw(key, arc, 0)
            hits[np.uint64(n_hits)] = receivers[arc] * (1 << shift) + lane
            n_hits += drawn < (threshold if alike else thresholds[arc])
        if n_hits >= BATCH or index == n_spans - 1:
            count, n_hits = _queue(n_hits, shift, waves, count), 0
    return count


@lean
def _in_stages(arcs: Arcs, n_spans: int, shift: int, waves: Waves, count: int) -> int:
    """The same, a block at a time. Each stage is a short loop, whose turns are independent."""
    _, receivers, thresholds, shares = arcs
    spans, long = waves.spans, waves.long
    n_long, done = sift(spans, n_spans, BLOCK + 1 << shift, long), 0
    listed = sift(spans, n_spans, 1 << shift, spans)
    while listed or done < n_long:
        while done < n_long and listed < 2 * SENDERS:
            at = np.uint64(done)
            listed, done = append_rest(spans, listed, long[0, at], long[1, at], shift), done + 1
        flip_blocks(spans, listed, shift, waves.keys, thresholds, shares)
        n_hits = list_hits(
            spans, sift(spans, listed, 1 << BLOCK, spans), shift, receivers, waves.hits
        )
        count, listed = _queue(n_hits, shift, waves, count), 0
    return count


@lean
def _queue(n_hits: int, shift: int, waves: Waves, count: int) -> int:
    hits, marks, queue = waves.hits, waves.marks, waves.queue
    for index in range(n_hits):
        hit = queue[np.uint64(count)] = hits[index]
        count += 1 - marks[hit]
        marks[hit] = 1
        prefetch(waves.arcs.indptr, hit >> shift)
    return count


flip_spans = _in_stages if INSTRUCTIONS else _arc_by_arc
