"""A log that is read and sorted once, for all the questions that are put to it."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from wellworn.environments.camps import find_camps
from wellworn.environments.errors import InputError
from wellworn.environments.files.events import read_events
from wellworn.environments.first_adoptions import FirstAdoptions
from wellworn.environments.period import Period, microseconds
from wellworn.environments.reposts import Reposts, is_repost
from wellworn.environments.settings.learned_spread import LearnedSpread
from wellworn.experiments.trees import Trees


class StoryLog:
    """What the analyses of a log share. Each takes one as ``events``.

    Attributes:
        events: The table, as ``read_events`` returns it.
        inferred: The trees of all its stories, by each spread that has inferred their senders.
    """

    def __init__(self, events: Any) -> None:
        self.events = read_events(events)
        self.inferred: dict[LearnedSpread, Trees] = {}
        self._camps: dict[int | None, np.ndarray] = {}
        self._fits: dict[int | None, Any] = {}

    @classmethod
    def of(cls, events: Any) -> "StoryLog":
        """``events`` prepared, unless they already are."""
        return events if isinstance(events, cls) else cls(events)

    @cached_property
    def posts(self) -> Reposts:
        """Its rows in order, original posts included."""
        return Reposts.of_every_row(self.events)

    @cached_property
    def reposts(self) -> Reposts:
        """Only those from one user to another."""
        return self.posts if is_repost(self.events).all() else Reposts.from_events(self.events)

    @cached_property
    def adoptions(self) -> FirstAdoptions:
        """Who first took up each story."""
        return FirstAdoptions.of(self.posts)

    def until(self, end: pd.Timestamp) -> "StoryLog":
        """The rows that are no later than ``end``."""
        kept = self.events.time <= end
        return self if kept.all() else StoryLog(self.events[kept])

    def camps(self, count: int | None = None) -> np.ndarray:
        """Each user's camp, as ``find_camps`` gives it."""
        if type(count) not in (int, type(None)) or count not in self._camps:
            self._camps[count] = find_camps(self.adoptions, count, self.posts)
        return self._camps[count]

    def fit(self, camps: int | None = None) -> Any:
        """The spread fitted to this log, with a fixed seed. It is made once."""
        from wellworn.experiments.fitting.spread.fit_spread import fit_spread  # circular

        if camps not in self._fits:
            self._fits[camps] = fit_spread(self, camps=camps, rng=0)
        return self._fits[camps]

    def spread(self, fit: Any, camps: int | None) -> LearnedSpread:
        """What ``fit`` has learned or, if that is None, what the log's own has."""
        spread = self.fit(camps).spread if fit is None else getattr(fit, "spread", fit)
        if not isinstance(spread, LearnedSpread):
            raise InputError(f"fit must be a result of fit_spread, not {type(fit).__name__}")
        return spread

    @cached_property
    def has_senders(self) -> bool:
        """Whether any row goes from one user to another."""
        return bool((self.posts.senders != self.posts.receivers).any())

    @cached_property
    def period(self) -> Period:
        """When the log begins and ends, stray dates aside."""
        return Period.of(self.events.time)

    def lacks_sender(self, adoptions: FirstAdoptions) -> np.ndarray:
        """Which of ``adoptions`` come from a row without a sender, unlike an original post."""
        rows, lacking = self.events[self.events.sender.isna()], adoptions.parents < 0
        if len(rows) < len(self.events):
            blank = [adoptions.ids.get_indexer(rows.receiver), microseconds(rows.time)]
            adopted = [adoptions.users[lacking], adoptions.times[lacking]]
            lacking[lacking] = pd.MultiIndex.from_arrays(adopted).isin(
                pd.MultiIndex.from_arrays(blank)
            )
        return lacking
