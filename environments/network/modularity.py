"""Groups of high modularity, in time near linear and with no draws.

A graph here is a symmetric sparse matrix. Groups are numbered from 0, and -1 is none.
"""

import numpy as np
from scipy import sparse

from wellworn.agents.engine.compiling import lean, part
from wellworn.environments.network.local_moving import Graph, move, renumbered


def louvain(graph: sparse.csr_array, resolution: float = 1.0) -> np.ndarray:
    """Each node's community (Blondel et al. 2008). A node without links has none."""
    groups = np.where(np.diff(graph.indptr) > 0, np.arange(graph.shape[0], dtype=np.int32), -1)
    level = groups.copy()
    while True:
        move_nodes(graph, level, resolution, may_empty=True)
        level = renumbered(level)
        groups = np.where(groups >= 0, level[groups], -1)
        if level.max() + 1 == graph.shape[0]:
            return groups
        graph = _contract(graph, level)
        level = np.arange(graph.shape[0], dtype=np.int32)


def move_nodes(
    graph: sparse.csr_array, groups: np.ndarray, resolution: float = 1.0, may_empty: bool = False
) -> None:
    """Move single nodes to a neighbour's group, in place, while that raises the modularity.

    The least linked go first. A node that has no group joins one if it can.
    """
    arrays = Graph.of(graph)
    move(arrays, groups, np.argsort(arrays.strengths, kind="stable"), resolution, may_empty)


def absorb_small(
    graph: sparse.csr_array, groups: np.ndarray, share: float, fewest: int
) -> np.ndarray:
    """Merge the smallest group into the one most densely linked to it, or drop it if none is.

    That is repeated until each has ``share`` of the links' ends, or ``fewest`` are left.
    """
    *links, volumes = Graph.of(_contract(graph, groups))
    size = len(volumes)
    heads, last, met, smallest = (np.tile(np.arange(size), times) for times in (1, 1, 1, 2))
    lists = heads, np.full(size, -1), last, met, np.zeros(size)
    _absorb(*links, share * volumes.sum(), fewest, volumes, smallest, *lists)
    return np.where(groups >= 0, renumbered(heads)[groups], -1)


def _contract(graph: sparse.csr_array, groups: np.ndarray) -> sparse.csr_array:
    """The graph of the groups."""
    nodes = np.flatnonzero(groups >= 0).astype(np.int32)
    shape = len(groups), groups.max() + 1
    members = sparse.csr_array((np.ones(len(nodes), np.float32), (nodes, groups[nodes])), shape)
    return members.T.tocsr() @ (graph @ members)


@part
def _absorb(
    starts: np.ndarray,
    stops: np.ndarray,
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
            for link in range(starts[node], stops[node]):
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
