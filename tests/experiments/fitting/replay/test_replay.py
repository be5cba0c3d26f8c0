from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from made_replays import START, KnownWorld, coverage
from made_spreads import made_spread, ordinary_spread

import wellworn as ww
from wellworn.experiments.fitting.replay.replay import replay
from wellworn.viz import plots

SCENARIOS = {
    "ban": ww.BlockUsers(range(8), at="2h"),
    "suspension": ww.BlockUsers(range(8), at="1h", until="6h"),
    "nudge": ww.Nudge(0.3),
    "pause": ww.Takedown(at="1h", until="5h"),
    "breaker": [ww.CircuitBreaker(0.7, when="10/h", until="4h"), ww.Prebunk(0.3, 0.8)],
}
CHAIN = ww.Network.from_links([0, 1, 2, 0], [1, 2, 3, 2], [1, 1, 1, 1e-12], directed=True)


def log_of(*rows):
    """From (sender, receiver, hours)."""
    table = pd.DataFrame(rows, columns=["sender", "receiver", "time"]).assign(story="s")
    table["sender"] = table.sender.astype("Int64")
    return table.assign(time=START + pd.to_timedelta(table.time, "h"))


def reach(spread, events, interventions, runs=5):
    return replay(spread, "s", events, {"x": interventions}, runs, rng=1).reach.x


@pytest.fixture(scope="module")
def world():
    return KnownWorld(made_spread(400), 500)


@pytest.fixture(scope="module")
def story(world):
    """The arguments for the largest story, without its senders."""
    return made_spread(400, draws=4), int(world.reach().argmax()), world.events(senders=False)


@pytest.mark.parametrize("senders", [True, False])
def test_the_loss_is_the_true_one_and_the_bands_hold(world, senders):
    for name, ours in world.replays(world.spread, SCENARIOS, senders).items():
        true = world.reach(SCENARIOS[name])
        errors = ours.mean(axis=1) - true
        assert abs(errors.mean()) < 3 * errors.std() / np.sqrt(len(errors)), name
        assert abs(errors.sum()) < 0.1 * (world.reach() - true).sum(), name
        assert coverage(ours, true) > 0.87, name


@pytest.mark.parametrize("senders", [True, False])
def test_a_fit_does_not_explain_a_story_by_itself(senders):
    world, nudge = KnownWorld(made_spread(3000), 100, apart="40min"), ww.Nudge(0.3)
    ours = world.replays(ww.fit_spread(world.events(senders), rng=1), {"x": nudge}, senders)["x"]
    observed, true = world.reach(), world.reach(nudge)
    ratio = (observed - ours.mean(axis=1)).sum() / (observed - true).sum()
    assert 0.85 < ratio < 1.15  # with habits counted in the story itself, 1.4 without senders
    assert coverage(ours, true) > 0.75


def test_survivors_count_for_more_as_they_move_up_in_rank():
    spread = made_spread(400, without=["route", "outside"])
    weights = spread.weights * np.array([0, 40])[:, None]
    spread = replace(spread, crowding=np.array([0, 1.0]), weights=weights, draws=weights[None])
    world, nudge = KnownWorld(spread, 200), ww.Nudge(0.5, at="1h")
    errors = world.replays(spread, {"x": nudge}, runs=10)["x"].mean(axis=1) - world.reach(nudge)
    assert abs(errors.mean()) < 3 * errors.std() / np.sqrt(len(errors))


def test_with_nothing_in_the_way_every_run_is_the_log(story):
    idle = {"none": [], "whole": ww.Dampen(1.0), "late": ww.Takedown(at="30d")}
    found = replay(*story, idle, runs=20, rng=1)
    assert (found.reach == found.observed).all(axis=None)
    assert (found.reach_if_crowd_stays == found.observed).all(axis=None)
    assert found.curves.loc["none"].equals(found.curves.loc["baseline"])
    assert "never have come into force" in str(found) and "changed nothing" in str(found)


def test_the_curve_is_the_observed_one_until_the_intervention(story):
    found = replay(*story, {"ban": ww.BlockUsers(range(20), at="2h")}, runs=50, rng=1)
    seen, banned = found.curves.loc["baseline"], found.curves.loc["ban"]
    early = seen.index < START + pd.Timedelta("2h")
    assert banned[early].equals(seen[early]) and found.start_of("ban") == START + pd.Timedelta("2h")
    row = found.summary.loc["ban"]
    assert 0 < row.share_if_crowd_stays < row.share < row.touchable < 1
    assert row.low < row.reach < row.high and "outside news" in str(found)


def test_threads_and_other_scenarios_change_nothing(story):
    alone = replay(*story, {"ban": SCENARIOS["ban"]}, runs=900, rng=1, threads=1)
    among = replay(*story, SCENARIOS, runs=900, rng=1, threads=3)
    assert alone.reach.ban.equals(among.reach.ban)


def test_the_fits_uncertainty_widens_the_band(story):
    def width(doubt):
        spread = made_spread(400, draws=20, doubt=doubt)
        return replay(spread, *story[1:], {"x": ww.Nudge(0.3)}, 400, rng=1).reach.x.std()

    assert width(1.0) > 1.2 * width(0.0)


def test_a_cause_keeps_its_delay_after_a_sender_who_is_reached_later():
    spread = ordinary_spread(CHAIN, 0.9999)
    events = log_of((0, 0, 0), (0, 1, 1), (1, 2, 2), (2, 3, 3), (9, 9, 40))
    events.loc[4, "story"] = "other"
    found = replay(spread, "s", events, {"x": ww.BlockUsers([1], until="5h")}, 5, rng=1)
    assert (found.reach.x == 4).all()
    assert found.curves.loc["x", "mean"].iloc[-2] == 1  # nobody by the log's last adoption
    assert (reach(spread, events, ww.BlockUsers([1])) == 1).all()
    assert (reach(spread, events, ww.Takedown(at="1h", until="38h")) == 4).all()
    assert (reach(spread, events, ww.Takedown(at="1h", until="39h")) == 3).all()


def test_a_loss_that_is_wholly_made_up_is_doubted():
    events = log_of((0, 0, 0), (0, 1, 1), (1, 1, 30))
    found = replay(
        ordinary_spread(CHAIN, 0.9), "s", events, {"x": ww.Takedown(at=1, until=3)}, 5, rng=1
    )
    assert found.summary.averted.x <= 0 and "made up again" in str(found)


def test_dampening_keeps_a_recorded_success_with_its_factor():
    star = log_of((0, 0, 0), *((0, user, 1) for user in range(100, 500)))
    kept = reach(ordinary_spread(CHAIN, 0.1), star, ww.Dampen(0.25), runs=100) - 1
    assert abs(kept.mean() - 100) < 3 * np.sqrt(400 * 0.25 * 0.75 / 100)


@pytest.mark.parametrize(
    "intervention, left",
    [
        (ww.BlockUsers([0]), 2),  # a first post, and the repost in its tick
        (ww.BlockUsers([0], at="1h"), 4),
        (ww.BlockUsers([70], at="1h"), 3),  # a later own post, by one whom the fit does not know
        (ww.BlockUsers([71]), 4),
        (ww.CutLinks([(70, 71)]), 4),
        (ww.Dampen(0), 2),  # own posts stay
        (ww.Nudge(1), 1),  # only the first does
        (ww.Takedown(), 0),
        (ww.Takedown(at="2024-03-01T03:00"), 3),
        (ww.Takedown(when=2, at="2h"), 3),
        (ww.Takedown(when="3/h"), 5),
    ],
)
def test_own_posts_strangers_and_reposts_in_their_senders_tick(intervention, left):
    events = log_of((0, 50, 0), (0, 51, 2), (70, 71, 3))
    assert (reach(ordinary_spread(CHAIN, 0.1), events, intervention) == left).all()


def test_random_targets_are_drawn_anew_in_each_run():
    events = log_of((0, 0, 0), (0, 1, 1), (1, 2, 2), (2, 3, 3))
    left = reach(ordinary_spread(CHAIN, 1e-9), events, ww.BlockUsers("random", count=1), runs=40)
    assert set(left) == {0, 1, 2, 3}


@pytest.mark.parametrize(
    "scenarios, message",
    [
        ({"x": ww.AddSeeds([1])}, "scenario 'x': AddSeeds starts spread that the log did not see"),
        ({"x": ww.Correction([1])}, "Correction starts spread"),
        ({"x": ww.AddLinks([(3, 0)])}, "AddLinks starts spread"),
        ({"x": ww.BlockUsers([99])}, "user 99 is not in"),
        ({"baseline": []}, "cannot be named"),
        (ww.Nudge(0.1), "must map names"),
    ],
)
def test_what_cannot_be_replayed_is_refused(scenarios, message):
    with pytest.raises(ww.InputError, match=message):
        replay(ordinary_spread(CHAIN, 0.1), "s", log_of((0, 1, 0)), scenarios)


def test_a_log_that_credits_the_author_is_said_to():
    star = log_of(*((0, user, user / 60) for user in range(1, 50)))
    found = replay(ordinary_spread(CHAIN, 0.1), "s", star, {"x": ww.BlockUsers([0])}, 5, rng=1)
    assert any(
        isinstance(line, ww.Doubt) and "original author" in line for line in found.findings()
    )


@pytest.mark.parametrize("scenarios", [SCENARIOS, {}])
def test_it_plots_and_explains_its_tables(story, scenarios):
    found = replay(*story, scenarios, runs=10, rng=1)
    assert all(plots.figure(found, kind).axes for kind in plots.kinds(found))
    for name, table in found.tables().items():
        assert all(map(found.table_keys()[name].meaning, table.reset_index().columns))
