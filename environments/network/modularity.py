"""Groups of high modularity, in time near linear and with no draws.

A graph here is a symmetric sparse matrix. Groups are numbered from 0, and -1 is none.
"""

import numpy as np
from scipy import sparse

from wellworn.agents.engine.compiling import lean, part

MOST_VISITS = 8  # to a node, on average, in one round of moves


def louvain(graph: sparse.csr_array, resolution: float = 1.0) -> np.ndarray:
    """Each node's community (Blondel et al. 2008). A node without links has none."""
    groups = np.where(np.diff(graph.indptr) > 0, np.arange(graph.shape[0], dtype=np.int32), -1)
    level = groups.copy()
    while True:
        move_nodes(graph, level, resolution, may_empty=True)
        level = _renumbered(level)
        groups = np.where(groups >= 0, level[groups], -1)
        if level.max() + 1 == graph.shape[0]:
            return groups
        graph = _contract(graph, level)
        level = np.arange(graph.shape[0], dtype=np.int32)


def move_nodes(
    graph: sparse.csr_array, groups: np.ndarray, resolution: float = 1.0, may_empty: bool = False
) -> None:
    """Move single nodes to a neighbour's group, in place, while that raises the modularity.

    A node that has no group joins one if it can.
    """
    strengths, placed, size = _strengths(graph), groups >= 0, len(groups)
    volumes = np.bincount(groups[placed], strengths[placed]).astype(float)
    scale, ring = resolution / (strengths.sum() or 1), np.argsort(strengths, kind="stable")
    tallies = strengths, volumes, np.bincount(groups[placed])
    room = ring, np.ones(size, bool), np.zeros(size), np.empty(size, np.int32)
    _move(*_arrays(graph), groups, scale, may_empty, *tallies, *room)


def absorb_small(
    graph: sparse.csr_array, groups: np.ndarray, share: float, fewest: int
) -> np.ndarray:
    """Merge the smallest group into the one most densely linked to it, or drop it if none is.

    That is repeated until each has ``share`` of the links' ends, or ``fewest`` are left.
    """
    graph = _contract(graph, groups)
    volumes, size = _strengths(graph), graph.shape[0]
    heads, last, met, smallest = (np.tile(np.arange(size), times) for times in (1, 1, 1, 2))
    lists = heads, np.full(size, -1), last, met, np.zeros(size)
    _absorb(*_arrays(graph), share * volumes.sum(), fewest, volumes, smallest, *lists)
    return np.where(groups >= 0, _renumbered(heads)[groups], -1)


def _arrays(graph: sparse.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return graph.indptr.astype(np.int64), graph.indices.astype(np.int32, copy=False), graph.data


def _renumbered(groups: np.ndarray) -> np.ndarray:
    used = np.bincount(groups + 1)[1:] > 0
    return np.r_[used.cumsum() - 1, -1].astype(np.int32)[groups]


def _contract(graph: sparse.csr_array, groups: np.ndarray) -> sparse.csr_array:
    """The graph of the groups."""
    nodes = np.flatnonzero(groups >= 0).astype(np.int32)
    shape = len(groups), groups.max() + 1
    members = sparse.csr_array((np.ones(len(nodes), np.float32), (nodes, groups[nodes])), shape)
    return members.T.tocsr() @ (graph @ members)


def _strengths(graph: sparse.csr_array) -> np.ndarray:
    return graph @ np.ones(graph.shape[1])


@part
def _move(
    starts: np.ndarray,
    ends: np.ndarray,
    weights: np.ndarray,
    groups: np.ndarray,
    scale: float,
    may_empty: bool,
    strengths: np.ndarray,
    volumes: np.ndarray,
    members: np.ndarray,
    ring: np.ndarray,
    waits: np.ndarray,
    pull: np.ndarray,
    met: np.ndarray,
) -> None:
    """Nodes wait in a ring, the least linked first, and rejoin it when a neighbour leaves them."""
    head, tail, size = 0, len(groups), len(groups)
    while head < min(tail, MOST_VISITS * size):
        node, head = ring[head % size], head + 1
        own, waits[node], count = groups[node], False, 0
        if own >= 0 and not may_empty and members[own] == 1:
            continue
        for link in range(starts[node], starts[node + 1]):
            group = groups[ends[link]]
            if group >= 0 and ends[link] != node:
                if pull[group] == 0:
                    met[count], count = group, count + 1
                pull[group] += weights[link]
        best, most = own, -np.inf
        if own >= 0:
            volumes[own], members[own] = volumes[own] - strengths[node], members[own] - 1
            most = pull[own] - scale * strengths[node] * volumes[own] + 1e-9
        for index in range(count):
            group = met[index]
            gain, pull[group] = pull[group] - scale * strengths[node] * volumes[group], 0
            if gain > most:
                best, most = group, gain
        if best >= 0:
            groups[node] = best
            volumes[best], members[best] = volumes[best] + strengths[node], members[best] + 1
        if best != own:
            for link in range(starts[node], starts[node + 1]):
                other = ends[link]
                if not waits[other] and groups[other] != best:
                    ring[tail % size], tail, waits[other] = other, tail + 1, True


@part
def _absorb(
    starts: np.ndarray,
    ends: np.ndarray,
    weights: np.ndarray,
    least: float,
    fewest: int,
    volumes: np.ndarray,
    smallest: np.ndarray,
    heads: np.ndarray,
    following: np.ndarray,
    last: np.ndarray,
    met: np.ndarray,
    pull: np.ndarray,
) -> None:
    """Find the ``heads`` that stand for the groups. A link is read again only once its doubles.

    ``smallest`` is a tournament tree with the nodes as its leaves. A group is a linked list.
    """
    left = size = len(volumes)
    for node in range(size):
        _replay(smallest, volumes, node)
    while left > fewest and volumes[smallest[1]] < least:
        node = small = smallest[1]
        count = 0
        while node >= 0:
            for link in range(starts[node], starts[node + 1]):
                if pull[heads[ends[link]]] == 0:
                    met[count], count = heads[ends[link]], count + 1
                pull[heads[ends[link]]] += weights[link]
            node = following[node]
        best, densest, left, node = -1, 0.0, left - 1, small
        for index in range(count):
            other = met[index]
            if other != small and pull[other] / volumes[other] > densest:
                best, densest = other, pull[other] / volumes[other]
            pull[other] = 0
        while node >= 0:
            heads[node], node = best, following[node]
        if best >= 0:
            following[last[best]], last[best] = small, last[small]
            volumes[best] += volumes[small]
            _replay(smallest, volumes, best)
        volumes[small] = np.inf
        _replay(smallest, volumes, small)


@lean
def _replay(smallest: np.ndarray, volumes: np.ndarray, node: int) -> None:
    """Play a node's matches again, up to the final. The lower number wins a tie."""
    place = (len(volumes) + node) >> 1
    while place:
        one, other = smallest[2 * place], smallest[2 * place + 1]
        wins = volumes[one] < volumes[other] or (volumes[one] == volumes[other] and one < other)
        smallest[place], place = one if wins else other, place >> 1
