"""Fit the shares of habit, prominence and noise in whom people repost."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq, minimize_scalar

from wellworn.agents.engine.compiling import kernel
from wellworn.environments.errors import InputError
from wellworn.environments.period import Cut
from wellworn.environments.progress import progress
from wellworn.experiments.explanations import Detail, Doubt, Key, in_order
from wellworn.experiments.fitting.picks import RULES, chances, kinds_of_pick
from wellworn.experiments.metrics.intervals import Z
from wellworn.experiments.result import Result
from wellworn.experiments.story_log import StoryLog

FEWEST_REPOSTS = 20  # in each half
HALF_CHI_SQUARE = Z**2 / 2  # how far the log-likelihood falls at the ends of a 95% interval
EDGE = 1e-9  # how near a share comes to 0 or 1: with no noise at all, a new pick is impossible
KEYS = {
    "shares": Key(
        "How much of the choice of whom to repost each rule explains.",
        {
            "rule": "habit is one's own earlier sources; prominence, everyone's; noise, anyone",
            "share": "the share of reposts that follow it",
            "low": "the lower end of its 95% interval",
            "high": "the upper end",
        },
    ),
    "bits": Key(
        "How well each model predicts the second half of the log.",
        {
            "model": "all three rules, or fewer",
            "bits": "its surprise at a repost: one bit fewer is twice as good a guess",
            "extra": "the bits beyond the mixture's",
            "error": "the standard error of those",
        },
    ),
    "picks": Key(
        "The second half's reposts, by what was known of the account reposted.",
        {
            "pick": "whether the reposter had reposted it before, and how often they or all had",
            "observed": "the share of reposts of that kind",
            "fitted": "the share that the mixture expects",
            **{rule: f"the part of that due to {rule}" for rule in RULES},
        },
    ),
}


@dataclass(frozen=True, repr=False, eq=False)
class PreferenceFit(Result):
    """A mixture of three rules for whom to repost, fitted on the first half of a log's reposts.

    Attributes:
        shares: By rule, its ``share``, and the ``low`` and ``high`` ends of a 95% interval.
        bits: By model, the ``bits`` that it needs for a pick of the second half (fewer is better),
            the ``extra`` over the mixture, and the standard ``error`` of that difference.
        picks: By kind of pick, its share of the second half: ``observed``, ``fitted``, and the
            part of the fitted share that comes from each rule.
        cut: The ``time`` at which the log was cut, and the reposts in its ``first`` and ``second``
            halves.
        notes: How many rows were left out for lack of a sender, if any were.
    """

    title = "Habit, prominence and noise"
    question = "Why do people repost whom they do?"

    shares: pd.DataFrame
    bits: pd.DataFrame
    picks: pd.DataFrame
    cut: Cut
    notes: tuple[str, ...]

    @property
    def habit(self) -> float:
        """The share of picks made among the reposter's own earlier sources."""
        return float(self.shares.share["habit"])

    @property
    def prominence(self) -> float:
        """The share of picks made in proportion to everyone's earlier reposts."""
        return float(self.shares.share["prominence"])

    @property
    def noise(self) -> float:
        """The share of picks made uniformly."""
        return float(self.shares.share["noise"])

    def findings(self) -> list[str]:
        bits, helps = self.bits.bits, self.bits.extra > Z * self.bits.error + 1e-4
        intervals = (f"{r.Index} {r.low:.1%} to {r.high:.1%}" for r in self.shares.itertuples())
        rules = {"without habit": "users' habits", "without prominence": "who is prominent"}
        verdicts = [
            f"Knowing {rule} helps to predict whom they repost later."
            if helps[model]
            else Doubt(f"Knowing {rule} does not clearly help to predict whom they repost later.")
            for model, rule in rules.items()
        ]
        gaps = self.picks.fitted - self.picks.observed
        worst = self.picks.loc[gaps.abs().idxmax()]
        return in_order(
            f"Of every 100 reposts, about {100 * self.habit:.0f} go back to one of the reposter's "
            f"own sources out of habit, {100 * self.prominence:.0f} go to whoever is prominent, "
            f"and {100 * self.noise:.0f} follow no pattern.",
            *verdicts,
            Doubt(
                "These are the shares that fit best, not motives that anyone reported. The fit is "
                f"furthest off for “{worst.name}”: it expects {worst.fitted:.1%} of later reposts, "
                f"and the log has {worst.observed:.1%}."
            ),
            *map(Doubt, self.notes),
            Detail(f"The 95% intervals are: {'; '.join(intervals)}."),
            Detail(
                "Bits measure surprise, so fewer is better. Fitted on the first half, the mixture "
                f"needs {bits['mixture']:.2f} bits a repost for the second; without habit "
                f"{bits['without habit']:.2f}, without prominence "
                f"{bits['without prominence']:.2f}, and a uniform guess {bits['uniform']:.2f}."
            ),
            Detail(self.cut.finding()),
        )

    def facts(self) -> dict[str, Any]:
        counts = {
            "n_fitted": self.cut.first,
            "n_held_out": self.cut.second,
            "cut": self.cut.facts(),
        }
        return {"shares": self.shares.to_dict("index"), "bits": self.bits.bits} | counts

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"shares": self.shares, "bits": self.bits, "picks": self.picks}

    def table_keys(self) -> dict[str, Key]:
        return KEYS


def fit_preferences(events: Any, *, split: Any = None) -> PreferenceFit:
    """Fit by maximum likelihood how far reposters follow habit, prominence and noise.

    Each repost is a pick of a sender by its receiver, given the log so far. The first half of the
    reposts is fitted, and the second half judges the fit.

    Args:
        events: A repost log, or its file. Only rows with a sender are used.
        split: When the second half begins, such as ``"2010-10-08T12:00"``; by default at the
            median repost.

    Returns:
        Each rule's share with its interval, and how much each helps to predict the second half.

    Example:
        >>> import wellworn as ww
        >>> model = ww.SocialModel(100, rule="local", n_hashtags=4, rng=1)
        >>> model.run_model()
        >>> fit = ww.fit_preferences(model.events)
        >>> fit.habit > fit.prominence
        True

    References:
        *Identifying preferred routes of sharing information on social networks*, section 2: habit
        is its local rule, and prominence its global rule.
    """
    log = StoryLog.of(events).reposts
    halves = Cut.of(log.times, split)
    if min(halves.first, halves.second) < FEWEST_REPOSTS:
        raise InputError(
            f"the log is too thin to fit preferences: it takes {FEWEST_REPOSTS} reposts on each "
            f"side of the cut, and has {halves.first:,} and {halves.second:,}"
        )
    cut = halves.first
    early, late = np.split(chances(log), [cut], axis=1)
    if np.array_equal(early[0], early[1]):
        raise InputError(
            "the log is too thin to tell habit from prominence: in its first half, nobody who has "
            "reposted before has a choice on which the two differ"
        )
    with progress("Fitting preferences", len(RULES) + 2) as advance:
        best = _best(early)
        advance(1)
        intervals = []
        for rule, widening in enumerate(_design_effects(early, best, log.receivers[:cut])):
            intervals.append(_interval(early, best, rule, widening))
            advance(1)
        picks = kinds_of_pick(log, cut)
    shares = pd.DataFrame(intervals, pd.Index(RULES, name="rule"), ["low", "high"])
    shares.insert(0, "share", best)
    picks[list(RULES)] *= best
    picks.insert(1, "fitted", picks[list(RULES)].sum(axis=1))
    models = {
        "mixture": best,
        "without habit": _best_given(early, 0, 0.0),
        "without prominence": _best_given(early, 1, 0.0),
        "uniform": np.array([0.0, 0.0, 1.0]),
    }
    bits = _held_out_bits(late, models, log.receivers[cut:])
    return PreferenceFit(shares.round(6), bits, picks, halves, log.notes)


def _log_likelihood(chance: np.ndarray, shares: np.ndarray) -> float:
    return float(np.log(np.einsum("i,ij", shares, chance)).sum())


def _best_given(chance: np.ndarray, rule: int, share: float) -> np.ndarray:
    """The likeliest shares with one of them fixed. Being concave, the likelihood has one peak."""
    one, other = np.delete(range(len(RULES)), rule)
    base = share * chance[rule] + (1 - share) * chance[other]
    shift = (1 - share) * (chance[one] - chance[other])

    def slope(split: float) -> float:
        return _slope(base, shift, split)

    split = EDGE if slope(EDGE) <= 0 else 1 - EDGE
    if split > EDGE and slope(split) < 0:
        split = brentq(slope, EDGE, split, xtol=1e-7)
    shares = np.empty(len(RULES))
    shares[[rule, one, other]] = share, (1 - share) * split, (1 - share) * (1 - split)
    return shares


@kernel
def _slope(base: np.ndarray, shift: np.ndarray, split: float) -> float:
    """The derivative of the sum of ``log(base + split * shift)``."""
    total = 0.0
    for row in range(len(base)):
        total += shift[row] / (base[row] + split * shift[row])
    return total


def _best(chance: np.ndarray) -> np.ndarray:
    def loss(noise: float) -> float:
        return -_log_likelihood(chance, _best_given(chance, 2, noise))

    found = minimize_scalar(loss, bounds=(EDGE, 1 - EDGE), options={"xatol": 1e-7})
    return _best_given(chance, 2, found.x)


def _interval(chance: np.ndarray, best: np.ndarray, rule: int, widening: float) -> list[float]:
    """The profile-likelihood interval of one share, which stays right at 0 and 1."""
    peak = _log_likelihood(chance, best)

    def outside(share: float) -> float:  # the root of the fall is nearly straight, so few steps
        fall = peak - _log_likelihood(chance, _best_given(chance, rule, share))
        return np.sqrt(max(fall, 0)) - np.sqrt(HALF_CHI_SQUARE * widening)

    return [
        brentq(outside, best[rule], end, xtol=1e-6) if outside(end) > 0 else round(end)
        for end in (EDGE, 1 - EDGE)
    ]


def _design_effects(chance: np.ndarray, best: np.ndarray, receivers: np.ndarray) -> np.ndarray:
    """How many times larger each share's variance is because people differ from one another.

    This is the sandwich variance, clustered by reposter, over the model's own; never below 1.
    """
    scores = (chance[:2] - chance[2]) / (best @ chance)
    inverse = np.linalg.pinv(scores @ scores.T)
    contrasts = np.array([[1, 0], [0, 1], [-1, -1]])
    influence = contrasts @ inverse @ scores
    own = (influence**2).sum(axis=1)
    clustered = np.array([_clustered_variance(row, receivers) for row in influence])
    return np.divide(clustered, own, out=np.ones(len(RULES)), where=own > 0).clip(min=1)


def _clustered_variance(values: np.ndarray, receivers: np.ndarray) -> float:
    """The variance of the sum of ``values``, taking reposters as independent, not reposts."""
    return float((np.bincount(receivers, values - values.mean()) ** 2).sum())


def _held_out_bits(
    chance: np.ndarray, models: dict[str, np.ndarray], receivers: np.ndarray
) -> pd.DataFrame:
    mixture = -np.log2(models["mixture"] @ chance)
    rows = []
    for shares in models.values():
        bits = -np.log2(shares @ chance)
        error = np.sqrt(_clustered_variance(bits - mixture, receivers)) / len(bits)
        rows.append((bits.mean(), bits.mean() - mixture.mean(), error))
    return pd.DataFrame(rows, pd.Index(models, name="model"), ["bits", "extra", "error"])
