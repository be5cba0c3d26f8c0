"""A network's structure: k-shells, the core, communities and the five edge classes."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from wellworn.environments.memory import must_fit
from wellworn.environments.network.fast_greedy import fast_greedy
from wellworn.environments.network.igraph_random import seeded_igraph
from wellworn.environments.progress import progress

EDGE_CLASSES = ("cc", "cp", "pp0", "pp1", "pc")
COMMUNITY_METHODS = ("leiden", "fast-greedy")
CORE_SHARE = 10  # one user in ten
LARGE = 1_000_000  # users and links together, past which Numba repays its compiling at once
GREEDY_WORK = 10**10  # about a second of igraph's fast greedy
ARCS_AT_ONCE = 2**16

# By the sender's place and the receiver's (periphery, core), then by whether they are together.
_CLASSES = np.array([3, 2, 4, 4, 1, 1, 0, 0], np.uint8)


class SimpleGraph:
    """The undirected, unweighted links that structure is measured on.

    igraph measures a small network, so that nothing has to be compiled. It cannot be interrupted
    or show progress, so a large one is left to our own code.

    Attributes:
        linked: A symmetric matrix of the links.
    """

    def __init__(self, indptr: np.ndarray, receivers: np.ndarray, directed: bool) -> None:
        self.size = len(indptr) - 1
        arcs = np.ones(len(receivers), bool), receivers, indptr.astype(np.int32)
        linked = sparse.csr_array(arcs, (self.size, self.size))
        self.linked = linked + linked.T if directed else linked
        self.degree = np.diff(self.linked.indptr).astype(int)
        self._is_large = self.size + self.linked.nnz // 2 > LARGE

    @cached_property
    def _igraph(self) -> Any:
        import igraph

        graph = igraph.Graph(n=self.size)
        graph.add_edges(np.column_stack(sparse.triu(self.linked).coords))
        return graph

    def coreness(self) -> np.ndarray:
        """Each user's k-shell."""
        if not self._is_large:
            return np.array(self._igraph.coreness())
        from wellworn.environments.network.shells import coreness

        return coreness(self.linked)

    def communities(self, method: str) -> np.ndarray:
        """Each user's community, numbered from the largest. Both methods maximise modularity."""
        if not self.linked.nnz:
            return np.arange(self.size)
        per_user, per_arc = (100, 8) if method == "leiden" else (400, 70)
        must_fit(f"labelling {self.size:,} users", per_user * self.size + per_arc * self.linked.nnz)
        with progress("Finding communities", 1) as advance:
            found = np.asarray((self._leiden if method == "leiden" else self._greedy)(advance))
        by_size = np.argsort(-np.bincount(found), kind="stable")
        return np.argsort(by_size)[found]

    def _leiden(self, advance: Any) -> Any:
        if self._is_large:
            from wellworn.environments.network.leiden import leiden
            from wellworn.environments.network.local_moving import Graph

            return leiden(Graph.of(self.linked), 0, advance=advance)
        with seeded_igraph(0):
            return self._igraph.community_leiden(objective_function="modularity").membership

    def _greedy(self, advance: Any) -> Any:
        """The time of igraph grows with the cube of a hub's links, and with users times links."""
        if (self.degree**3.0).sum() + 5.0 * self.size * self.linked.nnz > GREEDY_WORK:
            return fast_greedy(self.linked, advance)
        return self._igraph.community_fastgreedy().as_clustering().membership

    def modularity(self, community: np.ndarray) -> float:
        """The share of links inside communities, less the share that chance would put there."""
        if not (arcs := self.linked.nnz):
            return float("nan")
        own, others = np.repeat(community, self.degree), self.linked.indices
        inside = sum(np.count_nonzero(own[at] == community[others[at]]) for at in _slices(arcs))
        return float(inside / arcs - np.sum((np.bincount(community, self.degree) / arcs) ** 2))


def pick_core(coreness: np.ndarray, degree: np.ndarray) -> np.ndarray:
    """The top tenth by coreness, rounded up. Ties go to the higher degree, then the lower id."""
    is_core = np.zeros(len(coreness), bool)
    is_core[np.lexsort((-degree, -coreness))[: -(-len(coreness) // CORE_SHARE)]] = True
    return is_core


def classify(
    senders: np.ndarray, receivers: np.ndarray, is_core: np.ndarray, community: np.ndarray
) -> np.ndarray:
    """The class of each sender-to-receiver direction, as a position in ``EDGE_CLASSES``."""
    classes, core = np.empty(len(senders), np.uint8), is_core.astype(np.uint8)
    for at in _slices(len(senders)):
        one, other = senders[at].astype(np.intp), receivers[at].astype(np.intp)
        together = community[one] == community[other]
        classes[at] = _CLASSES[4 * core[one] + 2 * core[other] + together]
    return classes


def _slices(arcs: int) -> list[slice]:
    """Stretches of the arcs, so that what is worked out on the way stays in the cache."""
    return [slice(start, start + ARCS_AT_ONCE) for start in range(0, arcs, ARCS_AT_ONCE)]
