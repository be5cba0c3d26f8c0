"""A log as stories: who first took each one up, when, and from whom."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from wellworn.agents.engine.compiling import part
from wellworn.environments.errors import InputError
from wellworn.environments.reposts import STORY, Noun, Reposts, find_hashtag, noun_of

WHOLE_LOG = "(whole log)"


@dataclass(frozen=True)
class FirstAdoptions:
    """Story ``s`` has the rows ``bounds[s]:bounds[s + 1]``: by time, a parent before their child.

    A user adopts at their first appearance with a story, in either role. Their parent is the sender
    of that repost. Whoever first appears as a sender, or with no sender, has none.

    Attributes:
        ids: The users' own ids; ``users`` are positions among them.
        names: The stories, from the most reposted down. A log without any is one story.
        times: Microseconds since 1970, UTC.
        parents: The row of each adopter's parent, counted from the story's first; or -1.
    """

    ids: pd.Index
    names: pd.Index
    bounds: np.ndarray
    users: np.ndarray
    times: np.ndarray
    parents: np.ndarray

    @classmethod
    def of(cls, log: Reposts) -> "FirstAdoptions":
        """Those of ``Reposts.of_every_row``."""
        names, posts, stories = log.hashtags, log.mention_repost, log.mention_hashtag
        if names.empty:
            names, posts = pd.Index([WHOLE_LOG], name=STORY.one), np.arange(len(log.times))
            stories = np.zeros(len(posts), np.int32)
        posts = posts[np.argsort(stories, kind="stable")]
        starts = np.r_[0, np.bincount(stories, minlength=len(names)).cumsum()]
        senders, receivers = (each[posts].astype(np.int32) for each in (log.senders, log.receivers))
        rows = first_of_each(starts, senders, receivers, log.times[posts], len(log.ids))
        return cls(log.ids, names, *rows)

    @property
    def noun(self) -> Noun:
        """Whether the stories are called hashtags."""
        return noun_of(self.names)

    @cached_property
    def stories(self) -> np.ndarray:
        """The story of each row."""
        return np.repeat(np.arange(len(self.names), dtype=np.int32), np.diff(self.bounds))

    def find(self, story: Any) -> int:
        """The position of a story by its name. None means the only one."""
        if story is None and len(self.names) > 1:
            raise InputError(
                f"say which {self.noun.one}: the log has {len(self.names):,}, such as "
                f"{', '.join(map(str, self.names[:3]))}"
            )
        return 0 if story is None else find_hashtag(self.names, story)

    def only(self, stories: Any) -> "FirstAdoptions":
        """The stories at these positions, in this order."""
        stories = np.atleast_1d(stories)
        return self._cut(stories, np.diff(self.bounds)[stories])

    def before(self, time: int) -> "FirstAdoptions":
        """The rows earlier than ``time``, less the stories that then have none."""
        sizes = np.bincount(self.stories[self.times < time], minlength=len(self.names))
        return self._cut(np.flatnonzero(sizes), sizes[sizes > 0])

    def since(self, time: int) -> "FirstAdoptions":
        """The other rows."""
        return self.without(self.times < time)

    def without(self, gone: np.ndarray) -> "FirstAdoptions":
        """Less these rows, and the stories that then have none. Whose parent is gone has none."""
        kept, before, firsts = ~gone, np.r_[0, (~gone).cumsum()], self.bounds[self.stories]
        above = firsts + self.parents
        parents = np.where((self.parents >= 0) & kept[above], before[above] - before[firsts], -1)
        names, bounds = self.names[np.diff(before[self.bounds]) > 0], np.unique(before[self.bounds])
        columns = self.users[kept], self.times[kept], parents[kept].astype(np.int32)
        return FirstAdoptions(self.ids, names, bounds, *columns)

    def _cut(self, stories: np.ndarray, sizes: np.ndarray) -> "FirstAdoptions":
        bounds = np.r_[0, sizes.cumsum()]
        rows = np.arange(bounds[-1]) + np.repeat(self.bounds[stories] - bounds[:-1], sizes)
        columns = {name: getattr(self, name)[rows] for name in ("users", "times", "parents")}
        return replace(self, names=self.names[stories], bounds=bounds, **columns)


def first_of_each(
    starts: np.ndarray, senders: np.ndarray, receivers: np.ndarray, times: np.ndarray, n_users: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The ``bounds``, ``users``, ``times`` and ``parents``, from posts by story and time.

    Posts with one time have no order, so a chain among them is followed up to its head first.
    """
    bounds, adopted = np.zeros(len(starts), np.int64), np.empty(2 * len(times), np.int64)
    users, parents = np.empty((2, len(adopted)), np.int32)
    room = np.full((3, n_users + 1), -1)
    _list_firsts(starts, senders, receivers, times, room, bounds, users, adopted, parents)
    used = slice(bounds[-1])
    return bounds, users[used].copy(), adopted[used].copy(), parents[used].copy()


@part
def _list_firsts(
    starts: np.ndarray,
    senders: np.ndarray,
    receivers: np.ndarray,
    times: np.ndarray,
    room: np.ndarray,
    bounds: np.ndarray,
    users: np.ndarray,
    adopted: np.ndarray,
    parents: np.ndarray,
) -> None:
    row_of, source, chain, count = room[0], room[1], room[2], 0
    for story in range(len(starts) - 1):
        first, post = count, starts[story]
        while post < starts[story + 1]:
            stop = post
            while stop < starts[story + 1] and times[stop] == times[post]:
                user = receivers[stop]
                if row_of[user] < first and (source[user] < 0 or senders[stop] == user):
                    source[user] = senders[stop]
                stop += 1
            for other in range(post, stop):
                for end in (senders[other], receivers[other]):
                    user, length = np.int64(end), 0
                    while user >= 0 and row_of[user] < first:
                        chain[length], length, row_of[user] = user, length + 1, len(users)
                        user = source[user]
                    parent = row_of[user] - first if user >= 0 and row_of[user] < count else -1
                    for index in range(length - 1, -1, -1):
                        user = chain[index]
                        users[count], adopted[count], parents[count] = user, times[post], parent
                        row_of[user], source[user], parent = count, -1, count - first
                        count += 1
            post = stop
        bounds[story + 1] = count
