"""One topic's preference weights, held so that a recipient is drawn in constant time.

A link's weight is what it was given at the start, plus ``increment`` for each interaction on it.
All interactions weigh the same, so a list of them works as a Pólya urn. A uniform pick from the
ends of all interactions draws a user in proportion to the strength gained. A uniform pick from one
user's list of partners draws in proportion to the weight that each of their links has gained. The
baseline weight L0, which every pair has, is never stored.
"""

from typing import NamedTuple

import numpy as np

from wellworn.agents.engine.compiling import inlined, kernel, lean
from wellworn.agents.engine.draws import below

USER = np.dtype([("given", "f8"), ("squares", "f8"), ("urn", "i4"), ("interactions", "i4")])
TALLY = np.dtype(
    [
        ("interactions", "i8"),
        ("urn_space", "i8"),
        ("links", "i8"),
        ("concentration", "f8"),
        ("top_strength", "f8"),
    ]
)
SMALLEST_URN = 4


class Ties(NamedTuple):
    """The undirected starting weights, as a CSR matrix whose rows are sorted by partner."""

    indptr: np.ndarray
    partners: np.ndarray
    weights: np.ndarray


class Layer(NamedTuple):
    """The weights of one topic.

    Attributes:
        keeps: With ``aliases``, Walker's alias table of each row: a uniform pick of a tie is kept
            with this chance, and otherwise goes to its alias.
        running_strength: The running total of the users' given strengths.
        users: For each user, the given strength, the sum of their squared weights, where their urn
            starts in ``urns``, and how many interactions it holds.
        ends: The sender and the recipient of every interaction so far, in turn.
        counts: A hash table of (pair, interactions), with 0 for a free slot.
        tally: One record of totals; ``concentration`` is summed over users.
    """

    indptr: np.ndarray
    partners: np.ndarray
    weights: np.ndarray
    keeps: np.ndarray
    aliases: np.ndarray
    running_strength: np.ndarray
    users: np.ndarray
    urns: np.ndarray
    ends: np.ndarray
    counts: np.ndarray
    tally: np.ndarray
    increment: float
    baseline: float


def new_layer(ties: Ties, room: int, increment: float, baseline: float) -> Layer:
    """A layer that starts from ``ties``, with space for ``room`` interactions."""
    n_users = len(ties.indptr) - 1
    most_links = min(room, n_users * (n_users - 1) // 2)
    layer = Layer(
        indptr=ties.indptr,
        partners=ties.partners,
        weights=ties.weights,
        keeps=np.empty(len(ties.weights)),
        aliases=ties.partners.copy(),
        running_strength=np.empty(n_users),
        users=np.zeros(n_users, USER),
        # Urns move when they double. One of c entries and its old copies take at most 4c places.
        urns=np.empty(2 * room * SMALLEST_URN, np.int32),
        ends=np.empty(2 * room, np.int32),
        counts=np.zeros((most_links * 3 // 2 + 1, 2), np.int64),
        tally=np.zeros(1, TALLY),
        increment=increment,
        baseline=baseline,
    )
    _add_up_ties(layer)
    return layer


def with_links(ties: Ties, ends: np.ndarray) -> Ties:
    """A copy of ``ties`` with 1 more weight between the two users in each row of ``ends``."""
    if not len(ends):
        return ties
    arcs = (ends * np.int64(len(ties.indptr) - 1) + ends[:, ::-1]).ravel()
    arcs.sort()
    return Ties(*_merge(ties.indptr, ties.partners, ties.weights, arcs))


def partners_met(layer: Layer, user: int) -> np.ndarray:
    """The partner in each of a user's interactions."""
    record = layer.users[user]
    return layer.urns[record["urn"] :][: record["interactions"]]


@lean
def clear(layer: Layer) -> None:
    """Undo every interaction of a layer that had no ties to start with."""
    tally = layer.tally[0]
    tally.interactions = tally.urn_space = tally.links = 0
    tally.concentration, tally.top_strength = len(layer.users) / (len(layer.users) - 1), 0.0
    for user in range(len(layer.users)):
        layer.users[user].squares, layer.users[user].interactions = 0.0, 0
    for slot in range(len(layer.counts)):
        layer.counts[slot, 0] = layer.counts[slot, 1] = 0


@inlined
def strength(layer: Layer, user: int) -> float:
    """The weighted degree k, without the baseline."""
    return layer.users[user].given + layer.increment * layer.users[user].interactions


@inlined
def total_strength(layer: Layer) -> float:
    """The sum of all strengths: the denominator of Eqs. 1 to 4."""
    return layer.running_strength[-1] + 2 * layer.increment * layer.tally[0].interactions


@inlined
def concentration(layer: Layer, user: int) -> float:
    """The chance that two picks by a user's own ties fall on the same recipient: Σ p²."""
    others, ties = len(layer.users) - 1, strength(layer, user)
    if ties == 0:
        return 1 / others
    squares = layer.users[user].squares + layer.baseline * (2 * ties + others * layer.baseline)
    return squares / (ties + others * layer.baseline) ** 2


@inlined
def first_above(values: np.ndarray, start: int, stop: int, level: float) -> int:
    """Binary search: the first index in ``start:stop`` whose value tops ``level``, or the last."""
    size = stop - start
    while size > 1:  # arithmetic in place of a branch that could not be predicted
        half = size >> 1
        start += half * (values[np.uint64(start + half - 1)] <= level)
        size -= half
    return start


@inlined
def strengthen(layer: Layer, sender: int, recipient: int) -> None:
    """Add one interaction to the undirected link between two users."""
    tally = layer.tally[0]
    before = _given_weight(layer, sender, recipient)
    before += layer.increment * _count_interaction(layer, sender, recipient)
    tally.links += before == 0
    for side in range(2):
        user, partner = (recipient, sender) if side else (sender, recipient)
        layer.ends[2 * tally.interactions + side] = user
        tally.concentration -= concentration(layer, user)
        _drop_in_urn(layer, user, partner)
        layer.users[user].squares += layer.increment * (2 * before + layer.increment)
        tally.concentration += concentration(layer, user)
        tally.top_strength = max(tally.top_strength, strength(layer, user))
    tally.interactions += 1


@inlined
def _given_weight(layer: Layer, user: int, partner: int) -> float:
    if layer.users[user].given == 0:
        return 0.0
    tie = first_above(layer.partners, layer.indptr[user], layer.indptr[user + 1], partner - 0.5)
    return layer.weights[tie] if layer.partners[tie] == partner else 0.0


@inlined
def _count_interaction(layer: Layer, one: int, other: int) -> int:
    """Count an interaction of two users, and return how many they had before."""
    # The table has more slots than there can be pairs, so the probe ends. No pair's code is 0.
    pair = min(one, other) * len(layer.users) + max(one, other)
    slot = below(pair, 0, len(layer.counts))
    while layer.counts[slot, 0] != pair and layer.counts[slot, 0] != 0:
        slot = slot + 1 if slot + 1 < len(layer.counts) else 0
    layer.counts[slot, 0] = pair
    layer.counts[slot, 1] += 1
    return layer.counts[slot, 1] - 1


@inlined
def _drop_in_urn(layer: Layer, user: int, partner: int) -> None:
    # Urns hold 4, 8, 16, ... entries, so one is full when its count is such a power of two.
    record, tally = layer.users[user], layer.tally[0]
    count = record.interactions
    if count == 0 or (count >= SMALLEST_URN and count & (count - 1) == 0):
        for entry in range(count):
            layer.urns[tally.urn_space + entry] = layer.urns[record.urn + entry]
        record.urn = tally.urn_space
        tally.urn_space += max(2 * count, SMALLEST_URN)
    layer.urns[record.urn + count] = partner
    record.interactions += 1


@kernel
def _add_up_ties(layer: Layer) -> None:
    """Work out the strengths, alias tables and totals of the starting weights."""
    tally, total = layer.tally[0], 0.0
    for user in range(len(layer.users)):
        record = layer.users[user]
        for tie in range(layer.indptr[user], layer.indptr[user + 1]):
            record.given += layer.weights[tie]
            record.squares += layer.weights[tie] ** 2
            tally.links += layer.weights[tie] > 0 and user < layer.partners[tie]
        if record.given > 0:
            _fill_aliases(layer, layer.indptr[user], layer.indptr[user + 1], record.given)
        total += record.given
        layer.running_strength[user] = total
        tally.concentration += concentration(layer, user)
        tally.top_strength = max(tally.top_strength, record.given)


@inlined
def _fill_aliases(layer: Layer, start: int, stop: int, given: float) -> None:
    # Walker's alias table of one row.
    # In units of the mean, each light tie is topped up to 1 from a heavy one. A heavy tie that
    # falls below 1 by giving is topped up from the next, so every tie's total stays its weight.
    mean, heavy = given / (stop - start), start
    for tie in range(start, stop):
        layer.keeps[tie] = layer.weights[tie] / mean
    for tie in range(start, stop):
        light, wanting = tie, layer.weights[tie] < mean
        while wanting and heavy < stop:
            if layer.weights[heavy] >= mean:
                layer.aliases[light] = layer.partners[heavy]
                layer.keeps[heavy] -= 1 - layer.keeps[light]
                light, wanting = heavy, layer.keeps[heavy] < 1
            heavy += wanting


@kernel
def _merge(
    indptr: np.ndarray, partners: np.ndarray, weights: np.ndarray, arcs: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Add 1 to a CSR matrix for each of the sorted ``arcs``, given as user × N + partner."""
    n_users, room = len(indptr) - 1, len(partners) + len(arcs)
    rows, merged, sums = np.zeros(n_users + 1, np.int64), np.empty(room, np.int32), np.zeros(room)
    old = new = size = 0
    for user in range(n_users):
        while True:
            had = partners[old] if old < indptr[user + 1] else n_users
            partner = min(had, arcs[new] - user * n_users) if new < len(arcs) else had
            if partner == n_users:
                break
            size += size == rows[user] or merged[size - 1] != partner
            merged[size - 1] = partner
            sums[size - 1] += weights[old] if partner == had else 1.0
            old, new = old + (partner == had), new + (partner != had)
        rows[user + 1] = size
    return rows, merged[:size], sums[:size]
