"""Listing the pairs of accounts that co-share, at a cost that is linear in the size of the log."""

import numpy as np

from wellworn.agents.engine.compiling import kernel, lean, part
from wellworn.experiments.stories.coordination.activity import Activity, expected_from_activity
from wellworn.experiments.stories.coordination.shares import Shares


@lean
def _meet(shares: Shares, one: int, reach: int, counts: np.ndarray, met: np.ndarray) -> int:
    """Count ``one``'s co-shares with each busier account, up to ``reach`` rows from its own.

    Adds to ``counts``, lists those accounts in ``met``, and returns how many they are.
    """
    starts, n_met = shares.starts, 0
    own = starts[one + 1] - starts[one]
    for place in range(starts[one], starts[one + 1]):
        row = shares.timeline[place]
        for near in range(
            max(shares.lows[row], row - reach), min(shares.highs[row], row + reach + 1)
        ):
            other = shares.users[near]
            if starts[other + 1] - starts[other] + (other > one) > own:
                met[n_met] = other
                n_met += counts[other] == 0
                counts[other] += 1
    return n_met


def all_pairs(shares: Shares, co_shares: int) -> np.ndarray:
    """A row for every pair: the quieter account, the busier one, and the things co-shared."""
    pairs, room = np.empty((co_shares, 3), np.int32), np.zeros((2, len(shares.starts)), np.int32)
    return pairs[: _list_all(shares, *room, pairs)]


@part
def _list_all(shares: Shares, counts: np.ndarray, met: np.ndarray, pairs: np.ndarray) -> int:
    n_pairs = 0
    for one in range(len(shares.starts) - 1):
        for index in range(_meet(shares, one, len(shares.users), counts, met)):
            other = met[index]
            pairs[n_pairs, 0], pairs[n_pairs, 1], pairs[n_pairs, 2] = one, other, counts[other]
            n_pairs, counts[other] = n_pairs + 1, 0
    return n_pairs


@kernel
def likeliest_pairs(
    shares: Shares, activity: Activity, accounts: np.ndarray, reach: int, partners: int
) -> np.ndarray:
    """For each of ``accounts``, the ``partners`` busier ones that most exceed their activity.

    A partner must be within ``reach`` rows on two things. So a viral post costs ``reach`` a share,
    and a group larger than that is still joined up, through those that happen to be adjacent.
    """
    n_users, n_pairs = len(shares.starts) - 1, 0
    counts, met = np.zeros(n_users, np.int32), np.empty(n_users + 1, np.int32)
    pairs, surprise = np.empty((len(accounts) * partners, 2), np.int32), np.empty(n_users)
    for one in accounts:
        n_kept = 0
        for index in range(_meet(shares, one, reach, counts, met)):
            other = met[index]
            count, counts[other] = counts[other], 0
            if count > 1:
                ratio = count / expected_from_activity(activity, one, other)
                surprise[n_kept] = count * (np.log(ratio) - 1 + 1 / ratio) if ratio > 1 else 0
                met[n_kept], n_kept = other, n_kept + 1
        for _ in range(min(partners, n_kept)):
            best = surprise[:n_kept].argmax()
            pairs[n_pairs, 0], pairs[n_pairs, 1] = one, met[best]
            n_pairs, surprise[best] = n_pairs + 1, -1
    return pairs[:n_pairs]
