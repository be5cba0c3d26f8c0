"""Finding groups of accounts whose shares keep falling within seconds of each other."""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from wellworn.environments.errors import InputError, resolve_rng
from wellworn.environments.period import MICROSECOND, duration, spelt
from wellworn.experiments.stories.coordination.activity import Activity, activity_of, shuffled
from wellworn.experiments.stories.coordination.bursts import pace_of
from wellworn.experiments.stories.coordination.chance import (
    FEWEST_OCCASIONS,
    judge,
)
from wellworn.experiments.stories.coordination.found import ERROR_RATE, Coordination
from wellworn.experiments.stories.coordination.pairs import all_pairs, likeliest_pairs
from wellworn.experiments.stories.coordination.shares import SharedThings, Shares
from wellworn.experiments.story_log import StoryLog

MOST_PAIRS = 2_000_000  # co-shares up to which every pair is listed; and pairs listed beyond that
MOST_WORK = 100_000_000  # shares of each pair's quieter account, in all, likewise
PARTNERS = 3, 20  # the fewest and the most that are listed for an account, beyond that
REACH = 100  # shares to each side that are searched for partners, beyond that
SHUFFLES = 5
LONGEST_WINDOW = pd.Timedelta(days=365)


def find_coordination(events: Any, window: Any = "60s", *, rng: Any = None) -> Coordination:
    """Find accounts that share the same things within seconds, more often than chance allows.

    Two accounts *co-share* a thing when their first shares of it are within ``window``. A thing is
    a story or, in a log without stories, a sender's post. A pair is flagged when it co-shares on
    more occasions than both the accounts' activity and the things' own bursts explain, at a 5%
    chance of any false pair in the whole log. Flagged pairs join into groups. This is evidence of
    timing: it does not show who runs an account, or why.

    Args:
        events: A log, as :func:`read_events` returns it, or anything that it reads.
        window: The longest time between two shares that are together, such as ``"10s"``.
        rng: The seed of the shuffled logs in ``counts``. Pairs and groups do not depend on it.

    Returns:
        The ``groups``, the ``evidence`` for each, and the ``pairs`` that co-share.

    Raises:
        InputError: If the log's times are coarser than the window, as dates alone are.

    Example:
        >>> import wellworn as ww
        >>> import numpy as np, pandas as pd
        >>> story, user, delay = np.random.default_rng(1).integers(300, size=(3, 3000))
        >>> crowd = pd.DataFrame({"story": story, "user": user, "time": 9000 * story + 20 * delay})
        >>> trio = [(s, u, 9000 * s + u) for s in range(10) for u in (901, 902, 903)]
        >>> log = pd.concat([crowd, pd.DataFrame(trio, columns=crowd.columns)])
        >>> found = ww.find_coordination(ww.read_events(log, time_format="s"), rng=1)
        >>> found.groups.to_dict(), len(found.evidence)
        ({901: 1, 902: 1, 903: 1}, 10)

    References:
        Hoeffding, "On the distribution of the number of successes in independent trials", Annals
        of Mathematical Statistics 27(3), 1956.
    """
    length, rng = duration("window", window), resolve_rng(rng)
    if length > LONGEST_WINDOW:
        raise InputError(f"window is {spelt(length)}, past the limit of {spelt(LONGEST_WINDOW)}")
    shared = SharedThings.of(StoryLog.of(events).posts, length // MICROSECOND)
    shares, ids = shared.shares, shared.log.ids
    activity, pace = activity_of(shares), pace_of(shares)
    co_shares = int((shares.highs - shares.lows - 1).sum(dtype=np.int64)) // 2
    ends, complete = _pairs_to_test(shares, activity, co_shares)
    ends = ends[np.argsort(ends[:, 1], kind="stable"), :2].copy()

    pairs, ends = judge(shares, activity, ends, pace), shared.places[ends]
    flagged = (pairs.p_value <= ERROR_RATE).to_numpy()
    members = np.unique(ends[flagged])
    # Whether two flagged accounts belong together is a question about far fewer pairs.
    joined = pairs.pop("uncorrected") * math.comb(len(members), 2) <= ERROR_RATE
    group_of = _groups(ends[flagged | (joined & np.isin(ends, members).all(axis=1))], len(ids))
    pairs["group"] = pd.arrays.IntegerArray(group_of[ends[:, 0]], ~flagged)
    pairs.insert(0, "first", ids[ends.min(axis=1)])
    pairs.insert(1, "second", ids[ends.max(axis=1)])
    members = members[np.argsort(group_of[members], kind="stable")]
    evidence, timings = _evidence(shared, group_of[shared.places])
    return Coordination(
        groups=pd.Series(group_of[members], ids[members].rename("user"), name="group"),
        evidence=evidence,
        shares=timings,
        pairs=pairs.take(
            np.lexsort((*np.sort(ends).T[::-1], -pairs.things, pairs.p_value))
        ).reset_index(drop=True),
        counts=_counts(pairs.things.to_numpy(), shares, co_shares, rng) if complete else None,
        co_shares=co_shares,
        usual_closeness=pace.usual,
        n_testable=int((np.diff(shares.starts) >= FEWEST_OCCASIONS).sum()),
        window=length,
        noun=shared.noun,
        notes=shared.notes,
        rng=rng,
    )


def _pairs_to_test(shares: Shares, activity: Activity, co_shares: int) -> tuple[np.ndarray, bool]:
    """Every pair that co-shares, or else the likeliest to be flagged; and whether it is all."""
    if co_shares <= MOST_PAIRS:
        pairs = all_pairs(shares, co_shares)
        if np.diff(shares.starts)[pairs[:, 0]].sum() <= MOST_WORK:
            return pairs, True
    accounts = np.flatnonzero(activity.accompanied >= FEWEST_OCCASIONS)
    partners = int(np.clip(MOST_PAIRS // max(len(accounts), 1), *PARTNERS))
    return likeliest_pairs(shares, activity, accounts, REACH, partners), False


def _groups(links: np.ndarray, n_users: int) -> np.ndarray:
    """Each account's group, numbered from 1 and from the largest down; 0 for none."""
    graph = coo_array((np.ones(len(links)), tuple(links.T)), shape=(n_users, n_users))
    parts = connected_components(graph, directed=False)[1]
    sizes = np.bincount(parts)
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.where(sizes > 1, ranks + 1, 0)[parts]


def _evidence(shared: SharedThings, group_of: np.ndarray) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each *burst*, a run of a group's co-shares of one thing; and one for each share."""
    shares = shared.shares
    rows = np.flatnonzero(group_of[shares.users])
    rows = rows[np.argsort(group_of[shares.users[rows]], kind="stable")]
    groups = group_of[shares.users[rows]]
    begins = np.ones(len(rows), bool)
    begins[1:] = (groups[1:] != groups[:-1]) | (rows[1:] >= shares.highs[rows[:-1]])
    together = ~(begins & np.roll(begins, -1))
    rows, groups, begins = rows[together], groups[together], begins[together]
    firsts, lasts, burst = rows[begins], rows[np.roll(begins, -1)], begins.cumsum() - 1
    accounts, times = np.bincount(burst), shares.times
    evidence = pd.DataFrame(
        {
            "group": groups[begins],
            **shared.describe(firsts),
            "time": pd.to_datetime(times[firsts], unit="us", utc=True),
            "accounts": accounts,
            "seconds": (times[lasts] - times[firsts]) / 1e6,
            "others_near": shares.highs[lasts] - shares.lows[firsts] - accounts,
            "others": np.diff(shares.bounds)[shares.things[firsts]] - accounts,
        }
    ).sort_values(["group", "time"], kind="stable")
    timings = pd.DataFrame(
        {
            "group": groups,
            "burst": np.argsort(evidence.index)[burst],
            "user": shared.log.ids[shared.places[shares.users[rows]]],
            "time": pd.to_datetime(times[rows], unit="us", utc=True),
            "seconds": (times[rows] - times[firsts][burst]) / 1e6,
        }
    ).sort_values("burst", kind="stable", ignore_index=True)
    return evidence.reset_index(drop=True).rename_axis("burst"), timings


def _counts(things: np.ndarray, shares: Shares, co_shares: int, rng: int) -> pd.DataFrame:
    """How many pairs co-share at least so many things, in the log and in shuffles of it."""
    random, most = np.random.default_rng(rng), things.max(initial=0)

    def at_least(counts: np.ndarray) -> np.ndarray:
        return np.bincount(counts, minlength=most + 1)[::-1].cumsum()[::-1][1 : most + 1]

    chance = [
        at_least(all_pairs(shuffled(shares, random), co_shares)[:, 2]) for _ in range(SHUFFLES)
    ]
    index = pd.RangeIndex(1, most + 1, name="things")
    return pd.DataFrame({"pairs": at_least(things), "shuffled": np.mean(chance, axis=0)}, index)
