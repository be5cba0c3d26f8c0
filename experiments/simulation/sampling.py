"""Running a cascade many times, with the technique that suits it."""

import time
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from wellworn.agents.engine.bit_parallel import reach_in_lanes
from wellworn.agents.engine.breadth_first import reach_in_waves
from wellworn.agents.engine.first_arrival import new_run
from wellworn.agents.engine.link_draws import LANES
from wellworn.agents.engine.many_runs import reach_of_runs
from wellworn.agents.engine.wave_arrays import new_waves
from wellworn.agents.user import User
from wellworn.environments.errors import MAX_RUNS, resolve_rng, whole
from wellworn.environments.interventions.interventions import Intervention, as_interventions
from wellworn.environments.network.network import Network
from wellworn.environments.settings.build_plan import Plans
from wellworn.environments.settings.cascade import Cascade
from wellworn.experiments.execution.threads import in_threads
from wellworn.experiments.simulation.recording import Simulation, moves_in_waves, record_runs

type Worker = Callable[[int, int], None]

PILOT_RUNS = 8
LANE_COVERAGE = 0.25  # the share of users reached below which 64 runs at once never pay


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
    plan, timeless = plans.common, plans.timeless
    in_waves = timeless or moves_in_waves(plan)

    def singly() -> Worker:
        if in_waves:
            waves = new_waves(plan, len(reach))
            return lambda first, stop: reach_in_waves(plan, rng, first, reach[first:stop], waves)
        run = new_run(plan)

        def sample(first: int, stop: int) -> None:
            for own, start, end in plans.stretches(first, stop, run):
                reach_of_runs(own, rng, start, reach[start:end], run)

        return sample

    def in_lanes() -> Worker:
        run = new_run(plan, in_waves)
        return lambda first, stop: reach_in_lanes(plan, rng, first, reach[first:stop], run)

    new_worker, done = singly, 0
    if timeless and len(reach) >= 4 * LANES:  # both give the same sizes, so a race may decide
        single, done = _seconds_a_run(singly(), 0, PILOT_RUNS), PILOT_RUNS
        if reach[:done].mean() > LANE_COVERAGE * network.n_users:
            if _seconds_a_run(in_lanes(), done, done + LANES) < single:
                new_worker = in_lanes
            done += LANES
    in_threads(
        new_worker, range(done, len(reach), 1 if new_worker is singly else LANES), threads, "Runs"
    )
    return reach


def _seconds_a_run(worker: Worker, first: int, stop: int) -> float:
    worker(first, first)  # compile or load it off the clock
    started = time.perf_counter()
    worker(first, stop)
    return (time.perf_counter() - started) / (stop - first)
