"""Who takes a story up next: each user's share of the hazard, over the wait for that adoption."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import exprel

from wellworn.environments.errors import InputError
from wellworn.environments.files.events import read_events
from wellworn.environments.first_adoptions import FirstAdoptions, first_of_each
from wellworn.environments.network.ids import encode
from wellworn.environments.period import MICROSECOND
from wellworn.experiments.fitting.hazards import Rows
from wellworn.experiments.fitting.spread.habits import LATELY, TIMELY
from wellworn.experiments.fitting.spread.listing import listed_next
from wellworn.experiments.fitting.spread.so_far import Reader
from wellworn.experiments.fitting.spread.source import known_or_new

WAITS, LONGEST = 40, 8  # stretches of the wait; and its end, in the slowest fade's lifetimes
THIRDS = np.array([[-1.2], [0.0], [1.2]])  # standard deviations
DATES = 128  # at which the log's activity is counted


class Ranker:
    """Ranks users under a spread that was learned from ``log``."""

    def __init__(self, reader: Reader, log: FirstAdoptions, listed: np.ndarray) -> None:
        self.reader, self.log, spread = reader, log, reader.spread
        self.ids, self.tick = spread.network.ids, spread.tick // MICROSECOND
        self._listed = listed_next(listed, np.bincount(log.users, minlength=len(self.ids)))
        timely = np.array([name.endswith(TIMELY) for name in spread.kinds])
        self._timely = timely[np.nonzero(reader.used)[0]]
        self._waits = np.r_[
            0, np.geomspace(0.3 / spread.fades[0], LONGEST / spread.fades[-2], WAITS)
        ]
        fades, lengths = spread.fades[reader.walker.terms.fade], np.diff(self._waits)[:, None]
        self._spans = np.exp(-fades * self._waits[:-1, None]) * lengths * exprel(-fades * lengths)
        self._first, self._span = log.times.min(), max(np.ptp(log.times), 1)
        self._active_after = lru_cache(max(2**24 // len(self.ids), 1))(self._count_activity)

    def of_table(self, rows: Any) -> pd.Series:
        """``SpreadFit.next_adopters``."""
        if not _is_tidy(rows):
            rows = read_events(rows)
        if "story" in rows and len(names := rows["story"].unique()) > 1:
            raise InputError(
                f"rows must be those of one story, but they have {len(names):,}, such as "
                f"{names[0]} and {names[1]}: pass events[events.story == name]"
            )
        times = rows["time"].array.as_unit("us").asi8
        order, ends = np.argsort(times, kind="stable"), [rows["receiver"]]
        if (senders := rows["sender"]).notna().any():
            ends.insert(0, senders.fillna(ends[0]))
        ids, codes = encode(*ends)
        sent, received = (codes[end][order].astype(np.int32) for end in (0, -1))
        bounds, users, times, parents = first_of_each(
            np.array([0, len(times)]), sent, received, times[order], len(ids)
        )
        story = Rows(bounds, known_or_new(self.ids, ids)[users], times // self.tick, parents)
        chances = self.chances(story)
        newcomer, chances[story.users], chances[-1] = chances[-1], -1, -1
        order = np.argsort(-chances)[
            : len(self.ids) - np.count_nonzero(story.users < len(self.ids))
        ]
        ranked = pd.Series(chances[order], self.ids[order], name="chance", copy=False)
        ranked.attrs["newcomer"] = float(newcomer)
        return ranked

    def chances(self, story: Rows) -> np.ndarray:
        """By position, any newcomer last: the chance of being next, given that somebody is.

        Who is about is forecast from the end of the log. Where the log goes on past the story's
        last row, it shows who was about, and the forecast gives way to that.
        """
        reader, born, now = self.reader, story.ticks[0], story.ticks[-1]
        _, _, appeal, levels = reader.read(story, born, now)
        epochs = reader.spread.appeal.epochs.searchsorted(now - born + self._waits[1:], "right") - 1
        totals = levels.totals.clip(min=0) * reader.weights
        moments = appeal.means[0, epochs], appeal.variances[0, epochs]
        worth = _worth(totals, self._spans, *moments)
        date = int(np.clip((now * self.tick - self._first) / self._span, 0, 1) * DATES)
        shown = (1 - 0.5 ** (LATELY * (1 - date / DATES))) * self._timely
        chances = reader.walker.on_users(levels, now + 1, reader.weights * worth * (1 - shown))
        if date < DATES:
            chances[:-1] += (totals * worth) @ shown * self._active_after(date)
        at_once, row = np.zeros(len(chances)), slice(*self._listed.indptr[story.users[-1] :][:2])
        at_once[self._listed.indices[row]] = self._listed.data[row]
        adopters = story.users[story.users < len(self.ids)]
        chances[adopters] = at_once[adopters] = 0
        return at_once + chances * ((1 - at_once.sum()) / (chances.sum() or 1))

    def _count_activity(self, date: int) -> np.ndarray:
        ahead = (self.log.times - self._first) / self._span - date / DATES
        later = ahead >= 0
        counts = np.bincount(self.log.users[later], 0.5 ** (LATELY * ahead[later]), len(self.ids))
        return counts / counts.sum()


def _is_tidy(rows: Any) -> bool:
    """Whether they are rows of a table that ``read_events`` made, and need no second reading."""
    return (
        isinstance(rows, pd.DataFrame)
        and len(rows) > 0
        and rows.columns.tolist()[:4] == ["sender", "receiver", "time", "hashtags"]
        and isinstance((times := rows["time"].array).dtype, pd.DatetimeTZDtype)
        and not (times.isna().any() or rows["receiver"].hasnans)
    )


def _worth(
    totals: np.ndarray, spans: np.ndarray, means: np.ndarray, variances: np.ndarray
) -> np.ndarray:
    """By term: the chance that the next adoption is due to a unit of its present hazard.

    That is the integral of its fade, which ``spans`` has by stretch of the wait, times the appeal,
    times the chance that nobody has adopted yet. The appeal takes three values, each a third of
    its distribution.
    """
    appeals = np.exp(means + THIRDS * np.sqrt(variances))
    hazards = appeals * (spans @ totals)
    survivals = np.ones(hazards.shape)
    survivals[:, 1:] = np.exp(-hazards[:, :-1].cumsum(axis=1))
    return (survivals * appeals * exprel(-hazards)).sum(axis=0) @ spans
