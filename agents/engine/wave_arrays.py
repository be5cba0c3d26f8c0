"""The arrays in which ``breadth_first.py`` makes a batch of runs."""

from typing import NamedTuple

import numpy as np

from wellworn.agents.engine.link_hash import AHEAD, BLOCK, LANES
from wellworn.agents.engine.plan import MEME, Plan

# Users × lanes, at most. Fresh memory takes time to clear, so a small job gets less.
FEWEST_MARKS, MARKS_A_RUN, MOST_MARKS = 2**18, 2**10, 2**23
SENDERS = 1024  # taken through all the stages together, so that their blocks stay in cache
PACKED_ARCS = 2**16  # more seeds' arcs than this are not worth a copy

_BATCH = np.dtype(
    [
        (name, np.int64)
        for name in ("first", "stop", "shift", "waves", "runs_so_far", "items_so_far")
    ]
)


class Arcs(NamedTuple):
    """The parts of a ``Plan`` that say who can send to whom."""

    indptr: np.ndarray
    receivers: np.ndarray
    thresholds: np.ndarray  # a single block, if they are all alike
    shares: np.ndarray


class Waves(NamedTuple):
    """The arrays of one batch, reused by the next. They serve one thread, plan and ``rng``."""

    arcs: Arcs
    seeds: np.ndarray  # if they are packed: then they stay marked, and never join the queue
    seeds_arcs: Arcs  # their arcs end to end, as if user 0 had them all
    lanes: np.ndarray  # that user in each lane, as items
    batch: np.ndarray  # one record
    keys: np.ndarray  # the lanes' low halves, then their high
    marks: np.ndarray  # by item: whether it has adopted
    queue: np.ndarray
    wave_starts: np.ndarray  # by step, the place in the queue
    spans: np.ndarray  # see ``span_flips.py``
    long: np.ndarray  # those of more than one block
    hits: np.ndarray
    sizes: np.ndarray  # by lane: how many adopted
    order: np.ndarray  # room for what ``wave_reading.py`` makes of the batch
    read: np.ndarray  # likewise


def new_waves(plan: Plan, runs: int) -> Waves:
    """Arrays for about so many runs of ``plan``. They cost nothing until they are touched."""
    n, seeds = len(plan.deadlines), plan.seed_pool
    room = min(FEWEST_MARKS + MARKS_A_RUN * runs, MOST_MARKS)
    lanes = 1 << (max(min(LANES, room // n, runs), 1).bit_length() - 1)
    arcs = Arcs(plan.indptr, plan.receivers, plan.thresholds[MEME], plan.shares)
    packed = _packed(arcs, seeds) if plan.n_seeds == len(seeds) and runs >= LANES else None
    seeds, seeds_arcs = (seeds, packed) if packed else (seeds[:0], arcs)
    if plan.alike:
        alike = np.full(BLOCK, arcs.thresholds[0])
        arcs, seeds_arcs = (each._replace(thresholds=alike) for each in (arcs, seeds_arcs))
    blocks = 2 * SENDERS + len(plan.receivers) // BLOCK  # the last sender may have every arc
    marks = np.zeros(n * lanes, np.uint8)
    marks[seeds] = 1
    return Waves(
        arcs,
        seeds,
        seeds_arcs,
        lanes=np.arange(lanes, dtype=np.uint32),
        batch=np.zeros(1, _BATCH),
        keys=np.empty(2 * LANES, np.uint32),
        marks=marks,
        queue=np.empty(n * lanes + 1, np.uint32),
        wave_starts=np.zeros(n + 2, np.uint32),
        spans=np.empty((2, blocks + AHEAD), np.uint32),
        long=np.empty((2, SENDERS + BLOCK), np.uint32),
        hits=np.empty(blocks * BLOCK, np.uint32),
        sizes=np.empty(lanes, np.int64),
        order=np.empty(n * lanes, np.uint32),
        read=np.empty((n + 2) * lanes, np.int64),
    )


def _packed(arcs: Arcs, seeds: np.ndarray) -> Arcs | None:
    """The arcs of fixed seeds, packed to fill whole blocks. Each keeps its draw."""
    starts = arcs.indptr[seeds]
    degrees = arcs.indptr[seeds + 1] - starts
    if (total := degrees.sum()) > PACKED_ARCS:
        return None
    own = np.arange(total + BLOCK)
    own[:total] += np.repeat(starts + degrees - degrees.cumsum(), degrees)
    shares = arcs.shares.take(own, 1) if arcs.shares.size else np.array([own, 0 * own], np.uint32)
    return Arcs(np.array([0, total]), arcs.receivers[own], arcs.thresholds[own], shares)
