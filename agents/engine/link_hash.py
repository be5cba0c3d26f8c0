"""The hash that turns a run's key and an arc's number into the arc's draw, and the batch sizes."""

from typing import Any

DRAWS = 2**31  # the number of different draws
BLOCK = 16  # arcs flipped at once; arrays read in blocks end in this much padding
BATCH = 2048  # arcs flipped before their hits are dealt with, so that the hits stay in cache
ROOM = BATCH + 3 * BLOCK  # for a batch of hits and a last block; ``hits`` has twice this
AHEAD = 32  # blocks between asking memory for their arcs and flipping them
LANES = 64  # runs flipped at once
WORDS = 8  # of that many lanes each, in a wide row

WORD = 2**32 - 1


def hash_link(low: Any, high: Any, counter: Any, offset: Any) -> Any:
    """The draw of ``counter`` under a key's two halves, moved down by ``offset`` and wrapped.

    Three multiply and shift rounds, with the multipliers of Wellons' ``triple32``. Only the low 32
    bits of each argument count, so it serves for 64-bit integers and for vectors of 32-bit ones.
    """
    bits = ((counter ^ low) * 0xED5AD4BB) & WORD
    bits ^= bits >> 16
    bits = ((bits + high) * 0xAC4C1B51) & WORD
    bits ^= bits >> 15
    bits = (bits * 0x31848BAB) & WORD
    return ((bits >> 1) - offset) & (DRAWS - 1)
