"""Changing the chances of a run that is under way.

Waits are memoryless, so what is left of each is spent at the new rate, as in first arrival.
"""

from typing import Any

import numpy as np

from wellworn.agents.engine.compiling import lean, part
from wellworn.agents.engine.stepping.attempts import (
    find_soonest,
    set_wake,
    stretch,
    tries_every_step,
)
from wellworn.agents.engine.stepping.changes import wait_for_outside
from wellworn.agents.engine.stepping.links import hindrance
from wellworn.agents.engine.stepping.state import SUSCEPTIBLE, attach
from wellworn.agents.rules.waiting import hazard


@part
def dampen(address: int, arcs: np.ndarray, factor: float) -> None:
    """Multiply the chances of these sorted arcs by ``factor``."""
    run, sender = attach(address), 0
    for index in range(len(arcs)):
        arc = arcs[index]
        while run.indptr[sender + 1] <= arc:
            sender += 1
        before = hindrance(run, np.int64(run.drawn_for[sender]), arc)
        run.factors[arc] *= factor
        if run.drawn_for[sender] >= 0:
            stretch(run, sender, arc, before)
            if index + 1 == len(arcs) or arcs[index + 1] >= run.indptr[sender + 1]:
                _wake_anew(run, sender)


@part
def rescale(address: int) -> None:
    """Put ``new_factors`` and ``new_readiness`` in force. Both may be higher than the old.

    ``new_readiness`` is left holding the old.
    """
    run = attach(address)
    for user in range(run.n_users):
        old = run.readiness[user]
        run.readiness[user], run.new_readiness[user] = run.new_readiness[user], old
        run.cursors[user] = 0
        if run.background and run.cells[user] == SUSCEPTIBLE and run.readiness[user] != old:
            left, steps = run.outside_left[user], run.now - run.outside_since[user]
            if steps:
                left = max(left - steps * hazard(run.background * old), 0.0)
            wait_for_outside(run, user, left)
    for sender in range(run.n_users):
        kind = np.int64(run.drawn_for[sender])
        for arc in range(run.indptr[sender], run.indptr[sender + 1]):
            before, run.factors[arc] = run.factors[arc], run.new_factors[arc]
            if kind >= 0:
                before *= run.new_readiness[run.receivers[arc]] if kind < run.memes else 1.0
                if hindrance(run, kind, arc) != before:
                    stretch(run, sender, arc, before)
        if kind >= 0:
            _wake_anew(run, sender)


@lean
def _wake_anew(run: Any, sender: int) -> None:
    find_soonest(run, sender)
    if run.cells[sender] >= 0:
        set_wake(run, sender, tries_every_step(run, sender))
