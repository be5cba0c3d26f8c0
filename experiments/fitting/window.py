"""Which part of a log is a fit's evidence, and which part becomes its network."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from wellworn.environments.errors import InputError, TooThinError
from wellworn.environments.period import Cut, Period, microseconds, moment, spelt, spelt_time
from wellworn.environments.reposts import is_repost


class Window(NamedTuple):
    """The stretch of a log that a cascade is fitted to.

    Attributes:
        period: The log's observed period, with the user's own ends in place of its own.
        start: The tick at which the evidence begins, or None for the whole period.
        cut: If a network is to be built: the reposts before it are the links. Otherwise None.
    """

    period: Period
    start: pd.Timestamp | None
    cut: Cut | None


def observed(events: pd.DataFrame, end: Any) -> Period:
    """The log's period, up to ``end`` if that is given."""
    period = Period.of(events.time)
    if end is not None:
        period = replace(period, end=moment("end", end), after=0)
        if period.end < period.start:
            raise InputError(
                f"end is {spelt_time(period.end)}, before the log's first repost at "
                f"{spelt_time(period.start)}{' (stray dates aside)' * bool(period.before)}"
            )
    return period


def choose_window(
    events: pd.DataFrame, step: pd.Timedelta, *, has_network: bool, split: Any, start: Any, end: Any
) -> Window:
    """Check ``fit_cascade``'s three times, and fill in those that are None."""
    if has_network and split is not None:
        raise InputError(
            "split says which reposts become the network, and a network is given: use start to "
            "say when the evidence begins"
        )
    reposts = events.time[is_repost(events)]
    if reposts.empty and split is not None:
        raise InputError(
            "split says which reposts become the network, and the log does not say who reposted "
            "whom: use start to say when the evidence begins"
        )
    period = observed(events, end)
    refusal = TooThinError if start is None and split is None else InputError
    start, cut = None if start is None else moment("start", start).ceil(step), None
    if not has_network and not reposts.empty:
        times = np.sort(microseconds(reposts if end is None else reposts[reposts <= period.end]))
        if not len(times):
            raise TooThinError(
                "the log has no repost from one user to another to build a network from"
            )
        # A step is evidence as a whole or not at all, so the cut moves up to the next tick.
        time = start if split is None and start else Cut.of(times, split).time.ceil(step)
        if start and start < time:
            raise InputError("start is before split: a repost cannot be both a link and evidence")
        first = int(times.searchsorted(microseconds(time)))
        start, cut = start or time, Cut(time, first, len(times) - first)
    if start and start > period.end:
        raise refusal(
            f"no step of {spelt(step)} is left to fit: the evidence would start at "
            f"{spelt_time(start)}, and the log ends at {spelt_time(period.end)}"
            f"{' (stray dates aside: end says otherwise)' * bool(period.after)}"
        )
    if start and start < period.start:
        period = replace(period, start=start, before=0)
    return Window(period, start, cut)
