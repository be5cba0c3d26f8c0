"""Static plots. A result lists its own in ``Result.plots``; wellworn's results find theirs here.

``PLOT_MODULES`` names the module that draws each class. That module's ``PLOTS`` maps each kind of
plot to a function ``(result, ax)``, the main one first. A module whose kinds depend on the result
defines ``plots(result)`` instead.
"""

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wellworn.environments.errors import InputError, one_of
from wellworn.experiments.explanations import Caption
from wellworn.experiments.result import Result
from wellworn.viz.style import RC

# Classes are given by name, so that drawing one result imports no other experiment.
PLOT_MODULES = {
    "wellworn.experiments.fitting.calibration.Calibration": "calibration",
    "wellworn.experiments.fitting.cascade_fit.CascadeFit": "cascade_fit",
    "wellworn.experiments.fitting.spread.backtest.Backtest": "backtest",
    "wellworn.experiments.fitting.spread.forecast.Forecast": "forecast",
    "wellworn.experiments.fitting.spread.fit.SpreadFit": "spread_fit",
    "wellworn.experiments.fitting.spread.realism.Realism": "realism",
    "wellworn.experiments.fitting.preferences.PreferenceFit": "preference_fit",
    "wellworn.experiments.metrics.description.Description": "description",
    "wellworn.experiments.optimisers.choice.Choice": "choice",
    "wellworn.experiments.papers.memes.MemesStudy": "memes_study",
    "wellworn.experiments.papers.routes.RoutesStudy": "routes_study",
    "wellworn.experiments.routes.found.FoundRoutes": "found_routes",
    "wellworn.experiments.simulation.ensemble.Ensemble": "ensemble",
    "wellworn.experiments.simulation.learned_ensemble.LearnedEnsemble": "learned_ensemble",
    "wellworn.experiments.simulation.whatif.WhatIf": "what_if",
    "wellworn.experiments.stories.all_stories.TracedStories": "all_stories",
    "wellworn.experiments.stories.ranked.RankedAccounts": "accounts",
    "wellworn.experiments.stories.traced.Trace": "trace",
    "wellworn.experiments.stories.coordination.found.Coordination": "coordination",
    "wellworn.experiments.stories.policies_result.PolicyComparison": "policies",
    "wellworn.experiments.fitting.replay.replay_result.Replay": "replay",
    "wellworn.experiments.sweeps.result.Sweep": "sweep",
}


def built_in(result: Result) -> dict[str, Callable[[Axes], Any]]:
    """The plots of the nearest of ``result``'s classes that wellworn draws, if there is one."""
    for base in type(result).__mro__:
        if name := PLOT_MODULES.get(f"{base.__module__}.{base.__qualname__}"):
            module = importlib.import_module(f"{__name__}.{name}")
            plots = module.plots(result) if hasattr(module, "plots") else module.PLOTS
            return {kind: partial(plot, result) for kind, plot in plots.items()}
    return {}


def kinds(result: Result) -> list[str]:
    """The names of the plots that ``result`` has, the main one first."""
    return list(result.plots())


def draw(result: Result, ax: Axes | None = None, kind: str | None = None) -> Axes:
    """Draw one plot of ``result`` on ``ax``, or on a new pyplot figure."""
    plot = _chosen(result, kind)
    with matplotlib.rc_context(RC):
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.figure().add_subplot()
        plot(ax)
    return ax


def figure(result: Result, kind: str | None = None) -> Figure:
    """One plot on a figure that pyplot does not know of, for reports and servers."""
    return captioned(_chosen(result, kind))[0]


def captioned(plot: Callable[[Axes], Any]) -> tuple[Figure, Caption | None]:
    """One of a result's ``plots()`` on such a figure, and its caption if it gives one."""
    with matplotlib.rc_context(RC):
        canvas = Figure()
        said = plot(canvas.add_subplot())
    return canvas, said if isinstance(said, Caption) else None


def _chosen(result: Result, kind: str | None) -> Callable[[Axes], Any]:
    if not (plots := result.plots()):
        raise InputError(
            f"{type(result).__name__} has no plots: give the class a method plots() that returns "
            "each plot's name and a function that draws it on Matplotlib axes"
        )
    return plots[one_of("kind", kind or next(iter(plots)), plots)]
