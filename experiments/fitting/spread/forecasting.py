"""How far a story goes: the spread simulated on from its rows, and put right by its own record."""

from typing import Any

import numpy as np

from wellworn.environments.first_adoptions import FirstAdoptions
from wellworn.environments.period import MICROSECOND
from wellworn.experiments.fitting.hazards import Rows
from wellworn.experiments.fitting.replay.replay_scenarios import STRIKES
from wellworn.experiments.fitting.spread.appeal import draw_appeals
from wellworn.experiments.fitting.spread.so_far import Reader
from wellworn.experiments.fitting.spread.source import as_rows
from wellworn.experiments.simulation.continuing import continue_story

LATEST, ALIKE = 200, 3.0  # stories; and by how many doublings their size may differ
PARTS = (0.5, 0.25, 0.1)
ANALOGUE_RUNS = 32
RIDGE, CAUTION = 30.0, 3.0  # on the slopes; and stories' worth of belief in no correction


def counts_so_far(ages: np.ndarray, seen: int) -> np.ndarray:
    """log₂(1 + x) of a story's adopters by age ``seen``, and of those in its last ``PARTS``."""
    earlier = ages.searchsorted([seen * (1 - part) for part in PARTS], side="right")
    return np.log2(1 + ages.searchsorted(seen, side="right") - np.r_[0, earlier])


def further(ages: np.ndarray, seen: int, ahead: int) -> int:
    """A story's adopters in the ``ahead`` ticks after age ``seen``."""
    return int(np.diff(ages.searchsorted([seen, seen + ahead], side="right"))[0])


class Forecaster:
    """Continues stories under a spread that was learned from ``log``."""

    def __init__(self, reader: Reader, log: FirstAdoptions) -> None:
        self.reader, self.spread, self.log = reader, reader.spread, log
        self.tick = self.spread.tick // MICROSECOND
        ticks = log.times // self.tick
        born = ticks[log.bounds[:-1]]
        self._ages, self._room = ticks - born[log.stories], ticks.max() - born
        self.largest = int(np.diff(log.bounds).max())
        self._records: dict[tuple[int, int, int], np.ndarray] = {}

    def runs(self, story: Rows, now: int, ticks: Any, count: int, rng: int, **options: Any) -> Any:
        """By run, the further adopters by each of ``ticks``. The story is known up to ``now``."""
        known = story.ticks.searchsorted(now, side="right")
        story = Rows(np.array([0, known]), *(column[:known] for column in story[1:]))
        appeal = self.reader.read(story, story.ticks[0], now).appeal
        appeals = draw_appeals(appeal, count, np.random.default_rng(rng))[0]
        past = story.users, story.ticks, now
        return continue_story(self.spread, *past, ticks, appeals, rng=rng, **options) - known

    def strikes(self, time: int) -> dict[str, np.ndarray]:
        """The column of the stories that each user had shared before ``time``, if none is given."""
        network, sharers = self.spread.network, self.log.users[self.log.times < time]
        if STRIKES in network.given_columns:
            return {}
        return {STRIKES: np.bincount(sharers, minlength=network.n_users)}

    def correction(self, story: Rows, now: int, later: np.ndarray, ahead: int) -> tuple[float, int]:
        """What to multiply the runs' ``later`` adopters by, and how many stories say so.

        Logs drift, and many hold only the stories that grew. The spread cannot know that, but its
        record does: it forecasts the latest stories that were of a like size at this age, and a
        ridge regression of its errors on their early counts gives the error to expect here.
        """
        seen, log = int(now - story.ticks[0]), self.log
        own = np.r_[np.log2(1 + later).mean(), counts_so_far(story.ticks - story.ticks[0], seen)]
        ages = np.minimum(seen, self._room - ahead)  # a little younger, if the log ends too soon
        so_far = log.stories[self._ages <= ages[log.stories]]
        sizes = np.bincount(so_far, minlength=len(log.names))
        alike = (abs(np.log2(1 + sizes) - own[1]) <= ALIKE) & (2 * ages >= seen)
        analogues = np.flatnonzero(alike)[-LATEST:].tolist()
        if not analogues:
            return 1.0, 0
        records = np.array([self._record(each, int(ages[each]), ahead) for each in analogues])
        design = np.c_[np.ones(len(records)), records[:, 1:] - own]
        penalty = np.diag(np.r_[CAUTION, np.full(len(own), RIDGE)])
        error = np.linalg.solve(design.T @ design + penalty, design.T @ records[:, 0])[0]
        return 2.0**error, len(analogues)

    def _record(self, position: int, seen: int, ahead: int) -> np.ndarray:
        """For one of the log's own stories: the error, the forecast and the early counts."""
        if (key := (position, seen, ahead)) not in self._records:
            one = self.log.only(position)
            story = as_rows(one, one.users, self.tick)
            ages, now = story.ticks - story.ticks[0], story.ticks[0] + seen
            truth = further(ages, seen, ahead)
            options = {"threads": 1, "most": 30 * (truth + 100)}
            later = self.runs(story, now, [now + ahead], ANALOGUE_RUNS, position, **options)
            guess = np.log2(1 + later).mean()
            self._records[key] = np.r_[np.log2(1 + truth) - guess, guess, counts_so_far(ages, seen)]
        return self._records[key]
