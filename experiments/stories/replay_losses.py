"""The spread that a log would have lost without each account."""

from typing import Any

import numpy as np

from wellworn.agents.engine.learned.losses import losses
from wellworn.experiments.execution.threads import in_threads
from wellworn.experiments.fitting.replay.replay_log import ReplayLog
from wellworn.experiments.fitting.replay.replay_runs import replayers
from wellworn.experiments.story_log import StoryLog

SAMPLED_ROWS, FEWEST_SAMPLES, MOST_SAMPLES = 600_000, 3, 200


def spread_lost(events: Any, fit: Any, rng: int, threads: int | None = None) -> np.ndarray:
    """By position in the log's ``ids``: the adoptions lost without them, their own too."""
    log = ReplayLog(StoryLog.of(events), fit, rng)
    adoptions, lost = log.adoptions, np.empty(len(log.ticks))
    samples = int(np.clip(SAMPLED_ROWS // len(lost), FEWEST_SAMPLES, MOST_SAMPLES))
    folds = replayers(log, np.arange(len(adoptions.names)))
    tasks = [(replayer, stories) for replayer in folds for stories in replayer.groups(samples)]

    def work(first: int, stop: int) -> None:
        for replayer, stories in tasks[first:stop]:
            batch = replayer.batch(stories, range(samples))
            lost[replayer.attribution.rows_of(stories)[1]] = (
                losses(replayer.voices, batch) / samples
            )

    in_threads(lambda: work, range(len(tasks)), threads, "Weighing accounts")
    return np.bincount(adoptions.users, lost, len(adoptions.ids)).clip(min=0)
