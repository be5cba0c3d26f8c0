"""K-shells in Numba, for large networks."""

import numpy as np
from scipy import sparse

from wellworn.agents.engine.compiling import part


def coreness(linked: sparse.csr_array) -> np.ndarray:
    """Each node's shell in the graph of a symmetric matrix's entries."""
    starts, ends = linked.indptr.astype(np.int64), linked.indices.astype(np.int32, copy=False)
    degree = np.diff(starts).astype(np.int32)
    left, stack = np.arange(len(degree)), np.empty(len(degree) + 1, np.int32)
    while len(left):
        shell = degree[left].min().item()
        count = len(peeled := left[degree[left] == shell])
        stack[:count] = peeled
        _peel(starts, ends, degree, shell, stack, count)
        left = left[degree[left] > shell]
    return degree.astype(int)


@part
def _peel(
    starts: np.ndarray,
    ends: np.ndarray,
    degree: np.ndarray,
    shell: int,
    stack: np.ndarray,
    count: int,
) -> None:
    """Remove the stacked nodes, and all whose degree then falls to ``shell``, where it stays.

    A node outlasts no more shells than it has links, so looking at all who are left for each shell
    takes linear time in all.
    """
    while count:
        count -= 1
        node = stack[count]
        for link in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
            stack[np.uint64(count)] = other = np.uint32(ends[link])
            count += degree[other] == shell + 1  # any other is overwritten, which spares a branch
            degree[other] -= degree[other] > shell
