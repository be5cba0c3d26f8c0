"""``choose_seeds``: influence maximisation, by OPIM-C (Tang, Tang, Xiao and Yuan, 2018)."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from wellworn.agents.engine.plan import Plan
from wellworn.environments.errors import (
    DEFAULT_RUNS,
    MAX_RUNS,
    InputError,
    number,
    resolve_rng,
    whole,
)
from wellworn.environments.interventions.targets import RANKINGS, ranked_users
from wellworn.environments.network.network import Network
from wellworn.environments.settings.any_plans import learned_plans
from wellworn.environments.settings.build_plan import make_plan
from wellworn.environments.settings.cascade import Cascade
from wellworn.environments.settings.learned_cascade import LearnedCascade
from wellworn.experiments.execution.threads import in_threads
from wellworn.experiments.optimisers import reverse_reachable
from wellworn.experiments.optimisers.choice import CHOSEN, Choice, need_an_end, search_rng
from wellworn.experiments.optimisers.learned_seeds import search_seeds
from wellworn.experiments.simulation.recorders import arrays_for
from wellworn.experiments.simulation.sampling import sample_reach

GREEDY = 1 - 1 / math.e
EPSILON = 0.1
ROUNDS = 17  # each doubles the number of sets
FIRST_SETS = 256
# The guarantee is met long before the choice stops improving, so sample on while it is cheap.
AMPLE_SETS, AMPLE_MEMBERS = 2**17, 2**21
MAX_MEMBERS = 2**26


def choose_seeds(
    network: Network,
    cascade: Cascade,
    k: int,
    *,
    epsilon: float = EPSILON,
    runs: int = DEFAULT_RUNS,
    rng: Any = None,
    threads: int | None = None,
) -> Choice:
    """The ``k`` seeds from which the cascade reaches the most users, in place of its own seeds.

    Sampling goes on until their gain in reach is proven to be at least 1 - 1/e - ``epsilon`` of
    the best possible, except with a probability of 1 / users (at most 1%). The result states the
    share proven, which falls short only if the memory limit is met first.

    For a learned spread no such proof holds. The search is then greedy on sampled worlds, among the
    users who make the most offers, and its ``guarantee`` is None.

    Args:
        network: The users and their links.
        cascade: How the meme spreads. It needs ``steps`` or ``attempts``.
        k: How many seeds to choose. There are fewer if no further seed adds any reach.
        epsilon: How far below 1 - 1/e the guarantee may be.
        runs: The fresh runs that judge the choice, when its ``comparison`` is first asked for.
        rng: The seed.
        threads: Cores to use; by default all of them.

    Returns:
        A :class:`Choice`: the ``users``, the ``guarantee``, and a comparison with rules of thumb.

    Example:
        >>> import wellworn as ww
        >>> star = ww.Network.from_links(["hub"] * 4, ["a", "b", "c", "d"])
        >>> ww.choose_seeds(star, ww.Cascade(probability=0.3, attempts=1), k=1, rng=1).users
        ['hub']

    References:
        Tang, Tang, Xiao and Yuan (2018), *Online processing algorithms for influence
        maximization*: the OPIM-C method.
    """
    rng, runs = resolve_rng(rng), whole("runs", runs, 1, MAX_RUNS)
    if isinstance(cascade, LearnedCascade):
        if epsilon != EPSILON:
            raise InputError("epsilon sets a guarantee, and none holds for a learned spread")
        return _for_learned(network, cascade, k, runs, rng, threads)
    plan = make_plan(network, cascade)
    need_an_end("choose_seeds", cascade)
    k, target = whole("k", k, 1, network.n_users), GREEDY - number("epsilon", epsilon, 0.01, 0.6)
    if cascade.recovery:
        raise InputError("choose_seeds cannot allow for recovery: give attempts in its place")
    if cascade.exposures > 1:
        raise InputError("choose_seeds needs exposures=1: with more, no guarantee can be given")
    risk = 1 / max(network.n_users, 100)
    slack = math.log(2 * ROUNDS / risk)
    backwards = reverse_reachable.reverse(plan)
    search, check = (_Sets(backwards, plan.background, search_rng(rng, side)) for side in (0, 1))
    for doubling in range(ROUNDS):
        count = FIRST_SETS << doubling
        search.grow(count, threads)
        members = len(search.members)
        last = 2 * members > MAX_MEMBERS or doubling == ROUNDS - 1
        if last or count >= AMPLE_SETS or members >= AMPLE_MEMBERS:
            seeds, ceiling = search.greedy(k, ranked_users(network, "degree"))
            check.grow(count, threads)
            proven = _proven_share(check.covered_by(seeds), ceiling, slack)
            if last or proven >= target or ceiling == 0:
                break
    method = (
        f"They replace the cascade's own seeds. From {2 * count:,} reverse-reachable sets, they "
        f"gain at least {proven:.1%} of what the best would, except with probability {risk:.1g}."
    )
    if proven < target:
        method += f" That is short of the {target:.1%} asked for: sampling met its limit first."
    shortfall = (
        f"Only {len(seeds):,} of the {k:,} seeds add anything: the meme then reaches everyone in "
        "every sampled world. Fewer steps or attempts would tell seeds apart."
    )
    return Choice(
        network,
        "Seeding",
        positions=seeds,
        reach_by_strategy=_strategies(network, cascade, seeds, k, runs, rng, threads),
        method=method,
        shortfall=shortfall if len(seeds) < k else None,
        guarantee=proven,
    )


def _for_learned(
    network: Network, cascade: LearnedCascade, k: int, runs: int, rng: int, threads: int | None
) -> Choice:
    unseeded = cascade.replace(seeds=None, seeding=None, n_seeds=None)
    learned_plans(network, unseeded)  # which checks them
    k = whole("k", k, 1, network.n_users)
    seeds, worlds = search_seeds(network, unseeded, k, search_rng(rng), threads)
    return Choice(
        network,
        "Seeding",
        positions=seeds,
        reach_by_strategy=_strategies(network, cascade, seeds, k, runs, rng, threads),
        method=(
            f"They replace the cascade's own seeds. The search was in {worlds:,} other worlds, and "
            "gives no guarantee of how near the best they are."
        ),
        draws=len(cascade.spread.draws),
    )


def _strategies(
    network: Network,
    cascade: Cascade,
    seeds: np.ndarray,
    k: int,
    runs: int,
    rng: int,
    threads: int | None,
) -> dict[str, Callable[[], np.ndarray]]:
    """Ways to sample the reach of the chosen seeds, and of each rule of thumb's ``k``."""
    picks = {CHOSEN: seeds} | {name: ranked_users(network, name)[:k] for name in RANKINGS}
    unseeded = cascade.replace(seeds=None, seeding=None, n_seeds=None)
    cascades = {name: unseeded.replace(seeds=network.ids[pick]) for name, pick in picks.items()}
    return {
        name: partial(sample_reach, network, each, runs, rng=rng, threads=threads)
        for name, each in (cascades | {"random": unseeded.replace(n_seeds=k)}).items()
    }


def _proven_share(covered: int, ceiling: int, slack: float) -> float:
    """A lower bound on the seeds' gain over an upper bound on the best, by martingale tails."""
    low = (math.sqrt(covered + 2 * slack / 9) - math.sqrt(slack / 2)) ** 2 - slack / 18
    high = (math.sqrt(ceiling + slack / 2) + math.sqrt(slack / 2)) ** 2
    return min(max(low / high, 0.0), 1.0)


class _Sets:
    """A growing collection of reverse-reachable sets. Seeds reach the share that they cover."""

    def __init__(self, backwards: Plan, background: float, rng: int) -> None:
        self.plan, self.background, self.rng = backwards, background, rng
        self.starts, self.members = np.zeros(1, np.int64), np.empty(0, np.uint32)

    def grow(self, count: int, threads: int | None) -> None:
        plan, have = self.plan, len(self.starts) - 1
        sizes, chunks = np.empty(count - have, np.int64), {-1: self.members}

        def new_worker() -> Any:
            arrays = arrays_for(plan, len(sizes))
            room = np.empty(len(plan.deadlines) + 2**20, np.uint32)

            def sample(first: int, stop: int) -> None:
                while first < stop:
                    part = sizes[first - have : stop - have]
                    made = reverse_reachable.sample_sets(
                        plan, self.background, self.rng, first, arrays, part, room
                    )
                    chunks[first] = room[: part[:made].sum()].copy()
                    first += made

            return sample

        in_threads(new_worker, range(have, count), threads, "Sampling")
        self.starts = np.r_[self.starts, self.starts[-1] + sizes.cumsum()]
        self.members = np.concatenate([chunks[first] for first in sorted(chunks)])

    def greedy(self, k: int, tie_break: np.ndarray) -> tuple[np.ndarray, int]:
        """Up to ``k`` users, picked one by one for the sets that they add; the most that k cover.

        Among equals, the first in ``tie_break`` wins.
        """
        rank = np.argsort(tie_break)
        gains = np.zeros(len(self.plan.deadlines), np.int64)
        np.add.at(gains, self.members, 1)  # bincount would copy them to twice their size
        user_starts = np.r_[0, gains.cumsum()]
        sets = reverse_reachable.sets_by_user(self.starts, self.members, user_starts)
        covered, seeds = np.zeros(len(self.starts) - 1, bool), np.empty(k, np.int64)
        total, ceiling = 0, int(np.count_nonzero(np.diff(self.starts)))
        for index in range(k):
            if index % (k // 16 + 1) == 0:  # coverage is submodular, so gains can only shrink
                ceiling = min(ceiling, total + np.partition(gains, -k)[-k:].clip(0).sum())
            if (most := gains.max()) <= 0:
                return seeds[:index], int(total)
            best = np.flatnonzero(gains == most)
            seeds[index] = user = best[rank[best].argmin()]
            total += gains[user]
            own = sets[user_starts[user] : user_starts[user + 1]]
            reverse_reachable.cover(own, self.starts, self.members, covered, gains)
            gains[user] = -1
        return seeds, int(min(ceiling, total / GREEDY))

    def covered_by(self, seeds: np.ndarray) -> int:
        is_seed = np.zeros(len(self.plan.deadlines), bool)
        is_seed[seeds] = True
        places = np.flatnonzero(is_seed[self.members])
        return len(np.unique(self.starts.searchsorted(places, side="right")))
