"""Each story's appeal, as its adoptions reveal it; and the law of appeal, as all stories do.

A story has ``counts`` adoptions in each epoch, where an appeal of 1 would give ``expected``. The
logarithms of its appeals get the normal distribution that fits their posterior best (variational
Bayes). They form a chain, so a Kalman smoother finds it, in time linear in the epochs.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from wellworn.agents.engine.compiling import lean, part
from wellworn.environments.settings.learned_spread import Appeal
from wellworn.experiments.fitting.likelihood import as_chance, odds_against

# A weak prior on the log-appeal's mean, the log of its deviation and the logit of its correlation
# with the epoch before: on their level, and on how much they change from one epoch to the next.
USUAL, DOUBT, CHANGE = (
    np.array([0.0, -0.7, 1.5]),
    np.array([1.0, 1.5, 1.5]),
    np.array([0.4, 0.2, 0.4]),
)
FEW_STORIES = 10  # with about so many, what they show of stories at large is half believed


class Posterior(NamedTuple):
    """By story and epoch: the logarithm of the appeal. The *sites* stand in for the evidence."""

    means: np.ndarray
    variances: np.ndarray
    ties: np.ndarray  # the covariance with the epoch before
    precisions: np.ndarray  # of the sites
    pulls: np.ndarray  # a site's precision times its mean

    @classmethod
    def blank(cls, shape: tuple[int, ...]) -> "Posterior":
        """A first guess, for :func:`marginal` to improve."""
        return cls(*np.zeros((5, *shape)))

    @property
    def appeals(self) -> np.ndarray:
        """The mean appeals."""
        return np.exp(self.means + self.variances / 2)

    def chain(self) -> tuple[np.ndarray, np.ndarray]:
        """Each is a multiple of the one before, plus noise: those multiples, and its deviations."""
        carry = np.zeros(self.ties.shape)
        carry[:, 1:] = self.ties[:, 1:] / self.variances[:, :-1].clip(min=1e-300)
        return carry, np.sqrt((self.variances - carry * self.ties).clip(0))


def marginal(
    law: Appeal,
    counts: np.ndarray,
    failed: np.ndarray,
    cells: np.ndarray,
    hazards: np.ndarray,
    shares: np.ndarray,
    found: Posterior,
) -> np.ndarray:
    """Each story's log-likelihood with its appeal integrated out, or just under. Moves ``found``.

    At an appeal of 1, the ``failed`` hazards by story and epoch came to nothing. Each adoption met
    its one of ``hazards``, in its one of ``cells``, and stands for its one of ``shares``.
    """

    def by_cell(values: np.ndarray) -> np.ndarray:
        return np.bincount(cells, shares * values, counts.size).reshape(counts.shape)

    divergences, room = np.empty(len(counts)), np.empty((3, counts.shape[1]))
    for _ in range(2):  # how much of its tick an adopter waited depends a little on the appeal
        met = (found.appeals.ravel()[cells] * hazards).clip(min=1e-6)
        waited = hazards * (1 / met - odds_against(met))
        _settle(law, counts, failed + by_cell(waited), found, room, divergences)
    adopting = by_cell(np.log(as_chance(found.appeals.ravel()[cells] * hazards)))
    doubt = counts * found.variances / 2  # the mean of a logarithm is below the mean's
    return (adopting - doubt - found.appeals * failed).sum(axis=1) - divergences


@lean
def _smooth(law: Appeal, found: Posterior, story: int, ahead: np.ndarray) -> float:
    """Set a story's moments from its sites; return the logarithm of the sites' prior mean."""
    means, variances, ties = found.means[story], found.variances[story], found.ties[story]
    mean = variance = total = 0.0
    for epoch in range(len(means)):
        mean = law.shifts[epoch] + law.keeps[epoch] * mean
        variance = law.keeps[epoch] ** 2 * variance + law.spreads[epoch] ** 2
        ahead[0, epoch], ahead[1, epoch] = mean, variance
        precision, pull = found.precisions[story, epoch], found.pulls[story, epoch]
        gain, surprise = 1 + precision * variance, pull - precision * mean
        total += mean * (pull + surprise) / 2 + (surprise**2 * variance / gain - np.log(gain)) / 2
        mean, variance = mean + variance * surprise / gain, variance / gain
        means[epoch], variances[epoch] = mean, variance
    for epoch in range(len(means) - 1, 0, -1):
        back = law.keeps[epoch] * variances[epoch - 1] / max(ahead[1, epoch], 1e-300)
        ties[epoch] = back * variances[epoch]
        means[epoch - 1] += back * (means[epoch] - ahead[0, epoch])
        variances[epoch - 1] += back**2 * (variances[epoch] - ahead[1, epoch])
    return total


@part
def _settle(
    law: Appeal,
    counts: np.ndarray,
    expected: np.ndarray,
    found: Posterior,
    room: np.ndarray,
    divergences: np.ndarray,
) -> None:
    """Improve ``found`` until it stands still, and set each story's divergence from the prior."""
    n_epochs, before = counts.shape[1], room[2]
    for story in range(len(counts)):
        means, variances = found.means[story], found.variances[story]
        precisions, pulls = found.precisions[story], found.pulls[story]
        for turn in range(200):
            step = 1.0 if turn < 3 else 0.5 if turn < 30 else 0.1  # whole steps can swing for ever
            for epoch in range(n_epochs):
                before[epoch] = means[epoch] + variances[epoch] / 2
                rate = expected[story, epoch] * np.exp(min(before[epoch], 50.0))
                precision = max(rate, (counts[story, epoch] - rate) / 2)  # no leap upwards
                pull = counts[story, epoch] - rate + precision * means[epoch]
                precisions[epoch] += step * (precision - precisions[epoch])
                pulls[epoch] += step * (pull - pulls[epoch])
            divergence, moved = -_smooth(law, found, story, room), 0.0
            for epoch in range(n_epochs):
                moved = max(moved, abs(means[epoch] + variances[epoch] / 2 - before[epoch]))
                second = means[epoch] ** 2 + variances[epoch]
                divergence += pulls[epoch] * means[epoch] - precisions[epoch] * second / 2
            divergences[story] = divergence
            if moved < 2e-3 * step:
                break


@part
def _evidence(
    law: Appeal, found: Posterior, weights: np.ndarray, ahead: np.ndarray, slopes: np.ndarray
) -> float:
    """The log-likelihood of the sites. Adds its slope in each epoch's shift, keep and spread."""
    n_epochs, total = found.means.shape[1], 0.0
    for story in range(len(weights)):
        total += weights[story] * _smooth(law, found, story, ahead)
        mean = variance = 0.0
        for epoch in range(n_epochs):
            keep, spread, tie = law.keeps[epoch], law.spreads[epoch], found.ties[story, epoch]
            miss = found.means[story, epoch] - law.shifts[epoch] - keep * mean
            square = miss**2 + found.variances[story, epoch] - 2 * keep * tie + keep**2 * variance
            weight = weights[story] / spread**2
            slopes[0, epoch] += weight * miss
            slopes[1, epoch] += weight * (miss * mean + tie - keep * variance)
            slopes[2, epoch] += weight * (square / spread - spread)
            mean, variance = found.means[story, epoch], found.variances[story, epoch]
    return total


class Law:
    """An ``Appeal`` as it is searched for: by epoch, the three numbers that ``USUAL`` lists."""

    def __init__(self, epochs: np.ndarray, stories: float) -> None:
        """With few ``stories``, their ups and downs are their own drift, and no trend of all."""
        self.epochs, count = epochs, len(epochs)
        self.numbers = self._usual = np.repeat(USUAL, count)
        changes = np.diff(np.eye(count), axis=0)
        self._prior = np.kron(np.diag(DOUBT**-2.0), np.full((count, count), count**-2.0))
        self._prior += np.kron(
            np.diag((CHANGE * stories / (stories + FEW_STORIES)) ** -2.0), changes.T @ changes
        )

    @staticmethod
    def at(numbers: np.ndarray) -> np.ndarray:
        """Shifts, keeps and spreads, along the last axis but one. Complex numbers pass through."""
        mean, log_deviation, logit = np.split(numbers, 3, axis=-1)
        deviation, likeness = np.exp(log_deviation), 1 / (1 + np.exp(-logit))
        likeness[..., 0] = 0
        keeps = likeness * deviation / np.roll(deviation, 1, axis=-1)
        shifts = mean - keeps * np.roll(mean, 1, axis=-1)
        return np.stack([shifts, keeps, deviation * np.sqrt(1 - likeness**2)], axis=-2)

    @property
    def appeal(self) -> Appeal:
        return Appeal(self.epochs, *self.at(self.numbers))

    def improve(self, found: Posterior, weights: np.ndarray) -> None:
        """Move to the numbers that suit the stories' sites best, as far as those sites are good."""
        trial = Posterior(*(each.copy() for each in found))

        def loss(numbers: np.ndarray) -> tuple[float, np.ndarray]:
            ahead, slopes = np.zeros((2, 3, len(self.epochs)))
            total = _evidence(Appeal(self.epochs, *self.at(numbers)), trial, weights, ahead, slopes)
            nudged = self.at(numbers + 1e-20j * np.eye(len(numbers))).imag * 1e20  # exact slopes
            pull = self._prior @ (numbers - self._usual)
            return (numbers - self._usual) @ pull / 2 - total, pull - (nudged * slopes).sum((1, 2))

        bounds = np.column_stack([self.numbers - 0.5, self.numbers + 0.5]).clip(-6, 6)
        options = {"maxfun": 15, "ftol": 0}
        self.numbers = minimize(
            loss, self.numbers, jac=True, method="L-BFGS-B", bounds=bounds, options=options
        ).x


def spread_over(found: Posterior, forces: np.ndarray) -> np.ndarray:
    """Whiten ``forces`` (by story, epoch and column) in place, so that their Gram matrix is FᵀΣF.

    Σ is the posterior covariance of a story's log-appeals. Each is a multiple of the one before
    plus fresh noise, so a force acts on its own epoch's noise and, through that, on all before.
    """
    carry, deviations = found.chain()
    for epoch in range(forces.shape[1] - 1, 0, -1):
        forces[:, epoch - 1] += carry[:, epoch, None] * forces[:, epoch]
    forces *= deviations[..., None]
    return forces


def draw_appeals(found: Posterior, runs: int, random: np.random.Generator) -> np.ndarray:
    """By story, run and epoch: appeals that the stories may have had, or may yet have."""
    means, carry, deviations = (each[:, None] for each in (found.means, *found.chain()))
    apart = random.standard_normal((len(means), runs, means.shape[2])) * deviations
    for epoch in range(1, means.shape[2]):
        apart[..., epoch] += carry[..., epoch] * apart[..., epoch - 1]
    return np.exp(means + apart)
