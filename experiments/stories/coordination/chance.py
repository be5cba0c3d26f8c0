"""Two tests of a pair's co-shares: against the accounts' activity, and against the things' bursts.

Each alone has a blind spot. Activity cannot explain followers of one source, who choose the same
things; bursts cannot explain two quick accounts, which are early on whatever they choose.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betainc

from wellworn.agents.engine.compiling import part
from wellworn.experiments.stories.coordination.activity import Activity, expected_from_activity
from wellworn.experiments.stories.coordination.bursts import (
    Pace,
    closeness,
    places_near,
    regular_fraction,
)
from wellworn.experiments.stories.coordination.shares import Shares

FEWEST_OCCASIONS = 3
OCCASION = 3  # windows, within which further co-shares are the same occasion
SITTING, IN_STEP = 30, 0.2  # for so many windows after an occasion, the least chance of another
MOST_SEARCHES = 24  # for regulars, on one pair's occasions
SLOW_SHARES = 5  # are added to an account's own, so that a few prompt ones make no habit
CIRCLE, CLOSED = 8, 0.8  # a burst of so many, with this fraction of regulars, is no chance crowd


class Tally(NamedTuple):
    """What a pair shared.

    Attributes:
        things: How many things they co-shared.
        occasions: The same, with co-shares soon after another left out.
        apart: How many things both shared, but further apart than the window.
        seconds: The mean time between them on the things that they co-shared.
        from_activity: The co-shares expected of their activity, speed and hours.
        from_bursts: The co-shares expected of the bursts of the things that both shared.
    """

    things: int
    occasions: int
    apart: int
    seconds: float
    from_activity: float
    from_bursts: float


def judge(shares: Shares, activity: Activity, pairs: np.ndarray, pace: Pace) -> pd.DataFrame:
    """Each pair's tally, and its p-value: the larger of the two tests'.

    Each is multiplied by a bound on the number of pairs that it could have flagged (Bonferroni).
    Both tests add up unequal chances, whose upper tail a binomial with the same mean bounds
    (Hoeffding 1956). ``pairs`` has the quieter account first, and is sorted by the busier.
    """
    columns, row_of = np.empty((len(Tally._fields), len(pairs))), np.full(len(shares.bounds), -1)
    room = np.empty((np.diff(shares.starts).max(), 2), np.int64)
    _tally_all(shares, activity, pairs, pace, row_of, room, columns)
    table = pd.DataFrame(dict(zip(Tally._fields, columns, strict=True)), copy=False)
    tested = np.flatnonzero(table.occasions >= FEWEST_OCCASIONS)
    _, occasions, apart, _, from_activity, from_bursts = columns[:, tested]
    able = activity.accompanied >= FEWEST_OCCASIONS
    could_meet = able.sum() * (able.sum() - 1) / 2
    repeaters = np.diff(shares.starts) >= FEWEST_OCCASIONS
    sizes, accounts = np.bincount(shares.things, repeaters[shares.users]), repeaters.sum()
    could_time = min((sizes * (sizes - 1)).sum() / FEWEST_OCCASIONS, accounts * (accounts - 1)) / 2
    trials = activity.accompanied[pairs[tested, :2]].min(axis=1)
    by_activity = _binomial_tail(occasions, trials, from_activity)
    by_bursts = _binomial_tail(occasions, occasions + apart, from_bursts)
    p_values, uncorrected = np.ones((2, len(table)))
    p_values[tested] = np.maximum(by_activity * could_meet, by_bursts * could_time).clip(max=1)
    uncorrected[tested] = np.maximum(by_activity, by_bursts)
    table["expected"] = np.maximum(table.from_activity, table.from_bursts)
    table = table.astype(dict.fromkeys(Tally._fields[:3], int))
    return table.assign(p_value=p_values, uncorrected=uncorrected)


def _binomial_tail(count: np.ndarray, trials: np.ndarray, mean: np.ndarray) -> np.ndarray:
    return betainc(count, trials - count + 1, (mean / trials).clip(max=1))


@part
def _tally_all(
    shares: Shares,
    activity: Activity,
    pairs: np.ndarray,
    pace: Pace,
    row_of: np.ndarray,
    occasions: np.ndarray,
    columns: np.ndarray,
) -> None:
    busier = np.int64(-1)
    for pair in range(len(pairs)):
        one, other = np.int64(pairs[pair, 0]), np.int64(pairs[pair, 1])
        if other != busier:
            busier = other
            for place in range(shares.starts[other], shares.starts[other + 1]):
                row_of[shares.things[shares.timeline[place]]] = shares.timeline[place]
        tally = _tally(shares, activity, one, other, row_of, occasions, pace)
        columns[0, pair], columns[1, pair], columns[2, pair] = tally[:3]
        columns[3, pair], columns[4, pair], columns[5, pair] = tally[3:]


@part
def _tally(
    shares: Shares,
    activity: Activity,
    one: int,
    other: int,
    row_of: np.ndarray,
    occasions: np.ndarray,
    pace: Pace,
) -> tuple[int, int, int, float, float, float]:
    """A pair's :class:`Tally`. ``row_of`` has the row of each thing that ``other`` shared."""
    times, window = shares.times, shares.window
    things, count, apart, alongside, gaps, forth, back = 0, 0, 0, 0, 0.0, 0.0, 0.0
    prompt, races = 0, 0  # where either was early: the things co-shared, and all that are tested
    from_company, last, last_match = 0.0, np.int64(-1), np.int64(-1)
    for place in range(shares.starts[one], shares.starts[one + 1]):
        row = np.int64(shares.timeline[place])
        match = row_of[shares.things[row]]
        from_company += _joins(shares, activity, row, other)
        both = match >= 0 and shares.users[match] == other
        close = both and shares.lows[row] <= match < shares.highs[row]
        if shares.bustle[row] and not close:
            first, stop = places_near(shares, other, row)
            alongside += stop - first
        early = both and shares.lows[min(row, match)] == shares.bounds[shares.things[row]]
        if close:
            prompt += early
            things, gaps = things + 1, gaps + abs(times[row] - times[match])
            if not count or times[row] - times[occasions[count - 1, 0]] > OCCASION * window:
                occasions[count, 0], occasions[count, 1], count = row, match, count + 1
                races += early
            else:
                from_company -= _joins(shares, activity, row, other)
        elif both and (last < 0 or times[row] != times[last] or times[match] != times[last_match]):
            apart, last, last_match = apart + 1, row, match  # once for a post with many stories
            races += early
            forth += closeness(shares, pace, row, match, 0.0)
            back += closeness(shares, pace, match, row, 0.0)

    expected, accompanied = expected_from_activity(activity, one, other), activity.accompanied[one]
    # Leaving regulars in can only raise the chances, so the search is skipped where it is futile.
    search = count >= FEWEST_OCCASIONS and count > min(2 * expected, accompanied / 2)
    closed, fraction, stride = 0, 0.0, 1 + count // MOST_SEARCHES
    for index in range(count):
        row, match = occasions[index, 0], occasions[index, 1]
        if search and index % stride == 0:
            fraction = regular_fraction(shares, row, match, occasions[:count])
        if fraction >= CLOSED and shares.highs[row] - shares.lows[row] >= CIRCLE:
            closed += 1
            from_company -= fraction * _joins(shares, activity, row, other)
        # Two strangers who go down one feed at one time stay in step for a while.
        soon = index > 0 and times[row] - times[occasions[index - 1, 0]] <= SITTING * window
        forth += max(closeness(shares, pace, row, match, fraction), IN_STEP * soon)
        back += max(closeness(shares, pace, match, row, fraction), IN_STEP * soon)
    if 2 * closed > count:  # a large group is most of its own company, which must not excuse it
        blindly = accompanied * activity.accompanied[other] / activity.n_things
        expected = min(expected, from_company + blindly)

    # Followers with alerts on are also prompt on the things that only one of them shared.
    habit = max(_habit(activity, one, things, prompt), _habit(activity, other, things, prompt))

    # Two accounts that keep the same hours also share different things at the same moments.
    fraction = (shares.starts[other + 1] - shares.starts[other]) / len(times)
    expected *= max(1.0, (1 + alongside) / (1 + activity.bustle[one] * fraction))
    return things, count, apart, gaps / things / 1e6, expected, max(forth, back, habit * races)


@part
def _habit(activity: Activity, user: int, things: int, prompt: int) -> float:
    """How often ``user`` is prompt, leaving out a pair's ``things`` and its ``prompt`` ones."""
    others = activity.prompt[user] + activity.late[user] - things
    return (activity.prompt[user] - prompt) / (others + SLOW_SHARES)


@part
def _joins(shares: Shares, activity: Activity, row: int, user: int) -> float:
    """The chance, from its activity, that ``user`` is in a share's company."""
    company = shares.highs[row] - shares.lows[row] - 1
    return min(1.0, company * activity.presence[user, shares.strata[row]])
