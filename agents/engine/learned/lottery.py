"""Picking an entry from a row of a sparse matrix in proportion to its weight, in constant time.

A guide table (Chen and Asau's method) says where to start looking among the running shares.
"""

from typing import NamedTuple

import numpy as np

from wellworn.agents.engine.compiling import lean, part


class Lottery(NamedTuple):
    """Rows of weighted entries."""

    starts: np.ndarray
    totals: np.ndarray  # by row
    running: np.ndarray  # by entry: the share of its row's total, up to and including it
    guide: np.ndarray  # for each of a row's equal slices of 0 to 1: its first entry, from 0


def make_lottery(starts: np.ndarray, weights: np.ndarray) -> Lottery:
    """The lottery of the rows ``weights[starts[row] : starts[row + 1]]``."""
    starts, running = np.array(starts, np.int64), np.array(weights, np.float64)
    lottery = Lottery(starts, np.zeros(len(starts) - 1), running, np.zeros(len(running), np.int32))
    _fill(*lottery)
    return lottery


@part
def _fill(starts: np.ndarray, totals: np.ndarray, running: np.ndarray, guide: np.ndarray) -> None:
    """Work the tables out from the weights, which ``running`` has at first."""
    for row in range(len(totals)):
        start, stop = starts[row], starts[row + 1]
        for entry in range(start, stop):
            totals[row] += running[entry]
            running[entry] = totals[row]
        for entry in range(start, stop):
            running[entry] = running[entry] / totals[row] if totals[row] else 1.0
        entry = start
        for place in range(stop - start):
            while running[entry] <= place / (stop - start):
                entry += 1
            guide[start + place] = entry - start


@lean
def pick(lottery: Lottery, row: int, luck: float) -> int:
    """The entry that a uniform draw picks. The row's total must not be 0."""
    start = lottery.starts[row]
    entry = start + lottery.guide[start + int(luck * (lottery.starts[row + 1] - start))]
    while lottery.running[entry] <= luck:
        entry += 1
    return entry


@lean
def share(lottery: Lottery, row: int, entry: int) -> float:
    """An entry's share of its row."""
    before = lottery.running[entry - 1] if entry > lottery.starts[row] else 0.0
    return lottery.running[entry] - before
