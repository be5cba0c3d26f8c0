"""Recording runs, keeping only what adds up: memory does not grow with runs × users."""

from typing import NamedTuple

import numpy as np

from wellworn.agents.engine.compiling import lean

GROUPS = ("all", "core", "periphery")
MEASURES = ("reach", "first", "t10", "t50", "t90", "half", "last")
BAND_RUNS = 1000  # the runs whose own curves are kept, for the bands

# Curves are kept for each of the first 2,048 steps, then for 128 steps in each doubling.
EXACT = 2048
GRID = np.r_[np.arange(EXACT), np.ravel(np.arange(128, 256) << np.arange(4, 55)[:, None])]


@lean
def grid_slot(step: int) -> int:
    """The first place on the ``GRID`` at or after ``step``."""
    return step if step < EXACT else _first_at_least(GRID, step)


class Records(NamedTuple):
    """What runs are recorded in. All sums are integers, so their order cannot matter."""

    is_core: np.ndarray
    sizes: np.ndarray  # the number of users in each of GROUPS
    by_user: np.ndarray  # gains adoptions, and the low and high halves of their steps
    by_step: np.ndarray  # gains each group's adoptions, at the next step on the GRID
    held: np.ndarray  # likewise each meme's change in holders; empty if nobody can stop holding
    timeline: np.ndarray  # scratch for one run: each group's adopters so far, and the step
    curves: np.ndarray  # for the first BAND_RUNS, rows of (run, place on the GRID, all, core)


@lean
def record_run(
    order: np.ndarray,
    steps: np.ndarray,
    count: int,
    number: int,
    records: Records,
    measures: np.ndarray,
    used: int,
) -> int:
    """Record the first adoptions of run ``number``. Returns how many rows of curves are used."""
    length = timeline_of(order, steps, count, records)
    measure_timeline(length, records, measures)
    return int(record_timeline(length, number, 1, records, used))


@lean
def timeline_of(order: np.ndarray, steps: np.ndarray, count: int, records: Records) -> int:
    """Add a run's adoptions to ``by_user``, fill in its ``timeline``, and return its length."""
    by_user, timeline = records.by_user, records.timeline
    length, core, done = 0, 0, 0
    while done < count:
        step = steps[done]
        while done < count and steps[np.uint32(done)] == step:
            user = order[np.uint32(done)]
            by_user[user, 0] += 1
            by_user[user, 1] += step & 0xFFFFFFFF
            by_user[user, 2] += step >> 32
            core += records.is_core[user]
            done += 1
        timeline[0, length], timeline[1, length], timeline[2, length] = done, core, done - core
        timeline[3, length] = step
        length += 1
    return length


@lean
def record_timeline(length: int, number: int, times: int, records: Records, used: int) -> int:
    """Add a run to ``curves``, and so many ``times`` to ``by_step``; return the rows now used."""
    by_step, timeline = records.by_step, records.timeline
    adopters, core, last_slot = 0, 0, -1
    for row in range(length):
        slot = grid_slot(timeline[3, row])
        new, new_core = timeline[0, row] - adopters, timeline[1, row] - core
        adopters, core = adopters + new, core + new_core
        by_step[np.uint64(slot), 0] += new * times
        by_step[np.uint64(slot), 1] += new_core * times
        by_step[np.uint64(slot), 2] += (new - new_core) * times
        if number < BAND_RUNS:
            used, last_slot = used + (slot != last_slot), slot
            point = records.curves[used - 1]
            point[0], point[1], point[2], point[3] = number, slot, adopters, core
    return used


@lean
def measure_timeline(length: int, records: Records, measures: np.ndarray) -> None:
    """Fill in a run's ``measures``, by group."""
    timeline = records.timeline
    for group in range(len(GROUPS)):
        measure_group(timeline[group, :length], timeline[3], records.sizes[group], measures[group])


@lean
def measure_group(adopters: np.ndarray, steps: np.ndarray, size: int, measures: np.ndarray) -> None:
    """Fill in a group's ``MEASURES``, given its ``adopters`` so far at each of ``steps``.

    They are its reach, then the step of its first adopter; of 10, 50 and 90% of its users; of half
    of its reach; and of its last adopter.
    """
    reach = measures[0] = adopters[-1] if len(adopters) else 0
    levels = (1, -(-size // 10), -(-size // 2), -(-9 * size // 10), -(-reach // 2), reach)
    for index, level in enumerate(levels):
        measures[index + 1] = steps[_first_at_least(adopters, level)] if 0 < level <= reach else -1


@lean
def _first_at_least(rising: np.ndarray, level: int) -> int:
    low, high = 0, len(rising)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if rising[middle] < level else (low, middle)
    return low
