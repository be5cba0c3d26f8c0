"""What each adopter of a story heard, and from whom, in the tick when they adopted.

A *term* is one kind of audience, exponent and fade. Within a term every speaker fades at one rate,
so their shares of an audience never change, and one running sum serves all of its members. A story
then costs as much as its adopters' audiences, and not the square of its size.
"""

from typing import NamedTuple

import numpy as np

from wellworn.agents.engine.compiling import lean, part
from wellworn.agents.rules.audiences import Audiences, Clock, busy_time, faded_time
from wellworn.agents.rules.preferences import first_above

NOBODY = -1  # the sender of what came from outside, or began a story


class Story(NamedTuple):
    """A story's adopters in order. ``parents`` are the rows of recorded senders, or ``NOBODY``."""

    users: np.ndarray
    ticks: np.ndarray
    parents: np.ndarray


class Terms(NamedTuple):
    """A spread by the terms that have any weight, and by the audiences that each user is in."""

    audiences: Audiences
    clock: Clock
    attempts: int
    unrecorded: float  # the chance that the log names no sender, when a user caused an adoption
    starts: np.ndarray  # by kind, its first term
    exponents: np.ndarray
    fades: np.ndarray
    heard_starts: np.ndarray  # by user
    heard: np.ndarray  # audiences
    heeds: np.ndarray
    said: np.ndarray  # by user: the terms of the audiences that they speak to, in all
    slots: np.ndarray  # by audience, its place in the story at hand; -1 between stories


class Speakers(NamedTuple):
    """A story's speakers, by the slot of each audience that they speak to. Each is a *voice*."""

    audiences: np.ndarray
    starts: np.ndarray
    rows: np.ndarray
    volumes: np.ndarray  # their logarithms
    speaking: np.ndarray  # by slot: the first who has not stopped, and the first who has not begun
    sum_starts: np.ndarray
    sums: np.ndarray  # by slot, term and speaker: the logarithm of the running sum, undoing fades
    begins: np.ndarray  # by row, the busy time from which they speak, since the story's first tick
    ranks: np.ndarray  # by row, the logarithm


class Heard(NamedTuple):
    """What one adopter heard, by term: from how many slots, from which, and the running total."""

    counts: np.ndarray
    slots: np.ndarray
    totals: np.ndarray
    hazards: np.ndarray  # in all, or from one sender


def new_room(terms: Terms, bounds: np.ndarray, users: np.ndarray) -> tuple[Speakers, Heard]:
    """Room for any of the stories that these ``users`` adopted."""
    spoken, heard = terms.audiences.speaker_starts, terms.heard_starts
    voices, sums = (
        np.add.reduceat(each, bounds[:-1]).max()
        for each in (spoken[users + 1] - spoken[users], terms.said[users])
    )
    size, slots = np.diff(bounds).max(), min(voices, len(terms.slots))
    speakers = Speakers(
        audiences=np.empty(slots, np.int64),
        starts=np.empty(slots + 1, np.int64),
        rows=np.empty(voices, np.int32),
        volumes=np.empty(voices),
        speaking=np.empty((slots, 2), np.int64),
        sum_starts=np.empty(slots + 1, np.int64),
        sums=np.empty(sums),
        begins=np.empty(size),
        ranks=np.log(np.arange(1, size + 1)),
    )
    count = len(terms.fades)
    shape = count, (heard[users + 1] - heard[users]).max() + 1
    by_slot = np.empty(shape, np.int32), np.empty(shape)
    return speakers, Heard(np.empty(count, np.int64), *by_slot, np.empty(count))


@lean
def list_speakers(terms: Terms, story: Story, speakers: Speakers) -> int:
    """Give a slot to each audience that the story's adopters speak to, and return their number."""
    by, starts, speaking, used = terms.audiences, speakers.starts, speakers.speaking, 0
    origin = busy_time(terms.clock, float(story.ticks[0]))
    for row in range(len(story.users)):
        user = story.users[row]
        speakers.begins[row] = busy_time(terms.clock, float(story.ticks[row] + 1)) - origin
        for entry in range(by.speaker_starts[user], by.speaker_starts[user + 1]):
            audience = by.spoken_to[entry]
            if terms.slots[audience] < 0:
                terms.slots[audience], speakers.audiences[used] = used, audience
                used += 1
                starts[used] = 0
            starts[terms.slots[audience] + 1] += 1
    starts[0] = speakers.sum_starts[0] = 0
    for slot in range(used):
        kind = by.kinds[speakers.audiences[slot]]
        room = starts[slot + 1] * (terms.starts[kind + 1] - terms.starts[kind])
        speakers.sum_starts[slot + 1] = speakers.sum_starts[slot] + room
        starts[slot + 1] += starts[slot]
        speaking[slot, 0] = speaking[slot, 1] = starts[slot + 1]
    for row in range(len(story.users) - 1, -1, -1):  # which leaves ``speaking`` at the first voice
        user = story.users[row]
        for entry in range(by.speaker_starts[user], by.speaker_starts[user + 1]):
            slot = terms.slots[by.spoken_to[entry]]
            speaking[slot, 0] = speaking[slot, 1] = voice = speaking[slot, 0] - 1
            speakers.rows[voice], speakers.volumes[voice] = row, np.log(by.volumes[entry])
    return used


@lean
def sums_of(terms: Terms, speakers: Speakers, slot: int, term: int) -> int:
    """What to add to a speaker's place in ``rows`` for their place in ``sums``."""
    nth = term - terms.starts[terms.audiences.kinds[speakers.audiences[slot]]]
    start = speakers.starts[slot]
    return speakers.sum_starts[slot] + nth * (speakers.starts[slot + 1] - start) - start


@lean
def loudness(terms: Terms, speakers: Speakers, voice: int, term: int) -> float:
    """The logarithm of what a voice adds to a term's running sum."""
    row = speakers.rows[voice]
    level = speakers.volumes[voice] - terms.exponents[term] * speakers.ranks[row]
    return level + terms.fades[term] * speakers.begins[row]


@part
def hear_one(
    terms: Terms, story: Story, speakers: Speakers, sender: int, row: int, hazards: np.ndarray
) -> None:
    """Set ``hazards`` by term, for a weight of 1, from the adopter in row ``sender`` or outside."""
    by, user, tick, place = terms.audiences, story.users[row], story.ticks[row], max(sender, 0)
    hazards[:] = 0
    age = tick - story.ticks[place]
    if age <= 0 or (sender != NOBODY and age > terms.attempts):
        return
    speaker = len(by.speaker_starts) - 2 if sender == NOBODY else story.users[sender]
    length = busy_time(terms.clock, float(tick + 1)) - busy_time(terms.clock, float(tick))
    since = max(speakers.begins[row] - length - speakers.begins[place], 0.0)
    ear, last = terms.heard_starts[user], terms.heard_starts[user + 1]
    for entry in range(by.speaker_starts[speaker], by.speaker_starts[speaker + 1]):
        audience = by.spoken_to[entry]
        ear = first_above(terms.heard, ear, last, audience - 1)
        if ear < last and terms.heard[ear] == audience:
            kind = by.kinds[audience]
            for term in range(terms.starts[kind], terms.starts[kind + 1]):
                hazards[term] += by.volumes[entry] * terms.heeds[ear]
    for term in range(len(hazards)):
        if hazards[term]:
            fade = terms.fades[term]
            left = np.exp(-terms.exponents[term] * speakers.ranks[place] - fade * since)
            hazards[term] *= left * faded_time(fade, length)


@lean
def hear_all(terms: Terms, story: Story, speakers: Speakers, row: int, heard: Heard) -> None:
    """Add everyone to the outside's hazards, which ``heard`` has already. Rows go in order.

    A running sum is made only as far as somebody listens, and most are never listened to.
    """
    hazards, sums = heard.hazards, speakers.sums
    for term in range(len(hazards)):
        hazards[term] /= terms.unrecorded
        heard.counts[term], heard.slots[term, 0], heard.totals[term, 0] = 1, -1, hazards[term]
    user, tick = story.users[row], story.ticks[row]
    length = busy_time(terms.clock, float(tick + 1)) - busy_time(terms.clock, float(tick))
    now = speakers.begins[row] - length
    for entry in range(terms.heard_starts[user], terms.heard_starts[user + 1]):
        slot = np.int64(terms.slots[terms.heard[entry]])
        if slot < 0:
            continue
        start, summed = speakers.starts[slot], speakers.speaking[slot, 1]
        first = _first_from(story, speakers, slot, 0, tick - terms.attempts)
        stop = _first_from(story, speakers, slot, 1, tick)
        kind = terms.audiences.kinds[terms.heard[entry]]
        for term in range(terms.starts[kind], terms.starts[kind + 1]):
            base, fade = sums_of(terms, speakers, slot, term), terms.fades[term]
            for voice in range(summed, stop):
                level = loudness(terms, speakers, voice, term)
                before = sums[base + voice - 1] if voice > start else -np.inf
                sums[base + voice] = np.logaddexp(before, level)
            level = np.exp(sums[base + stop - 1] - fade * now) if first < stop else 0.0
            if start < first < stop:
                level -= np.exp(sums[base + first - 1] - fade * now)
            if level > 0:
                hazards[term] += terms.heeds[entry] * level * faded_time(fade, length)
                count = heard.counts[term]
                heard.slots[term, count], heard.totals[term, count] = slot, hazards[term]
                heard.counts[term] = count + 1


@lean
def _first_from(story: Story, speakers: Speakers, slot: int, end: int, tick: int) -> int:
    """Move one end of ``speaking`` on to the first speaker who adopted in ``tick`` or later."""
    voice = speakers.speaking[slot, end]
    while voice < speakers.starts[slot + 1] and story.ticks[speakers.rows[voice]] < tick:
        voice += 1
    speakers.speaking[slot, end] = voice
    return voice
