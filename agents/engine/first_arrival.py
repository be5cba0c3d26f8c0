"""One run of any cascade, as first arrivals: Dijkstra's algorithm on the links' waiting times."""

from typing import Any, NamedTuple

import numpy as np

from wellworn.agents.engine.compiling import lean
from wellworn.agents.engine.draws import Use, subkey, uniform
from wellworn.agents.engine.link_draws import BATCH, BLOCK, ROOM, prefetch
from wellworn.agents.engine.plan import MEME, NEVER, Plan, links_key, pick_seeds, seeds_meme
from wellworn.agents.engine.radix_queue import Agenda, empty_agenda, schedule, take_next
from wellworn.agents.engine.sifting import LISTED, arc_in, list_blocks, sift
from wellworn.agents.rules.transmission import (
    arrival,
    as_luck,
    hindered_arrival,
    is_barred,
    is_hindered,
    last_attempt,
    steady_arrival,
)
from wellworn.agents.rules.waiting import first_success, wins_tie

AHEAD = 12  # senders between asking memory where their arcs are, and listing them
BLOCKS = BATCH // BLOCK  # sifted at once


class Run(NamedTuple):
    """The arrays of one run, reused by the next. Each thread has its own."""

    order: np.ndarray  # who adopted, in order
    steps: np.ndarray  # and at which step
    memes: np.ndarray  # and which meme, once the run is forgotten
    due: np.ndarray  # by user: the earliest step found, or else their deadline
    kinds: np.ndarray  # by user: what they adopt at that step
    heard: np.ndarray  # by user: the run's key, then the earliest arrivals, if several are needed
    marks: np.ndarray
    blocks: np.ndarray  # of the arcs of a batch of senders
    attempts: np.ndarray  # by block: how many its sender has
    hits: np.ndarray  # see ``sift``
    chances: np.ndarray  # by hit
    arrivals: np.ndarray  # by hit
    agenda: Agenda


def new_run(plan: Plan) -> Run:
    """Arrays for runs of ``plan``."""
    n = len(plan.deadlines)
    blocks = len(plan.receivers) // BLOCK + 2 * BLOCKS  # room for any hub
    return Run(
        np.zeros(n + 1 + AHEAD, np.uint32),
        np.empty(n + 1, np.int64),
        np.zeros(n + 1, np.uint8),
        plan.deadlines.copy(),
        np.zeros(n, np.uint8),
        np.zeros((n if plan.exposures > 1 else 0, plan.exposures + 1), np.int64),
        np.zeros(n, np.uint8),
        np.zeros(blocks, np.int64),
        np.zeros(blocks, np.int64),
        _aligned(4 * ROOM, np.uint32),
        _aligned(ROOM, np.float64),
        _aligned(ROOM, np.int64),
        empty_agenda(n),
    )


def _aligned(length: int, dtype: type) -> np.ndarray:
    """Zeros that begin on a cache line, so that no whole vector of them straddles two."""
    spare: np.ndarray = np.zeros(length + 16, dtype)
    return spare[-spare.ctypes.data % 64 // spare.itemsize :][:length]


@lean
def spread(plan: Plan, run_key: int, run: Run) -> int:
    """Fill ``run`` and return how many adopted anything. Call :func:`forget` before the next.

    Whatever is sent arrives at least a step later, so the earliest waiting users are final.
    """
    _start(plan, run_key, run)
    now, done = 0, 0
    while True:
        now, count = take_next(run.agenda, run.due, plan.deadlines, now, run.order, done)
        if count == done:
            return count
        while done < count:
            done = _send(plan, run_key, run, done, count, now)


@lean
def forget(plan: Plan, run: Run, count: int) -> int:
    """Clear what :func:`spread` marked, keep the memes' adopters in order, and return how many."""
    if len(plan.chances) == 1 and 8 * count > len(run.due):  # then it is quicker to clear all
        for index in range(len(run.due)):
            run.due[index] = plan.deadlines[index]
        return count
    kept = 0
    for index in range(count):
        user = run.order[index]
        run.order[kept], run.steps[kept], run.memes[kept] = user, run.steps[index], run.kinds[user]
        kept += run.kinds[user] < plan.memes
        run.due[user], run.kinds[user] = plan.deadlines[user], MEME
    return kept


@lean
def _start(plan: Plan, run_key: int, run: Run) -> None:
    for index in range(pick_seeds(plan, run_key, run.order, run.marks)):
        seed = run.order[index]
        if not is_barred(plan, seed, MEME, 0):
            _offer(plan, run_key, run, seed, 0, seeds_meme(plan, run_key, index), 0)
    for row in range(len(plan.entries)):
        user: Any = np.uint32(plan.entries[row, 0])
        step, kind = plan.entries[row, 1], plan.entries[row, 2]
        if not is_barred(plan, user, kind, step):
            _offer(plan, run_key, run, user, step, kind, 0)
    if plan.background > 0:
        key = subkey(run_key, Use.BACKGROUND)
        for user in range(len(run.due)):
            chance = uniform(key, user)
            if chance < plan.background * plan.horizon:
                step = first_success(chance, plan.background)
                if len(plan.curbs.spans):
                    step = hindered_arrival(
                        plan, run_key, MEME, -1, user, plan.background, chance, 1, plan.horizon
                    )
                _offer(plan, run_key, run, np.uint32(user), step, MEME, 0)


@lean
def _send(plan: Plan, run_key: int, run: Run, done: int, count: int, now: int) -> int:
    """Send from a batch of adopters from ``done`` on, who hold one kind. Returns who is next."""
    rivals = len(plan.chances) > 1
    kind = np.int64(run.kinds[run.order[done]]) if rivals else MEME
    done, listed = _list_arcs(plan, run_key, run, done, count, kind, now)
    key, since = links_key(run_key, kind), now + 1 - rivals  # a tie matters only between kinds
    for first in range(0, listed, BLOCKS):
        stop = min(first + BLOCKS, listed)
        kept = sift(plan, run, key, kind, _are_alike(plan), first, stop, since)
        _time_hits(plan, run_key, run, kept, kind, now)
        for index in range(kept):
            user, step = run.hits[index], run.arrivals[index]
            if plan.exposures > 1 and kind == MEME:
                step = _persuaded(run.heard[user], run_key, step)
            _offer(plan, run_key, run, user, step, kind, now)
    return done


@lean
def _are_alike(plan: Plan) -> bool:
    """Whether the arcs that are first tried in one step differ in nothing but their draws."""
    return plan.plain & (plan.chance > 0) & (plan.fade == 0)


@lean
def _list_arcs(
    plan: Plan, run_key: int, run: Run, done: int, count: int, kind: int, now: int
) -> tuple[int, int]:
    """Fill ``blocks`` and ``attempts`` for a batch. Returns who is next, and how many blocks."""
    listed, run.attempts[0] = 0, min(plan.attempts, plan.horizon - now)
    while done < count and listed < BLOCKS - 2 * LISTED:
        sender, first = run.order[np.uint32(done)], listed
        if len(plan.chances) > 1 and run.kinds[sender] != kind:
            break
        run.steps[np.uint32(done)], done = now, done + 1
        start, end = plan.indptr[sender], plan.indptr[sender + np.uint32(1)]
        listed = list_blocks(run.blocks, listed, start, end)
        # On a large network the wait for memory outweighs the work, so ask for everything early.
        prefetch(plan.indptr, run.order[np.uint32(done + AHEAD)])
        prefetch(plan.receivers, start)
        prefetch(plan.receivers, start + BLOCK)
        if not _are_alike(plan):
            prefetch(plan.chances[kind], 0 if plan.chance else start)
            attempts = last_attempt(plan, run_key, sender, kind, now) - now
            while first < listed:
                for index in range(LISTED):
                    run.attempts[np.uint32(first + index)] = attempts
                first += LISTED
    return done, listed


@lean
def _time_hits(plan: Plan, run_key: int, run: Run, kept: int, kind: int, now: int) -> None:
    """Work out when each hit arrives. Loops that vectorise run on to the end of a vector."""
    draws, arrivals, chances = run.hits[ROOM:], run.arrivals, run.chances
    whole = (kept + 7) & -8
    if _are_alike(plan):
        last = now + run.attempts[0]
        for index in range(whole):
            arrivals[index] = steady_arrival(plan.chance, as_luck(draws[index]), 0.0, now + 1, last)
        return
    singly = is_hindered(plan) or plan.fade > 0
    for index in range(kept):
        slot, luck = run.hits[2 * ROOM + index], as_luck(draws[index])
        arc, last = arc_in(run.blocks, slot), now + run.attempts[slot // np.uint32(BLOCK)]
        if singly:
            arrivals[index] = arrival(plan, run_key, kind, arc, luck, now + 1, last)
        else:
            chances[index] = plan.chance or plan.chances[np.uint32(kind), arc]
            arrivals[index] = last
    for index in range(0 if singly else whole):
        luck, last = as_luck(draws[index]), arrivals[index]
        arrivals[index] = steady_arrival(chances[index], luck, 0.0, now + 1, last)


@lean
def _offer(plan: Plan, run_key: int, run: Run, user: int, step: int, kind: int, now: int) -> None:
    """Note that ``kind`` reaches ``user`` at ``step``."""
    if step < run.due[user]:
        run.due[user] = step
        if len(plan.chances) > 1:
            run.kinds[user] = kind
        schedule(run.agenda, user, step, now)
    elif kind != run.kinds[user] and step == run.due[user] and step < plan.deadlines[user]:
        rival = np.int64(run.kinds[user])
        run.kinds[user] = kind if wins_tie(run_key, user, step, kind, rival, plan.memes) else rival


@lean
def _persuaded(heard: np.ndarray, run_key: int, step: int) -> int:
    """Social reinforcement: add an arrival to a user's k earliest, and return the k-th."""
    for index in range(1, len(heard)):
        earlier = heard[index] if heard[0] == run_key else NEVER
        heard[index], step = min(earlier, step), max(earlier, step)
    heard[0] = run_key
    return heard[-1]
