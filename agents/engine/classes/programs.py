"""From ``User`` classes to machine code, once: programs are kept in memory and on disk."""

import ast
import contextlib
import hashlib
import math
import os
import re
import sys
import threading
import types
import warnings
from collections import OrderedDict
from pathlib import Path
from typing import Any

import numba
import platformdirs

from wellworn.agents.engine.classes import entries, runtime, values, variates
from wellworn.agents.engine.classes.members import Members, define
from wellworn.agents.engine.classes.methods import MethodRewriter
from wellworn.agents.engine.classes.rewriting import load
from wellworn.agents.engine.classes.translation import Schema, Translation, Untranslatable
from wellworn.agents.engine.code_cache import checksum_with_imports
from wellworn.agents.engine.compiling import as_c_function, kernel
from wellworn.agents.engine.stepping.state import INIT, STEP, attach, borrowed, give_back

# By hook: its loop, the methods that the loop calls, and the loop's arguments after the state.
HOOKS = {
    "__init__": (f"every_user(__init__, {INIT}, False, False)", ["__init__"], ""),
    "accepts": ("every_attempt(accepts)", ["accepts"], ""),
    "step": (f"every_user(step, {STEP}, picks, incoming)", ["step"], ""),
    "reinforce": (
        "every_interaction(choose_recipient)",
        ["choose_recipient"],
        "layer, share, key, goal",
    ),
    "walk": (
        "every_hop(choose_recipient, accepts)",
        ["choose_recipient", "accepts"],
        "layer, noise, blocked, cut, key, path",
    ),
}
ENTRY = """\
# Written by wellworn for Numba's cache, which knows code by its file. It is safe to delete.
loop = entries.{loop}

def entry(address, {arguments}):
    run = borrowed(attach(address))
    try:
        loop(run, {arguments})
    except Exception:
        run.fault = max(run.fault, {failed})
    give_back(run)
"""
REMEMBERED = 64  # translations

_lock = threading.RLock()
_translations: OrderedDict[Any, list[tuple[Translation, Any]]] = OrderedDict()
_programs: dict[str, Any] = {}  # by a digest of their source: the entry, or what stopped it

_RUNTIME = types.ModuleType("wellworn_runtime")
for _module in (values, variates, runtime):
    vars(_RUNTIME).update({name: each for name, each in vars(_module).items() if name[0] != "_"})
vars(_RUNTIME).update(uniform=variates.uniform)


def translate(schema: Schema, hook: str, model: Any) -> Translation:
    """A hook's translation for ``model`` as it stands. Raises ``Untranslatable``."""
    with _lock:
        known = _translations.setdefault((schema, hook), [])
        found = next(
            (each for each in known if each[0].holds_for(model) and each[0].is_current()), None
        )
        if found is None:
            known[:] = [found := _translate(schema, hook, model), *known[:7]]
            if len(_translations) > REMEMBERED:
                _translations.popitem(last=False)
    if found[1]:
        raise Untranslatable(*found[1])
    return found[0]


def _translate(schema: Schema, hook: str, model: Any) -> tuple[Translation, Any]:
    translation = Translation(schema, list(HOOKS).index(hook))
    members = Members(translation, model, MethodRewriter)
    try:
        for method in HOOKS[hook][1]:
            names = ["user", "sender"] if method == "accepts" else ["user"]
            answer = members.use(
                method, schema.classes, load("user"), ([*map(load, names[1:])], [])
            )
            translation.functions[method] = define(method, names, [ast.Return(answer)], 1), ""
    except Untranslatable as error:
        return translation, error.args
    return translation, None


def compiled(translation: Translation, hook: str) -> Any:
    """The entry of a translation: a C function of the state's address, or a kernel with more."""
    if translation.entry is None:
        text = f"{translation.text()}{hook}{checksum_with_imports(__file__)}"
        digest = hashlib.sha256(text.encode()).hexdigest()[:32]
        with _lock:
            if digest not in _programs:
                _programs[digest] = _build(translation, hook, f"wellworn_class_{digest}")
        translation.entry = _programs[digest]
    if isinstance(translation.entry, Untranslatable):
        raise Untranslatable(*translation.entry.args)
    return translation.entry


def _build(translation: Translation, hook: str, name: str) -> Any:
    loop, _, arguments = HOOKS[hook]
    module = sys.modules[name] = types.ModuleType(name)
    names = vars(module)
    names.update(_w=_RUNTIME, _math=math, entries=entries)
    names.update(attach=attach, borrowed=borrowed, give_back=give_back)
    names.update(picks=translation.chooses and translation.looks, incoming=translation.follows)
    for function, (tree, file) in translation.functions.items():
        exec(compile(ast.Module([tree], []), file or "<wellworn>", "exec"), names)
        names[function] = entries.merged(names[function])
    source = ENTRY.format(loop=loop, arguments=arguments, failed=runtime.FAILED)
    exec(compile(source, _saved(name, source), "exec"), names)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", numba.NumbaWarning)
            if arguments:
                entry = kernel(names["entry"])
                entry.compile(_signature(hook))
                return entry
            return as_c_function(names["entry"], "void(int64)")
    except Exception as error:  # Numba has many ways to say no, and Python can run them all
        return _explained(error, {file for _, file in translation.functions.values()})


def _signature(hook: str) -> tuple[Any, ...]:
    whole, real, layer = numba.int64, numba.float64, runtime.layer_type()
    if hook == "reinforce":
        return whole, layer, real, whole, whole
    return whole, layer, real, numba.boolean[::1], whole[::1], whole, numba.int32[::1]


def _saved(name: str, source: str) -> str:
    """The path of a file in the user's cache that holds ``source``, or else a name for it."""
    folder = Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("wellworn")) / "classes"
    path = folder / f"{name}.py"
    with contextlib.suppress(OSError):
        if not path.exists():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (draft := path.with_suffix(f".{os.getpid()}")).write_text(source, "utf-8")
            draft.replace(path)
        return str(path)
    return f"<{name}>"


def _explained(error: Exception, files: set[str]) -> Untranslatable:
    """Numba's complaint in a line, at the innermost place in the modeller's own code."""
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    places = re.findall(r'(?:at |File ")([^"\n]+?)(?: \(|", line )(\d+)', text)
    ours = {Path(file).resolve(): file for file in files if file}
    found = ((ours.get(Path(file).resolve()), int(line)) for file, line in places)
    file, line = next(((file, line) for file, line in found if file), ("", 0))
    own = re.search(r"TypingError: (.* (?:is needed here|is compared with|field holds) ?.*)", text)
    lines = [
        each.strip() for each in text.splitlines() if each.strip() and "mode pipeline" not in each
    ]
    reason = (
        own[1]
        if own
        else " ".join(lines[:2])[:200].replace("<built-in function ", "").replace(">>> ", "")
    )
    return Untranslatable(f"its types do not compile: {reason}", file, line)
