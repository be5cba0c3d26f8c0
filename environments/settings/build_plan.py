"""Turning a cascade and its interventions into the arrays that the kernels run."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np
import pandas as pd

from wellworn.agents.engine.first_arrival import Run, new_run
from wellworn.agents.engine.many_runs import firings_of_runs
from wellworn.agents.engine.plan import NEVER, Plan, no_curbs
from wellworn.agents.engine.wave_arrays import Waves
from wellworn.environments.errors import InputError, whole
from wellworn.environments.interventions.acts import (
    Correcting,
    Linking,
)
from wellworn.environments.interventions.interventions import Intervention, as_interventions
from wellworn.environments.interventions.targets import candidates, enough
from wellworn.environments.interventions.triggers import in_order
from wellworn.environments.interventions.world import World, Worlds
from wellworn.environments.network.network import Network
from wellworn.environments.settings.cascade import CLASS_DEFAULTS, Cascade
from wellworn.environments.settings.learned_cascade import LearnedCascade
from wellworn.environments.settings.link_probabilities import horizon, link_probabilities
from wellworn.environments.settings.planned_acts import after, dampenings, rows_of, set_apart

MAX_CORRECTIONS = 20
USERS_IN_KEPT_PLANS = 2**22  # which bounds the memory of the plans that are kept for later runs

type Firings = tuple[int, ...]  # by trigger, the step at which it fires in a run, or NEVER


class Plans:
    """The plan of each run. They are all one, unless targets are random or a trigger fires.

    Attributes:
        common: What the runs share: the plan without such interventions.
        timeless: Whether every link that ever transmits does so in time, so that final sizes can
            be found without timing anything.
        starts: For each intervention that does anything, its type and its first step, unless it
            waits for a trigger.
        adds_links: Whether an intervention adds links, which no plan can hold.
        triggers: Those of the interventions that have one.
    """

    def __init__(self, common: Plan, timeless: bool, rng: int) -> None:
        self.common, self.timeless, self.adds_links, self._rng = common, timeless, False, rng
        self.starts: list[tuple[str, int]] = []
        self.triggers = np.empty((0, 2), np.int64)
        # Worlds, each with the kind of its first correction.
        self._random: list[tuple[World, int]] = []
        self._waiting: list[tuple[World, int]] = []
        self._rows: dict[int, list[np.ndarray]] = {}  # of factors, by waiting world
        self._made: dict[Firings, Plan] = {}  # by the steps at which triggers fire

    def add(self, world: World, cascade: Cascade) -> None:
        """Carry out one more intervention."""
        world.must_suit(cascade)
        first_kind = len(self.common.chances)
        plan = with_rivals(self.common, world, cascade)._replace(plain=False)
        if world.trigger:
            self._waiting.append((world, first_kind))
            self.triggers = np.vstack([self.triggers, world.trigger])
            for act in [] if world.samples else dampenings(world):
                plan, _ = set_apart(plan, act.arcs_in(world.network))
        elif world.samples:
            self._random.append((world, first_kind))
        else:
            plan = after(plan, world, first_kind)
        if world.steps and not world.trigger:
            self.starts.append((type(world.intervention).__name__, min(world.steps)))
        self.common, self._rows, self._made = plan, {}, {}
        self.timeless, self.adds_links = False, self.adds_links or bool(world.of(Linking))

    def of(self, run: int, fired: Firings | None = None) -> Plan:
        """The plan of one run, in which the triggers fire at these steps, or as they will."""
        fired = self.fired(run) if fired is None else fired
        plan = self._made.get(fired) or self._after_firing(fired)
        for world, kind in self._random:
            plan = after(plan, world.in_run(run), kind)
        for (world, kind), step in zip(self._waiting, fired, strict=True):
            if world.samples and step < NEVER:
                plan = after(plan, world.in_run(run).fired_at(step), kind)
        return plan

    def _after_firing(self, fired: Firings) -> Plan:
        plan = self.common
        for place, ((world, kind), step) in enumerate(zip(self._waiting, fired, strict=True)):
            if step < NEVER and not world.samples:
                if place not in self._rows:
                    self._rows[place] = rows_of(self.common, world)
                plan = after(plan, world.fired_at(step), kind, self._rows[place])
        if len(self._made) * (len(plan.deadlines) + 1000) < USERS_IN_KEPT_PLANS:
            self._made[fired] = plan
        return plan

    def fired(self, run: int, arrays: Run | None = None, alone: Firings = ()) -> Firings:
        """The step at which each trigger fires in one run, or ``NEVER``.

        ``alone`` is when each would if no other did, if that is known.
        """

        def firings(fired: Firings) -> Firings:
            if alone and min(fired) == NEVER:
                return alone
            plan = self.of(run, fired)
            return self._firings(plan, run, run + 1, arrays or new_run(plan))[0]

        return in_order([True] * len(self.triggers), firings)

    def _firings(self, plan: Plan, first: int, stop: int, arrays: Run) -> list[Firings]:
        steps = np.empty((stop - first, len(self.triggers)), np.int64)
        arrays.due[:] = plan.deadlines
        firings_of_runs(plan, self._rng, first, self.triggers, steps, arrays)
        arrays.heard[:, 0] = 0  # exposures are stamped with their run, which will be made again
        return list(map(tuple, steps.tolist()))

    def stretches(
        self, first: int, stop: int, arrays: Run | Waves, fired: np.ndarray | None = None
    ) -> Iterator[tuple[Plan, int, int]]:
        """Each plan among these runs, with its first run and its stop.

        ``arrays`` are those that the runs are made in, and are made ready for each plan. ``fired``
        is filled, by run and trigger, with the step at which it fires.
        """
        if isinstance(arrays, Waves) or not (self._random or self._waiting):
            yield self.common, first, stop
            return
        runs = range(first, stop)
        if self._random:
            steps = [self.fired(run, arrays) if self._waiting else () for run in runs]
        else:
            steps = self._firings(self.common, first, stop, arrays)
            for run in runs if len(self._waiting) > 1 else ():
                steps[run - first] = self.fired(run, arrays, steps[run - first])
        if fired is not None:
            fired[:] = steps
        differ = self._random or any(world.samples for world, _ in self._waiting)
        deadlines = None
        for _, alike in groupby(runs, None if differ else lambda run: steps[run - first]):
            start, *others = alike
            plan = self.of(start, steps[start - first])
            if plan.deadlines is not deadlines:
                arrays.due[:] = deadlines = plan.deadlines
            yield plan, start, start + 1 + len(others)


def make_plans(
    network: Network,
    cascade: Cascade,
    interventions: Intervention | Iterable[Intervention] | None = None,
    rng: int = 0,
) -> Plans:
    """The plans of ``cascade`` on ``network``. ``rng`` keys random targets and triggers."""
    if not isinstance(network, Network):
        raise InputError(
            f"network must be a Network, not {type(network).__name__}: "
            "use read_network or Network.from_networkx"
        )
    if not isinstance(cascade, Cascade):
        raise InputError(f"cascade must be a Cascade, not {type(cascade).__name__}")
    if isinstance(cascade, LearnedCascade):
        raise InputError("this needs an ordinary Cascade, with a chance for each link")
    pool, n_seeds = seed_pool(network, cascade)
    links = link_probabilities(network, cascade)
    plan = Plan(
        indptr=links.indptr,
        receivers=links.receivers,
        chances=links.chances,
        chance=links.chance,
        thresholds=links.thresholds,
        alike=links.alike,
        shares=links.shares,
        attempts=links.attempts,
        fade=links.fade,
        recovery=cascade.recovery or 0.0,
        memes=len(links.chances),
        horizon=horizon(cascade),
        exposures=cascade.exposures,
        background=cascade.background,
        seed_pool=pool.astype(np.uint32, copy=False),
        n_seeds=n_seeds,
        entries=np.empty((0, 3), np.int64),
        deadlines=links.deadlines,
        epochs=np.array([0, NEVER]),
        profiles=np.empty(0, np.int32),
        factors=np.ones((1, 1)),
        curbs=no_curbs(network.n_users),
        plain=cascade.exposures == len(links.chances) == 1
        and not (cascade.background or cascade.recovery),
    )
    plans = Plans(plan, timeless=plan.plain and links.longest_run <= plan.horizon, rng=rng)
    worlds = Worlds(network, rng=rng)
    for intervention in as_interventions(interventions):
        plans.add(worlds.act(intervention), cascade)
    return plans


def make_plan(
    network: Network,
    cascade: Cascade,
    interventions: Intervention | Iterable[Intervention] | None = None,
) -> Plan:
    """The one plan of a cascade whose interventions leave nothing to chance."""
    return make_plans(network, cascade, interventions).of(0)


def seed_pool(network: Network, cascade: Cascade) -> tuple[np.ndarray, int]:
    """The positions that seeds are drawn from, and how many a run draws."""
    if cascade.seeds is not None:
        pool = pd.unique(network.positions(cascade.seeds, "seed"))
        return pool, len(pool)
    count, seeding = cascade.n_seeds or cascade.memes or 1, cascade.seeding or "random"
    if seeding in ("core", "periphery"):
        pool = np.flatnonzero(network.is_core == (seeding == "core"))
    else:
        pool, at_random = candidates(network, seeding, "seeding")
        pool = pool if at_random else pool[:count]
    enough(len(pool), count, f"{seeding} seeds")
    return pool, count


def rival_settings(cascade: Cascade, probability: float | str | None) -> Cascade:
    """The settings that give a correction its chances."""
    rival = cascade.replace(memes=None, appeal=None, switching=None)
    if probability is None:
        return rival
    if cascade.contagion != "simple":
        raise InputError(f"a {rival.contagion} correction cannot have its own probability")
    return rival.replace(probability=probability, **dict.fromkeys(CLASS_DEFAULTS))


def with_rivals(plan: Plan, world: World, cascade: Cascade) -> Plan:
    """``plan`` with a row of link probabilities for each correction that ``world`` starts."""
    for *_, probability in world.of(Correcting):
        whole("the number of corrections", len(plan.chances) - plan.memes + 1, most=MAX_CORRECTIONS)
        links = link_probabilities(world.network, rival_settings(cascade, probability))
        plan = plan._replace(
            chances=np.vstack([plan.chances, links.chances]),
            chance=plan.chance if links.chance == plan.chance else 0.0,
            thresholds=np.vstack([plan.thresholds, links.thresholds]),
        )
    return plan
