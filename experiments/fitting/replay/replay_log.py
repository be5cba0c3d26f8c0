"""A log that is to be replayed: its users, its ticks, and the scenarios that can act on it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from wellworn.environments.errors import InputError
from wellworn.environments.first_adoptions import FirstAdoptions
from wellworn.environments.interventions.timing import StoryClock
from wellworn.environments.network.ids import locate
from wellworn.environments.network.network import Network
from wellworn.environments.period import MICROSECOND, duration, microseconds
from wellworn.environments.settings.learned_cascade import tick_time
from wellworn.experiments.defaults import STEP
from wellworn.experiments.explanations import Doubt
from wellworn.experiments.fitting.replay.replay_scenarios import STRIKES, Scenario, Strikes
from wellworn.experiments.phrases import counted, dated
from wellworn.experiments.simulation.whatif import BASELINE
from wellworn.experiments.story_log import StoryLog


class ReplayLog:
    """A log beside a fit, which need not have been made from it.

    Attributes:
        adoptions: The log's, less those whose dates are stray and too early.
        network: The fit's users, and then the log's others.
        people: By row, the user's position in ``network``.
        starts: By story, its first tick.
        end: The log's last tick, but for stray dates. Nothing is drawn past it.
    """

    def __init__(self, log: StoryLog, fit: Any, rng: int) -> None:
        self.fit = log.fit(None) if fit is None else fit
        self.spread, self.rng = log.spread(self.fit, None), rng
        self.adoptions, self.doubts = _without_early_strays(log)
        ids, known, tick = log.adoptions.ids, self.spread.network, self.spread.tick // MICROSECOND
        positions = locate(known.ids, ids)
        if (positions < 0).all():
            self.doubts.append(
                Doubt("The fit knows no user of this log, so all count as newcomers.")
            )
        self.network = _with_strangers(known, ids[positions < 0])
        positions[positions < 0] = np.arange(known.n_users, self.network.n_users)
        self.people, self.ticks = positions[self.adoptions.users], self.adoptions.times // tick
        self.starts = self.ticks[self.adoptions.bounds[:-1]]
        self.end = microseconds(log.period.end) // tick

    def clock(self, first_tick: int) -> StoryClock:
        """That of a story which begins then. A step is as long as in the fit's ``cascade``."""
        step = duration("step", self.fit.cascade.step if hasattr(self.fit, "cascade") else STEP)
        tick = self.spread.tick
        return StoryClock(
            tick_time(self.spread, first_tick), tick, tick * max(round(step / tick), 1)
        )

    def scenarios(
        self, named: Any, stories: np.ndarray, flagged: np.ndarray | None = None
    ) -> dict[str, Scenario]:
        """Check interventions on these stories. The ``flagged`` ones, or all, give strikes."""
        if not isinstance(named, Mapping) or not all(isinstance(name, str) for name in named):
            raise InputError("scenarios must map names to interventions: {'ban': BlockUsers([7])}")
        if BASELINE in named:
            raise InputError(f"a scenario cannot be named {BASELINE!r}: that is the log itself")
        starts, strikes, found = self.starts[stories], None, {}
        if STRIKES not in self.network.given_columns:
            rows = self.ticks < starts.max()
            rows &= True if flagged is None else flagged[self.adoptions.stories]
            strikes = Strikes(self.people[rows], self.ticks[rows], self.network.n_users)
        stage = self.network, self.clock(int(starts.min())), strikes, self.rng, len(stories) > 1
        for name, each in named.items():
            try:
                found[name] = Scenario(each, *stage)
            except InputError as error:
                raise InputError(f"scenario {name!r}: {error}") from None
        return found


def _without_early_strays(log: StoryLog) -> tuple[FirstAdoptions, list[str]]:
    """They would move a story's start, from which interventions count. No story is left empty."""
    adoptions, start = log.adoptions, microseconds(log.period.start)
    goes_on = adoptions.times[adoptions.bounds[1:] - 1] >= start
    if not (strays := (adoptions.times < start) & goes_on[adoptions.stories]).any():
        return adoptions, []
    count, first = counted(strays.sum(), "share"), dated(log.period.start)
    doubt = Doubt(f"It leaves out {count} with a stray date, before the log begins on {first}.")
    return adoptions.without(strays), [doubt]


def _with_strangers(network: Network, ids: pd.Index) -> Network:
    """``network``, and after its users these others, so that interventions can name them too."""
    if ids.empty:
        return network
    labels, rows = dict(network.given_labels), np.arange(network.n_users + len(ids))
    if "is_core" in labels:
        labels["is_core"] = np.pad(network.is_core, (0, len(ids)))
    if "community" in labels:
        labels["community"] = np.r_[network.community_codes, -1 - np.arange(len(ids))]
    own = pa.array(rows, mask=rows >= network.n_users)
    return replace(
        network,
        ids=network.ids.append(ids),
        indptr=np.pad(network.indptr, (0, len(ids)), "edge"),
        given_labels=labels,
        given_columns={name: each.take(own) for name, each in network.given_columns.items()},
    )
