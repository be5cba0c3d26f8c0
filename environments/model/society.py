"""A model's users: their fields as arrays, and their rules, compiled or in Python."""

import linecache
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from wellworn.agents.engine.classes import programs
from wellworn.agents.engine.classes.runtime import OUT_OF_ROOM
from wellworn.agents.engine.classes.translation import (
    MOST_PARAMETERS,
    Column,
    Schema,
    Translation,
    Untranslatable,
)
from wellworn.agents.engine.stepping import steps
from wellworn.agents.engine.stepping.state import (
    ADD_FLOAT,
    ADD_INT,
    ADOPTED_AT,
    LETTER,
    SET,
    STATE,
    SUSCEPTIBLE,
    State,
)
from wellworn.agents.rules.waiting import NEVER
from wellworn.agents.user import User
from wellworn.environments.errors import InputError, known_names
from wellworn.environments.model import link_lists
from wellworn.environments.model.fields import NO_DEFAULT, ZEROS, Bits, column_values
from wellworn.environments.model.population import Population
from wellworn.environments.model.python_turns import PythonTurns
from wellworn.environments.model.roster import Roster
from wellworn.environments.network.network import Network
from wellworn.environments.settings.hashtags import Hashtags

if TYPE_CHECKING:
    from wellworn.environments.model.model import SocialModel

NOTHING = np.empty(0, np.int64)


class Society:
    """The part of a run's state that every phase shares.

    Attributes:
        run: The state that the kernels work on.
        columns: The fields that are rows of ``run.cells``, or would be if they were numbers.
        obstacle: Why the classes run in Python, if they do.
        roster: The Mesa agents, once somebody has asked for them.
    """

    def __init__(
        self, model: "SocialModel", population: Population, values: Mapping[str, Any], compile: bool
    ) -> None:
        self.model, self.population, self.traits = model, population, population.traits()
        self.obstacle = None if compile else "compile=False"
        self.bits, self.run = Bits(), State()
        self.roster: Roster | None = None
        self.values = {
            name: self.traits.fields[name].checked(value) for name, value in values.items()
        }
        adding = {"int": ADD_INT, "float": ADD_FLOAT}
        self.columns = {
            name: Column(
                row, field.kind, adding.get(field.kind, SET) if name in self.traits.added else SET
            )
            for row, (name, field) in enumerate(self.traits.fields.items(), ADOPTED_AT + 1)
        }
        self.network: Network = model.network
        self._translations: dict[str, Translation] = {}
        self._facts: set[str] = set()
        self._templates: np.ndarray | None = None
        n, rows = self.network.n_users, ADOPTED_AT + 1 + len(self.columns)
        self.run.update(n_users=n, n_rows=rows, memes=1, everyone=np.arange(n, dtype=np.int32))
        self.run.update(cells=np.empty((rows, n), np.int64), drafts=np.empty((rows, n), np.int64))
        self.run.update(wrote=np.zeros(rows, np.uint8), pushers=np.full(n, -1))
        self.run.parameters = np.zeros(len(programs.HOOKS) * MOST_PARAMETERS, np.int64)
        self.run.looks = bool(self.traits.names & {"neighbours", "following", "getattr"})
        self.make_mail_room(n + 64)
        self.link_up(self.network)
        self.restart()

    def restart(self) -> None:
        """Put every field as it is at the start of the model's run."""
        run, population = self.run, self.population
        run.update(run_key=self.model.run_key, deadlines=np.full(run.n_users, NEVER))
        if self._templates is None or population.is_drawn:
            run.classes = population.assign(self.network, run.run_key)
        if self._templates is None:
            self._templates = np.stack([self._template(cls) for cls in population.classes])
        run.cells[:] = self._templates[0]
        for at in range(1, len(population.classes)):
            np.copyto(run.cells, self._templates[at], where=run.classes == at)
        run.drafts[:] = run.cells
        self.is_set_up = "__init__" not in self.traits.hooks

    def _template(self, cls: type[User]) -> np.ndarray:
        """Everyone's cells, if they were of this class."""
        cells = np.zeros_like(self.run.cells)
        cells[STATE], cells[ADOPTED_AT] = SUSCEPTIBLE, -1
        for name, (row, kind, _) in self.columns.items():
            default, given = self.first_values(name, cls)
            if kind != "object":
                cells[row] = self.bits.of(kind, default)
                cells[row, given.index] = self.bits.of_all(
                    kind, column_values(self.traits.fields[name], given)
                )
        return cells

    def first_values(self, name: str, cls: type[User]) -> tuple[Any, pd.Series]:
        """A field's default in a class, and by position the network's values that replace it."""
        field, own = self.traits.fields[name], self.network.given_columns
        has_column = name in own and name not in self.values
        column = self.network.own_columns[name] if has_column else pd.Series(dtype=object)
        given = column.reset_index(drop=True).dropna()
        defaults = (getattr(each, name, NO_DEFAULT) for each in (cls, *self.population.classes))
        default = self.values.get(
            name, next((each for each in defaults if each is not NO_DEFAULT), NO_DEFAULT)
        )
        if default is not NO_DEFAULT:
            return field.checked(default), given
        if len(given) < self.run.n_users and "__init__" not in self.traits.hooks:
            lack = "has gaps in its" if has_column else "has no"
            raise InputError(
                f"the field {name} has no default, and the network {lack} column of that name"
            )
        return ZEROS.get(field.kind), given

    def link_up(self, network: Network) -> None:
        """Make ``network`` the one whose links and labels the users see."""
        if network is not self.network:
            self.network, self._facts, self._translations = network, set(), {}
            if self.roster:
                self.roster.forget_network()
        link_lists.share_links(self.run, network)

    def set_up(self) -> None:
        """Run the classes' ``__init__``, once."""
        if not self.is_set_up:
            self.is_set_up = True
            self.take_turns("__init__")

    def agents(self) -> Roster:
        """The Mesa agents. They cost more than a run does, so are made on demand."""
        if self.roster is None:
            self.roster = Roster(self)
            self.roster.fill()
        return self.roster

    def field(self, name: str, users: Any = slice(None)) -> np.ndarray:
        """These users' values of a field, or of ``adopted``, ``meme`` or ``user_class``."""
        known_names("field", [name], [*self.columns, "adopted", "meme", "user_class"])
        if name in ("adopted", "meme"):
            state = self.run.cells[STATE, users]
            adopted = (state >= 0) & (state < self.run.memes)
            return adopted if name == "adopted" else np.where(adopted, state, np.nan)
        if name == "user_class":
            names = np.array([cls.__name__ for cls in self.population.classes], object)
            return names[self.run.classes[users]]
        row, kind, _ = self.columns[name]
        if kind == "object":
            return np.fromiter((getattr(user, name) for user in self.agents().users), object)[users]
        values = self.bits.values(kind, self.run.cells[row, users].copy())
        return np.array([*self.network.ids, None], object)[values] if kind == "user" else values

    def codes(self, name: str) -> np.ndarray | None:
        """If a field is text, a number from 0 for each user's value: those are quick to count."""
        if name in self.columns and self.columns[name].kind == "symbol":
            return self.run.cells[self.columns[name].row]
        return self.run.classes if name == "user_class" else None

    def ever_adopted(self) -> np.ndarray:
        """By user, whether they have adopted so far."""
        return self.run.cells[ADOPTED_AT] >= 0

    def translation(self, hook: str) -> Translation:
        """A hook's translation, as the model stands. Raises ``Untranslatable``."""
        found = self._translations.get(hook)
        if found is None or not found.holds_for(self.model):
            found = self._translations[hook] = programs.translate(self._schema(), hook, self.model)
        return found

    def can_settle(self) -> bool:
        """Whether a ``step`` in which nobody draws or changes anything would be so ever after."""
        try:
            self.translation("step")
        except Untranslatable:  # then it may change what cannot be seen from here
            return False
        return not self.traits.parameters & {"steps", "time"}

    def compile_all(self) -> None:
        """Compile every hook that the model will call, or else note the ``obstacle``."""
        hooks, model = self.traits.hooks, self.model
        walks = isinstance(model.spread, Hashtags)
        needed = {
            "step": "step" in hooks,
            "accepts": "accepts" in hooks and model.spread and not walks,
            "reinforce": "choose_recipient" in hooks and model.reinforcement,
            "walk": walks and hooks & {"accepts", "choose_recipient"},
        }
        for hook in filter(needed.get, needed):
            self.entry(hook)

    def _schema(self) -> Schema:
        traits, network = self.traits, self.network
        has_numbers = "community" in traits.names and network.community.dtype.kind == "i"
        return Schema(
            self.population.classes,
            User,
            columns=tuple(self.columns.items()),
            id_kind="int" if network.ids.dtype == np.int64 else "symbol",
            label_kind="int" if has_numbers else "symbol",
            names=traits.names,
            methods=traits.members,
            written=traits.written,
            volatile=self.model.volatile,
        )

    def entry(self, hook: str) -> Any:
        """A hook's compiled code with its parameters up to date, or None if Python must run it."""
        if self.obstacle:
            return None
        try:
            translation = self.translation(hook)
            entry = programs.compiled(translation, hook)
        except Untranslatable as error:
            self.fall_back(error.reason, error.file, error.line)
            return None
        for place, (fetch, kind) in enumerate(
            translation.parameters, translation.slot * MOST_PARAMETERS
        ):
            self.run.parameters[place] = self.bits.of(kind, fetch(self.model))
        for fact in translation.uses - self._facts - {"classes"}:
            self._facts.add(fact)
            self._fill_fact(fact, translation.schema)
        return entry

    def _fill_fact(self, fact: str, schema: Schema) -> None:
        name = {"degrees": "degree", "labels": "community"}.get(fact, fact)
        kind = {"ids": schema.id_kind, "labels": schema.label_kind}.get(fact, "int")
        values = getattr(self.network, name)
        setattr(
            self.run, fact, self.bits.of_all(kind, values if kind == "int" else values.tolist())
        )

    def fall_back(self, reason: str, file: str = "", line: int = 0) -> None:
        """Run in Python from here on, and say why."""
        if not self.obstacle:
            code = linecache.getline(file, line).strip()
            where = f"{Path(file).name}, line {line}{f', `{code}`' if code else ''}: " * bool(line)
            self.obstacle = where + reason
            warnings.warn(
                f"{self.population!r} runs in Python, not compiled: {self.obstacle}", stacklevel=1
            )

    def take_turns(self, hook: str, *arguments: Any) -> None:
        """Run a hook outside the stepping kernel, and apply what users changed."""
        while True:
            if entry := self.entry(hook):
                (entry if arguments else entry.ctypes)(self.run.address, *arguments)
            if (entry and not self.run.fault) or self.take_over(hook, *arguments):
                return self.commit()

    def take_over(self, hook: str, *arguments: Any) -> bool:
        """Deal with turns that compiled code did not take. Returns False if it is to try again."""
        fault, self.run.fault = self.run.fault, 0
        if fault:
            self.request(steps.DISCARD)
        if fault == OUT_OF_ROOM:
            self.make_mail_room(4 * self.run.mail_room)
            return False
        PythonTurns(self.agents()).take(hook, *arguments)  # if compiled code raised, this says what
        if fault:
            self.fall_back(f"in {hook}, whole numbers gave a fraction or outgrew 64 bits")
        return True

    def make_mail_room(self, letters: int) -> None:
        """Make room for so many changes to other users in one step."""
        self.run.update(mail=np.empty(LETTER * letters, np.int64), mail_room=letters)
        self.run.update(scratch=np.empty(4 * letters, np.int32), scratch_room=4 * letters)

    def request(self, what: int, one: int = 0, other: int = 0, values: Any = NOTHING) -> int:
        """Have the stepping kernel do one of its jobs."""
        return steps.request(self.run.address, what, values, one, other)

    def commit(self, show: bool = True) -> None:
        """Apply the drafts and the mail, and show the agents the outcome."""
        while not self.request(steps.COMMIT):
            self.model.stepper().make_room()
        if show:
            self.show()

    def show(self) -> None:
        """Bring the agents, if there are any, up to date with the arrays."""
        if self.roster:
            self.roster.refresh()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_translations": {}}
