"""Each arc's chance of transmitting, worked out from a cascade's settings."""

import math
import weakref
from typing import Any, NamedTuple

import numpy as np

from wellworn.agents.engine.link_draws import BLOCK, DRAWS
from wellworn.agents.engine.plan import MEME
from wellworn.agents.rules.waiting import attention
from wellworn.environments.errors import MAX_STEP, InputError
from wellworn.environments.network.columns import factor_column
from wellworn.environments.network.network import Network
from wellworn.environments.settings.cascade import CLASS_DEFAULTS, Cascade
from wellworn.environments.settings.contagions import CONTAGIONS


class LinkProbabilities(NamedTuple):
    """The parts of a ``Plan`` that are as large as the network, and the number of attempts.

    ``longest_run`` is a step by which every run would be over, if it had no horizon.
    """

    indptr: np.ndarray
    receivers: np.ndarray
    chances: np.ndarray
    chance: float
    thresholds: np.ndarray
    alike: bool
    shares: np.ndarray
    attempts: int
    fade: float
    deadlines: np.ndarray
    longest_run: float


HALF_LIVES = 32  # after which what is left of an adopter's attention is less than one draw
KEPT = 2  # for each network: a meme's and a correction's

_latest: weakref.WeakKeyDictionary[Network, list[tuple[Any, LinkProbabilities]]] = (
    weakref.WeakKeyDictionary()
)


def link_probabilities(network: Network, cascade: Cascade) -> LinkProbabilities:
    """Those of ``cascade``. A network's latest are kept, so that a small run stays cheap."""
    key = cascade.to_dict() | {"seeds": None, "seeding": None, "n_seeds": None}
    kept = _latest.get(network, [])
    for known, found in kept:
        if known == key:
            return found
    found = _work_out(network, cascade)
    _latest[network] = [(key, found), *kept[: KEPT - 1]]
    return found


def _work_out(network: Network, cascade: Cascade) -> LinkProbabilities:
    contagion = CONTAGIONS[cascade.contagion]
    chances, sharing = contagion.coins(network, link_chances(network, cascade))
    attempts = min(contagion.fixed.get("attempts", cascade.attempts or MAX_STEP), horizon(cascade))
    fade = -math.expm1(-math.log(2) / cascade.half_life) if cascade.half_life else 0.0
    if cascade.half_life:
        attempts = min(attempts, math.ceil(HALF_LIVES * cascade.half_life))
    shares = np.empty((2, 0), np.uint32)
    if sharing is not None:  # round both ends of each share, so that the shares still fit together
        draws, starts = sharing
        low, high = np.rint(starts * DRAWS), np.rint((starts + chances) * DRAWS)
        shares, chances = (
            np.stack([_padded(draws), _padded(low)]),
            np.minimum((high - low) / DRAWS, 1),
        )
    chances = _by_meme(chances, cascade)
    worth = attention(attempts, fade) if fade else attempts
    ever = chances.copy() if attempts <= 1 else _in_any_of(worth, chances)
    ever *= DRAWS
    # The unluckiest draw waits log(2 × DRAWS) / chance steps, and a path has under n links.
    lowest = float(chances.min(initial=1, where=chances > 0))
    longest_wait = min(max(attempts, 1), math.inf if fade else math.log(2 * DRAWS) / lowest + 1)
    return LinkProbabilities(
        indptr=network.indptr.copy(),
        receivers=_padded(network.receivers),
        chances=chances,
        chance=lowest if (chances == lowest).all() else 0.0,
        alike=bool((ever[MEME] == ever[MEME, :1]).all()),
        thresholds=_padded(np.rint(ever, out=ever)),
        shares=shares,
        attempts=attempts,
        fade=fade,
        deadlines=np.full(network.n_users, horizon(cascade) + 1),
        longest_run=longest_wait * network.n_users,
    )


def horizon(cascade: Cascade) -> int:
    """The last step that a run can reach."""
    return MAX_STEP if cascade.steps is None else cascade.steps


class Factors(NamedTuple):
    """Whose product is the chance along any pair, such as a link that is made during a run."""

    by_class: np.ndarray  # [kind, edge class]
    sending: np.ndarray  # by user
    receiving: np.ndarray  # by user


def pair_factors(network: Network, cascade: Cascade) -> Factors:
    """The chances of pairs in general. Where weights are chances, a new link has their mean."""
    probability = cascade.probability
    if probability is None:
        probability = CONTAGIONS[cascade.contagion].probability
    sending, receiving = (
        factor_column(network, name, getattr(cascade, name))
        for name in ("influence", "susceptibility")
    )
    if cascade.p_cc is not None:
        by_class = np.array([getattr(cascade, name) for name in CLASS_DEFAULTS])
    elif probability == "weighted-cascade":
        by_class = np.ones(5)
        receiving = receiving / np.bincount(network.receivers, minlength=network.n_users).clip(1)
    else:
        mean_weight = network.weights.sum() / max(len(network.weights), 1)
        by_class = np.full(5, mean_weight if probability == "weight" else probability)
    return Factors(
        by_class * np.c_[list(cascade.appeal or [1] * (cascade.memes or 1))], sending, receiving
    )


def _by_meme(chances: np.ndarray, cascade: Cascade) -> np.ndarray:
    if cascade.appeal is None and (cascade.memes or 1) == 1:
        return chances[None]
    return np.minimum(np.outer(cascade.appeal or [1] * (cascade.memes or 1), chances), 1)


def link_chances(network: Network, cascade: Cascade) -> np.ndarray:
    """The chance that one attempt along each arc succeeds."""
    (by_class, *_), sending, receiving = pair_factors(network, cascade.replace(appeal=None))
    if cascade.probability == "weight":
        chances = _weights_as_chances(network)
    elif cascade.p_cc is not None:
        chances = by_class[network.edge_class]
    else:
        chances = np.full(len(network.receivers), by_class[0])
    if cascade.influence:
        chances *= sending[network.senders]
    if (receiving != 1).any():
        chances *= receiving[network.receivers]
    np.minimum(chances, 1, out=chances)
    if cascade.tie_strength and network.weights.any():
        chances = _in_any_of(network.weights / network.weights.mean(), chances)
    return chances


def _weights_as_chances(network: Network) -> np.ndarray:
    if network.merged_directions:
        raise InputError(
            "probability='weight' cannot be used: opposite links were added up to make this "
            "network undirected. Read it as directed"
        )
    if network.n_links and (network.weights == 1).all():
        raise InputError(
            "probability='weight' needs a network with weights, but every link here weighs 1. "
            "Read it with its weight column, or give probability a number"
        )
    if (heaviest := network.weights.max(initial=0)) > 1:
        raise InputError(
            f"probability='weight' needs weights of at most 1, but one is {heaviest:g}"
        )
    return network.weights.copy()


def _in_any_of(attempts: Any, chances: np.ndarray) -> np.ndarray:
    """1 - (1 - chance) ** attempts, accurate for the tiniest chances."""
    with np.errstate(divide="ignore", invalid="ignore"):
        result = -chances  # the rest is in place, since it is as large as the network
        np.multiply(np.log1p(result, out=result), attempts, out=result)
        np.negative(np.expm1(result, out=result), out=result)
    return np.fmax(result, 0, out=result)  # no attempt at a certainty gives NaN


def _padded(values: np.ndarray) -> np.ndarray:
    padded = np.zeros((*values.shape[:-1], values.shape[-1] + BLOCK), np.uint32)
    padded[..., :-BLOCK] = values
    return padded
