"""The walk through stories gives the formula's hazards, summed pair by pair and tick by tick."""

import numpy as np
import pytest
from made_spreads import made_spread
from slow_spread import pair_weights

from wellworn.agents.rules.audiences import busy_time, faded_time
from wellworn.experiments.fitting.hazards import Rows, Sums, Walker
from wellworn.experiments.fitting.levels import Terms

N, START, EPOCHS = 12, 26_000_000, np.array([0, 7, 90])


def made_story(random, count):
    """Known users and newcomers, some of whom adopt in one tick, each with an earlier parent."""
    users = np.where(random.random(count) < 0.3, N, random.permutation(N)[:count])
    ticks = START + np.cumsum(random.choice([0, 1, 3, 40], count))
    return users, ticks, np.r_[-1, [random.integers(-1, row) for row in range(1, count)]]


def from_each_speaker(spread, users, ticks, tick):
    """By speaker's row, the outside last, and by user: the hazard in one tick."""
    pairs, begins = pair_weights(spread), busy_time(spread.clock, float(tick))
    length, rows = busy_time(spread.clock, tick + 1.0) - begins, []
    speakers = [*zip(users, ticks, range(1, len(users) + 1), strict=True), (N + 1, ticks[0], 1)]
    for user, then, rank in speakers:
        age = max(begins - busy_time(spread.clock, then + 1.0), 0)
        faded = [np.exp(-fade * age) * faded_time(fade, length) for fade in spread.fades]
        speaks = then < tick and (user > N or tick - then <= (spread.attempts or np.inf))
        rows.append(speaks * (pairs[user] @ faded) @ float(rank) ** -spread.crowding)
    return np.array(rows)


@pytest.mark.parametrize("attempts", [None, 4])
@pytest.mark.parametrize("skipped", [0, 30])
def test_met_and_failed_hazards_are_those_of_the_formula(monkeypatch, attempts, skipped):
    spread, random = made_spread(N, attempts=attempts), np.random.default_rng(1)
    stories, used = [made_story(random, count) for count in (9, 2, 11)], spread.weights > 0
    users, ticks, parents = (np.concatenate(each) for each in zip(*stories, strict=True))
    rows = Rows(np.array([0, 9, 11, 22]), users.astype(np.int32), ticks, parents.astype(np.int32))
    first, last = START + skipped, START + 150
    born = np.repeat(ticks[rows.bounds[:-1]], np.diff(rows.bounds))
    judged = (ticks > born) & (ticks >= first) & (ticks <= last)
    sums, told = (
        Sums.zeros(judged.sum(), (3, len(EPOCHS)), used.sum(), by) for by in (False, True)
    )
    terms = Terms.where(used, spread.crowding, spread.fades)
    walker, slots = Walker(spread.audiences, terms, spread.clock, attempts), judged.cumsum() - 1
    windows = np.tile([first, last], (3, 1))
    monkeypatch.setattr("wellworn.experiments.fitting.hazards.ROWS_A_THREAD", 1)
    for each, threads in ((sums, 1), (told, 3)):
        walker.walk_in_threads(rows, windows, EPOCHS, np.where(judged, slots, -1), each, threads)
    met, from_parent, failed = [], [], np.zeros((3, len(EPOCHS)))
    for story, (users, ticks, parents) in enumerate(stories):
        for tick in range(max(first, ticks[0] + 1), last + 1):
            hazards = from_each_speaker(spread, users, ticks, tick)
            for row in np.flatnonzero(ticks == tick):
                met.append(hazards[:, users[row]].sum())
                parent = parents[row]
                speaks = parent >= 0 and 0 < tick - ticks[parent] <= (attempts or np.inf)
                from_parent.append(hazards[parent, users[row]] if speaks else met[-1])
            waiting = ~np.isin(np.arange(N + 1), users[(ticks <= tick) & (users < N)])
            epoch = EPOCHS.searchsorted(tick - ticks[0], side="right") - 1
            failed[story, epoch] += hazards[:, waiting].sum()
    assert len(met) > 5 and from_parent != met
    for ours, slow in zip(
        (sums.met, told.met, sums.failed), (met, from_parent, failed), strict=True
    ):
        np.testing.assert_allclose(ours @ spread.weights[used], slow, rtol=1e-5, atol=1e-12)
