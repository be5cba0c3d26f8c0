"""Reading a network, from any format."""

import os
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wellworn.environments.errors import InputError, one_of, switch
from wellworn.environments.files import names, unnamed
from wellworn.environments.files.cells import (
    distinct,
    is_empty,
    read_ids,
    read_numbers,
    undo_collectors_marks,
)
from wellworn.environments.files.formats import name_of, read_table
from wellworn.environments.files.names import Choice, find
from wellworn.environments.files.node_tables import add_user_columns, read_node_table
from wellworn.environments.files.source import naming
from wellworn.environments.files.table import Table, brief
from wellworn.environments.network.arcs import is_symmetric
from wellworn.environments.network.frames import WEIGHT
from wellworn.environments.network.network import Network

type Source = str | os.PathLike[str] | pd.DataFrame


def read_network(
    source: Source,
    *,
    directed: bool | None = None,
    reverse: bool = False,
    nodes: Source | None = None,
    sender: Choice = None,
    receiver: Choice = None,
    weight: Choice = None,
    header: bool | None = None,
    decimal: str | None = None,
    text_ids: bool = False,
) -> Network:
    """Read a network from a file or a DataFrame. ``network.notes`` says how it was read.

    Columns are found by their usual names, or chosen by name or by number from 1.

    Args:
        source: The links. A file's format is told from its contents.
        directed: Whether the first column sends to the second, one way only. By default, what the
            file declares, and undirected if it declares nothing.
        reverse: The second column sends to the first, as when a row means "A follows B". Names
            that say who sends, such as "followee", are never turned round.
        nodes: A table of users, who may have no link. Its columns are kept in ``network.users``.
        sender: The column of the first user of each link.
        receiver: The column of the second.
        weight: The column of weights, or False for none.
        header: Whether the first row of a text file names the columns.
        decimal: The decimal mark of the weights, ``"."`` or ``","``.
        text_ids: Keep every id as the text that it is, even if it looks like a number.

    Returns:
        The network. A file that could be read in two ways raises ``InputError``, which shows its
        first rows and names the option that settles it.

    Example:
        >>> import wellworn as ww
        >>> from pathlib import Path
        >>> _ = Path("follows.csv").write_text("follower,followee\\nann,star\\nbo,star\\n")
        >>> ww.read_network("follows.csv", directed=True).to_pandas().to_numpy().tolist()
        [['star', 'ann', 1.0], ['star', 'bo', 1.0]]
    """
    _check(decimal, directed=directed, reverse=reverse, header=header, text_ids=text_ids)
    listed = None if nodes is None else read_node_table(nodes, text_ids)
    chosen = {"sender": sender, "receiver": receiver, "weight": weight}
    with naming(name_of(source)):
        table = read_table(source, chosen, header)
        declared = table.declaration
        ends = _ends(table, chosen, header, reverse)
        if not text_ids:
            undo_collectors_marks(table, *ends)
        _take_direction_from_rows(table)
        people = [users for users in (table.users, listed) if users is not None]
        places = [(table, end) for end in ends] + [(users, 0) for users in people]
        start, end, *ids = read_ids(places, text_ids or bool(declared and declared.text_ids))
        if not table.n_rows and not any(users.n_rows for users in people):
            raise table.without("links")
        weights = _weights(table, ends, weight, decimal, ends_chosen=sender is not None)
        network, why = _connect(table, start, end, weights, ids, directed, reverse)
    for users, own_ids in zip(people, ids, strict=True):
        with naming(name_of(nodes if users is listed else source)):
            network = add_user_columns(network, users, own_ids, table, listed=users is listed)
    way = f"directed, from {table.title(ends[0])} to {table.title(ends[1])}"
    way = f"Links are {way if network.directed else 'undirected'}, {why}."
    merging = [f"{note.capitalize()}." for note in network.notes]
    merged = network.merged_directions or bool(declared and declared.merged_directions)
    notes = (*table.account("rows"), way, *merging)
    del table, places
    pa.default_memory_pool().release_unused()  # or Arrow keeps the room that the file's text took
    return replace(network, merged_directions=merged, notes=notes)


def _check(decimal: str | None, **flags: Any) -> None:
    for name, flag in flags.items():
        if flag is not None:
            switch(name, flag)
    if decimal is not None:
        one_of("decimal", decimal, [".", ","])
    if flags["reverse"] and flags["directed"] not in (None, True):
        raise InputError("`reverse=True` makes links directed, so `directed=False` contradicts it")


def _ends(table: Table, chosen: dict[str, Choice], header: bool | None, reverse: bool) -> list[int]:
    """The columns of the sender and the receiver. Names that say who sends have the last word."""
    sender, receiver = chosen["sender"], chosen["receiver"]
    start, end = names.find_ends(table, names.LINK_ENDS, sender, receiver)
    given = sender is not None or receiver is not None
    if start is None or end is None:
        if given:
            raise names.unknown_ends(table)
        start, end = unnamed.link_ends(table, header, chosen["weight"])
    flow = names.sends(table.names[start]) - names.sends(table.names[end])
    is_turned = start > end and names.key(table.names[start]).startswith("sender")
    if flow > 0 or is_turned or (flow < 0 and not given):
        said = "The columns' names say who sends, so `reverse=True` only made the links directed."
        table.notes += [said] if reverse else []
        reverse = flow < 0
    return [end, start] if reverse else [start, end]


def _take_direction_from_rows(table: Table) -> None:
    """Gephi's edge table says "Directed" or "Undirected" in a column."""
    if table.directed is None and (position := find(table, ["type"])) is not None:
        words = pc.utf8_lower(table.text(position))
        if {"directed", "undirected"} & set(distinct(words).to_pylist()):
            table.directed = np.asarray(pc.not_equal(words, "undirected"))


def _weights(
    table: Table, ends: list[int], chosen: Choice, decimal: str | None, ends_chosen: bool
) -> np.ndarray | None:
    position = None if chosen is False else find(table, WEIGHT, chosen)
    if chosen is None and not table.has_header and max(ends) < 2:
        position = unnamed.weight_column(table, ends_chosen) or position
    if position is None or (chosen is None and is_empty(table.column(position))):
        if decimal is not None:
            raise InputError("`decimal=` is for weights, and there are none")
        others = set(range(len(table.names))) - {*ends, position}
        unused = [brief(table.names[at]) for at in sorted(others) if table.names[at]]
        if unused and chosen is None and table.declaration is None:
            table.notes.append(f"No weights: `weight=` may name one of {', '.join(unused[:8])}.")
        return None
    if position in ends:
        raise InputError(f"{table.title(position)} cannot hold both users and weights")
    weights = read_numbers(table, position, decimal)
    note = f"Weights are from {table.title(position)}"
    if table.sparse and (lacking := table.column(position).null_count):
        weights = np.where(table.column(position).is_null(), 1.0, weights)
        note += f"; links without one, which weigh 1: {lacking:,}"
    complaint = "is not a weight, a finite number from 0 up (`weight=False` reads no weights)"
    table.refuse(~(np.isfinite(weights) & (weights >= 0)), position, complaint)
    table.notes.append(note + ".")
    return weights


def _connect(
    table: Table,
    start: Any,
    end: Any,
    weights: np.ndarray | None,
    ids: list[Any],
    directed: bool | None,
    reverse: bool,
) -> tuple[Network, str]:
    """The network, and why it is directed or not."""
    asked = True if reverse else directed
    said = None if table.directed is None else bool(np.any(table.directed))
    if asked and said is False:
        option = "`reverse=True`" if reverse else "`directed=True`"
        raise InputError(f"it declares its links undirected, so {option} cannot apply")
    is_directed = bool(said if asked is None else asked)
    if is_directed and isinstance(table.directed, np.ndarray) and not table.directed.all():
        mutual = ~table.directed
        start, end = _joined([start, end[mutual]]), _joined([end, start[mutual]])
        weights = None if weights is None else np.r_[weights, weights[mutual]]
        table.notes.append(
            f"Undirected links among the directed, taken both ways: {mutual.sum():,}."
        )
    users = _joined(ids) if ids else ()
    network = Network.from_links(start, end, weights, directed=is_directed, users=users)
    if asked is not None:
        return network, "as asked" + ", though the file's are not" * (said not in (None, asked))
    if table.unless_symmetric and is_symmetric(network.to_scipy()):
        return replace(network, directed=False), "since every one is listed both ways"
    if said is None:
        return network, "since nothing says otherwise (see `directed=True` and `reverse=True`)"
    return network, "as the file declares"


def _joined(columns: list[Any]) -> pd.Index:
    return pd.Index(columns[0]).append([pd.Index(column) for column in columns[1:]])
