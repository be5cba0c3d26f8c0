"""Stories as trees: each adopter hangs from the sender of their first repost."""

from functools import cached_property

import numpy as np
import pandas as pd

from wellworn.agents.engine.compiling import part
from wellworn.environments.first_adoptions import FirstAdoptions
from wellworn.experiments.explanations import Doubt
from wellworn.experiments.phrases import percent

HOUR = 3_600_000_000  # microseconds
FLAT, FEWEST_REPOSTS = 0.8, 30


class Trees:
    """The trees of all the stories of ``log``. Arrays go by its rows.

    Attributes:
        probabilities: For a parent that was inferred, the chance that it is right; otherwise NaN.
        parents: The parent's row in the whole log, or -1 for an origin.
        depths: Steps from the origin.
        origins: The origin's row.
        sizes: The users in the branch that begins here, this one included.
    """

    def __init__(self, log: FirstAdoptions, probabilities: np.ndarray | None = None) -> None:
        self.log = log
        self.probabilities = (
            np.full(len(log.users), np.nan) if probabilities is None else probabilities
        )
        self.inferred = ~np.isnan(self.probabilities)
        self.parents = np.where(log.parents < 0, -1, log.bounds[log.stories] + log.parents)
        self.origins = np.arange(len(self.parents))
        self.depths, self.sizes = np.zeros_like(self.origins), np.ones_like(self.origins)
        _climb(self.parents, self.depths, self.origins, self.sizes)

    @cached_property
    def children(self) -> np.ndarray:
        """How many took the story straight from each row."""
        return np.bincount(self.parents + 1, minlength=len(self.parents) + 1)[1:]

    def crosses(self, camps: np.ndarray) -> np.ndarray:
        """Whether each row took the story from a user of another camp."""
        own = camps[self.log.users]
        theirs = np.where(self.parents < 0, -1, own[self.parents])
        return (own >= 0) & (theirs >= 0) & (own != theirs)

    def virality(self, groups: np.ndarray) -> np.ndarray:
        """For each group of whole trees, the mean distance between two users of one tree.

        That is structural virality (Goel et al. 2016). The link above a branch of s users, in a
        tree of n, lies on the paths of s(n - s) pairs. A group with no pair has NaN.
        """
        whole = self.sizes[self.origins].astype(float)
        distances = np.bincount(groups, self.sizes * (whole - self.sizes))
        pairs = np.bincount(groups, (whole - 1) / 2)
        return distances / np.where(pairs > 0, pairs, np.nan)

    def stories(self, camps: np.ndarray) -> pd.DataFrame:
        """A row for each story, with the measures of its trees."""
        log, starts, sizes = self.log, self.log.bounds[:-1], np.diff(self.log.bounds)
        # A story's depths are fewer than its rows, so its levels are counted in those rows' places.
        levels = np.bincount(starts[log.stories] + self.depths, minlength=len(log.users))
        largest = np.maximum.reduceat(self.sizes, starts)
        heads = np.flatnonzero(self.sizes == largest[log.stories])
        columns = {
            "size": sizes,
            "origins": levels[starts],
            "depth": np.maximum.reduceat(self.depths, starts),
            "breadth": np.maximum.reduceat(levels, starts),
            "virality": self.virality(log.stories),
            "start": as_times(log.times[starts]),
            "end": as_times(log.times[starts + sizes - 1]),
            "hours_to_half": (log.times[starts + (sizes - 1) // 2] - log.times[starts]) / HOUR,
            "main_origin": log.ids[log.users[heads[heads.searchsorted(starts)]]],
            "crossings": np.bincount(log.stories[self.crosses(camps)], minlength=len(sizes)),
        }
        return pd.DataFrame(columns, index=log.names)


def as_times(micros: np.ndarray) -> pd.DatetimeIndex:
    """Microseconds since 1970 as times in UTC."""
    return pd.DatetimeIndex(micros.astype("datetime64[us]"), tz="UTC")


def as_camps(camps: np.ndarray) -> pd.arrays.IntegerArray:
    """Camps for a table, where a user who has none gets a missing value."""
    return pd.arrays.IntegerArray(camps.astype(np.int64), camps < 0)


@part
def _climb(parents: np.ndarray, depths: np.ndarray, origins: np.ndarray, sizes: np.ndarray) -> None:
    """A parent comes before their children, so one pass each way is enough."""
    for row, parent in enumerate(parents):
        if parent >= 0:
            depths[row], origins[row] = depths[parent] + 1, origins[parent]
    for row in range(len(parents) - 1, -1, -1):
        if parents[row] >= 0:
            sizes[parents[row]] += sizes[row]


def flattened(log: FirstAdoptions) -> list[str]:
    """The doubt about a log in which nearly every repost comes straight from an origin."""
    reposts = np.flatnonzero(log.parents >= 0)
    direct = log.parents[log.bounds[log.stories[reposts]] + log.parents[reposts]] < 0
    if len(reposts) < FEWEST_REPOSTS or direct.mean() < FLAT:
        return []
    return [
        Doubt(
            "This log seems to credit reposts to the original author, as platforms often do: "
            f"{percent(direct.mean())} of them come straight from an origin. If so, the real "
            "chains were longer, and those who passed a post on get too little credit."
        )
    ]
