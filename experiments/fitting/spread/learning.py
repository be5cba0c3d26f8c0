"""The weights and the law of appeal that make a log's evidence likeliest."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.linalg import eigh

from wellworn.environments.errors import TooThinError
from wellworn.environments.settings.learned_spread import OUTSIDE, Appeal
from wellworn.experiments.fitting.estimates import effective_count
from wellworn.experiments.fitting.likelihood import Likelihood, newton_move, odds_against
from wellworn.experiments.fitting.spread.appeal import (
    FEW_STORIES,
    Law,
    Posterior,
    marginal,
    spread_over,
)
from wellworn.experiments.fitting.spread.evidence import ONE_NEWCOMER, Evidence

MOST_ROUNDS, SETTLED = 60, 1e-4  # nats an adoption
FIRST_TERMS, NEW_TERMS, RIVAL_TERMS = 40, 20, 60
DRAWS, ROWS_AT_ONCE = 32, 1024
LATEST = 1 / 3  # of the stories, by birth, which show what a new one is like


class Learner:
    """Maximises the cascade's own ``Likelihood``, with each story's appeal integrated out.

    Each round improves the law of appeal, and takes a Newton step in the weights. Most weights end
    at 0, so the step is among the *working* terms: those above 0, and a few that want to rise.

    A recorded sender is the cause of their adoption. Each kind leaves a record with a chance of
    its own, and the outside never does.

    Attributes:
        weights: By term.
        found: Each sampled story's appeal.
    """

    def __init__(self, evidence: Evidence, epochs: np.ndarray) -> None:
        stories = int(evidence.counts.any(axis=1).sum())
        self.evidence, self.law = evidence, Law(epochs, max(stories, 1))
        self._kinds, self._outside = np.nonzero(evidence.used)[0], evidence.ways == OUTSIDE
        self._recording = np.where(self._outside, 0.0, 0.5)
        self._cell_weights = np.repeat(evidence.story_weights, len(epochs))
        self._counts = evidence.shares * self._cell_weights[evidence.cells]
        self._sizes = np.where(evidence.newcomers, ONE_NEWCOMER, 1.0)
        self.weights, self._room = self._first_guess(), np.empty(0)
        self.found = Posterior.blank(evidence.counts.shape)
        self._work_on(np.flatnonzero(self.weights))
        self._height(self.weights[self._working])

    def _by_mark(self) -> np.ndarray:
        """By term: what its hazard counts for if the sender is unclear, recorded, or missing."""
        chances = self._recording[self._kinds]
        return np.array([np.ones(len(chances)), chances, 1 - chances])

    def _pulls(self, by_adoption: np.ndarray) -> np.ndarray:
        """By mark and term, the hazards that were met, each times its one of ``by_adoption``."""
        met, top = self.evidence.met, by_adoption.max()
        shares = (by_adoption / top).astype(np.float32)
        pulls = np.array([shares[mark] @ met[mark] for mark in self.evidence.marks], float)
        return pulls * top * self._by_mark()

    def _marked(self, weights: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """The adoptions of each mark, and what these weights are to them."""
        return zip(self.evidence.marks, self._by_mark() * weights, strict=True)

    def _first_guess(self) -> np.ndarray:
        """A few rounds of EM with one appeal for all, cut down to the leading terms."""
        met, tried = self.evidence.met, self._tried(np.ones(len(self._cell_weights)))
        tried += self._pulls(self._counts * self._sizes).sum(axis=0) / 2 if len(met) else 0
        weights = (tried > 0) / tried.clip(1e-300)
        if not len(met) or not weights.any():
            raise TooThinError("the log is too thin to learn a spread from: nothing in it spreads")

        def hazards(weights: np.ndarray) -> np.ndarray:
            parts = [met[mark] @ own.astype(np.float32) for mark, own in self._marked(weights)]
            return np.concatenate(parts, dtype=float)

        self._counts = self._counts * (hazards(weights) > 1e-30)  # no term can explain the rest
        for _ in range(15):
            pulls = self._pulls(self._counts / hazards(weights).clip(1e-30)).sum(axis=0)
            weights = weights * pulls / tried.clip(1e-300)
        kept = np.zeros(len(weights), bool)
        kept[np.argsort(-weights * tried)[:FIRST_TERMS]] = True
        lost = (hazards(weights * kept) < 1e-3 * hazards(weights)) & (self._counts > 0)
        for mark, own in self._marked(weights):
            kept[(met[mark][lost[mark]] * own).argmax(axis=1)] = True
        return weights * kept

    def _tried(self, appeals: np.ndarray) -> np.ndarray:
        """By term, the adoptions that a weight of 1 calls for."""
        weights = (self._cell_weights * appeals).astype(np.float32)
        return (weights @ self.evidence.failed).astype(float)

    def _work_on(self, terms: np.ndarray) -> None:
        self._working, evidence, rows = terms, self.evidence, self._counts > 0
        count = len(evidence.met) + len(evidence.failed)
        if len(self._room) < count * len(terms):  # fresh memory is slow, so this is used again
            self._room = np.empty(count * (len(terms) + RIVAL_TERMS))
        room = self._room[: count * len(terms)].reshape(count, -1)
        self._cells, (patterns, self._failed) = evidence.cells[rows], np.split(room, [len(rows)])
        for table, columns in ((evidence.met, patterns), (evidence.failed, self._failed)):
            for block in _blocks(len(table)):
                columns[block] = table[block].take(terms, axis=1, mode="clip")
        for mark, chances in zip(evidence.marks[1:], self._by_mark()[1:, terms], strict=True):
            patterns[mark] *= chances
        patterns[evidence.newcomers] *= ONE_NEWCOMER
        self._patterns = patterns if rows.all() else patterns[rows]

    def _height(self, weights: np.ndarray) -> float:
        """The log-likelihood at these working weights. The appeals move to suit them."""
        return float(self.evidence.story_weights @ self._heights(weights))

    def _heights(self, weights: np.ndarray) -> np.ndarray:
        """Likewise by story."""
        hazards, evidence = self._patterns @ weights, self.evidence
        if (hazards <= 0).any():
            return np.full(len(evidence.counts), -np.inf)
        failed = (self._failed @ weights).reshape(evidence.counts.shape)
        met = self._cells, hazards, evidence.shares[self._counts > 0]
        return marginal(self.law.appeal, evidence.counts, failed, *met, self.found)

    def _derivatives(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The gradient; the information, less what appeals can make up for; and its scale."""
        appeals, counts = self.found.appeals.ravel(), self._counts[self._counts > 0]
        gradient, information = -(self._cell_weights * appeals) @ self._failed, np.zeros((1, 1))
        for block in _blocks(len(counts)):
            patterns = self._patterns[block] * appeals[self._cells[block], None]
            own = Likelihood(patterns, counts[block], np.zeros(len(weights))).derivatives(weights)
            gradient, information = gradient + own[0], information + own[1]
        scale = np.sqrt(information.diagonal()).clip(1e-150)
        reach = self.found.appeals.ravel() * np.sqrt(self._cell_weights)
        forces = (self._failed * reach[:, None]).reshape(*self.found.means.shape, -1)
        absorbed = spread_over(self.found, forces).reshape(-1, len(scale))
        absorbed /= scale
        whole = information / scale / scale[:, None] + 1e-7 * np.eye(len(scale))
        shares, directions = eigh(absorbed.T @ absorbed, whole)
        back = scale[:, None] * (whole @ directions)
        return gradient, (back * abs(1 - shares).clip(0.01)) @ back.T, scale

    def learn(self) -> "Learner":
        """Go round until the likelihood stands still."""
        before = -np.inf
        for _ in range(MOST_ROUNDS):
            self.law.improve(self.found, self.evidence.story_weights)
            weights = self.weights[self._working]
            height = self._height(weights)
            move = newton_move(weights, *self._derivatives(weights))
            for share in (*0.5 ** np.arange(10), 0.0):
                if (reached := self._height(weights + share * move)) >= height:
                    break
            self.weights[self._working] = (weights + share * move).clip(min=0)
            self._reconsider()
            if abs(reached - before) < SETTLED * max(self._counts.sum(), 100):
                break
            before = reached
        self._height(self.weights[self._working])
        return self

    def _reconsider(self) -> None:
        """Learn each kind's chance of leaving a record, and choose the next working terms."""
        rows, appeals = self._counts > 0, self.found.appeals.ravel()
        hazards = self._patterns @ self.weights[self._working] * appeals[self._cells]
        slopes = self._counts * self._sizes * appeals[self.evidence.cells]
        slopes[rows] *= odds_against(hazards)
        pulls = self._pulls(slopes)
        caused = pulls * self.weights
        recorded, missing = (np.bincount(self._kinds, each) + 0.5 for each in caused[1:])
        self._recording = ~self._outside * recorded / (recorded + missing)
        self.tried = self._tried(appeals)
        self._eager = (self.tried > 0) * pulls.sum(axis=0) / self.tried.clip(1e-300)
        self._invite(NEW_TERMS, 1)

    def _invite(self, count: int, least: float) -> None:
        """Work on the terms above 0, and on the most eager others. Past 1, one wants to rise."""
        eager = self._eager * (self.weights == 0)
        best = np.argsort(-eager)[:count]
        self._work_on(np.union1d(np.flatnonzero(self.weights), best[eager[best] > least]))

    def fresh_law(self) -> Appeal:
        """The law of appeal for a story that begins now. Call it last: it moves ``found``.

        Later stories can be of another sort: the hashtags that everyone uses are all born early.
        So it is the law of the latest born, at the same weights, if that clearly suits them better.
        """
        log, weights = self.evidence.stories, self.weights[self._working]
        born, counted = log.times[log.bounds[:-1]], self.evidence.story_weights
        latest = born > np.quantile(born, 1 - LATEST, weights=counted, method="inverted_cdf")
        pooled = self.law.appeal
        if np.count_nonzero(latest) < 3 * FEW_STORIES:
            return pooled
        counted = counted * latest / counted[latest].mean()
        first = height = counted @ self._heights(weights)
        for _ in range(MOST_ROUNDS):
            self.law.improve(self.found, counted)
            before, height = height, counted @ self._heights(weights)
            if height - before < 0.1:
                break
        return self.law.appeal if height - first > len(pooled.epochs) else pooled

    def draws(self, random: np.random.Generator) -> np.ndarray:
        """Weights that other logs like this one would have given: a bootstrap of one Newton step.

        Each draw shakes the gradient as resampling the stories would. With few stories that
        scatter is not to be trusted, and the likelihood's own curvature stands in for it.

        Terms at 0 that fit nearly as well take part, held back by their own gradient. So where
        the log cannot tell two explanations apart, the draws have both.
        """
        self._invite(RIVAL_TERMS, 0.5)
        weights, appeals = self.weights[self._working], self.found.appeals.ravel()
        counts, own_appeals = self._counts[self._counts > 0], appeals[self._cells]
        gradient, information, scale = self._derivatives(weights)
        held = gradient.clip(max=0) * (weights == 0)
        stories, (n_stories, epochs) = self._cells // len(self.law.epochs), self.found.means.shape
        slopes = counts * own_appeals * odds_against(self._patterns @ weights * own_appeals)
        failed = self._failed * (self._cell_weights * appeals)[:, None]
        scores = -failed.reshape(n_stories, epochs, -1).sum(axis=1)
        by_story = sparse.csr_array(
            (slopes, (stories, np.arange(len(slopes)))), (n_stories, len(slopes))
        )
        scores += by_story @ self._patterns
        sizes = np.bincount(stories, counts)
        trust = 1 - FEW_STORIES / (effective_count(sizes / sizes.sum()) + FEW_STORIES)
        root = np.linalg.cholesky(information / scale / scale[:, None] + 1e-9 * np.eye(len(scale)))
        shakes = random.standard_normal((DRAWS // 2, n_stories)) @ (scores - scores.mean(axis=0))
        own = random.standard_normal((DRAWS // 2, len(scale))) @ root.T * scale
        shakes = np.sqrt(trust) * shakes + np.sqrt(1 - trust) * own
        drawn = np.zeros((DRAWS, len(self.weights)))
        for row, shake in zip(drawn, np.r_[shakes, -shakes], strict=True):
            row[self._working] = weights + newton_move(weights, held + shake, information, scale)
        return drawn.clip(min=0)


def _blocks(count: int) -> Iterator[slice]:
    """A few rows at a time, which stay in the processor's cache."""
    return (slice(first, first + ROWS_AT_ONCE) for first in range(0, count, ROWS_AT_ONCE))
