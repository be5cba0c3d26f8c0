"""Single runs out of ``breadth_first.py``'s batches. A batch is made when its first is needed."""

import numpy as np

from wellworn.agents.engine.breadth_first import spread_in_waves
from wellworn.agents.engine.compiling import lean
from wellworn.agents.engine.link_hash import WORD
from wellworn.agents.engine.plan import Plan
from wellworn.agents.engine.tally import Records
from wellworn.agents.engine.wave_arrays import Waves


@lean
def adopters_in_waves(
    plan: Plan, rng: int, number: int, stop: int, waves: Waves
) -> tuple[np.ndarray, np.ndarray]:
    """Who adopts in a run, in order, and at which step. Runs up to ``stop`` will be asked for."""
    batch, ends = waves.batch[0], waves.sizes
    if not batch.first <= number < batch.stop:
        spread_in_waves(plan, rng, number, stop - number, waves)
        _sort_by_run(waves)
    lane = number - batch.first
    start = ends[lane - 1] if lane else 0
    return waves.order[start : ends[lane]], waves.read[start : ends[lane]]


@lean
def _sort_by_run(waves: Waves) -> None:
    """A counting sort of the batch into ``order``, with the steps in ``read``.

    Each of ``sizes`` becomes the place that its run is filled up to.
    """
    order, steps, filled, seeds = waves.order, waves.read, waves.sizes, waves.seeds
    batch, start = waves.batch[0], 0
    shift = batch.shift
    for lane in range(batch.stop - batch.first):
        for index in range(len(seeds)):
            order[np.uint64(start + index)], steps[np.uint64(start + index)] = seeds[index], 0
        filled[lane], start = start + len(seeds), start + filled[lane]
    for step in range(batch.waves):
        for index in range(waves.wave_starts[step], waves.wave_starts[step + 1]):
            item = np.int64(waves.queue[np.uint64(index)])
            own = np.uint64(item & (1 << shift) - 1)
            place = filled[own]
            order[np.uint64(place)], steps[np.uint64(place)] = item >> shift, step
            filled[own] = place + 1


@lean
def timeline_in_waves(
    plan: Plan, rng: int, number: int, stop: int, waves: Waves, records: Records, ends: np.ndarray
) -> int:
    """As ``tally.timeline_of``, for a run that this makes. Nobody stops, so there are no ``ends``.

    Every run up to ``stop`` must be asked for, because ``by_user`` gains a whole batch at once.
    """
    batch, timeline = waves.batch[0], records.timeline
    if not batch.first <= number < batch.stop:
        spread_in_waves(plan, rng, number, stop - number, waves)
        _count_by_wave(waves, records.is_core, records.by_user)
    lane, shift, adopters, core, step = number - batch.first, batch.shift, 0, 0, 0
    size = waves.sizes[np.uint64(lane)]
    while adopters < size:  # a run has adopters at every step until it ends
        counts, row = waves.read[np.uint64(step << shift | lane)], np.uint64(step)
        adopters, core = adopters + (counts & WORD), core + (counts >> 32)
        timeline[0, row], timeline[1, row], timeline[2, row] = adopters, core, adopters - core
        timeline[3, row], step = step, step + 1
    return step


@lean
def repeats_in_waves(plan: Plan, rng: int, number: int, stop: int, waves: Waves) -> int:
    """How many of the next runs in the batch are known to end at step 0 just as this one did."""
    batch, later = waves.batch[0], number + 1
    while later < batch.stop and waves.sizes[np.uint64(later - batch.first)] == len(waves.seeds):
        later += 1
    return later - number - 1


@lean
def _count_by_wave(waves: Waves, is_core: np.ndarray, by_user: np.ndarray) -> None:
    """Fill ``read``, by step and lane, with the adopters; and above bit 32, those in the core."""
    batch, counts, of_seeds = waves.batch[0], waves.read, 0
    shift = batch.shift
    for seed in waves.seeds:
        by_user[seed, 0] += batch.stop - batch.first
        of_seeds += is_core[seed] << 32 | 1
    for place in range(batch.waves << shift):
        counts[place] = 0 if place >> shift else of_seeds
    for step in range(batch.waves):
        for index in range(waves.wave_starts[step], waves.wave_starts[step + 1]):
            item = np.int64(waves.queue[np.uint64(index)])
            user = np.uint64(item >> shift)
            by_user[user, 0] += 1
            by_user[user, 1] += step
            counts[np.uint64(step << shift | item & (1 << shift) - 1)] += is_core[user] << 32 | 1
