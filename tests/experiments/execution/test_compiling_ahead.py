import json
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import numba
import pytest

from wellworn.agents.engine.compiling import kernel
from wellworn.experiments.execution import compiling_ahead
from wellworn.experiments.execution.compiling_ahead import compile_ahead, described, listed

LISTED = json.loads(compiling_ahead.LIST.read_text())
STALE = "run .ci/list_kernels.py"


@pytest.mark.parametrize("job", LISTED)
def test_every_listed_kernel_takes_the_listed_types(job):
    for (each, given), (_, text) in zip(listed(job), reversed(LISTED[job]), strict=True):
        assert each.compile(given) and [described(kind) for kind in given] == text, STALE


def test_an_investigation_calls_the_kernels_that_are_listed_for_it():
    script = Path(__file__).parents[3] / ".ci" / "list_kernels.py"
    called = json.loads(subprocess.check_output([sys.executable, script, "investigate"]))
    assert sorted(map(str, called)) == sorted(map(str, LISTED["investigate"])), STALE


def test_processes_start_only_for_what_is_missing_and_skip_what_another_is_doing(
    tmp_path, monkeypatch
):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    first, second = kernel(lambda number: number + 1), kernel(lambda number: 2 * number)
    given, started, start = (numba.int64,), [], subprocess.Popen
    monkeypatch.setattr(compiling_ahead, "listed", lambda job: [(first, given), (second, given)])
    monkeypatch.setattr(
        "subprocess.Popen", lambda line, **_: started.append(line) or start([line[0], "-Sc", ""])
    )

    def processes(threads):
        started.clear()
        compile_ahead.__wrapped__("job", threads)
        return len(started)

    assert [processes(1), processes(2), processes(8)] == [0, 1, 2]
    with first.cache.turn(given):
        compiling_ahead.compile_listed("job")
    assert not first.overloads and second.overloads and processes(8) == 1
    assert first(1) == 2 and processes(8) == 0


def test_the_lock_of_a_process_that_was_killed_is_removed_at_exit(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    unfinished, given, at_exit = kernel(lambda number: number), (numba.int64,), ExitStack()
    lock, start = unfinished.cache.path(given).with_suffix(".lock"), subprocess.Popen
    monkeypatch.setattr(compiling_ahead, "listed", lambda job: [(unfinished, given)])
    monkeypatch.setattr("subprocess.Popen", lambda line, **_: start([line[0], "-Sc", ""]))
    monkeypatch.setattr(compiling_ahead, "atexit", SimpleNamespace(register=at_exit.callback))
    with at_exit:
        compile_ahead.__wrapped__("job", 2)
        lock.touch()
    assert not lock.exists()
