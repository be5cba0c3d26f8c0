"""Loops over the runs of one plan, by first arrival or in waves."""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from wellworn.agents.engine.compiling import lean
from wellworn.agents.engine.draws import subkey
from wellworn.agents.engine.first_arrival import Run, forget, spread
from wellworn.agents.engine.plan import Plan
from wellworn.agents.engine.tally import (
    BAND_RUNS,
    GRID,
    Records,
    grid_slot,
    measure_timeline,
    record_timeline,
    timeline_of,
)
from wellworn.agents.engine.wave_arrays import Waves
from wellworn.agents.engine.wave_reading import (
    adopters_in_waves,
    repeats_in_waves,
    timeline_in_waves,
)
from wellworn.agents.rules.policies import trigger_tick
from wellworn.agents.rules.waiting import holding_time


def _by_kernel(by_first_arrival: Any, in_waves: Any) -> Any:
    """One function for kernels to call, whose fifth argument, ``Run`` or ``Waves``, says which.

    So only the kernel that runs is compiled.
    """

    def either(*given: Any) -> Any:
        raise NotImplementedError("only kernels can call this")

    @overload(either, jit_options={"forceinline": True, "_nrt": False})
    def choose(*given):  # type: ignore[no-untyped-def]  # Numba compares the annotations
        chosen = in_waves if given[4].instance_class is Waves else by_first_arrival
        return lambda *given: chosen(*given)

    return either


@lean
def _adopters(
    plan: Plan, rng: int, number: int, stop: int, run: Run
) -> tuple[np.ndarray, np.ndarray]:
    """Who adopts in a run, in order, and at which step."""
    count = forget(plan, run, spread(plan, subkey(rng, number), run))
    return run.order[:count], run.steps[:count]


@lean
def _timeline(
    plan: Plan, rng: int, number: int, stop: int, run: Run, records: Records, ends: np.ndarray
) -> int:
    """``timeline_of`` a run that this makes. It also adds to ``held`` and ``ends``."""
    order, steps = _adopters(plan, rng, number, stop, run)
    for place in range(len(order) if len(records.held) else 0):
        meme, step = run.memes[place], steps[place]
        stops = step + holding_time(subkey(rng, number), np.int64(order[place]), plan.recovery)
        records.held[grid_slot(step), meme] += 1
        ends[meme, 0] += 1
        if stops <= plan.horizon:
            records.held[grid_slot(stops), meme] -= 1
        else:
            ends[meme, 1] += 1
    return int(timeline_of(order, steps, len(order), records))


@lean
def _no_repeats(plan: Plan, rng: int, number: int, stop: int, run: Run) -> int:
    return 0


adopters_of_run = _by_kernel(_adopters, adopters_in_waves)
_timeline_of_run = _by_kernel(_timeline, timeline_in_waves)
_repeats_of_run = _by_kernel(_no_repeats, repeats_in_waves)


@lean
def reach_of_runs(plan: Plan, rng: int, first: int, reach: np.ndarray, run: Run) -> None:
    """Fill ``reach`` with the final sizes of the runs from ``first`` on."""
    for index in range(len(reach)):
        reach[index] = len(_adopters(plan, rng, first + index, 0, run)[0])


@lean
def firings_of_runs(
    plan: Plan, rng: int, first: int, triggers: np.ndarray, steps: np.ndarray, run: Run
) -> None:
    """Fill ``steps``, by run from ``first`` on, with when each of ``triggers`` would fire."""
    for index in range(len(steps)):
        adopted = _adopters(plan, rng, first + index, 0, run)[1]
        for place in range(len(triggers)):
            steps[index, place] = trigger_tick(adopted, triggers[place, 0], triggers[place, 1])


class Table(NamedTuple):
    """The measures of some runs. Those that never leave their seeds share rows."""

    measures: np.ndarray  # by [row, group, measure]; -1 for a step that never comes
    filled: np.ndarray  # one number: how many rows are used
    shared: np.ndarray  # by the number of seeds in the core: the row of such runs, or NEVER


@lean
def tally_runs(
    plan: Plan,
    rng: int,
    first: int,
    arrays: Run | Waves,
    records: Records,
    table: Table,
    rows: np.ndarray,
    ends: np.ndarray,
) -> tuple[int, int]:
    """Make and record the runs from ``first`` on.

    Args:
        rows: Filled with each run's row in ``table``.
        ends: If ``records.held`` is kept, gains by [run, meme] the reach and the last holders.

    Returns:
        How many runs were made before ``curves`` was full, and how many of its rows are used.
    """
    used, timeline, number, stop = 0, records.timeline, first, first + len(rows)
    while number < stop and used + len(GRID) <= len(records.curves):
        index, row, alike = number - first, table.filled[0], 1
        length = _timeline_of_run(plan, rng, number, stop, arrays, records, ends[index])
        if length == 1 and timeline[0, 0] == plan.n_seeds and timeline[3, 0] == 0:
            core = np.uint64(timeline[1, 0])
            row = table.shared[core] = min(row, table.shared[core])
            alike += _repeats_of_run(plan, rng, number, stop, arrays) if number >= BAND_RUNS else 0
        if row == table.filled[0]:
            measure_timeline(length, records, table.measures[row])
            table.filled[0] += 1
        used = record_timeline(length, number, alike, records, used)
        rows[index : index + alike], number = row, number + alike
    return number - first, used
