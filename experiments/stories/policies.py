"""``compare_policies``: what a platform's policies would have done to all of a log's stories."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from wellworn.environments.errors import MAX_RUNS, InputError, resolve_rng, switch, whole
from wellworn.environments.interventions.interventions import as_interventions
from wellworn.environments.memory import must_fit
from wellworn.experiments.execution.executors import check_executor, on_executor
from wellworn.experiments.execution.threads import in_threads
from wellworn.experiments.fitting.replay.replay_log import ReplayLog
from wellworn.experiments.fitting.replay.replay_runs import Replayer, replayers
from wellworn.experiments.fitting.replay.replay_scenarios import Scenario
from wellworn.experiments.phrases import listed
from wellworn.experiments.simulation.whatif import Scenarios
from wellworn.experiments.stories.labels import FALSE, label_stories
from wellworn.experiments.stories.policies_default import usual_policies
from wellworn.experiments.stories.policies_result import PolicyComparison, Tried
from wellworn.experiments.story_log import StoryLog
from wellworn.experiments.trees import flattened

TOGETHER = "all together"
REPLAYED_ROWS, FEWEST_RUNS, MOST_RUNS = 500_000, 4, 200  # which set the usual number of runs


def compare_policies(
    events: Any,
    policies: Scenarios | None = None,
    *,
    labels: Any = None,
    only: str | Iterable[str] | None = None,
    flagged: str | Iterable[str] | None = None,
    combine: bool = True,
    fit: Any = None,
    runs: int | None = None,
    rng: Any = None,
    threads: int | None = None,
    executor: Any = None,
) -> PolicyComparison:
    """Replay every story of a log under each policy, and weigh the spread averted against the cost.

    Args:
        events: A log, or its file.
        policies: For each name, one intervention or several. A length of time counts from the
            start of each story. By default: takedowns, a circuit breaker, a nudge, a prebunk and,
            if stories are flagged, a ban after three strikes, with delays and sizes from the log.
        labels: A dict or Series with each story's label. By default the log's ``label`` column.
        only: Apply the policies to the stories with this label, or these, and leave the others be.
        flagged: The labels of the stories to be stopped, which also give ``StrikeBan`` its strikes.
            By default ``only``, or else "false" or "fake"; failing those, every story is meant.
        combine: Whether to try all the policies together as well.
        fit: A result of ``fit_spread``. One is made if none is given.
        runs: Replays of each story; by default from 4 to 200, fewer for a larger log.
        rng: The seed.
        threads: Cores to use; by default all of them.
        executor: A Dask client or a ``concurrent.futures`` executor to run on. The results are the
            same however the work is shared out.

    Returns:
        A :class:`PolicyComparison`, whose ``summary`` has a row for each policy.

    Example:
        >>> import wellworn as ww
        >>> import pandas as pd
        >>> events = pd.DataFrame({"sender": 0, "receiver": range(1, 41), "story": [*"ab"] * 20})
        >>> events["time"] = pd.date_range("2024-05-01", periods=40, freq="15min")
        >>> found = ww.compare_policies(events, {"removal": ww.Takedown(at="2h")}, rng=1)
        >>> found.summary.loc["removal", ["observed", "averted", "users_touched"]].tolist()
        [42.0, 32.0, 9.0]

    References:
        Bak-Coleman et al. (2022), Combining interventions to reduce the spread of viral
        misinformation, Nature Human Behaviour 6, 1372–1380.
    """
    log, rng, combine = StoryLog.of(events), resolve_rng(rng), switch("combine", combine)
    if executor is not None:
        check_executor(executor)
    label = label_stories(log, labels)[0]
    chosen = np.ones(len(label), bool) if only is None else _labelled(label, "only", only)
    marked = label.astype("str").str.casefold().isin(FALSE).to_numpy() if only is None else chosen
    marked = marked if flagged is None else _labelled(label, "flagged", flagged)
    if isinstance(policies, Mapping) and not policies:
        raise InputError("policies is empty: name at least one, or leave it out for the usual set")
    replayed = ReplayLog(log, fit, rng)
    adoptions, stories = replayed.adoptions, np.flatnonzero(chosen)
    sizes, flags = np.diff(adoptions.bounds), marked if marked.any() else None
    usual = np.clip(REPLAYED_ROWS // sizes[stories].sum(), FEWEST_RUNS, MOST_RUNS)
    runs = whole("runs", int(usual) if runs is None else runs, 1, MAX_RUNS)
    if policies is None:
        policies = usual_policies(adoptions.only(stories), has_strikes=flags is not None)
    named = replayed.scenarios(policies, stories, flags)
    if combine and len(named) > 1:
        if TOGETHER in named:
            raise InputError(f"a policy named {TOGETHER!r} needs combine=False")
        together = [one for each in policies.values() for one in as_interventions(each)]
        named |= replayed.scenarios({TOGETHER: together}, stories, flags)
    per_run = 16 * len(named) * len(stories) + 16 * int(sizes[stories].max())
    must_fit(f"{runs:,} replays of these stories", runs * per_run)
    tried = _Work(replayers(replayed, stories), named, runs).run(replayed, threads, executor)
    table = pd.DataFrame({"observed": sizes, "label": label, "flagged": marked}, adoptions.names)
    doubts = [*flattened(adoptions.only(stories)), *replayed.doubts]
    return PolicyComparison(table, chosen, tried, len(adoptions.ids), doubts)


def _labelled(label: pd.Series, name: str, wanted: Any) -> np.ndarray:
    """Which stories have one of the ``wanted`` labels, in any case."""
    several = wanted if isinstance(wanted, Iterable) and not isinstance(wanted, str) else [wanted]
    spelt, own = {str(each).casefold() for each in several}, label.astype("str").str.casefold()
    if not spelt or not spelt <= set(own.dropna()):
        known = sorted(label.dropna().unique())[:10]
        has = f"the labels are {listed(known)}" if known else "the log has no labels: give labels="
        raise InputError(f"{name}={wanted!r} is no story's label: {has}")
    return own.isin(spelt).to_numpy()


@dataclass(frozen=True)
class _Work:
    """Replays a group of stories under every policy. It is sent whole to each worker."""

    replayers: list[Replayer]
    policies: dict[str, Scenario]
    runs: int

    def run(self, log: ReplayLog, threads: int | None, executor: Any) -> dict[str, Tried]:
        groups = [(n, g) for n, each in enumerate(self.replayers) for g in each.groups(self.runs)]
        tasks = [(number, *group) for number, group in enumerate(groups)]
        found: dict[int, dict[str, tuple[Any, ...]]] = {}

        def some(first: int, stop: int) -> None:
            found.update(map(self, tasks[first:stop]))

        if executor is None:
            in_threads(lambda: some, range(len(tasks)), threads, "Replaying")
        else:
            found.update(on_executor(executor, self, tasks, "Replaying"))
        order = np.concatenate([stories for _, stories in groups])
        return {
            name: self._gather(log, name, order, [found[task][name] for task in sorted(found)])
            for name in self.policies
        }

    def __call__(self, task: tuple[int, int, np.ndarray]) -> tuple[int, dict[str, tuple[Any, ...]]]:
        (number, fold, stories), runs, found = task, range(self.runs), {}
        batch = (replayer := self.replayers[fold]).batch(stories, runs)
        last = np.array([max(replayer.end, batch.ticks.max())])
        for name, scenario in self.policies.items():
            caused = replayer.play(batch, runs, scenario, False, last, traced=1)
            stays = replayer.play(batch, runs, scenario, True, last)
            acted, kept = (caused.began <= replayer.end).mean(axis=1), caused.kept / self.runs
            counts = caused.curves[:, :, 0], stays.curves[:, :, 0], caused.exposed[:, 0]
            found[name] = *counts, acted[:, : scenario.n_acts] >= 0.5, kept >= 0.5
        return number, found

    def _gather(self, log: ReplayLog, name: str, order: np.ndarray, parts: list[Any]) -> Tried:
        """Put the groups together in the log's order, and count the users who are touched."""
        reach, stays, exposed, acted, kept = map(np.concatenate, zip(*parts, strict=True))
        bounds, rows = self.replayers[0].attribution.rows_of(order)
        is_first = log.ticks[rows] == log.starts[order].repeat(np.diff(bounds))
        kept |= is_first & (log.adoptions.parents[rows] < 0)  # posted, even if taken down at once
        spared = np.ones(log.network.n_users)
        for world in self.policies[name].worlds:
            own, acted = np.hsplit(acted, [len(world.acts)])
            if own.any():
                sharers = rows[kept & own.any(axis=1).repeat(np.diff(bounds))]
                spared *= 1 - world.touches(log.people[sharers])
        in_log, back = np.bincount(log.people, minlength=len(spared)) > 0, order.argsort()
        return Tried(reach[back], stays[back], exposed[back], (1 - spared[in_log]).sum())
