import igraph
import networkx as nx
import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

import wellworn as ww
from wellworn.environments.network import leiden, local_moving, structure
from wellworn.environments.network.fast_greedy import fast_greedy
from wellworn.environments.progress import watched_by

GRAPHS = {
    "planted": lambda: nx.planted_partition_graph(8, 60, 0.2, 0.012, seed=1),
    "geometric": lambda: nx.random_geometric_graph(600, 0.05, seed=1),
    "scale-free": lambda: nx.barabasi_albert_graph(1500, 2, seed=1),
    "directed": lambda: nx.gnm_random_graph(900, 1100, seed=1, directed=True),
    "star": lambda: nx.star_graph(50),
    "pair": lambda: nx.path_graph(2),
}


@pytest.fixture
def as_large(monkeypatch):
    def build(graph):
        monkeypatch.setattr(structure, "LARGE", 0)
        return ww.Network.from_networkx(graph)

    return build


@pytest.mark.parametrize("name", GRAPHS)
def test_a_large_network_gets_igraphs_shells_and_connected_communities_as_good(as_large, name):
    small = ww.Network.from_networkx(graph := GRAPHS[name]())
    shells, modularity = small.coreness, small.modularity
    large = as_large(graph)
    assert large.coreness.tolist() == shells.tolist()
    assert large.modularity > modularity - 0.01  # about what igraph's own runs differ by
    inside = large.to_scipy().copy()
    inside.data = large.community[large.senders] == large.community[large.receivers]
    inside.eliminate_zeros()
    assert connected_components(inside, directed=False)[0] == large.community.max() + 1
    assert (np.diff(np.bincount(large.community)) <= 0).all()


def test_a_large_networks_planted_groups_are_found(as_large):
    found = as_large(GRAPHS["planted"]()).community.tolist()
    assert igraph.compare_communities(found, np.arange(480) // 60, "nmi") > 0.98


def test_communities_do_not_depend_on_how_the_work_is_cut_up(as_large, monkeypatch):
    whole = as_large(GRAPHS["scale-free"]()).community
    monkeypatch.setattr(leiden, "LINKS_IN_A_TASK", 500)
    monkeypatch.setattr(local_moving, "NODES_AT_ONCE", 100)
    assert as_large(GRAPHS["scale-free"]()).community.tolist() == whole.tolist()


@pytest.mark.parametrize("method", structure.COMMUNITY_METHODS)
def test_labelling_shows_its_progress_and_can_be_cancelled(as_large, monkeypatch, method):
    monkeypatch.setattr(structure, "GREEDY_WORK", 0)
    network, shares = as_large(GRAPHS["planted"]()), []

    def cancel_halfway(label, share):
        shares.append(share)
        if share > 0.5:
            raise KeyboardInterrupt

    with watched_by(cancel_halfway), pytest.raises(KeyboardInterrupt):
        network.with_labels(community=method)
    assert len(set(shares)) > 3 and shares == sorted(shares) and shares[-1] < 1


def test_a_cascade_with_one_probability_needs_no_communities(monkeypatch):
    monkeypatch.delattr(structure.SimpleGraph, "communities")
    network = ww.Network.from_links(range(9), range(1, 10))
    spread = ww.simulate(network, ww.Cascade(probability=1), runs=2, rng=1)
    assert spread.findings() and spread.facts() and spread.reach.tolist() == [10, 10]


@pytest.mark.parametrize("seed", range(8))
def test_fast_greedy_ends_where_always_taking_the_best_merge_can_end(seed):
    graph = nx.powerlaw_cluster_graph(13, 2, 0.5, seed)
    links = nx.to_numpy_array(graph, range(13))
    waiting, seen, endings = [tuple(range(13))], set(), set()
    while waiting:  # every way of breaking ties
        members = np.eye(13)[list(groups := waiting.pop())]
        between = members.T @ links @ members
        gains = np.triu(links.sum() * between - np.outer(*[between.sum(axis=1)] * 2), 1)
        if gains.max() <= 0:
            endings.add(groups)
            continue
        for kept, gone in np.argwhere(gains == gains.max()).tolist():
            if (merged := tuple(kept if g == gone else g for g in groups)) not in seen:
                seen.add(merged)
                waiting.append(merged)
    found = fast_greedy(ww.Network.from_networkx(graph)._simple.linked, lambda _: None).tolist()
    assert tuple(map(found.index, found)) in endings


def test_fast_greedy_takes_hubs_with_many_leaves_without_igraph(monkeypatch):
    monkeypatch.delattr(structure.SimpleGraph, "_igraph")
    hubs = np.arange(8000) % 2
    stars = ww.Network.from_links(np.r_[hubs, 0], np.r_[np.arange(2, 8002), 1])
    community = stars.with_labels(community="fast-greedy").community
    assert community[0] != community[1] and (community[2:] == community[hubs]).all()
