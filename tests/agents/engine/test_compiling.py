import gc
import os
import subprocess
import sys

import numba
import numpy as np
import pytest
from numba.core.codegen import JITCodeLibrary

from wellworn.agents.engine.compiling import kernel
from wellworn.agents.engine.draws import subkey

KERNEL = "from wellworn.agents.engine.compiling import kernel\n"
PAIR = "from typing import NamedTuple\nclass Pair(NamedTuple):\n    {}: int\n    {}: int\n"
FILES = {
    "constant": "VALUE = 1\n",
    "derived": "from wellworn.constant import VALUE\nTWICE = 2 * VALUE\n",
    "attribute": "VALUE = 1\n",
    "inner": KERNEL + "@kernel\ndef inner():\n    return 1\n",
    "pair": PAIR.format("a", "b"),
    "unused": "VALUE = 1\n",
    "outer": KERNEL
    + """
from wellworn import (
    attribute,
)
from wellworn.derived import TWICE
from wellworn.inner import inner
from wellworn.pair import Pair

@kernel
def outer(pair):
    return TWICE, attribute.VALUE, inner(), pair.a
""",
}
SCRIPT = """
import pathlib, wellworn
wellworn.__path__.append(".")
from wellworn import unused
from wellworn.outer import Pair, outer
{}
print(*outer(Pair(a=1, b=2)), "cached" if outer.stats.cache_hits else "compiled")
"""


@pytest.fixture
def run(tmp_path):
    """Write some files, then call the kernel in a new process."""

    def run(after_import="", **files):
        for name, text in files.items():
            (tmp_path / f"{name}.py").write_text(text)
        command = [sys.executable, "-B", "-c", SCRIPT.format(after_import)]
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).strip()

    assert run(**FILES) == "2 1 1 1 compiled"
    return run


def test_the_cache_notices_an_edit_to_anything_imported_and_to_nothing_else(run):
    assert run(unused="VALUE = 5\n") == "2 1 1 1 cached"
    assert run(constant="VALUE = 5\n") == "10 1 1 1 compiled"
    assert run(attribute="VALUE = 5\n") == "10 5 1 1 compiled"
    assert run(inner=FILES["inner"].replace("1", "5")) == "10 5 5 1 compiled"
    assert run(pair=PAIR.format("b", "a")) == "10 5 5 1 compiled"


def test_an_edit_between_import_and_first_call_is_not_taken_as_compiled(run):
    assert run("pathlib.Path('constant.py').write_text('VALUE = 5')") == "2 1 1 1 cached"
    assert run() == "10 1 1 1 compiled"


def test_a_cache_that_names_a_class_which_has_moved_is_rebuilt(run):
    renamed = FILES["pair"].replace("Pair", "Couple")
    outer = FILES["outer"].replace("import Pair", "import Couple as Pair")
    assert run(pair=renamed, outer=outer) == "2 1 1 1 compiled"


def test_a_damaged_cache_is_rebuilt(run, tmp_path):
    for path in tmp_path.glob("cache/**/*.nbc"):
        path.write_bytes(path.read_bytes()[:100])
    assert [run(), run()] == ["2 1 1 1 compiled", "2 1 1 1 cached"]


def test_code_with_bounds_checks_is_kept_apart_and_no_lock_is_left(tmp_path, monkeypatch):
    def last_of(values, count):
        return values[count - 1]

    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    monkeypatch.setattr("numba.config.BOUNDSCHECK", 0)
    assert kernel(last_of)(np.arange(3)[:2], 3) == 2
    monkeypatch.setattr("numba.config.BOUNDSCHECK", 1)
    with pytest.raises(IndexError):
        kernel(last_of)(np.arange(3)[:2], 3)
    assert [path.suffix for path in tmp_path.glob("*/*")] == [".nbc", ".nbc"]


def test_turning_the_compiler_off_is_refused_by_name(monkeypatch):
    monkeypatch.setattr("numba.config.DISABLE_JIT", 1)
    with pytest.raises(RuntimeError, match="unset NUMBA_DISABLE_JIT"):
        kernel(lambda number: number + 1)(1)


def test_what_kernels_call_is_compiled_once_and_made_machine_code_only_with_them(capsys):
    @kernel
    def inner(number):
        print("given", number)
        return 2 * number

    @kernel
    def outer():
        return inner(1) + inner(2)

    assert outer() == 6 and capsys.readouterr().out == "given 1\ngiven 2\n"
    (callee,) = inner._callee.overloads.values()
    assert not inner.overloads and not callee.library._called
    assert inner(4) == 8


def test_other_peoples_numba_code_is_compiled_as_ever_and_can_call_kernels():
    assert kernel(lambda size: np.ones(size, np.int16).sum())(3) == 3
    theirs = numba.njit(lambda size: np.ones(size, np.int16).sum() + subkey(1, size))
    assert theirs(3) == 3 + subkey(1, 3)
    assert type(theirs.overloads[(numba.int64,)].library) is JITCodeLibrary and gc.isenabled()
