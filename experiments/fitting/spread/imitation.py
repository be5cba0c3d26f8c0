"""A log's later part as a spread would have it: the same stories, from the same beginnings."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wellworn.agents.engine.learned.chorus import make_past
from wellworn.agents.engine.learned.stories import NOBODY
from wellworn.agents.rules.overlap import Footprint, footprint
from wellworn.environments.first_adoptions import FirstAdoptions
from wellworn.environments.network.ids import locate
from wellworn.environments.period import MICROSECOND
from wellworn.environments.settings.build_voices import voices_of
from wellworn.environments.settings.learned_plans import (
    LearnedPlans,
    Runner,
    new_story,
)
from wellworn.environments.settings.learned_spread import LearnedSpread
from wellworn.experiments.fitting.spread.appeal import draw_appeals
from wellworn.experiments.fitting.spread.so_far import Reader
from wellworn.experiments.fitting.spread.source import as_rows, known_or_new
from wellworn.experiments.trees import HOUR, Trees


class Sequel(NamedTuple):
    """What followed the known rows of one story. Users go by their position in the whole log."""

    times: np.ndarray
    users: np.ndarray  # one past the log's last for any newcomer
    senders: np.ndarray  # or -1
    parents: np.ndarray  # the sender's place here, from 1; 0 for a known row; or -1
    ran_away: bool = False

    @classmethod
    def real(cls, story: FirstAdoptions, known: int) -> "Sequel":
        """The log's own rows, after the first ``known``."""
        parents = story.parents[known:]
        senders = np.where(parents < 0, -1, story.users[parents])
        places = np.where(parents < 0, -1, (parents - known + 1).clip(min=0))
        return cls(story.times[known:], story.users[known:], senders, places)

    @property
    def links(self) -> Footprint:
        """Who took it from whom."""
        return footprint(self.senders[self.senders >= 0], self.users[self.senders >= 0])

    def shape(self, story: FirstAdoptions, known: int, tick: int, end: int) -> list[float]:
        """Size, hours and depth. The known rows are one origin; a runaway lasts to the ``end``."""
        start = story.times[0]
        last = end if self.ran_away else self.times.max(initial=start)
        rows = {"users": np.r_[0, self.users], "parents": np.r_[-1, self.parents]}
        trees = Trees(replace(story, bounds=np.array([0, len(self.users) + 1]), **rows))
        hours = (last // tick - start // tick) * tick / HOUR
        return [known + len(self.users), hours, int(trees.depths.max())]


class Imitator:
    """Continues the stories of ``log`` under a spread, up to the time ``end``.

    A run is stopped at ``most`` further adopters.
    """

    def __init__(self, spread: LearnedSpread, log: FirstAdoptions, end: int, most: int) -> None:
        self._spread, self._voices, self._reader = spread, voices_of(spread), Reader(spread)
        self._tick, self._end, self._most = spread.tick // MICROSECOND, end, most
        self._inwards = known_or_new(spread.network.ids, log.ids)
        self._outwards = np.r_[locate(log.ids, spread.network.ids), len(log.ids), -1]

    def sequels(self, past: FirstAdoptions, now: int, runs: int, rng: int) -> list[Sequel]:
        """Some runs of one story, of which ``past`` has all the rows through the tick ``now``."""
        spread, rows = self._spread, as_rows(past, self._inwards[past.users], self._tick)
        origin, random = int(rows.ticks[0]), np.random.default_rng(rng)
        appeals = draw_appeals(self._reader.read(rows, origin, now).appeal, runs, random)[0]
        users, ages = rows.users.astype(np.int64), rows.ticks - origin
        said = make_past(self._voices, users, ages, origin, now - origin)
        horizon = self._end // self._tick - origin
        story = new_story(spread.network, horizon, np.empty(0), 0, said, self._most)
        plans = LearnedPlans(spread.network, self._voices, story, rng, origin, appeals)
        return list(self._made(plans, runs))

    def _made(self, plans: LearnedPlans, runs: int) -> Iterator[Sequel]:
        for batch in Runner(plans).batches(0, runs):
            for run in np.split(batch.adoptions, batch.ends[:-1]):
                senders = self._outwards[run["sender"]]
                places = np.where(run["parent"] == NOBODY, 0, run["parent"] + 1)
                times, users = (plans.origin + run["age"]) * self._tick, self._outwards[run["user"]]
                parents = np.where(senders < 0, -1, places)
                yield Sequel(times, users, senders, parents, len(run) >= self._most)
