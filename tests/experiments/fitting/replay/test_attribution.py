import numpy as np
import pandas as pd
import pytest
from made_spreads import made_spread
from scipy import sparse

from wellworn.agents.engine.learned.attribution import draw_causes
from wellworn.agents.rules.audiences import busy_time, faded_time
from wellworn.environments.first_adoptions import FirstAdoptions
from wellworn.experiments.fitting.replay.attribution import WAYS, Attribution

MINUTE = 60 * 10**6


def scattered_story(spread, recorded=0.0, size=40):
    """Known users and strangers at random times, many of them in the same tick."""
    random = np.random.default_rng(1)
    ids = pd.Index(random.permutation(spread.network.n_users + 15)[:size])
    times = np.sort(random.integers(60, size=size)) * 7 * MINUTE + 10**15
    parents = np.where(random.random(size) < recorded, random.random(size) * np.arange(size), -1)
    parents[0] = -1
    rows = np.array([0, size]), np.arange(size), times, parents.astype(np.int32)
    return Attribution(spread, FirstAdoptions(ids, pd.Index(["story"]), *rows))


def hazards(spread, story):
    """By adopter, sender (the outside last) and kind, pair by pair from the formula."""
    by, n, size = spread.audiences, spread.network.n_users, len(story.users)
    volumes = sparse.csr_array((by.volumes, by.spoken_to, by.speaker_starts)).toarray()
    heeds = sparse.csr_array((by.heeds, by.members, by.member_starts)).toarray()
    found = np.zeros((size, size + 1, len(spread.kinds)))
    speakers = [*zip(story.users, story.ticks, range(1, size + 1), strict=True)]
    for row, (user, tick, _) in enumerate(speakers):
        start, end = (busy_time(spread.clock, each) for each in (tick, tick + 1))
        for place, (sender, adopted, rank) in enumerate([*speakers, (n + 1, story.ticks[0], 1)]):
            if adopted < tick and (sender > n or tick - adopted <= (spread.attempts or np.inf)):
                since = start - busy_time(spread.clock, adopted + 1)
                left = [np.exp(-f * since) * faded_time(f, end - start) for f in spread.fades]
                by_kind = np.bincount(by.kinds, volumes[sender] * heeds[:, user])
                found[row, place] = by_kind * (spread.weights @ left @ rank**-spread.crowding)
    return found


@pytest.mark.parametrize("attempts", [None, 45])
def test_senders_and_ways_are_those_of_the_formula(attempts):
    spread = made_spread(attempts=attempts)
    attribution = scattered_story(spread)
    exact, found = hazards(spread, attribution.story(0)), attribution.senders(0)
    later = exact.any(axis=(1, 2))
    shares = exact[later] / exact[later].sum(axis=(1, 2), keepdims=True)
    ways = shares.sum(axis=1) @ (np.array(spread.ways)[:, None] == WAYS)
    assert np.allclose(found.ways[later], ways) and (found.ways.outside[~later] == 1).all()
    by_sender = shares.sum(axis=2)[:, :-1]
    named = by_sender[np.arange(later.sum()), found.rows[later]]
    assert np.allclose(found.probabilities[later], named) and (found.rows[~later] == -1).all()
    missed = by_sender.max(axis=1) - named  # only by one who leads in no audience
    assert np.mean(missed > 0) < 0.1 and missed.max() < 0.05


def causes_of(attribution, weights):
    rows = attribution.log.bounds, attribution.story(0), np.array([0])
    return draw_causes(attribution.terms, *rows, weights, np.arange(len(weights)))[1:]


@pytest.mark.parametrize("attempts", [None, 45])
def test_causes_are_drawn_by_their_shares(attempts):
    spread, draws = made_spread(attempts=attempts), 4000
    attribution = scattered_story(spread)
    story, weights = attribution.story(0), np.tile(spread.weights[attribution.used], (draws, 1))
    senders, terms = causes_of(attribution, weights)
    exact = hazards(spread, story)
    for row in np.flatnonzero(exact.any(axis=(1, 2))):
        seen = np.zeros(exact[row].shape)
        np.add.at(seen, (senders[:, row], attribution.used[0][terms[:, row]]), 1)
        expected = draws * exact[row] / exact[row].sum()
        assert (np.abs(seen - expected) <= 5 * np.sqrt(expected) + 2 * (expected > 0)).all()


def test_a_recorded_sender_is_the_sender():
    attribution = scattered_story(made_spread(), recorded=0.7)
    story, found = attribution.story(0), attribution.senders(0)
    recorded = story.parents >= 0
    assert (found.rows == story.parents)[recorded].all()
    assert (found.probabilities[recorded] == 1).all() and not found.ways.outside[recorded].any()
    weights = attribution.spread.weights[attribution.used][None]
    senders, _ = causes_of(attribution, weights)
    assert (senders[0] == story.parents)[recorded].all()
