"""Many runs of one plan, keeping only what adds up: memory does not grow with runs × users."""

from typing import NamedTuple

import numpy as np

from wellworn.agents.engine.breadth_first import spread_in_waves
from wellworn.agents.engine.compiling import lean
from wellworn.agents.engine.draws import subkey
from wellworn.agents.engine.first_arrival import Run, forget, spread
from wellworn.agents.engine.plan import Plan
from wellworn.agents.rules.policies import trigger_tick
from wellworn.agents.rules.waiting import holding_time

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


@lean
def run_once(plan: Plan, run_key: int, run: Run, in_waves: bool | None) -> int:
    """Put one run's adopters in ``run.order`` and ``run.steps``, and return how many there are."""
    if in_waves is None:  # which Numba settles before it compiles the other branch
        return forget(plan, run, spread(plan, run_key, run))
    return spread_in_waves(plan, run_key, run)


@lean
def reach_of_runs(
    plan: Plan, rng: int, first: int, reach: np.ndarray, run: Run, in_waves: bool | None
) -> None:
    """Fill ``reach`` with the final sizes of the runs from ``first`` on."""
    for index in range(len(reach)):
        reach[index] = run_once(plan, subkey(rng, first + index), run, in_waves)


@lean
def firings_of_runs(
    plan: Plan, rng: int, first: int, triggers: np.ndarray, steps: np.ndarray, run: Run
) -> None:
    """Fill ``steps``, by run from ``first`` on, with when each of ``triggers`` would fire."""
    for index in range(len(steps)):
        count = run_once(plan, subkey(rng, first + index), run, None)
        for place in range(len(triggers)):
            adopters, window = triggers[place, 0], triggers[place, 1]
            steps[index, place] = trigger_tick(run.steps[:count], adopters, window)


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
def tally_runs(
    plan: Plan,
    rng: int,
    first: int,
    run: Run,
    in_waves: bool | None,
    records: Records,
    measures: np.ndarray,
    ends: np.ndarray,
) -> tuple[int, int]:
    """Make and record the runs from ``first`` on.

    Args:
        measures: Filled by [run, group, measure]; -1 for a step that never comes.
        ends: If ``records.held`` is kept, gains by [run, meme] the reach and the last holders.

    Returns:
        How many runs were made before ``curves`` was full, and how many of its rows are used.
    """
    used = 0
    for index in range(len(measures)):
        if used + len(GRID) > len(records.curves):
            return index, used
        run_key = subkey(rng, first + index)
        count = run_once(plan, run_key, run, in_waves)
        used = record_run(
            run.order, run.steps, count, first + index, records, measures[index], used
        )
        for place in range(count if len(records.held) else 0):
            meme, step = run.memes[place], run.steps[place]
            stops = step + holding_time(run_key, np.int64(run.order[place]), plan.recovery)
            records.held[grid_slot(step), meme] += 1
            ends[index, meme, 0] += 1
            if stops <= plan.horizon:
                records.held[grid_slot(stops), meme] -= 1
            else:
                ends[index, meme, 1] += 1
    return len(measures), used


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
    by_user, by_step, timeline = records.by_user, records.by_step, records.timeline
    rows, core, done, last_slot = 0, 0, 0, -1
    while done < count:
        step, new_core, start = steps[done], 0, done
        while done < count and steps[np.uint32(done)] == step:
            user = order[np.uint32(done)]
            by_user[user, 0] += 1
            by_user[user, 1] += step & 0xFFFFFFFF
            by_user[user, 2] += step >> 32
            new_core += records.is_core[user]
            done += 1
        slot = grid_slot(step)
        by_step[slot, 0] += done - start
        by_step[slot, 1] += new_core
        by_step[slot, 2] += done - start - new_core
        core += new_core
        timeline[0, rows], timeline[1, rows], timeline[2, rows] = done, core, done - core
        timeline[3, rows] = step
        rows += 1
        if number < BAND_RUNS:
            used, last_slot = used + (slot != last_slot), slot
            point = records.curves[used - 1]
            point[0], point[1], point[2], point[3] = number, slot, done, core
    for group in range(len(GROUPS)):
        measure_group(timeline[group, :rows], timeline[3], records.sizes[group], measures[group])
    return used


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
