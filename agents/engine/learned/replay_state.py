"""What the replay kernels are given, and what they work in. Ticks count from 1970."""

from typing import NamedTuple

import numpy as np

from wellworn.agents.engine.compiling import lean
from wellworn.agents.engine.learned.offers import Pace, Voices, new_pace
from wellworn.agents.rules.audiences import busy_time
from wellworn.agents.rules.waiting import NEVER

FRESH = 2**40  # as an offer's target: a newcomer who is not in the log
PENDING, IS_FULL = range(2)
DUE, TARGET, SENDER, KEY = range(4)
FIRST_OFFERS = 4096


class Strands(NamedTuple):
    """A spread's terms by *strand*: a kind of audience with an exponent. The crowd's are first."""

    starts: np.ndarray  # each one's first term
    kinds: np.ndarray
    exponents: np.ndarray  # places in ``crowding``
    n_crowd: int
    fade_of: np.ndarray  # by term, a place in ``fades``
    crowding: np.ndarray
    fades: np.ndarray


class Batch(NamedTuple):
    """Some stories of a log, and what each of some runs takes to be true of them."""

    bounds: np.ndarray
    users: np.ndarray  # by row: the spread's position, or n
    people: np.ndarray  # the same, but users whom the spread does not know have their own
    ticks: np.ndarray
    parents: np.ndarray
    end: int  # the log's last tick, but for stray dates
    weights: np.ndarray  # by run and term
    run_keys: np.ndarray
    keys: np.ndarray  # by story and run
    appeals: np.ndarray  # by story, run and epoch
    senders: np.ndarray  # by run and row: the row of the cause, counted within the story
    causes: np.ndarray  # and its strand, or -1
    strands: Strands


class Take(NamedTuple):
    """One story in one run."""

    users: np.ndarray
    people: np.ndarray
    ticks: np.ndarray
    parents: np.ndarray
    senders: np.ndarray
    causes: np.ndarray
    appeals: np.ndarray
    end: int
    weights: np.ndarray
    run_key: int
    key: int
    strands: Strands


class Room(NamedTuple):
    """The arrays that a replay is made in."""

    opens: np.ndarray  # by row: the busy time at which its tick begins
    closes: np.ndarray  # and ends
    when: np.ndarray  # by row: the tick of the adoption in this run, or NEVER
    ranks: np.ndarray
    children: np.ndarray  # by row: the first whom it caused, or -1
    siblings: np.ndarray  # and the next with the same cause
    targets: np.ndarray  # by user: their row; or -1 if they are not in the log, -2 once they adopt
    curve: np.ndarray  # by rank: the tick
    adopters: np.ndarray  # by rank: the target
    offers: np.ndarray  # a binary heap, with the columns DUE, TARGET, SENDER and KEY
    counts: np.ndarray  # of PENDING offers, and whether the heap IS_FULL
    pace: Pace
    tails: np.ndarray  # by fade and epoch: appeal times attention, summed from its start on
    bounds: np.ndarray  # by epoch and strand: the most offers that one who starts then can expect
    is_bounded: np.ndarray  # by epoch, whether that has been worked out in this run
    discounts: np.ndarray  # by rank and exponent


@lean
def take_of(batch: Batch, story: int, run: int) -> Take:
    """One story of a batch in one run. Its views are uncounted, so no ``kernel`` may call this."""
    first, stop = batch.bounds[story], batch.bounds[story + 1]
    return Take(
        batch.users[first:stop],
        batch.people[first:stop],
        batch.ticks[first:stop],
        batch.parents[first:stop],
        batch.senders[run][first:stop],
        batch.causes[run][first:stop],
        batch.appeals[story, run],
        batch.end,
        batch.weights[run],
        batch.run_keys[run],
        batch.keys[story, run],
        batch.strands,
    )


@lean
def most_adopters(size: int) -> int:
    """Where a run is stopped: only a runaway spread takes a hindered story this far."""
    return 2 * size + 100


def new_room(voices: Voices, batch: Batch, offers: int = FIRST_OFFERS) -> Room:
    """Room for any story of the batch, and so many pending offers."""
    size, epochs = np.diff(batch.bounds).max(), len(voices.epochs)
    when, ranks, children, siblings = np.empty((4, size), np.int64)
    curve, adopters = np.empty((2, most_adopters.py_func(size)), np.int64)
    return Room(
        opens=np.empty(size),
        closes=np.empty(size),
        when=when,
        ranks=ranks,
        children=children,
        siblings=siblings,
        targets=np.full(voices.n_users + 1, -1, np.int32),
        curve=curve,
        adopters=adopters,
        offers=np.empty((offers, 4), np.int64),
        counts=np.zeros(2, np.int64),
        pace=new_pace(voices),
        tails=np.empty((len(batch.strands.fades), epochs + 1)),
        bounds=np.empty((epochs, len(batch.strands.kinds))),
        is_bounded=np.empty(epochs, np.bool_),
        discounts=np.exp(-np.outer(np.log(np.arange(1, size + 1)), voices.crowding)),
    )


@lean
def enter(voices: Voices, take: Take, room: Room) -> None:
    """Fit the room for a story, with nobody adopted yet."""
    for row in range(len(take.ticks)):
        tick = take.ticks[row]
        room.opens[row] = busy_time(voices.clock, float(tick))
        room.closes[row] = busy_time(voices.clock, float(tick + 1))
        room.targets[take.users[row]], room.when[row] = row, NEVER
    room.targets[voices.n_users] = -1


@lean
def leave(take: Take, room: Room) -> None:
    """Undo :func:`enter`."""
    for user in take.users:
        room.targets[user] = -1


@lean
def comes_first(offers: np.ndarray, place: int, due: int, target: int) -> bool:
    """Whether a pending offer is before this one. Within a tick, the order is the log's."""
    return offers[place, DUE] < due or (
        offers[place, DUE] == due and offers[place, TARGET] < target
    )


@lean
def push(room: Room, due: int, target: int, sender: int, key: int) -> None:
    """Add an offer. Its ``target`` is a row, the story's size plus another user, or ``FRESH``."""
    offers, place = room.offers, room.counts[PENDING]
    if place == len(offers):
        room.counts[IS_FULL] = 1
        return
    room.counts[PENDING] += 1
    while place and not comes_first(offers, (place - 1) >> 1, due, target):
        _move(offers, (place - 1) >> 1, place)
        place = (place - 1) >> 1
    offers[place, DUE], offers[place, TARGET] = due, target
    offers[place, SENDER], offers[place, KEY] = sender, key


@lean
def pop(room: Room) -> tuple[int, int, int, int]:
    """Take the earliest offer."""
    offers, place, last = room.offers, 0, room.counts[PENDING] - 1
    first = offers[0, DUE], offers[0, TARGET], offers[0, SENDER], offers[0, KEY]
    room.counts[PENDING] = last
    while 2 * place + 1 < last:
        below = 2 * place + 1
        below += comes_first(offers, below + 1, offers[below, DUE], offers[below, TARGET])
        if not comes_first(offers, below, offers[last, DUE], offers[last, TARGET]):
            break
        _move(offers, below, place)
        place = below
    _move(offers, last, place)
    return first


@lean
def _move(offers: np.ndarray, source: int, place: int) -> None:
    for column in range(4):
        offers[place, column] = offers[source, column]
