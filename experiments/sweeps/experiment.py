"""All that decides a sweep's table, checked before any work, and how to run a chunk of it.

The runs of a sweep are numbered ``point * runs + run``, so a chunk of numbers keeps each point's
runs together, and its link probabilities are prepared once.
"""

import dataclasses
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import mesa
import numpy as np
import pyarrow as pa

from wellworn.environments.errors import InputError
from wellworn.environments.files.spread_file import spread_checksum
from wellworn.environments.interventions.interventions import Intervention
from wellworn.environments.model.arguments import Setup, make_setup, split_parameters
from wellworn.environments.model.finished import Reruns
from wellworn.environments.model.model import SocialModel
from wellworn.environments.model.population import Population
from wellworn.environments.network.network import Network
from wellworn.environments.progress import progress
from wellworn.environments.settings.any_plans import plans_for
from wellworn.environments.settings.build_plan import Plans
from wellworn.environments.settings.cascade import Cascade
from wellworn.environments.settings.learned_cascade import LearnedCascade
from wellworn.environments.settings.learned_spread import LearnedSpread
from wellworn.experiments.simulation.recorders import one_measure, recorder_for
from wellworn.experiments.simulation.recording import last_state, stacked
from wellworn.experiments.sweeps.design import Design, Range
from wellworn.experiments.sweeps.tables import joined, storable

# The columns of Ensemble.runs that a sweep keeps, each with its measure and group.
CASCADE_OUTCOMES = {
    **{name: (name, "all") for name in ("reach", "half", "t10", "t50", "t90")},
    "core_reach": ("reach", "core"),
    "core_first": ("first", "core"),
    "periphery_reach": ("reach", "periphery"),
}
OTHER_OUTCOMES = (
    "jaccard",
    "similarity",
    "reposts",
    "concentration",
    "hub_share",
    "links",
    "newcomers",
)
DETECTED = ("is_core", "community", "coreness")


@dataclass(frozen=True, eq=False)
class Experiment:
    """The arguments of ``sweep`` that decide its table. ``settings`` are the flat keywords."""

    network: Any
    design: Design
    runs: int
    rng: int
    reinforcement: Any
    spread: Any
    settings: Mapping[str, Any]
    interventions: tuple[Intervention, ...]
    user_class: Any
    compile: bool
    reporters: Mapping[str, Any]

    @property
    def size(self) -> int:
        """The number of runs at all points together."""
        return len(self.design.points) * self.runs

    def at(self, point: int) -> tuple[Setup, tuple[Intervention, ...]]:
        """The settings and interventions of one point."""
        settings, _, interventions = self._keywords(point)
        setup = make_setup(self.network, None, self.reinforcement, self.spread, settings, self.rng)
        return setup, interventions

    def _keywords(
        self, point: int
    ) -> tuple[dict[str, Any], dict[str, Any], tuple[Intervention, ...]]:
        """A point's flat settings, its user classes' parameters, and its interventions."""
        varied = {name: values[point] for name, values in self.design.values.items()}
        interventions = self.interventions + varied.pop("interventions", ())
        names = self.population.parameter_names
        return *split_parameters({**self.settings, **varied}, names, self.spread), interventions

    def _arguments(self, point: int) -> dict[str, Any]:
        """Those of a point's ``SocialModel``."""
        setup, interventions = self.at(point)
        own = {"user_class": self.user_class, "compile": self.compile, "rng": self.rng}
        return setup._asdict() | own | self._keywords(point)[1] | {"interventions": interventions}

    @cached_property
    def population(self) -> Population:
        """The user classes."""
        return Population.of(self.user_class)

    def check(self) -> None:
        """Refuse the first point that could not be run, and say which it is."""
        if both := [name for name in self.design.axes if name in self.settings]:
            raise InputError(f"{both[0]} is both fixed and varied: give it once")
        points, rehearsed = self.design.points, set()
        with progress("Checking the points", len(points)) as advance:
            for point, labels in enumerate(points.itertuples(index=False, name=None)):
                try:
                    setup, interventions = self.at(point)
                    # Whether a fraction suits the network matters only where chances add up.
                    simple = getattr(setup.spread, "contagion", "simple") == "simple"
                    kind = tuple(
                        None if simple and self._is_fraction(name, point) else label
                        for name, label in zip(points, labels, strict=True)
                    )
                    if kind not in rehearsed:
                        rehearsed.add(kind)
                        self._rehearse(point, setup, interventions)
                except InputError as error:
                    where = ", ".join(map("{}={}".format, points, labels))
                    raise InputError(f"at {where}: {error}") from None
                advance(1)

    def _is_fraction(self, name: str, point: int) -> bool:
        return isinstance(self.design.values[name][point], float)

    def _rehearse(self, point: int, setup: Setup, interventions: tuple[Intervention, ...]) -> None:
        if (
            not setup.reinforcement
            and isinstance(setup.spread, Cascade)
            and self.population.is_plain
        ):
            plans_for(setup.network, setup.spread, interventions, self.rng)
        else:
            SocialModel(**self._arguments(point))

    def description(self) -> dict[str, Any]:
        """What tells this sweep from any other, in JSON's types."""
        network, *phases = self.at(0)[0]
        fixed = {key: value for each in phases if each for key, value in each.to_dict().items()}
        fixed |= self._keywords(0)[1]
        axes, points = self.design.axes, self.design.points
        described = {
            "network": network.checksum_without_columns,
            "user_columns": network.checksum,
            "rng": self.rng,
            "runs": self.runs,
            "design": self.design.name,
            "vary": [
                {"setting": name, **dataclasses.asdict(axis)}
                if isinstance(axis, Range)
                else {"setting": name, "values": list(axis.values())}
                for name, axis in axes.items()
            ],
            "settings": {name: value for name, value in fixed.items() if name not in axes},
            "interventions": self.interventions,
            "user_class": repr(self.population),
            "model_reporters": list(self.reporters),
            "points": len(points),
            "most": self._most(),
            "points_checksum": hashlib.sha256(repr(points.to_dict("list")).encode()).hexdigest(),
        }
        return json.loads(json.dumps(described, default=_plain))

    def _most(self) -> dict[str, int]:
        """The greatest reach that is possible, in all and in each part of the network."""
        network, reinforcement, spread = self.at(0)[0]
        if not isinstance(spread, Cascade):
            return {}
        if isinstance(spread, LearnedCascade):  # newcomers have no limit
            return {"core_reach": int(network.is_core.sum())}
        core = periphery = n = network.n_users
        if not reinforcement:  # which may change who is in the core
            core = int(network.is_core.sum())
            periphery = n - core
        return {"reach": n, "core_reach": core, "periphery_reach": periphery}

    def run(self, numbers: range) -> pa.Table:
        """Make these runs. Returns a row for each: ``point``, ``run``, and the outcomes."""
        tables = []
        while numbers:
            point, first = divmod(numbers.start, self.runs)
            runs = range(first, min(first + len(numbers), self.runs))
            outcomes = (self._on_engine if self.is_plain else self._on_models)(point, runs)
            where = {"point": np.full(len(runs), point), "run": np.arange(first, runs.stop)}
            tables.append(pa.table(where | outcomes))
            numbers = numbers[len(runs) :]
        return joined(tables).combine_chunks()

    @cached_property
    def is_plain(self) -> bool:
        """Whether its runs are plain cascades, which the engine makes with no model and no GIL."""
        _, reinforcement, spread = self.at(0)[0]
        watched = self.reporters or not self.population.is_plain
        return isinstance(spread, Cascade) and not (
            reinforcement or watched or {"immunity", "switching"} & self._in_use()
        )

    def _in_use(self) -> set[str]:
        return {*self.design.axes, *self.at(0)[0].spread.to_dict()}  # type: ignore[union-attr]

    def _on_engine(self, point: int, runs: range) -> dict[str, Any]:
        (network, _, cascade), interventions = self.at(point)
        plans = plans_for(network, cast(Cascade, cascade), interventions, self.rng)
        if isinstance(plans, Plans) and plans.adds_links:
            return self._on_models(point, runs)
        recorder = recorder_for(plans, network.is_core, self.rng, len(runs))
        recorder(runs.start, runs.stop)
        outcomes = {
            name: recorder.tally.measure(*which) for name, which in CASCADE_OUTCOMES.items()
        }
        return outcomes | recorder.tally.ends[runs.start]

    def _on_models(self, point: int, runs: range) -> dict[str, Any]:
        reruns = Reruns(**self._arguments(point))
        own, measures, rows = mesa.DataCollector(dict(self.reporters)), [], []
        for run in runs:
            model = reruns.finished(run)
            own.collect(model)
            others = {name: vars(model)[name] for name in OTHER_OUTCOMES if name in model.volatile}
            rows.append(others | last_state(model))
            if model.cascading:
                measures.append(model.cascading.outbreak.measures())
        reruns.close()
        columns = (_cascade_outcomes(np.stack(measures)) if measures else {}) | stacked(rows)
        for name, values in own.model_vars.items():
            if name in ("point", "run", *CASCADE_OUTCOMES, *others, *self.design.axes):
                raise InputError(f"a reporter cannot be named {name!r}: the table has that column")
            columns[name] = storable(name, values)
        return columns

    def __getstate__(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """A network travels without what was detected in it; spare each worker detecting it."""
        known = vars(self.network) if isinstance(self.network, Network) else {}
        return vars(self), {name: known[name] for name in DETECTED if name in known}

    def __setstate__(self, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
        vars(self).update(state[0])
        for name, labels in state[1].items():
            vars(self.network).setdefault(name, labels)


def _cascade_outcomes(measures: np.ndarray) -> dict[str, Any]:
    return {name: one_measure(measures, *which) for name, which in CASCADE_OUTCOMES.items()}


def _plain(value: Any) -> Any:
    if isinstance(value, LearnedSpread):
        return spread_checksum(value)
    if isinstance(value, Intervention):
        return {"type": type(value).__name__, **value.to_dict()}
    return value.tolist() if hasattr(value, "tolist") else repr(value)
