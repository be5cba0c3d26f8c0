"""Making runs and adding up what they show, by first arrival or on the stepping kernel."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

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
    record_run,
)
from wellworn.agents.engine.wave_arrays import Waves, new_waves
from wellworn.agents.user import User
from wellworn.environments.errors import InputError, known_names, switch
from wellworn.environments.interventions.interventions import Intervention
from wellworn.environments.model.finished import Reruns
from wellworn.environments.model.model import SocialModel
from wellworn.environments.model.phases.learned_cascading import must_have_no_rules
from wellworn.environments.model.population import Population
from wellworn.environments.network.network import Network
from wellworn.environments.settings.any_plans import AnyPlans, plans_for
from wellworn.environments.settings.build_plan import Plans
from wellworn.environments.settings.cascade import Cascade
from wellworn.environments.settings.learned_cascade import LearnedCascade
from wellworn.environments.settings.learned_plans import LearnedPlans, Runner
from wellworn.experiments.execution.executors import on_executor
from wellworn.experiments.execution.threads import in_threads

EXECUTOR_TASKS = 64


@dataclass(frozen=True, eq=False)
class Simulation:
    """All that decides the runs of a cascade. ``parameters`` are those of the user classes."""

    network: Network
    cascade: Cascade
    interventions: tuple[Intervention, ...]
    rng: int
    user_class: Any = User
    compile: bool = True
    parameters: Mapping[str, Any] = field(default_factory=dict)

    @property
    def population(self) -> Population:
        """The user classes."""
        return Population.of(self.user_class)

    @property
    def is_learned(self) -> bool:
        """Whether its spread was learned from a log."""
        return isinstance(self.cascade, LearnedCascade)

    def plans(self) -> AnyPlans:
        """Check it all, and make the plans."""
        plans = plans_for(self.network, self.cascade, self.interventions, self.rng)
        population, _ = self.population, switch("compile", self.compile)
        if setting := next((name for name in self.parameters if name in Cascade.names()), None):
            raise InputError(f"{setting} is a setting of the cascade: give it to Cascade(...)")
        known_names("argument", self.parameters, population.parameter_names or ["user_class"])
        if self.is_learned:
            must_have_no_rules(population)
        if population.traits().hooks == {"choose_recipient"}:
            raise InputError(
                f"{population!r} overrides only choose_recipient, which a cascade never asks: "
                "use SocialModel or sweep, with reinforcement or hashtags"
            )
        return plans

    def is_stepped(self, plans: AnyPlans) -> bool:
        """Whether first arrival cannot make its runs, or cannot record its users' fields."""
        if isinstance(plans, LearnedPlans):
            return False
        return plans.adds_links or self.cascade.readopts or not self.population.is_plain

    def reruns(self) -> Reruns:
        """A source of its runs as models."""
        return Reruns(**self.arguments())

    def arguments(self) -> dict[str, Any]:
        """Those of its ``SocialModel``."""
        own = {
            name: getattr(self, name)
            for name in ("network", "interventions", "rng", "user_class", "compile")
        }
        return {**own, "spread": self.cascade, **self.parameters}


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


class _Recorder:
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


class Recorder(_Recorder):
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


class LearnedRecorder(_Recorder):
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


class SteppedRecorder(_Recorder):
    """Records runs that the stepping kernel makes."""

    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation.network.is_core, simulation.cascade.memes or 1)
        self.reruns = simulation.reruns()

    def __call__(self, first: int, stop: int) -> None:
        measures, ends, fired = self._room_for(first, stop), [], []
        for number in range(first, stop):
            model = self.reruns.finished(number)
            run = model.stepper().run
            used = record_run(
                run.order, run.steps, run.count, number, self.records, measures[number - first], 0
            )
            self._keep_curves(number, used)
            self.tally.held += run.held.reshape(self.tally.held.shape)
            ends.append(last_state(model))
            fired.append(model.stepper().acts.fired)
        self.tally.fired[first] = np.array(fired, int)
        self.tally.ends[first] = stacked(ends)


def meme_outcomes(ends: np.ndarray) -> dict[str, np.ndarray]:
    """The last ``adopters`` and, if memes compete, each one's; ``ends`` is by [..., meme, 2]."""
    outcomes = {"adopters": ends[..., 1].sum(axis=-1)}
    for meme in range(ends.shape[-2] if ends.shape[-2] > 1 else 0):
        outcomes |= {f"reach_{meme}": ends[..., meme, 0], f"adopters_{meme}": ends[..., meme, 1]}
    return outcomes


def last_state(model: SocialModel) -> dict[str, Any]:
    """What a finished run ends with, beyond reach: who holds what, and the means of its fields."""
    outcomes: dict[str, Any] = {}
    if model.cascading and (ends := model.cascading.by_meme()) is not None:
        outcomes |= meme_outcomes(ends)
    for name, each in model.population.traits().fields.items() if model.has_society else ():
        if each.kind in ("bool", "int", "float"):
            outcomes[f"mean_{name}"] = model.society.field(name).mean()
    return outcomes


def stacked(rows: list[dict[str, Any]]) -> dict[str, np.ndarray]:
    """Rows as columns."""
    return {name: np.array([row[name] for row in rows]) for name in (rows[0] if rows else ())}


def record_runs(
    simulation: Simulation, plans: AnyPlans, *, runs: int, threads: int | None, executor: Any
) -> Tally:
    """The tally of ``runs`` runs, made here or, a range at a time, on ``executor``."""
    new_recorder: Callable[[], Any] = partial(
        recorder_for, plans, simulation.network.is_core, simulation.rng, runs
    )
    if simulation.is_stepped(plans):
        simulation, threads = compiled_if_possible(simulation, threads)
        new_recorder = partial(SteppedRecorder, simulation)
    if executor is None:
        return replace(_record(new_recorder, threads, range(runs)), starts=plans.starts)
    size = -(-runs // EXECUTOR_TASKS)
    tasks = [range(first, min(first + size, runs)) for first in range(0, runs, size)]
    record = partial(_record, new_recorder, threads or 1)
    return replace(_added(on_executor(executor, record, tasks, "Runs")), starts=plans.starts)


def compiled_if_possible(
    simulation: Simulation, threads: int | None
) -> tuple[Simulation, int | None]:
    """Compile the classes, or say once why not. In Python, more threads would only wait."""
    if simulation.reruns().started(0).compiled:
        return simulation, threads
    return replace(simulation, compile=False), 1


def _record(new_recorder: Callable[[], Any], threads: int | None, runs: range) -> Tally:
    return _added(recorder.tally for recorder in in_threads(new_recorder, runs, threads, "Runs"))


def _added(tallies: Iterable[Tally]) -> Tally:
    parts = iter(tallies)
    total = next(parts)
    for part in parts:
        total += part
    return total
