"""A learned spread as one file: a zip of NumPy arrays and a JSON header, with no pickle in it."""

import hashlib
import io
import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from wellworn.agents.rules.audiences import Audiences, Clock
from wellworn.environments.errors import InputError
from wellworn.environments.files.output import atomic
from wellworn.environments.files.source import naming, refuse_bomb, refuse_size
from wellworn.environments.files.spread_checks import check_appeal, check_spread
from wellworn.environments.network.ids import as_index
from wellworn.environments.network.network import Network
from wellworn.environments.network.user_columns import TYPE_NAMES, TYPES
from wellworn.environments.period import MICROSECOND
from wellworn.environments.settings.learned_spread import Appeal, LearnedSpread

FORMAT, VERSION, HEADER = "wellworn learned spread", 1, "header.json"
FRESH = "fresh"  # among the further arrays
NUMBERS = ("fades", "crowding", "weights", "draws")
LINKS = {"indptr": np.int64, "receivers": np.int32, "weights": np.float64}
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, MemoryError, pa.ArrowException)
MISMATCH = (LookupError, ValueError, TypeError, AttributeError, OverflowError)


class StoredSpread(NamedTuple):
    """A spread, and the ``arrays`` and JSON ``extra`` that were saved with it."""

    spread: LearnedSpread
    arrays: dict[str, np.ndarray]
    extra: Any

    @property
    def for_new_stories(self) -> LearnedSpread:
        """The spread of a fit's ``cascade``: a whole fit has a law of appeal for new stories."""
        if FRESH not in self.arrays:
            return self.spread
        return replace(self.spread, appeal=Appeal(self.spread.appeal.epochs, *self.arrays[FRESH]))


def write_spread(
    spread: LearnedSpread,
    path: str | os.PathLike[str],
    *,
    arrays: Mapping[str, Any] | None = None,
    extra: Any = None,
) -> None:
    """Write a spread, whole or not at all. The same contents give the same bytes.

    Args:
        spread: What was learned.
        path: The file. ``numpy.load`` can open it too.
        arrays: More arrays by name. Those of objects may hold what ids may: text, numbers, and
            tuples of them. Text comes back as an array of objects.
        extra: Anything that JSON can hold.
    """
    header, own = _parts(spread)
    own |= {f"extra/{name}": values for name, values in (arrays or {}).items()}
    with naming(Path(path).name), atomic(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr(zipfile.ZipInfo(HEADER), json.dumps(header | {"extra": extra}))
        for name, values in own.items():
            ending, data = _encoded(values)
            archive.writestr(
                zipfile.ZipInfo(name + ending), data, zipfile.ZIP_DEFLATED, compresslevel=1
            )


def spread_checksum(spread: LearnedSpread) -> str:
    """A digest that is equal for equal spreads."""
    header, arrays = _parts(spread)
    digest = hashlib.sha256((json.dumps(header) + spread.network.checksum).encode())
    for name, values in arrays.items():
        digest.update(b"" if name.startswith("network/") else _encoded(values)[1])
    return digest.hexdigest()


def read_spread(path: str | os.PathLike[str]) -> StoredSpread:
    """Read what :func:`write_spread` wrote, and check every array of the spread."""
    path = Path(path)
    with naming(path.name), path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                refuse_size(unpacked := sum(part.file_size for part in archive.infolist()))
                refuse_bomb(path.stat().st_size, unpacked)
                header = _header(archive)
                arrays = dict(
                    _decoded(name, archive.read(name))
                    for name in archive.namelist()
                    if name != HEADER
                )
            spread = _assembled(header, arrays)
            others = {name[6:]: own for name, own in arrays.items() if name.startswith("extra/")}
            stored = StoredSpread(spread, others, header.get("extra"))
            check_spread(spread)
            check_appeal(stored.for_new_stories.appeal)
        except InputError:
            raise
        except (*DAMAGE, *MISMATCH, OSError) as error:
            raise InputError(
                f"it is not a saved spread, or is truncated or damaged ({error})"
            ) from None
    return stored


def _header(archive: zipfile.ZipFile) -> dict[str, Any]:
    header = json.loads(archive.read(HEADER))
    if header["format"] != FORMAT:
        raise ValueError(f"its format is {header['format']!r}")
    if header["version"] != VERSION:
        raise InputError(
            f"it is a spread of version {header['version']!r}, and this release of wellworn reads "
            f"version {VERSION}: upgrade wellworn"
        )
    return header


def _parts(spread: LearnedSpread) -> tuple[dict[str, Any], dict[str, Any]]:
    network = spread.network
    header = {
        "format": FORMAT,
        "version": VERSION,
        "tick_microseconds": spread.tick // MICROSECOND,
        "day": float(spread.clock.day),
        "kinds": spread.kinds,
        "ways": spread.ways,
        "attempts": None if spread.attempts is None else int(spread.attempts),
        "directed": bool(network.directed),
        "merged_directions": bool(network.merged_directions),
        "notes": network.notes,
        "labels": list(network.given_labels),
        "columns": [
            [name, TYPE_NAMES[column.type], column.to_pylist()]
            for name, column in network.given_columns.items()
        ],
    }
    arrays = {name: getattr(spread, name) for name in NUMBERS} | {"clock": spread.clock.shares}
    arrays |= {f"audiences/{name}": values for name, values in spread.audiences._asdict().items()}
    arrays |= {f"appeal/{name}": values for name, values in spread.appeal._asdict().items()}
    arrays |= {f"network/{name}": getattr(network, name) for name in ("ids", *LINKS)}
    return header, arrays | {f"network/{name}": own for name, own in network.given_labels.items()}


def _assembled(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> LearnedSpread:
    links = {name: arrays[f"network/{name}"] for name in LINKS}
    network = Network(
        as_index(arrays["network/ids"]).rename("user"),
        **{name: links[name].astype(kind, casting="same_kind") for name, kind in LINKS.items()},
        directed=bool(header["directed"]),
        given_labels={name: arrays[f"network/{name}"] for name in header["labels"]},
        merged_directions=bool(header["merged_directions"]),
        notes=tuple(map(str, header["notes"])),
        given_columns={name: pa.array(own, TYPES[kind]) for name, kind, own in header["columns"]},
    )
    return LearnedSpread(
        network=network,
        tick=pd.Timedelta(header["tick_microseconds"], "us"),
        audiences=Audiences(*(arrays[f"audiences/{name}"] for name in Audiences._fields)),
        kinds=tuple(header["kinds"]),
        ways=tuple(header["ways"]),
        clock=Clock(float(header["day"]), arrays["clock"]),
        appeal=Appeal(*(arrays[f"appeal/{name}"] for name in Appeal._fields)),
        attempts=header["attempts"],
        **{name: arrays[name] for name in NUMBERS},
    )


def _encoded(values: Any) -> tuple[str, bytes]:
    """An array's ending and bytes. NumPy would pickle objects, so those are written as JSON."""
    array = np.asarray(values)
    if array.dtype.kind in "OT":
        return ".json", json.dumps(array.tolist(), default=_plain).encode()
    np.save(data := io.BytesIO(), array, allow_pickle=False)
    return ".npy", data.getvalue()


def _plain(value: Any) -> Any:
    if isinstance(value, np.number | np.bool_):
        return value.item()
    raise InputError(f"to be saved, ids must be numbers, text or tuples of those, not {value!r}")


def _decoded(name: str, data: bytes) -> tuple[str, np.ndarray]:
    if name.endswith(".npy"):
        return name[:-4], np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)
    return name.removesuffix(".json"), np.fromiter(map(_hashable, json.loads(data)), object)


def _hashable(value: Any) -> Any:
    return tuple(map(_hashable, value)) if isinstance(value, list) else value
