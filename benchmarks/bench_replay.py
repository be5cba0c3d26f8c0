"""Replays.

With rng 1, on all cores, and with the fit, and the earlier one for `choose_blocks`, made
beforehand. A replay gives both readings of the crowd. The script also prints how near replays
come to a known truth, which is the table in the manual's page on replays. What `choose_blocks`
achieves moves by some 50 users either way with `rng`, so its rank here is not settled.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from harness import Row, data, duration, timed

import wellworn as ww
from wellworn.experiments.stories.replay_losses import spread_lost
from wellworn.experiments.story_log import StoryLog

STORY = "#whyimvotingdemocrat"
SCENARIOS = {
    "ban": ww.BlockUsers(range(8), at="2h"),
    "nudge": ww.Nudge(0.3),
    "pause": ww.Takedown(at="1h", until="5h"),
    "breaker": ww.CircuitBreaker(0.7, when=20),
}


def policies(name: str, log: StoryLog) -> Row:
    log.fit()
    seconds, found = timed(lambda: ww.compare_policies(log, rng=1), 2)
    return Row(f"`compare_policies`, {name}, {found.runs} runs", duration(seconds))


def real() -> Iterator[Row]:
    log = StoryLog(data("midterms2010.csv.gz"))
    fit, tree = log.fit(), ww.trace(log, STORY).tree
    ban = {"ban": ww.BlockUsers(tree.children.nlargest(10).index, at="2h")}
    seconds, replay = timed(lambda: fit.replay(STORY, log, ban, runs=1000, rng=1))
    yield Row(f"1,000 replays of {STORY}, {replay.observed:,} users", duration(seconds))
    seconds, choice = timed(lambda: ww.choose_blocks(replay, k=10, at="2h", runs=200, rng=1), 2)
    chosen, *others = (f"{name} {reach:,.0f}" for name, reach in choice.comparison.reach.items())
    yield Row("`choose_blocks` on it, k = 10", f"{duration(seconds)}, {chosen}", ", ".join(others))
    seconds, _ = timed(lambda: spread_lost(log, fit, rng=1), 2)
    yield Row("the spread lost without each account, midterms2010", duration(seconds))
    yield policies("midterms2010", log)
    events = ww.read_events(data("stories/twitter16.csv.gz"), story="story")
    yield policies("twitter16", StoryLog(events))


def simulated() -> Iterator[Row]:
    sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
    from made_replays import KnownWorld, coverage
    from made_spreads import made_spread

    world = KnownWorld(made_spread(1000), 200, apart="30min")
    observed, true = world.reach(), {name: world.reach(each) for name, each in SCENARIOS.items()}
    for senders in (True, False):
        fits = {"true": world.spread, "fitted": ww.fit_spread(world.events(senders), rng=1)}
        for kind, fit in fits.items():
            found = world.replays(fit, SCENARIOS, senders, runs=100)
            cells = (
                f"{name} {(observed - runs.mean(1)).sum() / (observed - true[name]).sum():.2f} "
                f"({coverage(runs, true[name]):.0%})"
                for name, runs in found.items()
            )
            case = f"loss over the truth (bands that hold), {kind} spread"
            yield Row(f"{case}, {'with' if senders else 'no'} senders", ", ".join(cells))


def rows() -> Iterator[Row]:
    yield from real()
    yield from simulated()
