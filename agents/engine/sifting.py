"""Finding the few arcs that might reach their receivers sooner than anything has yet.

Most arcs are plainly too late, and a bound that needs no logarithm shows it. The sieve may let
through an arc that is too late, but never holds back one that is in time. This is plain Numba;
with AVX2 or AVX-512, ``x86_sifting.py`` takes its place.
"""

from typing import Any

import numpy as np

from wellworn.agents.engine import x86_sifting
from wellworn.agents.engine.compiling import lean
from wellworn.agents.engine.link_draws import BLOCK, DRAWS, ROOM, draw
from wellworn.agents.engine.link_hash import WORD
from wellworn.agents.engine.plan import Plan
from wellworn.agents.engine.vector_code import INSTRUCTIONS
from wellworn.agents.engine.x86_sifting import LISTED as LISTED


@lean
def list_blocks(blocks: np.ndarray, listed: int, start: int, end: int) -> int:
    """Append the blocks of a sender's arcs, each as ``end << 32 | first arc``; return how many.

    They are written ``LISTED`` at a time, needed or not, so that few senders cost a branch.
    """
    list_some(blocks, listed, end << 32 | start)
    count, done = (end - start + BLOCK - 1) // BLOCK, LISTED
    while done < count:
        list_some(blocks, listed + done, end << 32 | start + done * BLOCK)
        done += LISTED
    return listed + count


@lean
def list_some(blocks: np.ndarray, at: int, first: int) -> None:
    """Write ``first`` and the blocks that follow it, from ``blocks[at]`` on."""
    for index in range(LISTED):
        blocks[np.uint64(at + index)] = first + index * BLOCK


@lean
def sift(
    plan: Plan, run: Any, key: int, kind: int, alike: bool, first: int, stop: int, since: int
) -> int:
    """Flip ``run.blocks[first:stop]``, keep the arcs that may be in time, and return how many.

    An arc is in time if it transmits within its block's ``run.attempts``, and within
    ``run.due[receiver] - since``. Three rows of ``run.hits``, each ``ROOM`` long, get the arcs'
    receivers, their draws, and their slots: ``BLOCK`` × their block + their place in it. Arcs that
    are ``alike`` all have ``run.attempts[0]`` and ``plan.chance``, and need no slot.
    """
    thresholds, chances, shares = plan.thresholds[kind], plan.chances[kind], plan.shares
    blocks, hits = run.blocks, run.hits
    draws, slots, found, kept = hits[ROOM:], hits[2 * ROOM :], 0, 0
    for block in range(first, stop):
        start = blocks[block] & WORD
        for index in range(start, min(start + BLOCK, blocks[block] >> 32)):
            arc = np.uint32(index)
            drawn = draw(key, shares[0, arc], shares[1, arc]) if shares.size else draw(key, arc, 0)
            draws[np.uint32(found)], slots[np.uint32(found)] = drawn, BLOCK * block + index - start
            found += drawn < thresholds[arc]
    for index in range(found):
        slot = slots[np.uint32(kept)] = slots[index]
        drawn = draws[np.uint32(kept)] = draws[index]
        arc = arc_in(blocks, slot)
        user = hits[np.uint32(kept)] = plan.receivers[arc]
        # n attempts succeed with probability at most n × chance.
        kept += drawn < (plan.chance or chances[arc]) * DRAWS * (run.due[user] - since)
    return kept


@lean
def arc_in(blocks: np.ndarray, slot: int) -> Any:
    """The arc that has this slot."""
    return np.uint32(blocks[slot // np.uint32(BLOCK)] + slot % np.uint32(BLOCK))


if INSTRUCTIONS:
    list_some, sift = x86_sifting.list_some, x86_sifting.sift
