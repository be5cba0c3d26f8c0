"""``SpreadFit``: how a log's stories spread, and all that can be asked of that."""

import os
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wellworn.environments.errors import DEFAULT_RUNS, InputError, TooThinError, resolve_rng, whole
from wellworn.environments.first_adoptions import FirstAdoptions
from wellworn.environments.interventions.interventions import BlockUsers, Intervention
from wellworn.environments.network.network import Network
from wellworn.environments.period import (
    MICROSECOND,
    Period,
    microseconds,
    moment,
    spelt,
    spelt_time,
)
from wellworn.environments.settings.learned_cascade import LearnedCascade
from wellworn.environments.settings.learned_spread import LearnedSpread
from wellworn.experiments.explanations import Detail, Key
from wellworn.experiments.fitting.replay.replay import replay
from wellworn.experiments.fitting.replay.replay_result import Replay
from wellworn.experiments.fitting.spread import findings, saving, summary
from wellworn.experiments.fitting.spread.assembly import USERS_COLUMNS, Learned, learn
from wellworn.experiments.fitting.spread.backtest import Backtest
from wellworn.experiments.fitting.spread.backtesting import backtest
from wellworn.experiments.fitting.spread.forecast import Forecast
from wellworn.experiments.fitting.spread.forecasting import Forecaster
from wellworn.experiments.fitting.spread.named_users import on_known_users
from wellworn.experiments.fitting.spread.new_stories import new_cascade
from wellworn.experiments.fitting.spread.next_adopters import Ranker
from wellworn.experiments.fitting.spread.prediction import began, date_of, predict
from wellworn.experiments.fitting.spread.realism import Realism
from wellworn.experiments.fitting.spread.so_far import Reader
from wellworn.experiments.fitting.spread.source import Source
from wellworn.experiments.result import Result
from wellworn.experiments.simulation.scenario_file import Study
from wellworn.experiments.simulation.whatif import Scenarios
from wellworn.experiments.story_log import StoryLog

MAX_FORECAST_RUNS = 100_000
TESTED_STORIES, TESTED_SHARE, TESTED_RUNS = 100, 0.7, 200
KEPT_FITS = 3  # to earlier parts of the log


class SpreadFit(Result):
    """The result of :func:`fit_spread`.

    Attributes:
        period: When the log was observed: its ``start`` and ``end``, and how many adoptions have
            stray dates ``before`` and ``after``.
        log: The first adoptions that it was learned from.
    """

    title = "Learned spread"
    question = "How do stories spread here?"

    def __init__(self, source: Source, learned: Learned | None = None) -> None:
        self.source, self.log, self.period = source, source.log, source.period
        self._learned = learned or learn(source)

    @property
    def spread(self) -> LearnedSpread:
        """The model's own numbers."""
        return self._learned.spread

    @property
    def network(self) -> Network:
        """Everyone in the log or in the given network.

        Its links are the given ones and those that a repost has used; with neither, who came next
        after whom.
        """
        return self.spread.network

    def __reduce__(self) -> tuple[Any, ...]:
        return SpreadFit, (self.source, self._learned)

    @cached_property
    def cascade(self) -> LearnedCascade:
        """A new story, for ``simulate``, ``compare`` and the rest.

        Its seed is drawn from those who have started one, unless you give ``seeds``. It starts when
        the log ends, and runs until the age by which nine in ten of the log's adoptions had come.
        A step is an hour, unless that is far too long or too short. Its appeal is that of the
        stories that began last, where they differ from the rest.
        """
        return new_cascade(self.source, self.spread, self._learned.fresh)

    @cached_property
    def estimates(self) -> pd.DataFrame:
        """The ``estimate`` of five figures, with 95% intervals from ``low`` to ``high``.

        They are the shares of adoptions by ``route``, by ``crowd`` and from ``outside``; the share
        made by ``newcomers``; and attention's ``half_life_hours``.
        """
        return summary.estimates(self.spread, self._learned.tried, self.source)

    @cached_property
    def users(self) -> pd.DataFrame:
        """By id: the share that each ``carries``, then ``stories``, ``influence``, ``camp``, ..."""
        table = self.network.own_columns[list(USERS_COLUMNS)]
        table.insert(0, "carries", summary.carried(self.spread, self._learned.tried, self.log))
        return table.sort_values("carries", ascending=False, kind="stable")

    @cached_property
    def audiences(self) -> pd.DataFrame:
        """By kind of audience: its ``way``, and its ``share`` of the adoptions."""
        adoptions = self.adoptions_by_weight.sum(axis=(1, 2))
        columns = {"way": self.spread.ways, "share": adoptions / adoptions.sum()}
        table = pd.DataFrame(columns, pd.Index(self.spread.kinds, name="kind"))
        return table[adoptions > 0].sort_values("share", ascending=False, kind="stable")

    @property
    def adoptions_by_weight(self) -> np.ndarray:
        """The adoptions that each of ``spread.weights`` explains."""
        return self.spread.weights * self._learned.tried

    @cached_property
    def reader(self) -> Reader:
        """Gives any story's likelihood and appeal under this fit."""
        return Reader(self.spread)

    @cached_property
    def ranker(self) -> Ranker:
        """Does the work of :meth:`next_adopters`."""
        return Ranker(self.reader, self.log, self.source.listed)

    @cached_property
    def forecaster(self) -> Forecaster:
        """Does the work of :meth:`forecast`."""
        return Forecaster(self.reader, self.log)

    def before(self, time: Any) -> "SpreadFit":
        """The fit, with the same settings, to the rows earlier than a date."""
        date = moment("time", time)
        return self if self.log.times.max() < microseconds(date) else fit_before(self.source, date)

    def next_adopters(self, rows: Any) -> pd.Series:
        """Who is likeliest to take a story up next.

        If the fit's log goes on after these rows, it shows who was active then, and that is used.
        To rank with nothing from the future, ask ``fit.before(time)``.

        Args:
            rows: One story's rows so far, as ``read_events`` gives them.

        Returns:
            Each known user who has not adopted, likeliest first, and their chance of being the
            next. The rest, ``attrs["newcomer"]``, is the chance of someone never seen before.
        """
        return self.ranker.of_table(rows)

    def story(self, story: Any, events: Any = None) -> tuple[FirstAdoptions, Period]:
        """One story of ``events``, or else of the fit's own log; and when that log was observed."""
        if events is None:
            return self.log.only(self.log.find(story)), self.period
        log = StoryLog.of(events)
        one = log.adoptions.only(log.adoptions.find(story))
        start = microseconds(self.period.start)
        if self.period.before and one.times[0] < start <= one.times[-1]:
            one = one.since(start)
        return one, log.period

    def forecast(
        self,
        story: Any = None,
        events: Any = None,
        *,
        at: Any = None,
        ahead: Any = "24h",
        interventions: Intervention | Iterable[Intervention] | None = None,
        runs: int | None = None,
        rng: Any = None,
        threads: int | None = None,
    ) -> Forecast:
        """How far a story will go, from what was known at some time and nothing later.

        If the fit has learned from rows after ``at``, it is first made again without them.

        Args:
            story: Which story or hashtag. A log of one needs no name.
            events: A log that has its rows; by default the one that was fitted.
            at: A date, or a time since the story began, such as ``"1h"``. By default, the end of
                the log.
            ahead: For how long after ``at``, or until which date.
            interventions: What is done to it. They act from ``at``, or from their own later time.
                Their lengths of time count from the story's start.
            runs: How many continuations to simulate: 1,000, or down to 100 for a large story.
            rng: The seed.
            threads: Cores to use; by default all of them.

        Returns:
            A :class:`Forecast`, with the ``median`` of all adopters by then, and a 90% band from
            ``low`` to ``high``.
        """
        runs = None if runs is None else whole("runs", runs, 20, MAX_FORECAST_RUNS)
        rng = resolve_rng(rng)
        one, period = self.story(story, events)
        end = period.end
        at = max(end, began(one)) if at is None else date_of("at", at, began(one))
        if at < began(one):
            raise InputError(
                f"at is {spelt_time(at)}, before the {one.noun.one} began at "
                f"{spelt_time(began(one))}"
            )
        dates = at, date_of("ahead", ahead, at), end
        fit = self.before(at + MICROSECOND)
        notes: list[str] = [Detail("The spread was learned again, from the rows up to then.")] * (
            fit is not self
        )
        notes += findings.about_strays(period) if events is not None else []
        if at > end:
            notes.append(findings.unobserved(end, at))
        if interventions is not None:
            past = one.before(microseconds(at) + 1)
            users = fit.network.ids, past.ids[past.users], [self.network.ids, one.ids]
            interventions, doubts = on_known_users(interventions, *users)
            notes += doubts
        options = {"interventions": interventions, "threads": threads, "step": fit.cascade.step}
        return predict(fit.forecaster, one, dates, runs, rng, notes, **options)

    def replay(
        self,
        story: Any,
        events: Any,
        scenarios: Scenarios,
        runs: int = DEFAULT_RUNS,
        *,
        rng: Any = None,
        threads: int | None = None,
    ) -> Replay:
        """What would have become of a real story, had these interventions been made?

        Each run keeps what the log reveals, and draws the rest from the spread. So with no
        intervention every run is the log itself.

        Args:
            story: Which story or hashtag. None is the only one.
            events: A log that has its rows, or its file. The replay ends when that log does.
            scenarios: For each name, one intervention or several. Their times are dates, or count
                from the story's start. They can hinder it, but not add seeds, links or corrections.
            runs: How many replays of each scenario.
            rng: The seed.
            threads: Cores to use; by default all of them.

        Returns:
            A :class:`Replay`, whose ``reach`` is by run and scenario, as that of ``compare`` is.
        """
        return replay(self, story, events, scenarios, runs, rng=rng, threads=threads)

    def backtest(
        self,
        stories: int | None = TESTED_STORIES,
        *,
        share: float = TESTED_SHARE,
        seen: Any = None,
        ahead: Any = None,
        runs: int = TESTED_RUNS,
        rng: Any = None,
    ) -> Backtest:
        """Learn from the earlier part of the log, and predict the later, beside simple rivals.

        Each later story with five adopters when it is ``seen`` is forecast. Where those are
        few, or little of the later log, the largest that are under way are forecast from the cut.

        Args:
            stories: How many to forecast at most, evenly spread in time; None is all.
            share: The log is cut when this share of its stories has begun or, if few begin
                later, when this share of its adoptions has come.
            seen: How old each story is when it is forecast, such as ``"1h"``.
            ahead: For how long. By default, both go by the pace of the earlier stories.
            runs: How many continuations to simulate for each.
            rng: The seed.

        Returns:
            A :class:`Backtest`: the forecasts' errors beside a regression's, how often their bands
            hold, and how well the next adopter is ranked.
        """
        return backtest_of(self.source, stories, share, seen, ahead, runs, rng)

    def realism(
        self, stories: int | None = 300, *, share: float = 0.7, runs: int = 5, rng: Any = None
    ) -> Realism:
        """Learn from the earlier part of the log, and see if simulated stories look like the later.

        Each later story is simulated from the adopters of its first tick to the end of the log,
        by the learned spread and by the papers' models.

        Args:
            stories: How many to simulate at most, evenly spread in time; None is all.
            share: The log is cut when this share of its stories has begun.
            runs: How many times each model simulates each.
            rng: The seed.

        Returns:
            A :class:`Realism`: sizes, durations, depths and overlaps, and their ``ks`` distances.
        """
        # The papers' cascade, which it fits, has a learned spread of its own.
        from wellworn.experiments.fitting.spread.realism_check import check_realism

        return check_realism(self, stories, share, whole("runs", runs, 1, 100), resolve_rng(rng))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fit, for ``read_fit``. The file, such as ``fit.npz``, holds its log too."""
        saving.save(self.source, self._learned, path)

    def findings(self) -> list[str]:
        return findings.findings(self)

    def facts(self) -> dict[str, Any]:
        sizes = {"stories": len(self.log.names), "adoptions": len(self.log.users)}
        return {
            **sizes,
            "users": self.network.n_users,
            "tick": spelt(self.spread.tick),
            "estimates": self.estimates.to_dict("index"),
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: getattr(self, name) for name in findings.KEYS}

    def table_keys(self) -> dict[str, Key]:
        return findings.KEYS

    def exports(self) -> dict[str, Callable[[Path], Any]]:
        count = -(-self.network.n_users // 100)  # an example to edit, not advice
        example = {"block the best connected 1%": BlockUsers("degree", count=count)}
        study = Study(self.network, self.cascade, example)

        def save_study(path: Path) -> None:
            fit = path.with_name(path.name.replace("scenario.toml", "fit.npz"))
            study.save(path, spread=fit if fit.exists() and fit != path else None)

        return {"fit.npz": self.save, "scenario.toml": save_study}


def fit_before(source: Source, date: pd.Timestamp) -> SpreadFit:
    """The fit to the rows earlier than a date. It needs no fit to them all."""
    cut = microseconds(date)
    if (count := int(np.count_nonzero(source.log.times < cut))) not in source.earlier:
        try:
            rows = source.log.before(cut), source.listed
            fit = SpreadFit(Source(*rows, source.options, threads=source.threads))
        except TooThinError as error:
            raise TooThinError(f"before {spelt_time(date.floor('s'))}, {error}") from None
        source.earlier = dict([*source.earlier.items(), (count, fit)][-KEPT_FITS:])
    return source.earlier[count]


def backtest_of(
    source: Source,
    stories: int | None = TESTED_STORIES,
    share: float = TESTED_SHARE,
    seen: Any = None,
    ahead: Any = None,
    runs: int = TESTED_RUNS,
    rng: Any = None,
) -> Backtest:
    """``SpreadFit.backtest``, which needs no fit to the whole log either."""
    runs, rng = whole("runs", runs, 20, MAX_FORECAST_RUNS), resolve_rng(rng)
    return backtest(source, partial(fit_before, source), stories, share, seen, ahead, runs, rng)
