"""``SpreadFit.backtest``: which stories to predict from a log's earlier part, and the rivals."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from wellworn.environments.errors import InputError, TooThinError, number, whole
from wellworn.environments.first_adoptions import FirstAdoptions
from wellworn.environments.period import MICROSECOND, date_at, duration
from wellworn.environments.progress import progress
from wellworn.experiments.fitting.hazards import Rows
from wellworn.experiments.fitting.spread import scales
from wellworn.experiments.fitting.spread.backtest import Backtest
from wellworn.experiments.fitting.spread.forecasting import LATEST, counts_so_far, further
from wellworn.experiments.fitting.spread.prediction import predict
from wellworn.experiments.fitting.spread.source import Source, as_rows, known_or_new

if TYPE_CHECKING:
    from wellworn.experiments.fitting.spread.fit import SpreadFit

FEWEST_SEEN, FEWEST_STORIES = 5, 10
MOST_UNDER_WAY, EARLIER_CUTS = 30, 12
QUERIES, MOST_RANKED = 300, 200  # next adopters to rank; and how far into a story

type Case = tuple[int, int]  # a story, and the time from which it is forecast


def backtest(
    source: Source,
    fit_before: Callable[[pd.Timestamp], "SpreadFit"],
    most: int | None,
    share: float,
    seen: Any,
    ahead: Any,
    runs: int,
    rng: int,
) -> Backtest:
    """Times here are in microseconds. A story is chosen by what was known of it, never its end."""
    log, tick = source.log, source.tick
    most = len(log.names) if most is None else whole("stories", most, 1)
    share = checked_share(share)
    seen, ahead = (
        None if value is None else duration(name, value) // MICROSECOND
        for name, value in (("seen", seen), ("ahead", ahead))
    )
    plan = _later_stories(log, tick, share, seen, ahead)
    born_late = (log.times[log.bounds[:-1]] >= plan[0])[log.stories[log.times >= plan[0]]]
    if len(plan[2]) < (1 if seen else FEWEST_STORIES) or (not seen and born_late.mean() < 0.5):
        if seen:
            raise TooThinError(
                f"the log is too thin to test forecasts: no later {log.noun.one} has "
                f"{FEWEST_SEEN} adopters when it is seen, and enough of the log after that"
            )
        plan = _under_way(log, tick, share, ahead, min(most, MOST_UNDER_WAY))
    cut, ahead, cases, lessons = plan
    if not cases:
        raise TooThinError(
            f"the log is too thin to test forecasts: no {log.noun.one} has {FEWEST_SEEN} adopters "
            f"in its first {share:.0%}, and enough of the log after that"
        )
    cases = [cases[index] for index in evenly(len(cases), most)]
    earlier, forecasts = fit_before(date_at(cut)), []
    with progress("Testing forecasts", len(cases)) as advance:
        for story, at in cases:
            dates = date_at(at), date_at(at + ahead), source.period.end
            forecasts.append(predict(earlier.forecaster, log.only(story), dates, runs, rng, []))
            advance(1)
    rival = _regression(log, lessons[-LATEST:], cases, ahead)
    return Backtest(
        {each.story: each for each in forecasts}, rival, _ranks(earlier, log, cut), date_at(cut)
    )


def _later_stories(
    log: FirstAdoptions, tick: int, share: float, seen: int | None, ahead: int | None
) -> tuple[int, int, list[Case], list[Case]]:
    """The cut, how far ahead, the stories that begin after it, and those that end before it."""
    born, end = log.times[log.bounds[:-1]], int(log.times.max())
    cut = int(np.quantile(born, share))
    room = max(min(end - cut, cut - born[0]), tick)
    if seen is None:  # about when the earlier stories that grew were a quarter of their size
        past = log.before(cut)
        sizes = np.diff(past.bounds)
        starts = past.bounds[:-1][sizes >= 4 * FEWEST_SEEN]
        ages = past.times[starts + sizes[sizes >= 4 * FEWEST_SEEN] // 4] - past.times[starts]
        seen = scales.round_length(min(np.median(ages) if len(ages) else room, room / 8), tick)
    ahead = ahead or scales.round_length(min(24 * seen, room / 3), tick)
    sizes = np.bincount(log.stories[log.times <= born[log.stories] + seen], minlength=len(born))
    ends, grew = born + seen + ahead, sizes >= FEWEST_SEEN
    later, earlier = (
        [(int(story), int(born[story]) + seen) for story in np.flatnonzero(grew & each)]
        for each in ((born >= cut) & (ends <= end) & (cut > born[0]), ends <= cut)
    )
    return cut, ahead, later, earlier


def _under_way(
    log: FirstAdoptions, tick: int, share: float, ahead: int | None, most: int
) -> tuple[int, int, list[Case], list[Case]]:
    """Likewise for the largest stories under way at the cut. The rival learns at earlier cuts."""
    start, end = int(log.times.min()), int(log.times.max())
    at = int(np.quantile(log.times, share, method="lower"))
    ahead = ahead or scales.round_length(min(end - at, (at - start) / 3), tick)

    def cases(time: int) -> list[Case]:
        sizes = np.bincount(log.stories[log.times <= time], minlength=len(log.names))
        largest = np.argsort(-sizes, kind="stable")[:most]
        return [(int(story), time) for story in largest if sizes[story] >= FEWEST_SEEN]

    times = np.linspace(start, at - ahead, EARLIER_CUTS + 1)[1:] if at - ahead > start else ()
    lessons = [case for time in times for case in cases(int(time))]
    return at + 1, ahead, cases(at) if at + ahead <= end else [], lessons


def _regression(log: FirstAdoptions, lessons: list[Case], cases: list[Case], ahead: int) -> Any:
    """The rival's further adopters: least squares on the logarithms of the early counts."""

    def table(cases: list[Case]) -> np.ndarray:
        rows = []
        for story, at in cases:
            times = log.times[slice(*log.bounds[story : story + 2])]
            ages, seen = times - times[0], at - times[0]
            rows.append([np.log2(1 + further(ages, seen, ahead)), 1, *counts_so_far(ages, seen)])
        return np.array(rows)

    if len(lessons) < FEWEST_STORIES:
        return np.full(len(cases), np.nan)
    known = table(lessons)
    slopes = np.linalg.lstsq(known[:, 1:], known[:, 0])[0]
    return 2 ** (table(cases)[:, 1:] @ slopes).clip(0, 60) - 1


def _ranks(earlier: "SpreadFit", log: FirstAdoptions, cut: int) -> pd.DataFrame:
    """Where later adopters whom the fit knows stand in its ranking, and in that by activity."""
    ids, tick = earlier.network.ids, earlier.source.tick
    known = known_or_new(ids, log.ids)[log.users]
    rows = as_rows(log, known, tick)
    places = np.arange(len(known)) - log.bounds[log.stories]
    asked = np.flatnonzero(
        (log.times >= cut) & (known < len(ids)) & (places > 0) & (places < MOST_RANKED)
    )
    activity, ranks = np.bincount(earlier.log.users, minlength=len(ids) + 1), []
    for row in asked[evenly(len(asked), QUERIES)]:
        first = row - places[row]
        story = Rows(np.array([0, places[row]]), *(column[first:row] for column in rows[1:]))
        both = np.array([earlier.ranker.chances(story), activity])
        both[:, story.users], both[:, -1] = -1, -1
        own = both[:, known[row], None]
        ranks.append((both > own).sum(axis=1) + ((both == own).sum(axis=1) + 1) / 2)
    return pd.DataFrame(ranks, columns=["learned spread", "most active"], dtype=float)


def checked_share(share: float) -> float:
    """The share of a log to learn from, if it leaves something on both sides."""
    if not 0 < number("share", share) < 1:
        raise InputError(f"share must be above 0 and below 1, not {share!r}")
    return share


def evenly(count: int, most: int) -> np.ndarray:
    """At most ``most`` of the positions up to ``count``, evenly spaced."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
