"""What GraphML and GEXF share: streaming their nodes and edges in, and writing them out."""

import copy
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import IO, ClassVar, NamedTuple
from xml.parsers import expat

import numpy as np
import pandas as pd
import pyarrow as pa

from wellworn.environments.errors import InputError
from wellworn.environments.files.declaration import Declaration
from wellworn.environments.files.graphs import MAX_DEPTH, NODE_ID, attribute_name, is_one_way
from wellworn.environments.files.source import blocks_with_progress
from wellworn.environments.files.table import Records, Table, brief
from wellworn.environments.files.xml_stencil import EDGE, Stencil

_XML_TYPES = {"b": "boolean", "i": "long", "u": "long", "f": "double"}  # of NumPy's kinds
_OUR_TYPES = {"boolean": "bool", "float": "float", "double": "float"}
_OUR_TYPES |= dict.fromkeys(["int", "integer", "long", "short", "byte"], "int")
_NOT_XML = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_ESCAPES |= {space: f"&#{ord(space)};" for space in "\t\n\r"}
_ROWS_AT_ONCE = 100_000

type Piece = tuple[str, int | None]  # XML, and the column whose cell takes the place of its {}


class Element(NamedTuple):
    """An open node, edge, port or graph. Unless it gives a direction, it has its parent's."""

    tag: str
    line: int
    cells: dict[str, str]
    directed: bool


class XmlGraph:
    """Gathers nodes and edges. A subclass adds how its format declares and gives attributes."""

    FORMAT: ClassVar[str]
    DIRECTION: ClassVar[dict[str, str]]  # the attribute that gives it, by tag
    DIRECTED: ClassVar[bool]  # where nothing gives it
    DECLARED_IN: ClassVar[str]

    def __init__(self) -> None:
        self._records = {"node": Records(NODE_ID), "edge": Records("source", "target")}
        self._open = [Element("", 0, {}, self.DIRECTED)]
        self._names: dict[tuple[str, str], str] = {}
        self.kinds: dict[str, str] = {}
        self._notes: list[str] = []
        self._defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
        self._declared: dict[str, str] = {}  # the names that a <default> here would be for
        self._one_way, self._depth, self._text = array("b"), 0, list[str]()
        self._outermost: bool | None = None
        self._declaration: Declaration | None = None
        self._parser = expat.ParserCreate()

    def _opened(self, tag: str, attributes: dict[str, str]) -> None:
        """Called at the start of every element."""

    def _closed(self, tag: str, text: str) -> None:
        """Called at the end of every element."""

    def _declare(self, of: str, key: str, title: str, kind: str | None) -> None:
        """Note an attribute of a "node", an "edge" or "all"."""
        self._declared = {t: attribute_name(title, t) for t in self._records if of in (t, "all")}
        self._names |= {(tag, key): name for tag, name in self._declared.items()}
        if name := self._declared.get("node"):  # NetworkX declares it twice if types differ
            kind = _OUR_TYPES.get(kind or "", "text")
            self.kinds[name] = kind if self.kinds.get(name, kind) == kind else ""

    def _give(self, key: str, value: str) -> None:
        """Give the open node or edge a value."""
        of, _, cells, _ = self._open[-1]
        cells[self._names.get((of, key)) or attribute_name(key, of)] = value

    def read(self, path: Path) -> Table:
        """The edges and their nodes, all as text."""
        parser = self._parser
        self._listen(True)
        parser.StartDoctypeDeclHandler = _refuse_entities
        try:
            for block in blocks_with_progress(path):
                self._take(block)
            parser.Parse(b"", True)
        except expat.ExpatError as error:
            complaint = expat.ErrorString(error.code)
            raise InputError(f"line {error.lineno}: the XML is malformed ({complaint})") from None
        except (LookupError, ValueError) as error:
            missing = " is missing" * isinstance(error, KeyError)
            raise InputError(f"line {parser.CurrentLineNumber}: {error}{missing}") from None
        finally:
            del self._parser  # its handlers would keep the rows alive
        users, table = (records.table(self.FORMAT) for records in self._records.values())
        table.directed = np.array(self._one_way, bool) if self._one_way else self._outermost
        table.users, table.declaration, table.notes = users, self._declaration, self._notes
        return table

    def _listen(self, on: bool) -> None:
        parser = self._parser
        parser.StartElementHandler = self._start if on else None
        parser.EndElementHandler = self._end if on else None
        parser.CharacterDataHandler, parser.buffer_text = self._text.append if on else None, True

    def _take(self, block: bytes) -> None:
        """Read on. Edges that are written like the block's first are only checked by the parser."""
        done = 0
        if (first := EDGE.search(block)) and first[0].isascii():
            self._parser.Parse(block[: first.start()])
            edges, depth, done = len(self._one_way), self._depth, first.end()
            self._parser.Parse(first[0])
            if (len(self._one_way), self._depth) == (edges + 1, depth):  # it was not in a comment
                done += self._take_alike(first[0], block[done:])
        self._parser.Parse(block[done:])

    def _take_alike(self, edge: bytes, text: bytes) -> int:
        """Add the edges at the start of ``text`` that fit this one, and return their bytes."""
        stencil, trial = Stencil(edge), copy.copy(self)
        trial._records = {"node": Records(), "edge": Records()}
        trial._one_way, trial._parser = array("b"), expat.ParserCreate()
        trial._open = self._open.copy()
        trial._listen(True)
        try:
            trial._parser.Parse(stencil.marked, True)
        except expat.ExpatError:  # it cannot stand alone
            return 0
        if trial._records["node"].lines or len(trial._one_way) != 1:
            return 0
        cells = {name: values[0] for name, (_, values) in trial._records["edge"].cells.items()}
        columns, length = stencil.cut(text, cells)
        if length:
            edges, count = self._records["edge"], len(columns["source"])
            lines = edges.lines[-1] + len((edge + b".").splitlines()[1:]) * np.arange(1, count + 1)
            edges.extend(lines, columns)
            self._one_way += trial._one_way * count
            self._listen(False)
            self._parser.Parse(text[:length])
            self._listen(True)
        return length

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise InputError(f"elements are nested past the limit of {MAX_DEPTH}")
        self._text.clear()
        if tag in ("edge", "node", "graph", "port"):
            said = attributes.get(self.DIRECTION.get(tag, ""))
            directed = self._open[-1].directed if said is None else is_one_way(said)
            cells = self._defaults.get(tag, {}).copy()
            if tag == "edge":
                cells["source"], cells["target"] = attributes["source"], attributes["target"]
            elif tag == "node":
                cells[NODE_ID] = attributes["id"]
            elif tag == "graph" and len(self._open) == 1:
                if self._outermost is not None:
                    raise InputError("a second graph starts here: keep one to a file")
                self._outermost = directed
            self._open.append(Element(tag, self._parser.CurrentLineNumber, cells, directed))
        self._opened(tag, attributes)

    def _end(self, tag: str) -> None:
        self._depth -= 1
        self._closed(tag, text := "".join(self._text))
        self._text.clear()
        if tag == self._open[-1].tag:
            _, line, cells, directed = self._open.pop()
            if tag in self._records:
                self._records[tag].add(line, cells)
            if tag == "edge":
                self._one_way.append(directed)
        elif tag == "default":
            for of, name in self._declared.items():
                self._defaults[of][name] = text
        elif tag == self.DECLARED_IN:
            self._declaration = self._declaration or Declaration.find(text)


def _refuse_entities(name: str, system: str | None, public: str | None, defines: int) -> None:
    if defines:
        raise InputError("it defines XML entities, which no graph needs and a bomb does")


def attributes_of(table: pd.DataFrame, first: int) -> Iterator[tuple[int, str, str]]:
    """The position, escaped name and XML type of each column from the ``first``."""
    names = _escaped(table.columns.to_series().astype("str"))
    for at in range(first, table.shape[1]):
        yield at, names.iloc[at], _XML_TYPES.get(table.dtypes.iloc[at].kind, "string")


def write_rows(file: IO[bytes], table: pd.DataFrame, pieces: list[Piece]) -> None:
    """Write each row as the pieces in turn. A piece whose cell is missing is left out."""
    for start in range(0, len(table), _ROWS_AT_ONCE):
        some = table.iloc[start : start + _ROWS_AT_ONCE]
        rows = pd.Series("", some.index, dtype="str")
        for piece, position in pieces:
            before, _, after = piece.partition("{}")
            cells = "" if position is None else _escaped(some.iloc[:, position])
            rows += pd.Series(before + cells + after, some.index, dtype="str").fillna("")
        file.write("".join(rows.tolist()).encode())


def graph_suffix(*texts: pd.Series | pd.Index) -> str:
    """``.graphml``, or ``.parquet`` for a network with text that XML cannot hold."""
    unfit = any(each.astype("str").str.contains(_NOT_XML).any() for each in texts)
    return ".parquet" if unfit else ".graphml"


def _escaped(column: pd.Series) -> pd.Series:
    """A column as text that can stand anywhere in XML. Missing cells stay missing."""
    text = pd.Series(pa.array(column).cast(pa.large_string()), column.index, dtype="str")
    if column.dtype.kind in _XML_TYPES:
        return text.str.replace("inf", "Infinity")
    for cell in text[text.str.contains(_NOT_XML)]:
        raise InputError(f"XML cannot hold the control character in {brief(cell)}: use .parquet")
    for character, escape in _ESCAPES.items():
        text = text.str.replace(character, escape)
    return text
