"""What holds a stepped run back just now, when acts can end or can deter users."""

import numpy as np

from wellworn.agents.engine.plan import NEVER
from wellworn.agents.engine.stepping.rescaling import rescale
from wellworn.agents.engine.stepping.state import REMOVED, STATE
from wellworn.agents.rules.policies import in_share
from wellworn.environments.interventions.acts import Block, Dampening, Deterrence, Removal
from wellworn.environments.model.society import Society

# What a factor of 0 is while it will rise again. Nothing gets through it, but a wait that it has
# stretched can be shrunk back, so that a run goes on as first arrival has it.
PAUSED = 1e-100

type Restraint = Block | Dampening | Deterrence | Removal


class Restraints:
    """Keeps lasting acts apart from passing ones, and works out all factors anew on a change.

    A run that needs none of this never makes one. It starts from the run as it stands.
    """

    def __init__(self, society: Society) -> None:
        self.society, run = society, society.run
        if not run.has_factors:
            run.fill("factors", 1, run.n_arcs)
        run.fill("readiness", 1, run.n_users)
        run.update(has_factors=1, curbed=1)
        self._deadlines, self._factors = run.deadlines.copy(), run.factors.copy()
        self._readiness, self._down = run.readiness.copy(), False
        self._passing: list[tuple[Restraint, np.ndarray]] = []

    def add(self, act: Restraint) -> None:
        """Note an act that begins. :meth:`settle` puts it in force."""
        places = self._places(act)
        if act.until < NEVER:
            self._passing.append((act, places))
        else:
            _apply(act, places, self._deadlines, self._factors, self._readiness)
            self._down |= isinstance(act, Removal)

    def _places(self, act: Restraint) -> np.ndarray:
        """The arcs or the users that an act holds back."""
        run, everybody = self.society.run, np.arange(self.society.run.n_users)
        match act:
            case Dampening():
                return act.arcs_in(self.society.network)
            case Deterrence():
                users = everybody if act.users is None else act.users
                return users[in_share(run.run_key, act.branch, users, act.share)]
            case Block():
                return act.users
        return everybody

    def settle(self, step: int) -> None:
        """Put in force all that holds in ``step``, which is the next."""
        run = self.society.run
        self._passing = [each for each in self._passing if step < each[0].until]
        deadlines = np.where(run.cells[STATE] == REMOVED, 0, self._deadlines)
        factors, readiness = np.ones(run.n_arcs), np.ones(run.n_users)
        for act, places in self._passing:
            _apply(act, places, deadlines, factors, readiness)
        readiness[deadlines < self._deadlines] = 0  # so that the background waits for them too
        run.deadlines[:] = deadlines
        run.new_factors = self._factors * factors.clip(min=PAUSED)
        run.new_readiness = self._readiness * readiness.clip(min=PAUSED)
        rescale(self.society.run.address)
        run.down = self._down or any(isinstance(act, Removal) for act, _ in self._passing)
        run.thinned = run.looks and ((run.factors > PAUSED) & (run.factors < 1)).any()


def _apply(
    act: Restraint,
    places: np.ndarray,
    deadlines: np.ndarray,
    factors: np.ndarray,
    readiness: np.ndarray,
) -> None:
    if isinstance(act, Block):
        deadlines[places] = np.minimum(deadlines[places], act.at)
    elif isinstance(act, Dampening):
        factors[places] *= act.factor
    else:
        readiness[places] *= act.factor if isinstance(act, Deterrence) else 0
