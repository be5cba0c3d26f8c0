"""``SpreadFit.forecast``: from a story's name and dates to its ``Forecast``."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from wellworn.environments.errors import InputError
from wellworn.environments.first_adoptions import FirstAdoptions
from wellworn.environments.interventions.timing import read_time
from wellworn.environments.period import MICROSECOND, date_at, microseconds, spelt_time
from wellworn.environments.settings.learned_cascade import LAST_DATE
from wellworn.experiments.explanations import Doubt
from wellworn.experiments.fitting.spread.forecast import BANDS, Forecast
from wellworn.experiments.fitting.spread.forecasting import Forecaster
from wellworn.experiments.fitting.spread.source import as_rows, known_or_new

POINTS = 100  # on each side of the cut
PILOT, USUAL_RUNS, ADOPTIONS = 20, (100, 1000), 5_000_000  # a large story gets fewer runs
FEWEST_STRANGERS = 5  # adopters, all unknown, who suggest a fit to another log
RUNAWAY = 20  # times the largest story, at which a run is stopped


def date_of(
    name: str, value: Any, since: pd.Timestamp, step: pd.Timedelta | None = None
) -> pd.Timestamp:
    """A date as it is; or a length of time, or a number of ``step``, counted ``since`` another."""
    time = read_time(name, value)
    if isinstance(time, pd.Timestamp):
        return time
    if isinstance(time, int) and step is None:
        raise InputError(f"{name} must be a length of time such as 24h, or a date, not {value!r}")
    length = time * (step // MICROSECOND) if isinstance(time, int) else time // MICROSECOND
    if microseconds(since) + length > microseconds(LAST_DATE):
        raise InputError(f"{name}={value!r} falls after the year 9999")
    return date_at(microseconds(since) + length)


def began(story: FirstAdoptions) -> pd.Timestamp:
    """When the first of these stories did."""
    return date_at(story.times[0])


def predict(
    forecaster: Forecaster,
    story: FirstAdoptions,
    dates: tuple[pd.Timestamp, pd.Timestamp, pd.Timestamp],
    runs: int | None,
    rng: int,
    notes: list[str],
    **options: Any,
) -> Forecast:
    """Forecast one ``story``. The ``dates`` are ``at``, ``until``, and the end of its log."""
    (at, until, end), tick = map(microseconds, dates), forecaster.tick
    if until // tick <= at // tick:
        raise InputError(
            f"ahead must end at least a tick of the log's clock after {spelt_time(dates[0])}, "
            f"not at {spelt_time(dates[1])}"
        )
    ids, past = forecaster.spread.network.ids, story.before(at + 1)
    rows = as_rows(past, known_or_new(ids, past.ids[past.users]), tick)
    if len(rows.users) >= FEWEST_STRANGERS and (rows.users == len(ids)).all():
        notes = [*notes, Doubt("The fit knows none of its adopters, so all count as newcomers.")]
    future = np.unique(at + ((until - at) * np.linspace(0, 1, POINTS + 1) ** 2).astype(np.int64))
    future[-1], interventions = until, options.pop("interventions", None)
    options["most"] = most = RUNAWAY * (len(past.users) + forecaster.largest)
    simulate = partial(forecaster.runs, rows, at // tick, future // tick, rng=rng, **options)
    if runs is None:
        runs = int(np.clip(ADOPTIONS / (1 + simulate(count=PILOT)[:, -1].mean()), *USUAL_RUNS))
    later = simulate(count=runs)
    if (runaways := np.mean(later[:, -1] >= most)) >= BANDS["low"]:
        notes = [*notes, Doubt(f"It runs away in {runaways:.0%} of runs, so it may go far higher.")]
    factor, analogues = forecaster.correction(
        rows, at // tick, later[:, -1], until // tick - at // tick
    )
    sizes = without = len(past.users) + np.rint(later * factor).astype(np.int64)
    if interventions is not None:
        columns = forecaster.strikes(story.times[0])
        later = simulate(count=runs, interventions=interventions, columns=columns)
        sizes = len(past.users) + np.rint(later * factor).astype(np.int64)
    points = np.quantile(sizes, list(BANDS.values()), axis=0, method="inverted_cdf")
    bands = pd.DataFrame(points.T, future, list(BANDS))
    if interventions is not None:
        bands["without"] = np.quantile(without, 0.5, axis=0, method="inverted_cdf")
    earlier = past.times[np.linspace(0, len(past.times) - 1, POINTS).astype(int)]
    times = np.union1d(earlier, future)
    observed = np.where(times <= max(end, at), story.times.searchsorted(times, "right"), np.nan)
    curve = pd.DataFrame({"observed": observed}, times).join(bands)
    curve.index = pd.to_datetime(times, unit="us", utc=True).rename("time")
    return Forecast(
        story.names.tolist()[0],
        story.noun,
        *dates[:2],
        len(past.users),
        curve,
        sizes[:, -1].copy(),
        None if interventions is None else without[:, -1].copy(),
        analogues,
        notes,
    )
