"""Choosing blocks for a real story from what was known at the time, and judging them by replay."""

import copy
from functools import partial
from typing import Any

import numpy as np

from wellworn.agents.engine.learned.chorus import make_past
from wellworn.environments.errors import MAX_RUNS, InputError, whole
from wellworn.environments.first_adoptions import FirstAdoptions
from wellworn.environments.interventions.interventions import BlockUsers
from wellworn.environments.interventions.targets import enough, ranked_users
from wellworn.environments.interventions.timing import to_ticks
from wellworn.environments.period import microseconds
from wellworn.environments.settings.build_voices import voices_of
from wellworn.environments.settings.learned_plans import (
    LearnedPlans,
    Runner,
    new_story,
)
from wellworn.experiments.fitting.hazards import Rows
from wellworn.experiments.fitting.replay.attribution import Attribution
from wellworn.experiments.fitting.replay.replay import StoryPlayer
from wellworn.experiments.fitting.replay.replay_result import Replay
from wellworn.experiments.fitting.spread.appeal import draw_appeals
from wellworn.experiments.optimisers.choice import CHOSEN, Choice, search_rng
from wellworn.experiments.optimisers.learned_blocks import greedy_on_trees
from wellworn.experiments.phrases import about, dated

ADOPTIONS, FEWEST_WORLDS, MOST_WORLDS = 500_000, 32, 4000  # which set the number of worlds


def choose_for_replay(
    replay: Replay, k: int, at: Any, worlds: int | None, runs: int, rng: int, threads: int | None
) -> Choice:
    """Fit the rows before ``at``, and search in the futures that this fit gives the story."""
    player, log = replay.player, copy.copy(replay.player.log)
    first = int(player.ticks[0])
    if not (age := to_ticks("at", at, log.clock(first))):
        raise InputError(
            f"blocks are chosen from what was known by at, so it must be after the story began on "
            f"{dated(player.date(first))}: give at='2h', for example"
        )
    if first + age > player.marks[-1]:
        raise InputError(f"at={at!r} is after the log ends, on {dated(player.date(log.end))}")
    date = player.date(first + age)
    fit, so_far = (
        log.fit.before(date),
        log.adoptions.only(player.position).before(microseconds(date)),
    )
    enough(fit.network.n_users, k, "users known by then")
    best, worlds, ahead = _search(
        fit, so_far, microseconds(date), k, worlds, search_rng(rng), threads
    )
    log.rng = rng
    judge = StoryPlayer(log, player.position, runs, threads)
    picks = {CHOSEN: fit.network.ids[best], **_rules_of_thumb(fit, so_far, k, rng), "nobody": []}
    return Choice(
        fit.network,
        "Blocking",
        positions=np.array(best, int),
        reach_by_strategy={
            name: partial(judge.reach, BlockUsers(users, at=date)) for name, users in picks.items()
        },
        method=(
            f"Blocks start on {dated(date)}. They are chosen from the rows before then, in "
            f"{worlds:,} forecasts of the next {about(ahead)}, and judged by replaying the log."
        ),
        shortfall=f"Only {len(best):,} of the {k:,} blocks seemed of any use." * (len(best) < k)
        or None,
        draws=len(log.spread.draws),
    )


def _search(
    fit: Any,
    so_far: FirstAdoptions,
    time: int,
    k: int,
    worlds: int | None,
    rng: int,
    threads: int | None,
) -> tuple[list[int], int, Any]:
    """The positions chosen, in how many worlds, and how far ahead those look.

    That is as long as the fit's stories last or, if it is longer, as this one has so far.
    """
    spread, voices, story = (
        fit.spread,
        voices_of(fit.spread),
        Attribution(fit.spread, so_far).story(0),
    )
    origin, users = int(story.ticks[0]), story.users.astype(np.int64)
    now = max((time - 1) // fit.source.tick, int(story.ticks[-1])) - origin
    ahead = max(fit.cascade.steps * fit.cascade.clock.ticks_a_step, now)
    past = make_past(voices, users, story.ticks - origin, origin, now)
    most = ADOPTIONS // FEWEST_WORLDS + 10 * len(users)  # the start of a runaway tree will do
    future = new_story(fit.network, now + ahead, np.empty(0), 0, past, most)
    appeal = fit.reader.read(Rows(so_far.bounds, *story), origin, origin + now).appeal
    count = MOST_WORLDS if worlds is None else whole("worlds", worlds, 1, MAX_RUNS)
    appeals = draw_appeals(appeal, count, np.random.default_rng(rng))[0]
    plans = LearnedPlans(fit.network, voices, future, rng, origin, appeals)
    sampled = sum(
        len(runs.adoptions) for runs in Runner(plans).batches(0, min(count, FEWEST_WORLDS))
    )
    size = sampled / min(count, FEWEST_WORLDS) + 1
    count = count if worlds else int(np.clip(ADOPTIONS / size, FEWEST_WORLDS, MOST_WORLDS))
    best = greedy_on_trees(plans, k, count, size, now + 1, True, threads)
    return best, count, ahead * spread.tick


def _rules_of_thumb(fit: Any, so_far: FirstAdoptions, k: int, rng: int) -> dict[str, Any]:
    """The ids that each would pick, also from what was known by then."""
    sharers, reposts = so_far.ids[so_far.users], so_far.parents[so_far.parents >= 0]
    most_reposted = np.argsort(-np.bincount(reposts, minlength=len(sharers)), kind="stable")
    rules = {"most reposted so far": sharers[most_reposted]} if len(reposts) else {}
    rules |= {
        "first sharers": sharers,
        "degree": fit.network.ids[ranked_users(fit.network, "degree")],
        "random sharers": sharers[np.random.default_rng(rng).permutation(len(sharers))],
    }
    return {name: users[:k] for name, users in rules.items()}
