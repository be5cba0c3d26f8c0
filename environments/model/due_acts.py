"""A stepped run's interventions, each carried out just before the step that it names."""

import heapq
import itertools
from typing import cast

import numpy as np

from wellworn.agents.engine.plan import NEVER, Plan
from wellworn.agents.engine.stepping import steps
from wellworn.agents.engine.stepping.rescaling import dampen
from wellworn.agents.engine.stepping.state import FOLLOW, LETTER
from wellworn.agents.rules.policies import trigger_tick
from wellworn.environments.interventions.acts import (
    Act,
    Block,
    Correcting,
    Dampening,
    Deterrence,
    Linking,
    Removal,
    Seeding,
    Selection,
    as_dampening,
)
from wellworn.environments.interventions.timing import Trigger
from wellworn.environments.interventions.world import World
from wellworn.environments.model.restraints import Restraint, Restraints
from wellworn.environments.model.society import Society
from wellworn.environments.settings.build_plan import rival_settings, with_rivals
from wellworn.environments.settings.cascade import Cascade
from wellworn.environments.settings.link_probabilities import pair_factors


class DueActs:
    """A heap of (step, serial number, act). An act costs nothing until it is due.

    One that ends is on the heap again at its end, as None.

    Attributes:
        fired: For each intervention that has a trigger, the step at which it fired, or ``NEVER``.
    """

    def __init__(self, society: Society, cascade: Cascade, plan: Plan) -> None:
        self.society, self.run, self.cascade, self.plan = society, society.run, cascade, plan
        self.fired: list[int] = []
        self._planned: list[tuple[World, int]] = []  # each with the kind of its first correction
        self._waiting: list[tuple[Trigger, World, int, int]] = []  # and its place in ``fired``
        self._kinds = [cascade]  # the settings of the memes, and of each correction
        self._heap: list[tuple[int, int, Act | None]] = []
        self._rules: list[Dampening] = []  # those that also cover links yet to be made
        self._restraints: Restraints | None = None
        self._serial, self._priced, self._rules_priced = 0, 0, True

    @property
    def next_step(self) -> int:
        """The step of the next act, or ``NEVER``."""
        return self._heap[0][0] if self._heap else NEVER

    def add(self, world: World, every_run: bool) -> None:
        """Put down an intervention's acts: for the run under way, or for every run that starts."""
        world.must_suit(self.cascade)
        first_kind, self.plan = len(self.plan.chances), with_rivals(self.plan, world, self.cascade)
        self._kinds += [rival_settings(self.cascade, own) for *_, own in world.of(Correcting)]
        self.run.update(chances=self.plan.chances, chance=self.plan.chance)
        if every_run:
            self._planned.append((world, first_kind))
        else:
            self._queue(world, first_kind)
            self.watch()
            self._price_if_needed()

    def start(self, number: int) -> None:
        """Put down the acts of run ``number``."""
        self._heap, self._rules, self._waiting, self.fired, self._restraints = [], [], [], [], None
        self.run.update(has_factors=0, n_rules=0, curbed=0, down=0)
        for world, first_kind in self._planned:
            self._queue(world.in_run(number), first_kind)

    def _queue(self, world: World, first_kind: int) -> None:
        if world.trigger:
            self._waiting.append((world.trigger, world, first_kind, len(self.fired)))
            self.fired.append(NEVER)
            self.run.watch = 1
            return
        kinds = itertools.count(first_kind)
        for act in world.acts:
            if isinstance(act, Correcting):
                self._push(act.at, Seeding(act.at, act.users, next(kinds)))
            else:
                self._push(act.at, act)
            if (until := getattr(act, "until", NEVER)) < NEVER:
                self._push(until, None)
                if isinstance(act, Block):
                    self._push(act.at, as_dampening(act, world.network))

    def _push(self, step: int, act: Act | None) -> None:
        self._serial += 1
        heapq.heappush(self._heap, (step, self._serial, act))

    def watch(self) -> None:
        """Fire the triggers that the step just taken has met, and say when next to stop for one."""
        if not self._waiting:
            return
        run, waiting, self._waiting, counts = self.run, self._waiting, [], []
        adoptions = run.steps[: run.count]
        for each in waiting:
            trigger, world, first_kind, place = each
            too_old = int(adoptions.searchsorted(run.now - trigger.window, "right"))
            if trigger_tick(adoptions[too_old:], *trigger) < NEVER:
                self.fired[place] = run.now
                self._queue(world.fired_at(run.now), first_kind)
            else:
                self._waiting.append(each)
                counts.append(too_old + trigger.adopters)
        run.watch = min(counts, default=0)

    def carry_out(self, step: int) -> None:
        """Carry out the acts up to ``step``."""
        if self.next_step > step:
            return
        while self.next_step <= step:
            match act := heapq.heappop(self._heap)[2]:
                case Linking():
                    self._link(act.senders, act.receivers)
                case Seeding():
                    pairs = np.column_stack([act.users, np.full_like(act.users, act.meme)])
                    self.society.request(steps.OFFER, values=pairs.ravel())
                case Block() | Dampening() | Deterrence() | Removal():
                    self._restrain(act)
        if self._restraints:
            self._restraints.settle(step)
            self._rules = [act for act in self._rules if step < act.until]
            self._rules_priced = False
        if not self._rules_priced:
            self._price_if_needed()
        self.run.update(still=0, seen_stale=1)

    def deadlines(self) -> np.ndarray:
        """By user, the step from which they are blocked, counting bans that are yet to come."""
        deadlines = self.run.deadlines.copy()
        for at, _, act in self._heap:
            if isinstance(act, Block) and act.until == NEVER:
                np.minimum.at(deadlines, act.users, at)
        return deadlines

    def _restrain(self, act: Restraint) -> None:
        run, on_links = self.run, isinstance(act, Block | Dampening)
        run.hindered |= on_links
        if isinstance(act, Dampening) and isinstance(act.links, Selection):
            self._rules.append(act)
            self._rules_priced = False
        if self._restraints or act.until < NEVER or not on_links:
            self._restraints = self._restraints or Restraints(self.society)
            self._restraints.add(act)
        elif isinstance(act, Block):
            run.deadlines[act.users] = np.minimum(run.deadlines[act.users], act.at)
        elif isinstance(act, Dampening):
            if not run.has_factors:
                run.fill("factors", 1, run.n_arcs)
            run.update(has_factors=1, thinned=run.thinned or (run.looks and 0 < act.factor < 1))
            dampen(self.run.address, act.arcs_in(self.society.network), act.factor)

    def _link(self, senders: np.ndarray, receivers: np.ndarray) -> None:
        if len(senders) > self.run.mail_room:
            self.society.make_mail_room(len(senders))
        letters = self.run.mail[: LETTER * len(senders)].reshape(-1, LETTER)
        letters[:, 0], letters[:, 1], letters[:, 2] = FOLLOW, receivers, senders
        self.run.n_mail = len(senders)
        self.society.commit()
        if self.society.roster:
            self.society.roster.forget_lists()

    def _price_if_needed(self) -> None:
        if self.run.pool_room:  # links have changed
            self.price_new_links()

    def price_new_links(self) -> None:
        """Give the kernel the chances of links that the network does not have."""
        run, network = self.run, self.society.network
        if self._priced != len(self._kinds):
            self._priced = len(self._kinds)
            factors = [pair_factors(network, each) for each in self._kinds]
            run.by_class = np.concatenate([each.by_class for each in factors])
            run.receiving = np.stack([each.receiving for each in factors for _ in each.by_class])
            run.update(sending=factors[0].sending, community=np.zeros(network.n_users, np.int64))
        if not self._rules_priced:
            rules, self._rules_priced = [cast(Selection, act.links) for act in self._rules], True
            run.update(n_rules=len(rules), rule_factors=[act.factor for act in self._rules])
            run.rule_classes = [rule.classes for rule in rules]
            run.rule_users = [rule.senders + 2 * rule.receivers for rule in rules]
        if np.ptp(run.by_class, axis=1).any() or (run.n_rules and not run.rule_classes.all()):
            run.community = network.community_codes  # which may take long to find
