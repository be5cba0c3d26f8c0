"""Users waiting to adopt, by step: a radix queue whose cost ignores the quiet steps between them.

A waiting user is in the bucket named by the highest base-512 digit in which their step differs from
the present one. A user whose step improves is simply put down again: ``due`` has the step that
counts, and the stale entry is dropped when its bucket is emptied. A bucket is a chain of chunks,
each of which begins with the place where the one before it ends.
"""

from typing import NamedTuple

import numpy as np

from wellworn.agents.engine.bit_counts import leading_zeros, trailing_zeros
from wellworn.agents.engine.compiling import lean

BITS = 9  # in a digit
DIGITS = 2**BITS
BUCKETS = 7 * DIGITS  # a step has seven digits
CHUNK = 32
ENTRIES = 4  # for each user, before the stale ones are cleared out


class Agenda(NamedTuple):
    """The arrays of a radix queue."""

    chunks: np.ndarray  # each bucket's first chunk, then those that are handed out in turn
    ends: np.ndarray  # by bucket, where its next entry goes; and last, the next chunk to hand out
    filled: np.ndarray  # a bit for each bucket in use


def empty_agenda(n_users: int) -> Agenda:
    """An empty radix queue for this many users."""
    ends = np.arange(1, (BUCKETS + 1) * CHUNK, CHUNK, dtype=np.uint32)
    chunks = np.empty((BUCKETS + 1 + ENTRIES * n_users // CHUNK) * CHUNK, np.uint32)
    return Agenda(chunks, ends, np.zeros(BUCKETS // 64, np.int64))


@lean
def schedule(agenda: Agenda, user: int, step: int, now: int) -> None:
    """Put a user down for ``step``, which has just become their ``due``."""
    chunks, ends, filled = agenda
    level = np.uint32(63 - leading_zeros((step ^ now) | 1)) // np.uint32(BITS)
    bucket = np.uint32(level * DIGITS + ((step >> (BITS * level)) & (DIGITS - 1)))
    filled[np.uint32(bucket >> 6)] |= 1 << (bucket & 63)
    chunks[ends[bucket]], end = user, ends[bucket] + 1
    if end & (CHUNK - 1) == 0:
        if ends[BUCKETS] > len(chunks):
            return  # no chunk is left, so take_next will put everybody down afresh
        chunks[ends[BUCKETS] - 1], end = end, np.int64(ends[BUCKETS])
        ends[BUCKETS] += CHUNK
    ends[bucket] = end


@lean
def take_next(
    agenda: Agenda, due: np.ndarray, deadlines: np.ndarray, now: int, taken: np.ndarray, count: int
) -> tuple[int, int]:
    """Append the users of the earliest step to ``taken[:count]``; return the step and new count.

    The lowest bucket in use holds the earliest users. Above the last digit, the present moves to
    the start of its range and its users drop to lower levels, at most six times each. Users on
    the move have their ``due`` inverted, so that a second entry of theirs looks stale.
    """
    chunks, ends, filled = agenda
    earliest = now + (count > 0)
    while True:
        if ends[BUCKETS] > len(chunks):
            found = _start_again(agenda, due, deadlines, earliest, taken, count)
        else:
            word = (now & (DIGITS - 1)) >> 6
            while word < len(filled) and filled[np.uint32(word)] == 0:
                word += 1
            if word == len(filled):
                ends[BUCKETS] = BUCKETS * CHUNK + 1
                return now, count
            bucket = 64 * word + trailing_zeros(filled[word])
            filled[word] &= filled[word] - 1
            shift = BITS * (bucket >> BITS)
            now = (((now >> shift) & -DIGITS) | (bucket & (DIGITS - 1))) << shift
            found = _empty(agenda, bucket, due, now, taken, count)
            if bucket < DIGITS and found > count:
                return now, found
        for index in range(count, found):
            user = taken[np.uint32(index)]
            due[user] = ~due[user]
            schedule(agenda, user, due[user], now)


@lean
def _empty(
    agenda: Agenda, bucket: int, due: np.ndarray, now: int, taken: np.ndarray, count: int
) -> int:
    """Append a bucket's users who are still waiting. Storing the others too spares a branch."""
    chunks, ends, _ = agenda
    at, ends[bucket] = np.uint32(ends[bucket] - 1), bucket * CHUNK + 1
    while True:
        if at & (CHUNK - 1) == 0:
            if at == bucket * CHUNK:
                return count
            at = np.uint32(chunks[at] - 1)
        user = taken[np.uint32(count)] = chunks[at]
        waiting = int(due[user] >= now)
        count, at = count + waiting, np.uint32(at - 1)
        if bucket >= DIGITS:
            due[user] ^= -waiting


@lean
def _start_again(
    agenda: Agenda,
    due: np.ndarray,
    deadlines: np.ndarray,
    earliest: int,
    taken: np.ndarray,
    count: int,
) -> int:
    """Drop every entry, and append all who are waiting. The chunks that it frees pay for it."""
    for bucket in range(BUCKETS + 1):
        agenda.ends[bucket] = bucket * CHUNK + 1
    for user in range(len(due)):
        if earliest <= due[user] < deadlines[user]:
            taken[count], due[user] = user, ~due[user]
            count += 1
    return count
