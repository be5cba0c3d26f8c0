"""Writing files whole or not at all, and keeping users' text as text."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

FORMULA_START = r"('*[=+\-@\t\r])"
_ROWS_AT_ONCE = 100_000
_TEXT = pa.large_string()
_MIDNIGHT = pd.Timestamp("1970-01-01")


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
        file.write(_lines([names[at : at + 1] for at in range(len(names))]))
        columns = [_spelt(_inert(column)) for _, column in flat.items()]
        for start in range(0, len(flat), _ROWS_AT_ONCE):
            file.write(_lines([column.slice(start, _ROWS_AT_ONCE) for column in columns]))


def _lines(columns: list[Any]) -> bytes:
    if not columns:
        return b""
    columns = [column.fill_null("") for column in columns]
    if len(columns) == 1:  # an empty line would be no row
        columns = [pc.if_else(pc.equal(columns[0], ""), '""', columns[0])]
    rows = _joined(*[piece for column in columns for piece in (",", column)][1:], "\r\n")
    rows = rows.combine_chunks() if isinstance(rows, pa.ChunkedArray) else rows
    as_one = pa.LargeListArray.from_arrays([0, len(rows)], rows)
    return pc.binary_join(as_one, pa.scalar("", _TEXT))[0].as_buffer()


def _joined(*pieces: Any) -> Any:
    """Columns and texts side by side. A row is missing if any of its cells is."""
    texts = [pa.scalar(each, _TEXT) if isinstance(each, str) else each for each in (*pieces, "")]
    return pc.binary_join_element_wise(*texts)


def _clock(times: pd.Series) -> Any:
    """Dates and times as text, all with as many decimals as any needs."""
    exact = pa.array(times)
    rounded = (exact.cast(pa.timestamp(unit), safe=False) for unit in ("s", "ms", "us", "ns"))
    return next(each for each in rounded if each.cast(exact.type).equals(exact)).cast(_TEXT)


def _spelt(column: pd.Series) -> Any:
    """A column's cells as CSV. Arrow spells numbers and times much faster than pandas."""
    kind = column.dtype.kind
    if kind == "M" and str(column.dt.tz) == "UTC":
        return _joined(_clock(column.dt.tz_localize(None)), "+00:00")
    if kind == "m" and (column.dropna() >= pd.Timedelta(0)).all():
        days = _spelt(column.dt.days.astype("Int64"))
        clock = pc.utf8_slice_codeunits(_clock(column % pd.Timedelta(days=1) + _MIDNIGHT), 10)
        return _joined(days, " days", clock)
    if kind in "iuf":
        text = pa.array(column, from_pandas=True).cast(_TEXT)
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
