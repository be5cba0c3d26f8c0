"""One hook of some ``User`` classes, as functions that Numba can compile.

Numbers that the classes read from elsewhere (the model, a class, a module) become *parameters*,
which are fetched before each call. So changing one, as a sweep does, compiles nothing anew.
"""

import ast
import enum
import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from wellworn.agents.engine.classes.sources import defined_after, definition

type Fetch = Callable[[Any], Any]  # given the model

MOST_PARAMETERS = 256
MISSING = "missing"


class Untranslatable(Exception):
    """A class cannot be compiled. ``file`` and ``line`` say what stopped it."""

    def __init__(self, reason: str, file: str = "", line: int = 0) -> None:
        super().__init__(reason, file, line)
        self.reason, self.file, self.line = reason, file, line


class Column(NamedTuple):
    """A field: its row of ``cells``, its kind, and the action that changes it on another user."""

    row: int
    kind: str  # bool, int, float, symbol, user or object
    action: int


class Schema(NamedTuple):
    """All about a model's users that decides their translation."""

    classes: tuple[type, ...]
    base: type
    columns: tuple[tuple[str, Column], ...]
    id_kind: str
    label_kind: str  # of the communities
    names: frozenset[str]  # every name in the classes' code
    methods: frozenset[str]  # the names that they define
    written: frozenset[str]  # the attributes that it assigns
    volatile: frozenset[str]  # the model's attributes that change in a run


def kind_of(value: Any) -> Any:
    """How compiled code holds a value. Anything else, such as a function, is its own kind."""
    if value is None or isinstance(value, (str, enum.Enum)):
        return "symbol"
    if isinstance(value, (bool, np.bool_)):
        return "bool"
    if isinstance(value, (int, np.int64)) and abs(int(value)) < 2**63:
        return "int"
    return "float" if isinstance(value, float) else Exactly(value)


class Exactly:
    """Equal only to itself around the same object."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Exactly) and other.value is self.value


def fetched_kind(fetch: Fetch, model: Any) -> Any:
    """The kind of what ``fetch`` finds."""
    try:
        return kind_of(fetch(model))
    except (AttributeError, LookupError):
        return MISSING


class Translation:
    """The functions of one hook, made as they are called for.

    Attributes:
        functions: By name, each one's syntax tree and the file that it came from.
        parameters: How to fetch each, and its kind.
        assumptions: Likewise for all that was looked up; it holds while their kinds stay.
        uses: The facts about users that it reads, such as ``community``.
        chooses: Whether it calls ``random.choice``.
        looks: Whether it reads a user's links; and ``follows``, whether those are ``following``.
    """

    def __init__(self, schema: Schema, slot: int) -> None:
        self.schema, self.slot, self.columns = schema, slot, dict(schema.columns)
        self.functions: dict[str, tuple[ast.FunctionDef, str]] = {}
        self.parameters: list[tuple[Fetch, str]] = []
        self.assumptions: list[tuple[Fetch, Any]] = []
        self.uses: set[str] = set()
        self.chooses = self.looks = self.follows = False
        self.entry: Any = None  # once compiled
        self._members: dict[tuple[type, type | None, str], Any] = {}
        self._names: dict[Any, str] = {}

    def holds_for(self, model: Any) -> bool:
        """Whether it is right for this model as it stands."""
        return all(fetched_kind(fetch, model) == kind for fetch, kind in self.assumptions)

    def is_current(self) -> bool:
        """Whether no attribute of the classes has been replaced by one of another kind."""
        return all(_kind_of_member(*where) == kind for where, kind in self._members.items())

    def assume(self, fetch: Fetch, model: Any) -> Any:
        """The kind of what ``fetch`` finds, which the translation now depends on."""
        self.assumptions.append((fetch, kind := fetched_kind(fetch, model)))
        return kind

    def parameter(self, fetch: Fetch, kind: str) -> int:
        """The place in ``run.parameters`` of one more parameter."""
        if len(self.parameters) == MOST_PARAMETERS:
            raise Untranslatable(f"it reads more than {MOST_PARAMETERS} values from elsewhere")
        self.parameters.append((fetch, kind))
        return self.slot * MOST_PARAMETERS + len(self.parameters) - 1

    def add(self, key: Any, make: Callable[[str], tuple[ast.FunctionDef, str]]) -> str:
        """The name of the function with this key, which ``make`` writes the first time."""
        if key not in self._names:
            name = self._names[key] = f"_f{len(self._names)}"
            self.functions[name] = make(name)
        elif self._names[key] not in self.functions:
            raise Untranslatable("it calls itself")
        return self._names[key]

    def member(self, cls: type, after: type | None, name: str) -> tuple[type, Any] | None:
        """A class's attribute and where it is defined, watched in case it is replaced."""
        self._members[cls, after, name] = _kind_of_member(cls, after, name)
        return defined_after(cls, after, name)

    def tree_of(self, function: FunctionType, cls: type) -> ast.FunctionDef:
        """The syntax tree of a function."""
        if (tree := definition(function, cls)) is None:
            code = function.__code__
            reason = (
                f"the source of {function.__name__} is not at hand: use def, in a file or notebook"
            )
            raise Untranslatable(reason, code.co_filename, code.co_firstlineno)
        return tree

    def text(self) -> str:
        """All the functions as source."""
        return "\n\n".join(ast.unparse(tree) for tree, _ in self.functions.values())


def _kind_of_member(cls: type, after: type | None, name: str) -> Any:
    found = defined_after(cls, after, name)
    return found and kind_of(found[1])


def is_computed(holder: Any, name: str) -> bool:
    """Whether an attribute is worked out when read, and so might change from turn to turn."""
    member = inspect.getattr_static(holder, name, None)
    if not hasattr(type(member), "__get__") or inspect.ismemberdescriptor(member):
        return False
    return not (
        inspect.isroutine(member) or isinstance(getattr(holder, name, None), enum.Enum)
    ) or (isinstance(member, cached_property | property))


def locals_of(nodes: Iterable[ast.AST]) -> Mapping[str, int]:
    """How often each name is assigned in these trees."""
    counts: dict[str, int] = {}
    for tree in nodes:
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                counts[node.id] = counts.get(node.id, 0) + 1
    return counts
