"""A made-up log with something to find in it, for a newcomer who has none at hand.

It is made without the engine, so that it needs no compiling and owes nothing to the fitted models.
"""

import heapq
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from wellworn.environments.errors import resolve_rng
from wellworn.environments.files.events import read_events

SUBJECTS = "bridge dam school airport market stadium clinic port"
CLAIMS = "closed sold flooded evacuated haunted"
USERS, FOLLOWED, ACROSS = 300, 6, 0.02  # each follows so many; that share in the other camp
STARS, STAR_AUDIENCE = 4, 0.6  # superspreaders; the share of their own camp that follows each
RING, RING_STORIES, RING_SECONDS, RING_AFTER = 6, 12, 20, 15  # it acts after so many posts
CHANCE, WAIT_SECONDS = 0.15, 3600  # of reposting what one is shown, and the median wait
START, EVERY_SECONDS = pd.Timestamp("2024-05-01T08:00Z"), 5 * 3600


class Planted(NamedTuple):
    """A made-up log, and the truth about it. ``camps`` has each user's, but for the ring."""

    events: pd.DataFrame
    superspreaders: list[str]
    camps: pd.Series
    ring: list[str]


def example_log(rng: Any = 1) -> pd.DataFrame:
    """A small made-up log of reposts, to try things on.

    Forty stories, labelled true and false in turn, spread for eight days among 300 users in two
    camps. Four users are superspreaders, and a ring of six more, ``booster1`` to ``booster6``,
    reposts twelve of the false stories within seconds of each other.

    Args:
        rng: The seed.

    Returns:
        A log as :func:`read_events` returns one, with ``story`` and ``label``.

    Example:
        >>> import wellworn as ww
        >>> events = ww.example_log()
        >>> events.story.nunique(), sorted(set(events.label))
        (40, ['false', 'true'])
    """
    return planted_log(rng).events


def planted_log(rng: Any) -> Planted:
    """The log of :func:`example_log`, with what was planted in it."""
    random = np.random.default_rng(resolve_rng(rng))
    names = np.array([f"user{number}" for number in random.permutation(USERS) + 1])
    stories = [f"{subject}-{claim}" for subject in SUBJECTS.split() for claim in CLAIMS.split()]
    followers, rows = _followers(random), []
    for number, story in enumerate(random.permutation(stories)):
        label = "false" if number % 2 else "true"
        origin = random.integers(STARS if random.random() < 0.7 else USERS)
        start = (number + random.random() / 2) * EVERY_SECONDS
        for seconds, sender, receiver in _spread(followers, int(origin), start, random):
            rows.append((names[sender], names[receiver], seconds, story, label))
    log = pd.DataFrame(rows, columns=["sender", "receiver", "time", "story", "label"])
    ring = [f"booster{number + 1}" for number in range(RING)]
    log = pd.concat([log, _boosts(log, ring, random)])
    log = log[log.time < len(stories) * EVERY_SECONDS]  # so the last stories are still spreading
    events = read_events(log.assign(time=START + pd.to_timedelta(log.time.astype(int), "s")))
    events.attrs["notes"] = ()  # on how it was read, which nobody has to check
    return Planted(events, names[:STARS].tolist(), pd.Series(np.arange(USERS) % 2, names), ring)


def _followers(random: np.random.Generator) -> list[np.ndarray]:
    """Who follows each user. Odd users are one camp, and the first few the superspreaders."""
    camp = np.arange(USERS) % 2
    chances = np.where(camp[:, None] == camp, 1 - ACROSS, ACROSS) * FOLLOWED / (USERS / 2)
    chances[:STARS] *= STAR_AUDIENCE * (USERS / 2) / FOLLOWED
    return [np.flatnonzero(row) for row in random.random(chances.shape) < chances]


def _spread(
    followers: list[np.ndarray], origin: int, start: float, random: np.random.Generator
) -> list[tuple[float, int, int]]:
    """One story's time, sender and receiver for each post. The first is the origin's own."""
    chance = CHANCE * random.lognormal(0, 0.15)
    waiting, posts = [(start, origin, origin)], {}
    while waiting:
        time, _, user = post = heapq.heappop(waiting)
        if user not in posts:
            posts[user] = post
            for follower in followers[user][random.random(len(followers[user])) < chance]:
                heapq.heappush(waiting, (time + WAIT_SECONDS * random.lognormal(), user, follower))
    return list(posts.values())


def _boosts(log: pd.DataFrame, ring: list[str], random: np.random.Generator) -> pd.DataFrame:
    """The whole ring reposts the origin of each of the largest false stories, as it takes off."""
    false = log[log.label == "false"]
    stories = false[false.story.isin(false.story.value_counts().index[:RING_STORIES])]
    early = stories.groupby("story").head(RING_AFTER).groupby("story")
    posts = early.first().assign(time=early.time.last()).reset_index()
    boosts = posts.loc[posts.index.repeat(len(ring))]
    waits = random.uniform(1, RING_SECONDS, len(boosts))
    return boosts.assign(receiver=ring * len(posts), time=boosts.time + waits)
