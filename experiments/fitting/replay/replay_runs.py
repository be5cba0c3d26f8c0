"""Making replays: a log's stories under a learned spread, in batches of stories and runs."""

from collections.abc import Sequence

import numpy as np

from wellworn.agents.engine.draws import subkeys
from wellworn.agents.engine.learned.attribution import draw_causes
from wellworn.agents.engine.learned.replay import Outcome, replay_batch
from wellworn.agents.engine.learned.replay_state import Batch, Strands
from wellworn.agents.rules.waiting import NEVER
from wellworn.environments.settings.build_voices import voices_of
from wellworn.environments.settings.learned_spread import CROWD
from wellworn.experiments.fitting.hazards import Rows
from wellworn.experiments.fitting.replay.attribution import Attribution, attributions
from wellworn.experiments.fitting.replay.replay_log import ReplayLog
from wellworn.experiments.fitting.replay.replay_scenarios import Scenario
from wellworn.experiments.fitting.spread.appeal import draw_appeals

GROUP_ROWS = 2**18  # times runs, in the stories that are replayed together


class Replayer:
    """Replays the stories of one ``Attribution``. Runs take turns among the ``draws``."""

    def __init__(self, log: ReplayLog, attribution: Attribution) -> None:
        self.attribution, self.spread = attribution, attribution.spread
        self.people, self.end, self.rng = log.people, log.end, log.rng
        self.voices = voices_of(self.spread)
        self._terms, (kinds, exponents, fades) = attribution.terms, attribution.used
        is_crowd = np.array(self.spread.ways)[kinds] == CROWD
        self._order = order = np.argsort(~is_crowd, kind="stable")  # of the terms, by strand
        codes = kinds[order] * len(self.spread.crowding) + exponents[order]
        is_first = np.diff(codes, prepend=-1) != 0
        self._strands = Strands(
            starts=np.r_[np.flatnonzero(is_first), len(order)],
            kinds=kinds[order][is_first],
            exponents=exponents[order][is_first],
            n_crowd=int(is_crowd[order][is_first].sum()),
            fade_of=fades[order],
            crowding=self.voices.crowding,
            fades=np.array(self.spread.fades, float),
        )
        self._strand_of = np.r_[is_first.cumsum()[order.argsort()] - 1, -1].astype(np.int16)

    def groups(self, runs: int) -> list[np.ndarray]:
        """Its stories in the order of their starts, in groups that depend on nothing else."""
        seen, bounds = self.attribution, self.attribution.log.bounds
        stories = seen.stories[seen.ticks[bounds[seen.stories]].argsort(kind="stable")]
        work = runs * (np.diff(bounds)[stories] + len(self.voices.epochs))
        return np.split(stories, 1 + np.flatnonzero(np.diff(work.cumsum() // GROUP_ROWS)))

    def appeals(self, stories: np.ndarray, runs: int) -> np.ndarray:
        """By story, run and epoch: appeals that the stories may have had, given their rows."""
        bounds, rows = self.attribution.rows_of(stories)
        seen = Rows(bounds, *self.attribution.columns(rows))
        found = self.attribution.reader.read(seen, seen.ticks.min(), self.end).appeal
        return draw_appeals(found, runs, np.random.default_rng([self.rng, stories[0]]))

    def batch(self, stories: np.ndarray, runs: range, appeals: np.ndarray | None = None) -> Batch:
        """Draw the causes of ``stories``, which are in the order of their starts.

        The ``appeals`` are drawn too, unless they are given.
        """
        (bounds, rows), numbers = self.attribution.rows_of(stories), np.array(runs)
        draws, run_keys = numbers % len(self.spread.draws), subkeys(self.rng, numbers)
        terms = self._terms._replace(slots=self._terms.slots.copy())
        story = self.attribution.columns(rows)
        weights = np.ascontiguousarray(self.spread.draws[draws][:, *self.attribution.used], float)
        keys, senders, causes = draw_causes(terms, bounds, story, stories, weights, run_keys)
        appeals = self.appeals(stories, len(runs)) if appeals is None else appeals
        return Batch(
            bounds=bounds,
            users=story.users,
            people=self.people[rows],
            ticks=story.ticks,
            parents=story.parents,
            end=self.end,
            weights=weights.take(self._order, axis=1),
            run_keys=run_keys,
            keys=keys,
            appeals=np.ascontiguousarray(appeals, float),
            senders=senders,
            causes=self._strand_of[causes],
            strands=self._strands,
        )

    def play(
        self,
        batch: Batch,
        runs: range,
        scenario: Scenario,
        crowd_stays: bool,
        marks: np.ndarray,
        traced: int = 0,
    ) -> Outcome:
        """The ``runs`` of a batch. Those numbered below ``traced`` count who is ``exposed``."""

        def made(part: Batch, first: int) -> Outcome:
            timetable, count = scenario.timetable(first), max(traced - first, 0)
            return replay_batch(self.voices, part, timetable, crowd_stays, marks, count)

        if not scenario.varies:
            return made(batch, runs.start)
        return joined([made(_one_run(batch, index), run) for index, run in enumerate(runs)])


def replayers(log: ReplayLog, stories: np.ndarray) -> list[Replayer]:
    """Replayers that share out these stories. None has learned habits from its own."""
    return [Replayer(log, each) for each in attributions(log.fit, log.adoptions, stories)]


def joined(parts: Sequence[Outcome]) -> Outcome:
    """The outcome of these runs of one batch of stories, one after another."""
    curves, exposed, began, kept = zip(*parts, strict=True)
    most = max(each.shape[2] for each in began)  # a user's own intervention may vary its acts
    began = tuple(
        np.pad(each, [(0, 0), (0, 0), (0, most - each.shape[2])], constant_values=NEVER)
        for each in began
    )
    return Outcome(np.hstack(curves), np.hstack(exposed), np.hstack(began), np.sum(kept, axis=0))


def _one_run(batch: Batch, index: int) -> Batch:
    one, names = slice(index, index + 1), ("weights", "run_keys", "senders", "causes")
    by_run = {name: getattr(batch, name)[one] for name in names}
    by_story = {name: getattr(batch, name)[:, one].copy() for name in ("keys", "appeals")}
    return batch._replace(**by_run, **by_story)
