"""Users' habits, counted in a log's past, as the kinds of audience that a spread can weigh."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from wellworn.agents.rules.audiences import Audiences
from wellworn.environments.camps import find_camps
from wellworn.environments.first_adoptions import FirstAdoptions
from wellworn.environments.settings.learned_spread import CROWD, OUTSIDE, ROUTE

# The exponents. With the last, hardly anyone but a story's first adopter counts.
CROWDING = np.array([0.0, 0.5, 1.0, 3.0])
LATELY, JUST_NOW = 8, 64  # half-lives in the length of the past
TIMELY = ("lately active", "just active", "newcomers")  # the crowds that change with the date
SHRINKING = 2  # stories added to a sender's own, in which nobody followed them
MOST_LAG, MOST_PAIRS = 16, 3_000_000
MOST_STORIES = 128  # of one user's, the latest, whose other members count as their circle


class Kind(NamedTuple):
    """One kind of audience, and how many of the exponents it is tried with."""

    name: str
    way: str
    exponents: int
    speakers: Any  # a matrix of speakers by audiences
    members: Any  # and one of audiences by members


def join(kinds: list[Kind]) -> Audiences:
    """All the kinds' audiences that have both a speaker and a member, in order of kind."""
    speakers, members, codes = [], [], []
    for code, kind in enumerate(kinds):
        own = _by_row(kind.speakers.T), _by_row(kind.members)
        kept = (np.diff(own[0].indptr) > 0) & (np.diff(own[1].indptr) > 0)
        speakers.append(own[0] if kept.all() else own[0][kept])
        members.append(own[1] if kept.all() else own[1][kept])
        codes.append(np.full(np.count_nonzero(kept), code, np.int32))
    arrays = []
    for side in (_stacked(speakers).tocsc(), _stacked(members)):
        indices = side.indices.astype(np.int32, copy=False)
        arrays += [side.indptr.astype(np.int64), indices, side.data]
    return Audiences(*arrays, np.concatenate(codes))  # type: ignore[call-arg]


def _stacked(matrices: list[sparse.csr_array]) -> sparse.csr_array:
    """One above another, with narrow indices. It empties the list, to free them."""
    starts = np.concatenate([[0], *(np.diff(each.indptr) for each in matrices)]).cumsum()
    columns = np.concatenate([each.indices for each in matrices], dtype=np.int32)
    values, width = np.concatenate([each.data for each in matrices]), matrices[0].shape[1]
    matrices.clear()
    starts = starts.astype(np.int32) if len(values) < 2**31 else starts
    return sparse.csr_array((values, columns, starts), (len(starts) - 1, width))


def _by_row(matrix: Any) -> sparse.csr_array:
    """A sparse matrix, or a dense one of one row, with sorted columns and no stored zero."""
    if not sparse.issparse(matrix):
        columns = np.flatnonzero(matrix[0] != 0)
        places = columns.astype(np.int32), np.array([0, len(columns)], np.int32)
        return sparse.csr_array((matrix[0][columns], *places), matrix.shape)
    matrix = matrix.tocsr()
    matrix.sort_indices()
    matrix.eliminate_zeros()
    return matrix


class Habits:
    """What the rows of ``past`` show of each user, by their position in ``past.ids``.

    Args:
        past: The log so far.
        now: The time, from which recency is judged.
        listed: By user, whether they are known without having adopted anything.
        camps: Each user's; or how many to find, which None leaves to the log.

    Attributes:
        known: Whether a user is listed or has adopted. The others are newcomers.
        activity: How many stories each has adopted.
        influence: How often each is reposted, for a story, as a multiple of the usual adopter.
        reposts: By sender and receiver, in how many stories the one was the other's parent.
    """

    def __init__(self, past: FirstAdoptions, now: int, listed: np.ndarray, camps: Any):
        self.past, self.n = past, len(past.ids)
        self.activity = np.bincount(past.users, minlength=self.n)
        self.known, self._listed = listed | (self.activity > 0), listed
        self._ages = (now - past.times) / max(now - past.times.min(initial=now), 1)
        if not isinstance(camps, np.ndarray):
            camps = find_camps(past, camps) if len(past.users) else np.full(self.n, -1)
        self.camps = camps
        children = np.flatnonzero(past.parents >= 0)
        parents = past.bounds[past.stories[children]] + past.parents[children]
        self.reposts = self.pairs(parents, children, np.ones(len(children)))
        each = self.reposts.sum(axis=1) / (self.activity + 1)
        self.influence = each * len(past.users) / max(each @ self.activity, 1e-300)

    def pairs(self, senders: np.ndarray, receivers: np.ndarray, worth: np.ndarray) -> Any:
        """A matrix by user of these pairs of rows, with a last column for newcomers."""
        ends = self.past.users[senders], self.past.users[receivers]
        return sparse.csr_array((worth, ends), (self.n, self.n + 1))

    def kinds(self, followers: np.ndarray | None = None) -> list[Kind]:
        """The same kinds in the same order, whatever the past. ``followers`` counts each user's."""
        return [*self._crowds(followers), *self._routes(), self._circles()]

    def _crowds(self, followers: np.ndarray | None) -> Iterator[Kind]:
        """Each crowd's heed adds up to the share of adoptions that it should expect.

        For newcomers that is the share made by users seen only once (Good and Turing). So a weight
        means the same however long the past is. That share is taken from those who came as
        newcomers, a part of an adoption from each (absolute discounting): many never return.
        """
        n, users = self.n, self.past.users
        once, twice = np.bincount(self.activity[~self._listed], minlength=3)[1:3]
        new, discount = (once + 1) / (len(users) + 2), once / (once + 2 * twice + 2)
        worth = (1 - discount * ~self._listed / self.activity.clip(min=1))[users]
        counts = {
            "known": self.known,
            "active": np.bincount(users, worth, n),
            "lately active": np.bincount(users, worth * 0.5 ** (LATELY * self._ages), n),
            "just active": np.bincount(users, worth * 0.5 ** (JUST_NOW * self._ages), n),
        }
        crowds = {name: np.r_[x * (1 - new) / (x.sum() or 1), 0] for name, x in counts.items()}
        crowds["newcomers"] = np.r_[np.zeros(n), new]
        anyone, influential = np.r_[np.ones(n + 1), 0], np.r_[self.influence, 0, 0]
        for name, heeds in crowds.items():
            yield Kind(f"outside to {name}", OUTSIDE, 1, 1 - anyone[:, None], heeds[None])
            exponents = 3 if name.endswith(" active") else 4
            yield Kind(f"anyone to {name}", CROWD, exponents, anyone[:, None], heeds[None])
            if name in ("active", "newcomers"):
                yield Kind(f"influence on {name}", CROWD, 3, influential[:, None], heeds[None])
                if followers is not None:  # the followed are heard beyond their followers too
                    fame = np.r_[followers / (followers.mean() or 1), 0, 0]
                    yield Kind(f"fame on {name}", CROWD, 3, fame[:, None], heeds[None])
        placed = np.flatnonzero((self.camps >= 0) & (self.camps.max() > 0))
        shape = n + 2, max(self.camps.max(), 0) + 1
        camps = sparse.csr_array((np.ones(len(placed)), (placed, self.camps[placed])), shape)
        for name in ("active", "lately active"):
            members = camps[:-1].T.multiply(crowds[name]).tocsr()
            members = sparse.diags_array((1 - new) / members.sum(axis=1).clip(1e-300)) @ members
            yield Kind(f"camp to {name}", CROWD, 3, camps, members)
            if name == "active":
                loud = camps.multiply(influential[:, None])
                yield Kind("influence on camp", CROWD, 3, loud, members)

    def _own(self) -> Any:
        """Each user speaks to an audience of their own, so that counts become shares of stories."""
        return sparse.diags_array(1 / (self.activity + SHRINKING), shape=(self.n + 2, self.n))

    def _routes(self) -> Iterator[Kind]:
        """The preferred-routes paper's local rule: a pair weighs as much as it has been used."""
        yield Kind("reposted before", ROUTE, 2, self._own(), self.reposts)
        earlier, later = self.followings()
        lags = np.arange(1.0, (later - earlier).max(initial=0) + 1)
        # Both weights go in one complex matrix, so that the pairs are sorted once.
        both = self.pairs(earlier, later, (lags**-2 + 1j * lags**-0.5)[later - earlier - 1])
        for name, worth in (("came next", both.data.real), ("came soon after", both.data.imag)):
            pairs = sparse.csr_array((worth.copy(), both.indices, both.indptr), both.shape)
            yield Kind(f"{name} before", ROUTE, 2, self._own(), pairs)
            again = pairs.copy()
            again.data = (again.data - 1).clip(min=0)
            yield Kind(f"{name} repeatedly", ROUTE, 2, self._own(), again)

    def followings(self) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of rows close together in a story. A large log keeps the latest and closest."""
        past, stories = self.past, self.past.stories
        rows = np.flatnonzero(self.activity[past.users] > (len(stories) * MOST_LAG > MOST_PAIRS))
        if len(rows) > MOST_PAIRS // 2:
            rows = np.sort(rows[np.argsort(self._ages[rows], kind="stable")[: MOST_PAIRS // 2]])
        lags = np.arange(1, min(MOST_LAG, MOST_PAIRS // max(len(rows), 1)) + 1)
        place, lag = np.nonzero((rows - past.bounds[stories[rows]])[:, None] >= lags)
        return rows[place] - lags[lag], rows[place]

    def _circles(self) -> Kind:
        """The members of an earlier story hear each other."""
        past, sizes = self.past, np.diff(self.past.bounds)
        rows = np.arange(len(past.users) if len(sizes) > 1 else 0)
        if len(many := rows[self.activity[past.users[rows]] > MOST_STORIES]):
            many = many[np.lexsort((self._ages[many], past.users[many]))]
            place = np.arange(len(many)) - past.users[many].searchsorted(past.users[many])
            rows = np.delete(rows, many[place >= MOST_STORIES])
        users, stories = past.users[rows], past.stories[rows]
        volumes = 1 / (self.activity[users].clip(max=MOST_STORIES) + SHRINKING)
        speakers = sparse.csr_array((volumes, (users, stories)), (self.n + 2, len(sizes)))
        heeds = 1 / sizes[past.stories]
        members = sparse.csr_array((heeds, past.users, past.bounds), (len(sizes), self.n + 1))
        return Kind("shared a story before", CROWD, 3, speakers, members.copy())
