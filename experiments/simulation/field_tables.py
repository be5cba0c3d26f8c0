"""Users' fields across the runs of an ensemble.

No run's users are kept, since every run can be made again exactly. So each of these tables takes
about as long as the ensemble did, and memory for itself alone.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from wellworn.environments.errors import InputError, whole
from wellworn.environments.memory import must_fit
from wellworn.environments.model.finished import UnwatchedModel
from wellworn.environments.model.society import Society
from wellworn.experiments.execution.threads import in_threads
from wellworn.experiments.metrics.intervals import estimate
from wellworn.experiments.simulation.recording import Simulation, compiled_if_possible

MOST_GROUPS = 1000


def _replay(
    simulation: Simulation,
    reach: np.ndarray,
    read: Callable[[Any], Any],
    finish: bool = True,
) -> list[Any]:
    """``read(model)`` for every run: at its end or, if not ``finish``, from its step 0."""
    answers: list[Any] = [None] * len(reach)
    simulation, threads = compiled_if_possible(simulation, None)

    def new_worker() -> Callable[[int, int], None]:
        reruns = simulation.reruns()

        def work(first: int, stop: int) -> None:
            for run in range(first, stop):
                model = reruns.finished(run) if finish else reruns.started(run)
                answers[run] = read(model)
                if (
                    model.finished
                    and model.cascading
                    and model.cascading.report()["reach"] != reach[run]
                ):
                    raise InputError(
                        "the runs no longer repeat: a class or a value that it reads has changed"
                    )

        return work

    in_threads(new_worker, range(len(reach)), threads, "Replaying")
    return answers


def final_values(simulation: Simulation, reach: np.ndarray, name: str) -> pd.DataFrame:
    """A field at the end of each run: a row a run, and a column a user."""
    must_fit(f"{name} in {len(reach):,} runs", 16 * len(reach) * simulation.network.n_users)
    rows = _replay(simulation, reach, lambda model: model.society.field(name))
    return pd.DataFrame(np.stack(rows), columns=simulation.network.ids).rename_axis("run")


def by_group(simulation: Simulation, reach: np.ndarray, name: str, bins: Any) -> pd.DataFrame:
    """The mean number of users, reach and last adopters for each value of a field or a column."""
    network = simulation.network
    is_column = name not in simulation.population.traits().fields and name in network.users
    fixed = network.users[name].to_numpy() if is_column else None
    if bins is not None and np.ndim(bins) != 1:
        raise InputError(
            f"bins must list the edges between groups, such as [0, 0.5, 1], not {bins!r}"
        )

    def count(model: UnwatchedModel) -> pd.DataFrame:
        values = model.society.field(name) if fixed is None else fixed
        values = values if bins is None else pd.cut(values, bins, include_lowest=True)
        codes, groups = pd.factorize(values, use_na_sentinel=False)
        if len(groups) > MOST_GROUPS:
            raise InputError(f"{name} has {len(groups):,} values: give bins, such as [0, 0.5, 1]")
        ever, now = model.society.ever_adopted(), model.society.field("adopted")
        counts = {"users": None, "reach": ever, "adopters": now}
        return pd.DataFrame({key: np.bincount(codes, each) for key, each in counts.items()}, groups)

    runs = pd.concat(_replay(simulation, reach, count), keys=range(len(reach)), names=["run", name])
    groups = runs.groupby(name, sort=False, dropna=False, observed=True)
    table = groups.sum() / len(reach)
    shares = [estimate((group.reach / group.users).to_numpy()) for _, group in groups]
    table[["share", "share_low", "share_high"]] = np.clip(shares, 0, 1)
    return table.sort_index(key=lambda index: index.map(str) if index.dtype == object else index)


def course(simulation: Simulation, reach: np.ndarray, name: str, steps: int | None) -> pd.DataFrame:
    """By step, a field's mean over users and runs; for text, the share of users with each value."""
    if steps is None and simulation.cascade.steps is None:
        raise InputError("the cascade has no horizon, so say how many steps to follow")
    last = whole("steps", simulation.cascade.steps if steps is None else steps, most=1_000_000)
    must_fit(f"{name} at {last:,} steps of {len(reach):,} runs", 8 * last * len(reach))

    def follow(model: UnwatchedModel) -> pd.DataFrame:
        rows = []
        for step in range(last + 1):
            model.skip_to(step)
            rows.append(_summary(model.society, name))
        return pd.DataFrame(rows)

    runs = pd.concat(_replay(simulation, reach, follow, finish=False)).fillna(0)
    return runs.groupby(level=0).mean().rename_axis("step")


def _summary(society: Society, name: str) -> dict[Any, float]:
    """A field's mean over the users; or for text each value's share, the commonest first."""
    if (codes := society.codes(name)) is None:
        values = society.field(name)
        if values.dtype == object:
            return pd.Series(values).value_counts(normalize=True, dropna=False).to_dict()
        return {name: np.nanmean(values) if values.dtype == float else values.mean()}
    _, holders, counts = np.unique(codes, return_index=True, return_counts=True)
    order = np.lexsort((holders, -counts))
    shares: dict[Any, float] = defaultdict(float)
    for value, count in zip(society.field(name, holders[order]), counts[order], strict=True):
        shares[value] += count / len(codes)  # two classes may have one name
    return shares
