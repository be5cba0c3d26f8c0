"""A fit as a file: its spread, and the log and settings from which it can be made again."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wellworn.environments.errors import InputError, resolve_rng, whole
from wellworn.environments.files.source import naming
from wellworn.environments.files.spread_file import FRESH, MISMATCH, read_spread, write_spread
from wellworn.environments.first_adoptions import FirstAdoptions
from wellworn.environments.network.ids import as_index
from wellworn.environments.network.network import Network
from wellworn.environments.period import Period, moment
from wellworn.experiments.fitting.spread.assembly import USERS_COLUMNS, Learned
from wellworn.experiments.fitting.spread.source import Options, Source

ROWS = {"bounds": np.int64, "users": np.int32, "times": np.int64, "parents": np.int32}


def save(source: Source, learned: Learned, path: str | os.PathLike[str]) -> None:
    """Write it all, whole or not at all."""
    log, given, period = source.log, source.given, source.period
    arrays = {name: getattr(log, name) for name in ("names", *ROWS)} | {
        "tried": learned.tried,
        FRESH: np.array(learned.fresh[1:]),
        "listed": source.listed,
    }
    extra: dict[str, Any] = source.options._asdict() | {"network": None, "noun": log.names.name}
    extra["period"] = [
        period.start.isoformat(),
        period.end.isoformat(),
        period.before,
        period.after,
    ]
    if given is not None:
        arrays |= {name: getattr(given, name) for name in ("senders", "receivers", "weights")}
        arrays |= {"places": source.places, **given.given_labels}
        extra["network"] = {"directed": given.directed, "labels": list(given.given_labels)}
    write_spread(learned.spread, path, arrays=arrays, extra=extra)


def load(path: str | os.PathLike[str]) -> tuple[Source, Learned]:
    """Read what :func:`save` wrote. The kernels check no index, so a wrong one must stop here."""
    spread, arrays, extra = stored = read_spread(path)
    with naming(Path(path).name):
        if not isinstance(extra, dict) or not {"tried", FRESH} <= set(arrays):
            raise InputError("it holds a spread for a scenario file, and not a whole fit")
        try:
            rows = {
                name: arrays[name].astype(kind, casting="same_kind") for name, kind in ROWS.items()
            }
            names = as_index(arrays["names"]).rename(extra["noun"])
            log = FirstAdoptions(spread.network.ids, names, **rows)
            listed = arrays["listed"].astype(np.int64, casting="same_kind").reshape(3, -1)
            _check(log, listed)
            tried = arrays["tried"].astype(float).reshape(spread.weights.shape)
            given = extra["network"] and _given(spread.network, arrays, **extra["network"])
            tick, camps = (
                extra[name] and whole(name, extra[name], 1) for name in ("tick", "camps")
            )
            source = Source(
                log,
                listed,
                Options(given, tick, camps, resolve_rng(extra["rng"])),
                _period(*extra["period"]),
            )
            if not source.log.ids.equals(spread.network.ids):
                raise ValueError("its log and its spread have different users")
        except MISMATCH as error:
            raise InputError(f"it is damaged ({error})") from None
    return source, Learned(spread, tried, stored.for_new_stories.appeal)


def _period(start: str, end: str, before: int, after: int) -> Period:
    return Period(
        moment("start", start), moment("end", end), whole("strays", before), whole("strays", after)
    )


def _given(
    whole: Network, arrays: dict[str, np.ndarray], directed: bool, labels: list[str]
) -> Network:
    ids = whole.ids[arrays["places"]]
    once = directed | (arrays["senders"] < arrays["receivers"])
    senders, receivers = (ids[arrays[name][once]] for name in ("senders", "receivers"))
    network = Network.from_links(
        senders, receivers, arrays["weights"][once], directed=directed, users=ids
    )
    own = whole.own_columns.drop(columns=list(USERS_COLUMNS)).loc[ids]
    columns: dict[str, Any] = {name: pd.Series(arrays[name], ids) for name in labels}
    return network.with_labels(**columns, **dict(own.items()))


def _check(log: FirstAdoptions, listed: np.ndarray) -> None:
    sizes, count = np.diff(log.bounds), len(log.users)
    shapes = {each.shape for each in (log.users, log.times, log.parents)}
    if shapes != {(count,)} or log.bounds[0] or log.bounds[-1] != count or (sizes < 1).any():
        raise ValueError("its log's stories do not fit its rows")
    places = np.arange(count) - log.bounds[log.stories]
    sound = (
        (log.users >= 0) & (log.users < len(log.ids)) & (log.parents >= -1) & (log.parents < places)
    )
    sound = np.r_[sound, ((listed[:2] >= 0) & (listed[:2] < len(log.ids))).ravel()]
    if not sound.all() or (np.diff(log.times)[places[1:] > 0] < 0).any():
        raise ValueError("its log's rows are out of range or out of order")
