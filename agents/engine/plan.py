"""A cascade as the kernels see it: plain arrays, with users and arcs by position."""

from typing import NamedTuple

import numpy as np

from wellworn.agents.engine.compiling import kernel, lean
from wellworn.agents.engine.draws import Use, below, subkey
from wellworn.agents.rules.waiting import NEVER as NEVER

MEME = 0  # what spreads is a *kind*: first the memes, from 0, and then the corrections


class Curbs(NamedTuple):
    """What makes users less ready to adopt a meme, however it comes: a row for each act."""

    spans: np.ndarray  # (at, until, branch of the draw, how many kinds cannot even be handed out)
    strengths: np.ndarray  # (factor, share of its users that a run draws)
    users: np.ndarray  # by user, whether it is aimed at them


def no_curbs(n_users: int) -> Curbs:
    """Those of a plan with no intervention."""
    return Curbs(np.empty((0, 4), np.int64), np.empty((0, 2)), np.empty((0, n_users), bool))


class Plan(NamedTuple):
    """Everything that decides a run, except its key."""

    indptr: np.ndarray
    receivers: np.ndarray  # padded, like thresholds and shares
    chances: np.ndarray  # [kind, arc]: the probability of one attempt
    chance: float  # that of every kind and arc, if they are all the same; or else 0
    thresholds: np.ndarray  # [kind, arc]: draws below this succeed within all the attempts
    alike: bool  # whether all the arcs have one threshold for the first meme
    shares: np.ndarray  # [2, arc]: which draw an arc uses, and where its share begins; or empty
    attempts: int
    fade: float  # the share by which each attempt is weaker than the last
    recovery: float  # an adopter's chance at each step of stopping
    memes: int
    horizon: int
    exposures: int  # distinct neighbours that must transmit the meme before a user adopts it
    background: float
    seed_pool: np.ndarray
    n_seeds: int
    entries: np.ndarray  # rows of (user, step, kind): who is handed something from outside
    deadlines: np.ndarray  # by user: the first step at which they can neither adopt nor send
    epochs: np.ndarray  # the steps at which factors or curbs change: 0, ..., NEVER
    profiles: np.ndarray  # by arc: its row of factors; empty if there is one row
    factors: np.ndarray  # [profile, epoch]: what the chance is multiplied by, 1 at most
    curbs: Curbs
    plain: bool  # whether only the seeds and the arcs' own coins decide the run


@lean
def links_key(run_key: int, kind: int) -> int:
    """The key of the arcs' draws. A correction has draws of its own."""
    return subkey(subkey(run_key, Use.LINKS), kind)


@lean
def pick_seeds(plan: Plan, run_key: int, seeds: np.ndarray, marks: np.ndarray) -> int:
    """Put the run's seeds in ``seeds`` and return how many. ``marks`` is left all zero.

    Floyd's sampling: every subset of the pool is equally likely, at one draw a seed.
    """
    pool, count = plan.seed_pool, plan.n_seeds
    if count == len(pool):
        for index in range(count):
            seeds[index] = pool[index]
        return count
    key = subkey(run_key, Use.SEEDS)
    for index in range(count):
        top = len(pool) - count + index
        user = pool[below(key, index, top + 1)]
        seeds[index] = pool[top] if marks[user] else user
        marks[seeds[index]] = 1
    for index in range(count):
        marks[seeds[index]] = 0
    return count


@lean
def seeds_meme(plan: Plan, run_key: int, index: int) -> int:
    """Seeds are dealt to the memes in turn. If they are drawn, so is the meme that starts."""
    drawn = plan.memes > 1 and plan.n_seeds < len(plan.seed_pool)
    start = below(subkey(run_key, Use.RIVALS), 0, plan.memes) if drawn else 0
    return (start + index) % plan.memes if plan.memes > 1 else MEME


@kernel
def dealt_seeds(plan: Plan, run_key: int) -> np.ndarray:
    """A run's first seed and their meme, then the second and theirs, and so on."""
    seeds, pairs = np.empty(plan.n_seeds, np.uint32), np.empty(2 * plan.n_seeds, np.int64)
    for index in range(pick_seeds(plan, run_key, seeds, np.zeros(len(plan.deadlines), np.uint8))):
        pairs[2 * index], pairs[2 * index + 1] = seeds[index], seeds_meme(plan, run_key, index)
    return pairs
