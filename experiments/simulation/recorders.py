"""One thread's record of its runs, and the tally that such records add up to."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from wellworn.agents.engine.first_arrival import Run, new_run
from wellworn.agents.engine.learned.reading import record_batch
from wellworn.agents.engine.many_runs import Table, tally_runs
from wellworn.agents.engine.plan import NEVER, Plan
from wellworn.agents.engine.tally import (
    BAND_RUNS,
    GRID,
    GROUPS,
    MEASURES,
    Records,
)
from wellworn.agents.engine.wave_arrays import Waves, new_waves
from wellworn.environments.settings.any_plans import AnyPlans
from wellworn.environments.settings.build_plan import Plans
from wellworn.environments.settings.learned_plans import LearnedPlans, Runner


def moves_in_waves(plan: Plan) -> bool:
    """Whether every link that transmits does so at once."""
    return plan.plain and plan.attempts == 1


def arrays_for(plan: Plan, runs: int) -> Run | Waves:
    """Those of the fastest kernel that can make about so many of ``plan``'s runs, step by step."""
    return new_waves(plan, runs) if moves_in_waves(plan) else new_run(plan)


def one_measure(measures: np.ndarray, name: str, group: str) -> np.ndarray:
    """One of the recorded ``measures`` for each run, with NaN for a step that never came."""
    values = measures[:, GROUPS.index(group), MEASURES.index(name)]
    return values if name == "reach" else np.where(values < 0, np.nan, values)


@dataclass
class Tally:
    """What some runs add up to; see ``Records``. The dicts are keyed by first run."""

    measures: dict[int, np.ndarray]
    ends: dict[int, dict[str, np.ndarray]]
    by_user: np.ndarray
    by_step: np.ndarray
    held: np.ndarray
    curves: list[np.ndarray]
    starts: Sequence[tuple[str, int]] = ()  # of the interventions
    fired: dict[int, np.ndarray] = field(default_factory=dict)  # [run, trigger]: a step, or NEVER
    rows: dict[int, np.ndarray] = field(default_factory=dict)  # in measures, where runs share them

    def measure(self, name: str, group: str = "all") -> np.ndarray:
        """One of the ``measures`` for each run, with NaN for a step that never came."""
        return np.concatenate(
            [
                one_measure(measures, name, group)[self.rows.get(first, slice(None))]
                for first, measures in sorted(self.measures.items())
            ]
        )

    def __iadd__(self, other: "Tally") -> "Tally":
        self.measures |= other.measures
        self.rows |= other.rows
        self.ends |= other.ends
        self.fired |= other.fired
        self.by_user += other.by_user
        self.by_step += other.by_step
        self.held += other.held
        self.curves += other.curves
        return self


class BaseRecorder:
    """One thread's arrays. Call it with a first run and a stop, to add those runs to ``tally``."""

    def __init__(self, is_core: np.ndarray, memes: int) -> None:
        n, core = len(is_core), np.count_nonzero(is_core)
        self.records = records = Records(
            np.array(is_core),
            sizes=np.array([n, core, n - core]),
            by_user=np.zeros((n, 3), np.int64),
            by_step=np.zeros((len(GRID), len(GROUPS)), np.int64),
            held=np.zeros((len(GRID) * bool(memes), memes), np.int64),
            timeline=np.empty((len(GROUPS) + 1, n), np.int64),
            curves=np.empty((8 * len(GRID), 4), np.int32),
        )
        self.tally = Tally({}, {}, records.by_user, records.by_step, records.held, [])

    def _room_for(self, first: int, stop: int) -> np.ndarray:
        self.tally.measures[first] = np.empty((stop - first, len(GROUPS), len(MEASURES)), np.int64)
        return self.tally.measures[first]

    def _keep_curves(self, run: int, used: int) -> None:
        if run < BAND_RUNS:
            self.tally.curves.append(self.records.curves[:used].copy())


class Recorder(BaseRecorder):
    """Records runs that first arrival or the waves make."""

    def __init__(self, plans: Plans, is_core: np.ndarray, rng: int, runs: int) -> None:
        plan = plans.common
        super().__init__(is_core, plan.memes * bool(plan.recovery or plan.memes > 1))
        self.plans, self.rng, self.arrays = plans, rng, arrays_for(plan, runs)

    def __call__(self, first: int, stop: int) -> None:
        shared = np.full(self.plans.common.n_seeds + 1, NEVER)
        table = Table(self._room_for(first, stop), np.zeros(1, np.int64), shared)
        rows = self.tally.rows[first] = np.empty(stop - first, np.int32)
        ends = np.zeros((stop - first, self.records.held.shape[1], 2), np.int64)
        fired = self.tally.fired[first] = np.empty((stop - first, len(self.plans.triggers)), int)
        for plan, start, end in self.plans.stretches(first, stop, self.arrays, fired):
            while start < end:
                own = slice(start - first, end - first)
                made, used = tally_runs(
                    plan, self.rng, start, self.arrays, self.records, table, rows[own], ends[own]
                )
                self._keep_curves(start, used)
                start += made
        self.tally.measures[first] = table.measures[: table.filled[0]]
        self.tally.ends[first] = meme_outcomes(ends) if ends.size else {}


class LearnedRecorder(BaseRecorder):
    """Records runs of a learned spread. All newcomers share one more row, outside the core."""

    def __init__(self, plans: LearnedPlans, is_core: np.ndarray) -> None:
        super().__init__(np.r_[is_core, False], 0)
        story, records = plans.story, self.records
        steps = min(plans.steps(story.horizon) + 1, story.most)
        self.records = records._replace(
            sizes=records.sizes - [1, 0, 1], timeline=np.empty((len(GROUPS) + 1, steps), np.int64)
        )
        self.tally.by_user, self.runner = records.by_user[:-1], Runner(plans)

    def __call__(self, first: int, stop: int) -> None:
        plans, measures, ends = self.runner.plans, self._room_for(first, stop), []
        for runs in self.runner.batches(first, stop):
            every, n = runs.adoptions, plans.network.n_users
            kept = ~every["corrected"]
            users, steps = every["user"][kept], plans.steps(every["age"][kept])
            bounds, done = np.r_[0, runs.count_of(kept).cumsum()], 0
            while done < len(runs.ends):
                run = runs.first + done
                rows = measures[run - first : runs.first + len(runs.ends) - first]
                made, used = record_batch(users, steps, bounds[done:], run, self.records, rows)
                self._keep_curves(run, used)
                done += made
            fired = np.array(runs.fired, np.int64)
            fired = np.where(fired < NEVER, plans.steps(fired), NEVER)
            self.tally.fired[runs.first] = np.tile(fired, (len(runs.ends), 1))
            newcomers, outside = kept & (every["user"] == n), every["sender"] > n
            ends.append(
                [runs.count_of(newcomers), runs.count_of(outside), runs.sizes >= plans.story.most]
            )
        names = "newcomers", "from_outside", "stopped"
        self.tally.ends[first] = dict(zip(names, np.concatenate(ends, axis=1), strict=True))


def recorder_for(
    plans: AnyPlans, is_core: np.ndarray, rng: int, runs: int
) -> Recorder | LearnedRecorder:
    """One thread's recorder of about so many runs that need no model."""
    if isinstance(plans, LearnedPlans):
        return LearnedRecorder(plans, is_core)
    return Recorder(plans, is_core, rng, runs)


def meme_outcomes(ends: np.ndarray) -> dict[str, np.ndarray]:
    """The last ``adopters`` and, if memes compete, each one's; ``ends`` is by [..., meme, 2]."""
    outcomes = {"adopters": ends[..., 1].sum(axis=-1)}
    for meme in range(ends.shape[-2] if ends.shape[-2] > 1 else 0):
        outcomes |= {f"reach_{meme}": ends[..., meme, 0], f"adopters_{meme}": ends[..., meme, 1]}
    return outcomes
