"""``investigate``: put all of an analyst's questions to one log."""

from contextlib import suppress
from typing import Any

from threadpoolctl import threadpool_limits

from wellworn.environments.errors import InputError, TooThinError, resolve_rng
from wellworn.environments.network.network import Network
from wellworn.environments.period import MICROSECOND, microseconds
from wellworn.experiments.execution.compiling_ahead import compile_ahead
from wellworn.experiments.execution.side_by_side import side_by_side
from wellworn.experiments.execution.threads import thread_count
from wellworn.experiments.fitting.replay.replay_result import Replay
from wellworn.experiments.fitting.spread.fit import SpreadFit, backtest_of, fit_before
from wellworn.experiments.fitting.spread.fit_spread import source_of
from wellworn.experiments.fitting.spread.held_out import forget_held_out
from wellworn.experiments.fitting.spread.scales import round_length
from wellworn.experiments.routes.find import find_routes
from wellworn.experiments.stories.accounts import rank_accounts
from wellworn.experiments.stories.all_stories import trace_stories
from wellworn.experiments.stories.coordination.find import find_coordination
from wellworn.experiments.stories.investigation_choices import (
    liveliest,
    most_telling,
    noticed,
    silence,
    usual_horizon,
    what_ifs,
)
from wellworn.experiments.stories.investigation_parts import Parts
from wellworn.experiments.stories.investigation_result import Investigation
from wellworn.experiments.stories.policies import compare_policies
from wellworn.experiments.stories.traced import Trace
from wellworn.experiments.stories.tracing import trace
from wellworn.experiments.story_log import StoryLog

REPLAYED_ROWS, FEWEST_REPLAYS, MOST_REPLAYS = 1_000_000, 20, 200
TESTED_STORIES = 40


def investigate(
    events: Any,
    story: Any = None,
    *,
    network: Network | None = None,
    camps: int | None = None,
    rng: Any = None,
    threads: int | None = None,
) -> Investigation:
    """What spread in a log, through whom, what comes next, and what would have helped.

    It traces the stories, ranks the accounts, looks for routes and for coordinated timing,
    forecasts, and replays what happened under some usual interventions. A part that the log
    cannot support says why, and the rest runs.

    Args:
        events: A log, or its file.
        story: The hashtag or story to investigate, in the light of the rest of the log. By default
            the whole log is, with its most telling story as the example.
        network: Who can reach whom, if that is known. The fitted spread uses it.
        camps: How many camps to divide the users into; by default as many as the log clearly has.
        rng: The seed.
        threads: Cores to use, by default all. The result does not depend on it.

    Returns:
        An :class:`Investigation`. Print it for the answers, or give it to :func:`report`.

    Example:
        >>> import wellworn as ww
        >>> import pandas as pd
        >>> events = pd.DataFrame({"sender": ["ann", "ann", "bo"], "receiver": ["bo", "cy", "di"]})
        >>> events["time"] = pd.date_range("2024-05-01", periods=3, freq="h")
        >>> found = ww.investigate(events.assign(hashtags="#vote"), rng=1)
        >>> found.story, found.trace.origins, "forecast" in found.missing
        ('#vote', ['ann'], True)
    """
    rng, threads, log = resolve_rng(rng), thread_count(threads), StoryLog.of(events)
    if not len(log.adoptions.times):
        raise InputError("the log has no rows to investigate")
    if story is not None:
        story = log.adoptions.names.tolist()[log.adoptions.find(story)]
    compile_ahead("investigate", threads)
    log.camps(camps)
    inquiry = _Inquiry(log, story, network, camps, rng, threads)
    with threadpool_limits(1):  # once for both fits, or each would lift the other's limit
        side_by_side(
            [inquiry.look_back, inquiry.test_forecasts, inquiry.count], threads, "Investigating"
        )
    if inquiry.parts.fit is None:
        needing = ("forecast", "backtest", "replay", "policies")
        inquiry.missing |= dict.fromkeys(needing, inquiry.missing["fit"])
    else:
        inquiry.look_ahead(inquiry.parts.fit)
    return Investigation(inquiry.parts, rng)


class _Inquiry:
    """Fills in ``parts``. No two of its steps that run at once touch the same part."""

    def __init__(
        self,
        log: StoryLog,
        story: Any,
        network: Network | None,
        camps: int | None,
        rng: int,
        threads: int,
    ) -> None:
        self.log, self.camps, self.rng = log, camps, rng
        self.runs: dict[str, Any] = {"rng": rng, "threads": threads}
        self.choice = most_telling(log, story)
        self.parts = Parts(log, self.choice)
        self.missing = self.parts.missing
        self.source = source_of(log, network, None, camps, **self.runs)
        self.is_over = self.choice.is_asked and bool(silence(log, self.choice.story))

    def _try(self, name: str, find: Any, *arguments: Any, **options: Any) -> Any:
        try:
            setattr(self.parts, name, find(*arguments, **options))
        except TooThinError as error:
            self.missing[name] = str(error)
        return getattr(self.parts, name)

    def count(self) -> None:
        """The parts that need no fit."""
        self._try("coordination", find_coordination, self.log, rng=self.rng)
        if self.log.has_senders:
            self._try("routes", find_routes, self.log, **self.runs)
        else:
            self.missing["routes"] = "the log does not say who reposted whom"

    def look_back(self) -> None:
        """What happened, and what might have instead."""
        log, fit, story = self.log, self._try("fit", SpreadFit, self.source), self.choice.story
        shared: dict[str, Any] = {"camps": self.camps, "fit": fit}
        self.parts.trace = traced = trace(log, story, **shared)
        self.parts.stories = trace_stories(log, **shared)
        self.parts.accounts = rank_accounts(log, loss=fit is not None, **shared, **self.runs)
        if fit is None:
            return
        if self.parts.is_one_story:
            self.missing["policies"] = "the log has only the story that is replayed"
        else:
            self._try("policies", compare_policies, log, fit=fit, **self.runs)
        forget_held_out(fit)
        self._try("replay", self._replay, fit, traced)

    def _replay(self, fit: SpreadFit, traced: Trace) -> Replay:
        scenarios = what_ifs(traced, noticed(self.log, traced.story))
        runs = min(max(REPLAYED_ROWS // traced.size, FEWEST_REPLAYS), MOST_REPLAYS)
        return fit.replay(traced.story, self.log, scenarios, runs, **self.runs)

    def test_forecasts(self) -> None:
        """The second fit. A story that is over has no future, so it goes to its early forecast."""
        if not self.is_over:
            self._try("backtest", backtest_of, self.source, TESTED_STORIES, rng=self.rng)
            self.source.earlier = {}  # to free its fit
            return
        self.missing["backtest"] = "the story is over, so its own early forecast is shown instead"
        with suppress(TooThinError):  # which ``look_ahead`` reports
            fit_before(self.source, noticed(self.log, self.choice.story))

    def look_ahead(self, fit: SpreadFit) -> None:
        """Forecast from the log's end, and as far ahead as forecasts could be tested."""
        log, story, at = self.log, self.choice.story, None
        if self.is_over:
            seen, times = noticed(log, story), log.adoptions.only(log.adoptions.find(story)).times
            length = round_length(max(times[-1] - microseconds(seen), 1), self.source.tick)
            at, ahead = seen - MICROSECOND, length * MICROSECOND
        else:
            ahead = usual_horizon(fit, self.parts.backtest)
            story = story if self.choice.is_asked else liveliest(log, ahead)
        self._try("forecast", fit.forecast, story, log, at=at, ahead=ahead, **self.runs)
