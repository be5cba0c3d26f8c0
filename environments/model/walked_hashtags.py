"""The hashtags of a run: what each one drew, and their walks as a repost log."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd

from wellworn.agents.engine.draws import below, subkey, uniform
from wellworn.environments.settings.hashtags import Hashtags

LOG_START = pd.Timestamp("2000-01-01", tz="UTC").as_unit("us")
LOG_SPAN = pd.Timedelta(weeks=7)  # as long as the paper's data


class Hashtag(NamedTuple):
    """One hashtag. ``initiator`` is a position, and ``key`` that of its hops."""

    name: str
    topic: int
    group: int
    noise: float
    initiator: int
    hops: int
    key: int


def draw_hashtags(settings: Hashtags, n_users: int, topics: int, key: int) -> list[Hashtag]:
    """Each hashtag's topic (in turn), noise, initiator and length, as in section 3.3."""
    initiators = np.random.default_rng(subkey(key, -2) % 2**63).choice(
        n_users, math.ceil(settings.initiators * n_users - 1e-9) or 1, replace=False
    )
    digits, hashtags = len(str(settings.n_hashtags)), []
    for index in range(settings.n_hashtags):
        own, topic = subkey(key, index), index % topics
        ratio = settings.ratios[below(own, 1, len(settings.ratios))]
        hashtags.append(
            Hashtag(
                f"#{f'topic{topic}_' if topics > 1 else ''}tag{index + 1:0{digits}}",
                topic,
                index // settings.group_size,
                min(max(settings.noise + settings.noise_sd * deviation_of(own), 0.0), 1.0),
                initiators.item(below(own, 2, len(initiators))),
                max(round(n_users * ratio), 1),
                own,
            )
        )
    return hashtags


def deviation_of(key: int) -> float:
    """By how many standard deviations the noise of the hashtag with this key is above the mean."""
    return NormalDist().inv_cdf(uniform(key, 0) or 0.5)


def as_events(names: Sequence[str], paths: Sequence[np.ndarray], ids: pd.Index) -> pd.DataFrame:
    """Walks as a repost log in order of time. Each is spread evenly over the same seven weeks."""
    hops = [np.flatnonzero(path[1:] != path[:-1]) for path in paths]
    walks = list(zip(paths, hops, strict=True))
    nothing = np.empty(0, np.int32)
    senders = np.concatenate([nothing, *(path[hop] for path, hop in walks)])
    receivers = np.concatenate([nothing, *(path[hop + 1] for path, hop in walks)])
    elapsed = np.concatenate([nothing, *((hop + 1) / len(path) for path, hop in walks)])
    hashtags = np.repeat(np.arange(len(hops)), [len(hop) for hop in hops])
    order = np.argsort(elapsed, kind="stable")
    micros = np.rint(elapsed[order] * LOG_SPAN.total_seconds() * 1e6).astype("timedelta64[us]")
    ids = ids if ids.dtype == np.int64 else ids.map(str).astype("str")
    events = pd.DataFrame(
        {
            "sender": ids[senders[order]],
            "receiver": ids[receivers[order]],
            "time": LOG_START + pd.TimedeltaIndex(micros),
            "hashtags": pd.Index(names, dtype="str")[hashtags[order]],
        }
    )
    events.attrs["notes"] = (f"Simulated {len(events):,} reposts of {len(paths):,} hashtags.",)
    return events
