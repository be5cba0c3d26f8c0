"""Walking through stories, and adding up the hazards that each term of a spread gives.

A *term* is one kind of audience, with one exponent and one fade: one entry of the weights in
``agents/rules/audiences.py``. The sums are for a weight of 1, and are all that a likelihood needs.
"""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wellworn.agents.engine.compiling import part
from wellworn.agents.rules.audiences import Audiences, Clock, busy_time
from wellworn.experiments.execution.side_by_side import side_by_side
from wellworn.experiments.execution.threads import thread_count
from wellworn.experiments.fitting.levels import (
    Ears,
    Levels,
    Terms,
    between,
    forget,
    hear,
    over,
    scale_for,
    share_out,
    speak,
    stop_waiting,
    wait,
)

NO_LIMIT = 2**61
ROWS_A_THREAD = 10_000  # at the least


class Rows(NamedTuple):
    """``FirstAdoptions`` as a spread sees them: in ticks, with position n for any newcomer."""

    bounds: np.ndarray
    users: np.ndarray
    ticks: np.ndarray
    parents: np.ndarray


class Sums(NamedTuple):
    """What :class:`Walker` fills in. The last axis is the term."""

    met: np.ndarray  # by adoption: the hazard in its tick, in which at least one offer came
    failed: np.ndarray  # by story and epoch: all other hazard on users who had not yet adopted
    by_sender: bool  # whether ``met`` has only a recorded sender's part, if they were speaking

    @classmethod
    def zeros(
        cls, adoptions: int, cells: tuple[int, int], terms: int, by_sender: bool = False
    ) -> "Sums":
        """Room for so many adoptions, and for so many stories and epochs."""
        return cls(np.zeros((adoptions, terms), np.float32), np.zeros((*cells, terms)), by_sender)


class Walker:
    """Sums hazards in time that follows the adopters' audiences, not the users or the ticks."""

    def __init__(
        self, audiences: Audiences, terms: Terms, clock: Clock, attempts: int | None = None
    ) -> None:
        self.audiences, self.ears, self.terms = audiences, Ears.of(audiences), terms
        self.clock, self.attempts = clock, attempts or NO_LIMIT
        self._room = int(np.diff(terms.starts)[audiences.kinds].sum()) + 1

    def walk(
        self, rows: Rows, windows: np.ndarray, epochs: np.ndarray, slots: np.ndarray, sums: Sums
    ) -> Levels:
        """Add to ``sums`` the ticks of each story's window: a row of its first and its last.

        ``slots`` gives each adoption its row of the sums, or -1. Earlier adopters only speak.
        Returns the last story's levels as its window closes.
        """
        count, n_terms = len(self.audiences.kinds), len(self.terms.fade)
        sizes = n_terms, len(self.terms.fades), len(self.terms.crowding), len(self.terms.fades) + 1
        state = Levels(
            np.zeros(count, np.int64),
            np.empty(self._room),
            np.empty(count),
            self.ears.totals.copy(),
            np.zeros(count + 2, np.int64),
            np.zeros(n_terms),
            *map(np.zeros, sizes),
        )
        model = self.audiences, self.ears, self.terms, self.clock, self.attempts
        _walk(*model, rows, windows, epochs, slots, sums, state)
        return state

    def walk_in_threads(
        self,
        rows: Rows,
        windows: np.ndarray,
        epochs: np.ndarray,
        slots: np.ndarray,
        sums: Sums,
        threads: int | None,
    ) -> None:
        """The same sums. Each thread takes a stretch of the stories, with its share of the rows."""
        reached = rows.ticks <= windows[:, 1].repeat(np.diff(rows.bounds))
        work = np.r_[0, reached.cumsum()][rows.bounds]
        count = min(thread_count(threads), work[-1] // ROWS_A_THREAD + 1)
        cuts = np.r_[work.searchsorted(work[-1] * np.arange(count) / count), len(windows)]

        def walk(first: int, stop: int) -> None:
            own = rows._replace(bounds=rows.bounds[first : stop + 1])
            part_sums = sums._replace(failed=sums.failed[first:stop])
            self.walk(own, windows[first:stop], epochs, slots, part_sums)

        side_by_side([partial(walk, *ends) for ends in pairwise(cuts)], count, "Reading stories")

    def on_users(self, state: Levels, tick: int, weights: np.ndarray) -> np.ndarray:
        """By user, any newcomer last: the hazard at the start of ``tick``, under these weights."""
        hazards = np.zeros(len(self.ears.starts) - 1)
        share_out(self.audiences, self.terms, self.clock, tick, weights, state, hazards)
        return hazards


@part
def _walk(
    audiences: Audiences,
    ears: Ears,
    terms: Terms,
    clock: Clock,
    attempts: int,
    rows: Rows,
    windows: np.ndarray,
    epochs: np.ndarray,
    slots: np.ndarray,
    sums: Sums,
    state: Levels,
) -> None:
    """Go from one tick at which something changes to the next: in between, hazards only fade."""
    users, ticks, newcomer = rows.users, rows.ticks, len(ears.starts) - 2
    start = heard = 0
    for story in range(len(windows)):
        forget(ears, users[start:heard], state)
        start, end, epoch = rows.bounds[story], rows.bounds[story + 1], 0
        first, last = windows[story, 0], windows[story, 1]
        # The rows before these have adopted, have begun to speak, and have fallen silent.
        heard, speaking, silent = start, start - 1, start  # the row before the first is the outside
        born = ticks[start] if start < end else NO_LIMIT
        now = max(born, first)
        while heard < end and ticks[heard] < now <= last + 1:  # these only stop waiting, and speak
            stop_waiting(ears, users[heard], state)
            heard += 1
        while now <= last + 1:
            busy = busy_time(clock, float(now))
            while now > born and (
                speaking < heard or (silent < heard and ticks[silent] + attempts < now)
            ):
                row, sign = (speaking, 1.0) if speaking < heard else (silent, -1.0)
                speaking, silent = speaking + (sign > 0), silent + (sign < 0)
                age = busy - busy_time(clock, float(ticks[max(row, start)] + 1))
                scale_for(terms, max(row - start, 0) + 1, age, state)
                speaker = users[row] if row >= start else newcomer + 1
                speak(audiences, terms, speaker, sign, busy, state)
            if now > last:
                break
            while epoch + 1 < len(epochs) and born + epochs[epoch + 1] <= now:
                epoch += 1
            stop = now + 1 if heard < end and ticks[heard] == now else last + 1
            while heard < end and ticks[heard] == now:
                slot, user, parent = slots[heard], users[heard], start + rows.parents[heard]
                heard += 1
                if slot >= 0 or user != newcomer:
                    hear(audiences, ears, terms, user, busy, state)
                if slot >= 0:
                    if sums.by_sender and silent <= parent < speaking:
                        age = busy - busy_time(clock, float(ticks[parent] + 1))
                        scale_for(terms, parent - start + 1, age, state)
                        between(audiences, ears, terms, users[parent], user, state)
                    over(terms, busy_time(clock, float(now + 1)) - busy, state, sums.met[slot])
            if heard < end:
                stop = min(stop, ticks[heard])
            if silent < heard:
                stop = min(stop, ticks[silent] + attempts + 1)
            if epoch + 1 < len(epochs):
                stop = min(stop, born + epochs[epoch + 1])
            length = busy_time(clock, float(stop)) - busy
            wait(terms, length, state, sums.failed[story, epoch])
            now = stop
