"""Who is linked to whom as a run goes on, and what each link lets through.

Each user has a sorted list of those whom they send to and, in a directed network, another of those
whom they follow, numbered from ``run.incoming``. List i is ``sizes[i]`` entries of ``pool`` from
``starts[i]``, and moves to the end of the pool when it outgrows ``rooms[i]``.
"""

import math
from typing import Any

import numpy as np

from wellworn.agents.engine.compiling import lean, part
from wellworn.agents.engine.draws import Use, subkey, uniform
from wellworn.agents.rules.waiting import hazard


@lean
def place_of(values: Any, start: int, size: int, wanted: int) -> int:
    """The first place from ``start`` whose value is at least ``wanted``, in a sorted list."""
    while size > 0:
        half = size >> 1
        beyond = values[start + half] < wanted
        start, size = start + beyond * (size - half), half
    return start


@lean
def arc_between(run: Any, sender: int, receiver: int) -> int:
    """The network's own arc from one user to another, or -1."""
    start, end = run.indptr[sender], run.indptr[sender + 1]
    arc = place_of(run.receivers, start, end - start, receiver)
    return arc if arc < end and run.receivers[arc] == receiver else -1


@lean
def is_linked(run: Any, sender: int, receiver: int) -> bool:
    """Whether ``receiver`` follows ``sender`` now."""
    start, size = run.starts[sender], run.sizes[sender]
    place = place_of(run.pool, start, size, receiver)
    return place < start + size and run.pool[place] == receiver


@part
def relink(run: Any, sender: int, receiver: int, linked: bool) -> bool:
    """Make or break a link. Returns False, with nothing done, if the pool may be too small."""
    other = run.incoming + receiver
    if run.pool_used + 2 * (run.sizes[sender] + run.sizes[other] + 4) > run.pool_room:
        return False
    for side in range(2):
        row, user = (other, sender) if side else (sender, receiver)
        start, size = run.starts[row], run.sizes[row]
        if linked and size == run.rooms[row]:
            for offset in range(size):
                run.pool[run.pool_used + offset] = run.pool[start + offset]
            start = run.starts[row] = run.pool_used
            run.rooms[row] = 2 * size + 4
            run.pool_used += 2 * size + 4
        run.sizes[row] = edit_list(run.pool, start, size, user, linked)
        run.rewired[row] = 1
    run.seen_stale = 1
    return True


@lean
def edit_list(values: Any, start: int, size: int, user: int, wanted: bool) -> int:
    """Put ``user`` in a sorted list that has room, or take them out. Returns its new size."""
    place = place_of(values, start, size, user)
    if (place < start + size and values[place] == user) == wanted:
        return size
    if wanted:
        for offset in range(start + size - place):
            values[start + size - offset] = values[start + size - offset - 1]
        values[place] = user
        return size + 1
    for later in range(place, start + size - 1):
        values[later] = values[later + 1]
    return size - 1


@lean
def _edge_class(run: Any, sender: int, receiver: int) -> int:
    """As ``structure.classify``: cc, cp, pp0, pp1 or pc, from 0."""
    if run.is_core[sender]:
        return 0 if run.is_core[receiver] else 1
    return 4 if run.is_core[receiver] else 3 - (run.community[sender] == run.community[receiver])


@part
def openness(run: Any, sender: int, receiver: int, arc: int) -> float:
    """What interventions have multiplied a link's chance by. ``arc`` is -1 for a new link."""
    if arc >= 0:
        return run.factors[arc] if run.has_factors else 1.0
    factor = 1.0
    for rule in range(run.n_rules):
        users = rule * run.n_users
        named = run.rule_users[users + sender] & 1 or run.rule_users[users + receiver] & 2
        if named and run.rule_classes[5 * rule + _edge_class(run, sender, receiver)]:
            factor *= run.rule_factors[rule]
    return factor


@lean
def readiness(run: Any, kind: int, user: int) -> float:
    """What interventions have multiplied a user's chances of adopting by. Corrections pass."""
    return run.readiness[user] if run.curbed and kind < run.memes else 1.0


@lean
def hindrance(run: Any, kind: int, arc: int) -> float:
    """All that interventions have multiplied the chance of one of the network's arcs by."""
    if run.has_factors:
        return run.factors[arc] * readiness(run, kind, np.int64(run.receivers[arc]))
    return 1.0


@part
def chance_of(run: Any, kind: int, sender: int, receiver: int, arc: int) -> float:
    """The chance that a fresh attempt along a link succeeds."""
    if arc >= 0:
        chance = run.chances[kind * run.n_arcs + arc]
    else:
        chance = run.by_class[5 * kind + _edge_class(run, sender, receiver)] * run.sending[sender]
        chance = min(chance * run.receiving[kind * run.n_users + receiver], 1.0)
    return chance * openness(run, sender, receiver, arc)


@lean
def attention_left(run: Any, sender: int) -> float:
    """What a holder's attempt in this step is worth, against their first."""
    return math.exp(-(run.now - run.since[sender] - 1) * hazard(run.fade)) if run.fade else 1.0


@lean
def faded(run: Any, chance: float, sender: int) -> float:
    """``chance`` as it stands in this step, once the sender's attention has faded."""
    return -math.expm1(-attention_left(run, sender) * hazard(chance)) if run.fade else chance


@lean
def pair_luck(run: Any, use: int, sender: int, receiver: int) -> float:
    """A draw of this step for two users, for a link that has no clock of its own."""
    key = subkey(subkey(run.run_key, Use.THINNING), 4 * run.now + use)
    return uniform(key, np.int64(sender) * run.n_users + receiver)


@part
def filter_lists(run: Any) -> None:
    """Make the lists that users' rules see, ``seen``: the links that are open in this step.

    Blocked users and cut links are left out, and a dampened link is there with its factor's chance.
    An undirected link counts as the direction in which the list's owner receives.
    """
    used, n, now = 0, run.n_users, run.now
    for row in range(n + run.incoming):
        owner, start = row - n * (row >= n), run.starts[row]
        run.seen_starts[row] = used
        for slot in range(start, start + run.sizes[row]):
            other = run.seen[used] = np.int64(run.pool[slot])
            is_open = run.deadlines[other] > now
            if run.has_factors and is_open:
                sender, receiver = (other, owner) if row >= run.incoming else (owner, other)
                arc = (
                    arc_between(run, sender, receiver) if run.rewired[row] else run.slot_arcs[slot]
                )
                factor = openness(run, sender, receiver, arc)
                is_open = factor == 1 or pair_luck(run, 0, sender, receiver) < factor
            used += is_open
        run.seen_sizes[row] = used - run.seen_starts[row]
    run.seen_stale = 0
