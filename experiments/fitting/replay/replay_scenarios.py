"""A scenario's interventions, checked for a replay and set out as a timetable."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from wellworn.agents.engine.learned.replay_timetable import DATE, STORY, Timetable
from wellworn.agents.rules.waiting import NEVER
from wellworn.environments.errors import InputError
from wellworn.environments.interventions.acts import Correcting, Linking, Removal, Seeding
from wellworn.environments.interventions.interventions import Intervention, as_interventions
from wellworn.environments.interventions.policies import StrikeBan
from wellworn.environments.interventions.timing import StoryClock, read_time
from wellworn.environments.interventions.world import World, Worlds
from wellworn.environments.network.network import Network
from wellworn.environments.settings.build_restraints import make_restraints

STRIKES = "strikes"


class Strikes:
    """When each user shared each flagged story. A story knows only of those before it began."""

    def __init__(self, people: np.ndarray, ticks: np.ndarray, n_users: int) -> None:
        self.counts = np.bincount(people, minlength=n_users)
        self._ticks = ticks[np.lexsort((ticks, people))]
        self._firsts = self.counts.cumsum() - self.counts

    def ticks_of(self, strike: int, users: np.ndarray) -> np.ndarray:
        """When each of these users, who have so many, got this strike."""
        return self._ticks[self._firsts[users] + strike - 1]


class Scenario:
    """Interventions on the stories of a log.

    Args:
        interventions: Their lengths of time count from the start of each story.
        network: All users, known to the spread or not.
        clock: That of the first story.
        strikes: The log's, or None if the network has its own column of them.
        is_shared: Whether there are several stories.
    """

    def __init__(
        self,
        interventions: Intervention | Iterable[Intervention],
        network: Network,
        clock: StoryClock,
        strikes: Strikes | None,
        rng: int,
        is_shared: bool,
    ) -> None:
        self.network, self._strikes, self._is_shared = network, strikes, is_shared
        self._origin = (clock.start - pd.Timestamp(0, tz="UTC")) // clock.tick
        columns = {} if strikes is None else {STRIKES: strikes.counts}
        acting = Worlds(network, rng=rng, any_pair=True, clock=clock, columns=columns)
        interventions = as_interventions(interventions)
        self._dated = [self._is_dated(each) for each in interventions]
        self.worlds = [acting.act(each) for each in interventions]
        for world in self.worlds:
            if any(world.of(kind) for kind in (Seeding, Linking, Correcting)):
                raise InputError(
                    f"{type(world.intervention).__name__} starts spread that the log did not see, "
                    "and a replay can only hinder what it saw: try it in a forecast, or in compare"
                )
        self.varies = any(world.samples for world in self.worlds)
        self._first = self._make(self.worlds)
        self.n_acts = len(self._first.anchors)

    def timetable(self, run: int) -> Timetable:
        """A fresh one for this run and, unless the scenario ``varies``, for any other."""
        table = self._make([w.in_run(run) for w in self.worlds]) if self.varies else self._first
        shared = table.restraints
        own = shared._replace(acts=shared.acts.copy(), pair_acts=shared.pair_acts.copy())
        return table._replace(restraints=own, waiting=table.waiting.copy())

    def _make(self, worlds: list[World]) -> Timetable:
        restraints, anchors, triggers = make_restraints(self.network, worlds), list[int](), []
        acts, strikes = restraints.acts, [np.empty((0, 3), np.int64)]
        for world, is_dated in zip(worlds, self._dated, strict=True):
            if world.trigger:
                triggers.append(world.trigger)
            ban = world.intervention
            if (
                self._strikes
                and isinstance(ban, StrikeBan)
                and ban.column == STRIKES
                and world.acts
            ):
                listings = np.flatnonzero(restraints.pair_acts == len(anchors))
                users = np.minimum(*np.divmod(restraints.pairs[listings], self.network.n_users + 3))
                ticks = self._strikes.ticks_of(ban.strikes, users)
                strikes.append(np.column_stack([ticks, listings, restraints.pair_acts[listings]]))
                restraints.pair_acts[listings] = len(acts)  # an act that never holds
            anchor = len(triggers) - 1 if world.trigger else DATE if is_dated else STORY
            anchors += [anchor] * len(world.acts)
        dated = self._origin * (np.array(anchors, np.int64) == DATE)
        final = [isinstance(a, Removal) and a.until == NEVER for w in worlds for a in w.acts]
        listed = np.concatenate(strikes)
        return Timetable(
            restraints._replace(acts=np.append(acts, np.zeros(1, acts.dtype))),
            acts["start"] + dated,
            np.minimum(acts["end"] + dated, NEVER),
            np.array(anchors, np.int64),
            np.array(final, bool),
            np.array(triggers, np.int64).reshape(-1, 2),
            np.ones(len(triggers), bool),
            listed[listed[:, 0].argsort()],
        )

    def _is_dated(self, intervention: Intervention) -> bool:
        times = (getattr(intervention, name) for name in ("at", "until"))
        kinds = {isinstance(read_time("at", t), pd.Timestamp) for t in times if t is not None}
        if self._is_shared and len(kinds) > 1:
            raise InputError(
                f"{intervention!r} mixes a date with a time since each story began: over several "
                "stories, give at and until as two dates or as two lengths of time"
            )
        return kinds == {True}
