"""The one table that every format hands over, and the account of its rows."""

import re
import sys
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wellworn.environments.errors import MAX_LINKS, InputError, whole
from wellworn.environments.files.declaration import Declaration
from wellworn.environments.network.user_columns import spread_over

FIRST_ROWS = "\nThe first rows, as understood:\n"
TEXT = pa.large_string()
SAMPLE = 1000  # the rows that show what a column holds
_SHOWN_ROWS, _SHOWN_COLUMNS = 3, 6


@dataclass
class Table:
    """Rows as a file spells them. Only the columns that are asked for are ever built.

    Attributes:
        format: The format's name, for the notes.
        names: The header, or "1", "2", ... where there is none.
        fetch: For each column, a function that builds it.
        lines: The line of the file that each row starts on, where a file has lines.
        directed: What the file says of direction: nothing, one answer, or one for each row.
        unless_symmetric: The format calls a network directed even if every link goes both ways.
        sparse: The format leaves out a weight of 1.
        users: The file's own table of users, with their ids in the first column.
        declaration: What a file that wellworn wrote says of itself.
        earlier_notes: The notes that a DataFrame, or its Parquet file, kept of an earlier reading.
        skipped: How many rows were left out, by reason.
    """

    format: str
    names: list[str]
    fetch: list[Callable[[], Any]]
    n_rows: int
    lines: Sequence[int] | np.ndarray | None = None
    has_header: bool = True
    separator: str = ""
    directed: bool | np.ndarray | None = None
    unless_symmetric: bool = False
    sparse: bool = False
    users: "Table | None" = None
    declaration: Declaration | None = None
    skipped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    earlier_notes: tuple[str, ...] = ()
    kept: np.ndarray | None = None

    @classmethod
    def of(cls, format: str, columns: Mapping[str, Any], **facts: Any) -> "Table":
        """A table of columns that are already built."""
        table = cls(format, [], [], len(next(iter(columns.values()), ())), **facts)
        for name, column in columns.items():
            table.put(name, column)
        return table

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> "Table":
        """A DataFrame's columns, after those of its index that have a name."""
        if levels := [name for name in frame.index.names if name and name not in frame]:
            frame = frame.reset_index(levels)
        fetch: list[Any] = [partial(_from_series, column) for _, column in frame.items()]
        names = [str(name) for name in frame.columns]
        has_header = not all(name.isdecimal() for name in names)
        notes = tuple(frame.attrs.get("notes", ()))
        return cls("DataFrame", names, fetch, len(frame), None, has_header, earlier_notes=notes)

    def put(self, name: str, column: Any) -> None:
        """Add or replace a column, given for the rows that are kept."""
        if self.kept is not None and self.n_rows:
            column = column.take(self.kept.searchsorted(np.arange(self.kept[-1] + 1)))
        if name not in self.names:
            self.names.append(name)
            self.fetch.append(list)
        self.fetch[self.names.index(name)] = lambda: column

    def declare(self, declaration: Declaration | None) -> None:
        """Take what a file that wellworn wrote says of itself."""
        if declaration:
            self.declaration, self.directed = declaration, declaration.directed

    def drop(self, *positions: int) -> None:
        """Remove columns."""
        for position in sorted(positions, reverse=True):
            del self.names[position], self.fetch[position]

    def column(self, which: int | str) -> pa.ChunkedArray:
        """A column's cells in the rows that are kept, by its position or its exact name."""
        cells = self.fetch[self._position(which)]()
        cells = cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])
        if pa.types.is_dictionary(cells.type):
            cells = cells.cast(cells.type.value_type)
        return cells if self.kept is None else cells.take(self.kept)

    def text(self, which: int | str) -> pa.ChunkedArray:
        """A column as text, in which a missing cell is empty."""
        cells = self.column(which)
        try:
            return cells.cast(TEXT).fill_null("")
        except pa.ArrowException:
            raise InputError(f"{self.title(which)} holds {cells.type}, not text") from None

    def share(self, position: int, pattern: str) -> float:
        """The share of a column's first cells that match, among those that are filled."""
        cells = self.text(position)[:SAMPLE]
        filled = cells.filter(pc.not_equal(cells, ""))
        return pc.mean(pc.match_substring_regex(filled, pattern)).as_py() or 0

    def counts_rows(self, position: int, first: int, mark: str = "") -> bool:
        """Whether a column only counts the rows from ``first``, perhaps as n0, n1, n2, ..."""
        cells = self.text(position).to_pylist()
        return all(cell == f"{mark}{number}" for number, cell in enumerate(cells, first))

    def skip(self, unwanted: Any, reason: str) -> None:
        """Leave out the rows that are marked, and count them."""
        if count := pc.sum(unwanted).as_py():
            wanted = np.flatnonzero(~np.asarray(unwanted))
            self.kept = wanted if self.kept is None else self.kept[wanted]
            self.n_rows -= count
            self.skipped[reason] += count
            if isinstance(self.directed, np.ndarray):
                self.directed = self.directed[wanted]

    def refuse(self, wrong: Any, position: int, complaint: str) -> None:
        """If any row is marked as wrong, stop at the first, with its line and its cell."""
        if pc.any(wrong).as_py():
            row = pc.index(pa.array(wrong), True).as_py()
            cell = self.column(position)[row].as_py()
            row = row if self.kept is None else self.kept[row]
            where = f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"
            raise InputError(f"{where}: {brief(cell)} in {self.title(position)} {complaint}")

    def unclear(self, complaint: str) -> InputError:
        """A complaint about the layout, followed by the first rows as they were understood."""
        shown = range(min(len(self.names), _SHOWN_COLUMNS))
        columns = [[self.names[at], *self.column(at)[:_SHOWN_ROWS].to_pylist()] for at in shown]
        cells = [
            [re.sub(r"^(['\"])|['\"]$", "", brief(cell, 24)) for cell in column]
            for column in columns
        ]
        padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in cells]
        more = " | ..." * (len(self.names) > _SHOWN_COLUMNS)
        rows = [f"  {' | '.join(row)}{more}".rstrip() for row in zip(*padded, strict=True)]
        return InputError(complaint + FIRST_ROWS + "\n".join(rows))

    def listing(self) -> str:
        """The columns that there are to choose from."""
        more = ", ..." if len(self.names) > 40 else ""
        return f"the columns are {', '.join(map(brief, self.names[:40]))}{more}"

    def without(self, what: str) -> InputError:
        """The complaint that no row is left, with what became of them."""
        return InputError(" ".join([f"it holds no {what}.", *self._skipped()]))

    def title(self, which: int | str) -> str:
        """A column's name, as messages give it."""
        name = self.names[self._position(which)]
        return f"column {name if name.isdecimal() else brief(name)}"

    def account(self, what: str) -> list[str]:
        """The notes that say what became of every row."""
        return [
            f"Read as {self.format}; {what} used: {self.n_rows:,}.",
            *self._skipped(),
            *self.notes,
        ]

    def _skipped(self) -> list[str]:
        counts = "; ".join(f"{why}: {count:,}" for why, count in self.skipped.items() if count)
        return [f"Skipped {counts}."] if counts else []

    def _position(self, which: int | str) -> int:
        return self.names.index(which) if isinstance(which, str) else which


class Records:
    """Gathers rows that each name their own cells, as the nodes and edges of graph formats do."""

    def __init__(self, *names: str) -> None:
        self.lines = array("q")
        self.cells: dict[str, tuple[array[int], list[str]]] = defaultdict(lambda: (array("i"), []))
        self.cells.update({name: self.cells[name] for name in names})

    def add(self, line: int, cells: Mapping[str, str]) -> None:
        """Add the row that starts on ``line``."""
        row = len(self.lines)
        if row == MAX_LINKS:
            whole("the number of rows", row + 1, most=MAX_LINKS)
        self.lines.append(line)
        for name, cell in cells.items():
            rows, values = self.cells[name]
            rows.append(row)
            values.append(sys.intern(cell))

    def extend(self, lines: np.ndarray, columns: Mapping[str, list[str]]) -> None:
        """Add rows that all name the same cells."""
        stop = whole("the number of rows", len(self.lines) + len(lines), most=MAX_LINKS)
        added = np.arange(len(self.lines), stop, dtype=np.intc).tobytes()
        self.lines.frombytes(lines.astype(np.int64).tobytes())
        for name, cells in columns.items():
            rows, values = self.cells[name]
            rows.frombytes(added)
            values += map(sys.intern, cells)

    def table(self, format: str, **facts: Any) -> Table:
        """The rows so far. A cell that a row did not name is null."""
        fetch: list[Any] = [partial(self._column, name) for name in self.cells]
        facts.setdefault("lines", self.lines)
        return Table(format, list(self.cells), fetch, len(self.lines), sparse=True, **facts)

    def _column(self, name: str) -> pa.Array:
        rows, values = self.cells[name]
        return spread_over(pa.array(values, TEXT), np.asarray(rows), len(self.lines))


def is_text(kind: pa.DataType) -> bool:
    """Whether it is any of Arrow's types of text."""
    return kind in (pa.string(), TEXT, pa.string_view())


def brief(cell: Any, most: int = 60) -> str:
    """A cell as a message quotes it: escaped, and not too long."""
    spelt = repr("" if cell is None else cell if isinstance(cell, str) else str(cell))
    return spelt if len(spelt) <= most else spelt[: most - 3] + "..."


def _from_series(column: pd.Series) -> Any:
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # mixed types, or numbers past 64 bits
        return pa.array(column.astype("str"))
