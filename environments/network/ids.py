"""Users' own ids, and the positions 0 .. n-1 that stand for them in arrays."""

import re
from collections.abc import Iterable, Mapping, Set
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from wellworn.environments.errors import InputError

# The names of columns that hold users: user, sender, author_id, userId, screen_name, ...
HOLDS_USERS = re.compile(
    r"(.*[_. ])?(user|sender|receiver|source|target|node|account|author|seed|name|id)(name|id)?s?",
    re.IGNORECASE,
)


class _IdsOrScores(tuple[Any, ...]):
    """Numbers that are ids, unless the network turns out to have one user for each entry."""

    argument: str
    entries: int


def listed_ids(name: str, ids: Any) -> tuple[Any, ...]:
    """The ids that an argument lists, without repeats. What only looks like ids is refused."""
    if isinstance(ids, _IdsOrScores):
        return ids
    _refuse_other_shapes(name, ids)
    if hasattr(ids, "dtype"):
        _refuse_rounded(ids)  # before a list hides how narrow its floats were
    values = ids.tolist() if hasattr(ids, "tolist") else list(ids)
    if any(isinstance(value, bool | np.bool_) for value in values):
        raise InputError(f"{name} must be user ids, not true and false: pass network.ids[mask]")
    try:
        distinct = tuple(dict.fromkeys(values))
    except TypeError as error:
        raise InputError(f"{name} must be a list of user ids: {error}") from None
    mostly_repeats = len(values) >= 2 * max(len(distinct), 2)
    if not mostly_repeats or not _are_numbers(distinct) or _is_named_for_users(ids):
        return distinct
    is_array, is_binary = hasattr(ids, "dtype"), set(distinct) <= {0, 1}
    if is_array and is_binary:
        raise InputError(
            f"{name} holds only 0 and 1, like a mask: pass network.ids[mask == 1] or, if those are "
            "the ids, a set of them"
        )
    if is_array or is_binary:
        distinct = _IdsOrScores(distinct)
        distinct.argument, distinct.entries = name, len(values)
    return distinct


def refuse_scores(ids: Any, n_users: int) -> None:
    """Refuse what ``listed_ids`` had to leave open, now that the network's size is known."""
    if isinstance(ids, _IdsOrScores) and ids.entries == n_users:
        raise InputError(
            f"{ids.argument} has a number for each of the {n_users:,} users, like a mask or a "
            "score: pass network.ids[np.array(scores) > 0] or, if those are the ids, a set of them"
        )


def _refuse_other_shapes(name: str, ids: Any) -> None:
    if isinstance(ids, str | bytes) or not isinstance(ids, Iterable) or hasattr(ids, "columns"):
        raise InputError(f"{name} must be a list of user ids, such as [0, 107], not {ids!r}")
    if isinstance(ids, Mapping) and not isinstance(ids, Set):  # NetworkX's graph.nodes is both
        raise InputError(
            f"{name} is a mapping, whose values would be ignored: list the ids that you mean, "
            "such as its .keys(), or those whose value is true"
        )
    if isinstance(ids, pd.Series) and not _values_are_ids(ids):
        raise InputError(
            f"{name} is a Series, whose ids could be its labels or its values: "
            "pass its .index (as for degree.nlargest(5)), its .tolist() or, if it is a mask, "
            "mask.index[mask == 1]"
        )


def _values_are_ids(series: pd.Series) -> bool:
    """Whether it is a column of users, or a plain list, and not a score for each user."""
    if any(series.index.names) or series.index.dtype.kind != "i":
        return False
    if _is_named_for_users(series) or not _are_numbers(series):
        return True
    # Scores of the users 0, 1, 2, ... are indexed like a plain list. Their repeats tell them apart.
    return (
        series.name is None and series.is_unique and series.index.equals(pd.RangeIndex(len(series)))
    )


def _is_named_for_users(ids: Any) -> bool:
    return HOLDS_USERS.fullmatch(str(getattr(ids, "name", ""))) is not None


def _are_numbers(values: Iterable[Any]) -> bool:
    return all(isinstance(value, Real) for value in values)


def _refuse_rounded(values: Any) -> None:
    """A float holds only so many digits, so a long id that became one is now another's id."""
    values = np.asarray(values).ravel()
    if values.dtype == object:
        values = np.array([value for value in values if isinstance(value, float | np.floating)])
    if values.dtype.kind == "f":
        rounded = values[abs(values) >= 2.0 ** (np.finfo(values.dtype).nmant + 1)]
        if len(rounded):
            raise InputError(
                f"the id {rounded[0]:.6g} is a float, which has lost its last digits: keep long "
                "ids as whole numbers or text, for instance with dtype='Int64' in pandas"
            )


def as_index(ids: Iterable[Any], copy: bool | None = None) -> pd.Index:
    """Ids in a flat index, with one dtype for whole numbers and one for text."""
    if isinstance(ids, str | bytes) or not isinstance(ids, Iterable):
        raise InputError(f"user ids must come in a list, such as [{ids!r}], not as {ids!r}")
    values = ids if hasattr(ids, "dtype") else list(ids)
    index = pd.Index(values, copy=copy, tupleize_cols=False)
    if isinstance(index.dtype, pd.CategoricalDtype):
        index = pd.Index(np.asarray(index), tupleize_cols=False)
    if index.hasnans:
        raise InputError("a user id is missing")
    kind = index.inferred_type
    if kind not in ("integer", "string"):
        _refuse_rounded(index)
    if index.empty or (kind == "integer" and index.min() >= -(2**63) and index.max() < 2**63):
        return index.astype(np.int64, copy=copy is not False)
    return index.astype("str") if kind == "string" else index


def encode(*columns: Iterable[Any]) -> tuple[pd.Index, list[np.ndarray]]:
    """The distinct ids in ``columns``, sorted, and each column as positions among them.

    Sorting makes everything downstream independent of the order of a file's rows.
    """
    indexes = [as_index(column, copy=False) for column in columns]
    filled = [index for index in indexes if len(index)] or indexes
    if all(index.dtype == np.int64 and len(index) for index in filled):
        numbers = [index.to_numpy(np.int64) for index in indexes]
        least = min(int(column.min()) for column in numbers if len(column))
        span = max(int(column.max()) for column in numbers if len(column)) - least + 1
        if span <= 4 * sum(map(len, numbers)):
            return _encode_by_table(numbers, least, span)
    codes, ids = pd.factorize(filled[0].append(filled[1:]))
    order = ids.argsort() if ids.dtype != object else _order_of_anything(ids)
    rank = np.empty(len(ids), np.int32)
    rank[order] = np.arange(len(ids))
    ends = np.cumsum([len(index) for index in indexes])
    return as_index(ids[order]).rename("user"), np.split(rank[codes], ends[:-1])


def _encode_by_table(
    numbers: list[np.ndarray], least: int, span: int
) -> tuple[pd.Index, list[np.ndarray]]:
    """Numbers that lie close together need no hashing and no sort."""
    if 0 <= least <= span:  # a longer table costs less than a copy of each column
        offsets, least, span = numbers, 0, least + span
    else:
        offsets = [column - least for column in numbers]
    present = np.zeros(span, bool)
    for column in offsets:
        present[column] = True
    rank = np.cumsum(present, dtype=np.int32) - 1
    return pd.Index(np.flatnonzero(present) + least, name="user"), [rank[c] for c in offsets]


def _order_of_anything(ids: pd.Index) -> np.ndarray:
    keys = [(0, user, "") if isinstance(user, Real) else (1, 0, repr(user)) for user in ids]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__))


def locate(ids: pd.Index, wanted: Iterable[Any]) -> np.ndarray:
    """The position of each wanted id, or -1. Typed text finds a number, and a number its text."""
    index = as_index(wanted)
    found = ids.get_indexer(index)
    missing = found < 0
    if missing.any() and index.dtype != ids.dtype:
        spelt = index[missing].map(str)
        if ids.dtype == np.int64:  # "107" is user 107, but "007" is not user 7
            spelt = pd.Index([_number_spelt(text) for text in spelt], dtype=object)
        found[missing] = ids.get_indexer(spelt)
    return found


def _number_spelt(text: str) -> int | str:
    return int(text) if text.removeprefix("-").isdecimal() and str(int(text)) == text else text
