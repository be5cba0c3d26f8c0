"""Rows of text: parsing them into columns, with the line that each came from, and writing them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import batched, chain, islice
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from wellworn.environments.cores import usable_cores
from wellworn.environments.errors import MAX_LINKS, InputError, whole
from wellworn.environments.files.output import FORMULA_START
from wellworn.environments.files.source import lines_of
from wellworn.environments.files.table import TEXT, Table, brief
from wellworn.environments.progress import progress

COMMENT = ("#", "%")
REMARK = r"^\s*[#%]([\s#%]|$)"  # a comment for certain, where "#word" may be an id
REST = "rest"  # the column that holds whatever follows a row's own cells
_TWO_TAGS = re.compile(r"\s*#\w+[\s,;|]+#\w")  # a link between hashtags
_PLAIN = b"0123456789 \t\r\n"
_BLOCK_BYTES, _BLOCKS_AT_ONCE, _BATCH_ROWS = 2**19, 32, 20_000


class Row(NamedTuple):
    """The cells that stand on the lines ``first`` to ``last``, counted from 1."""

    first: int
    last: int
    cells: list[str]
    is_comment: bool


class Layout(NamedTuple):
    """``above`` lines, the header included, come before rows of ``width`` cells.

    A space as the separator stands for any run of spaces and tabs.
    """

    separator: str
    header: list[str] | None
    above: int
    width: int
    titles: int = 0


def parse(data: bytes, layout: Layout, format: str, exact: bool = False) -> Table:
    """The rows of UTF-8 ``data`` as text. Unless ``exact``, cells lose the spaces around them."""
    body = data[sum(len(line.encode()) for line in islice(lines_of(data), layout.above)) :]
    spaced, above, skipped = layout.separator == " ", layout.above, Counter[str]()
    parts = [_part([pa.array([], TEXT)] * layout.width, [])]
    with progress("Reading", len(body)) as advance, ThreadPoolExecutor(usable_cores()) as pool:
        for batch in batched(_blocks(body), _BLOCKS_AT_ONCE):
            tried = []
            for block in batch:
                block = block.replace(b"\t", b" ") if spaced and b'"' not in block else block
                count = count_lines(block)
                whole("the number of lines", above + count, most=MAX_LINKS)
                tried.append((block, above, pool.submit(_by_arrow, block, above, count, layout)))
                above += count
            for block, before, quick in tried:
                parts += quick.result() or _by_line(block, before, layout, skipped)
                advance(len(block))
    lines, *columns = pa.concat_tables(parts, promote_options="default").columns
    padded = not (exact or spaced) and (b" " in body or not body.isascii())
    escaped = not spaced and b"'" in body
    fetch: list[Any] = [cache(partial(_tidy, column, padded, escaped)) for column in columns]
    header = layout.header or [str(position + 1) for position in range(layout.width)]
    header = [name.strip() for name in header] + [REST] * (len(columns) - layout.width)
    facts = (lines.to_numpy(), bool(layout.header), layout.separator)
    return Table(format, header, fetch, len(lines), *facts, skipped=skipped)


def rows_of(lines: Iterable[str], separator: str, above: int = 0) -> Iterator[Row]:
    """Split lines into cells. A blank line has none, and a quoted cell may span lines."""
    lines, last = iter(lines), above
    reader = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    for line in lines:
        first = last = last + 1
        if '"' in line and '"' in line.partition(" {")[0] and not re.match(REMARK, line):
            try:
                cells = next(reader([line.rstrip("\r\n") + "\n"]))
                if cells[-1].endswith("\n"):
                    whole_row = reader(chain([line], lines), strict=True)
                    cells, last = next(whole_row), first + whole_row.line_num - 1
            except csv.Error as error:
                raise InputError(
                    f"line {first}: a quotation mark is not closed ({error})"
                ) from None
        elif separator == " " or not line.strip(separator + " \t\r\n"):
            cells = line.replace(separator, " ").split()
        else:
            cells = line.rstrip("\r\n").split(separator)
        yield Row(first, last, cells, is_comment(line))


def is_comment(line: str) -> bool:
    """Whether a line starts as comments do. One as wide as a row may yet prove to be a row."""
    return line.lstrip().startswith(COMMENT) and not _TWO_TAGS.match(line)


def write_rows(file: IO[bytes], rows: pa.Table, **options: object) -> None:
    """Write a table as CSV, with Arrow's options."""
    pyarrow.csv.write_csv(rows, file, pyarrow.csv.WriteOptions(batch_size=50_000, **options))


def count_lines(text: bytes) -> int:
    """The number of lines, whatever ends them."""
    codes = np.frombuffer(text, np.uint8)
    ends = codes == ord("\n")
    if b"\r" in text:
        ends[:-1] |= (codes[:-1] == ord("\r")) & ~ends[1:]
    return int(np.count_nonzero(ends[:-1])) + bool(text)


def _blocks(text: bytes) -> Iterator[bytes]:
    """Whole lines, a block at a time. Text with quotes is never cut: a cell may span lines."""
    start, size = 0, len(text) if b'"' in text else _BLOCK_BYTES
    filled = len(text) - len(tail := text[-_BLOCK_BYTES // 64 :]) + len(tail.rstrip())
    while start < len(text):  # blank lines at the end make a block of their own
        end = text.find(b"\n", min(start + size, filled) if start < filled else -1) + 1 or len(text)
        yield text[start:end]
        start = end


def _by_arrow(text: bytes, above: int, count: int, layout: Layout) -> list[pa.Table] | None:
    """A block in which every line is one row, as wide as the first. Any other gives None."""
    separator, width = layout.separator, layout.width
    if (separator, width) == ("\t", 2) and b" " in text and not text.translate(None, _PLAIN):
        text = text.replace(b" ", b"\t")  # a row typed with a space, which _uneven reads slowly
    if b'"' in text and (text.count(b'"') % 2 or f'{separator} "'.encode() in text):
        return None
    found = width if b'"' in text else max(width, next(lines_of(text)).count(separator) + 1)
    labels = [str(position) for position in range(min(found, width + 20))]
    try:
        columns = pyarrow.csv.read_csv(
            pa.py_buffer(text),
            pyarrow.csv.ReadOptions(column_names=labels, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=separator),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(labels, TEXT)),
        ).columns
    except pa.ArrowInvalid:
        return None
    filled = columns[:width] if separator == " " else []  # two spaces are not an empty cell
    if len(columns[0]) != count or not all(pc.min(pc.binary_length(c)).as_py() for c in filled):
        return None
    signed = columns[0] if b"#" in text or b"%" in text else columns[0][:0]
    if pc.any(pc.match_substring_regex(signed, REMARK)).as_py():
        return None
    rest = None
    if found > width:
        rest = pc.binary_join_element_wise(*columns[width:], pa.scalar(separator, TEXT))
        rest = pc.ascii_trim(rest, separator + " ")
        starts = pc.utf8_slice_codeunits(rest, 0, 1).unique().to_pylist()
        if not all(_may_follow(start, layout) for start in starts):
            return None
    return [_part(columns[:width], np.arange(above + 1, above + 1 + count), rest)]


def _by_line(text: bytes, above: int, layout: Layout, skipped: Counter[str]) -> Iterator[pa.Table]:
    """Line by line, so that a comment, a blank line and a malformed row are each known as such."""
    separator, width = layout.separator, layout.width
    for batch in batched(rows_of(lines_of(text), separator, above), _BATCH_ROWS):
        kept: list[str] = []
        lines = []
        for line, _, cells, is_signed in batch:
            if not cells:
                skipped["blank lines"] += 1
            elif is_signed and (re.match(REMARK, cells[0]) or not _is_full(cells, layout)):
                skipped["comments"] += 1
            else:
                kept += [*cells, ""] if len(cells) == width else _uneven(cells, line, layout)
                lines.append(line)
        *columns, rest = (pa.array(kept[at :: width + 1], TEXT) for at in range(width + 1))
        yield _part(columns, lines, rest if any(kept[width :: width + 1]) else None)


def _part(columns: list[Any], lines: Any, rest: Any = None) -> pa.Table:
    named = {"line": np.asarray(lines, np.int32)} | {str(at): c for at, c in enumerate(columns)}
    return pa.table(named | ({} if rest is None else {REST: rest}))


def _may_follow(rest: str, layout: Layout) -> bool:
    """A list's row may end in a comment, in hashtags or in NetworkX's attributes."""
    return not rest or (not layout.header and rest[0] in "#{")


def _is_full(cells: list[str], layout: Layout) -> bool:
    rest = "".join(cells[layout.width :]).strip()
    return len(cells) >= layout.width and _may_follow(rest, layout)


def _uneven(cells: list[str], line: int, layout: Layout) -> list[str]:
    """A row's own cells, and then its rest."""
    separator, width = layout.separator, layout.width
    if len(cells) == 1 and separator == "\t" and len(cells[0].split()) == width:
        cells = cells[0].split()
    if layout.header and not "".join(layout.header[len(cells) :]).strip():
        cells += [""] * (width - len(cells))  # columns without a name
    if not _is_full(cells, layout):
        expected = "the header has" if layout.header else "a row should have"
        found = brief(separator.join(cells))
        raise InputError(
            f"line {line}: {expected} {width} cells, and this has {len(cells)}: {found}"
        )
    return [*cells[:width], separator.join(cells[width:]).strip(separator + " ")]


def _tidy(cells: pa.ChunkedArray, padded: bool, escaped: bool) -> pa.ChunkedArray:
    """Trim the cells, and take off the apostrophe that kept a spreadsheet from running one."""
    if padded:
        cells = pc.utf8_trim_whitespace(cells)
    if escaped and pc.any(pc.starts_with(cells, "'")).as_py():
        cells = pc.replace_substring_regex(cells, f"^'{FORMULA_START}", r"\1")
    return cells
