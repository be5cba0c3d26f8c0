"""The engine against exact answers and against a slow run with the same draws."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from slow_cascade import (
    FIVE,
    adoptions,
    assert_mean,
    exact_chances,
    random_network,
    six_users,
    step_by_step,
)

import wellworn as ww
from wellworn.experiments.simulation import sampling

RUNS = 200_000
few_users = st.lists(st.integers(0, 24), min_size=1, max_size=3)
steps = st.integers(0, 6)


def assert_chances(measured, exact, runs=RUNS):
    assert np.all(abs(measured - exact) <= 4.5 * np.sqrt(abs(exact * (1 - exact)) / runs) + 1e-9)


@pytest.mark.parametrize("background", [0, 0.05])
@pytest.mark.parametrize("attempts", [None, 1, 2])
@pytest.mark.parametrize("directed", [False, True])
def test_chances_and_curves_match_exact_enumeration(directed, attempts, background):
    network = six_users(directed)
    assert set(network.edge_class) == set(range(5))
    cascade = ww.Cascade(seeds=[0], attempts=attempts, steps=5, background=background, **FIVE)
    exact, ensemble = exact_chances(network, cascade), ww.simulate(network, cascade, RUNS, rng=1)
    assert_chances(ensemble.users.chance.to_numpy(), exact[-1])
    # A count of six users has a standard deviation of at most 3.
    assert np.allclose(ensemble.curves.all_mean, exact.sum(axis=1), atol=4.5 * 3 / RUNS**0.5)


@st.composite
def worlds(draw):
    network = random_network(25, 60, draw(st.integers(0, 5)), draw(st.booleans()))
    chances = [FIVE, {"probability": 0.15}, {"probability": 1}, {"probability": "weighted-cascade"}]
    cascade = ww.Cascade(
        seeds=draw(few_users),
        steps=12,
        attempts=draw(st.sampled_from([None, 1, 3])),
        exposures=draw(st.sampled_from([1, 1, 2, 3])),
        background=draw(st.sampled_from([0, 0, 0.02])),
        **draw(st.sampled_from(chances)),
    )
    links = list(network.to_pandas().iloc[:, :2].itertuples(index=False))
    kinds = st.one_of(
        st.builds(ww.BlockUsers, few_users, at=steps),
        st.builds(ww.AddSeeds, few_users, at=steps),
        st.builds(ww.CutLinks, st.lists(st.sampled_from(links), max_size=20), at=steps),
        st.builds(ww.Dampen, st.sampled_from([0, 0.3, 1]), users=few_users, at=steps),
    )
    correction = st.lists(st.builds(ww.Correction, few_users, at=steps), max_size=1)
    return network, cascade, draw(st.lists(kinds, max_size=4)) + draw(correction)


@given(worlds())
def test_every_run_equals_a_slow_run_given_the_same_draws(world):
    network, cascade, interventions = world
    ensemble = ww.simulate(network, cascade, 6, interventions=interventions, rng=7)
    for run in range(6):
        slow = step_by_step(network, cascade, 7, run, interventions)
        assert adoptions(ensemble.tree(run)) == slow
        assert ensemble.reach[run] == len(slow)


class Obedient(ww.User):
    def accepts(self, sender):
        return super().accepts(sender)


@given(worlds())
def test_a_subclass_that_only_calls_super_gives_the_identical_run(world):
    network, cascade, interventions = world
    fast, asked = (
        ww.SocialModel(network, spread=cascade, interventions=interventions, user_class=kind, rng=3)
        for kind in (ww.User, Obedient)
    )
    fast.run_model()
    asked.run_model()
    assert asked.datacollector.model_vars == fast.datacollector.model_vars
    assert asked.tree().equals(fast.tree())


@pytest.mark.parametrize("runs", [300, 1100], ids=["narrow", "wide"])
@pytest.mark.parametrize("contagion", ["simple", "threshold"])
def test_waves_lanes_and_the_event_queue_give_the_same_sizes(contagion, runs, monkeypatch):
    star = nx.star_graph(2500)  # a hub with more links than fit in one batch
    network = ww.Network.from_networkx(nx.compose(star, nx.gnm_random_graph(2500, 16_000, 1)))
    chance = {"probability": 0.1} if contagion == "simple" else {}
    cascade = ww.Cascade(n_seeds=40, attempts=1, contagion=contagion, **chance)
    in_waves = ww.simulate(network, cascade, runs, rng=2).reach
    queued = ww.sample_reach(network, cascade, 300, interventions=ww.BlockUsers([]), rng=2)
    assert np.array_equal(in_waves[:300], queued) and in_waves.std() > 0
    race, times = sampling._seconds_a_run, iter([1, 0, 0.1] if runs > 1000 else [1, 0])
    monkeypatch.setattr(sampling, "LANE_COVERAGE", 0)
    monkeypatch.setattr(sampling, "_seconds_a_run", lambda *run: race(*run) * 0 + next(times))
    assert np.array_equal(ww.sample_reach(network, cascade, runs, rng=2, threads=1), in_waves)
    assert next(times, "all raced") == "all raced"


@pytest.mark.parametrize("steps", [None, 0, 2])
@pytest.mark.parametrize("seeding", [{"seeds": [3, 1, 40]}, {"n_seeds": 2}, {"seeds": [299]}])
@pytest.mark.parametrize("chances", [{"probability": 0.2}, {"contagion": "threshold"}])
def test_runs_side_by_side_record_what_the_event_queue_does(chances, seeding, steps):
    graph = nx.barabasi_albert_graph(299, 1, 1)
    graph.add_edges_from([(1, user) for user in range(2, 160)])  # ten blocks of arcs
    graph.add_node(299)
    network = ww.Network.from_networkx(graph)
    cascade = ww.Cascade(attempts=1, steps=steps, **chances, **seeding)
    waves = ww.simulate(network, cascade, 1100, rng=2)
    queued = ww.simulate(network, cascade, 1100, interventions=ww.BlockUsers([]), rng=2)
    assert waves.runs.equals(queued.runs) and waves.users.equals(queued.users)
    assert waves.curves.equals(queued.curves)
    assert np.array_equal(ww.sample_reach(network, cascade, 1100, rng=2), queued.reach)


def test_runs_that_never_leave_their_seeds_keep_their_own_measures():
    network, cascade = six_users(False), ww.Cascade(n_seeds=2, probability=0.1, attempts=1)
    ensemble = ww.simulate(network, cascade, 200, rng=1, threads=1)
    runs = ensemble.runs
    assert runs.core_reach[runs.reach == 2].nunique() > 1
    for run in range(160, 200):
        alone = ensemble.tree(run)
        assert (runs.reach[run], runs["last"][run]) == (len(alone), alone.step.max())
        assert runs.core_reach[run] == network.is_core[alone.user].sum()


@pytest.mark.parametrize("attempts", [3, None])
def test_final_sizes_with_no_horizon_need_no_timing(attempts):
    network, cascade = random_network(300, 400, 1), ww.Cascade(probability=0.2, attempts=attempts)
    sizes = ww.sample_reach(network, cascade, 300, rng=5)
    assert np.array_equal(sizes, ww.simulate(network, cascade, 300, rng=5).reach)


def test_linear_threshold_is_distributed_as_kempes_thresholds():
    network, runs = random_network(12, 30, 3, directed=True), 40_000
    matrix = network.to_scipy().toarray()
    influence = matrix / np.maximum(matrix.sum(axis=0), 1)
    thresholds = np.random.default_rng(1).random((runs, 12))
    active = np.tile(np.arange(12) < 2, (runs, 1))
    for horizon in (1, 2, 3, 4):
        active |= active @ influence > thresholds
        cascade = ww.Cascade(seeds=[0, 1], contagion="threshold", steps=horizon)
        ours = ww.simulate(network, cascade, runs, rng=1).users.chance.to_numpy()
        assert_chances(ours, active.mean(axis=0), runs / 2)


def test_neighbouring_links_flip_independent_coins():
    network = ww.Network.from_networkx(nx.star_graph(400))
    cascade = ww.Cascade(seeds=[0], probability=0.3, attempts=1)
    successes = ww.sample_reach(network, cascade, RUNS, rng=1) - 1
    assert_mean(successes, 400 * 0.3)
    assert_mean((successes - 120.0) ** 2, 400 * 0.3 * 0.7)


def test_quiet_steps_cost_nothing():
    network = ww.Network.from_networkx(nx.path_graph(4))
    ensemble = ww.simulate(network, ww.Cascade(seeds=[0], probability=1e-12), 20_000, rng=1)
    assert (ensemble.reach == 4).all() and len(ensemble.curves) < 10_000
    assert_mean(ensemble.runs.t90, 3e12)
    assert ensemble.users.mean_step[3] == pytest.approx(ensemble.runs.t90.mean())


def test_simultaneous_senders_are_credited_evenly():
    network = ww.Network.from_links([0, 1], [2, 2])
    ensemble = ww.simulate(network, ww.Cascade(seeds=[0, 1], probability=1), 300, rng=1)
    assert_mean([ensemble.tree(run).sender[2] for run in range(300)], 0.5)


def test_tie_strength_weighs_links_against_the_mean():
    network = ww.Network.from_links([0, 0], [1, 2], [1, 3], directed=True)
    cascade = ww.Cascade(seeds=[0], probability=0.3, attempts=1, tie_strength=True)
    chances = ww.simulate(network, cascade, RUNS, rng=1).users.chance.to_numpy()
    assert_chances(chances[1:], 1 - 0.7 ** np.array([0.5, 1.5]))


@pytest.mark.parametrize("attempts", [None, 2**60])
@pytest.mark.parametrize("probability", [1e-15, 1e-17, 1e-19])
def test_final_sizes_agree_where_a_run_outlasts_the_last_possible_step(probability, attempts):
    chain = ww.Network.from_networkx(nx.path_graph(60))
    cascade = ww.Cascade(seeds=[0], probability=probability, attempts=attempts)
    ensemble = ww.simulate(chain, cascade, 300, rng=1)
    assert np.array_equal(ww.sample_reach(chain, cascade, 300, rng=1), ensemble.reach)
    assert (f"within {2**61:,} steps" in ensemble.findings()[0]) == (probability < 1e-15)


def test_weights_that_were_never_given_are_not_probabilities_of_1():
    with pytest.raises(ww.InputError, match="every link here weighs 1"):
        ww.simulate(random_network(9, 12, 1), ww.Cascade(probability="weight"))
