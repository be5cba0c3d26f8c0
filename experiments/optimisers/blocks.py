"""``choose_blocks``: whom to block so that a cascade reaches the fewest users."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from wellworn.environments.errors import DEFAULT_RUNS, MAX_RUNS, InputError, resolve_rng, whole
from wellworn.environments.interventions.interventions import Intervention
from wellworn.environments.interventions.targets import RANKINGS, enough, ranked_users
from wellworn.environments.interventions.timing import Time, plain_time
from wellworn.environments.interventions.world import World
from wellworn.environments.network.network import Network
from wellworn.environments.settings.cascade import Cascade
from wellworn.environments.settings.learned_cascade import LearnedCascade
from wellworn.experiments.fitting.replay.replay_result import Replay
from wellworn.experiments.optimisers.block_search import BlockSearch
from wellworn.experiments.optimisers.choice import CHOSEN, Choice, search_rng
from wellworn.experiments.optimisers.learned_blocks import LearnedBlockSearch
from wellworn.experiments.optimisers.replay_blocks import choose_for_replay
from wellworn.experiments.simulation.sampling import sample_reach


def choose_blocks(
    network: Network | Replay,
    cascade: Cascade | int | None = None,
    k: int | None = None,
    *,
    at: Time = 0,
    worlds: int | None = None,
    runs: int = DEFAULT_RUNS,
    rng: Any = None,
    threads: int | None = None,
) -> Choice:
    """The ``k`` users whose blocking at step ``at`` holds the cascade back the most.

    Fixed seeds are never chosen. The search is greedy on sampled worlds, and then tries to swap
    each user of the best set that it has seen, rules of thumb included. For a learned spread it
    is greedy on the trees of many runs, and tries swaps only where runs are small.

    For a real story, call ``choose_blocks(replay, k=10, at="2h")``. The choice then uses nothing
    from ``at`` on, not even in the fit, and is judged by replaying what really followed.

    Args:
        network: The users and their links; or a ``Replay``, which needs no cascade.
        cascade: How the meme spreads. It needs ``steps`` or ``attempts``.
        k: How many users to block. There are fewer, or none, if no further block saves anyone.
        at: The first step at which they are blocked; for a learned spread, also a time such as
            ``"2h"``, or a date.
        worlds: How many worlds to search in; by default, fewer for larger cascades.
        runs: The fresh runs that judge the choice, when its ``comparison`` is first asked for.
        rng: The seed.
        threads: Cores to use; by default all of them.

    Returns:
        A :class:`Choice`: the ``users``, and a comparison with rules of thumb.

    Example:
        >>> import wellworn as ww
        >>> chain = ww.Network.from_links(range(5), range(1, 6))
        >>> rumour = ww.Cascade(seeds=[0], probability=0.9, attempts=1)
        >>> ww.choose_blocks(chain, rumour, k=2, rng=1).users
        [1]

    References:
        Cooper, Harvey and Kennedy (2001), *A simple, fast dominance algorithm*, for what each
        block saves.
    """
    rng, runs, at = resolve_rng(rng), whole("runs", runs, 1, MAX_RUNS), plain_time("at", at)
    if isinstance(network, Replay):
        if cascade is not None and (k is not None or isinstance(cascade, Cascade)):
            raise InputError("a replay takes no cascade: choose_blocks(replay, k=10, at='2h')")
        k = whole("k", cascade if k is None else k, 1)
        return choose_for_replay(network, k, at, worlds, runs, rng, threads)
    if not isinstance(cascade, Cascade):
        raise InputError("a network needs a cascade: choose_blocks(network, cascade, k=10)")
    k = whole("k", k, 1)
    kind = LearnedBlockSearch if isinstance(cascade, LearnedCascade) else BlockSearch
    start = f"step {at:,}" if isinstance(at, int) else at
    search = kind(network, cascade, at, worlds, search_rng(rng), threads)
    allowed = np.flatnonzero(search.allowed)
    enough(len(allowed), k, "users who are not seeds")
    rankings = {name: ranked_users(network, name) for name in RANKINGS}
    if not search.allowed.all():
        beside = np.isin(rankings["degree"], network.receivers[~search.allowed[network.senders]])
        rankings["seeds' neighbours"] = rankings["degree"][np.argsort(~beside, kind="stable")]
    rules = {name: ranked[search.allowed[ranked]][:k] for name, ranked in rankings.items()}
    best = np.array(search.run(k, [pick.tolist() for pick in rules.values()]), int)
    blocks = {name: search.blocking(pick) for name, pick in {CHOSEN: best, **rules}.items()}
    others = {"random": _BlockAmong(allowed, count=k, at=at), "nobody": None}
    sample = partial(sample_reach, network, cascade, runs, rng=rng, threads=threads)
    shortfall = f"Only {len(best):,} of the {k:,} blocks are needed: more would save nobody else."
    if not len(best):
        shortfall = (
            f"No block from {start} can help: by then the spread has ended, or nobody but a "
            "seed is left to block."
        )
    return Choice(
        network,
        "Blocking",
        positions=best,
        reach_by_strategy={
            name: partial(sample, interventions=each) for name, each in (blocks | others).items()
        },
        method=f"Blocks start at {start}. The search was in {search.worlds:,} other worlds.",
        shortfall=shortfall if len(best) < k else None,
        draws=search.draws,
    )


@dataclass(frozen=True, repr=False, eq=False)
class _BlockAmong(Intervention):
    """Block ``count`` of these positions, drawn anew in each run."""

    positions: np.ndarray

    def act_on(self, world: World, at: int) -> None:
        world.block(self.positions[world.sample(self.count or 0, len(self.positions))], at)
