"""Turning a list of links into a network's sorted arcs."""

from typing import Any

import numpy as np
from scipy import sparse

from wellworn.environments.errors import InputError


def gather_arcs(
    start: np.ndarray, end: np.ndarray, weights: Any, n: int, directed: bool
) -> tuple[sparse.csr_array, bool, tuple[str, ...]]:
    """The arcs among ``n`` users, whether opposite links were added up, and notes for a person."""
    if len(start) != len(end):
        raise InputError(f"there are {len(start):,} senders for {len(end):,} receivers")
    weight = None if weights is None else _checked_weights(weights, len(start))
    if own := np.count_nonzero(start == end):
        keep = start != end
        start, end, weight = start[keep], end[keep], None if weight is None else weight[keep]
    arcs = _counted(start, end, n) if weight is None else _summed(start, end, weight, n)
    counts = {"self-links dropped": own, "repeated links added up": len(start) - arcs.nnz}
    merged = 0
    if not directed and is_symmetric(arcs):
        counts["links listed both ways, taken once"] = arcs.nnz // 2
    elif not directed:
        one_way, arcs = arcs.nnz, _both_ways(arcs)
        counts["opposite links added up"] = merged = one_way - arcs.nnz // 2
    notes = tuple(f"{what}: {count:,}" for what, count in counts.items() if count)
    return arcs, merged > 0, notes


def _counted(start: np.ndarray, end: np.ndarray, n: int) -> sparse.csr_array:
    """Links without weights are sorted as one number each, whose memory then holds the weights."""
    pairs = start.astype(np.int64)
    pairs <<= 32
    pairs |= end
    pairs.sort()
    indptr = pairs.searchsorted(np.arange(n + 1) << 32).astype(np.int32)
    ends, ones = pairs.astype(np.int32), pairs.view(float)
    ones[:] = 1
    arcs = sparse.csr_array((ones, ends, indptr), (n, n))
    arcs.sum_duplicates()
    return arcs


def _summed(start: np.ndarray, end: np.ndarray, weight: np.ndarray, n: int) -> sparse.csr_array:
    arcs = sparse.csr_array((weight, (start, end)), (n, n))
    if arcs.nnz < len(weight) - 1 and (weight % 1).any():
        order = np.lexsort((weight, end, start))  # a sum of fractions depends on their order
        arcs = sparse.csr_array((weight[order], (start[order], end[order])), (n, n))
    return arcs


def _both_ways(arcs: sparse.csr_array) -> sparse.csr_array:
    if not arcs.data.all():  # a sparse sum drops zeros, and a link of weight 0 is still a link
        arcs.data = arcs.data + 1j
    both = arcs + arcs.T
    both.data = np.ascontiguousarray(both.data.real)
    return both


def is_symmetric(arcs: sparse.csr_array) -> bool:
    """Whether every arc has its opposite, at the same weight."""
    if not np.array_equal(np.bincount(arcs.indices, minlength=arcs.shape[0]), np.diff(arcs.indptr)):
        return False
    mirror = arcs.T.tocsr()
    parts = ("indptr", "indices", "data")
    return all(np.array_equal(getattr(arcs, part), getattr(mirror, part)) for part in parts)


def _checked_weights(weights: Any, count: int) -> np.ndarray:
    try:
        weight = np.asarray(weights, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"weights must be numbers: {error}") from None
    if weight.shape != (count,):
        raise InputError(f"there are {weight.size:,} weights for {count:,} links")
    if (wrong := weight[~np.isfinite(weight) | (weight < 0)]).size:
        raise InputError(f"weights must be finite and not negative, but one is {wrong[0]}")
    return weight
