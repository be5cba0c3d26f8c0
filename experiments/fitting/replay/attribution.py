"""A log's stories as a learned spread sees them, and the senders that it infers for them."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar

from wellworn.agents.engine.learned.attribution import likeliest_senders
from wellworn.agents.engine.learned.hearing import Story, Terms
from wellworn.environments.errors import MAX_STEP
from wellworn.environments.first_adoptions import FirstAdoptions
from wellworn.environments.period import MICROSECOND
from wellworn.environments.settings.learned_spread import CROWD, OUTSIDE, ROUTE, LearnedSpread
from wellworn.experiments.fitting.spread.held_out import held_out
from wellworn.experiments.fitting.spread.so_far import Reader
from wellworn.experiments.fitting.spread.source import known_or_new

FOLDS = 2
WAYS = (ROUTE, CROWD, OUTSIDE)
SAMPLE_ROWS = 3000  # that tell how often the log records a sender


class Senders(NamedTuple):
    """By row of a story: who likeliest passed it on.

    Attributes:
        rows: That sender's row, or -1 if no earlier adopter could have been heard.
        probabilities: Their share of the hazard: 1 if the log records them, and 0 for nobody.
        ways: A column for each of ``WAYS``: the shares of the hazard, which add up to 1. A story's
            first posts come from outside. A recorded sender's are those of their own hazard, or
            all by route if the spread gives them none.
    """

    rows: np.ndarray
    probabilities: np.ndarray
    ways: pd.DataFrame


class Attribution:
    """The stories of ``log`` under a spread. For a fit, :func:`attributions` makes them.

    Args:
        spread: The model.
        log: It need not be the one that the model was learned from.
        stories: The positions of those that it is for; by default all.
        known: By user of the spread, whether it knows them or takes them for a newcomer.
    """

    def __init__(
        self,
        spread: LearnedSpread,
        log: FirstAdoptions,
        stories: np.ndarray | None = None,
        known: np.ndarray | None = None,
    ) -> None:
        self.spread, self.log, self.reader = spread, log, Reader(spread)
        self.stories = np.arange(len(log.names)) if stories is None else stories
        self.users = known_or_new(spread.network.ids, log.ids, known)[log.users]
        self.ticks = log.times // (spread.tick // MICROSECOND)
        self.used = np.nonzero((spread.weights > 0) | (spread.draws > 0).any(axis=0))
        self.ways = np.array([WAYS.index(way) for way in spread.ways])[self.used[0]]

    def story(self, position: int) -> Story:
        """One story: users by the spread's positions, ticks, and recorded parents."""
        return self.columns(slice(*self.log.bounds[position : position + 2]))

    def rows_of(self, stories: np.ndarray, most: int = MAX_STEP) -> tuple[np.ndarray, np.ndarray]:
        """Where each of these stories begins and the last ends, among their rows; and those."""
        starts = self.log.bounds[stories]
        sizes = (self.log.bounds[stories + 1] - starts).clip(max=most)
        bounds = np.r_[0, sizes.cumsum()]
        return bounds, np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], sizes)

    def columns(self, rows: np.ndarray | slice) -> Story:
        """Any rows, as :meth:`story` gives them."""
        return Story(self.users[rows], self.ticks[rows], self.log.parents[rows])

    @cached_property
    def terms(self) -> Terms:
        """The spread for the kernels. Each thread needs its own ``slots``."""
        return self._plain_terms._replace(unrecorded=self._unrecorded())

    def _unrecorded(self) -> float:
        """The likeliest chance that the log names no sender for what a user caused.

        Where senders are mostly recorded, a row without one more likely came from outside.
        """
        log, weights = self.log, self.spread.weights[self.used]
        if (log.parents < 0).all():
            return 1.0
        stories = self.stories[:: np.diff(log.bounds)[self.stories].sum() // SAMPLE_ROWS + 1]
        bounds, rows = self.rows_of(stories, SAMPLE_ROWS)
        sample, weighing = self.columns(rows), (weights, self.ways, len(WAYS))
        ways = likeliest_senders(self._plain_terms, bounds, sample, *weighing, only_ways=True)[2]
        is_later = sample.ticks > sample.ticks[bounds[:-1]].repeat(np.diff(bounds))
        recorded, shares = np.sum(sample.parents >= 0), ways[is_later & (sample.parents < 0), -1]

        def loss(chance: float) -> float:
            return -recorded * np.log1p(-chance) - np.log(shares + chance * (1 - shares)).sum()

        return float(minimize_scalar(loss, bounds=(0, 1)).x)

    @cached_property
    def _plain_terms(self) -> Terms:
        spread, by, (kinds, exponents, fades) = self.spread, self.spread.audiences, self.used
        ears, starts = (
            self.reader.walker.ears,
            np.searchsorted(kinds, np.arange(len(spread.kinds) + 1)),
        )
        said = np.r_[0, np.diff(starts)[by.kinds][by.spoken_to].cumsum()]
        return Terms(
            by,
            spread.clock,
            MAX_STEP if spread.attempts is None else spread.attempts,
            1.0,
            starts,
            spread.crowding[exponents].astype(float),
            spread.fades[fades].astype(float),
            ears.starts,
            ears.audiences,
            ears.heeds,
            np.diff(said[by.speaker_starts]),
            np.full(len(by.kinds), -1, np.int32),
        )

    def senders(self, position: int) -> Senders:
        """The likeliest sender of each adopter of one story. A recorded sender is the sender."""
        story, weighing = (
            self.story(position),
            (self.spread.weights[self.used], self.ways, len(WAYS)),
        )
        bounds = np.array([0, len(story.users)])
        rows, chances, shares = likeliest_senders(self.terms, bounds, story, *weighing)
        return Senders(rows, chances, pd.DataFrame(shares, columns=WAYS))


def attributions(fit: Any, log: FirstAdoptions, stories: np.ndarray) -> list[Attribution]:
    """Share out ``stories``, so that each is seen through habits that were counted without it.

    ``fit`` is a ``SpreadFit``. A bare spread, or a cascade with one, has no log and stays as it is.
    """
    if not hasattr(fit, "source"):
        return [Attribution(getattr(fit, "spread", fit), log, stories)]
    found = []
    for fold in range(min(FOLDS, len(stories))):
        spread, known = held_out(fit, log.only(stories[fold::FOLDS]))
        found.append(Attribution(spread, log, stories[fold::FOLDS], known))
    return found
