"""When a link transmits: the rule of the edge-diversity cascade, one arc at a time."""

import numpy as np

from wellworn.agents.engine.compiling import lean
from wellworn.agents.engine.link_draws import DRAWS, draw
from wellworn.agents.engine.plan import NEVER, Plan
from wellworn.agents.rules.policies import is_in_share
from wellworn.agents.rules.waiting import attempts_to_pass, attention, hazard, holding_time


@lean
def as_luck(drawn: int) -> float:
    """A draw as a number between 0 and 1. The lower it is, the sooner its arc transmits."""
    return (drawn + 0.5) / DRAWS


@lean
def luck(plan: Plan, key: int, arc: int) -> float:
    """The arc's draw, :func:`as_luck`."""
    if plan.shares.size:
        return as_luck(draw(key, plan.shares[0, arc], plan.shares[1, arc]))
    return as_luck(draw(key, arc, 0))


@lean
def last_attempt(plan: Plan, run_key: int, sender: int, kind: int, adopted: int) -> int:
    """The last step at which a user who adopted at step ``adopted`` tries their links."""
    attempts = plan.attempts
    if plan.recovery and kind < plan.memes:
        attempts = min(attempts, holding_time(run_key, np.int64(sender), plan.recovery))
    return min(adopted + attempts, plan.deadlines[sender] - 1)


@lean
def is_barred(plan: Plan, user: int, kind: int, step: int) -> bool:
    """Whether a takedown, or a block that ends, keeps a user from being handed something."""
    spans = plan.curbs.spans
    for row in range(len(spans)):
        holds = spans[row, 0] <= step < spans[row, 1] and kind < spans[row, 3]
        if holds and plan.curbs.users[row, user]:
            return True
    return False


@lean
def factor_in(plan: Plan, run_key: int, kind: int, arc: int, user: int, epoch: int) -> float:
    """What interventions leave of the chance along an arc to ``user``; -1 is from outside."""
    spans, strengths, readiness = plan.curbs.spans, plan.curbs.strengths, 1.0
    for row in range(len(spans) if kind < plan.memes else 0):
        holds = spans[row, 0] <= plan.epochs[epoch] < spans[row, 1] and plan.curbs.users[row, user]
        if holds and is_in_share(run_key, spans[row, 2], user, strengths[row, 1]):
            readiness *= strengths[row, 0]
    if arc >= 0 and len(plan.profiles):
        return plan.factors[plan.profiles[arc], epoch] * readiness
    return readiness


@lean
def arrival(
    plan: Plan, run_key: int, kind: int, arc: int, luck: float, first: int, last: int
) -> int:
    """The step from ``first`` to ``last`` at which an arc first transmits, or ``NEVER``."""
    chance = plan.chances[kind, arc]
    if is_hindered(plan):
        user = np.int64(plan.receivers[arc])
        return hindered_arrival(plan, run_key, kind, np.int64(arc), user, chance, luck, first, last)
    return steady_arrival(chance, luck, plan.fade, first, last)


@lean
def is_hindered(plan: Plan) -> bool:
    """Whether any intervention changes a chance."""
    return len(plan.profiles) + len(plan.curbs.spans) > 0


@lean
def steady_arrival(chance: float, luck: float, fade: float, first: int, last: int) -> int:
    """:func:`arrival` where no intervention changes the chance."""
    wait = attempts_to_pass(hazard(luck) / hazard(chance), fade)
    return first + wait - 1 if wait <= last + 1 - first else NEVER


@lean
def hindered_arrival(
    plan: Plan,
    run_key: int,
    kind: int,
    arc: int,
    user: int,
    chance: float,
    luck: float,
    first: int,
    last: int,
) -> int:
    """:func:`arrival` where the chance changes. An ``arc`` of -1 is the background.

    The wait is memoryless: what the failed attempts left of the draw's hazard is spent at the new
    rate. A lower chance can only delay the arrival.
    """
    left, start, spent, fade = hazard(luck), first, 0.0, plan.fade if arc >= 0 else 0.0
    for epoch in range(len(plan.epochs) - 1):
        stop = min(plan.epochs[epoch + 1], last + 1)
        if stop <= start:
            continue
        factor = factor_in(plan, run_key, kind, arc, user, epoch)
        if stop <= last and factor_in(plan, run_key, kind, arc, user, epoch + 1) == factor:
            continue
        rate = hazard(chance * factor)
        wait = attempts_to_pass(spent + left / rate, fade)
        if wait <= stop - first:
            return max(first + wait - 1, start)
        left -= rate * (attention(stop - first, fade) - spent)
        start, spent = stop, attention(stop - first, fade)
    return NEVER
