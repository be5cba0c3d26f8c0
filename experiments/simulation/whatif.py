"""``compare``: scenarios run in the same worlds, and the difference that each makes."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from wellworn.agents.engine.tally import GROUPS, MEASURES
from wellworn.agents.user import User
from wellworn.environments.errors import DEFAULT_RUNS, InputError, resolve_rng
from wellworn.environments.interventions.interventions import Intervention, as_interventions
from wellworn.environments.network.network import Network
from wellworn.environments.settings.cascade import Cascade
from wellworn.experiments.explanations import Detail, Key
from wellworn.experiments.metrics.intervals import Estimate, estimate, estimate_across_draws
from wellworn.experiments.result import Result
from wellworn.experiments.simulation import keys
from wellworn.experiments.simulation.ensemble import (
    Ensemble,
    describe_outcome,
    digits,
    ensemble_of,
    late_starts,
    recordable,
)
from wellworn.experiments.simulation.recording import Simulation, record_runs
from wellworn.experiments.simulation.touching import touch_finding, touched_share
from wellworn.experiments.simulation.triggered import trigger_findings

BASELINE = "baseline"
DOUBT_RUNS = 200
FEW = 0.1  # of the reach
MILESTONES = {  # in the order in which a finding tries them
    "t50": "half of all users",
    "t10": "a tenth of all users",
    "half": "half of its reach",
    "t90": "nine tenths of all users",
    "last": "its last adopter",
}
FITTED = Detail("The changes' intervals allow for the uncertainty of the fitted probabilities.")

type Scenarios = Mapping[str, Intervention | Iterable[Intervention]]


def compare(
    network: Network,
    cascade: Cascade,
    scenarios: Scenarios,
    runs: int = DEFAULT_RUNS,
    *,
    user_class: Any = User,
    rng: Any = None,
    threads: int | None = None,
    executor: Any = None,
    compile: bool = True,
    **parameters: Any,
) -> "WhatIf":
    """Run a cascade as it is, and under each named scenario of interventions.

    Run i of every scenario has the same seeds and the same coins, so their differences owe
    little to chance.

    Args:
        network: The users and their links.
        cascade: How the meme spreads.
        scenarios: For each name, one intervention or several.
        runs: How many times to run each scenario.
        user_class: A subclass of ``User``, or a ``Population`` of several.
        rng: The seed.
        threads: Cores to use, as for :func:`simulate`.
        executor: A Dask client or a ``concurrent.futures`` executor to run on.
        compile: False runs the classes in Python.
        **parameters: The classes' fields and parameters, as for :func:`simulate`.

    Returns:
        A :class:`WhatIf`: each scenario's change in reach and in timing, with its interval.

    Example:
        >>> import wellworn as ww
        >>> chain = ww.Network.from_links(range(5), range(1, 6))
        >>> rumour = ww.Cascade(seeds=[0], probability=1, steps=9)
        >>> what_if = ww.compare(chain, rumour, {"ban": ww.BlockUsers([3])}, runs=10, rng=1)
        >>> what_if.reach.mean().to_dict()
        {'baseline': 6.0, 'ban': 3.0}

    References:
        The pairing is the method of common random numbers.
    """
    if not isinstance(scenarios, Mapping) or not all(isinstance(name, str) for name in scenarios):
        raise InputError("scenarios must map names to interventions: {'ban': [BlockUsers([7])]}")
    if BASELINE in scenarios:
        raise InputError(f"a scenario cannot be named {BASELINE!r}: that is the run without any")
    rng, runs = resolve_rng(rng), recordable(runs, len(scenarios) + 1)
    named = {BASELINE: ()} | {name: as_interventions(each) for name, each in scenarios.items()}
    simulations = {
        name: Simulation(network, cascade, interventions, rng, user_class, compile, parameters)
        for name, interventions in named.items()
    }
    plans = {BASELINE: simulations[BASELINE].plans()}
    for name in scenarios:  # refuse a faulty scenario before spending time on the others
        try:
            plans[name] = simulations[name].plans()
        except InputError as error:
            raise InputError(f"scenario {name!r}: {error}") from None
    ensembles = {
        name: ensemble_of(
            each, record_runs(each, plans.pop(name), runs=runs, threads=threads, executor=executor)
        )
        for name, each in simulations.items()
    }
    return WhatIf(ensembles)


class WhatIf(Result):
    """The scenarios of :func:`compare`.

    Attributes:
        ensembles: Each scenario's :class:`Ensemble`, ``"baseline"`` first.
        reach: Adopters by run and scenario.
    """

    title = "What if"
    question = "What would change it?"

    def __init__(self, ensembles: dict[str, Ensemble]) -> None:
        self.ensembles, self.baseline = ensembles, ensembles[BASELINE]
        reach = {name: ensemble.reach for name, ensemble in ensembles.items()}
        self.reach = pd.DataFrame(reach).rename_axis("run")

    @cached_property
    def summary(self) -> pd.DataFrame:
        """The ``change`` from the baseline, ``low`` to ``high``, by scenario, group and measure.

        The measures are those of ``Ensemble.runs``. A timing is compared in the ``pairs`` of runs
        where both sides get there. ``pairing_gain`` is how many times as many independent runs
        would be needed for an interval as narrow. On a fitted spread, the interval has the fit's
        own uncertainty in it. ``touched`` is the scenario's share in :attr:`touched`.
        """
        rows = [
            (scenario, group, measure, *self._change(scenario, group, measure))
            for measure in (*MEASURES, *self.baseline.outcomes)
            for group in (GROUPS if measure in MEASURES else GROUPS[:1])
            for scenario in self.reach.columns[1:]
        ]
        columns = "scenario group measure baseline value change low high pairs pairing_gain"
        table = pd.DataFrame(rows, columns=columns.split())
        return table.assign(touched=table.scenario.map(self.touched))

    @cached_property
    def touched(self) -> pd.Series:
        """By scenario, the share of the baseline's adopters that it can touch at all.

        They are those whose chain of senders passes something that it acts on, at or after its
        time, in the first 1,000 runs of a fitted spread or 100 of a cascade with a background. It
        is NaN for other cascades, and for a scenario that only adds seeds or links.
        """
        baseline, runs = self.baseline.simulation, len(self.reach)
        shares = {
            name: touched_share(baseline, self.ensembles[name].simulation, runs)
            for name in self.reach.columns[1:]
        }
        return pd.Series(shares, dtype=float, name="touched").rename_axis("scenario")

    @cached_property
    def _at_far_ends(self) -> list[dict[str, Ensemble]]:
        """The first runs again, with each fitted probability in turn at the end of its interval.

        What that does to a change is its share of the change's own interval: the delta method.
        """
        cascade, runs = self.baseline.cascade, min(len(self.reach), DOUBT_RUNS)

        def again(ensemble: Ensemble, setting: str, end: float) -> Ensemble:
            moved = replace(ensemble.simulation, cascade=cascade.replace(**{setting: end}))
            tally = record_runs(moved, moved.plans(), runs=runs, threads=None, executor=None)
            return ensemble_of(moved, tally)

        return [
            {name: again(ensemble, *far_end) for name, ensemble in self.ensembles.items()}
            for far_end in cascade.far_ends.items()
        ]

    def _change(self, scenario: str, group: str, measure: str) -> tuple[Any, ...]:
        before = self.baseline.measure(measure, group)
        after = self.ensembles[scenario].measure(measure, group)
        change = estimate_across_draws(after - before, self.baseline.draws)
        if self._at_far_ends:
            shifts = [
                each[scenario].measure(measure, group) - each[BASELINE].measure(measure, group)
                for each in self._at_far_ends
            ]
            moved = np.array(shifts) - (after - before)[: len(shifts[0])]
            doubt = sum(estimate(row[~np.isnan(row)]).mean ** 2 for row in moved)
            margin = np.sqrt((change.high - change.mean) ** 2 + np.nan_to_num(doubt))
            change = Estimate(change.mean, change.mean - margin, change.mean + margin)
        both = ~np.isnan(before + after)
        before, after = before[both], after[both]
        paired = np.var(after - before) if len(before) else 0
        gain = (np.var(before) + np.var(after)) / paired if paired else np.nan
        means = estimate(before).mean, estimate(after).mean
        return *means, *change, len(before), gain

    def findings(self) -> list[str]:
        baseline = f"With no intervention the mean reach is {self.baseline.mean_reach}."
        if self.summary.empty:
            return [baseline]
        about = sorted(map(self._about, self.reach.columns[1:]), key=lambda each: -each[0])
        return [
            *(line for _, lines in about for line in lines),
            f"{baseline} Runs: {len(self.reach):,}, in the same worlds for every scenario.",
            *dict.fromkeys(doubt for each in self.ensembles.values() for doubt in each.doubts()),
            *[FITTED] * bool(self.baseline.cascade.far_ends),
        ]

    def _about(self, name: str) -> tuple[float, list[str]]:
        """How much a scenario matters, as a share of the baseline; its headline and its detail."""
        rows = self.summary[self.summary.scenario == name].set_index(["group", "measure"])
        ensemble, cascade = self.ensembles[name], self.baseline.cascade
        last = np.fmax(self.baseline.last_change(), ensemble.last_change())
        late = late_starts(ensemble.starts, last, cascade.steps, ensemble.unit)
        late += trigger_findings(ensemble.triggers, ensemble.unit)
        touch = touch_finding(self.touched[name])
        if ensemble.runs[self.baseline.runs.columns].equals(self.baseline.runs):
            return 0, [
                " ".join([f"“{name}” changes neither reach nor timing in any run.", *late]),
                *touch,
            ]
        reach, core, periphery = (rows.loc[group, "reach"] for group in GROUPS)
        share = reach.change / reach.baseline if reach.baseline else 0
        of_reach = f"changes the mean reach by {_interval(reach):+,.1f}"
        of_reach += f", or {share:+.1%}" if reach.baseline else ""
        parts = f"Of that, {core.change:+,.1f} is in the core, {periphery.change:+,.1f} outside it."
        if same_reach := self.reach[name].equals(self.reach[BASELINE]):
            of_reach, parts = "does not change the reach of any run", ""
        slowing, of_pace = self._pace(rows.loc["all"])
        # Where everyone who can be reached adopts in the end, the pace is the answer.
        is_full = self.baseline.is_endless or not np.ptp(self.baseline.reach)
        if (same_reach or is_full) and abs(slowing) > abs(share):
            why = (
                "With no horizon and adopters who never stop trying, it"
                if self.baseline.is_endless
                else "It"
            )
            share, headline, detail = slowing, of_pace, f"{why} {of_reach}."
        else:
            headline, detail = of_reach, f"{parts} It {of_pace}." if of_pace else parts
        endings = self._endings(rows.loc["all"])
        if endings and (same_reach or abs(endings[0][0]) > abs(share)):
            (share, ending), detail = endings.pop(0), f"It {headline}. {detail}"
            headline = ending
        lines = [" ".join([f"“{name}” {headline}.", *late]), *touch, detail.strip()]
        lines += [f"It {ending}." for _, ending in endings]
        return abs(share), [line for line in lines if line]

    def _endings(self, rows: pd.DataFrame) -> list[tuple[float, str]]:
        """Each relative change in how runs end, beyond their reach, largest first and in words."""
        endings = []
        for name in self.baseline.endings:
            row, spec = rows.loc[name], digits(name)
            if row.change and (row.baseline, row.value) != tuple(
                rows.loc["reach"][["baseline", "value"]]
            ):
                change = (
                    f"from {row.baseline:{spec}} to {row.value:{spec}}, by {_interval(row):+{spec}}"
                )
                # Without a floor, the last few holders of a dying meme would make the headline.
                least = 0 if name.startswith("mean_") else FEW * rows.loc["reach"].baseline
                scale = max(abs(row.baseline), abs(row.value), least)
                endings.append(
                    (row.change / scale, f"changes {describe_outcome(name)} at the end {change}")
                )
        return sorted(endings, key=lambda each: -abs(each[0]))

    def _pace(self, rows: pd.DataFrame) -> tuple[float, str]:
        """The relative change in the first milestone that moves, and that in words."""
        for measure, milestone in MILESTONES.items():
            if measure not in self.baseline.paces:
                continue
            row, (unit, size) = rows.loc[measure], self.baseline.unit
            # With fewer pairs, the slowest runs would be left out.
            if row.pairs == len(self.reach) and self._shows_pace(row):
                verb = "delays" if row.change > 0 else "speeds up"
                return row.change / max(row.baseline, 1), (
                    f"{verb} the spread: its mean time to {milestone} goes from "
                    f"{row.baseline * size:,.1f} to {row.value * size:,.1f} {unit}s, a change of "
                    f"{_interval(row, size):+,.1f}"
                )
        return 0, ""

    def _shows_pace(self, row: pd.Series) -> bool:
        """Whether a timing clearly moves, and not just because a smaller reach is over sooner."""
        if row.low <= 0 <= row.high or abs(row.change) < 0.05:
            return False
        more = np.sign(self.reach[row.scenario] - self.reach[BASELINE])
        return row.name not in ("half", "last") or not (more == np.sign(row.change)).any()

    def facts(self) -> dict[str, Any]:
        facts = {"runs": len(self.reach), "mean_reach": self.reach.mean(), "summary": self.summary}
        tables = {name: each.triggers for name, each in self.ensembles.items()}
        fired = {name: table.count().to_dict() for name, table in tables.items() if table.size}
        return facts | ({"triggered": fired} if fired else {})

    def tables(self) -> dict[str, pd.DataFrame]:
        curves = {name: ensemble.curves for name, ensemble in self.ensembles.items()}
        by_scenario = pd.concat(curves, names=["scenario"])
        return {"summary": self.summary, "reach": self.reach, "curves": by_scenario}

    def table_keys(self) -> dict[str, Key]:
        return keys.of_what_if()


def _interval(row: pd.Series, unit: float = 1.0) -> Estimate:
    return Estimate(row.change * unit, row.low * unit, row.high * unit)
