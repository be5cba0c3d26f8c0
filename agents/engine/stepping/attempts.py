"""The attempts of one step, without flipping a coin for each.

A sender has a *clock*, which counts their attempts so far as ``attention`` weighs them. Each arc
holds the reading at which it next transmits, ``due``: an exponential wait, which is memoryless, so
it stays good from one adoption to the next. An arc's first wait comes from the same draw as in
first arrival, and so both kernels give the same run. ``wake`` is the step of a sender's next
success, and until then they cost nothing.

Someone who adopts again and again, and succeeds often, is left to ``hits.py`` instead.
"""

import math
from typing import Any

import numpy as np

from wellworn.agents.engine.bit_counts import trailing_zeros
from wellworn.agents.engine.compiling import lean, part
from wellworn.agents.engine.draws import Use, subkey
from wellworn.agents.engine.link_draws import BLOCK, DRAWS, draw
from wellworn.agents.engine.plan import links_key
from wellworn.agents.engine.stepping.links import (
    arc_between,
    chance_of,
    faded,
    hindrance,
    openness,
    pair_luck,
    readiness,
)
from wellworn.agents.engine.stepping.pointers import as_bits, fetch_early
from wellworn.agents.engine.stepping.state import ALWAYS, ASK, SUSCEPTIBLE, WINDOW
from wellworn.agents.rules.waiting import NEVER, attempts_to_pass, attention, hazard

AHEAD = 4  # senders between asking memory for their arcs and reading them
INFINITY = 0x7FF0000000000000  # as bits
FEWEST_HITS, MOST_HITS = 0.01, 500.0  # a step, between which sampling is quick and exact


@lean
def last_attempt(run: Any, sender: int) -> int:
    """The last step at which a holder tries their links, unless they give up sooner."""
    return min(run.since[sender] + run.attempts, run.deadlines[sender] - 1)


@part
def clock(run: Any, sender: int) -> float:
    """A holder's clock once this step's attempts are made."""
    made = min(run.now, last_attempt(run, sender)) - run.since[sender]
    return run.base[sender] + attention(max(made, 0), run.fade)


@lean
def can_take(run: Any, user: int, kind: int, step: int) -> bool:
    """Whether a user could adopt this kind of thing at ``step``."""
    state = run.cells[user]
    switches = (
        (run.switching != 0) & (state >= 0) & (max(state, kind) < run.memes) & (state != kind)
    )
    return ((state == SUSCEPTIBLE) | switches) & (step < run.deadlines[user])


@lean
def _wait(run: Any, key: int, kind: int, arc: int) -> float:
    """The attention that it takes for an arc to transmit."""
    bits = draw(key, arc, 0)
    if run.has_shares:
        bits = draw(key, np.int64(run.shares[arc]), np.int64(run.shares[run.n_arcs + BLOCK + arc]))
    chance = (run.chance or run.chances[kind * run.n_arcs + arc]) * hindrance(run, kind, arc)
    return hazard((bits + 0.5) / DRAWS) / hazard(chance)


@lean
def retry_key(run: Any, use: int) -> int:
    return subkey(subkey(run.run_key, Use.RETRIES), 4 * run.now + use)


@part
def start_sending(run: Any, sender: int) -> None:
    """Get a new holder ready to send: sampled, or by the clock."""
    kind, start, end = run.cells[sender], run.indptr[sender], run.indptr[sender + 1]
    if run.drawn_for[sender] != kind:
        chances, top = as_bits(run.chances), 0
        for arc in range(kind * run.n_arcs + start, kind * run.n_arcs + end):
            top = max(top, chances[arc])
        as_bits(run.top_chances)[sender] = top
        run.hit_rates[sender] = hazard(run.top_chances[sender]) * (end - start)
        run.no_hits[sender] = math.exp(-run.hit_rates[sender])
    busy = FEWEST_HITS < run.hit_rates[sender] < MOST_HITS
    if busy and run.spells[sender] > 1 and not (run.has_shares or tries_every_step(run, sender)):
        run.sampled[sender], run.drawn_for[sender] = 1, kind
    elif run.drawn_for[sender] != kind or run.sampled[sender]:
        wind_up(run, sender)
    set_wake(run, sender, tries_every_step(run, sender))


@part
def wind_up(run: Any, sender: int) -> None:
    """Draw when each of a holder's arcs next transmits."""
    kind, reading = run.cells[sender], clock(run, sender)
    key = retry_key(run, 0) if run.keys[sender] else links_key(run.run_key, kind)
    run.keys[sender], run.drawn_for[sender], run.sampled[sender] = key | (key == 0), kind, 0
    start, end, due, chances = run.indptr[sender], run.indptr[sender + 1], run.due, run.chances
    if run.top_chances[sender] == 0:
        for arc in range(start, end):
            due[arc] = math.inf
        run.soonest[sender] = math.inf
        return
    if run.has_shares or run.has_factors:
        for arc in range(start, end):
            due[arc] = reading + _wait(run, key, kind, arc)
    else:  # the same, in a loop that vectorises
        row = kind * run.n_arcs
        for arc in range(start, end):
            due[arc] = reading + hazard((draw(key, arc, 0) + 0.5) / DRAWS) / hazard(
                chances[row + arc]
            )
    for arc in range(start, start if run.forgetting else end):  # see ``make_attempts``
        as_bits(due)[arc] = max(
            as_bits(due)[arc], INFINITY * (run.cells[run.receivers[arc]] != SUSCEPTIBLE)
        )
    find_soonest(run, sender)


@lean
def find_soonest(run: Any, sender: int) -> None:
    """Note the lowest reading that one of a sender's arcs waits for."""
    due, soonest = as_bits(run.due), INFINITY
    for arc in range(run.indptr[sender], run.indptr[sender + 1]):
        soonest = min(soonest, due[arc])
    as_bits(run.soonest)[sender] = soonest


@lean
def set_wake(run: Any, sender: int, every_step: bool) -> None:
    """Put a holder down for their next success, or for the next step."""
    step = run.now + 1
    if not (every_step or run.sampled[sender]):
        wait = attempts_to_pass(max(run.soonest[sender] - run.base[sender], 0.0), run.fade)
        step = max(run.since[sender] + wait, step)
    run.wake[sender] = step if step <= last_attempt(run, sender) else NEVER


@lean
def tries_every_step(run: Any, sender: int) -> bool:
    """Whether a holder has attempts that no clock foretells: to ``accepts``, or on new links."""
    return (run.asking == ALWAYS and run.cells[sender] < run.memes) or run.rewired[sender] != 0


@part
def stretch(run: Any, sender: int, arc: int, before: float) -> None:
    """Rescale what is left of an arc's wait, now that its ``hindrance`` is not as ``before``."""
    kind = np.int64(run.drawn_for[sender])
    reading = clock(run, sender) if run.cells[sender] == kind else run.base[sender]
    chance = run.chances[kind * run.n_arcs + arc]
    if chance * before == 1:  # a sure arc has no wait to stretch, so its draw is used afresh
        key = retry_key(run, 1) if reading else run.keys[sender]
        left = _wait(run, key, kind, arc)
    else:
        left = (run.due[arc] - reading) * (
            hazard(chance * before) / hazard(chance * hindrance(run, kind, arc))
        )
    run.due[arc] = reading + left if left >= 0 else math.inf


@lean
def due_by(
    values: Any, start: int, stop: int, level: int, found: Any, count: int
) -> tuple[int, int]:
    """Append the places whose value is at most ``level`` to ``found``.

    Returns the new count, and the least of the other values. Whole windows vectorise best.
    """
    least = INFINITY
    for first in range(start, stop, WINDOW):
        bits = np.int64(0)
        for offset in range(WINDOW):
            value = values[first + offset]
            value = value if offset < stop - first else INFINITY
            bits |= np.int64(value <= level) << offset
            least = min(least, INFINITY if value <= level else value)
        while bits:
            found[count] = first + trailing_zeros(bits)
            count += 1
            bits &= bits - 1
    return count, least


@lean
def is_open(run: Any, kind: int, receiver: int, arc: int, step: int) -> bool:
    """Whether an attempt would matter. With ``exposures``, each arc counts once."""
    if run.exposures > 1 and kind < run.memes and run.heard[arc] == run.spells[receiver] + 1:
        return False
    return can_take(run, receiver, kind, step)


@lean
def add_ask(run: Any, receiver: int, sender: int, arc: int, coin: bool, wanted: bool) -> None:
    row = ASK * run.n_asks
    run.asks[row], run.asks[row + 1], run.asks[row + 2], run.asks[row + 3] = (
        receiver,
        sender,
        arc,
        3 * coin,
    )
    run.n_asks += wanted


@part
def make_attempts(run: Any) -> int:
    """List this step's attempts in ``asks``, by sender, and wind up the arcs that transmit.

    Separate loops let the processor work on many arcs at once. Returns how many senders are left
    to be sampled, in the second half of ``due_users``.
    """
    run.n_asks, now, n_fired, n_clocked, n_sampled = 0, run.now, 0, 0, 0
    n_senders, _ = due_by(run.wake, 0, run.n_users, now, run.due_users, 0)
    fired = run.fired
    for index in range(n_senders):
        sender = np.int64(run.due_users[index])
        if now > last_attempt(run, sender):  # their attempts are spent, or a block has come
            run.wake[sender] = NEVER
            continue
        if run.sampled[sender]:
            run.due_users[run.n_users + n_sampled], n_sampled = sender, n_sampled + 1
            continue
        coming = run.indptr[run.due_users[min(index + AHEAD, n_senders - 1)]]
        for further in range(0, WINDOW, 8):
            fetch_early(run.due, coming + further)
        fetch_early(run.receivers, coming)
        fetch_early(run.receivers, coming + BLOCK)
        kind, before = run.cells[sender], n_fired
        level = int(np.float64(_reading(run, sender)).view(np.int64)) - 1
        n_fired, as_bits(run.soonest)[sender] = due_by(
            as_bits(run.due), run.indptr[sender], run.indptr[sender + 1], level, fired, n_fired
        )
        one_by_one = tries_every_step(run, sender)
        run.due_users[n_clocked] = sender if one_by_one and _try_each_link(run, sender) else ~sender
        n_clocked, stop, n_fired = n_clocked + 1, n_fired, before
        for place in range(before, stop):
            arc = np.int64(fired[place])
            receiver = np.int64(run.receivers[arc])
            add_ask(
                run,
                receiver,
                sender,
                arc,
                True,
                is_open(run, kind, receiver, arc, now) & ~one_by_one,
            )
            # Until somebody forgets, an arc to a user who cannot adopt will never matter again.
            run.due[arc], fired[n_fired], fired[run.n_arcs + n_fired] = math.inf, arc, sender
            n_fired += (run.forgetting != 0) | can_take(run, receiver, kind, now)
    key = retry_key(run, 2)
    for place in range(n_fired):
        arc, sender = np.int64(fired[place]), np.int64(fired[run.n_arcs + place])
        run.due[arc] = due = _reading(run, sender) + _wait(run, key, run.cells[sender], arc)
        run.soonest[sender] = min(run.soonest[sender], due)
    for index in range(n_clocked):
        noted = np.int64(run.due_users[index])
        set_wake(run, max(noted, ~noted), noted >= 0)
    return n_sampled


@lean
def _reading(run: Any, sender: int) -> float:
    """:func:`clock`, for a holder who is trying in this step."""
    return clock(run, sender) if run.fade else run.base[sender] + (run.now - run.since[sender])


@part
def _try_each_link(run: Any, sender: int) -> bool:
    """List a sender's attempts one by one. Returns whether they must do so in the next step too.

    An attempt whose link does not transmit still reaches ``accepts``, with the chance that makes
    all attempts get through as often as dampening allows.
    """
    kind, reading, now = run.cells[sender], clock(run, sender), run.now
    always, again = run.asking == ALWAYS and kind < run.memes, run.forgetting != 0
    own, own_end, start = run.indptr[sender], run.indptr[sender + 1], run.starts[sender]
    for slot in range(start, start + run.sizes[sender]):
        receiver = np.int64(run.pool[slot])
        while own < own_end and run.receivers[own] < receiver:
            own += 1
        arc = own if own < own_end and run.receivers[own] == receiver else -1
        if not is_open(run, kind, receiver, arc, now):
            continue
        again |= always or arc < 0
        coin = run.due[arc] < reading if arc >= 0 else flip(run, sender, receiver, 1)
        wanted = coin or always
        if always and not coin and run.has_factors:
            ready = readiness(run, kind, receiver)
            chance = faded(run, chance_of(run, kind, sender, receiver, arc) * ready, sender)
            through = openness(run, sender, receiver, arc) * ready - chance
            wanted = pair_luck(run, 2, sender, receiver) * (1 - chance) < through
        add_ask(run, receiver, sender, arc, coin, wanted)
    return again


@part
def flip(run: Any, sender: int, receiver: int, use: int) -> bool:
    """A coin of this step for a link, with the chance that its sender's attempt has."""
    kind, arc = run.cells[sender], arc_between(run, sender, receiver)
    chance = chance_of(run, max(kind, 0), sender, receiver, arc)
    if use == 1:  # an attempt. A rule's own coin is not curbed, as the adoption that follows is.
        chance *= readiness(run, kind, receiver)
    return pair_luck(run, use, sender, receiver) < (
        faded(run, chance, sender) if kind >= 0 else chance
    )


@part
def is_trying(run: Any, sender: int, step: int) -> bool:
    """Whether a user makes, at ``step``, an attempt that could succeed.

    An arc with no chance is tried once, unless ``accepts`` may overrule its coin. Until somebody
    forgets, a closed link stays closed, so ``cursors`` skips those that were.
    """
    kind = run.cells[sender]
    if kind < 0 or not run.since[sender] < step <= last_attempt(run, sender):
        return False
    hopeful = step == run.since[sender] + 1 or (run.asking == ALWAYS and kind < run.memes)
    start, lasting = run.starts[sender], not (run.forgetting or run.rewired[sender])
    for offset in range(run.cursors[sender] if lasting else 0, run.sizes[sender]):
        receiver = np.int64(run.pool[start + offset])
        arc = (
            arc_between(run, sender, receiver)
            if run.rewired[sender]
            else run.indptr[sender] + offset
        )
        tried = is_open(run, kind, receiver, arc, step) and openness(run, sender, receiver, arc) > 0
        tried &= readiness(run, kind, receiver) > 0
        if tried and (hopeful or chance_of(run, kind, sender, receiver, arc) > 0):
            return True
        run.cursors[sender] = offset + 1
    return False
