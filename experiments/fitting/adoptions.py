"""A repost log as cascades: who first appears with each hashtag or story, and at which step."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from wellworn.environments.first_adoptions import FirstAdoptions
from wellworn.environments.network.network import Network
from wellworn.environments.period import MICROSECOND, Period, microseconds
from wellworn.environments.reposts import Noun, choose_hashtags, noun_of
from wellworn.experiments.fitting.spread.source import in_network


@dataclass(frozen=True)
class Adoptions:
    """Cascade ``c`` has the rows ``bounds[c]:bounds[c + 1]``, in order of step.

    Steps are ticks of the UTC clock. A cascade's step 0 is the one in which its hashtag is first
    seen, or the last before the evidence starts, and whoever has adopted by then is a seed.

    Attributes:
        users: Positions in ``network``.
        horizons: By cascade, the last step observed.
        origins: By cascade, the number of its step 0, counted from 1970.
        strangers: The adoptions after step 0 that are left out, being by users not in ``network``.
        period: When the log was observed. Its strays are those that the user's own ``start`` and
            ``end`` did not overrule.
        well_mixed: Whether no link is known, so that ``network`` is only a list of users.
    """

    network: Network
    step: pd.Timedelta
    hashtags: pd.Index
    bounds: np.ndarray
    users: np.ndarray
    steps: np.ndarray
    horizons: np.ndarray
    origins: np.ndarray
    strangers: int
    period: Period
    well_mixed: bool

    @property
    def noun(self) -> Noun:
        """Whether the cascades are hashtags or stories."""
        return noun_of(self.hashtags)

    @cached_property
    def cascades(self) -> np.ndarray:
        """The cascade of each row."""
        return np.repeat(np.arange(len(self.hashtags)), np.diff(self.bounds))

    def sizes(self, steps: np.ndarray) -> np.ndarray:
        """Each cascade's adopters up to its one of ``steps``, seeds included."""
        so_far = self.steps <= steps[self.cascades]
        return np.bincount(self.cascades[so_far], minlength=len(self.hashtags))

    def of(self, cascade: int) -> tuple[np.ndarray, np.ndarray]:
        """One cascade's users and steps."""
        rows = slice(*self.bounds[cascade : cascade + 2])
        return self.users[rows], self.steps[rows]


def find_adoptions(
    network: Network | None,
    log: FirstAdoptions,
    step: pd.Timedelta,
    period: Period,
    top: int | Iterable[Any] | None = None,
    start: pd.Timestamp | None = None,
) -> Adoptions:
    """Each user's first appearance, in either role, with each hashtag.

    Whoever appears before ``start``, which is on a tick, or before ``period`` is a seed. Whoever
    appears after ``period`` has not adopted. With no ``network``, the log's users are a
    well-mixed crowd.
    """
    well_mixed = network is None
    network = Network.from_links(users=log.ids) if network is None else network
    names, cascades, users = log.names, log.stories, in_network(network, log.ids)[log.users]
    chosen = np.sort(choose_hashtags(names, len(names) if top is None else top))
    place = np.full(len(names), -1)
    place[chosen] = np.arange(len(chosen))
    last = _tick(period.end, step)
    ticks = log.times // (step // MICROSECOND)
    kept = (place[cascades] >= 0) & (ticks <= last)
    cascades, users, ticks = place[cascades[kept]], users[kept], ticks[kept]
    origins = np.full(len(chosen), last)
    np.minimum.at(origins, cascades, ticks)
    origins = origins.clip(
        min=_tick(period.start, step) if start is None else _tick(start, step) - 1
    )
    steps = ticks - origins[cascades]
    inside = np.flatnonzero(users >= 0)
    inside = inside[np.argsort(cascades[inside], kind="stable")]
    return Adoptions(
        network,
        step,
        names[chosen],
        np.searchsorted(cascades[inside], np.arange(len(chosen) + 1)),
        users[inside],
        steps[inside],
        last - origins,
        origins,
        int(np.count_nonzero(steps[users < 0] > 0)),
        period,
        well_mixed,
    )


def _tick(time: pd.Timestamp, step: pd.Timedelta) -> int:
    return microseconds(time) // (step // MICROSECOND)
