"""A log as first shares of things, and the other shares that lie within a window of each."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from wellworn.agents.engine.compiling import part
from wellworn.environments.errors import TooThinError
from wellworn.environments.period import spelt
from wellworn.environments.reposts import STORY, Noun, Reposts, noun_of
from wellworn.experiments.stories.coordination.nameless import nameless_order

POST = Noun("post", "posts", " | ")
DAY = 86_400_000_000
TICKS = {"day": DAY, "hour": DAY // 24, "minute": 60_000_000, "second": 1_000_000}
MANY_AT_MIDNIGHT, MANY_ACCOUNTS = 0.02, 10  # of the rows; and the accounts that they are by
STAGES = (1, 4, 16, 64)  # a thing's stages end so many windows after its first share
CROWDS = (64, 256, 1024, 4096, 16_384)  # sizes of company past which shares are strata apart
N_STRATA = len(STAGES) + 1 + 2 * len(CROWDS)


class Shares(NamedTuple):
    """Each account's first share of each thing, by thing and then by time.

    A share's *company* is the other shares of its thing within the window: rows ``lows:highs``.

    Attributes:
        times: Microseconds since 1970, UTC.
        parents: The row of the sender's own share of the thing, or -1.
        bounds: Thing ``t`` has the rows ``bounds[t]:bounds[t + 1]``.
        strata: Which shares are alike: those at one stage of their things' lives or, in a crowd,
            those with about as much company that are early, or late.
        timeline: All rows, by account and then by time.
        starts: Account ``a`` has ``timeline[starts[a]:starts[a + 1]]``.
        bustle: How many shares of other things the whole log has within the window of each.
    """

    users: np.ndarray
    things: np.ndarray
    times: np.ndarray
    parents: np.ndarray
    bounds: np.ndarray
    lows: np.ndarray
    highs: np.ndarray
    strata: np.ndarray
    timeline: np.ndarray
    starts: np.ndarray
    bustle: np.ndarray
    window: int


@dataclass(frozen=True)
class SharedThings:
    """A log's shares, and what is needed to name them.

    Attributes:
        places: By account, their position in the log's ``ids``. Accounts and things are numbered
            by what they did, so that no name decides a tie.
        mentions: For each share, its row of ``log``, and its story (-1 if things are posts).
        notes: What the log's clock cannot show.
    """

    shares: Shares
    log: Reposts
    places: np.ndarray
    mentions: tuple[np.ndarray, np.ndarray]
    notes: tuple[str, ...]

    @classmethod
    def of(cls, log: Reposts, window: int) -> "SharedThings":
        """A thing is a story, or else a post, known by its sender and its set of hashtags."""
        timed, notes = _check_clock(log, window)
        by_story = noun_of(log.hashtags) is STORY
        rows, keys = (log.mention_repost, log.mention_hashtag) if by_story else _posts(log)
        if not len(rows):
            raise TooThinError(
                "coordination needs to know what was shared, and the log has no stories, senders "
                "or hashtags: name the column of what was shared with `story=`"
            )
        rows, keys = rows[timed[rows]], keys[timed[rows]]
        order, places = nameless_order(log, rows, keys)
        rows, keys, numbers = rows[order], keys[order], places.argsort().astype(np.int32)
        users, times = numbers[log.receivers[rows]], log.times[rows]
        things = _things(keys, users, times, len(log.ids), window, not by_story)
        kept = things >= 0
        stories = keys[kept] if by_story else np.full(kept.sum(), -1, np.int8)
        senders = numbers[log.senders[rows[kept]]]
        shares = _index(users[kept], senders, things[kept], times[kept], len(log.ids), window)
        return cls(shares, log, places, (rows[kept], stories), notes)

    @property
    def noun(self) -> Noun:
        """Whether the things are stories or posts."""
        return STORY if noun_of(self.log.hashtags) is STORY else POST

    def describe(self, shares: np.ndarray) -> dict[str, object]:
        """The ``story`` of each of these shares, or its post's ``sender`` and ``hashtags``."""
        log, rows = self.log, self.mentions[0][shares]
        if self.noun is STORY:
            return {"story": log.hashtags[self.mentions[1][shares]].array}
        spans = zip(*(log.mention_repost.searchsorted(rows + end) for end in (0, 1)), strict=True)
        names = log.hashtags.to_numpy()
        tags = [" ".join(sorted(names[log.mention_hashtag[low:high]])) for low, high in spans]
        senders = np.where(log.senders[rows] == log.receivers[rows], -1, log.senders[rows])
        ids = pd.array(log.ids.to_numpy()).take(senders, allow_fill=True)
        return {"sender": ids, "hashtags": pd.array(tags, dtype="str")}


def _check_clock(log: Reposts, window: int) -> tuple[np.ndarray, tuple[str, ...]]:
    """Which rows have a time of day, and notes on the clock. Too coarse a clock is refused."""
    gaps = np.diff(log.times)
    common = int(np.gcd.reduce(gaps))  # 0 if all times are one
    unit = next((unit for unit, tick in TICKS.items() if common % tick == 0), None)
    tick, timed, notes = TICKS[unit] if unit else 1, np.ones(len(log.times), bool), []
    if not common and log.times[0] % DAY:
        return timed, ()
    if tick > window:
        raise TooThinError(
            f"the log's times are only exact to the {unit}, so they cannot show who shared within "
            f"{spelt(pd.Timedelta(window, 'us'))}: use a log with finer times, or a window of at "
            f"least {spelt(pd.Timedelta(tick, 'us'))}"
        )
    if tick >= TICKS["minute"]:
        notes.append(
            f"The log's times are only exact to the {unit}, so two shares may be up to one {unit} "
            "further apart, or closer, than they seem."
        )
    midnight = log.times % DAY == 0
    many = midnight.mean() > MANY_AT_MIDNIGHT + 10 * tick / DAY
    if many and len(np.unique(log.receivers[midnight])) >= MANY_ACCOUNTS:
        timed = ~midnight
        notes.append(
            f"{midnight.sum():,} rows at exactly midnight were left out, since they seem to have a "
            "date and no time of day."
        )
    return timed, tuple(notes)


def _posts(log: Reposts) -> tuple[np.ndarray, np.ndarray]:
    """The rows that say what was shared, and a 64-bit hash of each one's sender and hashtags.

    A row that is no repost has only its hashtags, so it matches others' posts with the same ones.
    """
    reposted = log.senders != log.receivers
    keys = pd.util.hash_array(np.where(reposted, log.senders, -1).astype(np.int64))
    np.add.at(keys, log.mention_repost, pd.util.hash_array(-2 - log.mention_hashtag.astype(int)))
    reposted[log.mention_repost] = True
    return np.flatnonzero(reposted), pd.factorize(keys[reposted])[0].astype(np.int32)


def _things(
    keys: np.ndarray, users: np.ndarray, times: np.ndarray, n_users: int, window: int, split: bool
) -> np.ndarray:
    """Each row's thing, or -1 if its account had shared that before. Rows are by key and time.

    A sender uses the same hashtags on many posts, so with ``split`` a key's rows are cut into
    posts: after a day's silence, and where an account comes back, as nobody reposts a post twice.
    The cut is at the last gap longer than the window, so it never parts two close shares.
    """
    begins, repeats = np.zeros((2, len(keys)), np.int32)
    _mark_things(keys, users, times, window, split, np.full(n_users, -1), begins, repeats)
    return np.where(repeats, -1, begins.cumsum() - 1).astype(np.int32)


@part
def _mark_things(
    keys: np.ndarray,
    users: np.ndarray,
    times: np.ndarray,
    window: int,
    split: bool,
    last_row: np.ndarray,
    begins: np.ndarray,
    repeats: np.ndarray,
) -> None:
    first = burst = 0
    for row in range(len(keys)):
        gap = times[row] - times[row - 1]
        if row == 0 or keys[row] != keys[row - 1] or (split and gap > max(DAY, window)):
            first, burst, begins[row] = row, row, 1
        elif gap > window:
            burst = row
        if split and first <= last_row[users[row]] < burst:
            first, begins[burst] = burst, 1
        repeats[row] = last_row[users[row]] >= first
        if not repeats[row]:
            last_row[users[row]] = row


def _index(
    users: np.ndarray,
    senders: np.ndarray,
    things: np.ndarray,
    times: np.ndarray,
    n_users: int,
    window: int,
) -> Shares:
    bounds = np.r_[0, np.bincount(things).cumsum()]
    lows, highs, before, after = (np.empty(len(times), np.int32) for _ in range(4))
    _find_within(times, bounds, window, lows, highs)
    ages = times - times[bounds[things]]
    stages = np.searchsorted(np.array(STAGES, float) * window, ages)
    crowds = np.searchsorted(CROWDS, highs - lows)
    strata = np.where(crowds, len(STAGES) + 2 * crowds - (stages < 2), stages).astype(np.int8)
    by_time = np.argsort(times, kind="stable")
    _find_within(times[by_time], np.array([0, len(times)]), window, before, after)
    bustle = lows - highs
    bustle[by_time] += after - before
    timeline = by_time[np.argsort(users[by_time], kind="stable")].astype(np.int32)
    starts = np.r_[0, np.bincount(users, minlength=n_users).cumsum()]
    parents = np.full(len(users), -1, np.int32)
    _find_parents(users, senders, bounds, np.full(n_users, -1), parents)
    return Shares(
        users, things, times, parents, bounds, lows, highs, strata, timeline, starts, bustle, window
    )


@part
def _find_parents(
    users: np.ndarray,
    senders: np.ndarray,
    bounds: np.ndarray,
    row_of: np.ndarray,
    parents: np.ndarray,
) -> None:
    for thing in range(len(bounds) - 1):
        for row in range(bounds[thing], bounds[thing + 1]):
            row_of[users[row]] = row
        for row in range(bounds[thing], bounds[thing + 1]):
            if bounds[thing] <= row_of[senders[row]] != row:
                parents[row] = row_of[senders[row]]


@part
def _find_within(
    times: np.ndarray, bounds: np.ndarray, window: int, lows: np.ndarray, highs: np.ndarray
) -> None:
    """For each row, the range of its block's rows within ``window`` of it. Blocks are sorted."""
    for block in range(len(bounds) - 1):
        low, high, stop = bounds[block], bounds[block], bounds[block + 1]
        for row in range(low, stop):
            while times[row] - times[low] > window:
                low += 1
            while high < stop and times[high] - times[row] <= window:
                high += 1
            lows[row], highs[row] = low, high
