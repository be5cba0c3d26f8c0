import itertools
import math
from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from made_logs import WITHOUT_HABITS, log_of, with_habits, without_habits
from scipy.stats import binom, chisquare, poisson

import wellworn as ww
from wellworn.agents.rules.overlap import footprint, overlap
from wellworn.environments.reposts import Reposts
from wellworn.experiments.metrics.pairs import Halves
from wellworn.experiments.routes import shuffles
from wellworn.experiments.routes.shuffles import Shuffler
from wellworn.experiments.routes.strata import strict_strata


@pytest.fixture(scope="module")
def planted():
    log, links = with_habits(rng=1, share=0.4, n_topics=2)
    return log, links, ww.find_routes(log, permutations=99, rng=1)


def halves_of(log, top=16):
    return Halves.of(Reposts.from_events(ww.read_events(log)), top)


@pytest.mark.parametrize("kind", WITHOUT_HABITS)
def test_popularity_alone_is_not_mistaken_for_routes(kind):
    runs = 24
    found = [
        ww.find_routes(without_habits(kind, rng), permutations=19, rng=rng, threads=1)
        for rng in range(runs)
    ]
    p_values = np.array([one.p_value for one in found])
    most_errors = binom.isf(0.001, runs, 0.05)
    assert (p_values <= 0.05).sum() <= most_errors
    assert sum(one.routes.significant.any() for one in found) <= most_errors
    assert p_values.mean() == pytest.approx(0.525, abs=4 * math.sqrt(1 / 12 / runs))  # uniform
    # Mixed crowds and turnover are more than popularity: only the strict null allows for them.
    plain = kind not in ("several hashtags, each with its crowd", "users come and go")
    for name in ["strict_lift"] + ["lift"] * plain:
        lifts = pd.Series([getattr(one, name) for one in found])
        assert lifts.mean() == pytest.approx(1, abs=4 * lifts.sem())


def test_planted_habits_are_found_and_named(planted):
    _, links, found = planted
    significant = found.routes[found.routes.significant]
    wrong = set(zip(significant.sender, significant.receiver, strict=True)) - links
    assert found.lift > 1.3
    assert found.p_value == 0.01
    assert len(significant) > 100
    assert len(wrong) <= 0.05 * len(significant)
    assert (found.held_out.routes >= 0.5 * found.held_out.popular).all()
    assert found.held_out.routes[100] > found.held_out.popular[100]
    assert repr(found).startswith("Preferred routes found")


def test_topics_are_recovered_and_one_topic_is_not_split(planted):
    topics = sorted(map(sorted, planted[2].facts()["topics"]))
    assert topics == [["#t0", "#t2", "#t4"], ["#t1", "#t3", "#t5"]]
    one = ww.find_routes(with_habits(rng=2)[0], permutations=19, rng=1)
    assert set(one.topics.topic) == {1}


def test_topics_keep_the_camps_apart_whichever_hashtags_are_compared(midterms):
    few, many, named = (
        ww.find_routes(midterms, top, permutations=1, rng=1).topics.topic
        for top in (16, 80, ["#dems", "#tcot", "#p2", "#tpp"])
    )
    assert few["#dems"] == few["#p2"] != few["#tcot"] == few["#teaparty"] == named["#tpp"]
    assert few.equals(many[few.index]) and named.equals(many[named.index])


def test_reports_list_the_significant_routes_first_and_say_which_lift_to_quote(planted):
    found = planted[2]
    table, count = found.tables()["routes"], found.routes.significant.sum()
    assert not found.routes.significant[:count].all() and table.significant[:count].all()
    assert table.reposts[:count].is_monotonic_decreasing and len(table) == len(found.routes)
    assert f"Quote the lift, {found.lift:.1f}," in repr(found)


def test_simulated_walks_show_routes_only_where_preferences_made_them():
    def walk(**parameters):
        model = ww.SocialModel(rng=1, n_hashtags=8, **parameters)
        model.run_model()
        return ww.find_routes(model.events, permutations=39, rng=1)

    null, local = walk(preset="null"), walk(preset="local", baseline=0.01, topics=2)
    assert null.jaccard == pytest.approx(
        null.null.popularity.mean(), abs=4 * null.null.popularity.std()
    )
    assert not null.routes.significant.any()
    assert local.p_value == 1 / 40
    assert [len({name[:7] for name in topic}) for topic in local.facts()["topics"]] == [1, 1]


def test_the_routes_table_counts_what_the_log_holds(planted):
    log, _, found = planted
    log = log[log.sender != log.receiver]
    counts = log.groupby(["sender", "receiver"]).hashtags.agg(["size", "nunique"]).query("size > 1")
    routes = found.routes.set_index(["sender", "receiver"])
    assert routes.reposts.is_monotonic_decreasing
    assert routes.sort_index()[["reposts", "n_hashtags"]].values.tolist() == counts.values.tolist()
    sender, receiver = routes.index[0]
    carried = log.hashtags[(log.sender == sender) & (log.receiver == receiver)].value_counts()
    named = routes.hashtags.iloc[0].split()
    assert carried[named].tolist() == carried.head(5).tolist()


def test_expected_counts_are_the_means_of_shuffles_even_for_hubs_in_both_roles():
    log = without_habits("the same hubs in both roles", rng=3, n_users=20, n_hashtags=2)
    top = ww.find_routes(log, permutations=1, rng=1).routes.iloc[0]
    halves = halves_of(log)
    whole = np.zeros(len(halves.log.times), np.int64)
    strict = strict_strata(halves.log, halves.cut.first)
    for strata, expected in ((whole, top.expected), (strict, top.strict_expected)):
        shuffler = Shuffler.of(halves, strata)
        sent = shuffler.senders == top.sender
        counts = pd.Series((shuffler.shuffled(k)[sent] == top.receiver).sum() for k in range(200))
        assert expected == pytest.approx(counts.mean(), abs=4 * counts.sem())


def test_a_routes_p_value_is_the_poisson_tail_of_its_movable_reposts_and_bounds_the_shuffles():
    log = without_habits("the same hubs in both roles", 3, 1500, n_users=20, n_hashtags=2)
    own_hashtags = log_of([0] * 30, [1] * 30, [f"#own{n}" for n in range(30)], np.arange(30) * 50)
    log = pd.concat([log, own_hashtags])
    routes, halves = ww.find_routes(log, permutations=1, rng=1).routes, halves_of(log, 32)
    fixed = routes.reposts - routes.movable
    assert fixed[(routes.sender == 0) & (routes.receiver == 1)].item() == 30
    np.testing.assert_allclose(routes.strict_expected, fixed + routes.movable_expected)
    tail = poisson.sf(routes.movable - 1, routes.movable_expected)
    high = routes.movable >= routes.movable_expected + 1
    np.testing.assert_allclose(routes.p_value, np.where(high, tail, 1))
    shuffler = Shuffler.of(halves, strict_strata(halves.log, halves.cut.first))
    runs, links = 1000, routes.sender * 20 + routes.receiver
    shuffled = (shuffler.senders * 20 + shuffler.shuffled(key) for key in range(runs))
    counts = np.array([np.bincount(each, minlength=400)[links] for each in shuffled])
    assert (counts.min(axis=0) >= fixed).all()
    as_busy = (counts >= routes.reposts.to_numpy()).sum(axis=0)
    assert (as_busy <= binom.isf(0.001 / len(routes), runs, routes.p_value)).all()


def test_the_manuals_sum_for_a_route_of_midterms2010(midterms):
    route = ww.find_routes(midterms, permutations=1, rng=1).routes.iloc[1]
    assert (route.sender, route.receiver, route.reposts, route.movable) == (3076, 5461, 70, 10)
    assert route.p_value == pytest.approx(poisson.sf(9, route.movable_expected))


def test_shuffles_are_uniform_over_the_matchings_without_self_reposts():
    senders, receivers = [0, 0, 1, 1, 2], [1, 2, 0, 3, 4]
    shuffler = Shuffler.of(halves_of(log_of(senders, receivers, "#a", [0] * 5)))
    seen = Counter(tuple(shuffler.shuffled(key).tolist()) for key in range(5000))
    orders = itertools.permutations(receivers)
    assert set(seen) == {order for order in orders if np.not_equal(order, senders).all()}
    assert chisquare(list(seen.values())).pvalue > 0.001


@pytest.mark.parametrize("n_hashtags, is_large", [(5, False), (70, False), (5, True), (32, True)])
@pytest.mark.parametrize("strict", [False, True])
def test_a_shuffled_log_scores_as_the_measure_itself_would(
    monkeypatch, n_hashtags, is_large, strict
):
    monkeypatch.setattr(shuffles, "MANY_MENTIONS", 0 if is_large else np.inf)
    log = without_habits("several hashtags a post", 1, n_users=60, n_hashtags=n_hashtags)
    halves = halves_of(log, n_hashtags)
    shuffler = Shuffler.of(halves, strict_strata(halves.log, halves.cut.first) if strict else None)
    receivers = shuffler.shuffled(7)
    assert (receivers != shuffler.receivers).any()
    cells = [shuffler.rows[shuffler.cells == cell] for cell in range(2 * n_hashtags)]
    prints = [footprint(shuffler.senders[rows], receivers[rows]) for rows in cells]
    expected = np.array([[overlap(a, b)[0] for b in prints[1::2]] for a in prints[::2]])
    np.fill_diagonal(expected, np.nan)
    np.testing.assert_allclose(shuffler.jaccards(receivers), expected)


def test_the_answer_depends_on_rng_but_not_on_threads_or_the_order_of_rows(planted):
    log, _, found = planted
    again = ww.find_routes(log.sample(frac=1, random_state=1), permutations=99, rng=1, threads=3)
    for name, table in found.tables().items():
        pd.testing.assert_frame_equal(again.tables()[name], table, check_exact=True)
    assert ww.find_routes(log, permutations=99, rng=2).lift != found.lift


def test_routes_are_a_network_a_graphml_file_and_links_to_cut(planted, tmp_path):
    found = planted[2]
    network, top = found.to_network(), next(found.routes.itertuples())
    assert (network.directed, network.n_links) == (True, len(found.routes))
    assert found.to_network(significant=True).n_links == found.routes.significant.sum()
    cascade = ww.Cascade(seeds=[top.sender], probability=1.0, steps=3)
    reach = ww.compare(network, cascade, {"cut": [ww.CutLinks(found.routes)]}, runs=2, rng=1).reach
    assert reach["cut"].max() == 1 < reach["baseline"].min()
    found.to_graphml(tmp_path / "routes.graphml")
    edge = nx.read_graphml(tmp_path / "routes.graphml").edges[str(top.sender), str(top.receiver)]
    assert (edge["weight"], edge["hashtags"]) == (top.reposts, top.hashtags)


def one_pair(n_links, others):
    """#a and then #b use each of some links ten times; the other hashtags have their own users."""
    senders = np.r_[np.tile(np.arange(n_links), 20), 200 + np.arange(len(others))]
    return log_of(senders, senders + 100, ["#a"] * 10 * n_links + ["#b"] * 10 * n_links + others)


THIN = {
    "has only #a": log_of([1, 2, 1], [2, 3, 2], "#a"),
    "has none": log_of([1, 2], [2, 3]),
    "same time": log_of([1, 1], [2, 2], ["#a", "#b"], [5, 5]),
    "no user takes part": log_of([1, 3], [2, 4], ["#a", "#b"]),
    "no links among themselves": log_of([1, 1], [2, 3], ["#a", "#b"]),
    "none can be shuffled": log_of([1, 1], [2, 2], ["#a", "#b"]),
    "only 1 of its 12 pairs": one_pair(40, ["#c", "#d"]),
    "come to only 8": one_pair(8, []),
}


@pytest.mark.parametrize("reason", THIN)
def test_a_thin_log_says_so_instead_of_giving_a_number(reason):
    found = ww.find_routes(THIN[reason], rng=1)
    assert found.findings()[0].startswith("This log is too thin to judge")
    assert reason in found.too_thin
    assert np.isnan([found.lift, found.strict_lift, found.p_value]).all()
    assert not found.routes.significant.any() and found.routes.p_value.isna().all()
    assert "false discovery" not in repr(found)


def test_only_pairs_that_were_compared_are_counted(planted):
    log = pd.concat([planted[0], log_of([900], [901], "#apart")])
    found = ww.find_routes(log, permutations=19, rng=1)
    assert (len(found.pairs), found.n_pairs, found.facts()["pairs"]) == (42, 30, 30)
    assert "Over 30 pairs of 7 hashtags (12 more had nothing to compare)" in repr(found)


def test_the_few_pairs_of_twitter16_give_no_verdict(data):
    events = ww.read_events(data / "stories" / "twitter16.csv.gz", hashtags="story")
    found = ww.find_routes(events, top=40, rng=1)
    assert "only 4 of its 1,560 pairs" in found.too_thin and not found.routes.significant.any()


def test_too_few_shuffles_are_not_taken_for_a_lack_of_evidence(planted):
    assert repr(ww.find_routes(planted[0], permutations=5, rng=1)).startswith("Too few shuffles")


@pytest.mark.parametrize(
    "wrong",
    [
        {"top": 1},
        {"top": "#a"},
        {"top": 10**6},
        {"permutations": 0},
        {"threads": 0},
        {"split": "2030"},
    ],
)
def test_bad_settings_are_named(planted, wrong):
    with pytest.raises(ww.InputError, match=next(iter(wrong))):
        ww.find_routes(planted[0], **wrong)


def test_the_reference_values_of_midterms2010(midterms, midterms_middle):
    found = ww.find_routes(midterms, top=16, split=midterms_middle, rng=1)
    shuffled = found.null.popularity
    assert shuffled.mean() == pytest.approx(0.031, abs=0.0005 + 4 * shuffled.sem())
    assert found.lift == pytest.approx(4.5, abs=0.2)
    assert found.p_value == 1 / 201
    assert found.held_out.loc[100, ["routes", "popular"]].tolist() == [813, 53]
