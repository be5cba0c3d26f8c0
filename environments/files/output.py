"""Writing files whole or not at all, and keeping users' text as text."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

FORMULA_START = r"('*[=+\-@\t\r])"
_ROWS_AT_ONCE = 100_000
_TEXT = pa.large_string()


@contextmanager
def atomic(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a hidden path with the same ending, which replaces ``path`` once it is written."""
    target = Path(path)
    draft = target.with_name(f".draft-{secrets.token_hex(4)}-{target.name[-50:]}")
    try:
        draft.touch()
        if target.is_file():  # a private file stays private
            shutil.copymode(target, draft)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, str(draft)):
            error.filename = str(target)
        raise
    finally:
        if draft.exists():
            draft.unlink()


def write_csv(table: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a table and its named index. Text that a spreadsheet would run gets an apostrophe."""
    flat = table.reset_index(drop=not any(table.index.names))
    with atomic(path) as draft, draft.open("wb") as file:
        names = _spelt(_inert(flat.columns.to_series()))
        write_joined(file, _line([names[at : at + 1] for at in range(len(names))]))
        for start in range(0, len(flat), _ROWS_AT_ONCE):
            some = flat.iloc[start : start + _ROWS_AT_ONCE]
            write_joined(file, _line([_spelt(_inert(column)) for _, column in some.items()]))


def write_joined(file: IO[bytes], pieces: list[Any]) -> None:
    """Write each row's pieces, which are columns of text or the same text for every row."""
    rows = _joined(*pieces)
    for chunk in rows.chunks if isinstance(rows, pa.ChunkedArray) else [rows]:
        whole = pa.LargeListArray.from_arrays([0, len(chunk)], chunk)
        file.write(pc.binary_join(whole, pa.scalar("", _TEXT))[0].as_buffer())


def _joined(*pieces: Any) -> Any:
    texts = [pa.scalar(each, _TEXT) if isinstance(each, str) else each for each in (*pieces, "")]
    return pc.binary_join_element_wise(*texts, null_handling="replace")


def _line(cells: list[Any]) -> list[Any]:
    if len(cells) == 1:  # an empty line would be no row
        cells = [pc.if_else(pc.equal(cells[0].fill_null(""), ""), '""', cells[0])]
    commas = [piece for cell in cells for piece in (",", cell)][1:]
    return [*commas, "\r\n"] if cells else [pa.array([], _TEXT)]


def _spelt(column: pd.Series) -> Any:
    """A column's cells as CSV. Arrow spells numbers and UTC dates many times faster than pandas."""
    kind = column.dtype.kind
    if kind in "iuf" or str(getattr(column.dtype, "tz", "")) == "UTC":
        text = pa.array(column, from_pandas=True).cast(_TEXT)
        if kind == "M":
            return pc.replace_substring_regex(text, r"(\.0+)?Z$", "+00:00")
        is_whole = kind == "f" and pc.ascii_is_decimal(pc.ascii_ltrim(text, "-"))
        return pc.if_else(is_whole, _joined(text, ".0"), text)
    codes, values = pd.factorize(column)
    text = pa.array(values.astype("str"), _TEXT)
    quoted = _joined('"', pc.replace_substring(text, '"', '""'), '"')
    text = pc.if_else(pc.match_substring_regex(text, '[",\r\n]'), quoted, text)
    return text.take(pa.array(codes, mask=codes < 0))


def inert(table: pd.DataFrame) -> pd.DataFrame:
    """A table with an apostrophe before any cell or name that a spreadsheet would run."""
    columns = {position: _inert(column) for position, (_, column) in enumerate(table.items())}
    return pd.DataFrame(columns).set_axis(_inert(table.columns.to_series()), axis="columns")


def _inert(column: pd.Series) -> pd.Series:
    if column.dtype.kind != "O":
        return column
    return column.astype("str").str.replace(f"^{FORMULA_START}", r"'\1", regex=True)
