"""The immutable, array-backed network."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from wellworn.environments.errors import MAX_LINKS, MAX_USERS, InputError, one_of, switch, whole
from wellworn.environments.network import frames, labelling, pickling, structure
from wellworn.environments.network.arcs import gather_arcs
from wellworn.environments.network.ids import as_index, encode, locate, refuse_scores
from wellworn.environments.network.labelling import LABELS
from wellworn.environments.network.user_columns import as_series, free_name

if TYPE_CHECKING:
    import networkx


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Users and the weighted links between them.

    Build one with :meth:`from_links`, :meth:`from_pandas`, :meth:`from_networkx`, a generator or
    ``read_network``. Users are held in the order of their ids. An *arc* is one direction of a link:
    user ``i`` sends along the arcs ``indptr[i]:indptr[i + 1]``, which are sorted by receiver.

    Attributes:
        ids: The users' own ids.
        directed: Whether a link carries information one way only.
        merged_directions: Whether opposite links were added up to make this one undirected.
        notes: What happened while it was read, in plain words.

    Example:
        >>> import wellworn as ww
        >>> network = ww.Network.from_links(["ann", "bo"], ["bo", "cy"])
        >>> network.with_labels(bot={"cy": True}).users[["degree", "bot"]].reset_index()
          user  degree   bot
        0  ann       1  <NA>
        1   bo       2  <NA>
        2   cy       1  True
    """

    ids: pd.Index
    indptr: np.ndarray
    receivers: np.ndarray
    weights: np.ndarray
    directed: bool
    given_labels: Mapping[str, np.ndarray] = field(default_factory=dict)
    merged_directions: bool = False
    notes: tuple[str, ...] = ()
    given_columns: Mapping[str, pa.Array] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for array in (self.indptr, self.receivers, self.weights, *self.given_labels.values()):
            _frozen(array)

    @classmethod
    def from_links(
        cls,
        senders: Iterable[Any] = (),
        receivers: Iterable[Any] = (),
        weights: Iterable[float] | None = None,
        *,
        directed: bool = False,
        users: Iterable[Any] = (),
    ) -> "Network":
        """Build a network from columns of ids.

        Repeated links add their weights, except that an undirected list which gives every link
        both ways, at the same weight, gives each once. Self-links are dropped and counted.

        Args:
            senders: The first user of each link.
            receivers: The second.
            weights: Each link's weight, from 0 up. By default, 1.
            directed: Whether a link carries information from sender to receiver only.
            users: More users, who may have no link.

        Returns:
            The network.

        Example:
            >>> import wellworn as ww
            >>> ww.Network.from_links([1, 2], [2, 3], users=[9])
            <Network of 4 users and 2 undirected links>
        """
        directed = switch("directed", directed)
        ids, (start, end, _) = encode(senders, receivers, users)
        n = whole("the number of users", len(ids), least=1, most=MAX_USERS)
        whole("the number of links", len(start), most=MAX_LINKS)
        arcs, merged, notes = gather_arcs(start, end, weights, n, directed)
        return cls(
            ids,
            arcs.indptr.astype(np.int64),
            arcs.indices.astype(np.int32, copy=False),
            arcs.data,
            directed,
            merged_directions=merged,
            notes=notes,
        )

    @classmethod
    def from_pandas(
        cls, links: pd.DataFrame, users: pd.DataFrame | None = None, *, directed: bool = False
    ) -> "Network":
        """Build a network from a table of links, and perhaps one of users.

        Args:
            links: The columns ``sender``, ``receiver`` and, optionally, ``weight`` (or ``count``,
                ``reposts`` or ``value``), in any letter case.
            users: With the ids in a column such as ``id``, ``user`` or ``user_id``, or else in the
                index. Every other column is kept, as by :meth:`with_labels`.
            directed: Whether a link carries information from sender to receiver only.

        Returns:
            The network.

        Example:
            >>> import wellworn as ww
            >>> import pandas as pd
            >>> links = pd.DataFrame({"sender": ["ann"], "receiver": ["bo"]})
            >>> users = pd.DataFrame({"age": [31, 47]}, index=["ann", "bo"])
            >>> ww.Network.from_pandas(links, users).users.age.to_dict()
            {'ann': 31, 'bo': 47}
        """
        users = frames.indexed_by_id(pd.DataFrame() if users is None else users)
        network = cls.from_links(*frames.link_columns(links), directed=directed, users=users.index)
        return labelling.labelled(network, frames.columns_by_id(network, users))

    @classmethod
    def from_networkx(cls, graph: "networkx.Graph") -> "Network":
        """Copy a NetworkX graph.

        Args:
            graph: Its edges' ``weight`` is kept, and every attribute of its nodes, as by
                :meth:`with_labels`.

        Returns:
            The network, directed if the graph is.

        Example:
            >>> import wellworn as ww
            >>> import networkx as nx
            >>> ww.Network.from_networkx(nx.karate_club_graph()).users.club[33]
            'Officer'
        """
        names = {name for *_, attributes in graph.edges(data=True) for name in attributes}
        weight = frames.usual_name(names, ["weight"]) or "weight"
        edges = list(graph.edges(data=weight, default=1.0))
        columns = ([edge[part] for edge in edges] for part in range(3))
        network = cls.from_links(*columns, directed=graph.is_directed(), users=graph.nodes)
        given: dict[Any, dict[Any, Any]] = defaultdict(dict)
        for user, attributes in graph.nodes(data=True):
            for name, value in attributes.items():
                if value is not None:
                    given[name][user] = value
        return labelling.labelled(network, list(given.items()))

    def to_pandas(self) -> pd.DataFrame:
        """List the links in a table.

        Returns:
            A row for each link: ``sender``, ``receiver`` and ``weight``.

        Example:
            >>> import wellworn as ww
            >>> ww.Network.from_links(["ann"], ["bo"], [3]).to_pandas()
              sender receiver  weight
            0    ann       bo     3.0
        """
        once = slice(None) if self.directed else self.senders < self.receivers
        return pd.DataFrame(
            {
                "sender": self.ids[self.senders[once]],
                "receiver": self.ids[self.receivers[once]],
                "weight": self.weights[once],
            }
        )

    def to_networkx(self) -> "networkx.Graph":
        """Copy the network to NetworkX.

        Returns:
            A ``Graph`` or ``DiGraph`` with the weights, and each user's values in :attr:`users`.

        Example:
            >>> import wellworn as ww
            >>> graph = ww.Network.from_links(["ann"], ["bo"], [3]).to_networkx()
            >>> graph.edges["ann", "bo"], graph.nodes["bo"]["degree"]
            ({'weight': 3.0}, 1)
        """
        import networkx

        graph = networkx.DiGraph() if self.directed else networkx.Graph()
        graph.add_nodes_from(
            (user, {name: value for name, value in row.items() if not pd.isna(value)})
            for user, row in self.users.to_dict("index").items()
        )
        graph.add_weighted_edges_from(self.to_pandas().itertuples(index=False, name=None))
        return graph

    def to_scipy(self) -> sparse.csr_array:
        """Give the weights as a sparse matrix.

        Returns:
            A row for each sender and a column for each receiver, in the order of :attr:`ids`.

        Example:
            >>> import wellworn as ww
            >>> network = ww.Network.from_links(["ann"], ["bo"], [3], directed=True)
            >>> network.to_scipy().toarray().tolist()
            [[0.0, 3.0], [0.0, 0.0]]
        """
        return sparse.csr_array((self.weights, self.receivers, self.indptr), (self.n_users,) * 2)

    def with_labels(
        self, /, *, is_core: Any = None, community: Any = None, **columns: Any
    ) -> "Network":
        """A copy with more columns in :attr:`users`.

        Each is a mapping or Series by id, or a sequence in the order of :attr:`ids`.

        Args:
            is_core: For every user, whether they are in the core. It wins over detection.
            community: Every user's community, or a method: ``"leiden"`` or ``"fast-greedy"``.
            **columns: Your own, of flags, whole numbers, floats or text, which may leave users
                out. One replaces an earlier column of its name, and None removes that. A
                ``degree``, ``coreness``, ``user`` or ``id`` that differs from the network's is
                kept as ``own_degree`` and so on, and :attr:`notes` says so.

        Returns:
            The copy.

        Example:
            >>> import wellworn as ww
            >>> network = ww.Network.from_links([1, 2], [2, 3])
            >>> network.with_labels(party=["red", "red", "blue"]).own_columns.party.to_dict()
            {1: 'red', 2: 'red', 3: 'blue'}
        """
        if isinstance(community, str):
            method = one_of("community", community, structure.COMMUNITY_METHODS)
            community = self._simple.communities(method)
        labels = [("community", community), ("is_core", is_core)]
        given = [(name, values) for name, values in labels if values is not None]
        return labelling.labelled(self, [*given, *columns.items()])

    def positions(self, users: Iterable[Any], what: str = "user") -> np.ndarray:
        """Find where users stand in :attr:`ids`, and so in every array by user.

        Args:
            users: Their ids.
            what: What to call one of them in the error, if they are not in the network.

        Returns:
            The position of each.

        Example:
            >>> import wellworn as ww
            >>> ww.Network.from_links([10, 20], [20, 30]).positions([30, 10]).tolist()
            [2, 0]
        """
        refuse_scores(users, self.n_users)
        wanted = as_index(users)
        found = locate(self.ids, wanted)
        if unknown := wanted[found < 0].tolist():
            more = f" (nor are {len(unknown) - 1:,} more)" if len(unknown) > 1 else ""
            raise InputError(f"{what} {unknown[0]!r} is not in the network{more}")
        return found

    @property
    def n_users(self) -> int:
        """The number of users."""
        return len(self.ids)

    @property
    def n_links(self) -> int:
        """The number of links; an undirected link counts once."""
        return len(self.receivers) // (1 if self.directed else 2)

    @property
    def users(self) -> pd.DataFrame:
        """A table by id: ``degree``, ``coreness``, ``is_core``, ``community``, then your own."""
        return self.users_beside({})

    @property
    def own_columns(self) -> pd.DataFrame:
        """Your own columns of :attr:`users` alone, for which nothing has to be measured."""
        columns = {name: as_series(column).array for name, column in self.given_columns.items()}
        return pd.DataFrame(columns, self.ids)

    def users_beside(self, results: Mapping[str, Any]) -> pd.DataFrame:
        """Put your results for each user in one table with :attr:`users`.

        Args:
            results: Columns by name, each in the order of :attr:`ids`.

        Returns:
            A table by id, with the results first. A column of your own that has the name of a
            result gets ``own_`` before it.

        Example:
            >>> import wellworn as ww
            >>> network = ww.Network.from_links([1, 2], [2, 3])
            >>> network.users_beside({"score": [5, 7, 9]}).columns.tolist()
            ['score', 'degree', 'coreness', 'is_core', 'community']
        """
        measured = {name: getattr(self, name) for name in (*labelling.MEASURES, *LABELS)}
        columns = {**results, **measured}
        for name, column in self.own_columns.items():
            clashes = name in columns
            columns[free_name(name, {*columns, *self.given_columns}) if clashes else name] = (
                column.array
            )
        return pd.DataFrame(columns, self.ids)

    @cached_property
    def senders(self) -> np.ndarray:
        """The sender of each arc."""
        return _frozen(np.repeat(np.arange(self.n_users, dtype=np.int32), np.diff(self.indptr)))

    @cached_property
    def degree(self) -> np.ndarray:
        """Each user's number of neighbours, in either direction."""
        return _frozen(self._simple.degree if self.directed else np.diff(self.indptr).astype(int))

    @cached_property
    def coreness(self) -> np.ndarray:
        """Each user's k-shell in the undirected simple graph."""
        return _frozen(self._simple.coreness())

    @cached_property
    def is_core(self) -> np.ndarray:
        """Whether each user is in the core: as given, or else the top tenth by coreness."""
        given = self.given_labels.get("is_core")
        return _frozen(structure.pick_core(self.coreness, self.degree) if given is None else given)

    @cached_property
    def community(self) -> np.ndarray:
        """Each user's community: as given, or else found by seeded Leiden (Traag et al. 2019)."""
        given = self.given_labels.get("community")
        return _frozen(self._simple.communities("leiden") if given is None else given)

    @cached_property
    def community_codes(self) -> np.ndarray:
        """Each user's community as a number from 0, whatever its label."""
        return _frozen(encode(self.community)[1][0])

    @cached_property
    def edge_class(self) -> np.ndarray:
        """The class of each arc, as a position in ``structure.EDGE_CLASSES``."""
        labels = (self.is_core, self.community_codes)
        return _frozen(structure.classify(self.senders, self.receivers, *labels))

    @cached_property
    def modularity(self) -> float:
        """The modularity of the communities in the undirected simple graph; NaN with no links."""
        return self._simple.modularity(self.community_codes)

    @cached_property
    def checksum(self) -> str:
        """A digest of the users, links, given labels and own columns, equal for equal networks."""
        if not self.given_columns:
            return self.checksum_without_columns
        digest = hashlib.sha256(self.checksum_without_columns.encode())
        for name in sorted(self.given_columns):
            digest.update(repr((name, self.given_columns[name].to_pylist())).encode())
        return digest.hexdigest()

    @cached_property
    def checksum_without_columns(self) -> str:
        """The :attr:`checksum` that it would have without your own columns."""
        digest = hashlib.sha256(bytes([self.directed, self.merged_directions]))
        for array in (self.indptr, self.receivers, self.weights):
            digest.update(array.data)
        labels = {name: given.tolist() for name, given in sorted(self.given_labels.items())}
        digest.update(repr((self.ids.tolist(), labels)).encode())
        return digest.hexdigest()

    @cached_property
    def _simple(self) -> structure.SimpleGraph:
        return structure.SimpleGraph(self.indptr, self.receivers, self.directed)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Network) and self.checksum == other.checksum)

    def __hash__(self) -> int:
        return hash((self.n_users, self.n_links))

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        return f"<Network of {self.n_users:,} users and {self.n_links:,} {kind} links>"

    def __reduce__(self) -> tuple[Any, ...]:
        return pickling.reduce(self)


def _frozen(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array
