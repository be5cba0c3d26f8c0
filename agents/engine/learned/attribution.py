"""Who caused an adoption: each earlier adopter's share of the hazard in the tick when it happened.

One kernel goes through the stories and answers whichever questions it is given room for, so that
the hearing, which they share, is compiled once.
"""

from typing import NamedTuple

import numpy as np

from wellworn.agents.engine.compiling import lean, part
from wellworn.agents.engine.draws import Use, subkey, uniform
from wellworn.agents.engine.learned.hearing import (
    NOBODY,
    Heard,
    Speakers,
    Story,
    Terms,
    hear_all,
    hear_one,
    list_speakers,
    loudness,
    new_room,
    sums_of,
)
from wellworn.agents.rules.preferences import first_above

NO_TERM = -1  # for an adoption to which the spread gives no hazard


class _Draws(NamedTuple):
    """See :func:`draw_causes`. With no run, nothing is drawn."""

    numbers: np.ndarray
    weights: np.ndarray
    run_keys: np.ndarray
    keys: np.ndarray
    senders: np.ndarray
    causes: np.ndarray
    live: np.ndarray  # room for the terms that have a hazard,
    running: np.ndarray  # and for their running total


class _Guesses(NamedTuple):
    """See :func:`likeliest_senders`. ``shares`` and ``chances`` have no rows unless wanted."""

    weights: np.ndarray
    ways: np.ndarray
    shares: np.ndarray
    senders: np.ndarray
    chances: np.ndarray
    weighed: np.ndarray  # by row: the latest for which they were a candidate
    louder: np.ndarray  # like ``sums``: a later speaker who adds as much as any before them


def draw_causes(
    terms: Terms,
    bounds: np.ndarray,
    rows: Story,
    numbers: np.ndarray,
    weights: np.ndarray,
    run_keys: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Draw the cause of each of the ``rows`` of some stories, in runs with their own ``weights``.

    Returns a key by story and run, from the story's one of ``numbers``; and by run and row, the
    sender's row within the story, and the term. A recorded sender stays: only the term is drawn.
    """
    draws = _new_draws(len(rows.users), numbers, weights, run_keys)
    guesses = _new_guesses(np.empty(0), np.empty(0, np.int64), 0, 0, np.empty(0, np.int32), 0)
    _attribute(terms, bounds, rows, *new_room(terms, bounds, rows.users), draws, guesses)
    return draws.keys, draws.senders, draws.causes


def likeliest_senders(
    terms: Terms,
    bounds: np.ndarray,
    rows: Story,
    weights: np.ndarray,
    ways: np.ndarray,
    n_ways: int,
    *,
    only_ways: bool = False,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By row: the likeliest sender, their share of the hazard, and the shares of the ``ways``.

    The candidates are the loudest speakers of each term in each audience, and each is then weighed
    by all that they say. So one who leads nowhere can be missed, where no sender stands out. The
    outside is no candidate, and its share is the last way's. ``only_ways`` looks for no sender.
    """
    speakers, heard = new_room(terms, bounds, rows.users)
    parents, sums = (rows.parents[:0], 0) if only_ways else (rows.parents, len(speakers.sums))
    guesses = _new_guesses(weights, ways, len(rows.users), n_ways, parents, sums)
    nothing = np.empty(0, np.int64)
    draws = _new_draws(0, nothing, np.empty((0, 0)), nothing)
    _attribute(terms, bounds, rows, speakers, heard, draws, guesses)
    return guesses.senders, guesses.chances, guesses.shares


def _new_draws(size: int, numbers: np.ndarray, weights: np.ndarray, run_keys: np.ndarray) -> _Draws:
    (runs, n_terms), numbers = weights.shape, np.array(numbers, np.int64)
    keys, senders = np.empty((len(numbers), runs), np.int64), np.empty((runs, size), np.int32)
    causes, live = np.full((runs, size), NO_TERM, np.int16), np.empty(n_terms, np.int64)
    return _Draws(numbers, weights, run_keys, keys, senders, causes, live, np.empty(n_terms))


def _new_guesses(
    weights: np.ndarray, ways: np.ndarray, size: int, n_ways: int, parents: np.ndarray, sums: int
) -> _Guesses:
    found = np.zeros((size, n_ways)), parents.copy(), (parents != NOBODY) * 1.0
    return _Guesses(weights, ways, *found, np.full(len(parents), -1), np.empty(sums, np.int32))


@part
def _attribute(
    terms: Terms,
    bounds: np.ndarray,
    rows: Story,
    speakers: Speakers,
    heard: Heard,
    draws: _Draws,
    guesses: _Guesses,
) -> None:
    for index in range(len(bounds) - 1):
        first, stop = bounds[index], bounds[index + 1]
        story = Story(rows.users[first:stop], rows.ticks[first:stop], rows.parents[first:stop])
        used = list_speakers(terms, story, speakers)
        for slot in range(used if len(guesses.chances) else 0):
            _find_louder(terms, speakers, slot, guesses.louder)
        for run in range(len(draws.run_keys)):
            key = subkey(draws.run_keys[run], Use.THINNING.value)
            draws.keys[index, run] = subkey(key, draws.numbers[index])
        for row in range(stop - first):
            parent = np.int64(story.parents[row])
            hear_one(terms, story, speakers, parent, row, heard.hazards)
            if parent == NOBODY:
                hear_all(terms, story, speakers, row, heard)
            if len(draws.run_keys):
                _draw(terms, speakers, heard, draws, index, first, row, parent)
            total = _share_out(heard, guesses, first + row, parent) if len(guesses.shares) else 0.0
            if total > 0 and parent == NOBODY and len(guesses.chances):
                _guess(terms, story, speakers, heard, guesses, first, row, total)
        for slot in range(used):
            terms.slots[speakers.audiences[slot]] = -1


@lean
def _draw(
    terms: Terms,
    speakers: Speakers,
    heard: Heard,
    draws: _Draws,
    story: int,
    first: int,
    row: int,
    parent: int,
) -> None:
    """Draw a row's cause in every run. Its story begins at the row ``first``."""
    live, running, count = draws.live, draws.running, 0
    for term in range(len(live)):
        live[count] = term
        count += heard.hazards[term] > 0
    for run in range(len(draws.run_keys)):
        total, sender = 0.0, parent
        for place in range(count):
            total += heard.hazards[live[place]] * draws.weights[run, live[place]]
            running[place] = total
        if total > 0:
            key = subkey(draws.keys[story, run], -2)
            term = live[first_above(running, 0, count, uniform(key, 3 * row) * total)]
            draws.causes[run, first + row] = term
            if parent == NOBODY:
                sender = _draw_sender(terms, speakers, heard, term, key, row)
        draws.senders[run, first + row] = sender


@lean
def _draw_sender(
    terms: Terms, speakers: Speakers, heard: Heard, term: int, key: int, row: int
) -> int:
    level = uniform(key, 3 * row + 1) * heard.hazards[term]
    slot = np.int64(
        heard.slots[term, first_above(heard.totals[term], 0, heard.counts[term], level)]
    )
    if slot < 0:
        return NOBODY
    first, stop = speakers.speaking[slot, 0], speakers.speaking[slot, 1]
    if stop - first == 1:
        return speakers.rows[first]
    base, share = sums_of(terms, speakers, slot, term), uniform(key, 3 * row + 2)
    top = speakers.sums[base + stop - 1]
    if first > speakers.starts[slot]:
        share += (1 - share) * np.exp(speakers.sums[base + first - 1] - top)
    place = first_above(speakers.sums, base + first, base + stop, top + np.log(share))
    return speakers.rows[place - base]


@lean
def _share_out(heard: Heard, guesses: _Guesses, row: int, parent: int) -> float:
    """Set a row's shares of the ways, and return its whole hazard."""
    shares, total = guesses.shares[row], 0.0
    for term in range(len(guesses.weights)):
        weight, outside = guesses.weights[term], heard.totals[term, 0] if parent == NOBODY else 0.0
        shares[guesses.ways[term]] += weight * (heard.hazards[term] - outside)
        shares[-1] += weight * outside
    for way in range(len(shares)):
        total += shares[way]
    for way in range(len(shares) if total > 0 else 0):
        shares[way] /= total
    if not total > 0:
        shares[-1 if parent == NOBODY else 0] = 1
    return total


@lean
def _guess(
    terms: Terms,
    story: Story,
    speakers: Speakers,
    heard: Heard,
    guesses: _Guesses,
    first: int,
    row: int,
    total: float,
) -> None:
    """Weigh the candidates for a row, whose whole hazard is ``total``."""
    for term in range(len(guesses.weights)):
        for place in range(1, heard.counts[term]):
            sender = _loudest(
                terms, speakers, np.int64(heard.slots[term, place]), term, guesses.louder
            )
            if guesses.weighed[first + sender] != row:
                guesses.weighed[first + sender], own = row, 0.0
                hear_one(terms, story, speakers, sender, row, heard.hazards)
                for each in range(len(guesses.weights)):
                    own += heard.hazards[each] * guesses.weights[each]
                if own / total > guesses.chances[first + row]:
                    guesses.senders[first + row], guesses.chances[first + row] = sender, own / total


@lean
def _find_louder(terms: Terms, speakers: Speakers, slot: int, louder: np.ndarray) -> None:
    """For each term and voice of a slot, the next voice that is as loud."""
    kind, stop = terms.audiences.kinds[speakers.audiences[slot]], speakers.starts[slot + 1]
    for term in range(terms.starts[kind], terms.starts[kind + 1]):
        base = sums_of(terms, speakers, slot, term)
        for voice in range(stop - 1, speakers.starts[slot] - 1, -1):
            level, other = loudness(terms, speakers, voice, term), voice + 1
            while other < stop and loudness(terms, speakers, other, term) < level:
                other = louder[base + other]
            louder[base + voice] = other


@lean
def _loudest(terms: Terms, speakers: Speakers, slot: int, term: int, louder: np.ndarray) -> int:
    """The row of the loudest who are speaking. Paths are halved on the way, as in union-find."""
    base = sums_of(terms, speakers, slot, term)
    voice, stop = speakers.speaking[slot, 0], speakers.speaking[slot, 1]
    while louder[base + voice] < stop:
        if louder[base + louder[base + voice]] < stop:
            louder[base + voice] = louder[base + louder[base + voice]]
        voice = louder[base + voice]
    return np.int64(speakers.rows[voice])  # type: ignore[return-value]
