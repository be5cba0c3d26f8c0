"""The likelihood of the engine's cascade, and its maximum.

A chance p is held as the *rate* -log(1 - p), because rates add up: a user who meets n_k attempts
of each kind k in one step adopts with probability 1 - exp(-Σ n_k rate_k), whichever of them
succeeded. The log-likelihood is concave in the rates, so its only maximum is the global one.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

from wellworn.experiments.fitting.exposures import CHANNELS, Exposures

CERTAIN = 40.0  # the rate at which a chance rounds to 1


def as_chance(rates: np.ndarray) -> np.ndarray:
    """The chance of one attempt at each rate."""
    return -np.expm1(-rates)


@dataclass(frozen=True)
class Likelihood:
    """Σ counts · log(1 - exp(-patterns · rates)) - failed · rates.

    Attributes:
        patterns: The distinct rows of attempts that some adoption met in its step.
        counts: How many adoptions met each.
        failed: The attempts of each kind that are known to have failed.
    """

    patterns: np.ndarray
    counts: np.ndarray
    failed: np.ndarray

    def __call__(self, rates: np.ndarray) -> float:
        with np.errstate(divide="ignore"):
            adopting = np.log(as_chance(self.patterns @ rates))
        return float((self.counts * adopting).sum() - self.failed @ rates)

    @cached_property
    def decisive(self) -> np.ndarray:
        """The attempts of each kind that may have succeeded."""
        return self.counts @ self.patterns

    @cached_property
    def attempts(self) -> np.ndarray:
        """All attempts of each kind."""
        return self.failed + self.decisive

    def merged(self, groups: np.ndarray) -> "Likelihood":
        """The likelihood when the kinds in each column of ``groups`` share one rate."""
        return Likelihood(self.patterns @ groups, self.counts, self.failed @ groups)

    def without(self, count: int, order: np.ndarray) -> "Likelihood":
        """The likelihood less ``count`` adoptions, taken from the patterns in this ``order``."""
        left = (self.counts[order].cumsum() - count).clip(0, self.counts[order])
        return Likelihood(self.patterns[order][left > 0], left[left > 0], self.failed)

    def derivatives(self, rates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gradient, and the information: the Hessian with its sign changed."""
        odds = odds_against(self.patterns @ rates)
        root = self.patterns * np.sqrt(self.counts * odds * (1 + odds))[:, None]
        gradient = (self.counts * odds) @ self.patterns - self.failed
        return gradient, root.T @ root

    def best(self, near: np.ndarray | None = None, held: int | None = None) -> np.ndarray:
        """The likeliest rates, searched from ``near``, whose entry ``held`` stays as it is.

        A kind that never met an adoption is at 0, and one that never failed is certain. The rest
        take Newton steps, each the exact maximum of the quadratic over rates of at least 0.
        """
        free = (self.decisive > 0) & (self.failed > 0)
        scale = self.attempts.clip(min=1e-300)
        start = self.decisive / scale / 2 if near is None else near.clip(1e-3 / scale)
        rates = np.where(free, start, np.where(self.decisive > 0, CERTAIN, 0.0))
        if near is not None and held is not None:
            rates[held], free[held] = near[held], False
        height, scale = self(rates), scale[free]
        for _ in range(200 if free.any() and np.isfinite(height) else 0):
            gradient, information = self.derivatives(rates)
            move = np.zeros(len(rates))
            move[free] = newton_move(rates[free], gradient[free], information[free][:, free], scale)
            while (gain := gradient @ move) > 1e-8 and self(rates + move) < height + gain / 10:
                move /= 2
            if gain <= 1e-8:
                break
            rates += move
            height = self(rates)
        return rates


def newton_move(
    rates: np.ndarray, gradient: np.ndarray, information: np.ndarray, scale: np.ndarray
) -> np.ndarray:
    """The way to the top of the quadratic, over rates of at least 0. ``scale`` evens them out."""
    scaled = information / scale / scale[:, None]
    root = np.linalg.cholesky(scaled + np.diag(1e-10 * scaled.diagonal() + 1e-14))
    pull = solve_triangular(root, gradient / scale, lower=True)
    return (
        nnls(root.T, root.T @ (rates * scale) + pull, maxiter=100 * len(rates))[0] / scale - rates
    )


def odds_against(rates: np.ndarray) -> np.ndarray:
    """The odds against adopting at a total rate, which is the slope of its log-chance."""
    return np.exp(-rates) / as_chance(rates)


class Evidence:
    """The exposures as one model sees them, kept apart by cascade.

    Args:
        kinds: For each of the model's rates, the channels that share it. The background is last.
    """

    def __init__(self, exposures: Exposures, kinds: list[tuple[str, ...]]) -> None:
        self.kinds = kinds
        groups = np.array([[channel in kind for kind in kinds] for channel in CHANNELS], float)
        rows = pd.DataFrame(exposures.decisive @ groups)
        self.pattern_of = rows.groupby(list(rows.columns), sort=False).ngroup().to_numpy()
        self.patterns = np.zeros((self.pattern_of.max(initial=-1) + 1, len(kinds)))
        self.patterns[self.pattern_of] = rows
        self.cascades, self.failed = exposures.cascades, exposures.failed @ groups
        self.adoptions = np.bincount(self.cascades, minlength=len(self.failed))

    def likelihood(self, chosen: np.ndarray) -> Likelihood:
        """The likelihood of the cascades that the mask ``chosen`` picks."""
        counts = np.bincount(self.pattern_of[chosen[self.cascades]], minlength=len(self.patterns))
        met = counts > 0
        return Likelihood(self.patterns[met], counts[met] * 1.0, self.failed[chosen].sum(axis=0))

    def log_likelihoods(self, rates: np.ndarray) -> np.ndarray:
        """Each cascade's log-likelihood."""
        return self._summed(np.log(as_chance(self.patterns @ rates))) - self.failed @ rates

    def scores(self, rates: np.ndarray) -> np.ndarray:
        """Each cascade's gradient. An adoption that the rates rule out is passed over."""
        slopes = self.patterns.T * odds_against((self.patterns @ rates).clip(min=1e-100))
        return np.column_stack([self._summed(slope) for slope in slopes]) - self.failed

    def expected(self, rates: np.ndarray) -> np.ndarray:
        """The adoptions that each cascade's exposures call for; it has more if it is faster."""
        total = (self.patterns @ rates).clip(min=1e-100)
        return self.failed @ rates + self._summed(1 - total * odds_against(total))

    def _summed(self, by_pattern: np.ndarray) -> np.ndarray:
        return np.bincount(self.cascades, by_pattern[self.pattern_of], len(self.failed))
