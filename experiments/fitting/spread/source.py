"""What a spread is learned from: a log, perhaps a network, and the time scales that they show."""

from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from wellworn.agents.rules.audiences import Clock
from wellworn.environments.errors import InputError, TooThinError
from wellworn.environments.first_adoptions import FirstAdoptions
from wellworn.environments.network.ids import encode, locate
from wellworn.environments.network.network import Network
from wellworn.environments.period import Period, microseconds
from wellworn.experiments.fitting.hazards import Rows
from wellworn.experiments.fitting.spread import scales
from wellworn.experiments.fitting.spread.habits import Habits, Kind
from wellworn.experiments.fitting.spread.links import link_kinds


class Options(NamedTuple):
    """``fit_spread``'s own arguments. ``tick`` is in microseconds, or None to go by the log."""

    network: Network | None
    tick: int | None
    camps: int | None
    rng: int


class Source:
    """A log in a form that depends on its rows alone, so that cutting it forgets all the rest.

    Attributes:
        log: Its stories in order of their start, without stray dates. The ``ids`` are those of
            its adopters and of the network's users.
        period: When it was observed.
        tick: In microseconds.
        listed: What ``listed_together`` gives for these rows.
        places: The positions of the network's users.
        earlier: The latest fits to its earlier parts, by their number of rows.
    """

    def __init__(
        self,
        log: FirstAdoptions,
        listed: np.ndarray,
        options: Options,
        period: Period | None = None,
        threads: int | None = None,
    ) -> None:
        self.options, self.given, self.threads = options, options.network, threads
        if not len(log.times):
            raise TooThinError("the log has no rows to learn a spread from")
        self.period = period = period or Period.of(
            pd.Series(pd.to_datetime(log.times, unit="us", utc=True))
        )
        if period.before or period.after:
            log = log.since(microseconds(period.start)).before(microseconds(period.end) + 1)
        by_name = pd.factorize(log.names, sort=True)[0]
        log = log.only(np.lexsort((by_name, log.times[log.bounds[:-1]])))
        ids, moved, self.places = _own_ids(log, self.given)
        self.log = replace(log, ids=ids, users=moved[log.users])
        listed = np.array([*moved[listed[:2]], listed[2]], np.int64)
        within = (listed[2] >= log.times.min()) & (listed[2] <= log.times.max())
        self.listed = listed[:, within & (listed[:2] >= 0).all(axis=0)]
        self.tick = options.tick or scales.finest_tick(log.times)
        self.earlier: dict[int, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"earlier": {}}

    @cached_property
    def ticks(self) -> np.ndarray:
        """The tick of each of the log's rows."""
        return self.log.times // self.tick

    @cached_property
    def ages(self) -> np.ndarray:
        """The ticks from its story's start to each row."""
        return self.ticks - self.ticks[self.log.bounds[:-1]][self.log.stories]

    @property
    def longest_age(self) -> int:
        """The ticks that the log spans."""
        return int(np.ptp(self.ticks)) + 1

    @cached_property
    def scales(self) -> tuple[np.ndarray, np.ndarray, Clock]:
        """The fades, the epochs and the daily clock."""
        gaps, noun = scales.waits(self.log, self.ticks), self.log.noun
        if len(gaps) < scales.FEWEST_WAITS:
            raise TooThinError(
                f"the log is too thin to learn a spread from: a {noun.one} must gain an adopter "
                f"later than its last at least {scales.FEWEST_WAITS} times, and here the count is "
                f"{len(gaps):,}"
            )
        span = self.longest_age
        clock = scales.daily_clock(self.log.times, self.tick)
        is_fine = self.given is not None or bool((self.log.parents >= 0).any())
        fades = scales.choose_fades(gaps, span, is_fine=is_fine)
        return fades, scales.choose_epochs(gaps, self.ages), clock

    def habits(self, tick: int) -> tuple[Habits, list[Kind]]:
        """What the rows before ``tick`` show, and the kinds of audience that they make."""
        now = tick * self.tick
        return self.habits_in(self.log.before(now), now, self.options.camps)

    def habits_in(self, past: FirstAdoptions, now: int, camps: Any) -> tuple[Habits, list[Kind]]:
        """Likewise for any of its rows. The arguments are those of ``Habits``."""
        listed = np.zeros(len(self.log.ids), bool)
        listed[self.places] = True
        habits = Habits(past, now, listed, camps)
        if self.given is None:
            return habits, habits.kinds()
        followers = np.bincount(self.places, np.diff(self.given.indptr), len(listed))
        links = link_kinds(self.given, self.places, habits.activity)
        return habits, habits.kinds(followers) + links


def as_rows(log: FirstAdoptions, positions: np.ndarray, tick: int) -> Rows:
    """Stories as a spread sees them, in which the log's users have these ``positions``."""
    return Rows(log.bounds, positions.astype(np.int32), log.times // tick, log.parents)


def known_or_new(known: pd.Index, ids: pd.Index, counted: np.ndarray | None = None) -> np.ndarray:
    """Each id's position among the n ``known``; n for a newcomer, or for one not ``counted``."""
    found = locate(known, ids)
    is_new = found < 0 if counted is None else (found < 0) | ~counted[found]
    return np.where(is_new, len(known), found).astype(np.int32)


def in_network(network: Network, ids: pd.Index) -> np.ndarray:
    """The position of each of a log's users, or -1. A network that has none of them is refused."""
    found = locate(network.ids, ids)
    if (found < 0).all():
        raise InputError(
            f"no user of the log is in the network: the log has ids such as {ids.tolist()[0]!r}, "
            f"the network such as {network.ids.tolist()[0]!r}"
        )
    return found


def _own_ids(
    log: FirstAdoptions, network: Network | None
) -> tuple[pd.Index, np.ndarray, np.ndarray]:
    """The adopters' and the network's ids; then where the log's went, or -1, and the network's."""
    present = np.bincount(log.users, minlength=len(log.ids)) > 0
    ids, moved = log.ids[present], np.where(present, present.cumsum() - 1, -1).astype(np.int32)
    if network is None:
        return ids, moved, np.empty(0, np.int64)
    found = locate(network.ids, ids)
    is_stranger = found < 0
    union, (places, strangers) = encode(network.ids, ids[is_stranger])
    found[~is_stranger], found[is_stranger] = places[found[~is_stranger]], strangers
    moved[present] = found
    return union, moved, places
