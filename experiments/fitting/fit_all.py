"""Every fit of one log, as one result."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from threadpoolctl import threadpool_limits

from wellworn.environments.errors import InputError, TooThinError
from wellworn.environments.network.network import Network
from wellworn.environments.period import Cut
from wellworn.environments.reposts import is_repost
from wellworn.experiments.combined import Combined
from wellworn.experiments.execution.side_by_side import side_by_side
from wellworn.experiments.execution.threads import thread_count
from wellworn.experiments.fitting.calibration import Calibration, calibrate
from wellworn.experiments.fitting.cascade import fit_cascade
from wellworn.experiments.fitting.cascade_fit import CascadeFit
from wellworn.experiments.fitting.preferences import PreferenceFit, fit_preferences
from wellworn.experiments.fitting.spread.backtest import Backtest
from wellworn.experiments.fitting.spread.fit import SpreadFit, backtest_of
from wellworn.experiments.fitting.spread.fit_spread import source_of
from wellworn.experiments.fitting.window import observed
from wellworn.experiments.result import Result
from wellworn.experiments.story_log import StoryLog

QUESTIONS = {  # so that a part which is left out keeps its heading
    "spread": SpreadFit.question,
    "forecast": Backtest.question,
    "cascade": CascadeFit.question,
    "preferences": PreferenceFit.question,
    "calibration": Calibration.question,
}


def fit_all(
    network: Network | None,
    events: Any,
    rng: int,
    split: Any = None,
    learning: Mapping[str, Any] | None = None,
    threads: int | None = None,
    **options: Any,
) -> Combined:
    """The spread, with the options in ``learning``; the five classes, with the others; the rest.

    A part that the log is too thin for says so, and only a log too thin for all is an error.
    """
    log, threads = StoryLog.of(events), thread_count(threads)
    if split is not None:  # a bad one is the user's to correct, and no reason to leave a part out
        if not is_repost(log.events).any():
            raise InputError(
                "split cuts a log's reposts in two, and this log does not say who reposted whom: "
                "use start to say when the evidence begins"
            )
        Cut.of(log.reposts.times, split)
    options["split"] = split if network is None else None
    parts: dict[str, Result | str] = dict.fromkeys(QUESTIONS, "")
    end = options.get("end")
    rows = log if end is None else log.until(observed(log.events, end).end)
    source = source_of(rows, network, **learning or {}, rng=rng, threads=threads)

    def attempt(name: str, fit: Callable[[], Result], excuse: type[InputError]) -> None:
        try:
            parts[name] = fit()
        except excuse as error:
            parts[name] = f"Left out, because {error}."

    fits = [  # the first has most options, and so comes first for a quick refusal
        ("cascade", lambda: fit_cascade(network, log, **options), TooThinError),
        ("forecast", lambda: backtest_of(source, rng=rng), TooThinError),
        ("spread", lambda: SpreadFit(source), TooThinError),
        # These two take no other option, so whatever they refuse is about the log.
        ("calibration", lambda: calibrate(log, split=split, rng=rng), InputError),
        ("preferences", lambda: fit_preferences(log, split=split), InputError),
    ]
    with threadpool_limits(1):  # once for both spreads, or each would lift the other's limit
        side_by_side([partial(attempt, *each) for each in fits], threads, "Fitting")
    if isinstance(parts["spread"], str):
        del parts["forecast"]
    combined = Combined(parts, "Models fitted to a log", questions=QUESTIONS)
    if not combined.results:
        raise InputError(" ".join(["nothing can be fitted to this log.", *combined.findings()]))
    return combined
