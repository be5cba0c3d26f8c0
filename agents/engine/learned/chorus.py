"""A story's past as a few summed speakers, so that continuing it does not cost what it did."""

import numpy as np

from wellworn.agents.engine.compiling import part
from wellworn.agents.engine.learned.lottery import make_lottery
from wellworn.agents.engine.learned.offers import Voices
from wellworn.agents.engine.learned.stories import Past
from wellworn.agents.rules.audiences import busy_time

FORGOTTEN = 40.0  # fades of time, after which less than a rounding error of attention is left


def no_past() -> Past:
    """That of a new story."""
    nobody = np.empty(0, np.int64)
    return Past(-1, nobody, nobody, make_lottery(np.zeros(1), np.empty(0)), np.empty(0, np.int32))


def make_past(voices: Voices, users: np.ndarray, ages: np.ndarray, origin: int, now: int) -> Past:
    """That of a story which began in the tick ``origin``, and is known through the age ``now``."""
    starts = np.zeros(len(voices.fades) * len(voices.crowding) + 1, np.int64)
    known = voices, voices.weights.any(axis=0), users, ages, origin, now, np.empty(len(users))
    log_ranks = np.log(np.arange(1, len(users) + 1))
    for _ in range(2):  # the first time only counts them
        singers, rates = np.empty(starts[-1], np.int32), np.empty(starts[-1])
        _list_singers(*known, log_ranks, starts, singers, rates)
    return Past(now, users, ages, make_lottery(starts, rates), singers)


@part
def _list_singers(
    voices: Voices,
    is_used: np.ndarray,
    users: np.ndarray,
    ages: np.ndarray,
    origin: int,
    now: int,
    gone: np.ndarray,
    log_ranks: np.ndarray,
    starts: np.ndarray,
    singers: np.ndarray,
    rates: np.ndarray,
) -> None:
    """For each channel and exponent that ``is_used``: who still speaks in it, and at what rate."""
    present, count = busy_time(voices.clock, float(origin + now + 1)), 0
    for place in range(len(users)):
        gone[place] = present - busy_time(voices.clock, float(origin + ages[place] + 1))
    for row in range(len(starts) - 1):
        channel, exponent = row // len(voices.crowding), row % len(voices.crowding)
        fade = voices.fades[channel]
        for place in range(len(users) - 1, -1 if is_used[channel, exponent] else len(users), -1):
            if fade * gone[place] > FORGOTTEN or ages[place] + voices.attempts <= now:
                break
            heard = voices.rows.totals[users[place] * voices.n_kinds + voices.kinds[channel]]
            if heard and len(singers):
                lost = fade * gone[place] + voices.crowding[exponent] * log_ranks[place]
                singers[count], rates[count] = place, heard * np.exp(-lost)
            count += heard > 0
        starts[row + 1] = count
