"""What a user's attribute or method becomes in compiled code, in whichever class they are of."""

import ast
import functools
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

from wellworn.agents.engine.classes.rewriting import RUN, call, load
from wellworn.agents.engine.classes.translation import MISSING, Fetch, Translation, Untranslatable

type Given = tuple[list[ast.expr], list[ast.keyword]]

# By kind: the function that makes a value of its bits, and the one that makes bits of a value.
CODECS = {
    "bool": ("truth", "truth"),
    "int": ("int_bits", "int_bits"),
    "float": ("as_float", "float_bits"),
    "symbol": ("as_symbol", "symbol_bits"),
    "user": ("as_optional_user", "user_bits"),
}
STATES = ("adopted", "meme", "adopted_at")
ACTS = ("adopt", "forget", "follow", "unfollow", "remove", "accepts")
FACTS = {"is_core": "is_core", "degree": "degrees", "unique_id": "ids", "community": "labels"}


def define(
    name: str,
    parameters: Sequence[str],
    body: list[ast.stmt],
    line: int,
    defaults: Sequence[Any] = (),
) -> ast.FunctionDef:
    """A function of the run's state and these parameters."""
    given = [ast.arg(each) for each in ("_run", *parameters)]
    arguments = ast.arguments(
        [], given, None, [], [], None, [ast.Constant(each) for each in defaults]
    )
    tree = ast.FunctionDef(name, arguments, body, [], None, None, [], lineno=line)
    for node in ast.walk(tree):  # one line each, so that new nodes and old ones always fit together
        if hasattr(node, "lineno"):
            vars(node).update(end_lineno=node.lineno, col_offset=0, end_col_offset=0)
    return ast.fix_missing_locations(tree)


class Members:
    """Makes the expressions, and adds the functions that they call to a translation."""

    def __init__(self, translation: Translation, model: Any, rewriter: Callable[..., Any]) -> None:
        self.translation, self.model, self._rewriter = translation, model, rewriter
        self.schema = translation.schema

    def function(self, function: FunctionType, cls: type, owner: type | None) -> str:
        """The name of a function's translation."""
        rewriter = self._rewriter(self, function, cls, owner)
        return self.translation.add((function, cls), rewriter.definition)

    def parameter(self, fetch: Fetch, text: str) -> ast.expr:
        """A number or symbol from outside the users."""
        kind = self.translation.assume(fetch, self.model)
        if kind == MISSING:
            raise Untranslatable(f"{text} is not defined")
        if not isinstance(kind, str):
            raise Untranslatable(f"{text} is a {type(kind.value).__name__}, not a number or text")
        return call(
            CODECS[kind][0], call("parameter", RUN, self.translation.parameter(fetch, kind))
        )

    def assign(self, name: str, user: ast.expr, value: ast.expr) -> ast.expr:
        """``user.name = value``."""
        if name == "adopted":
            return call("set_adopted", RUN, call("truth", value), user)
        row, kind, action = self._column(name)
        return call("write", RUN, call(CODECS[kind][1], value), row, user, action)

    def _column(self, name: str) -> Any:
        column = self.translation.columns.get(name)
        if column is None:
            raise Untranslatable(
                f"{name} is not a field: declare it in the class, as {name}: float = 0.0"
            )
        if column.kind == "object":
            raise Untranslatable(f"the field {name} is not a bool, int, float, str, enum or user")
        return column

    def use(
        self,
        name: str,
        classes: tuple[type, ...],
        user: ast.expr,
        given: Given | None = None,
        after: type | None = None,
    ) -> ast.expr:
        """``user.name``, or ``user.name(*given)``, for a user of one of ``classes``."""
        if name in self.translation.columns and given is None:
            row, kind, _ = self._column(name)
            read = "read" if name in self.schema.written else "read_fixed"
            return call(CODECS[kind][0], call(read, RUN, row, user))
        found = [self.translation.member(cls, after, name) for cls in classes]
        if not any(found) and name not in (*STATES, "unique_id", "position"):
            self._column(name)
        if all(each is None or each[0] in self.schema.base.__mro__ for each in found):
            return self._built_in(name, user, given)
        if len(classes) == 1:
            return self._own(name, classes[0], found[0], user, given)

        def by_class(arguments: list[ast.expr], keywords: list[ast.keyword]) -> ast.expr:
            who, rest = arguments[0], given and (arguments[1:], keywords)
            cases = [(at, cls) for at, cls in enumerate(classes) if found[at]]
            result: Any = None
            for at, cls in reversed(cases):
                own = self.use(name, (cls,), who, rest, after)
                test = call("equal", self._fact("classes", who), at)
                if result is None and len(cases) < len(classes):
                    result = ast.Subscript(
                        ast.Tuple([call("must", test), own], ast.Load()),
                        ast.Constant(1),
                        ast.Load(),
                    )
                else:
                    result = own if result is None else ast.IfExp(test, own, result)
            return result

        arguments, keywords = given or ([], [])
        return self.forwarding(by_class, [user, *arguments], keywords)

    def forwarding(
        self, make: Callable[..., ast.expr], arguments: list[ast.expr], keywords: list[ast.keyword]
    ) -> ast.expr:
        """``make(arguments, keywords)`` in a function, so that each is evaluated once."""
        names = [f"_a{at}" for at in range(len(arguments) + len(keywords))]
        named = [
            ast.keyword(each.arg, load(name))
            for each, name in zip(keywords, names[len(arguments) :], strict=True)
        ]
        body: list[ast.stmt] = [
            ast.Return(make([load(name) for name in names[: len(arguments)]], named))
        ]
        function = self.translation.add(object(), lambda name: (define(name, names, body, 1), ""))
        return call(function, RUN, *arguments, *(each.value for each in keywords))

    def _own(
        self, name: str, cls: type, found: Any, user: ast.expr, given: Given | None
    ) -> ast.expr:
        owner, member = found
        arguments, keywords = given or ([], [])
        if isinstance(member, property) and given is None and isinstance(member.fget, FunctionType):
            return call(self.function(member.fget, cls, owner), RUN, user)
        if isinstance(member, FunctionType) and given is not None:
            return call(self.function(member, cls, owner), RUN, user, *arguments, keywords=keywords)
        if isinstance(member, staticmethod) and isinstance(member.__func__, FunctionType) and given:
            return call(
                self.function(member.__func__, cls, None), RUN, *arguments, keywords=keywords
            )
        if given is not None:
            raise Untranslatable(f"calling {name} does not compile")
        return self.parameter(functools.partial(lambda cls, _: getattr(cls, name), cls), name)

    def _built_in(self, name: str, user: ast.expr, given: Given | None) -> ast.expr:
        if given is not None and name in (*ACTS, "choose_recipient"):
            function = "pick" if name == "choose_recipient" else name
            return call(function, RUN, user, *given[0], keywords=given[1])
        if given is not None and name in ("step", "__init__"):
            return ast.Constant(None)
        if given is None and name in STATES:
            return call(name, RUN, user)
        if given is None and name in ("neighbours", "following"):
            self.translation.follows |= name == "following"
            self.translation.looks = True
            lists = "relinked" if self.schema.names & {"follow", "unfollow"} else "linked"
            return call("as_users", call(lists, RUN, user, name == "following"))
        if given is None and name in FACTS:
            kinds = {
                "is_core": "bool",
                "unique_id": self.schema.id_kind,
                "community": self.schema.label_kind,
            }
            return call(CODECS[kinds.get(name, "int")][0], self._fact(FACTS[name], user))
        if given is None and name == "position":
            return call("position", user)
        raise Untranslatable(f"{name} does not compile")

    def _fact(self, slot: str, user: ast.expr) -> ast.expr:
        self.translation.uses.add(slot)
        return ast.Subscript(
            ast.Attribute(RUN, slot, ast.Load()), call("position", user), ast.Load()
        )

    def is_instance(self, user: ast.expr, kinds: Fetch) -> ast.expr:
        """``isinstance(user, kinds)``."""
        self.translation.assume(kinds, self.model)
        mask = sum(
            issubclass(cls, kinds(self.model)) << at for at, cls in enumerate(self.schema.classes)
        )
        shifted = ast.BinOp(ast.Constant(mask), ast.RShift(), self._fact("classes", user))
        return call("truth", ast.BinOp(shifted, ast.BitAnd(), ast.Constant(1)))
