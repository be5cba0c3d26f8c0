"""The senders that trees are built from, recorded or inferred, and how far to trust them."""

from dataclasses import replace
from typing import Any

import numpy as np

from wellworn.environments.errors import TooThinError, switch
from wellworn.environments.first_adoptions import FirstAdoptions
from wellworn.environments.progress import progress
from wellworn.experiments.explanations import Doubt
from wellworn.experiments.fitting.replay.attribution import attributions
from wellworn.experiments.phrases import counted, percent
from wellworn.experiments.story_log import StoryLog
from wellworn.experiments.trees import Trees, flattened


def grow_trees(
    log: StoryLog, stories: FirstAdoptions, camps: int | None, infer: bool | None, fit: Any
) -> tuple[Trees, list[str]]:
    """The trees of some of the log's ``stories``, and the doubts about their senders."""
    wanted = not log.has_senders if infer is None else switch("infer", infer)
    if fit is not None:
        log.spread(fit, camps)  # refuses what is no fit
    trees, doubts = Trees(stories), flattened(log.adoptions)
    unknown = log.lacks_sender(stories)
    unknown[stories.bounds[:-1]] = False
    if not unknown.any():
        return trees, doubts
    why = ""
    if wanted:
        try:
            spread = log.spread(fit, camps)
        except TooThinError as error:
            if infer:
                raise
            why = f" None could be inferred: {error}."
        else:
            kept = log.inferred if stories is log.adoptions else {}
            if spread not in kept:
                kept[spread] = _inferred(stories, unknown, log.fit(camps) if fit is None else fit)
            return kept[spread], [_guessed(kept[spread], unknown), *doubts]
    doubt = (
        f"The log gives no sender {counted(unknown.sum(), 'time')} that a user took up a story "
        f"that had begun, and those users count as origins.{why}"
    )
    return trees, [Doubt(doubt), *doubts]


def _inferred(log: FirstAdoptions, unknown: np.ndarray, fit: Any) -> Trees:
    """Each ``unknown`` row gets its likeliest sender, unless it more likely came from outside."""
    parents, chances = log.parents.copy(), np.full(len(unknown), np.nan)
    stories = np.unique(log.stories[unknown])
    with progress("Inferring senders", int(np.diff(log.bounds)[stories].sum())) as advance:
        seen = attributions(fit, log, stories)
        for attribution, story in ((each, story) for each in seen for story in each.stories):
            rows, found = slice(*log.bounds[story : story + 2]), attribution.senders(int(story))
            guessed = unknown[rows] & (found.rows >= 0) & (found.ways.outside.to_numpy() <= 0.5)
            parents[rows][guessed] = found.rows[guessed]
            chances[rows][guessed] = found.probabilities[guessed]
            advance(len(guessed))
    return Trees(replace(log, parents=parents), chances)


def _guessed(trees: Trees, unknown: np.ndarray) -> Doubt:
    guesses, outside = trees.inferred.sum(), (unknown & ~trees.inferred).sum()
    origins = f"Another {outside:,} more likely came from outside, and count as origins."
    if not guesses:
        return Doubt(
            "The log does not say who passed it on. By the fitted spread it more likely came from "
            "outside each time, so those users count as origins."
        )
    return Doubt(
        f"The log gives no sender for {counted(guesses, 'share')}, so each is inferred: the "
        "likeliest under the fitted spread. That expects "
        f"{percent(np.nanmean(trees.probabilities))} of them to be right, but in tests on real "
        "logs 4% to 17% were. Take no link as a fact. Inferred chains are also far too long, "
        f"so depth, breadth and virality say little.{f' {origins}' * bool(outside)}"
    )
