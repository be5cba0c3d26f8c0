"""Moving single nodes between groups to raise modularity: the step that Louvain and Leiden share.

Groups are numbered from 0, and -1 is none.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from wellworn.agents.engine.compiling import lean, part
from wellworn.agents.engine.link_draws import prefetch

MOST_VISITS = 8  # to a node, on average, in one round of moves
NODES_AT_ONCE = 2**15  # between looks at Ctrl-C and the progress bar


class Graph(NamedTuple):
    """Undirected links, each listed from both ends: a node's lie from its start to its stop."""

    starts: np.ndarray  # int64
    stops: np.ndarray
    ends: np.ndarray  # int32
    weights: np.ndarray  # float32, or empty if all are 1
    strengths: np.ndarray  # by node: the weight of its links, with those inside it twice

    @classmethod
    def of(cls, matrix: sparse.csr_array) -> "Graph":
        """The graph of a symmetric matrix of float32 or, for links without weights, of bool."""
        bounds, ends = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False)
        if matrix.dtype == bool:
            weights, strengths = np.empty(0, np.float32), np.diff(bounds).astype(float)
        else:
            weights, strengths = matrix.data, matrix @ np.ones(matrix.shape[0])
        return cls(bounds[:-1], bounds[1:], ends, weights, strengths)


class Pulls(NamedTuple):
    """Room to add up one node's links by the group at their other end."""

    weights: np.ndarray  # by group; all 0 between nodes
    met: np.ndarray  # the groups that have a weight

    @classmethod
    def among(cls, groups: int) -> "Pulls":
        """Room for so many groups."""
        return cls(np.zeros(groups), np.empty(groups + 1, np.int32))


def renumbered(groups: np.ndarray) -> np.ndarray:
    """The same groups in the same order, with no number unused."""
    used = np.bincount(groups + 1)[1:] > 0
    return np.r_[used.cumsum() - 1, -1].astype(np.int32)[groups]


def move(
    graph: Graph,
    groups: np.ndarray,
    order: np.ndarray,
    resolution: float = 1.0,
    may_empty: bool = True,
    pause: Callable[[], object] = lambda: None,
) -> None:
    """Move nodes to a neighbour's group, in place, while that raises the modularity.

    They are visited in ``order``, and again when a neighbour leaves them. ``pause`` is called
    every so often.
    """
    size = len(groups)
    volumes, members = np.bincount(groups + 1, graph.strengths)[1:], np.bincount(groups + 1)[1:]
    queue = order.astype(np.int32), np.ones(size, bool)
    state = graph, groups, volumes, members - (not may_empty), *queue
    pulls, scale = Pulls.among(size), resolution / (graph.strengths.sum() or 1)
    head, tail = 0, size
    while head < (stop := min(tail, MOST_VISITS * size, head + NODES_AT_ONCE)):
        head, tail = stop, _visit(*state, pulls, scale, head, stop, tail)
        pause()


@lean
def prefetch_links(graph: Graph, node: int) -> None:
    """Start to bring a node's first links into the cache."""
    for link in range(graph.starts[node], min(graph.stops[node], graph.starts[node] + 64), 16):
        prefetch(graph.ends, link)
        if len(graph.weights):
            prefetch(graph.weights, link)


@part
def _visit(
    graph: Graph,
    groups: np.ndarray,
    volumes: np.ndarray,
    spare: np.ndarray,
    ring: np.ndarray,
    waits: np.ndarray,
    pulls: Pulls,
    scale: float,
    first: int,
    stop: int,
    tail: int,
) -> int:
    """Visit a stretch of the queue, a ring, and return its new tail.

    ``spare`` is how many members each group may lose.
    """
    starts, stops, ends, weights, strengths = graph
    pull, met = pulls
    for head in range(first, stop):
        node = ring[head % len(ring)]
        prefetch_links(graph, ring[(head + 2) % len(ring)])
        own, waits[node], count = groups[node], False, 0
        if own >= 0 and spare[own] == 0:
            continue
        for link in range(np.uint64(starts[node]), np.uint64(stops[node])):
            other = np.uint32(ends[link])
            if groups[other] >= 0 and other != node:
                met[np.uint64(count)] = group = np.uint32(groups[other])
                count += pull[group] == 0  # a repeat is overwritten, which spares a branch
                pull[group] += weights[link] if len(weights) else 1
        best, most = own, -np.inf
        if own >= 0:
            volumes[own], spare[own] = volumes[own] - strengths[node], spare[own] - 1
            most = pull[own] - scale * strengths[node] * volumes[own] + 1e-9
        for index in range(count):
            group = np.uint32(met[index])
            gain, pull[group] = pull[group] - scale * strengths[node] * volumes[group], 0
            if gain > most:
                best, most = met[index], gain
        if best >= 0:
            groups[node] = best
            volumes[best], spare[best] = volumes[best] + strengths[node], spare[best] + 1
        if best != own:
            count = 0
            for link in range(np.uint64(starts[node]), np.uint64(stops[node])):
                met[np.uint64(count)] = other = np.uint32(ends[link])
                count += (not waits[other]) & (groups[other] != best)
            for index in range(count):
                ring[tail % len(ring)], tail, waits[met[index]] = met[index], tail + 1, True
    return tail
