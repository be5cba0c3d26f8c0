"""Reverse-reachable sets: for a random user, everyone who as a seed would reach them."""

import math

import numpy as np

from wellworn.agents.engine.compiling import kernel, lean
from wellworn.agents.engine.draws import Use, subkey, uniform
from wellworn.agents.engine.first_arrival import Run
from wellworn.agents.engine.link_draws import BLOCK
from wellworn.agents.engine.many_runs import adopters_of_run
from wellworn.agents.engine.plan import Plan
from wellworn.agents.engine.wave_arrays import Waves


def reverse(plan: Plan) -> Plan:
    """``plan`` with every arc turned round, from one random seed and with no background.

    An arc's waiting time does not depend on when it is first tried, so a path takes as long
    backwards as forwards: a run of this plan is a reverse-reachable set.
    """
    n, receivers = len(plan.deadlines), plan.receivers[:-BLOCK]
    # A stable argsort, ten times as fast: sort each receiver with its arc in the low bits.
    order = np.sort(receivers.astype(np.int64) << 32 | np.arange(len(receivers))) & 0xFFFFFFFF
    padded = np.r_[order, len(order) + np.arange(BLOCK)]
    senders = np.repeat(np.arange(n + 1, dtype=np.uint32), np.r_[np.diff(plan.indptr), BLOCK])
    return plan._replace(
        indptr=np.r_[0, np.bincount(receivers, minlength=n).cumsum()],
        receivers=senders[padded],
        chances=plan.chances.take(order, axis=1),
        thresholds=plan.thresholds.take(padded, axis=1),
        shares=plan.shares.take(padded, axis=1) if plan.shares.size else plan.shares,
        background=0.0,
        seed_pool=np.arange(n, dtype=np.uint32),
        n_seeds=1,
        plain=True,
    )


@lean
def sample_sets(
    plan: Plan,
    background: float,
    rng: int,
    first: int,
    arrays: Run | Waves,
    sizes: np.ndarray,
    members: np.ndarray,
) -> int:
    """Fill ``sizes`` and, end to end, ``members``; return how many sets there was room for.

    A set is left empty if the background would reach its user in time without any seed.
    """
    used = 0
    for index in range(len(sizes)):
        if used + len(plan.deadlines) > len(members):
            return index
        key = subkey(rng, first + index)
        order, steps = adopters_of_run(plan, rng, first + index, first + len(sizes), arrays)
        size, spare_steps = len(order), 0.0
        for member in range(size):
            members[used + member] = order[member]
            spare_steps += plan.horizon - steps[member]
        if uniform(subkey(key, Use.BACKGROUND), 0) < -math.expm1(
            spare_steps * math.log1p(-background)
        ):
            size = 0
        sizes[index] = size
        used += size
    return len(sizes)


@kernel
def sets_by_user(starts: np.ndarray, members: np.ndarray, user_starts: np.ndarray) -> np.ndarray:
    """The sets that each user is in, end to end: a counting sort."""
    sets, cursor = np.empty(len(members), np.uint32), user_starts.copy()
    for index in range(len(starts) - 1):
        for user in members[starts[index] : starts[index + 1]]:
            sets[cursor[user]] = index
            cursor[user] += 1
    return sets


@lean
def cover(
    sets: np.ndarray,
    starts: np.ndarray,
    members: np.ndarray,
    covered: np.ndarray,
    gains: np.ndarray,
) -> None:
    """Mark ``sets`` as covered. Nobody gains by covering them again."""
    for index in sets:
        if not covered[index]:
            covered[index] = True
            for user in members[starts[index] : starts[index + np.uint32(1)]]:
                gains[user] -= 1
