"""Plots of a story's replays."""

import textwrap
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from wellworn.experiments.explanations import Caption
from wellworn.experiments.fitting.replay.replay_result import Replay
from wellworn.experiments.phrases import story_name
from wellworn.experiments.simulation.whatif import BASELINE
from wellworn.viz.plots.labels import label
from wellworn.viz.style import (
    BAND_ALPHA,
    BLUE,
    INK,
    MUTED,
    SERIES,
    as_text,
    date_axis,
    legend_below,
)

CROWD_STAYS = "if the crowd was outside news"


def curves(replay: Replay, ax: Axes) -> Caption:
    """The observed curve and each scenario's, over real dates. A long, thin tail is left off."""
    table = replay.curves
    seen = table.loc[BASELINE, "mean"]
    start, most = seen.index[0], seen.index[seen.searchsorted(0.9 * replay.observed)]
    end = seen.index[seen.searchsorted(replay.observed)]
    end = min(end, start + 3 * (most - start)) if most > start else end
    shown = table[table.index.get_level_values("time") <= end]
    steps: dict[str, Any] = {"drawstyle": "steps-post"} if replay.observed < 100 else {}
    lines = ax.plot(shown.loc[BASELINE, "mean"], color=INK, label="observed", zorder=3, **steps)
    apart = (replay.summary.share - replay.summary.share_if_crowd_stays).abs() >= 0.01
    for name, colour in zip(replay.summary.index, cycle(SERIES), strict=False):
        rows = shown.loc[name]
        lines += ax.plot(rows["mean"], color=colour, label=label(name, 40), **steps)
        band: dict[str, Any] = {"color": colour, "alpha": BAND_ALPHA, "linewidth": 0}
        ax.fill_between(rows.index, rows.low, rows.high, step="post" if steps else None, **band)
        if apart[name]:
            ax.plot(rows.mean_if_crowd_stays, color=colour, linestyle="--", linewidth=1, **steps)
        if (began := replay.start_of(name)) and start < began <= end:
            ax.axvline(began, color=colour, linestyle=":", linewidth=1)
    if apart.any():
        lines.append(Line2D([], [], color=MUTED, linestyle="--", linewidth=1, label=CROWD_STAYS))
    if end == start:
        ax.set_xlim(start - pd.Timedelta("1h"), start + pd.Timedelta("1h"))
    date_axis(ax.xaxis)
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    title = f"What would have become of {as_text(story_name(replay.story, replay.noun, 30))}"
    ax.set(title=title, xlabel="time (UTC)", ylabel="users", ylim=(0, None))
    legend_below(ax, lines, columns=2)
    later = replay.observed - int(shown.loc[BASELINE, "mean"].iloc[-1])
    ends = "; ".join(f"{name} {reach:,.0f}" for name, reach in replay.summary.reach.items())
    return Caption(
        "The users who had the story by each date, in the log and in each scenario. A band holds "
        "nine replays in ten, and a dotted upright line marks when a scenario begins."
        + f" The log's last {later:,} came later, and are left off."
        * bool(later),
        f"The story reached {replay.observed:,} users. In the replays: {ends or 'no scenario'}.",
    )


def averted(replay: Replay, ax: Axes) -> Caption:
    """The share that each scenario averts, under both readings, beside what it could touch."""
    rows = replay.summary.sort_values("share", ascending=False, kind="stable")
    places, ends = np.arange(len(rows)), 1 - rows[["high", "low"]].to_numpy(float) / replay.observed
    ax.barh(places, rows.touchable, 0.6, color=MUTED, alpha=0.2, label="could touch at all")
    ax.hlines(places, *ends.T, color=BLUE)
    ax.plot(rows.share, places, "o", color=BLUE, label="averted")
    other: dict[str, Any] = {"color": INK, "fillstyle": "none", "label": CROWD_STAYS}
    ax.plot(rows.share_if_crowd_stays, places, "D", **other)
    ax.set_yticks(places, [textwrap.fill(label(name, 60), 24) for name in rows.index])
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.set(title="Spread averted", xlabel="share of the observed users")
    ax.set_ylim(len(rows) - 0.4, -0.6)
    ax.grid(False, axis="y")
    legend_below(ax)
    listed = "; ".join(f"{name} {share:.0%}" for name, share in rows.share.items())
    return Caption(
        "A line holds nine replays in ten. A scenario averts less than it touches, as users who "
        "miss the story once may meet it again.",
        f"The share of the spread averted: {listed or 'there is no scenario'}.",
    )


PLOTS = {"curves": curves, "averted": averted}
