"""How far two hashtags travel the same links: Eqs. 8 and 10 of the preferred-routes paper.

References:
    Mohammadikian, Bigdeli, Askari and Jafari (2025), *Identifying preferred routes of sharing
    information on social networks*, <https://arxiv.org/abs/2512.02483>.
"""

from typing import NamedTuple

import numpy as np

from wellworn.agents.engine.compiling import inlined, kernel

LOW_BITS = 2**32 - 1
MEASURES = ("jaccard", "similarity")


class Footprint(NamedTuple):
    """One hashtag's undirected network of repost counts.

    Attributes:
        users: The positions of the users who have a link, ascending.
        links: Each link once, ascending, as ``lower << 32 | higher`` of its places in ``users``.
        counts: The reposts along each link, in either direction.
    """

    users: np.ndarray
    links: np.ndarray
    counts: np.ndarray


def footprint(
    senders: np.ndarray, receivers: np.ndarray, weights: np.ndarray | None = None
) -> Footprint:
    """Count the reposts along each link, leaving out self-reposts. Users are given by position.

    The footprint of a walk is ``footprint(path[:-1], path[1:])``.
    """
    links = np.minimum(senders, receivers).astype(np.int64) << 32 | np.maximum(senders, receivers)
    if weights is None:
        links.sort()
        return Footprint(*add_up(links, np.ones(len(links))))
    order = np.argsort(links, kind="stable")
    return Footprint(*add_up(links[order], np.asarray(weights, np.float64)[order]))


def overlap(
    first: Footprint, second: Footprint, restrict: bool = True, scale: bool = True
) -> tuple[float, float, int]:
    """The weighted Jaccard index (Eq. 8), mean functional similarity (Eq. 10), and common users.

    The last is the number who have a link in both footprints. ``restrict`` keeps only the links
    among those users, and ``scale`` then gives each network a total weight of 1 (section 3.2.3).
    A measure with nothing to compare is NaN.
    """
    return _compare_footprints(first, second, restrict=restrict, scale=scale)[:3]


def user_similarities(
    first: Footprint, second: Footprint, restrict: bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """The users who have a link in both, and each one's functional similarity (Eq. 10).

    It is NaN for a user whom ``restrict`` leaves with no link.
    """
    users = np.intersect1d(first.users, second.users, assume_unique=True)
    return users, _compare_footprints(first, second, restrict=restrict, scale=True)[3]


def _compare_footprints(
    first: Footprint, second: Footprint, *, restrict: bool, scale: bool
) -> tuple[float, float, int, np.ndarray]:
    """Call the kernel with plain arrays, whose types Numba recognises faster than a tuple's."""
    return compare_links(
        users_a=first.users,
        links_a=first.links,
        counts_a=first.counts,
        users_b=second.users,
        links_b=second.links,
        counts_b=second.counts,
        restrict=restrict,
        scale=scale,
    )


@inlined
def _lower(both: int) -> np.uint32:
    """The first of two indices packed in one integer. Unsigned, it needs no check for negatives."""
    return np.uint32(both >> 32)


@inlined
def _higher(both: int) -> np.uint32:
    return np.uint32(both & LOW_BITS)


@kernel
def add_up(links: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sum the weights of equal links, which are sorted, and number their users from 0.

    It works in place, and keeps the order. Returns the fields of a :class:`Footprint`.
    """
    n_links = highest = previous = 0  # no link is 0, which would join a user to themselves
    total = 0.0
    for row in range(len(links)):
        link, weight = links[row], weights[row]
        if link >> 32 == link & LOW_BITS or weight == 0:
            continue
        n_links += link != previous  # arithmetic in place of a branch that could not be predicted
        total = total * (link == previous) + weight
        links[np.uint64(n_links - 1)], weights[np.uint64(n_links - 1)] = link, total
        highest, previous = max(highest, link & LOW_BITS), link
    place = np.zeros(highest + 1, np.int32)
    for link in links[:n_links]:
        place[_lower(link)] = place[_higher(link)] = 1
    users = np.empty(min(highest + 1, 2 * n_links + 1), np.int32)
    n_users = 0
    for user in range(highest + 1):
        linked = place[user]
        users[n_users], place[user] = user, n_users
        n_users += linked
    for row in range(n_links):
        links[row] = np.int64(place[_lower(links[row])]) << 32 | place[_higher(links[row])]
    return users[:n_users], links[:n_links], weights[:n_links]


@kernel
def compare_links(
    users_a: np.ndarray,
    links_a: np.ndarray,
    counts_a: np.ndarray,
    users_b: np.ndarray,
    links_b: np.ndarray,
    counts_b: np.ndarray,
    restrict: bool,
    scale: bool,
) -> tuple[float, float, int, np.ndarray]:
    """Both measures, the number of common users, and each one's similarity.

    A shared link joins two common users, so only the links among those need merging.
    """
    place_a, place_b, n_common = _common_users(users_a, users_b)
    links_a, counts_a, total_a, squares_a = _induced(links_a, counts_a, place_a, n_common, restrict)
    links_b, counts_b, total_b, squares_b = _induced(links_b, counts_b, place_b, n_common, restrict)
    products = np.zeros(n_common)
    shared_a = shared_b = 0.0
    for rows in _matches(links_a, links_b):
        count_a, count_b, link = (
            counts_a[_lower(rows)],
            counts_b[_higher(rows)],
            links_a[_lower(rows)],
        )
        shared_a += count_a
        shared_b += count_b
        products[_lower(link)] += count_a * count_b
        products[_higher(link)] += count_a * count_b
    jaccard = shared_weight(shared_a, total_a, shared_b, total_b, scale)
    return jaccard, _functional_similarity(products, squares_a, squares_b), n_common, products


@inlined
def shared_weight(
    shared_a: float, total_a: float, shared_b: float, total_b: float, scale: bool
) -> float:
    """Eq. 8: the share of both networks' weight that lies on the links which they share."""
    if total_a == 0 or total_b == 0:
        return np.nan
    if scale:
        return (shared_a / total_a + shared_b / total_b) / 2
    return (shared_a + shared_b) / (total_a + total_b)


@inlined
def _functional_similarity(
    products: np.ndarray, squares_a: np.ndarray, squares_b: np.ndarray
) -> float:
    """Eq. 10: turn each user's inner product into a cosine, in place, and return their mean."""
    total, defined = 0.0, 0.0
    for user in range(len(products)):
        norm = np.sqrt(squares_a[user] * squares_b[user])
        cosine = min(products[user] / norm, 1.0) if norm > 0 else 0.0
        products[user] = cosine if norm > 0 else np.nan
        total += cosine
        defined += norm > 0
    return total / defined


@inlined
def _matches(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Intersect two sorted arrays. Returns each match as its index in the first << 32 | second."""
    rows = np.empty(min(len(first), len(second)), np.int64)
    a = b = found = 0
    while a < len(first) and b < len(second):
        one, other = first[np.uint64(a)], second[np.uint64(b)]
        rows[np.uint64(found)] = a << 32 | b  # always written, and kept only if they match
        found += one == other
        a += one <= other
        b += other <= one
    return rows[:found]


@inlined
def _common_users(users_a: np.ndarray, users_b: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    """For each list, every user's index among the common users, or -1; then how many there are."""
    place_a, place_b = np.full(len(users_a), -1, np.int32), np.full(len(users_b), -1, np.int32)
    common = _matches(users_a, users_b)
    for place, rows in enumerate(common):
        place_a[_lower(rows)] = place_b[_higher(rows)] = place
    return place_a, place_b, len(common)


@kernel
def _induced(
    links: np.ndarray, counts: np.ndarray, place: np.ndarray, n_common: int, restrict: bool
) -> tuple[np.ndarray, np.ndarray, float, np.ndarray]:
    """The subnetwork of the common users: links, counts, total, and each user's sum of squares.

    Without ``restrict``, the total and the squares take in links to other users too.
    Every link is written and only a kept one advances the end, which spares a branch that cannot
    be predicted. The other users, at place -1, fall into a spare last slot.
    """
    kept_links, kept_counts = np.empty_like(links), np.empty_like(counts)
    squares = np.zeros(n_common + 1)
    n_kept, total = 0, 0.0
    for row in range(len(links)):
        lower, higher = np.int64(place[_lower(links[row])]), np.int64(place[_higher(links[row])])
        end = np.uint64(n_kept)
        kept_links[end], kept_counts[end] = lower << 32 | higher, counts[row]
        n_kept += bool((lower | higher) >= 0)
        if not restrict:
            total += counts[row]
            squares[lower] += counts[row] ** 2
            squares[higher] += counts[row] ** 2
    for row in range(n_kept if restrict else 0):
        link, count = kept_links[row], kept_counts[row]
        total += count
        squares[_lower(link)] += count * count
        squares[_higher(link)] += count * count
    return kept_links[:n_kept], kept_counts[:n_kept], total, squares
