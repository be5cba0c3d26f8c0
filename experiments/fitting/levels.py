"""What has been said to each audience in one story, as it fades: the state of a walk through it."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from wellworn.agents.engine.compiling import lean, part
from wellworn.agents.rules.audiences import Audiences, Clock, busy_time, faded_time

FORGOTTEN = 40.0  # fades by more than e to this power leave nothing
RESIDUE = 1e-25  # less is rounding, and would slow the arithmetic down


class Terms(NamedTuple):
    """The terms of kind ``k`` are ``starts[k]:starts[k + 1]``."""

    starts: np.ndarray
    exponent: np.ndarray  # by term: its place in ``crowding``
    fade: np.ndarray  # and in ``fades``
    crowding: np.ndarray
    fades: np.ndarray

    @classmethod
    def where(cls, used: np.ndarray, crowding: np.ndarray, fades: np.ndarray) -> "Terms":
        """Those that are true in ``used``, which has the shape of the weights."""
        exponent, fade = (each.astype(np.uint8) for each in np.nonzero(used)[1:])
        return cls(np.r_[0, used.sum(axis=(1, 2)).cumsum()], exponent, fade, crowding, fades)


class Ears(NamedTuple):
    """The audiences that each user is in, any newcomer last; and each audience's total heed."""

    starts: np.ndarray
    audiences: np.ndarray
    heeds: np.ndarray
    totals: np.ndarray

    @classmethod
    def of(cls, audiences: Audiences) -> "Ears":
        shape = len(audiences.kinds), len(audiences.speaker_starts) - 2
        narrow = (
            np.int32 if len(audiences.members) < 2**31 else np.int64
        )  # or SciPy widens them all
        by_audience = audiences.heeds, audiences.members, audiences.member_starts.astype(narrow)
        by_user = sparse.csr_array(by_audience, shape).tocsc()
        starts, rows = by_user.indptr.astype(np.int64), by_user.indices.astype(np.int32, copy=False)
        return cls(starts, rows, by_user.data, by_user.sum(axis=1))


class Levels(NamedTuple):
    """What has been said in the story in hand, and to whom."""

    places: np.ndarray  # by audience: where its levels are, or 0 until it is spoken to
    levels: np.ndarray  # by audience and term: the faded sum of what was said to it
    updated: np.ndarray  # by audience: the busy time of its levels
    waiting: np.ndarray  # by audience: the heed of its members who have not adopted
    touched: np.ndarray  # how many audiences have levels, how many levels there are, then which
    totals: np.ndarray  # by term: the hazard on everyone who is waiting
    scales: np.ndarray  # by term, for the user in hand
    by_fade: np.ndarray  # likewise by fade,
    by_exponent: np.ndarray  # and by exponent
    decays: np.ndarray  # by fade, over the age that is last here: audiences often share theirs


@lean
def forget(ears: Ears, adopters: np.ndarray, state: Levels) -> None:
    """Clear what a story with these adopters has left."""
    count = 0
    for user in adopters:
        count += ears.starts[user + 1] - ears.starts[user]
    if 4 * count > len(ears.totals):  # one sweep is then the quicker
        for audience in range(len(ears.totals)):
            state.waiting[audience] = ears.totals[audience]
    else:
        for user in adopters:
            for audience in ears.audiences[ears.starts[user] : ears.starts[user + 1]]:
                state.waiting[np.uint32(audience)] = ears.totals[np.uint32(audience)]
    for index in range(state.touched[0]):
        state.places[state.touched[2 + index]] = 0
    state.touched[0] = state.touched[1] = 0
    for term in range(len(state.totals)):
        state.totals[term] = 0.0


@lean
def _decay(fade: float, time: float) -> float:
    return np.exp(-fade * time) if fade * time < FORGOTTEN else 0.0


@lean
def wait(terms: Terms, length: float, state: Levels, failed: np.ndarray) -> None:
    """Let a stretch of busy time pass, and add its hazards to ``failed``."""
    for fade in range(len(terms.fades)):
        state.by_fade[fade] = faded_time(terms.fades[fade], length)
    for term in range(len(state.totals)):
        total, fade = state.totals[term], terms.fade[term]
        total = total if total > RESIDUE else 0.0
        failed[term] += total * state.by_fade[fade]
        state.totals[term] = total * (1 - state.by_fade[fade] * terms.fades[fade])


@lean
def over(terms: Terms, length: float, state: Levels, hazards: np.ndarray) -> None:
    """The hazards in ``scales``, over a stretch of busy time."""
    for fade in range(len(terms.fades)):
        state.by_fade[fade] = faded_time(terms.fades[fade], length)
    for term in range(len(hazards)):
        scale = state.scales[term] if state.scales[term] > RESIDUE else 0.0
        hazards[term] = scale * state.by_fade[terms.fade[term]]


@lean
def scale_for(terms: Terms, rank: int, age: float, state: Levels) -> None:
    """Put in ``scales`` what the adopter of this rank counts for, at this age."""
    for fade in range(len(terms.fades)):
        state.by_fade[fade] = _decay(terms.fades[fade], age) if age else 1.0
    log_rank = np.log(rank)
    for exponent in range(len(terms.crowding)):
        state.by_exponent[exponent] = np.exp(-terms.crowding[exponent] * log_rank)
    for term in range(len(state.scales)):
        crowded = state.by_exponent[terms.exponent[term]]
        state.scales[term] = crowded * state.by_fade[terms.fade[term]]


@lean
def _levels(
    audiences: Audiences, terms: Terms, audience: int, busy: float, state: Levels
) -> tuple[np.ndarray, int]:
    """An audience's levels, faded up to now; and the first of their terms."""
    kind, place = audiences.kinds[audience], state.places[audience]
    low, age = terms.starts[kind], busy - state.updated[audience]
    levels = state.levels[place : place + terms.starts[kind + 1] - low]
    state.updated[audience] = busy
    fades, decays = terms.fade[low:], state.decays
    if age and age != decays[-1] and len(levels) > len(terms.fades):
        decays[-1] = age
        for fade in range(len(terms.fades)):
            decays[fade] = _decay(terms.fades[fade], age)
    if age and age == decays[-1]:
        for index in range(len(levels)):
            levels[index] *= decays[fades[index]]
    elif age:
        for index in range(len(levels)):
            levels[index] *= _decay(terms.fades[fades[index]], age)
    return levels, low


@lean
def speak(
    audiences: Audiences, terms: Terms, speaker: int, sign: float, busy: float, state: Levels
) -> None:
    """Add ``scales`` to each of a speaker's audiences; with a ``sign`` of -1, take them back."""
    touched = state.touched
    for index in range(audiences.speaker_starts[speaker], audiences.speaker_starts[speaker + 1]):
        audience, volume = np.int64(audiences.spoken_to[index]), sign * audiences.volumes[index]
        if not state.places[audience]:
            kind = audiences.kinds[audience]
            count = terms.starts[kind + 1] - terms.starts[kind]
            state.places[audience], state.updated[audience] = touched[1] + 1, busy
            for place in range(count):
                state.levels[touched[1] + 1 + place] = 0.0
            touched[2 + touched[0]] = audience
            touched[0], touched[1] = touched[0] + 1, touched[1] + count
        levels, low = _levels(audiences, terms, audience, busy, state)
        scales, totals = state.scales[low:], state.totals[low:]
        reach = volume * state.waiting[audience]
        for term in range(len(levels)):
            levels[term] += volume * scales[term]
            totals[term] += reach * scales[term]


@lean
def hear(
    audiences: Audiences, ears: Ears, terms: Terms, user: int, busy: float, state: Levels
) -> None:
    """Put a user's hazards in ``scales``, and take them off the totals."""
    for term in range(len(state.scales)):
        state.scales[term] = 0.0
    own, heeds = _ears_of(ears, user)
    for ear in range(len(own)):
        if state.places[np.uint32(own[ear])]:
            levels, low = _levels(audiences, terms, np.int64(own[ear]), busy, state)
            scales, heed = state.scales[low:], heeds[ear]
            for term in range(len(levels)):
                scales[term] += heed * levels[term]
    for term in range(len(state.scales) * stop_waiting(ears, user, state)):
        state.totals[term] -= state.scales[term]


@lean
def stop_waiting(ears: Ears, user: int, state: Levels) -> bool:
    """Take a user out of their audiences, and say so; but newcomers never run out."""
    leaves, (own, heeds) = user != len(ears.starts) - 2, _ears_of(ears, user)
    for ear in range(len(own) * leaves):
        state.waiting[np.uint32(own[ear])] -= heeds[ear]
    return leaves


@lean
def _ears_of(ears: Ears, user: int) -> tuple[np.ndarray, np.ndarray]:
    """A user's audiences, and their heed in each. Indices from 0 need no check for negatives."""
    first, stop = ears.starts[user], ears.starts[user + 1]
    return ears.audiences[first:stop], ears.heeds[first:stop]


@lean
def between(
    audiences: Audiences, ears: Ears, terms: Terms, speaker: int, user: int, state: Levels
) -> None:
    """Multiply ``scales`` by how well one user hears one speaker, merging their sorted lists."""
    ear, end, index = ears.starts[user], ears.starts[user + 1], audiences.speaker_starts[speaker]
    for kind in range(len(terms.starts) - 1):  # audiences are in order of kind
        total = 0.0
        while index < audiences.speaker_starts[speaker + 1]:
            audience = audiences.spoken_to[index]
            if audiences.kinds[audience] > kind:
                break
            while ear < end and ears.audiences[ear] < audience:
                ear += 1
            if ear < end and ears.audiences[ear] == audience:
                total += audiences.volumes[index] * ears.heeds[ear]
            index += 1
        for term in range(terms.starts[kind], terms.starts[kind + 1]):
            state.scales[term] *= total


@part
def share_out(
    audiences: Audiences,
    terms: Terms,
    clock: Clock,
    tick: int,
    weights: np.ndarray,
    state: Levels,
    hazards: np.ndarray,
) -> None:
    """Add to each user's ``hazards`` what their audiences have heard, under these weights."""
    busy = busy_time(clock, float(tick))
    for index in range(state.touched[0]):
        audience = state.touched[2 + index]
        levels, low = _levels(audiences, terms, audience, busy, state)
        said = 0.0
        for term in range(len(levels)):
            said += weights[low + term] * max(levels[term], 0.0)
        start, end = audiences.member_starts[audience], audiences.member_starts[audience + 1]
        for place in range(start, end if said else start):
            hazards[np.uint32(audiences.members[place])] += said * audiences.heeds[place]
