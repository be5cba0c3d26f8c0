"""Runs of a one-attempt cascade, wave by wave. The same runs as ``first_arrival``, but faster.

A breadth-first search over the arcs that transmit. A small wave would leave the processor waiting,
for memory and at the ends of loops, so a *batch* of runs go side by side, each in a *lane*. They
share one queue of *items*: ``user << shift | lane``. Coin flips make branches unpredictable, so
every loop stores its item regardless, and advances the length only if the item is to be kept.
"""

import numpy as np

from wellworn.agents.engine.bit_counts import leading_zeros
from wellworn.agents.engine.compiling import lean
from wellworn.agents.engine.draws import subkey
from wellworn.agents.engine.link_hash import LANES
from wellworn.agents.engine.plan import MEME, Plan, links_key, pick_seeds
from wellworn.agents.engine.span_flips import flip_spans
from wellworn.agents.engine.wave_arrays import SENDERS, Arcs, Waves

ITEMS = 2**14  # in a batch, on average


@lean
def reach_in_waves(plan: Plan, rng: int, first: int, reach: np.ndarray, waves: Waves) -> None:
    """Fill ``reach`` with the final sizes of the runs from ``first`` on."""
    done = 0
    while done < len(reach):
        runs = spread_in_waves(plan, rng, first + done, len(reach) - done, waves)
        for lane in range(runs):
            reach[np.uint64(done + lane)] = waves.sizes[lane]
        done += runs


@lean
def spread_in_waves(plan: Plan, rng: int, first: int, most: int, waves: Waves) -> int:
    """Make at most ``most`` runs from ``first`` on, fill ``waves.sizes``, and return how many."""
    queue, marks, sizes, batch = waves.queue, waves.marks, waves.sizes, waves.batch[0]
    shift = _choose_shift(waves)
    runs, count, step = min(most, 1 << shift), 0, 0
    for lane in range(runs):
        key = links_key(subkey(rng, first + lane), MEME)
        waves.keys[lane], waves.keys[LANES + lane] = key, key >> 32
        sizes[lane] = max(len(waves.seeds) - 1, 0)  # packed seeds will be counted as one sender
    arcs, senders, sent, end = waves.seeds_arcs, waves.lanes, 0, runs
    if not len(waves.seeds):
        for lane in range(runs):
            seeds = queue[count:]
            count += pick_seeds(plan, subkey(rng, first + lane), seeds, marks)
            for index in range(plan.n_seeds):
                seeds[index] = seeds[index] << shift | lane
        for index in range(count):
            marks[queue[index]] = 1
        senders, end = queue, count
    while sent < end and step < plan.horizon:
        step += 1
        waves.wave_starts[step] = start = count
        count = _send(arcs, senders[sent:end], shift, waves, count)
        arcs, senders, sent, end = waves.arcs, queue, start, count
    waves.wave_starts[step + 1] = count
    for item in senders[sent:end]:  # whom the horizon stopped; the rest were counted as they sent
        sizes[item & (1 << shift) - 1] += 1
    for index in range(count):
        marks[queue[index]] = 0
    batch.first, batch.stop, batch.waves = first, first + runs, step + 1
    batch.runs_so_far += runs
    batch.items_so_far += count
    return runs


@lean
def _choose_shift(waves: Waves) -> int:
    """Make room for as many lanes as fill a batch, to judge by the runs so far."""
    batch = waves.batch[0]
    fitting = ITEMS * batch.runs_so_far // (batch.items_so_far + 1)
    shift: int = 63 - leading_zeros(min(fitting, batch.runs_so_far, len(waves.sizes)) | 1)
    for mark in range(2 if shift != batch.shift else 0):  # move the packed seeds' marks
        for seed in waves.seeds:
            waves.marks[seed << batch.shift : seed + 1 << batch.shift] = mark
        batch.shift = shift
    return shift


@lean
def _send(arcs: Arcs, senders: np.ndarray, shift: int, waves: Waves, count: int) -> int:
    """Flip the arcs of a wave, queue whoever is newly hit, and return the queue's length."""
    indptr, spans = arcs.indptr, waves.spans
    for first in range(0, len(senders), SENDERS):
        some = senders[first : first + SENDERS]
        for index in range(len(some)):
            item = np.int64(some[index])
            user, lane = np.uint64(item >> shift), item & (1 << shift) - 1
            start, end = indptr[user], indptr[user + np.uint64(1)]
            spans[0, index], spans[1, index] = start, end - start << shift | lane
            waves.sizes[np.uint64(lane)] += 1
        count = flip_spans(arcs, len(some), shift, waves, count)
    return count
