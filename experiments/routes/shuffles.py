"""Eq. 8 for every pair of hashtags, in logs whose receivers have been shuffled.

A shuffle leaves each half hashtag's users as they were, so who is common to a pair is worked out
once. One sort then lines up every hashtag's use of each link, and one pass scores all the pairs.
"""

from dataclasses import dataclass

import numpy as np

from wellworn.agents.engine.bit_counts import trailing_zeros
from wellworn.agents.engine.compiling import lean, part
from wellworn.agents.engine.draws import below
from wellworn.agents.rules.overlap import LOW_BITS, shared_weight
from wellworn.environments.errors import MAX_TOP_HASHTAGS, MAX_USERS
from wellworn.experiments.metrics.pairs import Halves

# A step is one mention in 63 bits: its lower user, its higher user, and its cell, which is
# 2 × hashtag + half.
USER_BITS, CELL_BITS = MAX_USERS.bit_length(), (2 * MAX_TOP_HASHTAGS).bit_length()
USER_MASK, CELL_MASK = 2**USER_BITS - 1, 2**CELL_BITS - 1
FEW_HASHTAGS, MANY_MENTIONS = 32, 200_000  # within these, a second kernel repays its compiling
BITS_OF_BYTES = np.arange(256)[:, None] >> np.arange(8) & 1


@dataclass(frozen=True)
class Shuffler:
    """Reposts laid out stratum by stratum, each stratum ending at one of ``ends``.

    Attributes:
        rows: Each mention's repost, as a position in ``senders`` and ``receivers``.
        cells: Each mention's hashtag and half.
        present: By half and user, a bit for each hashtag that they take part in.
    """

    senders: np.ndarray
    receivers: np.ndarray
    ends: np.ndarray
    rows: np.ndarray
    cells: np.ndarray
    present: np.ndarray
    n_hashtags: int

    @classmethod
    def of(cls, halves: Halves, strata: np.ndarray | None = None) -> "Shuffler":
        """Shuffle within each half hashtag on its own, or else within the log's ``strata``."""
        log, n_hashtags = halves.log, len(halves.hashtags)
        parts = [rows for both in zip(halves.early, halves.late, strict=True) for rows in both]
        reposts = np.concatenate(parts)
        cells = np.repeat(np.arange(len(parts), dtype=np.int16), [len(rows) for rows in parts])
        present = np.zeros((2, len(log.ids), -(-n_hashtags // 64)), np.uint64)
        for cell, own in enumerate(parts):
            hashtag, half = divmod(cell, 2)
            for users in (log.senders, log.receivers):
                present[half, users[own], hashtag // 64] |= np.uint64(1 << hashtag % 64)
        if strata is None:
            rows, sizes = np.arange(len(reposts)), np.bincount(cells)
        else:  # a post with several hashtags is one row, and moves as one
            keys, rows = np.unique(strata[reposts] << 32 | reposts, return_inverse=True)
            reposts, sizes = keys & LOW_BITS, np.bincount(keys >> 32)
        ends = np.cumsum(sizes[sizes > 0])
        senders, receivers = log.senders[reposts], log.receivers[reposts]
        return cls(senders, receivers, ends, rows, cells, present, n_hashtags)

    def shuffled(self, key: int) -> np.ndarray:
        """The receivers in the order that ``key`` gives them."""
        shuffled = self.receivers.copy()
        _shuffle(self.senders, shuffled, self.ends, key)
        return shuffled

    def jaccards(self, receivers: np.ndarray) -> np.ndarray:
        """Eq. 8 for each first half (rows) and each other hashtag's second half (columns)."""
        steps, n = np.empty(len(self.rows), np.int64), self.n_hashtags
        _pack(self.senders, receivers, self.rows, self.cells, steps)
        steps.sort()
        if n <= FEW_HASHTAGS and len(steps) >= MANY_MENTIONS:
            by_byte = np.zeros((2, 2 * n, -(-n // 8), 256), np.int32)
            _count_in_bytes(steps, self.present, np.empty(len(steps), np.uint32), *by_byte)
            counts = (by_byte @ BITS_OF_BYTES).reshape(2, 2 * n, -1)
        else:
            counts, used = np.zeros((2, 2 * n, n), np.int64), np.zeros_like(self.present[:, 0])
            _count(steps, self.present, used, *counts)
        _score(*counts, jaccards := np.empty((n, n)))
        return jaccards


@part
def _shuffle(senders: np.ndarray, shuffled: np.ndarray, ends: np.ndarray, key: int) -> None:
    """Fisher–Yates within each stratum, then swaps that undo the self-reposts which it made.

    The log has none, so dropping them would leave the null with fewer reposts of just those
    accounts that are busy in both roles. A swap always exists: since the stratum can be matched
    without self-reposts, a user fills at most one place a row on average, and a row in which they
    fill two leaves another in which they fill none. Mending is slightly uneven, so where much was
    mended, sweeps of random swaps follow: they leave the uniform law alone and draw others to it.
    """
    start, draw = 0, len(senders)
    for end in ends:
        for row in range(start + 1, end):
            other = start + below(key, row, row - start + 1)
            shuffled[row], shuffled[other] = shuffled[other], shuffled[row]
        size, mended = end - start, 0
        for row in range(start, end):
            mended += shuffled[row] == senders[row]
            while shuffled[row] == senders[row]:
                draw += 1
                _swap_if_allowed(senders, shuffled, row, start + below(key, draw, size))
        for _ in range(3 if 200 * mended > size else 0):
            for row in range(start, end):
                draw += 1
                _swap_if_allowed(senders, shuffled, row, start + below(key, draw, size))
        start = end


@lean
def _swap_if_allowed(senders: np.ndarray, receivers: np.ndarray, row: int, other: int) -> None:
    if senders[row] != receivers[other] and senders[other] != receivers[row]:
        receivers[row], receivers[other] = receivers[other], receivers[row]


@part
def _pack(
    senders: np.ndarray,
    receivers: np.ndarray,
    rows: np.ndarray,
    cells: np.ndarray,
    steps: np.ndarray,
) -> None:
    for mention in range(len(rows)):
        sender, receiver = np.int64(senders[rows[mention]]), np.int64(receivers[rows[mention]])
        link = min(sender, receiver) << USER_BITS | max(sender, receiver)
        steps[mention] = link << CELL_BITS | cells[mention]


@part
def _count(
    steps: np.ndarray, present: np.ndarray, used: np.ndarray, totals: np.ndarray, shared: np.ndarray
) -> None:
    """Count the packed mentions, which are sorted so as to come link by link, by cell and hashtag.

    Against a hashtag of the other half, a step counts in its cell's total if both its users take
    part in that hashtag, and as shared if that hashtag also used its link.
    """
    start = 0
    while start < len(steps):
        link, end = steps[start] >> CELL_BITS, start
        while end < len(steps) and steps[end] >> CELL_BITS == link:
            hashtag = (steps[end] & CELL_MASK) >> 1
            used[steps[end] & 1, hashtag >> 6] |= np.uint64(1) << np.uint64(hashtag & 63)
            end += 1
        lower, higher = link >> USER_BITS, link & USER_MASK
        for word in range(present.shape[2]):
            for step in range(start, end):
                cell, other = steps[step] & CELL_MASK, 1 - (steps[step] & 1)
                both = present[other, lower, word] & present[other, higher, word]
                _count_bits(totals, cell, word, both)
                _count_bits(shared, cell, word, used[other, word])
            used[0, word] = used[1, word] = 0
        start = end


@part
def _count_in_bytes(
    steps: np.ndarray, present: np.ndarray, met: np.ndarray, totals: np.ndarray, shared: np.ndarray
) -> None:
    """Likewise by cell, eight hashtags, and which of the eight. It has no branch to mispredict.

    The pass forwards notes in ``met`` the other half's hashtags that have used a step's link so
    far, and the pass back adds the rest. ``used`` has the second half's in its high bits.
    """
    used, last = 0, -1
    for step in range(len(steps)):
        used, last, met[step] = _with_step(steps[step], used, last)
    for back in range(len(steps)):
        place = np.uint64(len(steps) - 1 - back)
        used, last, others = _with_step(steps[place], used, last)
        cell, other = np.uint64(steps[place] & CELL_MASK), np.uint64(~steps[place] & 1)
        lower, higher = np.uint64(last >> USER_BITS), np.uint64(last & USER_MASK)
        both = np.int64(present[other, lower, 0] & present[other, higher, 0])
        others |= met[place]
        for eight in range(totals.shape[1]):
            totals[cell, eight, both >> 8 * eight & 255] += 1
            shared[cell, eight, others >> 8 * eight & 255] += 1


@lean
def _with_step(step: int, used: int, last: int) -> tuple[int, int, int]:
    """What ``used`` becomes, the step's link, and the hashtags in it of the step's other half."""
    link, half, hashtag = step >> CELL_BITS, step & 1, (step & CELL_MASK) >> 1
    used = used * (link == last) | 1 << hashtag + FEW_HASHTAGS * half
    return used, link, used >> FEW_HASHTAGS * (1 - half) & 2**FEW_HASHTAGS - 1


@part
def _score(totals: np.ndarray, shared: np.ndarray, jaccards: np.ndarray) -> None:
    """Every pair's Jaccard index, from those counts."""
    for a in range(len(jaccards)):
        for b in range(len(jaccards)):
            early, late = (2 * a, b), (2 * b + 1, a)
            jaccard = shared_weight(shared[early], totals[early], shared[late], totals[late], True)
            jaccards[a, b] = jaccard if a != b else np.nan


@lean
def _count_bits(counts: np.ndarray, cell: int, word: int, bits: np.uint64) -> None:
    while bits:
        counts[cell, 64 * word + int(trailing_zeros(bits))] += 1
        bits &= bits - np.uint64(1)
