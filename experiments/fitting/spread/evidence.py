"""A log's evidence for each term of a spread, with every habit counted before it is tested.

The log is cut into periods. In each, the audiences are those that the earlier rows make, and
whoever those rows lack is a newcomer. So no adoption helps to explain itself, not even through
another hashtag of the same post, and a weight says what a habit is worth for what comes later.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from wellworn.environments.first_adoptions import FirstAdoptions
from wellworn.environments.settings.learned_spread import CROWD
from wellworn.experiments.fitting.hazards import Sums, Walker
from wellworn.experiments.fitting.levels import Terms
from wellworn.experiments.fitting.spread.habits import CROWDING, join
from wellworn.experiments.fitting.spread.source import Source, as_rows

PERIODS = (0.4, 0.55, 0.7, 0.85)  # where each begins, as a share of the adoptions
EARLY_PERIODS = (0.0, 0.1, 0.2)  # needed too if few stories begin later, or the log is small
FEW_STORIES, FEW_ADOPTIONS = 20, 2000
MOST_STORIES, MOST_ADOPTIONS = 2000, 40_000  # past these, the weights are learned from a sample
# Newcomers are an endless crowd, each of whom meets next to no hazard; a billion is as good.
ONE_NEWCOMER = 1e-9


def periods(source: Source) -> np.ndarray:
    """The tick at which each begins, and the one after the last."""
    ticks = source.ticks
    late = np.count_nonzero(ticks[source.log.bounds[:-1]] >= np.quantile(ticks, PERIODS[0]))
    shares = PERIODS + EARLY_PERIODS * bool(late < FEW_STORIES or len(ticks) < FEW_ADOPTIONS)
    starts = np.quantile(ticks, shares, method="lower")
    return np.unique(np.r_[starts, ticks.max() + 1])


class Evidence:
    """The hazards that a sample of the log met, term by term. A *cell* is a story in an epoch.

    Attributes:
        stories: The stories of the sample, each standing for its one of ``story_weights``.
        counts: By story and epoch, its adoptions.
        cells: For each sampled adoption, its cell; it stands for its one of ``shares`` there.
        marks: They are in three parts: those whose sender is unclear, those whose sender is
            recorded and earlier, and those who have none.
        met: Its hazards: from that sender if there is one, and else from everybody.
        failed: By cell, the hazards that came to nothing.
        used: Which of the weights have a term.
    """

    def __init__(self, source: Source, advance: Callable[[int], None]) -> None:
        (fades, epochs, clock), cuts = source.scales, periods(source)
        self._random = np.random.default_rng(source.options.rng)
        self.stories = log = self._sample_stories(source, cuts[0])
        ticks = log.times // source.tick
        ages = ticks - ticks[log.bounds[:-1]][log.stories]
        cells = log.stories * len(epochs) + epochs.searchsorted(ages, side="right") - 1
        rows, shares = self._sample_adoptions(cells, (ticks >= cuts[0]) & (ages > 0), len(epochs))
        marks = (log.parents[rows] < 0) * 2 * (log.parents >= 0).any()
        parents = (log.bounds[log.stories] + log.parents)[rows]
        marks += (log.parents[rows] >= 0) & (ticks[parents] < ticks[rows])
        order = np.argsort(marks, kind="stable")
        rows, self.cells, self.shares = rows[order], cells[rows[order]], shares[order]
        self.marks = [slice(*ends) for ends in pairwise(marks[order].searchsorted(range(4)))]
        slots, new = np.full(len(ticks), -1), np.zeros(len(rows), bool)
        slots[rows] = np.arange(len(rows))
        for first, stop in pairwise(cuts):
            habits, kinds = source.habits(first)
            if first == cuts[0]:
                tried = np.arange(len(CROWDING)) < np.c_[[kind.exponents for kind in kinds]]
                self.used = np.repeat(tried[..., None], len(fades), axis=2)
                self.ways = np.array([kind.way for kind in kinds])
                shape = len(rows), self.counts.shape, int(self.used.sum())
                sums = Sums.zeros(*shape, by_sender=True)
            inside = (ticks >= first) & (ticks < stop)
            new |= inside[rows] & ~habits.known[log.users[rows]]
            walker = Walker(join(kinds), Terms.where(self.used, CROWDING, fades), clock)
            windows = np.tile([first, stop - 1], (len(log.names), 1))
            own = np.where(inside, slots, -1)
            seen = np.where(habits.known[log.users], log.users, len(log.ids))
            stories = as_rows(log, seen, source.tick)
            walker.walk_in_threads(stories, windows, epochs, own, sums, source.threads)
            del habits, kinds, walker  # or two periods' audiences would be held at once
            advance(1)
        self.met, self.newcomers = sums.met, new
        self.failed = sums.failed.reshape(self.counts.size, -1).astype(np.float32)

    def bar_undiminished_crowds(self) -> None:
        """Take out the terms in which a late adopter counts with the crowd as much as the first."""
        kinds, exponents, _ = np.nonzero(self.used)
        barred = (self.ways[kinds] == CROWD) & (CROWDING[exponents] == 0)
        self.met[:, barred] = self.failed[:, barred] = 0

    def _sample_stories(self, source: Source, first: int) -> FirstAdoptions:
        """Large stories are likelier to be kept, and each counts for those like it that are not."""
        log, later = source.log, source.log.stories[source.ticks >= first]
        sizes = np.bincount(later, minlength=len(log.names)) + 1.0
        chances = np.ones(len(sizes))
        if len(sizes) > MOST_STORIES:
            chances = (MOST_STORIES * sizes / sizes.sum()).clip(max=1)
        chosen = np.flatnonzero(self._random.random(len(sizes)) < chances)
        self.story_weights = 1 / chances[chosen]
        return log.only(chosen)

    def _sample_adoptions(
        self, cells: np.ndarray, usable: np.ndarray, epochs: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The rows to look at, and their shares: evenly spaced in each cell, and one at least."""
        rows = np.flatnonzero(usable)
        counts = np.bincount(cells[rows], minlength=len(self.story_weights) * epochs)
        kept = np.ceil(counts * min(MOST_ADOPTIONS / max(len(rows), 1), 1)).astype(np.int64)
        self.counts = counts.reshape(-1, epochs).astype(float)
        own = np.repeat(np.arange(len(counts)), kept)
        place, shares = np.arange(len(own)) - (kept.cumsum() - kept)[own], counts[own] / kept[own]
        within = (place + self._random.random(len(counts))[own]) * shares
        return rows[(counts.cumsum() - counts)[own] + within.astype(np.int64)], shares
