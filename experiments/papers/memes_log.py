"""A real meme beside the edge-diversity model: the curves of its core and its periphery."""

from typing import Any

import numpy as np
import pandas as pd

from wellworn.environments.errors import InputError
from wellworn.environments.first_adoptions import WHOLE_LOG
from wellworn.environments.network.ids import locate
from wellworn.environments.network.network import Network
from wellworn.environments.period import MICROSECOND, Period
from wellworn.environments.reposts import Reposts, is_repost
from wellworn.environments.settings.cascade import Cascade
from wellworn.experiments.fitting.adoptions import Adoptions, find_adoptions
from wellworn.experiments.fitting.cascade import fit_cascade
from wellworn.experiments.fitting.findings import about_strays
from wellworn.experiments.fitting.model_comparison import CLASSES
from wellworn.experiments.papers.claims import Claim
from wellworn.experiments.papers.memes_runs import rise
from wellworn.experiments.simulation.ensemble import simulate
from wellworn.experiments.story_log import StoryLog

STEPS = 200  # that the meme's period is cut into
RUNS = 20
HOUR = pd.Timedelta(hours=1)
WIDEST_GAP = 0.1  # between two curves that match, as a share of the group's adopters
LEAST_COVERED = 0.9  # of the log's users, for a given network to be theirs
CIRCULAR = (
    " But this core is the log's own most active users, who appear early for that reason alone: "
    "a test takes a network from elsewhere."
)
NEEDS_LINKS = "It takes a network of the log's users, or a log with senders."
GROUPS = ("core", "periphery")
CLAIMS = (
    "In the log, adoption is a sharp sigmoid.",
    "In the log, the core adopts ahead of the periphery.",
    "The model, in the paper's order, reproduces the log's curves.",
    "The model, fitted to this very meme, reproduces the log's curves.",
)


def study_log(
    events: pd.DataFrame, given: Network | None, rng: int, threads: int | None
) -> tuple[list[Claim], pd.DataFrame | None, list[str]]:
    """The claims about the most reposted hashtag or story, or the whole log; curves; caveats.

    The curves are shares of each group's observed adopters, by hour. The simulated ones are
    medians of runs from the log's own seeds.
    """
    log = Reposts.of_every_row(events)
    network, caveat = _network_of(events, log.ids, given)
    top, period = _meme_of(log, Period.of(events.time))
    step = max((period.end - period.start) / STEPS, MICROSECOND)
    start = period.start if period.before else None
    try:
        fit = fit_cascade(network, events, step, top=top, start=start, end=period.end)
        # The claims about the log itself go by its own clock: most of a meme may fit in one step.
        exact = find_adoptions(network, StoryLog(events).adoptions, MICROSECOND, period, top)
        arrivals = exact.steps.clip(min=0) * (MICROSECOND / HOUR)
        notes = [_about_meme(exact), caveat, *about_strays(period)]
        if network is None:
            untested = [Claim(claim, NEEDS_LINKS, None) for claim in CLAIMS[1:]]
            return [Claim(CLAIMS[0], *_sigmoid(arrivals)), *untested], None, notes
        users, steps = fit.adoptions.of(0)
        steps = steps.clip(min=0)  # whoever came before the period is a seed
        in_core = network.is_core[users]
        if in_core.all() or not in_core.any():
            raise InputError("the meme does not reach both the core and the periphery")
    except InputError as error:
        return [Claim(claim, f"Here {error}.", None) for claim in CLAIMS], None, []
    grid, hours = np.arange(fit.adoptions.horizons[0] + 1), fit.step / HOUR
    observed = {"core": steps[in_core], "periphery": steps[~in_core]}
    columns = {("observed", g): observed[g].searchsorted(grid, side="right") for g in GROUPS}
    seeds = network.ids[users[steps == 0]]
    for model, cascade in {"defaults": Cascade(), "fitted": fit.cascades[CLASSES]}.items():
        runs = simulate(network, cascade.replace(seeds=seeds), RUNS, rng=rng, threads=threads)
        at = grid * (1 if model == "fitted" else _stretch(runs.curves, steps))
        for group in GROUPS:
            columns[model, group] = np.interp(at, runs.curves.index, runs.curves[f"{group}_median"])
    shares = {(model, g): counts / len(observed[g]) for (model, g), counts in columns.items()}
    curves = pd.DataFrame(shares, pd.Index(grid * hours, name="hour"))
    core, periphery = (
        np.median(arrivals[network.is_core[exact.users] == is_core]) for is_core in (True, False)
    )
    outcomes = [
        _sigmoid(arrivals),
        (
            f"Half of the core's adopters have come by hour {core:,.1f}, and half of the "
            f"periphery's by hour {periphery:,.1f}.{'' if network is given else CIRCULAR}",
            bool(core < periphery) if network is given else None,
        ),
        _match(curves, "defaults", "With its steps stretched to match at half of the adopters"),
        _match(curves, "fitted", f"With a background too (the order is {fit.paper_order})"),
    ]
    curves.columns = [f"{model}_{group}" for model, group in curves.columns]
    claims = [Claim(claim, *outcome) for claim, outcome in zip(CLAIMS, outcomes, strict=True)]
    return claims, curves, notes


def _about_meme(meme: Adoptions) -> str:
    name = meme.hashtags[0]
    which = f"the log's most reposted {meme.noun.one}, {name}"
    which = "the whole log" if name == WHOLE_LOG else which
    return f"The meme is {which}, with {len(meme.users):,} adopters."


def _sigmoid(hours: np.ndarray) -> tuple[str, bool]:
    t10, t90 = rise(hours)
    return (
        f"The rise from 10% to 90% takes {t90 - t10:,.1f} hours, after a wait of {t10:,.1f}.",
        bool(t90 - t10 < t10),
    )


def _meme_of(log: Reposts, period: Period) -> tuple[list[Any] | int, Period]:
    """The meme, as ``top`` names it, and its own period within the log's.

    A date can be a stray for the meme and yet lie among the log's other rows.
    """
    if log.hashtags.empty:
        return 1, period
    micros = log.times[log.mention_repost[log.mention_hashtag == 0]]
    times = pd.Series(micros.astype("datetime64[us]")).dt.tz_localize("UTC")
    own = Period.of(times)
    start, end = (min(max(time, period.start), period.end) for time in (own.start, own.end))
    return [log.hashtags[0]], Period(
        start, end, int((times < start).sum()), int((times > end).sum())
    )


def _network_of(
    events: pd.DataFrame, users: pd.Index, given: Network | None
) -> tuple[Network | None, str]:
    """The given network if it has the log's ``users``, else the log's own, if it has senders."""
    if given is not None and np.mean(locate(given.ids, users) >= 0) >= LEAST_COVERED:
        return given, (
            "The log's curves are on the given network. If that was built from the same log, it is "
            "not the follower graph that the paper uses."
        )
    unfit = "" if given is None else "The given network lacks too many of these users. "
    reposts, lacking = events[is_repost(events)], events.sender.isna().sum()
    if reposts.empty:
        return None, f"{unfit}The log does not say who reposted whom, so it has no core to find."
    unlinked = f" The {lacking:,} rows without a sender make no link." if lacking else ""
    return Network.from_links(reposts.sender, reposts.receiver, users=users), (
        f"{unfit}The log's curves are on a network built from the same log, which is not the "
        f"follower graph that the paper uses: it has only the links that carried something."
        f"{unlinked}"
    )


def _stretch(curves: pd.DataFrame, steps: np.ndarray) -> float:
    """Simulated steps for each of the log's, so that both get half of its adopters together."""
    halfway = curves.all_median >= min(len(steps) / 2, curves.all_median.iloc[-1])
    return halfway.idxmax() / max(np.median(steps), 1)


def _match(curves: pd.DataFrame, model: str, how: str) -> tuple[str, bool]:
    gaps = (curves[model] - curves["observed"]).abs().max()
    return (
        f"{how}, the widest gap is {gaps.core:.0%} of the core's adopters and "
        f"{gaps.periphery:.0%} of the periphery's; a match is within {WIDEST_GAP:.0%}."
    ), bool(gaps.max() <= WIDEST_GAP)
