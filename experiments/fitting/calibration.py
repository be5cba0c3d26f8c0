"""Calibrate the mixed model to the overlap between a log's hashtags."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import differential_evolution

from wellworn.agents.rules.overlap import MEASURES
from wellworn.environments.errors import resolve_rng, whole
from wellworn.environments.model.finished import finished_model
from wellworn.environments.period import Cut
from wellworn.environments.progress import progress
from wellworn.environments.reposts import Noun, noun_of
from wellworn.environments.settings.hashtags import Hashtags
from wellworn.environments.settings.reinforcement import PAPER_USERS, PRESETS, Reinforcement
from wellworn.experiments.defaults import TOP
from wellworn.experiments.explanations import Detail, Doubt, Key
from wellworn.experiments.fitting.mixed_runs import MixedRuns
from wellworn.experiments.metrics.pairs import Halves
from wellworn.experiments.papers.model_pairs import (
    DISTANCES,
    DIVERGENCE,
    HISTOGRAMS,
    LABELS,
    distances_from,
    enough_pairs,
    histograms_of,
    ratios_of,
)
from wellworn.experiments.result import Result
from wellworn.experiments.story_log import StoryLog

CALIBRATED = "calibrated"
GOOD_FIT = 0.10  # nats
# The local share, log10 of the baseline and of the interactions a user, the noise and its spread.
BOUNDS = [(0, 1), (-3, 0.5), (-0.5, 1.5), (0, 1), (0, 0.4)]
POPULATION = 5 * len(BOUNDS)
FINALISTS = 10
# Each run is a network of its own with one group of hashtags, and no run serves twice.
SEARCH_RUNS, FINAL_RUNS = range(16), range(16, 80)
# One experiment of the paper's size leaves a divergence at the mercy of where the bins fall.
EXPERIMENTS = [range(start, start + 8) for start in range(80, 136, 8)]
MOST_ROUNDS = 800  # with the hashtags, a run then fits in batch_run's default of 1,000 steps
BINS = 24  # of the histograms: the held-out pairs are few
LEVELS = np.linspace(0.005, 0.995, 100)


@dataclass(frozen=True, repr=False, eq=False)
class Calibration(Result):
    """The mixed model, fitted to half of a log's hashtags and judged on the others.

    Attributes:
        reinforcement: The fitted reinforcement, for ``users`` users with no links.
        hashtags: The fitted walks, with the repost ratios of the hashtags that were fitted.
        split: By hashtag, its ``ratio`` and whether it was ``held_out``.
        distances: By measure and model, the distance from the held-out hashtags. Each figure is
            the median of seven experiments with 128 hashtags. The paper's four models and the
            fitted hashtags themselves are there for comparison.
        histograms: The distributions behind those distances.
        cut: The ``time`` at which the log was cut, and the reposts in its ``first`` and ``second``
            halves.
        tried: How many settings the search tried.
        notes: How many rows were left out for lack of a sender, if any were.
    """

    title = "The mixed model, calibrated"
    question = "Can a simple model imitate it?"

    users: int
    reinforcement: Reinforcement
    hashtags: Hashtags
    split: pd.DataFrame
    distances: pd.DataFrame
    histograms: pd.DataFrame
    cut: Cut
    tried: int
    notes: tuple[str, ...]
    rng: int

    @property
    def noun(self) -> Noun:
        """Whether hashtags or stories were fitted."""
        return noun_of(self.split.index)

    @property
    def settings(self) -> dict[str, Any]:
        """The arguments for ``SocialModel(**settings)``, or the parameters for ``batch_run``."""
        return {"network": self.users, "reinforcement": self.reinforcement, "spread": self.hashtags}

    @property
    def jsd(self) -> pd.DataFrame:
        """The Jensen–Shannon divergence from the held-out hashtags, models by measures."""
        return pd.DataFrame({measure: self.distances.jsd[measure] for measure in MEASURES})

    def findings(self) -> list[str]:
        jsd, rule, held_out = self.jsd, self.reinforcement, self.split.held_out
        ours, papers = jsd.loc[CALIBRATED], jsd.loc[list(LABELS.values())]
        best, between, many = papers.min(), jsd.loc[set_names(self.noun)[0]], self.noun.many
        verdict = "comes close to" if ours.max() <= GOOD_FIT else "does not come close to"
        closer = ["no closer than", "closer on one measure of two than", "closer than"]
        return [
            f"A simulation of habit and prominence, tuned on {(~held_out).sum()} {many}, {verdict} "
            f"the way that the other {held_out.sum()} share links.",
            f"It is {closer[(ours < best).sum()]} the best of the preferred-routes paper's four "
            "models.",
            Doubt(f"With so few, another choice of held-out {many} can give quite other figures."),
            Doubt("Other settings may fit as well, so do not read those found as estimates."),
            *map(Doubt, self.notes),
            Detail(
                f"{DIVERGENCE}, and {GOOD_FIT:.2f} counts as close. It is {ours.jaccard:.3f} for "
                f"the Jaccard index and {ours.similarity:.3f} for similarity, the two measures of "
                f"shared links. The paper's best reach {best.jaccard:.3f} "
                f"({papers.jaccard.idxmin()}) and {best.similarity:.3f} "
                f"({papers.similarity.idxmin()}). The two sets of {many} themselves differ by "
                f"{between.jaccard:.3f} and {between.similarity:.3f}."
            ),
            Detail(
                f"The best of {self.tried:,} settings has {rule.rounds * rule.interactions:,} "
                f"interactions among {self.users:,} users, a local share (of habit) of "
                f"{rule.local_share:.2f}, a baseline (a stranger's weight) of {rule.baseline:.2g} "
                f"and noise of {self.hashtags.noise:.2f} ± {self.hashtags.noise_sd:.2f}."
            ),
            Detail(self.cut.finding()),
        ]

    def facts(self) -> dict[str, Any]:
        return {
            "users": self.users,
            "reinforcement": self.reinforcement.to_dict(),
            "hashtags": self.hashtags.to_dict(),
            "jsd": self.jsd.to_dict("index"),
            "cut": self.cut.facts(),
            "tried": self.tried,
            "rng": self.rng,
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        values = {"users": self.users} | self.reinforcement.to_dict() | self.hashtags.to_dict()
        del values["ratios"]  # in the split
        return {
            "distances": self.distances,
            "settings": pd.Series(values, name="value").rename_axis("setting").to_frame(),
            "split": self.split,
            "histograms": self.histograms,
        }

    def table_keys(self) -> dict[str, Key]:
        one, many, _ = self.noun
        settings = {"setting": "a keyword of SocialModel", "value": "the one that fitted best"}
        split = {
            one: "its name",
            "ratio": "its reposts for each user who took part",
            "held_out": "whether it was kept out of the tuning, to judge the result",
        }
        return {
            "distances": Key(f"How far each model is from the held-out {many}.", DISTANCES),
            "settings": Key("The tuned simulation.", settings),
            "split": Key(f"The {many} that were used.", split),
            "histograms": HISTOGRAMS,
        }


def set_names(noun: Noun) -> tuple[str, str]:
    """What tables and plots call the set that is fitted, and the set that is held out."""
    return f"fitted {noun.many}", f"held-out {noun.many}"


def calibrate(
    events: Any,
    *,
    top: int | Sequence[Any] = TOP,
    split: Any = None,
    users: int = PAPER_USERS,
    generations: int = 12,
    rng: Any = None,
) -> Calibration:
    """Search for the mixed model whose hashtags overlap as a log's hashtags or stories do.

    The first, third, ... of the ``top`` hashtags are fitted. The others take no part in the search,
    and judge its result on fresh runs.

    Args:
        events: A repost log, or its file. Only rows with a sender are used.
        top: How many of the most reposted hashtags to take, or a list of them.
        split: When the second half begins, such as ``"2010-10-08T12:00"``; by default at the
            median repost.
        users: The size of the simulated population.
        generations: The length of the search, which tries 25 settings in each.
        rng: The seed.

    Returns:
        The model's ``settings``, and how far it and the paper's four models are from the held-out
        hashtags.

    Example:
        >>> import wellworn as ww
        >>> model = ww.SocialModel(50, rule="global", n_hashtags=8, ratios=2, rng=1)
        >>> model.run_model()
        >>> fit = ww.calibrate(model.events, users=20, generations=1, rng=1)  # a short search
        >>> fit.reinforcement.rule
        'mixed'

    References:
        *Identifying preferred routes of sharing information on social networks*, sections 2 and
        3.3. The mixture of its two rules is wellworn's own.
    """
    rng, users = resolve_rng(rng), whole("users", users, least=10, most=100_000)
    generations = whole("generations", generations, least=1, most=10_000)
    halves = Halves.of(StoryLog.of(events).reposts, top, split)
    observed = {
        name: enough_pairs(_every_other(halves, start), f"the {name}")
        for start, name in enumerate(set_names(noun_of(halves.hashtags)))
    }
    target, _ = observed.values()
    sets = ratios_of(halves).to_frame().assign(held_out=np.arange(len(halves.hashtags)) % 2 == 1)
    walks = Hashtags(ratios=sets.ratio[~sets.held_out])
    alike = walks.replace(group_size=min(len(walks.ratios), walks.group_size))
    mixed = MixedRuns(users, alike, rng)

    def misfit(point: np.ndarray, runs: range) -> float:
        settings = _settings(point, users, alike)
        return _misfit(mixed.overlaps(settings["reinforcement"], settings["spread"], runs), wanted)

    wanted = np.nanquantile(target[list(MEASURES)], LEVELS, axis=0)
    best, tried = _search(misfit, generations, rng)
    fitted = _settings(best, users, walks)
    papers = {LABELS[name]: {"network": users, "preset": name, "spread": walks} for name in PRESETS}
    distances, histograms = _judge({CALIBRATED: fitted} | papers, observed, rng)
    reinforcement, hashtags = fitted["reinforcement"], fitted["spread"]
    tables, notes = (sets, distances, histograms), halves.log.notes
    return Calibration(users, reinforcement, hashtags, *tables, halves.cut, tried, notes, rng)


def _judge(
    models: dict[str, dict[str, Any]], observed: dict[str, pd.DataFrame], rng: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The models' median distances from the held-out pairs, and their pooled histograms."""
    (fitted, target), (unseen, held_out) = observed.items()
    experiments, tables = [], []
    with progress("Judging", len(EXPERIMENTS)) as advance:
        for runs in EXPERIMENTS:
            experiments.append(
                {name: _table(_simulate(models[name], runs, rng)) for name in models}
            )
            tables.append(distances_from(held_out, experiments[-1] | {fitted: target}))
            advance(1)
    medians = pd.concat(tables).groupby(["measure", "model"], sort=False).median()
    pooled = {name: pd.concat([samples[name] for samples in experiments]) for name in models}
    samples = {unseen: held_out, fitted: target} | pooled
    return medians.astype(tables[0].dtypes), histograms_of(samples, BINS)


def _every_other(halves: Halves, start: int) -> Halves:
    parts = halves.hashtags, halves.early, halves.late
    hashtags, early, late = (part[start::2] for part in parts)
    return Halves(halves.log, hashtags, halves.cut, early, late)


def _search(
    misfit: Callable[[np.ndarray, range], float], generations: int, rng: int
) -> tuple[np.ndarray, int]:
    """The best point within ``BOUNDS`` by differential evolution, and how many were tried.

    All points meet the same draws, so the leader may only be lucky: fresh runs pick the winner.
    """
    with progress("Calibrating", generations * POPULATION) as advance:

        def searched(point: np.ndarray) -> float:
            advance(1)
            return misfit(point, SEARCH_RUNS)

        options = {"popsize": POPULATION // len(BOUNDS), "tol": 0, "polish": False, "rng": rng}
        found = differential_evolution(searched, BOUNDS, maxiter=generations - 1, **options)
        finalists = found.population[np.argsort(found.population_energies)[:FINALISTS]]
        return min(finalists, key=lambda point: misfit(point, FINAL_RUNS)), found.nfev


def _settings(point: np.ndarray, users: int, walks: Hashtags) -> dict[str, Any]:
    share, baseline, a_user, noise, noise_sd = point.tolist()
    interactions = users * 10**a_user
    a_round = math.ceil(interactions / MOST_ROUNDS)
    reinforcement = Reinforcement(
        rule="mixed",
        rounds=round(interactions / a_round),
        interactions=a_round,
        local_share=round(share, 3),
        baseline=float(f"{10**baseline * PAPER_USERS / users:.3g}"),
    )
    spread = walks.replace(noise=round(noise, 3), noise_sd=round(noise_sd, 3))
    return {"network": users, "reinforcement": reinforcement, "spread": spread}


def _simulate(settings: dict[str, Any], runs: range, rng: int) -> np.ndarray:
    """Values by run, measure and pair. A run is one group, so that errors cover networks too."""
    one_group = {"n_hashtags": settings["spread"].group_size}
    models = (finished_model(**settings, **one_group, rng=rng, run=run) for run in runs)
    return np.array([[getattr(model, f"pair_{name}") for name in MEASURES] for model in models])


def _table(values: np.ndarray) -> pd.DataFrame:
    table = pd.DataFrame(np.concatenate(values, axis=1).T, columns=list(MEASURES))
    return table.assign(group=table.index // values.shape[2])


def _misfit(values: np.ndarray, wanted: np.ndarray) -> float:
    """The root mean square gap between quantiles (Wasserstein's), summed over both measures.

    Unlike the JSD it still slopes where the distributions do not meet, and has no bins for a search
    to stretch. The target is a few hashtags, whose pairs scatter less than those of all hashtags
    would. So its ``wanted`` quantiles meet the mean ones of groups as small, not pooled ones.
    """
    values = values[~np.isnan(values).all(axis=2).any(axis=1)]
    if not len(values):
        return len(MEASURES)  # the widest gap there can be
    quantile = np.nanquantile if np.isnan(values).any() else np.quantile  # the second is faster
    gaps = quantile(values, LEVELS, axis=2).mean(axis=1) - wanted
    return np.sqrt((gaps**2).mean(axis=0)).sum()
