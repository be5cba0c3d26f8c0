"""The order of a step: the attempts, ``accepts``, adoption and recovery, then users' ``step``."""

from typing import Any

import numpy as np

from wellworn.agents.engine.compiling import lean, part
from wellworn.agents.engine.draws import Use, subkey, uniform
from wellworn.agents.engine.stepping.attempts import (
    can_take,
    due_by,
    flip,
    is_trying,
    last_attempt,
    make_attempts,
)
from wellworn.agents.engine.stepping.changes import become, commit, discard, set_timer
from wellworn.agents.engine.stepping.hits import sample_hits
from wellworn.agents.engine.stepping.links import filter_lists, is_linked, readiness
from wellworn.agents.engine.stepping.pointers import call_hook
from wellworn.agents.engine.stepping.state import (
    ASK,
    IMMUNE,
    SUSCEPTIBLE,
    attach,
)
from wellworn.agents.rules.waiting import NEVER, wins_tie

# The stages of a step. The kernel can stop before any of them, and go on from there.
BETWEEN, ASKING, ASKED, STEPPING, STEPPED = range(5)
# Why it stopped. For TURNS, Python must take the users' turns of the stage, and move it on.
PAUSED, OVER, TURNS, NO_ROOM, REFUSED = range(5)
PATIENCE = 10_000  # steps in a row whose every offer was refused


@lean
def _advance(address: int, until: int, most_steps: int) -> int:
    """Go on to the end of step ``until``, taking at most ``most_steps`` and no quiet one."""
    run = attach(address)
    while True:
        if run.stage == BETWEEN:
            if run.now >= until or most_steps == 0:
                return PAUSED
            most_steps -= 1
            run.taken += 1
            run.now = _next_step(run, until)
            run.new_holders, run.stage = 0, ASKING
            run.seen_stale |= run.thinned
            sample_hits(run, make_attempts(run))
        if run.stage in (ASKING, STEPPING):
            asking = run.stage == ASKING
            if (run.asking and run.n_asks) if asking else (run.stepping and run.now):
                if not _prepare_turns(run):
                    return NO_ROOM
                if not asking:
                    run.still, run.drew = run.settles and not run.thinned, 0
                hook = run.accepts_hook if asking else run.step_hook
                if hook:
                    call_hook(hook, address)
                if run.fault or not hook:
                    return TURNS
                run.still &= asking or not run.drew
            run.stage += 1
        if not _commit(run):
            return NO_ROOM
        if run.stage == ASKED:
            _decide(run)
            run.stage = STEPPING
            continue
        run.stage = BETWEEN
        if _is_over(run):
            return OVER
        if run.endless and run.refusals >= PATIENCE:
            return REFUSED
        if 0 < run.watch <= run.count:
            return PAUSED


@lean
def _commit(run: Any) -> bool:
    return commit(run, run.stage == STEPPED and run.now > 0)


@lean
def _next_step(run: Any, until: int) -> int:
    """The next step in which anything can happen. It is worth a search only after a quiet one."""
    if (run.stepping and not run.still) or run.n_offered or run.last_news == run.now:
        return run.now + 1
    soonest = until
    for user in range(run.n_users):
        soonest = min(soonest, min(run.wake[user], run.timers[user]))
    return max(soonest, run.now + 1)


@part
def _prepare_turns(run: Any) -> bool:
    """Bring the links that rules see up to date. Returns False if there is no room for them."""
    if run.hindered and run.looks and run.seen_stale:
        if run.seen_room < max(run.pool_used, 1):
            return False
        filter_lists(run)
    return True


@part
def offer(run: Any, user: int, kind: int, sender: int, arc: int) -> None:
    """Offer a user something in the coming decision.

    Among arcs that offer the same thing, a draw decides, so that no id or class is favoured.
    """
    rival, step = run.offers[user], run.now + (run.stage == BETWEEN)
    if rival < 0:
        run.offered[run.n_offered] = user
        run.n_offered += 1
    elif kind != rival:
        if not wins_tie(run.run_key, user, step, kind, rival, run.memes):
            return
    elif sender < 0 or (
        run.offer_senders[user] >= 0
        and _tie(run, user, sender, arc)
        >= _tie(run, user, run.offer_senders[user], run.offer_arcs[user])
    ):
        return
    run.offers[user], run.offer_senders[user], run.offer_arcs[user] = kind, sender, arc


@lean
def _tie(run: Any, user: int, sender: int, arc: int) -> float:
    counter = arc if arc >= 0 else run.n_arcs + sender * run.n_users + user
    return uniform(subkey(run.run_key, Use.TIES), counter)


@part
def _decide(run: Any) -> None:
    """Settle the offers of a step, and let recovery and immunity run their course."""
    now, accepted = run.now, False
    n_due = 0
    if run.background or run.recovery:
        n_due, _ = due_by(run.timers, 0, run.n_users, now, run.due_users, 0)
    for index in range(n_due):
        user = np.int64(run.due_users[index])
        if run.cells[user] == SUSCEPTIBLE:
            run.timers[user] = NEVER
            offer(run, user, 0, -1, -1)
    for row in range(0, ASK * run.n_asks if run.exposures > 1 else 0, ASK):
        if run.asks[row + 3] >> 1 and run.drawn_for[run.asks[row + 1]] < run.memes:
            _count_exposure(run, run.asks[row], run.asks[row + 2])
    for row in range(0, ASK * run.n_asks, ASK):
        user, sender, arc = (
            np.int64(run.asks[row]),
            np.int64(run.asks[row + 1]),
            np.int64(run.asks[row + 2]),
        )
        kind = np.int64(run.drawn_for[sender])
        if run.asks[row + 3] >> 1:
            accepted = True
            enough = run.exposures == 1 or run.heard[run.n_arcs + 2 * user + 1] >= run.exposures
            if enough or kind >= run.memes or run.offers[user] == kind:
                offer(run, user, kind, sender, arc)
    run.refusals += run.n_asks > 0 and not accepted
    for index in range(run.n_offered):
        user = np.int64(run.offered[index])
        kind, run.offers[user] = run.offers[user], -1
        if can_take(run, user, kind, now) and not (run.down and kind < run.memes):
            become(run, user, kind, run.offer_senders[user])
    for index in range(n_due):
        user = np.int64(run.due_users[index])
        if run.timers[user] <= now:
            immune = run.cells[user] >= 0 and run.immunity > 0
            become(run, user, IMMUNE if immune else SUSCEPTIBLE, -1)
    run.n_asks = run.n_offered = 0


@lean
def _count_exposure(run: Any, user: int, arc: int) -> None:
    """In ``heard``, users' counts follow the arcs' marks. Both lapse at each adoption."""
    stamp, count = run.spells[user] + 1, run.n_arcs + 2 * user
    run.heard[arc] = stamp
    run.heard[count + 1] = 1 + run.heard[count + 1] * (run.heard[count] == stamp)
    run.heard[count] = stamp


@part
def _is_over(run: Any) -> bool:
    """Whether nothing more can happen. The search starts from the last user who was still busy."""
    if run.stepping and not run.still:
        return False
    for _ in range(run.n_users):
        user, state = run.witness, run.cells[run.witness]
        waiting = run.timers[user] < NEVER
        if state == SUSCEPTIBLE:
            waiting = run.background > 0 and run.deadlines[user] > run.now + 1
            waiting &= readiness(run, 0, user) > 0
        if waiting or (state >= 0 and is_trying(run, user, run.now + 1)):
            return False
        run.witness = user + 1 if user + 1 < run.n_users else 0
    return True


@part
def mark_senders(address: int, sending: np.ndarray) -> None:
    """Mark those who, in the step just taken, tried a link to someone who could adopt."""
    run = attach(address)
    for user in range(run.n_users):
        kind, start = run.cells[user], run.starts[user]
        if 0 <= kind < run.memes and run.since[user] < run.now <= last_attempt(run, user):
            for slot in range(start, start + run.sizes[user]):
                other = np.int64(run.pool[slot])
                adopted_now = run.cells[other] >= 0 and run.since[other] == run.now
                sending[user] |= adopted_now or can_take(run, other, kind, run.now)


ADVANCE, IS_OVER, START, OFFER, COMMIT, DISCARD, FLIP, BECOME = range(8)


@part
def request(address: int, what: int, values: np.ndarray, one: int, other: int) -> int:
    """What Python asks for. It is one kernel, so that what the jobs share is compiled once."""
    run = attach(address)
    if what == ADVANCE:
        return _advance(address, one, other)
    if what == IS_OVER:
        return _is_over(run)
    if what == START:
        for user in range(run.n_users if run.background else 0):
            set_timer(run, user)
    elif what == OFFER:  # pairs of a user and a kind
        for index in range(0, len(values), 2):
            offer(run, values[index], values[index + 1], -1, -1)
    elif what == COMMIT:
        return _commit(run)
    elif what == DISCARD:
        discard(run)
    elif what == BECOME:
        become(run, one, other, -1)
    elif what == FLIP:
        return is_linked(run, one, other) and flip(run, one, other, 3)
    return True
