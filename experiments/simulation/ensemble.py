"""``simulate``: many runs of a cascade, and what they show."""

import dataclasses
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from wellworn.agents.engine.tally import BAND_RUNS, GRID, GROUPS, MEASURES
from wellworn.agents.user import User
from wellworn.environments.errors import (
    DEFAULT_RUNS,
    MAX_RUNS,
    MAX_STEP,
    one_of,
    resolve_rng,
    whole,
)
from wellworn.environments.interventions.interventions import Intervention, as_interventions
from wellworn.environments.memory import must_fit
from wellworn.environments.model.finished import finished_model
from wellworn.environments.model.model import SocialModel
from wellworn.environments.network.network import Network
from wellworn.environments.settings.cascade import Cascade
from wellworn.experiments.explanations import Key
from wellworn.experiments.metrics.intervals import Estimate, estimate
from wellworn.experiments.result import Result
from wellworn.experiments.simulation import field_tables, keys
from wellworn.experiments.simulation.recorders import Tally
from wellworn.experiments.simulation.recording import Simulation, record_runs
from wellworn.experiments.simulation.triggered import (
    in_units,
    named_time,
    trigger_findings,
    trigger_table,
)

MAX_RECORDED_RUNS = MAX_RUNS // 20  # a recorded run keeps 21 numbers, a sampled one 1
BANDS = {"low": 0.05, "median": 0.5, "high": 0.95}


def simulate(
    network: Network,
    cascade: Cascade,
    runs: int = DEFAULT_RUNS,
    *,
    interventions: Intervention | Iterable[Intervention] | None = None,
    user_class: Any = User,
    rng: Any = None,
    threads: int | None = None,
    executor: Any = None,
    compile: bool = True,
    **parameters: Any,
) -> "Ensemble":
    """Run a cascade many times. The same ``rng`` gives the same result, however it is shared out.

    Args:
        network: The users and their links.
        cascade: How the meme spreads.
        runs: How many times.
        interventions: One intervention or several, carried out in every run.
        user_class: A subclass of ``User``, or a ``Population`` of several.
        rng: The seed.
        threads: Cores to use: by default all of them, or one for each of an executor's tasks.
        executor: A Dask client or a ``concurrent.futures`` executor to run on.
        compile: False runs the classes in Python, on one core, with the same results.
        **parameters: A field of the users, for all of them; or a name that their rules read as
            ``self.model.name``.

    Returns:
        An :class:`Ensemble`: each run's reach and timings, adoption curves, and each user's
        chance of adopting.

    Example:
        >>> import wellworn as ww
        >>> chain = ww.Network.from_links(range(5), range(1, 6))
        >>> rumour = ww.Cascade(seeds=[0], probability=0.5, attempts=1)
        >>> ww.simulate(chain, rumour, runs=10_000, rng=1).users.chance.round(1).tolist()[:2]
        [1.0, 0.5]

    References:
        Gupta, Saxena, Das and Iyengar (2015), *Modeling Memetics using Edge Diversity*,
        <https://arxiv.org/abs/1505.00457>.
    """
    rng, runs = resolve_rng(rng), recordable(runs)
    simulation = Simulation(
        network, cascade, as_interventions(interventions), rng, user_class, compile, parameters
    )
    tally = record_runs(
        simulation, simulation.plans(), runs=runs, threads=threads, executor=executor
    )
    return ensemble_of(simulation, tally)


def ensemble_of(simulation: Simulation, tally: Tally) -> "Ensemble":
    """The result that suits a simulation's kind of cascade."""
    from wellworn.experiments.simulation.learned_ensemble import LearnedEnsemble  # a subclass

    return (LearnedEnsemble if simulation.is_learned else Ensemble)(simulation, tally)


def recordable(runs: Any, ensembles: int = 1) -> int:
    """``runs``, if there is room for so many in each ensemble, and to make tables of one."""
    runs = whole("runs", runs, 1, MAX_RECORDED_RUNS)
    must_fit(f"{runs * ensembles:,} runs", 8 * len(GROUPS) * len(MEASURES) * runs * (ensembles + 2))
    return runs


def late_starts(
    starts: Sequence[tuple[str, int]],
    last: np.ndarray,
    horizon: int | None,
    unit: tuple[str, float],
) -> list[str]:
    """A sentence on each intervention that comes, in most runs, after the ``last`` adoption."""
    sentences, (word, size) = [], unit
    for name, step in starts:
        begins, over = f"{name} starts at {named_time(step, unit)}", last < step
        if horizon is not None and step > horizon:
            sentences.append(f"{begins}, after the last {word}, {in_units(horizon, size)}.")
        elif over.all():
            ended = f"the last adoption in any run is at {named_time(last.max(), unit)}"
            sentences.append(f"{begins}, after the spread has ended: {ended}.")
        elif over.mean() > 0.5:
            ended = f"{over.sum():,} of {len(over):,} runs"
            sentences.append(f"{begins}, after the spread has ended in {ended}.")
    return sentences


def describe_outcome(name: str) -> str:
    """One of an ensemble's ``outcomes``, in words."""
    what, _, which = name.partition("_")
    if what == "mean":
        return f"the users' mean {which}"
    if what == "reach":
        return f"the mean number whose first was meme {which}"
    return f"the mean number who hold {f'meme {which}' if which else 'a meme'}"


def digits(name: str) -> str:
    """How to format one of an ensemble's ``outcomes``."""
    return ".4g" if name.startswith("mean_") else ",.1f"


class Ensemble(Result):
    """The runs of :func:`simulate`.

    Attributes:
        reach: The number of adopters in each run, seeds included.
        outcomes: The further columns of :attr:`runs` that say how a run ends, where users can give
            a meme up or have fields: ``adopters``, who hold one; ``reach_0`` and ``adopters_0`` for
            each of several memes; and ``mean_doubt`` for a field called ``doubt``.
        endings: Those of the ``outcomes`` that findings speak of.
        draws: Among how many sets of a fit's weights the runs take turns.
        unit: What findings count time in, and how many of that a step is.

    Example:
        >>> import wellworn as ww
        >>> chain = ww.Network.from_links(range(5), range(1, 6))
        >>> ensemble = ww.simulate(chain, ww.Cascade(seeds=[0], probability=1), runs=3, rng=1)
        >>> ensemble.reach.tolist(), ensemble.users.mean_step.tolist()
        ([6, 6, 6], [0.0, 1.0, 2.0, 3.0, 4.0, 5.0])
    """

    title = "Spread"
    question = "How far would it spread?"
    draws, unit = 1, ("step", 1.0)
    paces: tuple[str, ...] = MEASURES  # the timings that findings speak of

    def __init__(self, simulation: Simulation, tally: Tally) -> None:
        self.network, self.cascade, self.rng = (
            simulation.network,
            simulation.cascade,
            simulation.rng,
        )
        self.interventions, self._simulation, self._tally = (
            simulation.interventions,
            simulation,
            tally,
        )
        self.outcomes, self.starts = tuple(tally.ends[0]), tally.starts
        self.reach, self.endings = self.measure("reach"), self.outcomes

    @property
    def simulation(self) -> Simulation:
        """All that decides its runs, from which any can be made again."""
        return self._simulation

    def measure(self, name: str, group: str = "all") -> np.ndarray:
        """One column of :attr:`runs`."""
        name = one_of("measure", name, (*MEASURES, *self.outcomes))
        if (
            one_of("group", group, GROUPS if name in MEASURES else GROUPS[:1])
            and name in self.outcomes
        ):
            return np.concatenate(
                [self._tally.ends[first][name] for first in sorted(self._tally.ends)]
            )
        return self._tally.measure(name, group)

    @cached_property
    def runs(self) -> pd.DataFrame:
        """One row a run: its ``reach`` and timings, then the same for core and periphery.

        The timings are the step of the ``first`` adopter, the steps by which 10, 50 and 90% of
        the users have adopted (``t10``, ``t50``, ``t90``), and by which ``half`` of the run's own
        reach has, and the step of the ``last`` adopter. A step that never came is NaN.
        """
        columns = {
            name if group == "all" else f"{group}_{name}": self.measure(name, group)
            for group in GROUPS
            for name in MEASURES
        }
        columns |= {name: self.measure(name) for name in self.outcomes}
        return pd.DataFrame(columns).rename_axis("run")

    @cached_property
    def milestones(self) -> pd.DataFrame:
        """For each timing: the ``share`` of runs that get there, and their 5, 50 and 95% steps."""
        timings = self.runs.drop(
            columns=["first", *self.outcomes, *self.runs.filter(regex="reach$")], errors="ignore"
        )
        bands = {name: timings.quantile(level) for name, level in BANDS.items()}
        return pd.DataFrame({"share": timings.notna().mean(), **bands}).rename_axis("milestone")

    @cached_property
    def curves(self) -> pd.DataFrame:
        """Adopters by step: ``all_mean``, ``all_low``, ``all_median``, ``all_high``, and so on.

        Means are over every run. The bands are the 5, 50 and 95% points of the first 1,000. After
        step 2,048 rows thin out to 128 for each doubling, and are still exact where they stand.
        These count whoever has ever adopted; ``adopters_mean`` counts those who hold a meme then.
        """
        by_step, horizon = self._tally.by_step, self.cascade.steps
        held = self._tally.held
        active = np.r_[np.flatnonzero(by_step[:, 0]), np.flatnonzero(held.any(axis=1))].max(
            initial=0
        )
        rows = 1 + (active if horizon is None else GRID.searchsorted(horizon))
        run, slot, everyone, core = np.concatenate(self._tally.curves).T
        slots, column = np.unique(np.r_[0, slot], return_inverse=True)
        latest = slots.searchsorted(np.arange(rows), side="right") - 1
        columns = {}
        for group, counts in zip(GROUPS, (everyone, core, everyone - core), strict=True):
            paths = np.zeros((len(slots), min(len(self.reach), BAND_RUNS)), np.int32)
            paths[column[1:], run] = counts
            bands = np.quantile(np.maximum.accumulate(paths), list(BANDS.values()), axis=1)
            columns[f"{group}_mean"] = by_step[:rows, GROUPS.index(group)].cumsum() / len(
                self.reach
            )
            columns |= {f"{group}_{n}": band[latest] for n, band in zip(BANDS, bands, strict=True)}
        if len(held):
            holders = held[:rows].cumsum(axis=0) / len(self.reach)
            columns["adopters_mean"] = holders.sum(axis=1)
            columns |= {
                f"adopters_{meme}_mean": each
                for meme, each in enumerate(holders.T)
                if held.shape[1] > 1
            }
        return pd.DataFrame(columns, pd.Index(GRID[:rows].clip(max=horizon), name="step"))

    @cached_property
    def users(self) -> pd.DataFrame:
        """By id: the ``chance`` of adopting, the ``mean_step`` if so, and the network's labels."""
        adoptions, low, high = self._tally.by_user.T
        with np.errstate(invalid="ignore"):
            mean_step = (high * 2.0**32 + low) / adoptions
        own = {"chance": adoptions / len(self.reach), "mean_step": mean_step}
        return self.network.users_beside(own)

    @cached_property
    def communities(self) -> pd.DataFrame:
        """By community: its ``users``, its mean ``reach``, and that as a ``share`` of them."""
        chances = self.users.groupby("community", sort=False).chance
        table = chances.agg(users="size", reach="sum", share="mean")
        return table.sort_values("users", ascending=False, kind="stable")

    def tree(self, run: int = 0) -> pd.DataFrame:
        """Who infected whom in one run: ``user``, ``sender``, ``step``, ``edge_class``."""
        return finished_model(**self._arguments(run)).tree()

    def model(self, run: int = 0) -> SocialModel:
        """One of the runs as a model at step 0, to step through or to look at its users."""
        return SocialModel(**self._arguments(run))

    def _arguments(self, run: int) -> dict[str, Any]:
        return self._simulation.arguments() | {"run": whole("run", run, most=len(self.reach) - 1)}

    def by(self, name: str, bins: Any = None) -> pd.DataFrame:
        """The users grouped by a field as it ends, by ``"user_class"``, or by a network's column.

        For each value: the mean number of ``users``, their ``reach`` and last ``adopters``, and the
        ``share`` of them that is reached, with its interval. ``bins`` are the edges between groups
        of numbers. This, :meth:`collect` and :meth:`course` make the runs again.
        """
        return field_tables.by_group(self._simulation, self.reach, name, bins)

    def collect(self, name: str) -> pd.DataFrame:
        """A field at the end of each run: a row a run, and a column for each user's id."""
        return field_tables.final_values(self._simulation, self.reach, name)

    def course(self, name: str, steps: int | None = None) -> pd.DataFrame:
        """By step, a field's mean over users and runs; for text, each value's share."""
        return field_tables.course(self._simulation, self.reach, name, steps)

    @property
    def is_endless(self) -> bool:
        """Whether everyone who can be reached adopts in the end."""
        return self.cascade.is_endless and not self._simulation.population.traits().hooks

    def last_change(self) -> np.ndarray:
        """For each run, the step after which it is surely over."""
        goes_on = self.cascade.readopts or "step" in self._simulation.population.traits().hooks
        return np.full(len(self.reach), np.inf) if goes_on else self.measure("last")

    @cached_property
    def triggers(self) -> pd.DataFrame:
        """By run, the step at which each intervention with a ``when`` is triggered; else NaN."""
        fired = [self._tally.fired[first] for first in sorted(self._tally.fired)]
        return trigger_table(self.interventions, np.concatenate(fired or [np.empty((0, 0))]))

    @property
    def mean_reach(self) -> Estimate:
        """The mean of :attr:`reach` and its 95% interval, kept within what is possible."""
        return Estimate(*np.clip(estimate(self.reach), 0, self.network.n_users).tolist())

    def findings(self) -> list[str]:
        low, high = np.quantile(self.reach, [BANDS["low"], BANDS["high"]])
        return [
            " ".join([self._headline(), *self._late_starts()]),
            f"Runs: {len(self.reach):,}. Nine in ten reach from {low:,.0f} to {high:,.0f} users.",
            *trigger_findings(self.triggers),
            *(f"{share}% of users: {self._when(f't{share}')}." for share in (10, 50, 90)),
            f"The core is reached: {self._when('core_first')}.",
            *self._endings(),
        ]

    def doubts(self) -> list[str]:
        """How far its intervals are to be trusted, where that needs saying."""
        return []

    def _endings(self) -> list[str]:
        return [
            f"At the end, {describe_outcome(name)} is "
            f"{estimate(self.measure(name)):{digits(name)}}."
            for name in self.endings
            if name != "adopters" or not np.array_equal(self.measure(name), self.reach)
        ]

    def _late_starts(self) -> list[str]:
        """An intervention that ended the spread is not late, so ask how it goes without any."""
        last, horizon = self.last_change(), self.cascade.steps
        if not late_starts(self.starts, last, horizon, self.unit):
            return []
        alone = dataclasses.replace(self._simulation, interventions=())
        tally = record_runs(alone, alone.plans(), runs=len(self.reach), threads=None, executor=None)
        return late_starts(
            self.starts, np.fmax(last, Ensemble(alone, tally).last_change()), horizon, self.unit
        )

    def _headline(self) -> str:
        reach, n, steps = self.mean_reach, self.network.n_users, self.cascade.steps
        if steps is None and (self.measure("last") > MAX_STEP // 4).any():
            steps = MAX_STEP  # which is as long as a run can last
        within = "" if steps is None else f" within {steps:,} steps"
        size = f"a mean of {reach} of {n:,} users{within}: {reach.mean / n:.1%}"
        if not self.is_endless or not self.milestones.high["half"] > 0:
            return f"The meme reaches {size}."
        return (
            f"The meme is halfway {self._when('half')}. "
            f"Since adopters never stop trying, it reaches {size}."
        )

    def _when(self, milestone: str) -> str:
        share, low, median, high = self.milestones.loc[milestone]
        if share == 0:
            return "never, in any run"
        when = f"at step {median:,.0f} (median; nine in ten from {low:,.0f} to {high:,.0f})"
        if low == high:
            when = f"at step {median:,.0f}"
        got = round(share * len(self.reach))
        return when if share == 1 else f"in {got:,} of {len(self.reach):,} runs, {when}"

    def facts(self) -> dict[str, Any]:
        return {
            "users": self.network.n_users,
            "runs": len(self.reach),
            "reach": self.mean_reach._asdict(),
            "milestones": self.milestones.to_dict("index"),
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        names: tuple[str, ...] = ("milestones", "communities", "curves", "runs", "users")
        names += ("triggers",) * (not self.triggers.empty)
        return {name: getattr(self, name) for name in names} | {"tree": self.tree()}

    def table_keys(self) -> dict[str, Key]:
        return keys.of_ensemble(self.network)
