"""The spread that a log would have lost without each account, for all accounts at once.

Each sample draws the adopters' causes, and the later offers that would have reached them anyway.
Without an account, those are lost whose every path passes through it: its subtree in the dominator
tree. Later adopters then move up in rank and count for more, which is allowed for to first order.
"""

import numpy as np

from wellworn.agents.engine.compiling import lean, part
from wellworn.agents.engine.draws import subkey
from wellworn.agents.engine.learned.offers import Voices
from wellworn.agents.engine.learned.replay_offers import EVERY_WAY, discount, set_tails, speak
from wellworn.agents.engine.learned.replay_state import (
    FIRST_OFFERS,
    IS_FULL,
    PENDING,
    SENDER,
    TARGET,
    Batch,
    Room,
    Take,
    enter,
    leave,
    new_room,
    take_of,
)
from wellworn.agents.rules.dominators import ROOT, raise_to_dominators

LOST, NET, MADE_UP = range(3)


def losses(voices: Voices, batch: Batch) -> np.ndarray:
    """By row: the adoptions lost without it, summed over the runs."""
    lost, size = np.zeros(len(batch.ticks)), np.diff(batch.bounds).max() + 1
    dominators, sums = np.empty(size, np.uint32), np.empty((3, size))
    done, offers = 0, FIRST_OFFERS
    while done < batch.keys.size:  # draws are keyed, so the run that had no room is made again
        room, arcs = new_room(voices, batch, offers), np.empty((offers, 2), np.uint32)
        done = _until_full(voices, batch, done, room, arcs, dominators, sums, lost)
        offers *= 8
    return lost


@part
def _until_full(
    voices: Voices,
    batch: Batch,
    first: int,
    room: Room,
    arcs: np.ndarray,
    dominators: np.ndarray,
    sums: np.ndarray,
    lost: np.ndarray,
) -> int:
    """Go on from the ``first`` of all the stories' runs. Returns the one that had no room."""
    runs = len(batch.run_keys)
    for index in range(first, len(batch.keys) * runs):
        take, own = take_of(batch, index // runs, index % runs), lost[batch.bounds[index // runs] :]
        _draw_second_chances(voices, take, room)
        if room.counts[IS_FULL]:
            return index
        _add_up(take, room, arcs[: room.counts[PENDING]], dominators, sums, own)
    return len(batch.keys) * runs


@lean
def _draw_second_chances(voices: Voices, take: Take, room: Room) -> None:
    """Leave them on the heap, from senders who are numbered from 1."""
    enter(voices, take, room)
    set_tails(voices, take, room)
    room.counts[PENDING], first, ways = 0, take.ticks[0], EVERY_WAY
    for place in range(len(take.ticks) + 1):
        row = max(place - 1, 0)
        speaker, key = take.users[row] if place else voices.n_users + 1, subkey(take.key, place)
        speak(voices, take, room, speaker, row, take.ticks[row], row + 1, first, ways, place, key)
    leave(take, room)


@lean
def _add_up(
    take: Take,
    room: Room,
    arcs: np.ndarray,
    dominators: np.ndarray,
    sums: np.ndarray,
    lost: np.ndarray,
) -> None:
    """Go back through the adopters, so that each one's subtree and children are done before them.

    By adopter, ``sums`` has how many are ``LOST`` with them; that ``NET`` of what later adopters
    make up; and what they themselves have ``MADE_UP`` for each place that they move up in rank.
    """
    size, later = len(take.ticks), 0.0
    for index in range(len(arcs)):
        arcs[index, 0], arcs[index, 1] = room.offers[index, SENDER], room.offers[index, TARGET] + 1
    for place in range(size + 1):
        dominators[place] = take.senders[place - 1] + 1 if place else ROOT
        sums[LOST, place] = sums[NET, place] = sums[MADE_UP, place] = 0.0
    raise_to_dominators(dominators, arcs)
    for row in range(size - 1, -1, -1):
        sender, strand = np.int64(take.senders[row]), np.int64(take.causes[row])
        above = dominators[row + 1]
        whole, net = sums[LOST, row + 1] + 1, sums[NET, row + 1] + 1 - later
        sums[LOST, above] += whole
        sums[NET, above] += net
        lost[row] += net + (whole - net) * whole / (size - row)  # the lost make nothing up
        later += sums[MADE_UP, row + 1]
        if sender > 0 and above == sender + 1 and strand >= 0:
            sooner = discount(take, room, sender, strand)
            gain = sooner / discount(take, room, sender + 1, strand) - 1
            sums[MADE_UP, above] += net * gain
