"""Making runs and adding up what they show, by first arrival or on the stepping kernel."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from wellworn.agents.engine.tally import (
    record_run,
)
from wellworn.agents.user import User
from wellworn.environments.errors import InputError, known_names, switch
from wellworn.environments.interventions.interventions import Intervention
from wellworn.environments.model.finished import Reruns
from wellworn.environments.model.model import SocialModel
from wellworn.environments.model.phases.learned_cascading import must_have_no_rules
from wellworn.environments.model.population import Population
from wellworn.environments.network.network import Network
from wellworn.environments.settings.any_plans import AnyPlans, plans_for
from wellworn.environments.settings.cascade import Cascade
from wellworn.environments.settings.learned_cascade import LearnedCascade
from wellworn.environments.settings.learned_plans import LearnedPlans
from wellworn.experiments.execution.executors import on_executor
from wellworn.experiments.execution.threads import in_threads
from wellworn.experiments.simulation.recorders import (
    BaseRecorder,
    Tally,
    meme_outcomes,
    recorder_for,
)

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


class SteppedRecorder(BaseRecorder):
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
