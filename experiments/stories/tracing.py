"""Trace one story through a log."""

from typing import Any

import numpy as np
import pandas as pd

from wellworn.environments.first_adoptions import WHOLE_LOG
from wellworn.environments.period import Period, microseconds
from wellworn.environments.reposts import HASHTAG
from wellworn.experiments.explanations import Doubt
from wellworn.experiments.phrases import about
from wellworn.experiments.stories.senders import grow_trees
from wellworn.experiments.stories.traced import Trace
from wellworn.experiments.story_log import StoryLog
from wellworn.experiments.trees import Trees, as_camps, as_times

EDGE = 0.02  # of the log's period, at either end
LEAST_SILENCE = 86_400_000_000  # a day


def trace(
    events: Any,
    story: Any = None,
    *,
    camps: int | None = None,
    infer: bool | None = None,
    fit: Any = None,
) -> Trace:
    """Follow one story: where it began, who passed it to whom, how fast, and between which camps.

    A user's parent is the sender of their first repost of the story. One who first appears as a
    sender, or with an original post, is an origin.

    Args:
        events: A log, or its file.
        story: A hashtag, or a value of the log's ``story`` column. A log of one story needs none.
        camps: How many camps to divide the log's users into; by default as many as it clearly has.
        infer: Whether a row without a sender gets the likeliest one under the fitted spread. By
            default it does if the log has no senders at all.
        fit: A result of ``fit_spread`` to infer from. One is made if it is needed.

    Returns:
        The story's ``tree``, ``origins``, ``size``, ``depth``, ``breadth``, ``virality``,
        ``curve`` and ``crossings``. Print it for a summary.

    Example:
        >>> import wellworn as ww
        >>> import pandas as pd
        >>> events = pd.DataFrame({"sender": ["ann", "ann", "bo"], "receiver": ["bo", "cy", "di"]})
        >>> events["time"] = pd.date_range("2024-05-01", periods=3, freq="h")
        >>> found = ww.trace(events.assign(hashtags="#vote"), "#vote")
        >>> found.origins, found.size, found.depth, found.tree.parent["di"]
        (['ann'], 4, 2, 'bo')

    References:
        Goel, Anderson, Hofman and Watts, *The structural virality of online diffusion*, Management
        Science, 2016.
    """
    log = StoryLog.of(events)
    adoptions = log.adoptions.only(log.adoptions.find(story))
    user_camps = log.camps(camps)
    trees, doubts = grow_trees(log, adoptions, camps, infer, fit)
    tree, row = _tree(trees, user_camps), trees.stories(user_camps).iloc[0]
    return Trace(
        story=adoptions.names.tolist()[0],
        noun=adoptions.noun,
        tree=tree,
        sources=_sources(trees, tree),
        crossings=_crossings(trees, tree, user_camps),
        depth=int(row.depth),
        breadth=int(row.breadth),
        virality=float(row.virality),
        n_camps=int(user_camps.max()) + 1,
        doubts=(*doubts, *story_limits(log, adoptions.names[0], tree)),
    )


def _tree(trees: Trees, camps: np.ndarray) -> pd.DataFrame:
    log = trees.log
    users = log.ids[log.users].rename("user")
    nullable = pd.array(users.to_numpy()) if users.dtype.kind in "iu" else users.array
    columns = {
        "parent": nullable.take(trees.parents, allow_fill=True),
        "time": as_times(log.times),
        "depth": trees.depths,
        "origin": users[trees.origins],
        "children": trees.children,
        "downstream": trees.sizes - 1,
        "camp": as_camps(camps[log.users]),
        "inferred": trees.inferred,
        "probability": trees.probabilities,
    }
    return pd.DataFrame(columns, index=users)


def _sources(trees: Trees, tree: pd.DataFrame) -> pd.DataFrame:
    rows = np.flatnonzero(trees.parents < 0)
    table = tree.iloc[rows][["time", "camp"]].rename_axis("origin")
    depths = np.zeros(len(tree), np.int64)
    np.maximum.at(depths, trees.origins, trees.depths)
    virality = trees.virality(trees.origins)
    table = table.assign(size=trees.sizes[rows], depth=depths[rows], virality=virality[rows])
    return table.sort_values("size", ascending=False, kind="stable")


def _crossings(trees: Trees, tree: pd.DataFrame, camps: np.ndarray) -> pd.DataFrame:
    rows = np.flatnonzero(trees.crosses(camps))
    senders, receivers = tree.iloc[trees.parents[rows]], tree.iloc[rows]
    columns = {
        "time": receivers.time.array,
        "sender": senders.index,
        "receiver": receivers.index,
        "from_camp": senders.camp.to_numpy(np.int64),
        "to_camp": receivers.camp.to_numpy(np.int64),
    }
    columns |= {name: receivers[name].array for name in ("downstream", "inferred", "probability")}
    return pd.DataFrame(columns).rename_axis("crossing")


def over_for(first: Any, last: Any, period: Period) -> Any:
    """In microseconds: a story's silence at the log's end, if it is longer than it spread; or 0."""
    quiet = microseconds(period.end) - last
    return quiet * (quiet > np.maximum(last - first, LEAST_SILENCE))


def still_spreading(times: pd.Series, period: Period) -> bool:
    """Whether users were still taking a story up, at these ``times``, when its log ended."""
    is_late = (times > period.end - EDGE * (period.end - period.start)).mean() >= EDGE / 2
    first, last = microseconds(times.min()), microseconds(times.max())
    return bool(is_late and not over_for(first, last, period))


def story_limits(log: StoryLog, story: Any, tree: pd.DataFrame) -> list[str]:
    """What the log's own start and end, and its hashtags, hide of a story."""
    start, end = log.period.start, log.period.end
    edge, doubts = EDGE * (end - start), []
    if log.has_senders and (story == WHOLE_LOG or log.adoptions.noun == HASHTAG):
        doubts.append(
            "The log names no stories, so all its rows are traced as one."
            if story == WHOLE_LOG
            else "A hashtag is on many different posts. An origin is a user who used it without "
            "first reposting it in this log, and need not have coined it; a user's children may "
            "have reposted any post of theirs that has it."
        )
    if len(log.adoptions.names) > 1:
        if tree.time.iloc[0] < start + edge and (tree.depth == 0).sum() > 1:
            doubts.append(f"It is in the log's first {about(edge)}, so it may have begun earlier.")
        if still_spreading(tree.time, log.period):
            doubts.append("It was still spreading when the log ended, so its size is not final.")
    return list(map(Doubt, doubts))
