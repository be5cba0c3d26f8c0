import pickle
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from slow_cascade import assert_mean, random_network

import wellworn as ww
from wellworn.agents.engine.first_arrival import new_run
from wellworn.environments.settings.build_plan import make_plan
from wellworn.experiments.optimisers.dominators import score_blocks
from wellworn.experiments.optimisers.reverse_reachable import reverse
from wellworn.experiments.optimisers.seeds import _Sets
from wellworn.viz import plots

ONCE = ww.Cascade(seeds=[0], probability=0.45, attempts=1)
RETRYING = ww.Cascade(seeds=[0], probability=0.15, steps=6)
OTHERS = [ww.Cascade(seeds=[0], contagion="threshold"), RETRYING.replace(background=0.03)]


def reach(network, cascade, blocked=(), at=0, runs=3000):
    return ww.sample_reach(
        network, cascade, runs, interventions=ww.BlockUsers(blocked, at=at), rng=9
    )


@pytest.mark.parametrize("at", [0, 2])
@pytest.mark.parametrize("cascade", [ONCE, ONCE.replace(attempts=2), OTHERS[0], RETRYING])
def test_scores_bound_what_a_block_saves_and_are_exact_with_no_horizon(cascade, at):
    network = random_network(30, 80, 1, directed=True)
    plan, scores = make_plan(network, cascade), np.zeros((2, 30), np.int64)
    score_blocks(plan, 9, 0, 200, at, new_run(plan), scores)
    before = reach(network, cascade, runs=200).sum()
    saved = [before - reach(network, cascade, [user], at, 200).sum() for user in range(30)]
    assert (scores[0] <= saved).all() and (saved <= scores[1]).all() and max(saved) > 0
    assert cascade.steps or list(scores[0]) == saved


@pytest.mark.parametrize("seeds", [[0, 1], [1, 0]])
def test_scores_do_not_depend_on_the_order_of_adopters_within_a_step(seeds):
    network = ww.Network.from_links([0, 1], [2, 2], users=range(3))
    plan = make_plan(network, ww.Cascade(seeds=seeds, probability=1))
    score_blocks(plan, 9, 0, 1, 0, new_run(plan), scores := np.zeros((2, 3), np.int64))
    assert scores.tolist() == [[1, 1, 1], [2, 1, 1]]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("cascade", [ONCE, RETRYING])
def test_blocks_come_within_five_percent_of_brute_force(cascade, seed):
    network = random_network(13, 26, seed)
    choice = ww.choose_blocks(network, cascade, 3, rng=seed)
    best = min(reach(network, cascade, trio).mean() for trio in combinations(range(1, 13), 3))
    assert 0 not in choice.users and len(set(choice.users)) == 3
    assert reach(network, cascade, choice.users).mean() <= 1.05 * best
    assert (choice.comparison.difference_high >= 0).all()


def test_blocks_find_two_bridges_that_are_worth_nothing_apart():
    graph = nx.complete_graph(range(10, 30))
    graph.add_edges_from([(0, 1), (0, 2), (1, 10), (1, 11), (2, 12), (2, 13)])
    graph.add_edges_from([(0, 3), (3, 4), (3, 5), (3, 6), (3, 7)])
    choice = ww.choose_blocks(
        ww.Network.from_networkx(graph), ONCE.replace(probability=1), 2, rng=1
    )
    assert set(choice.users) == {1, 2}


@pytest.mark.parametrize("cascade", [ONCE, RETRYING, *OTHERS])
def test_reverse_sets_estimate_the_gain_in_reach(cascade):
    network = random_network(12, 30, 2, directed=True)
    sets = _Sets(reverse(make_plan(network, cascade)), cascade.background, 1)
    sets.grow(20_000, 2)
    gain = reach(network, cascade, runs=10**6) - reach(
        network, cascade.replace(seeds=[]), runs=10**6
    )
    assert_mean(np.arange(20_000) < sets.covered_by([0]), gain.mean() / 12)


@pytest.mark.parametrize("cascade", [ONCE, RETRYING])
def test_seeds_keep_their_guarantee_for_any_thread_count(cascade):
    network = random_network(14, 22, 1)
    choice, again = (ww.choose_seeds(network, cascade, 2, rng=1, threads=n) for n in (1, 2))
    best = max(
        reach(network, cascade.replace(seeds=two)).mean() for two in combinations(range(14), 2)
    )
    assert choice.users == again.users and choice.guarantee >= 1 - 1 / np.e - 0.1
    assert choice.comparison.reach["chosen"] >= choice.guarantee * best
    assert len(plots.figure(choice).axes[0].patches) == 4


def test_impossible_choices_are_refused():
    network = random_network(5, 6, 1)
    with pytest.raises(ww.InputError, match="there are 4"):
        ww.choose_blocks(network, ONCE, 5)
    with pytest.raises(ww.InputError, match="exposures"):
        ww.choose_seeds(network, ONCE.replace(exposures=2), 1)


def test_facebook_seeds_reach_as_far_as_imm(facebook):
    cascade = ww.Cascade(probability="weighted-cascade", attempts=1)
    table = ww.choose_seeds(facebook, cascade, 50, runs=10_000, rng=1).comparison
    assert table.reach["chosen"] > 0.99 * 1218 and table.reach["degree"] == pytest.approx(
        1000, rel=0.01
    )


@pytest.mark.parametrize("choose", [ww.choose_seeds, ww.choose_blocks])
def test_a_choice_can_be_pickled(choose):
    choice = choose(ww.Network.from_networkx(nx.path_graph(5)), ONCE, 1, rng=1)
    assert pickle.loads(pickle.dumps(choice)).comparison.equals(choice.comparison)


def test_acting_after_the_last_step_does_not_pass_in_silence():
    network = ww.Network.from_networkx(nx.path_graph(5))
    with pytest.raises(ww.InputError, match="after the last step"):
        ww.choose_blocks(network, RETRYING, 1, at=7)


@pytest.mark.parametrize("choose", [ww.choose_seeds, ww.choose_blocks])
def test_endless_attempts_need_a_horizon(choose):
    with pytest.raises(ww.InputError, match="needs a horizon"):
        choose(random_network(9, 12, 1), ww.Cascade(probability=0.1), 3)


@pytest.mark.parametrize(("cascade", "at"), [(ONCE, 50), (ONCE.replace(probability=0), 0)])
def test_nobody_is_blocked_where_no_block_can_help(cascade, at):
    choice = ww.choose_blocks(random_network(30, 60, 1), cascade, 20, at=at, rng=1)
    assert choice.users == [] and choice.findings()[0].startswith("No block from step")
    assert choice.tables()["users"].empty and not choice.comparison.difference.any()


def test_a_choice_is_not_padded_with_users_who_add_nothing():
    chain, sure = ww.Network.from_networkx(nx.path_graph(9)), ONCE.replace(probability=1)
    assert ww.choose_blocks(chain, sure.replace(seeds=[6]), 5, rng=1).users in ([5, 7], [7, 5])
    seeds = ww.choose_seeds(ww.Network.from_links([9] * 9, range(9)), sure, 3, rng=1)
    assert seeds.users == [9] and seeds.findings()[0].startswith("Only 1 of the 3")


@pytest.mark.parametrize(
    ("choose", "exact"), [(ww.choose_seeds, (10 + 9 * 1) / 10), (ww.choose_blocks, 9)]
)
def test_the_random_rival_is_drawn_anew_in_each_run(choose, exact):
    star = ww.Network.from_links([0] * 9, range(1, 10), directed=True)
    choice = choose(star, ONCE.replace(probability=1), 1, rng=1)
    assert_mean(choice.reach_by_strategy["random"](), exact)
