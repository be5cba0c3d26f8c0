"""Rewriting a method: users' attributes and methods become calls of the runtime.

Their names are known beforehand, so ``x.doubt`` can be rewritten without knowing what ``x`` is.
Numba then checks that it is a user.
"""

import ast
import copy
import math
from types import FunctionType
from typing import Any

from wellworn.agents.engine.classes.loops import REDUCTIONS, as_loop
from wellworn.agents.engine.classes.members import Members, define
from wellworn.agents.engine.classes.rewriting import RUN, TEMPORARY, Rewriter, call, load
from wellworn.agents.engine.classes.sources import look_up, source_of
from wellworn.agents.engine.classes.translation import (
    MISSING,
    Exactly,
    Fetch,
    fetched_kind,
    is_computed,
    locals_of,
)
from wellworn.agents.engine.classes.unassigned import add_flags, flag_of
from wellworn.agents.engine.classes.variates import FORMULAS

PLAIN = (abs, int, float, len, min, max, range, enumerate, zip, divmod, list)
MATHS = [
    "exp",
    "expm1",
    "log",
    "log1p",
    "log2",
    "log10",
    "sqrt",
    "pow",
    "sin",
    "cos",
    "tan",
    "tanh",
    "atan",
    "atan2",
    "fabs",
    "copysign",
]
STEADY = {"network", "scenario", "n_users", "n_links"}  # properties that a run does not change
LIVE = {"steps": "model_steps", "time": "model_steps", "adopters": "holders"}


class MethodRewriter(Rewriter):
    """Rewrites one function, as the class ``cls`` uses it. A method has an ``owner``."""

    def __init__(
        self, members: Members, function: FunctionType, cls: type, owner: type | None
    ) -> None:
        super().__init__(source_of(function, cls)[0])
        self.members, self.function, self.cls, self.owner = members, function, cls, owner
        self.model, self.translation = members.model, members.translation
        self.locals: dict[str, int] = {}
        self.aliases: dict[str, Fetch] = {}  # as in ``model = self.model``
        self.unsure: set[str] = set()  # the names that may be read before they are assigned
        self.me: str | None = None  # the name of ``self``

    def definition(self, name: str) -> tuple[ast.FunctionDef, str]:
        """The function, rewritten."""
        tree = copy.deepcopy(self.translation.tree_of(self.function, self.cls))
        given, defaults, self.line = tree.args, self.function.__defaults__ or (), tree.lineno
        names = [each.arg for each in (*given.posonlyargs, *given.args)]
        if self.function.__name__ == "__init__":
            self.aliases = {each: lambda model: model for each in names[1:2]}
            names, defaults = names[:1], ()
        elif given.vararg or given.kwarg or given.kwonlyargs:
            self.refuse("*, *args and **kwargs do not compile")
        if not all(isinstance(each, int | float | None) for each in defaults):
            self.refuse("only numbers and None compile as defaults")
        self.unsure = add_flags(tree, names)
        self.locals = {**dict.fromkeys(names, 2), **locals_of(tree.body)}
        self.me = names[0] if self.owner and names[0] not in locals_of(tree.body) else None
        return define(name, names, self.block(tree.body), tree.lineno, defaults), self.file

    def outside(self, node: ast.expr) -> Fetch | None:
        """How to fetch what an expression names, if that is no user's: ``self.model.rate``, say."""
        match node:
            case ast.Name(name) if name in self.aliases:
                return self.aliases[name]
            case ast.Name(name) if name not in self.locals and not name.startswith(TEMPORARY):
                return lambda _, function=self.function: look_up(function, name)  # type: ignore[misc]
            case ast.Attribute(value, name):
                if (holder := self.outside(value)) is None:
                    if name in ("scenario", "random"):
                        return lambda model: getattr(model, name)
                    return (lambda model: model) if name == "model" else None
                if fetched_kind(holder, self.model) == MISSING:
                    return None
                held = holder(self.model)
                if held is self.model and (name in LIVE or name == "users"):
                    return None
                if held is self.model and name == "agents":
                    self.refuse("model.agents does not compile: use model.users")
                volatile = held is self.model and name in self.translation.schema.volatile
                if volatile or (is_computed(held, name) and name not in STEADY):
                    self.refuse(f"{name} is worked out as the run goes, which does not compile")
                return lambda model: getattr(holder(model), name)
        return None

    def visit_Constant(self, node: ast.Constant) -> Any:
        value = node.value
        return (
            node
            if value is None
            or isinstance(value, float | bool)
            or (isinstance(value, int) and abs(value) < 2**63)
            else self.members.parameter(lambda _: value, repr(value))
        )

    def visit_Name(self, node: ast.Name) -> Any:
        fetch = isinstance(node.ctx, ast.Load) and self.outside(node)
        if fetch:
            return self.members.parameter(fetch, node.id)
        if isinstance(node.ctx, ast.Load) and node.id in self.unsure:
            return ast.IfExp(call("must", load(flag_of(node.id))), node, load(node.id))
        return node

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        if fetch := self.outside(node):
            return self.members.parameter(fetch, ast.unparse(node))
        if holder := self.outside(node.value):
            if fetched_kind(holder, self.model) == MISSING:
                self.refuse(f"{ast.unparse(node.value)} is not defined")
            return (
                call("as_users", call("everyone", RUN))
                if node.attr == "users"
                else call(LIVE[node.attr], RUN)
            )
        return self.members.use(node.attr, self._classes_of(node.value), self.visit(node.value))

    def store(self, target: ast.Attribute, value: ast.expr) -> ast.stmt:
        if self.outside(target.value):
            self.refuse("only users' fields can be changed in compiled code")
        return ast.Expr(self.members.assign(target.attr, self.visit(target.value), value))

    def visit_Assign(self, node: ast.Assign) -> Any:
        match node.targets, node.value:
            case [target], value if self._is_alias(target, value):
                return ast.Pass()
            case [ast.Tuple(targets) as left], ast.Tuple(values) as right if len(targets) == len(
                values
            ):
                pairs = [
                    pair for pair in zip(targets, values, strict=True) if not self._is_alias(*pair)
                ]
                if not pairs:
                    return ast.Pass()
                left.elts, right.elts = map(list, zip(*pairs, strict=True))
        return super().visit_Assign(node)

    def _is_alias(self, target: ast.expr, value: ast.expr) -> bool:
        """Whether this gives a lasting name to something from outside, which is then noted."""
        if not (isinstance(target, ast.Name) and self.locals.get(target.id) == 1):
            return False
        if (fetch := self.outside(value)) and isinstance(fetched_kind(fetch, self.model), Exactly):
            self.aliases[target.id] = fetch
        return target.id in self.aliases

    def _classes_of(self, node: ast.expr) -> tuple[type, ...]:
        is_me = isinstance(node, ast.Name) and node.id == self.me
        return (self.cls,) if is_me else self.translation.schema.classes

    def visit_ListComp(self, node: ast.ListComp) -> Any:
        return self._loop("list", node)

    def visit_Call(self, node: ast.Call) -> Any:
        match node.func:
            case ast.Attribute(ast.Name("_w" | "_items")):  # from a loop's template
                return ast.Call(node.func, [self.visit(each) for each in node.args], [])
            case ast.Attribute(ast.Call(ast.Name("super"), []), name) if self.me:
                given = ([], []) if name == "__init__" else self._arguments(node)
                return self.members.use(name, (self.cls,), load(self.me), given, after=self.owner)
        if fetch := self.outside(node.func):
            return self._call_outside(node, fetch)
        match node.func:
            case ast.Attribute(value, "append") if "append" not in self.translation.schema.methods:
                method = ast.Attribute(self.visit(value), "append", ast.Load())
                return ast.Call(method, *self._arguments(node))
            case ast.Attribute(value, name):
                return self.members.use(
                    name, self._classes_of(value), self.visit(value), self._arguments(node)
                )
        self.refuse(f"calling {ast.unparse(node.func)} does not compile")

    def _arguments(self, node: ast.Call) -> tuple[list[ast.expr], list[ast.keyword]]:
        if any(each.arg is None for each in node.keywords):
            self.refuse("** does not compile")
        return [self.visit(each) for each in node.args], [
            self.visit(each) for each in node.keywords
        ]

    def _call_outside(self, node: ast.Call, fetch: Fetch) -> Any:
        text = ast.unparse(node.func)
        if fetched_kind(fetch, self.model) == MISSING:
            self.refuse(f"{text} is not defined")
        callee = fetch(self.model)
        name = getattr(callee, "__name__", "")
        if getattr(callee, "__self__", None) is self.model.random:
            return self._random(name, node)
        self.translation.assume(fetch, self.model)
        is_builtin = getattr(callee, "__module__", None) == "builtins"
        if is_builtin and name in REDUCTIONS and len(node.args) == 1:
            source, options = node.args[0], {each.arg: each.value for each in node.keywords}
            if name in ("any", "all") and isinstance(source, ast.ListComp):  # every item is made
                source = ast.Subscript(source, ast.Slice(), ast.Load())
            if name != "len" or isinstance(source, ast.ListComp):
                return self._loop(name, source, **options)  # type: ignore[arg-type]
        if callee is isinstance and len(node.args) == 2 and (kinds := self.outside(node.args[1])):
            return self.members.is_instance(self.visit(node.args[0]), kinds)
        if callee is bool and len(node.args) == 1:
            return self.test(node.args[0])
        if callee in (int, round, math.floor, math.ceil) and len(node.args) == 1:
            node.args = [call("fitting", node.args[0])]
        if callee in PLAIN or (callee is round and len(node.args) == 1):
            return ast.Call(load(name), *self._arguments(node))
        if getattr(math, name, None) is callee and name in (*MATHS, "floor", "ceil", "isnan"):
            result = ast.Call(
                ast.Attribute(load("_math"), name, ast.Load()), *self._arguments(node)
            )
            return call("finite", result) if name in MATHS else result
        if isinstance(callee, FunctionType):
            arguments, keywords = self._arguments(node)
            return call(
                self.members.function(callee, self.cls, None), RUN, *arguments, keywords=keywords
            )
        hint = ": use self.random" if "random" in text else ""
        self.refuse(f"calling {text} does not compile{hint}")

    def _random(self, name: str, node: ast.Call) -> ast.expr:
        """Python works out a call's arguments before it draws, so they go first."""
        arguments, keywords = self._arguments(node)
        self.translation.chooses |= name == "choice"
        if name in ("random", "choice"):
            return call(name, RUN, *arguments, keywords=keywords)
        if name not in FORMULAS:
            self.refuse(
                f"random.{name} does not compile; these do: random, choice, {', '.join(FORMULAS)}"
            )
        formula, draws = FORMULAS[name]
        return self.members.forwarding(
            lambda given, named: call(
                formula.__name__,
                *[call("random", RUN) for _ in range(draws)],
                *given,
                keywords=named,
            ),
            arguments,
            keywords,
        )

    def _loop(self, reduction: str, source: ast.expr, **options: ast.expr) -> ast.expr:
        """A comprehension or a reduction, as a function of the local names that it uses."""
        allowed = {"key", "default"} if reduction in ("min", "max") else set()
        if options.keys() - allowed or any(
            isinstance(each, ast.Call) for each in ast.walk(options.get("default", RUN))
        ):
            self.refuse(f"these arguments of {reduction} do not compile")
        first = source.generators[0].iter if hasattr(source, "generators") else source
        body = as_loop(reduction, source, **options)
        if {node.id for node in ast.walk(first) if isinstance(node, ast.Name)} & {
            *locals_of(body)
        } - {*locals_of([first])}:
            self.refuse("this loop's variable hides the one that it starts from: rename it")
        return self.apart(body)

    def apart(self, body: list[ast.stmt]) -> ast.expr:
        nodes = [node for statement in body for node in ast.walk(statement)]
        used = {node.id for node in nodes if isinstance(node, ast.Name)} | {self.me}
        bound, inner = locals_of(body), copy.copy(self)
        inner.unsure = self.unsure - {*bound}
        used |= {flag_of(name) for name in inner.unsure & used}
        free = sorted(name for name in used - {*bound, *self.aliases} if name in self.locals)
        inner.locals, line = {**self.locals, **dict.fromkeys(bound, 2)}, self.line
        function = self.translation.add(
            object(), lambda name: (define(name, free, inner.block(body), line), self.file)
        )
        return call(function, RUN, *map(load, free))
