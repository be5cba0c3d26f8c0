"""The attempts of those who adopt again and again, as in SIS, at a cost for each success alone.

In each step a Poisson number of *hits* falls on a sender's arcs, at the hazard of the likeliest,
and each hit is kept in proportion to its own arc's hazard. An arc that keeps a hit transmits, which
it so does with exactly its chance. The loops avoid branches that depend on a draw.
"""

from typing import Any

import numpy as np

from wellworn.agents.engine.compiling import lean, part
from wellworn.agents.engine.draws import uniform
from wellworn.agents.engine.stepping.attempts import add_ask, is_open, retry_key
from wellworn.agents.engine.stepping.links import attention_left, hindrance
from wellworn.agents.engine.stepping.state import ASK, SUSCEPTIBLE
from wellworn.agents.rules.waiting import hazard

BATCH = 1024  # hits that are dealt with at once; also the most that one sender can have
ARCS = 2 * BATCH + 8  # how far behind each hit its arc is noted
HITS_ROOM = 2 * ARCS
FIRST = 6  # terms of the Poisson law that are always summed
_RECIPROCALS = 1 / np.arange(1, BATCH + 1)


@part
def sample_hits(run: Any, n_senders: int) -> None:
    """Add to ``asks`` the successes of the senders in the second half of ``due_users``."""
    key, hits, n_hits = retry_key(run, 3), run.hits, 0
    for index in range(n_senders):
        sender = np.int64(run.due_users[run.n_users + index])
        first = sender << 32  # a hit is the counter of its draw: the sender, and its number
        count = _poisson(run, sender, uniform(key, first))
        for number in range(FIRST):
            hits[n_hits + number] = first + number + 1
        for number in range(FIRST, count):
            hits[n_hits + number] = first + number + 1
        n_hits += count
        if n_hits >= BATCH or index + 1 == n_senders:
            _land(run, key, n_hits)
            n_hits = 0


@lean
def _poisson(run: Any, sender: int, luck: float) -> int:
    """How many hits a sender has, by inversion."""
    mean, term, count = run.hit_rates[sender], run.no_hits[sender], 0
    if run.fade:
        mean, term = mean * attention_left(run, sender), term ** attention_left(run, sender)
    below = term
    for number in range(FIRST):
        count += luck >= below
        term *= mean * (1 / (number + 1))
        below += term
    while luck >= below and count < BATCH:
        term *= mean * _RECIPROCALS[count]
        below, count = below + term, count + 1
    return count


@lean
def _place(run: Any, key: int, hit: int) -> float:
    """Where a hit falls among its sender's arcs. What is past the point thins it."""
    return uniform(key, hit) * (run.indptr[(hit >> 32) + 1] - run.indptr[hit >> 32])


@part
def _land(run: Any, key: int, n_hits: int) -> None:
    """Ask about the hits that count. Short loops let the processor fetch many arcs at once."""
    hits, kept, now = run.hits, 0, run.now
    for index in range(n_hits):
        hits[ARCS + index] = run.indptr[hits[index] >> 32] + int(_place(run, key, hits[index]))
    for index in range(n_hits):
        hits[kept], hits[ARCS + kept] = hits[index], hits[ARCS + index]
        kept += (run.cells[run.receivers[hits[ARCS + index]]] == SUSCEPTIBLE) | (run.switching != 0)
    alike, previous, marks = run.chance > 0 and not run.has_factors, -1, 0
    for index in range(kept):
        sender, arc = int(hits[index] >> 32), int(hits[ARCS + index])
        kind, receiver = np.int64(run.cells[sender]), np.int64(run.receivers[arc])
        wanted = is_open(run, kind, receiver, arc, now)
        if not alike:
            chance = run.chances[kind * run.n_arcs + arc] * hindrance(run, kind, arc)
            top = run.top_chances[sender]
            if chance != top:
                place = _place(run, key, hits[index])
                wanted &= (place - int(place)) * hazard(top) < hazard(chance)
        # A second hit on an arc does not count. A bit for each arc mod 64 spares most searches.
        marks, previous = marks * (sender == previous), sender
        earlier = run.n_asks - 1
        while marks >> (arc & 63) & 1 and earlier >= 0 and run.asks[ASK * earlier + 1] == sender:
            wanted &= run.asks[ASK * earlier + 2] != arc
            earlier -= 1
        marks |= 1 << (arc & 63)
        add_ask(run, receiver, sender, arc, True, wanted)
