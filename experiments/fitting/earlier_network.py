"""The network that a log's earlier reposts make, for a fit that is given none."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from wellworn.environments.errors import TooThinError
from wellworn.environments.network.leiden import contracted, leiden
from wellworn.environments.network.local_moving import Graph, renumbered
from wellworn.environments.network.network import Network
from wellworn.environments.period import spelt_time
from wellworn.environments.reposts import is_repost
from wellworn.experiments.execution.threads import in_threads

MOST_RUNS, AGREEMENT = 200, 0.9
LINKS_IN_ALL_RUNS = 6_000_000


def earlier_network(events: pd.DataFrame, split: pd.Timestamp) -> Network:
    """An undirected link for each pair with a repost before ``split``, weighted by their number."""
    early = events[(events.time < split) & is_repost(events)]
    if early.empty:
        raise TooThinError(f"there is no repost before {spelt_time(split)} to build a network from")
    network = Network.from_links(early.sender, early.receiver)
    note = (
        "The network is the first half's reposts, and only later ones are evidence. It shows who "
        "has reposted whom, not who follows whom."
    )
    if lacking := events.sender.isna().sum():
        note += f" The {lacking:,} rows without a sender make no link, but count as adoptions."
    return replace(network.with_labels(community=_consensus_communities(network)), notes=(note,))


def _consensus_communities(network: Network) -> np.ndarray:
    """The groups joined by links that nine in ten runs of Leiden put inside a community.

    A repost network has many partitions of nearly equal modularity. One link more or less sends a
    single run to another of them, and the fitted chance across communities moves by a quarter.
    What noise is left falls with the root of the number of runs.
    A larger network gets fewer runs, so that the time stays in proportion to its links.
    """
    runs = min(LINKS_IN_ALL_RUNS // network.n_links, MOST_RUNS)
    if runs < 2:
        return network.community
    # A user with one link is always best off with that neighbour, so the two are one node.
    is_leaf, heads = network.degree == 1, np.arange(network.n_users)
    heads[is_leaf] = network.receivers[network.indptr[:-1][is_leaf]]
    nodes = renumbered(np.where(is_leaf[heads], np.minimum(heads, heads[heads]), heads))
    graph = contracted(Graph.of(network.to_scipy().astype(bool)), nodes)
    one, other = nodes[network.senders], nodes[network.receivers]
    one, other = one[one < other].astype(np.intp), other[one < other].astype(np.intp)
    votes = in_threads(lambda: _Votes(graph, one, other), range(runs), None, "Finding communities")
    agreed = np.sum([each.together for each in votes], axis=0) / runs >= AGREEMENT
    links = sparse.coo_array((agreed[agreed], (one[agreed], other[agreed])), (nodes.max() + 1,) * 2)
    return connected_components(links, directed=False)[1][nodes]


class _Votes:
    """One thread's count, for each link, of the runs that put its two ends ``together``."""

    def __init__(self, graph: Graph, one: np.ndarray, other: np.ndarray) -> None:
        self.graph, self.one, self.other = graph, one, other
        self.together = np.zeros(len(one), np.int32)

    def __call__(self, first: int, stop: int) -> None:
        for run in range(first, stop):
            community = leiden(self.graph, run, rough=True)
            self.together += community[self.one] == community[self.other]
