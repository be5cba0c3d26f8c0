"""Checking a learned spread that comes from a file. The kernels check no index."""

import numpy as np
import pandas as pd

from wellworn.agents.rules.audiences import HOURS
from wellworn.environments.errors import MAX_STEP
from wellworn.environments.network.network import Network
from wellworn.environments.settings.learned_spread import (
    CROWD,
    OUTSIDE,
    ROUTE,
    Appeal,
    LearnedSpread,
)

LARGEST = 1e60  # a product of a few such numbers is still finite


def check_spread(spread: LearnedSpread) -> None:
    """Raise a ``ValueError`` that names the first part which does not fit the rest."""
    n, given, clock = spread.network.n_users, spread.audiences, spread.clock
    _check_network(spread.network)
    _whole("audiences' kinds", given.kinds, len(spread.kinds))
    count = len(given.kinds)
    _rows("speakers", given.speaker_starts, given.spoken_to, given.volumes, (n + 2, count))
    _rows("members", given.member_starts, given.members, given.heeds, (count, n + 1))
    _need("kinds", 0 < len(spread.kinds) < 2**15 and {*map(type, spread.kinds)} == {str})
    _need(
        "ways", len(spread.ways) == len(spread.kinds) and {*spread.ways} <= {ROUTE, CROWD, OUTSIDE}
    )
    _numbers("fades", spread.fades, (len(spread.fades),))
    _numbers("crowding", spread.crowding, (len(spread.crowding),))
    shape = len(spread.kinds), len(spread.crowding), len(spread.fades)
    _numbers("weights", spread.weights, shape)
    _numbers("draws", spread.draws, (max(len(spread.draws), 1), *shape))
    _numbers("clock", clock.shares, (HOURS + 1,))
    ends = clock.shares[0] == 0 and abs(clock.shares[-1] - 1) < 1e-9
    _need("clock", ends and (np.diff(clock.shares) >= 0).all())
    _need("tick", spread.tick > pd.Timedelta(0))
    _need("day", bool(np.isclose(clock.day, pd.Timedelta("1D") / spread.tick, atol=0)))
    check_appeal(spread.appeal)
    attempts = 1 if spread.attempts is None else spread.attempts
    _need("attempts", type(attempts) is int and 0 < attempts <= MAX_STEP)


def check_appeal(appeal: Appeal) -> None:
    """Likewise for a law of appeal."""
    epochs = appeal.epochs
    _whole("epochs", epochs, MAX_STEP)
    _need("epochs", epochs[:1].tolist() == [0] and (epochs[1:] > epochs[:-1]).all())
    for values in appeal[1:]:
        _numbers("appeal", abs(values), epochs.shape)


def _check_network(network: Network) -> None:
    n, labels = network.n_users, network.given_labels
    _need("ids", n > 0 and network.ids.is_unique)
    _rows("links", network.indptr, network.receivers, network.weights, (n, n))
    _need("labels", all(each.shape == (n,) for each in labels.values()))
    _need("labels", "is_core" not in labels or labels["is_core"].dtype == bool)
    _need("columns", all(len(each) == n for each in network.given_columns.values()))


def _rows(
    name: str, starts: np.ndarray, columns: np.ndarray, values: np.ndarray, shape: tuple[int, int]
) -> None:
    """A sparse matrix by row, each of which is sorted."""
    _whole(name, columns, shape[1])
    _whole(name, starts, len(columns) + 1)
    _numbers(name, values, columns.shape)
    _need(name, len(starts) == shape[0] + 1 and (starts[0], starts[-1]) == (0, len(columns)))
    _need(name, (starts[1:] >= starts[:-1]).all())
    _need(name, np.isin(np.flatnonzero(columns[1:] < columns[:-1]) + 1, starts).all())


def _whole(name: str, values: np.ndarray, bound: int) -> None:
    _need(name, values.ndim == 1 and values.dtype.kind in "iu" and values.dtype.isnative)
    _need(name, values.dtype != np.uint64 and ((values >= 0) & (values < bound)).all())


def _numbers(name: str, values: np.ndarray, shape: tuple[int, ...]) -> None:
    _need(name, values.shape == shape and values.dtype.kind in "fiu" and values.dtype.isnative)
    _need(name, values.min(initial=0) >= 0 and float(values.max(initial=0)) <= LARGEST)


def _need(name: str, holds: bool | np.bool_) -> None:
    if not holds:
        raise ValueError(f"the values of its {name} are impossible")
