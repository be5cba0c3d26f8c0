"""Greedy merging of communities, in a time that hubs do not spoil.

Merging two linked groups gains in proportion to ``ends * links between them - the product of their
volumes``. When a hub grows, all of its gains fall, and bringing them up to date would take time for
each of its neighbours. But among neighbours to which it has equally many links, the smallest is
always the best. So each pair is filed with its larger group, by its number of links, in a heap of
the other's volume. Volumes only grow, so an entry that is out of date promises too much, and is
put right when it comes to the top.

References:
    Clauset, Newman and Moore (2004), *Finding community structure in very large networks*.
"""

from collections import defaultdict
from collections.abc import Callable
from heapq import heappop, heappush
from itertools import pairwise

import numpy as np
from scipy import sparse

REPORTS = 500  # to the progress bar, in each of the two phases


def fast_greedy(linked: sparse.csr_array, advance: Callable[[float], object]) -> np.ndarray:
    """For each node, one that stands for its community. ``advance`` is told the share done."""
    groups, size = _Groups(linked), linked.shape[0]
    stride = size // REPORTS + 1
    for node in range(size):
        for other in groups.links[node]:
            if node < other:
                groups.file(node, other)
        if node % stride == 0:
            advance(0.2 * stride / size)
    heads, merges = np.arange(size), 0
    while groups.queue:
        promised, group = heappop(groups.queue)
        if -promised != groups.promises[group]:
            continue
        gain, other = groups.best_pair(group)
        groups.promises[group] = 0
        groups.promise(group, gain)
        if gain == -promised:
            kept, gone = groups.merge(group, other)
            heads[gone], merges = kept, merges + 1
            if merges % stride == 0:
                advance(0.8 * stride / size)
    while (heads != (above := heads[heads])).any():
        heads = above
    return heads


class _Groups:
    """The groups so far, and a queue of them by the most that a pair filed with each could gain."""

    def __init__(self, linked: sparse.csr_array) -> None:
        nodes = np.arange(linked.shape[0]).astype(object)  # one int object for each node
        rows = (nodes[linked.indices[start:stop]] for start, stop in pairwise(linked.indptr))
        self.links = [dict.fromkeys(row, 1) for row in rows]
        self.volumes, self.ends = [len(row) for row in self.links], linked.nnz
        self.pairs: dict[int, dict[int, list[tuple[int, int]]]] = defaultdict(dict)
        self.promises = [0] * len(nodes)
        self.queue: list[tuple[int, int]] = []

    def file(self, group: int, other: int) -> None:
        """File a pair as it now stands, unless it has nothing to gain."""
        volumes, count = self.volumes, self.links[group][other]
        if volumes[group] < volumes[other]:
            group, other = other, group
        if (gain := self.ends * count - volumes[group] * volumes[other]) > 0:
            heappush(self.pairs[group].setdefault(count, []), (volumes[other], other))
            self.promise(group, gain)

    def promise(self, group: int, gain: int) -> None:
        """Move a group up the queue, if this is more than it has promised."""
        if gain > self.promises[group]:
            self.promises[group] = gain
            heappush(self.queue, (-gain, group))

    def best_pair(self, group: int) -> tuple[int, int]:
        """The most that a pair filed with a group gains, and its other group."""
        most, best, links, pairs = 0, -1, self.links[group], self.pairs[group]
        for count, heap in list(pairs.items()):
            while heap:
                volume, other = heap[0]
                if (gain := self.ends * count - self.volumes[group] * volume) <= 0:
                    heap.clear()
                elif gain <= most:
                    break
                elif links.get(other) != count:  # it is gone, or was filed again
                    heappop(heap)
                elif volume != self.volumes[other]:
                    heappop(heap)
                    self.file(group, other)
                else:
                    most, best = gain, other
            if not heap:
                del pairs[count]
        return most, best

    def merge(self, *pair: int) -> tuple[int, int]:
        """Merge the group with fewer neighbours into the other. Returns the kept and the gone."""
        gone, kept = sorted(pair, key=lambda group: len(self.links[group]))
        moved, links = self.links[gone], self.links[kept]
        del moved[kept], links[gone]
        self.volumes[kept] += self.volumes[gone]
        self.links[gone], self.promises[gone] = {}, 0
        self.pairs.pop(gone, None)
        for other, count in moved.items():
            del self.links[other][gone]
            links[other] = self.links[other][kept] = links.get(other, 0) + count
            self.file(kept, other)
        return kept, gone
