"""The networks and probabilities that the engine is measured on, and the peers' versions."""

import array
from collections.abc import Callable

import networkx as nx
import numpy as np
from harness import data

import wellworn as ww
from wellworn.environments.settings.link_probabilities import link_chances

NETWORKS: dict[str, Callable[[], ww.Network]] = {
    "Facebook": lambda: ww.read_network(data("facebook_combined.txt")),
    "Higgs retweets": lambda: ww.read_network(
        data("higgs-retweet_network.edgelist.gz"), reverse=True
    ),
    "SCCP 4(a)": lambda: ww.paper_network("4a", rng=1),
    "small world": lambda: ww.Network.from_networkx(nx.watts_strogatz_graph(10_000, 10, 0.1, 1)),
}
OTHERS: dict[str, Callable[[], ww.Network]] = {
    "GrQc": lambda: ww.read_network(data("formats/CA-GrQc.txt")),
    "Congress": lambda: ww.read_network(data("congress.edgelist"), directed=True),
    "Barabási–Albert, 1M": lambda: ww.barabasi_albert_network(1_000_000, 3, rng=1),
}
# Tune nothing on these, so that they stay a fair test.
UNTUNED: dict[str, Callable[[], nx.Graph]] = {
    "geometric": lambda: nx.random_geometric_graph(20_000, 0.014, seed=1),
    "block model": lambda: nx.random_partition_graph([500] * 20, 0.024, 0.0003, seed=1),
    "power law": lambda: nx.expected_degree_graph(
        2.7 * (np.arange(1, 30_001) / 30_000) ** (-2 / 3), seed=1, selfloops=False
    ),
}
PROBABILITIES = ("weighted cascade", "trivalency", "five classes", "p = 0.2")
UNTUNED_PROBABILITIES = ("weighted cascade", "trivalency", "small mixed", "p = 0.05", "p = 0.2")
WEIGHTS: dict[str, Callable[[np.random.Generator, int], np.ndarray]] = {
    "trivalency": lambda rng, arcs: rng.choice([0.1, 0.01, 0.001], arcs),
    "small mixed": lambda rng, arcs: rng.uniform(0, 0.02, arcs),
}


def one_attempt(
    network: ww.Network, probabilities: str, n_seeds: int
) -> tuple[ww.Network, ww.Cascade]:
    """An independent cascade from a fixed set of random seeds."""
    rng = np.random.default_rng(1)
    cascade = ww.Cascade(seeds=rng.choice(network.ids, n_seeds, replace=False), attempts=1)
    if probabilities in WEIGHTS:
        ends = network.ids[network.senders], network.ids[network.receivers]
        weights = WEIGHTS[probabilities](rng, len(network.receivers))
        weighted = ww.Network.from_links(*ends, weights, directed=True, users=network.ids)
        return weighted, cascade.replace(probability="weight")
    if probabilities == "five classes":
        return network, cascade.replace(p_cc=0.06, p_cp=0.04, p_pp0=0.03, p_pp1=0.01, p_pc=0.001)
    if probabilities == "weighted cascade":
        return network, cascade.replace(probability="weighted-cascade")
    return network, cascade.replace(probability=float(probabilities.removeprefix("p = ")))


def cynetdiff(network: ww.Network, cascade: ww.Cascade) -> Callable[[int], float]:
    """CyNetDiff's mean reach over some runs, by its own compiled loop."""
    from cynetdiff.models import IndependentCascadeModel, LinearThresholdModel

    links = array.array("I", network.indptr[:-1]), array.array("I", network.receivers)
    chances = array.array("f", link_chances(network, cascade))
    if cascade.contagion == "threshold":
        model = LinearThresholdModel(*links, influence=chances, rng=1)
    else:
        model = IndependentCascadeModel(*links, activation_probs=chances, rng=1)
    seeds = network.positions(cascade.seeds).tolist()
    return lambda runs: model.compute_marginal_gains(seeds, [], runs)[0]


def pynetim_graph(network: ww.Network, cascade: ww.Cascade) -> object:
    from pynetim import IMGraph

    arcs = list(zip(network.senders.tolist(), network.receivers.tolist(), strict=True))
    return IMGraph(arcs, link_chances(network, cascade).tolist(), directed=True, renumber=False)


def pynetim(network: ww.Network, cascade: ww.Cascade) -> Callable[[int], float]:
    """PyNetIM's mean reach over some runs, by its own compiled loop."""
    from pynetim import IndependentCascadeModel

    seeds = set(network.positions(cascade.seeds).tolist())
    model = IndependentCascadeModel(pynetim_graph(network, cascade), seeds)
    return lambda runs: model.run_monte_carlo_diffusion(runs, random_seed=1)
