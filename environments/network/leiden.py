"""Leiden communities in Numba, for where igraph takes too long: large networks, and many runs.

References:
    Traag, Waltman and van Eck (2019), *From Louvain to Leiden: guaranteeing well-connected
    communities*. The refinement here takes the best merge, where theirs draws one.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from wellworn.agents.engine.compiling import part
from wellworn.environments.cores import usable_cores
from wellworn.environments.network.local_moving import (
    Graph,
    Pulls,
    move,
    prefetch_links,
    renumbered,
)

ROUNDS = 2  # as in igraph; each starts from the communities of the one before
LINKS_IN_A_TASK = 2**21

type Advance = Callable[[float], object]


def leiden(
    graph: Graph, seed: int, rough: bool = False, advance: Advance = lambda _: None
) -> np.ndarray:
    """Each node's community, whatever the number of cores. Every community is connected.

    The least linked nodes move first, which keeps hubs from drawing several communities into one.
    A ``rough`` run, for a consensus, has one round in random order, so that runs differ more.
    ``advance`` is told each share of the work that is done.
    """
    rng, groups = np.random.default_rng(seed), np.arange(len(graph.starts), dtype=np.int32)
    for _ in range(rounds := 1 if rough else ROUNDS):
        level, nodes, left = graph, np.arange(len(groups), dtype=np.int32), 1 / rounds
        while True:
            order = rng.permutation(len(groups)).astype(np.int32)
            if not rough:
                order = order[np.argsort(level.strengths[order], kind="stable")]
            move(level, groups, order, pause=lambda: advance(0))
            advance(left := left / 2)
            parts = _refined(level, groups, order, advance)
            if parts.max() + 1 == len(parts):  # no two nodes of a group gain by being together
                break
            nodes, groups_of_parts = parts[nodes], np.empty(parts.max() + 1, np.int32)
            groups_of_parts[parts] = groups
            level, groups = contracted(level, parts, advance), renumbered(groups_of_parts)
        groups = nodes
        advance(left)
    return groups


def _refined(graph: Graph, groups: np.ndarray, order: np.ndarray, advance: Advance) -> np.ndarray:
    """The groups cut into connected parts. No group affects another, so threads share them."""
    size = len(groups)
    parts, alone = np.arange(size, dtype=np.int32), np.ones(size, bool)
    volumes, scale = graph.strengths.copy(), 1 / (graph.strengths.sum() or 1)

    def join(first: int, stop: int, _: int) -> None:
        nodes = order[((first <= groups) & (groups < stop))[order]]
        _join(graph, groups, nodes, parts, volumes, alone, Pulls.among(size), scale)

    _share_out(join, graph, groups, advance)
    return renumbered(parts)


def contracted(graph: Graph, parts: np.ndarray, advance: Advance = lambda _: None) -> Graph:
    """The graph whose nodes are these parts."""
    strengths = np.bincount(parts, graph.strengths)
    size, room = len(strengths), (graph.stops - graph.starts).sum()  # unfilled room takes no memory
    starts, stops = np.empty((2, size), np.int64)
    smaller = Graph(starts, stops, np.empty(room, np.int32), np.empty(room, np.float32), strengths)
    heads, following = np.full(size, -1, np.int32), np.empty(len(parts), np.int32)

    def gather(first: int, stop: int, filled: int) -> None:
        _gather(graph, parts, heads, following, Pulls.among(size), smaller, first, stop, filled)

    _share_out(gather, graph, parts, advance)
    return smaller


def _share_out(
    task: Callable[[int, int, int], None], graph: Graph, groups: np.ndarray, advance: Advance
) -> None:
    """Call ``task(first, stop, links of the groups before)`` on ranges that cover the groups."""
    if len(graph.ends) <= LINKS_IN_A_TASK:
        return task(0, groups.max().item() + 1, 0)
    before = np.r_[0, np.bincount(groups, graph.stops - graph.starts).cumsum()].astype(int)
    firsts = np.unique(before[:-1] // LINKS_IN_A_TASK, return_index=True)[1].tolist()
    ranges = pairwise([*firsts, len(before) - 1])
    with ThreadPoolExecutor(usable_cores()) as pool:
        for _ in pool.map(lambda ends: task(ends[0], ends[1], before.item(ends[0])), ranges):
            advance(0)


@part
def _join(
    graph: Graph,
    groups: np.ndarray,
    nodes: np.ndarray,
    parts: np.ndarray,
    volumes: np.ndarray,
    alone: np.ndarray,
    pulls: Pulls,
    scale: float,
) -> None:
    """Each node that is still alone joins the part of its group that gains most, if any gains."""
    starts, stops, ends, weights, strengths = graph
    pull, met = pulls
    for place in range(len(nodes)):
        node, count = nodes[place], 0
        prefetch_links(graph, nodes[(place + 2) % len(nodes)])
        if not alone[node]:
            continue
        for link in range(np.uint64(starts[node]), np.uint64(stops[node])):
            other = np.uint32(ends[link])
            if groups[other] == groups[node]:
                met[np.uint64(count)] = theirs = np.uint32(parts[other])
                count += pull[theirs] == 0
                pull[theirs] += weights[link] if len(weights) else 1
        best, most = node, 0.0
        for index in range(count):
            theirs = np.uint32(met[index])
            gain, pull[theirs] = pull[theirs] - scale * strengths[node] * volumes[theirs], 0
            if gain > most:
                best, most = met[index], gain
        if best != node:
            parts[node], alone[best] = best, False
            volumes[best] += strengths[node]


@part
def _gather(
    graph: Graph,
    parts: np.ndarray,
    heads: np.ndarray,
    following: np.ndarray,
    pulls: Pulls,
    smaller: Graph,
    first: int,
    stop: int,
    filled: int,
) -> None:
    """Write the links of the parts ``first`` to ``stop``, from the place ``filled`` on."""
    starts, stops, ends, weights, _ = graph
    pull, met = pulls
    for node in range(len(parts)):  # a linked list of each part's nodes
        if first <= parts[node] < stop:
            following[node], heads[parts[node]] = heads[parts[node]], node
    for own in range(first, stop):
        node, count, smaller.starts[own] = heads[own], 0, filled
        while node >= 0:
            coming = following[node] if following[node] >= 0 or own + 1 == stop else heads[own + 1]
            prefetch_links(graph, coming)
            for link in range(np.uint64(starts[node]), np.uint64(stops[node])):
                met[np.uint64(count)] = theirs = np.uint32(parts[np.uint32(ends[link])])
                count += pull[theirs] == 0
                pull[theirs] += weights[link] if len(weights) else 1
            node = following[node]
        for index in range(count):
            theirs = np.uint32(met[index])
            if theirs != own:
                smaller.ends[filled], smaller.weights[filled] = theirs, pull[theirs]
                filled += 1
            pull[theirs] = 0
        smaller.stops[own] = filled
