"""The links that carry repeated reposts, and which of them carry more than chance allows."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from scipy.special import gammainc

from wellworn.agents.engine.compiling import part
from wellworn.agents.rules.overlap import LOW_BITS
from wellworn.agents.rules.preferences import first_above
from wellworn.environments.reposts import Reposts, noun_of
from wellworn.experiments.routes.strata import can_move

ERROR_RATE = 0.05
HASHTAGS_NAMED = 5
LINKS_AT_ONCE = 100_000


def directed_links(senders: np.ndarray, receivers: np.ndarray) -> np.ndarray:
    """One number for each sender-to-receiver link, which sorts by sender."""
    return senders.astype(np.int64) << 32 | receivers


def rank_routes(log: Reposts, strata: np.ndarray, *, tested: bool) -> pd.DataFrame:
    """Every sender-to-receiver link used more than once, from the busiest down.

    The strict null cannot move a repost whose stratum has one sender or one receiver. Those
    reposts are the same in every shuffle, so a link is tested on its ``movable`` reposts alone.
    Unless ``tested``, no link has a p-value and none is significant.
    """
    links, link_of, reposts = np.unique(
        directed_links(log.senders, log.receivers), return_inverse=True, return_counts=True
    )
    repeated = reposts > 1
    senders, receivers = links[repeated] >> 32, links[repeated] & LOW_BITS
    movable = can_move(log, strata)
    fixed = np.bincount(link_of[~movable], minlength=len(links))[repeated]
    reposts = reposts[repeated]
    anyhow = _expected(log.senders, log.receivers, np.zeros_like(strata), senders, receivers)
    free = log.senders[movable], log.receivers[movable], strata[movable]
    expected = _expected(*free, senders, receivers)
    p_value, q_value = _significance(reposts - fixed, expected, movable.sum())
    if not tested:
        p_value = q_value = np.full(len(reposts), np.nan)
    route_of = np.where(repeated, np.cumsum(repeated) - 1, -1)[link_of]
    n_hashtags, hashtags = _hashtags_carried(log, route_of, len(reposts))
    table = pd.DataFrame(
        {
            "sender": log.ids[senders],
            "receiver": log.ids[receivers],
            "reposts": reposts,
            "n_hashtags": n_hashtags,
            "hashtags": hashtags,
            "expected": anyhow,
            "strict_expected": fixed + expected,
            "movable": reposts - fixed,
            "movable_expected": expected,
            "p_value": p_value,
            "q_value": q_value,
            "significant": q_value <= ERROR_RATE,
        }
    )
    return table.take(np.lexsort((p_value, -reposts))).reset_index(drop=True)


def _significance(
    reposts: np.ndarray, expected: np.ndarray, total: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each link's p-value, and its q-value among all the links that could have been used.

    A shuffled count is a sum of hypergeometric counts, so past its mean plus one the Poisson tail
    bounds its own. Correcting only for the links that were used would pass nearly all of them:
    each is unlikely, but something had to happen. So the Benjamini–Hochberg family is every pair
    of users, each weighted by its share of the expected reposts, which no shuffle changes.
    """
    p_value, weighted = np.ones(len(reposts)), np.full(len(reposts), np.inf)
    high = reposts >= expected + 1
    p_value[high] = gammainc(reposts[high], expected[high])
    weighted[high] = p_value[high] * total / expected[high]
    order = np.argsort(weighted)
    q_value = np.empty(len(reposts))
    per_discovery = weighted[order] / np.arange(1, len(order) + 1)
    q_value[order] = np.minimum.accumulate(per_discovery[::-1])[::-1]
    return p_value, q_value.clip(p_value, 1)


def _expected(
    senders: np.ndarray,
    receivers: np.ndarray,
    strata: np.ndarray,
    link_senders: np.ndarray,
    link_receivers: np.ndarray,
) -> np.ndarray:
    """The mean count of each link when receivers are shuffled within strata."""
    expected = np.zeros(len(link_senders))
    if not len(strata) or not len(expected):
        return expected
    n_users = 1 + max(users.max() for users in (senders, receivers, link_senders, link_receivers))
    roles = np.repeat([1, 1j], len(strata))  # both counts in one matrix, to share its layout
    places = np.tile(strata, 2), np.r_[senders, receivers]
    activity = sparse.csr_array((roles, places), (strata.max() + 1, n_users))
    _set_factors(activity.indptr.astype(np.int64), activity.data.copy(), activity.data)
    by_user = activity.T.tocsr()
    arrays = by_user.indptr.astype(np.int64), by_user.indices.astype(np.int64), by_user.data
    for start in range(0, len(expected), LINKS_AT_ONCE):
        some = slice(start, start + LINKS_AT_ONCE)
        _add_products(*arrays, link_senders[some], link_receivers[some], expected[some])
    return expected


@part
def _set_factors(indptr: np.ndarray, activity: np.ndarray, factors: np.ndarray) -> None:
    """Turn each user's reposts sent (real part) and received (imaginary) into two factors.

    A sender's factor times a receiver's is their expected count. That would be sent × received /
    total if users could repost themselves; proportional fitting restores every user's totals once
    those cells are empty. The ``factors`` start as a copy of ``activity``.
    """
    for stratum in range(len(indptr) - 1):
        users = range(indptr[stratum], indptr[stratum + 1])
        receiving = 0.0
        for user in users:
            receiving += factors[user].imag
        for _ in range(200):
            sending = 0.0
            for user in users:
                sent, factor = activity[user].real, factors[user].imag
                factors[user] = complex(sent / (receiving - factor) if sent else 0.0, factor)
                sending += factors[user].real
            receiving = change = 0.0
            for user in users:
                received, factor = activity[user].imag, factors[user].real
                fitted = received / (sending - factor) if received else 0.0
                change += abs(fitted - factors[user].imag)
                factors[user] = complex(factor, fitted)
                receiving += fitted
            if change < 1e-6 * receiving:
                break


@part
def _add_products(
    indptr: np.ndarray,
    strata: np.ndarray,
    factors: np.ndarray,
    senders: np.ndarray,
    receivers: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add up each link's expected count over the strata that hold both its users.

    The one in fewer strata is looked up in the other's sorted list, so a hub costs only its log.
    """
    for link in range(len(senders)):
        few, many = senders[link], receivers[link]
        if indptr[few + 1] - indptr[few] > indptr[many + 1] - indptr[many]:
            few, many = many, few
        low = indptr[many]
        for own in range(indptr[few], indptr[few + 1]):
            low = first_above(strata, low, indptr[many + 1], strata[own] - 1)
            if strata[low] == strata[own]:
                sender, receiver = (own, low) if few == senders[link] else (low, own)
                sums[link] += factors[sender].real * factors[receiver].imag


def _hashtags_carried(
    log: Reposts, route_of: np.ndarray, n_routes: int
) -> tuple[np.ndarray, pd.Series]:
    """How many hashtags each route carried, and the names of those that it carried most."""
    routes = route_of[log.mention_repost]
    keys, uses = np.unique((routes << 32 | log.mention_hashtag)[routes >= 0], return_counts=True)
    keys = keys[np.lexsort((-uses, keys >> 32))]
    counts = np.bincount(keys >> 32, minlength=n_routes)
    names = pa.array(log.hashtags.astype("str").tolist(), pa.large_string()).take(keys & LOW_BITS)
    lists = pa.LargeListArray.from_arrays(np.r_[0, np.cumsum(counts)], names)
    space = pa.scalar(noun_of(log.hashtags).separator, pa.large_string())
    return counts, pc.binary_join(pc.list_slice(lists, 0, HASHTAGS_NAMED), space).to_pandas()
