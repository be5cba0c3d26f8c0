"""The runs of a learned spread, and what they show in hours and days."""

from typing import Any

import numpy as np
import pandas as pd

from wellworn.environments.settings.any_plans import learned_plans
from wellworn.environments.settings.learned_cascade import LearnedCascade
from wellworn.experiments.explanations import Detail, Doubt
from wellworn.experiments.metrics.intervals import Estimate, estimate_across_draws
from wellworn.experiments.phrases import UNITS, about, counted, percent
from wellworn.experiments.simulation.ensemble import BANDS, Ensemble
from wellworn.experiments.simulation.recorders import Tally
from wellworn.experiments.simulation.recording import Simulation
from wellworn.experiments.simulation.triggered import trigger_findings

FEWEST_UNITS = 4  # in the horizon, for it to be counted in them


class LearnedEnsemble(Ensemble):
    """An :class:`Ensemble` whose reach counts newcomers, who are outside the core.

    Its ``outcomes`` are each run's ``newcomers``; those who had it ``from_outside``, with no
    sender; and whether it was ``stopped`` at the limit on adopters. ``users`` and ``communities``
    hold the known users alone, and ``t10`` is when the reach is a tenth of their number.
    """

    cascade: LearnedCascade
    paces = ("half", "last")

    def __init__(self, simulation: Simulation, tally: Tally) -> None:
        super().__init__(simulation, tally)
        self.endings, self.draws = (), len(self.cascade.spread.draws)
        self._step = self.cascade.clock.step
        seconds = self._step.total_seconds()
        fitting = (unit for unit in UNITS if seconds * self.cascade.steps >= FEWEST_UNITS * unit[1])
        name, size = next(fitting, UNITS[-1])
        self.unit = name, seconds / size

    @property
    def mean_reach(self) -> Estimate:
        """The mean of :attr:`reach`. Its 95% interval has the fit's uncertainty in it too."""
        return Estimate(*np.clip(estimate_across_draws(self.reach, self.draws), 0, None).tolist())

    def findings(self) -> list[str]:
        low, median, high = np.quantile(self.reach, list(BANDS.values()))
        total, (unit, size) = max(self.reach.sum(), 1), self.unit
        newcomers, outside = self.measure("newcomers"), self.measure("from_outside")
        headline = (
            f"In {self.cascade.steps * size:,.4g} {unit}s the mean reach is {self.mean_reach}. A "
            f"typical run reaches {counted(round(median), 'user')}, and nine in ten from "
            f"{low:,.0f} to {high:,.0f}."
        )
        return [
            " ".join([headline, *self._late_starts()]),
            f"Newcomers, who are not among the {self.network.n_users:,} users that the fit knows, "
            f"are {percent(newcomers.sum() / total)} of the adopters: {newcomers.mean():,.1f} a "
            f"run. Of all adopters, {percent(outside.sum() / total)} have it from outside, with no "
            "sender.",
            *trigger_findings(self.triggers, self.unit),
            *self._pace(),
            *self.doubts(),
            Detail(f"Runs: {len(self.reach):,}, from {self.cascade.start:%Y-%m-%d %H:%M} UTC."),
        ]

    def _pace(self) -> list[str]:
        share, low, median, high = self.milestones.loc["half"]
        if not share or not high:
            return []
        return [
            f"A typical run has half of its adopters within {self._length(median)}, and nine in "
            f"ten take from {self._length(low)} to {self._length(high)}."
        ]

    def _length(self, steps: float) -> str:
        return about(pd.Timedelta(round(steps) * self._step))

    def doubts(self) -> list[str]:
        doubts = []
        if stopped := int(self.measure("stopped").sum()):
            doubts.append(
                f"The story runs away in {stopped:,} of {counted(len(self.reach), 'run')}, which "
                f"were stopped at the limit of {self._limit():,} adopters. The mean is too low."
            )
        if self.draws == 1:
            doubts.append("The fit gives no uncertainty of its own, so intervals are too narrow.")
        elif len(self.reach) < 2 * self.draws:
            doubts.append(
                f"With fewer than {2 * self.draws:,} runs, chance cannot be told from the fit's "
                "uncertainty, and intervals are wider than they need be."
            )
        else:
            doubts.append(
                "Intervals include the fit's own uncertainty, which more runs do not shrink. They "
                "do not allow for a story that spreads unlike those of the log."
            )
        if not any("link" in kind for kind in self.cascade.spread.kinds):
            doubts.append(
                "The fit has no network to go by. In tests on simulated logs such intervals often "
                "missed, and without senders too the reach was up to three times too high: trust "
                "the direction of a change more than its size."
            )
        return [Doubt(doubt) for doubt in doubts]

    def _limit(self) -> int:
        return learned_plans(self.network, self.cascade).story.most

    def facts(self) -> dict[str, Any]:
        means = {name: self.measure(name).mean() for name in ("newcomers", "from_outside")}
        own = {"step": self.cascade.step, "stopped_runs": int(self.measure("stopped").sum())}
        return super().facts() | means | own
