"""Who was reposted by whom, and the scores that this gives each account."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from wellworn.environments.reposts import STORY, Reposts
from wellworn.experiments.trees import Trees

TOPS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)


class Shares(NamedTuple):
    """Reposts from one user to another, by time.

    Attributes:
        contents: Equal for reposts with the same story or hashtags, which from one sender are one
            post. None if the log has neither.
    """

    senders: np.ndarray
    receivers: np.ndarray
    times: np.ndarray
    contents: np.ndarray | None

    @classmethod
    def of(cls, posts: Reposts, trees: Trees) -> "Shares":
        """The log's own reposts, and a repost for each parent that ``trees`` has inferred."""
        log, rows = trees.log, np.flatnonzero(trees.inferred)
        marks = np.random.default_rng(0).integers(2**64, size=len(log.names), dtype=np.uint64)
        if log.noun == STORY:  # each row is a repost, though a coarse clock gives two one time
            own, contents = posts.mention_repost, marks[posts.mention_hashtag]
        else:  # sums of random 64-bit marks tell sets of hashtags apart
            own, contents = np.arange(len(posts.times)), np.zeros(len(posts.times), np.uint64)
            np.add.at(contents, posts.mention_repost, marks[posts.mention_hashtag])
        is_repost = posts.senders[own] != posts.receivers[own]
        own, contents = own[is_repost], contents[is_repost]
        times = np.r_[posts.times[own], log.times[rows]]
        order = np.argsort(times, kind="stable")
        return cls(
            np.r_[posts.senders[own], log.users[trees.parents[rows]]][order],
            np.r_[posts.receivers[own], log.users[rows]][order],
            times[order],
            np.r_[contents, marks[log.stories[rows]]][order] if len(posts.hashtags) else None,
        )

    def first(self, count: int) -> "Shares":
        """The earliest ``count``."""
        contents = None if self.contents is None else self.contents[:count]
        return Shares(self.senders[:count], self.receivers[:count], self.times[:count], contents)

    def scores(self, n_users: int) -> pd.DataFrame:
        """By user: ``reposts``, ``h_index`` and ``posts`` if posts can be told apart, and so on."""
        senders, receivers = self.senders.astype(np.int64), self.receivers.astype(np.int64)
        table = pd.DataFrame({"reposts": np.bincount(senders, minlength=n_users)})
        if self.contents is not None:
            keys = senders << 32 | pd.factorize(self.contents)[0]
            posts, reposts = np.unique(keys, return_counts=True)
            table["h_index"] = h_index(posts >> 32, reposts, n_users)
            table["posts"] = np.bincount(posts >> 32, minlength=n_users)
        links = _distinct(senders << 32 | receivers)
        table["reposters"] = np.bincount(links >> 32, minlength=n_users)
        table["reposted"] = np.bincount(receivers, minlength=n_users)
        pairs = _distinct(np.minimum(senders, receivers) << 32 | np.maximum(senders, receivers))
        table["degree"] = np.bincount(np.r_[pairs >> 32, pairs.astype(np.int32)], minlength=n_users)
        return table


def h_index(authors: np.ndarray, reposts: np.ndarray, n_users: int) -> np.ndarray:
    """The largest h for which a user has h posts with h reposts or more (DeVerna et al. 2024)."""
    keys = np.sort(authors << 32 | (2**32 - 1 - reposts))
    authors, reposts = keys >> 32, ~keys & (2**32 - 1)
    ranks = np.arange(len(keys)) - authors.searchsorted(authors) + 1
    return np.bincount(authors[reposts >= ranks], minlength=n_users)


def ranking(scores: pd.DataFrame, by: str) -> np.ndarray:
    """The users' positions from the highest score down. Ties go to reposts, then to the id."""
    return np.lexsort((-scores.reposts.to_numpy(), -scores[by].to_numpy()))


def check_rankings(earlier: pd.DataFrame, later: np.ndarray, names: list[str]) -> pd.DataFrame:
    """The share of later reposts that the ``top`` accounts drew, by each of the earlier scores.

    Args:
        earlier: The scores from the first part of a log.
        later: The sender of each repost in the rest.
        names: The scores to rank by. ``hindsight`` is added: the best that any ranking could do.
    """
    drawn = np.bincount(later, minlength=len(earlier))
    seen = (earlier.degree > 0).to_numpy()
    tops = np.unique(np.minimum(TOPS, seen.sum()))
    ranked = {name: drawn[seen][ranking(earlier[seen], name)] for name in names}
    ranked["hindsight"] = -np.sort(-drawn)
    shares = {name: counts.cumsum()[tops - 1] / len(later) for name, counts in ranked.items()}
    return pd.DataFrame(shares, index=pd.Index(tops, name="top"))


def _distinct(keys: np.ndarray) -> np.ndarray:
    """Sorting is several times as quick as the hashing in ``np.unique``."""
    keys = np.sort(keys)
    return keys[np.diff(keys, prepend=-1) != 0]
