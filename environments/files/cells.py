"""From cells as people spell them to ids, numbers and labels."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wellworn.environments.errors import InputError
from wellworn.environments.files.names import was_reposted
from wellworn.environments.files.table import TEXT, Table, brief, is_text

SPREADSHEET_ERRORS = ["#N/A", "#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!"]
NO_VALUE = [
    "NA",
    "N/A",
    "<NA>",
    "nan",
    "NaN",
    "None",
    "null",
    "NULL",
    r"\N",
]  # as programs write it
NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
# Not "007", nor a hash such as "12e45".
_NUMERIC_ID = r"^-?(0|[1-9]\d{0,24})((\.\d{1,30})?[eE]\+\d{1,2}|\.\d{1,30}([eE]\d{1,2})?)?$"
_NESTED = r"""^\[(["'\d{].*)?\]$|^\{["'].*\}$|^\d+( ?[,;|] ?\d+)+$"""
_SPREADSHEET_ROUNDS_FROM = 10**11
_ROUNDED = (
    "is an id that a spreadsheet or a float has rounded, so different users may have merged: "
    "export the ids as text, or take them as they stand with `text_ids=True`"
)
TRUTH = dict.fromkeys(["true", "t", "yes", "y", "1", "1.0", "core"], True)
TRUTH |= dict.fromkeys(["false", "f", "no", "n", "0", "0.0", "periphery"], False)
SLICE = 2**20  # cells handled between two chances to interrupt

Place = tuple[Table, int]


def distinct(cells: pa.ChunkedArray) -> pa.Array:
    """The distinct cells."""
    starts = range(0, max(len(cells), 1), SLICE)
    return pa.chunked_array([cells.slice(start, SLICE).unique() for start in starts]).unique()


def is_empty(cells: pa.ChunkedArray) -> bool:
    """Whether no cell is filled."""
    if not is_text(cells.type):
        return cells.null_count == len(cells)
    return not any(pc.max(pc.binary_length(some)).as_py() for some in (cells[:1], cells))


def all_match(cells: Any, pattern: str) -> bool:
    """Whether every cell matches. The first few usually show if they do not."""
    return all(
        pc.all(pc.match_substring_regex(some, pattern)).as_py() for some in (cells[:100], cells)
    )


def joined(*columns: Any) -> Any:
    """The columns' cells side by side, with a space between."""
    return pc.binary_join_element_wise(*columns, pa.scalar(" ", TEXT))


def respell(cells: pa.ChunkedArray, change: Callable[[pa.Array], pa.Array]) -> pa.ChunkedArray:
    """Apply a costly ``change`` to each distinct cell of a slice, not to every cell."""
    pieces = []
    for start in range(0, max(len(cells), 1), SLICE):
        piece = cells.slice(start, SLICE).combine_chunks()
        coded = piece.dictionary_encode()
        changed = change(coded.dictionary)
        pieces.append(piece if changed.equals(coded.dictionary) else changed.take(coded.indices))
    return pa.chunked_array(pieces)


def whole_numbers(cells: pa.ChunkedArray) -> np.ndarray | None:
    """The cells as int64, if that loses nothing: not the 0s of "007", nor a float's last digits."""
    if cells.null_count:
        return None
    values = np.empty(len(cells), np.int64)
    for start in range(0, max(len(cells), 1), SLICE):
        if (some := _whole_numbers(cells.slice(start, SLICE))) is None:
            return None
        values[start : start + SLICE] = some
    return values


def _whole_numbers(cells: pa.ChunkedArray) -> np.ndarray | None:
    try:
        cells.slice(0, 100).cast(pa.int64())  # a cast of text goes on after it has failed
        numbers = cells.cast(pa.int64())
    except pa.ArrowException:
        return None
    values = numbers.to_numpy()
    if pa.types.is_floating(cells.type):
        exact = np.abs(values).max(initial=0) < 2 ** (24 if cells.type == pa.float32() else 53)
        return values if exact else None
    if is_text(cells.type):
        odd = cells.filter(pc.less(cells, pa.scalar("1", cells.type)))  # a sign or a 0 comes first
        return values if odd.cast(pa.int64()).cast(cells.type).equals(odd) else None
    return values if pa.types.is_integer(cells.type) else None


def read_ids(places: Sequence[Place], as_text: bool) -> list[Any]:
    """These columns as ids of one type: int64 if all are whole numbers, else text.

    Rows without an id are skipped. Unless ``as_text``, 12.0 is 12, and accents are composed.
    """
    if not as_text and (numbers := _all_whole(places)):
        return numbers
    for table, position in places:
        table.skip(pc.equal(table.text(position), ""), "rows that lack an id")
        table.skip(lacks_id(table, position, as_text), "rows with a spreadsheet error for an id")
    if not as_text and (numbers := _all_whole(places)):
        return numbers
    columns = [table.text(position) for table, position in places]
    if not as_text:
        columns = _tidy_ids(places, columns)
    return [
        column.to_numpy() if column.type == pa.int64() else pd.array(column, dtype="str")
        for column in columns
    ]


def _tidy_ids(places: Sequence[Place], columns: list[pa.ChunkedArray]) -> list[pa.ChunkedArray]:
    """Undo what spreadsheets, floats and operating systems do to ids, where that is certain."""
    spellings = pa.concat_arrays([distinct(column) for column in columns]).unique()
    is_numeric = pc.match_substring_regex(spellings, _NUMERIC_ID)
    numeric, notes = spellings.filter(is_numeric), places[0][0].notes
    suspects = numeric.filter(pc.match_substring_regex(numeric, "[.eE]")).to_pylist()
    _refuse(places, list(filter(_is_rounded, suspects)), _ROUNDED)
    if len(numeric) == len(spellings) and all(map(_fits_int64, numeric.to_pylist())):
        return [respell(column, _to_int64) for column in columns]
    for mark in (",", r"\.", "[ \u00a0\u202f]"):
        if not all_match(spellings, r"^\d+$") and all_match(
            spellings, rf"^(0|[1-9]\d{{0,2}}({mark}\d{{3}}){{0,6}})$"
        ):
            notes.append("The ids have their thousands set apart, and were taken as numbers.")
            return _tidy_ids(places, [pc.replace_substring_regex(c, mark, "") for c in columns])
    nested = spellings.filter(pc.match_substring_regex(spellings, _NESTED)).to_pylist()
    _refuse(
        places, nested, "is a list or an object, not one id (`text_ids=True` takes it as it is)"
    )
    if 0.9 * len(spellings) < len(numeric) < len(spellings):
        odd = spellings[pc.index(is_numeric, False).as_py()].as_py()
        notes.append(f"Ids were kept as text, since a few, such as {brief(odd)}, are not numbers.")
    if pc.all(pc.string_is_ascii(spellings)).as_py():
        return columns
    return [respell(column, _compose) for column in columns]


def _all_whole(places: Sequence[Place]) -> list[Any]:
    found = []
    for table, position in places:
        found.append(whole_numbers(table.column(position)))
        if found[-1] is None:
            return []
    return found


def lacks_id(table: Table, position: int, as_text: bool) -> np.ndarray:
    """Which cells are empty or, unless ``as_text``, hold a spreadsheet's error."""
    if pa.types.is_integer((cells := table.column(position)).type):
        return np.asarray(cells.is_null())
    blanks = ["", *SPREADSHEET_ERRORS * (not as_text)]
    return np.asarray(pc.is_in(table.text(position), pa.array(blanks)))


def undo_collectors_marks(table: Table, *positions: int | None) -> None:
    """Empty the "NA" or -1 that says nothing was retweeted; take off rtweet's "x" before ids."""
    for name in (table.names[position] for position in positions if position is not None):
        if was_reposted(name) and not pa.types.is_nested(table.column(name).type):
            nothing = pc.is_in(table.text(name), pa.array([*NO_VALUE, "-1"]))
            if pc.any(nothing).as_py():
                table.put(name, pc.if_else(nothing, "", table.text(name)))
        is_rtweets = "status_id" in table.names and name.endswith("_id")
        if is_rtweets and all_match(table.text(name), r"^(x\d+)?$"):
            table.put(name, pc.utf8_ltrim(table.text(name), "x"))


def _refuse(places: Sequence[Place], ids: list[str], complaint: str) -> None:
    for table, position in places if ids else ():
        table.refuse(pc.is_in(table.text(position), pa.array(ids)), position, complaint)


def _is_rounded(spelling: str) -> bool:
    number = Decimal(spelling)
    shows_units = int(number.as_tuple().exponent) <= 0
    return abs(number) >= (2**53 if shows_units else _SPREADSHEET_ROUNDS_FROM)


def _fits_int64(spelling: str) -> bool:
    number = Decimal(spelling)
    return number == int(number) and -(2**63) <= number < 2**63 and spelling != "-0"


def _to_int64(spellings: pa.Array) -> pa.Array:
    return pa.array([int(Decimal(spelling)) for spelling in spellings.to_pylist()], pa.int64())


def _compose(spellings: pa.Array) -> pa.Array:
    spaced = pc.replace_substring(spellings, "\u00a0", " ").to_pylist()
    return pa.array([unicodedata.normalize("NFC", text) for text in spaced], spellings.type)


def read_numbers(table: Table, position: int, decimal: str | None) -> np.ndarray:
    """A column as floats, with a decimal point or comma. What is no number becomes NaN."""
    cells = table.column(position)
    if not is_text(cells.type):
        if pa.types.is_temporal(cells.type) or pa.types.is_nested(cells.type):
            raise InputError(f"{table.title(position)} holds {cells.type}, not numbers")
        return cells.cast(pa.float64(), safe=False).to_numpy()
    if decimal != "," and table.separator != ";":
        try:
            return cells.cast(pa.float64()).to_numpy()
        except pa.ArrowInvalid:
            pass
    mark = decimal or _decimal_mark(table, position, cells)
    return respell(cells, lambda spellings: _to_floats(spellings, mark)).to_numpy()


def _grouped(mark: str) -> str:
    """The pattern of a number with this decimal mark whose thousands are set apart."""
    between = "[{} '\u00a0\u202f]".format("." if mark == "," else ",")
    return rf"^[+-]?[1-9]\d{{0,2}}({between}\d{{3}})+({re.escape(mark)}\d*)?$"


def _decimal_mark(table: Table, position: int, cells: pa.ChunkedArray) -> str:
    for mark, other in (",.", ".,"):
        could_group = pc.match_substring_regex(cells, _grouped(other))
        if pc.any(pc.and_not(pc.match_substring(cells, mark), could_group)).as_py():
            return mark
    table.refuse(
        pc.match_substring_regex(cells, r"^[^.,]*[.,][^.,]*$"),
        position,
        "may have decimals or thousands: say which mark is decimal, `decimal=','` or `decimal='.'`",
    )
    return "," if pc.any(pc.match_substring(cells, ".")).as_py() else "."


def _to_floats(spellings: pa.Array, mark: str) -> pa.Array:
    ungrouped = pc.replace_substring_regex(spellings, rf"[^\d+\-{mark}]", "")
    plain = pc.if_else(pc.match_substring_regex(spellings, _grouped(mark)), ungrouped, spellings)
    if mark == ",":
        plain = pc.replace_substring(pc.replace_substring(plain, ".", "?"), ",", ".")
    plain = pc.utf8_trim_whitespace(plain)
    return pc.if_else(pc.match_substring_regex(plain, NUMBER), plain, None).cast(pa.float64())


def read_flags(table: Table, position: int) -> np.ndarray:
    """A column of true and false, however spelt."""
    words = pc.utf8_lower(pc.utf8_trim_whitespace(table.text(position)))
    found = pc.index_in(words, pa.array(list(TRUTH)))
    table.refuse(found.is_null(), position, "is neither true nor false")
    return np.array(list(TRUTH.values()))[found.to_numpy()]
