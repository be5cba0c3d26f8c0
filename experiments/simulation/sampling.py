"""Running a cascade many times, with the technique that suits it."""

import os
import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from wellworn.agents.engine.bit_parallel import lanes_for, new_lanes, reach_in_lanes
from wellworn.agents.engine.breadth_first import reach_in_waves
from wellworn.agents.engine.first_arrival import new_run
from wellworn.agents.engine.link_draws import LANES
from wellworn.agents.engine.many_runs import reach_of_runs
from wellworn.agents.engine.plan import Plan
from wellworn.agents.engine.wave_arrays import new_waves
from wellworn.agents.user import User
from wellworn.environments.errors import MAX_RUNS, resolve_rng, whole
from wellworn.environments.interventions.interventions import Intervention, as_interventions
from wellworn.environments.network.network import Network
from wellworn.environments.settings.build_plan import Plans
from wellworn.environments.settings.cascade import Cascade
from wellworn.experiments.execution.threads import in_threads, thread_count
from wellworn.experiments.simulation.recorders import moves_in_waves
from wellworn.experiments.simulation.recording import Simulation, record_runs

type Worker = Callable[[int, int], None]

PILOT_RUNS = 8
LANE_COVERAGE = 0.25  # the share of users reached below which runs in lanes seldom pay

# A thread's own time is not upset by other programs, but on Windows it ticks too slowly.
_clock = time.perf_counter if os.name == "nt" else time.thread_time


def sample_reach(
    network: Network,
    cascade: Cascade,
    runs: int = 10_000,
    *,
    interventions: Intervention | Iterable[Intervention] | None = None,
    user_class: Any = User,
    rng: Any = None,
    threads: int | None = None,
    compile: bool = True,
    **parameters: Any,
) -> np.ndarray:
    """The final number of adopters in each run, at top speed.

    They equal ``simulate(...).reach`` for the same ``rng``, whichever technique the engine picks.

    Args:
        network: The users and their links.
        cascade: How the meme spreads.
        runs: How many times.
        interventions: One intervention or several, carried out in every run.
        user_class: As for :func:`simulate`, which then makes the runs; so are the last two.
        rng: The seed.
        threads: Cores to use; by default all of them.
        compile: False runs the classes in Python.
        **parameters: The classes' fields and parameters.

    Returns:
        An array of whole numbers, one a run. Seeds count as adopters.

    Example:
        >>> import wellworn as ww
        >>> chain = ww.Network.from_links(range(5), range(1, 6))
        >>> ww.sample_reach(chain, ww.Cascade(seeds=[0], probability=1, steps=3), runs=2)
        array([4, 4])
    """
    rng = resolve_rng(rng)
    reach = np.empty(whole("runs", runs, 1, MAX_RUNS), np.int64)
    simulation = Simulation(
        network, cascade, as_interventions(interventions), rng, user_class, compile, parameters
    )
    plans = simulation.plans()
    if not isinstance(plans, Plans) or simulation.is_stepped(plans):
        tally = record_runs(simulation, plans, runs=len(reach), threads=threads, executor=None)
        return tally.measure("reach")
    plan = plans.common
    new_worker: Callable[[], Worker]
    if not (plans.timeless or moves_in_waves(plan)):
        new_worker, left = partial(_by_first_arrival, plans, rng, reach), range(len(reach))
    elif plans.timeless and len(reach) >= 4 * LANES:
        new_worker, left = _race(plan, rng, reach, thread_count(threads))
    else:
        new_worker, left = partial(_in_waves, plan, rng, reach), range(len(reach))
    in_threads(new_worker, left, threads, "Runs")
    return reach


def _by_first_arrival(plans: Plans, rng: int, reach: np.ndarray) -> Worker:
    run = new_run(plans.common)

    def sample(first: int, stop: int) -> None:
        for plan, start, end in plans.stretches(first, stop, run):
            reach_of_runs(plan, rng, start, reach[start:end], run)

    return sample


def _in_waves(plan: Plan, rng: int, reach: np.ndarray) -> Worker:
    waves = new_waves(plan, len(reach))
    return lambda first, stop: reach_in_waves(plan, rng, first, reach[first:stop], waves)


def _in_lanes(plan: Plan, rng: int, reach: np.ndarray, batch: int) -> Worker:
    lanes = new_lanes(plan, batch)
    return lambda first, stop: reach_in_lanes(plan, rng, first, reach[first:stop], lanes)


def _race(
    plan: Plan, rng: int, reach: np.ndarray, threads: int
) -> tuple[Callable[[], Worker], range]:
    """Make the first runs in waves, and more in lanes if that may pay: both give the same sizes.

    Returns:
        A source of the winner's workers, and the first runs of the batches that are left.
    """
    new_worker, done, batch = partial(_in_waves, plan, rng, reach), PILOT_RUNS, 1
    winner = new_worker()
    best = in_waves = _seconds_a_run(winner, 0, done)
    covering = reach[:done].mean() > LANE_COVERAGE * len(plan.deadlines)
    widths = {lanes_for(plan, len(reach), threads), LANES} if covering else set()
    for lanes in sorted(widths, reverse=True):
        new_rival = partial(_in_lanes, plan, rng, reach, lanes)
        if (seconds := _seconds_a_run(rival := new_rival(), done, done + lanes)) < best:
            new_worker, winner, batch, best = new_rival, rival, lanes, seconds
        done += lanes
        if best > in_waves / 2:  # fewer lanes win only where most arcs need no flip at all
            break
    spare = {0: winner}  # one thread gets it, as its memory is already in use
    return lambda: spare.pop(0, None) or new_worker(), range(done, len(reach), batch)


def _seconds_a_run(worker: Worker, first: int, stop: int) -> float:
    worker(first, first)  # compile or load it off the clock
    started = _clock()
    worker(first, stop)
    return (_clock() - started) / (stop - first)
