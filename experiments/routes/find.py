"""Find the preferred routes of a repost log."""

import threading
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd

from wellworn.agents.engine.draws import Use, subkey
from wellworn.environments.errors import MAX_PERMUTATIONS, InputError, resolve_rng, whole
from wellworn.environments.reposts import noun_of
from wellworn.experiments.defaults import PERMUTATIONS, TOP
from wellworn.experiments.execution.threads import in_threads, thread_count
from wellworn.experiments.metrics.pairs import FEWEST_PAIRS, Halves
from wellworn.experiments.routes.found import FoundRoutes
from wellworn.experiments.routes.held_out import check_held_out
from wellworn.experiments.routes.links import rank_routes
from wellworn.experiments.routes.shuffles import Shuffler
from wellworn.experiments.routes.strata import can_move, strict_strata
from wellworn.experiments.routes.topics import find_topics
from wellworn.experiments.story_log import StoryLog

MENTIONS_IN_MEMORY = 100_000_000  # over all threads, at 12 bytes each
FIXED_POINT = 2**40
FEWEST_LINKS = 30  # compared, over all pairs


def find_routes(
    events: Any,
    top: int | Sequence[Any] = TOP,
    *,
    split: Any = None,
    permutations: int = PERMUTATIONS,
    rng: Any = None,
    threads: int | None = None,
) -> FoundRoutes:
    """Test whether hashtags, or stories, travel the same links, and name those links.

    The first half of each hashtag is compared with the second half of each other one, and the
    overlap with that of logs in which who reposted whom has been shuffled.

    Args:
        events: A repost log, or its file. Only rows with a sender are used.
        top: How many of the most reposted hashtags to compare, or a list of them.
        split: When the second half begins, such as ``"2010-10-08T12:00"``; by default at the
            median repost.
        permutations: Shuffles of the log under each of the two nulls.
        rng: The seed of the shuffles.
        threads: Cores to use, by default all. The result does not depend on it.

    Returns:
        The verdict, the overlap of each pair of hashtags, and the routes. Print it for a summary.

    Example:
        >>> import wellworn as ww
        >>> model = ww.SocialModel(100, rule="local", n_hashtags=4, rng=1)
        >>> model.run_model()
        >>> found = ww.find_routes(model.events, permutations=99, rng=1)
        >>> found.p_value
        0.01

    References:
        *Identifying preferred routes of sharing information on social networks*, sections 3.2 and
        3.3, for the measures. The shuffles are wellworn's own.
    """
    permutations = whole("permutations", permutations, least=1, most=MAX_PERMUTATIONS)
    threads, rng = thread_count(threads), resolve_rng(rng)
    log = StoryLog.of(events).reposts
    if not len(log.times):
        raise InputError("the log has no repost from one user to another")
    halves = Halves.of(log, top, split)
    pairs, strata = halves.pairs(), strict_strata(log, halves.cut.first)
    too_thin = _why_too_thin(halves, pairs, strata)
    null, pairs["expected"] = pd.DataFrame(columns=["popularity", "strict"], dtype=float), np.nan
    if not too_thin:
        key, work = subkey(subkey(rng, 0), Use.PERMUTATIONS.value), (permutations, threads)
        popularity, expected = _shuffle(Shuffler.of(halves), subkey(key, 0), *work)
        strict, _ = _shuffle(Shuffler.of(halves, strata), subkey(key, 1), *work)
        null = pd.DataFrame({"popularity": popularity, "strict": strict})
        pairs["expected"] = expected[~np.eye(len(expected), dtype=bool)]
        if not pairs.jaccard.any() and not popularity.any():
            too_thin = f"no two {noun_of(log.hashtags).many} share a link, shuffled or not"
    return FoundRoutes(
        pairs=pairs,
        routes=rank_routes(log, strata, tested=not too_thin),
        held_out=check_held_out(log, halves.cut.first),
        topics=find_topics(halves),
        null=null.rename_axis("permutation"),
        cut=halves.cut,
        too_thin=too_thin,
        notes=log.notes,
        rng=rng,
    )


def _why_too_thin(halves: Halves, pairs: pd.DataFrame, strata: np.ndarray) -> str | None:
    one, many, _ = noun_of(halves.hashtags)
    if len(halves.hashtags) < 2:
        has = f"only {halves.hashtags[0]}" if len(halves.hashtags) else "none"
        return f"comparing {many} takes two, and it has {has}"
    if not halves.cut.first:
        return "all its reposts have the same time, so it has no halves to compare"
    if not pairs.users.any():
        return f"no user takes part in the first half of one {one} and the second of another"
    if pairs.jaccard.isna().all():
        return f"the users common to two {many} have no links among themselves to compare"
    if not can_move(halves.log, strata)[np.concatenate(halves.early + halves.late)].any():
        return (
            "comparable reposts never differ in both sender and receiver, so none can be shuffled"
        )
    compared = pairs.dropna(subset="jaccard")
    if len(compared) < min(FEWEST_PAIRS, len(pairs) / 2):
        return (
            f"only {len(compared)} of its {len(pairs):,} pairs of {many} can be compared, since "
            "in the others the common users have no links among themselves"
        )
    for links in accumulate(map(halves.links_compared, compared["first"], compared["second"])):
        if links >= FEWEST_LINKS:
            return None
    return (
        f"the links among users common to two {many} come to only {links}, and a verdict takes "
        f"{FEWEST_LINKS}"
    )


def _shuffle(
    shuffler: Shuffler, key: int, permutations: int, threads: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each shuffle's mean Jaccard index (0 if no pair has one), and each pair's mean over them."""
    means, lock = np.zeros(permutations), threading.Lock()
    sums, counts = np.zeros((2, shuffler.n_hashtags, shuffler.n_hashtags), np.int64)

    def score(first: int, stop: int) -> None:
        for permutation in range(first, stop):
            jaccards = shuffler.jaccards(shuffler.shuffled(subkey(key, permutation)))
            defined = ~np.isnan(jaccards)
            means[permutation] = jaccards[defined].mean() if defined.any() else 0.0
            with lock:  # whole numbers add up to the same in any order
                sums[defined] += (jaccards[defined] * FIXED_POINT).astype(np.int64)
                counts[defined] += 1

    threads = min(threads, max(MENTIONS_IN_MEMORY // len(shuffler.rows), 1))
    in_threads(lambda: score, range(permutations), threads, "Shuffling the log")
    return means, sums / np.where(counts, counts, np.nan) / FIXED_POINT
