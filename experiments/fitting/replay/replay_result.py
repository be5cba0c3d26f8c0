"""What the replays of one story came to."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from wellworn.agents.engine.learned.replay_state import most_adopters
from wellworn.experiments.explanations import Detail, Doubt, Key
from wellworn.experiments.phrases import about, capital, counted, dated, percent, story_name
from wellworn.experiments.result import Result
from wellworn.experiments.simulation.whatif import BASELINE
from wellworn.experiments.trees import flattened

if TYPE_CHECKING:
    from wellworn.experiments.fitting.replay.replay import StoryPlayer

BAND = (0.05, 0.95)
COLUMNS = {
    "scenario": "the interventions' name; the baseline is the log itself",
    "run": "the number of the replay",
    "time": "the date, in UTC",
    "observed": "the users who took the story up in the log",
    "reach": "the mean number who do in the replays",
    "mean": "the mean number of users who have it by then",
    "low": "the number that one replay in twenty falls below",
    "high": "the number that one replay in twenty exceeds",
    "averted": "the observed users less the mean reach",
    "share": "the same, as a share of the observed users",
    "*_if_crowd_stays": "the same, if meeting the story in the crowd was outside news",
    "touchable": "the share of observed users whom it meets, or meets up their chain of senders",
    "began": "the share of replays in which it acts before the log ends",
}


class Played(NamedTuple):
    """One scenario, by run."""

    curves: np.ndarray  # and by mark
    curves_if_crowd_stays: np.ndarray
    exposed: np.ndarray  # in the first runs only
    began: np.ndarray  # and by act: its first tick


class Replay(Result):
    """A real story, as it would have gone under each scenario. ``SpreadFit.replay`` makes one.

    A log cannot tell whether users who met a story in the crowd owe that to its earlier sharers or
    to outside news. The main figures take the first reading, and ``*_if_crowd_stays`` the second.

    Attributes:
        story: Its name.
        observed: How many users took it up in the log.
        reach: Adopters by run and scenario. The ``"baseline"`` is the log's count in every run.
        reach_if_crowd_stays: The same under the second reading.

    Example:
        >>> import wellworn as ww
        >>> import pandas as pd
        >>> events = pd.DataFrame({"sender": [0] * 40, "receiver": range(1, 41), "story": "hoax"})
        >>> events["time"] = pd.date_range("2024-05-01", periods=40, freq="10min")
        >>> fit = ww.fit_spread(events, rng=1)
        >>> replay = fit.replay("hoax", events, {"removal": ww.Takedown(at="2h")}, runs=20, rng=1)
        >>> replay.reach.mean().to_dict()
        {'baseline': 41.0, 'removal': 13.0}
    """

    title = "Replay"
    question = "What would have stopped it?"

    def __init__(self, player: "StoryPlayer", played: dict[str, Played]) -> None:
        self.player, self._played = player, played
        log = player.log.adoptions
        self.story, self.noun = log.names[player.position], log.noun
        self.observed = len(player.ticks)
        baseline = {BASELINE: np.full(player.runs, self.observed)}
        self.reach, self.reach_if_crowd_stays = (
            pd.DataFrame(
                baseline | {name: each[reading][:, -1] for name, each in played.items()}, dtype=int
            ).rename_axis("run")
            for reading in (0, 1)
        )

    @cached_property
    def summary(self) -> pd.DataFrame:
        """By scenario: the ``reach``, its 90% band from ``low`` to ``high``, and ``averted``."""
        reach, other = self.reach.iloc[:, 1:], self.reach_if_crowd_stays.iloc[:, 1:]
        played, last = self._played.values(), self.player.marks[-1]
        columns = {
            "observed": self.observed,
            "reach": reach.mean(),
            "low": reach.quantile(BAND[0], interpolation="lower"),
            "high": reach.quantile(BAND[1], interpolation="higher"),
            "averted": self.observed - reach.mean(),
            "share": 1 - reach.mean() / self.observed,
            "averted_if_crowd_stays": self.observed - other.mean(),
            "share_if_crowd_stays": 1 - other.mean() / self.observed,
            "touchable": [each.exposed.mean() / self.observed for each in played],
            "began": [(each.began <= last).any(axis=1).mean() for each in played],
        }
        return pd.DataFrame(columns, reach.columns).rename_axis("scenario")

    @cached_property
    def curves(self) -> pd.DataFrame:
        """By scenario and date: the ``mean`` adopters so far, and a 90% band."""
        marks = self.player.marks
        dates = pd.DatetimeIndex([*map(self.player.date, marks)], name="time")
        seen = self.player.ticks.searchsorted(marks, "right")[None]
        tables = {}
        for name, (runs, other, *_) in ({BASELINE: (seen, seen)} | self._played).items():
            columns = {
                "mean": runs.mean(axis=0),
                "low": np.quantile(runs, BAND[0], axis=0, method="lower"),
                "high": np.quantile(runs, BAND[1], axis=0, method="higher"),
                "mean_if_crowd_stays": other.mean(axis=0),
            }
            tables[name] = pd.DataFrame(columns, dates)
        return pd.concat(tables, names=["scenario"])

    def start_of(self, scenario: str) -> pd.Timestamp | None:
        """When a scenario first acts in the median replay; None if that is after the log's end."""
        began, last = self._played[scenario].began, self.player.marks[-1]
        tick = np.quantile(began.min(axis=1, initial=last + 1), 0.5, method="lower")
        return self.player.date(tick) if tick <= last else None

    def findings(self) -> list[str]:
        player, name = self.player, story_name(self.story, self.noun)
        span = player.date(player.ticks[-1]) - player.date(player.ticks[0])
        seen = (
            f"{capital(name)} began on {dated(player.date(player.ticks[0]))}, and reached "
            f"{counted(self.observed, 'user')} in {about(span)}."
        )
        ranked = self.summary.sort_values("averted", ascending=False, kind="stable")
        answers = [self._answer(row, name) for row in ranked.itertuples()]
        method = Detail(
            f"Each of {counted(player.runs, 'replay')} keeps what the log shows, and draws the "
            "rest from the fitted spread, such as who would have been reached another way. A range "
            "holds nine replays in ten, and allows for the uncertainty of the fit."
        )
        return [*answers, seen, *(self._doubts(ranked) if answers else []), method]

    def _answer(self, row: Any, story: str) -> str:
        name = f"“{row.Index}”"
        if not row.began:
            return f"{name} would never have come into force on {story} before the log ends."
        if not row.touchable and (self.reach[row.Index] == self.observed).all():
            return (
                f"{name} would have changed nothing: from when it begins, nobody took {story} up "
                "in a way that it touches."
            )
        band = f" (from {row.low:,} to {row.high:,})" * int(row.low < row.high)
        reached = f"{row.reach:,.0f} users{band}, against {self.observed:,} in the log"
        if row.averted < 0.5:
            outcome = f"would hardly have held {story} back: it would have reached {reached}"
        else:
            outcome = (
                f"would have averted {percent(row.share)} of the spread of {story}: it would have "
                f"reached {reached}"
            )
        return f"{name} {outcome}. It could touch {percent(row.touchable)} of the spread at all."

    def _doubts(self, ranked: pd.DataFrame) -> list[str]:
        player, doubts = self.player, []
        apart = ranked[(ranked.share - ranked.share_if_crowd_stays).abs() >= 0.01]
        if len(apart):
            ends = (
                f"“{row.Index}” averts {percent(max(row.share_if_crowd_stays, 0))} and not "
                f"{percent(max(row.share, 0))}"
                for row in apart.itertuples()
            )
            doubts.append(
                "A log cannot tell whether those who met the story in the crowd owe that to its "
                f"earlier sharers or to outside news. If it was all news, {'; '.join(ends)}."
            )
        if ((ranked.share <= 0) & (ranked.touchable > 0)).any():
            doubts.append(
                "All that an intervention stops here is made up again. In the fitted spread "
                "users can be reached another way, and those who remain count for more as the "
                "story is smaller. The log cannot prove that: the share "
                "that it could touch is what it averts at most, if nothing is made up."
            )
        story = player.log.adoptions.only(player.position)
        if (unknown := (story.parents[1:] < 0).mean() if self.observed > 1 else 0) >= 0.5:
            doubts.append(
                f"The log names no sender for {percent(unknown)} of these users, so each replay "
                "draws one from the fitted spread. Without senders a fit learns little of who is "
                "influential, so a ban could do much more than it seems to."
            )
        if runaway := (self.reach >= most_adopters(self.observed)).any(axis=1).sum():
            doubts.append(
                f"In {counted(runaway, 'replay')} the fitted spread ran away, and was stopped at "
                f"{most_adopters(self.observed):,} users."
            )
        doubts.append(
            "Nobody evades the intervention or is provoked by it, and nothing is counted after the "
            f"log ends, on {dated(player.date(player.marks[-1]))}."
        )
        return [*flattened(story), *player.log.doubts, *map(Doubt, doubts)]

    def facts(self) -> dict[str, Any]:
        return {
            "story": self.story,
            "observed": self.observed,
            "runs": len(self.reach),
            "mean_reach": self.reach.mean(),
            "summary": self.summary,
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"summary": self.summary, "curves": self.curves, "reach": self.reach}

    def table_keys(self) -> dict[str, Key]:
        return {
            "summary": Key("What each scenario would have left of the story.", COLUMNS),
            "curves": Key("The story's growth in each scenario.", COLUMNS),
            "reach": Key(
                "A row for each replay.",
                {"run": COLUMNS["run"], "*": "the users who take the story up in that scenario"},
            ),
        }
