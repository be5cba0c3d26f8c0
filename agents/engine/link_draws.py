"""The coin of every link, flipped singly, along a user's links, or across many runs at once.

In a run, each arc has one *draw*: 31 bits hashed from the run's key and the arc's number. The arc
transmits if its draw is below its *threshold*. The functions here are plain Numba. On processors
with AVX2 or AVX-512, faster ones from ``x86_vectors.py`` take their place and give the same bits.
"""

import numpy as np

from wellworn.agents.engine import x86_vectors
from wellworn.agents.engine.compiling import inlined, lean
from wellworn.agents.engine.link_hash import BATCH, BLOCK, DRAWS, LANES, ROOM, WORDS, hash_link
from wellworn.agents.engine.vector_code import INSTRUCTIONS

__all__ = [
    "BATCH",
    "BLOCK",
    "DRAWS",
    "LANES",
    "ROOM",
    "draw",
    "flip_block",
    "flip_lanes",
    "has_more",
    "pass_on",
    "prefetch",
]

_hash_link = inlined(hash_link)


@inlined
def draw(key: int, counter: int, offset: int) -> int:
    """One draw, moved down by ``offset`` and wrapped around."""
    return _hash_link(np.int64(key), np.int64(key) >> 32, np.int64(counter), np.int64(offset))


@lean
def flip_block(
    key: int,
    start: int,
    end: int,
    thresholds: np.ndarray,
    shares: np.ndarray,
    hits: np.ndarray,
    filled: int,
) -> int:
    """Flip up to ``BLOCK`` arcs from ``start``, append those that transmit to ``hits[:filled]``.

    Returns the new length. Their draws go ``ROOM`` places further on. If ``shares`` has columns,
    its two rows give each arc's counter and offset.
    """
    first, length = np.int64(start), np.int64(filled)
    for index in range(first, min(first + BLOCK, np.int64(end))):
        arc = np.uint32(index)  # unsigned, so Numba does not test for an index from the end
        drawn = draw(key, shares[0, arc], shares[1, arc]) if shares.size else draw(key, arc, 0)
        hits[np.uint32(length)], hits[np.uint32(length + ROOM)] = arc, drawn
        length += drawn < thresholds[arc]  # a miss is overwritten, which spares a branch
    return int(length)


@lean
def flip_lanes(keys: np.ndarray, counter: int, offset: int, threshold: int) -> np.uint64:
    """Flip one arc in ``LANES`` runs, a bit each. ``keys`` holds their low halves, then high."""
    won = np.uint64(0)
    for lane in range(LANES):
        low, high = np.int64(keys[lane]), np.int64(keys[LANES + lane])
        drawn = _hash_link(low, high, np.int64(counter), np.int64(offset))
        won |= np.uint64(drawn < threshold) << np.uint64(lane)
    return won


@lean
def has_more(reached: np.ndarray, sender: int, user: int) -> bool:
    """Whether some lane has ``reached`` the sender and not the user. Its rows are wide."""
    more = np.uint64(0)
    for word in range(WORDS):
        more |= reached[_place(sender, word)] & ~reached[_place(user, word)]
    return bool(more)


@lean
def pass_on(reached: np.ndarray, sender: int, user: int, coins: np.ndarray, arc: int) -> bool:
    """Reach the user in the sender's lanes where the arc transmits; return whether any is new."""
    gained = np.uint64(0)
    for word in range(WORDS):
        won = reached[_place(sender, word)] & coins[_place(arc, word)]
        gained |= won & ~reached[_place(user, word)]
        reached[_place(user, word)] |= won
    return bool(gained)


@lean
def _place(row: int, word: int) -> np.uint64:
    return np.uint64(row * WORDS + word)


@lean
def prefetch(array: np.ndarray, at: int) -> None:
    """Say that ``array[at]`` is needed soon. It is only a hint, which plain Numba cannot give."""


if INSTRUCTIONS:
    flip_block = x86_vectors.flip_block
    flip_lanes = x86_vectors.flip_lanes
    has_more = x86_vectors.has_more
    pass_on = x86_vectors.pass_on
    prefetch = x86_vectors.prefetch
