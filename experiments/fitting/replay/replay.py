"""Replaying one real story: what would have become of it under some interventions?"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from wellworn.agents.engine.learned.replay import Outcome
from wellworn.environments.errors import DEFAULT_RUNS, MAX_RUNS, resolve_rng, whole
from wellworn.environments.interventions.interventions import Intervention
from wellworn.environments.memory import must_fit
from wellworn.environments.settings.learned_cascade import tick_time
from wellworn.experiments.execution.threads import in_threads
from wellworn.experiments.fitting.replay.replay_log import ReplayLog
from wellworn.experiments.fitting.replay.replay_result import Played, Replay
from wellworn.experiments.fitting.replay.replay_runs import joined, replayers
from wellworn.experiments.fitting.replay.replay_scenarios import Scenario
from wellworn.experiments.simulation.whatif import Scenarios
from wellworn.experiments.story_log import StoryLog

MARKS = 100  # dates on a curve: so many evenly in time, and so many by the log's adopters
TRACED_RUNS = 64
BATCH_ROWS = 2**17  # times runs


def replay(
    fit: Any,
    story: Any,
    events: Any,
    scenarios: Scenarios,
    runs: int = DEFAULT_RUNS,
    *,
    rng: Any = None,
    threads: int | None = None,
) -> Replay:
    """What ``SpreadFit.replay`` does."""
    log = ReplayLog(StoryLog.of(events), fit, resolve_rng(rng))
    position, runs = log.adoptions.find(story), whole("runs", runs, 1, MAX_RUNS)
    player = StoryPlayer(log, position, runs, threads)
    return Replay(player, player.play(scenarios))


class StoryPlayer:
    """Replays one story, always in the same worlds.

    Attributes:
        ticks: Those of the story's adoptions.
        marks: The ticks by whose end adopters are counted. The last is the end of the log.
    """

    def __init__(self, log: ReplayLog, position: int, runs: int, threads: int | None) -> None:
        self.log, self.runs, self.threads = log, runs, threads
        self.position, self._stories = position, np.array([position])
        (self.replayer,) = replayers(log, self._stories)
        self.ticks = ticks = self.replayer.attribution.story(position).ticks
        ends = np.quantile(ticks, [0.9, 1], method="higher")
        shown = min(ticks[0] + 3 * (ends[0] - ticks[0]), ends[1])
        evenly = [np.linspace(ticks[0], last, MARKS) for last in (shown, ends[1])]
        by_adopters = ticks[:: len(ticks) // MARKS + 1]
        last = max(log.end, ticks[-1])
        self.marks = np.unique(np.r_[*evenly, by_adopters, last].astype(np.int64))
        must_fit(f"{runs:,} replays", 32 * len(self.marks) * runs)
        self._appeals = self.replayer.appeals(self._stories, runs)

    def date(self, tick: int) -> pd.Timestamp:
        """When a tick begins."""
        return tick_time(self.log.spread, int(tick))

    def play(self, scenarios: Scenarios) -> dict[str, Played]:
        """Each scenario, under both readings of the crowd."""
        named = self.log.scenarios(scenarios, self._stories)
        plays = [(scenario, stays) for scenario in named.values() for stays in (False, True)]
        found = self._outcomes(plays, self.marks, TRACED_RUNS)
        return {
            name: Played(caused.curves[0], stays.curves[0], caused.exposed[0], caused.began[0])
            for name, caused, stays in zip(named, found[::2], found[1::2], strict=True)
        }

    def reach(self, interventions: Intervention | Iterable[Intervention]) -> np.ndarray:
        """By run, all adopters under one scenario."""
        scenario = self.log.scenarios({"blocks": interventions}, self._stories)["blocks"]
        return self._outcomes([(scenario, False)], self.marks[-1:], 0)[0].curves[0, :, 0]

    def _outcomes(
        self, plays: list[tuple[Scenario, bool]], marks: np.ndarray, traced: int
    ) -> list[Outcome]:
        replayer, size, found = self.replayer, max(BATCH_ROWS // len(self.ticks), 8), {}

        def work(first: int, stop: int) -> None:
            for start in range(first, stop, size):
                runs = range(start, min(start + size, stop))
                batch = replayer.batch(self._stories, runs, self._appeals[:, runs])
                found[start] = [replayer.play(batch, runs, *each, marks, traced) for each in plays]

        in_threads(lambda: work, range(0, self.runs, size), self.threads, "Replaying")
        return [
            joined(parts) for parts in zip(*(found[start] for start in sorted(found)), strict=True)
        ]
