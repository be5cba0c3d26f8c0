"""No command loses an input, an edit, or another command's work."""

import itertools
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

import wellworn as ww
from wellworn.cli.job import Job
from wellworn.environments.files.locking import locked
from wellworn.experiments.combined import Combined
from wellworn.viz import plots, report

STORED = Path(__file__).parents[1] / "stored" / "results-1"
USERS = "id,community\n1,a\n2,a\n3,b\n4,b\n"
DESCRIBE = "describe links.csv --out out"
SPREAD = "spread links.csv --runs 3 --rng 1 --out out"
SWEEP = "sweep links.csv --vary probability=0.1,0.4 --attempts 1 --runs 2 --out out"
WHATIF = "whatif study.toml --out out"
GENERATE = "generate sccp --arrivals 2 --rng 1 --out out"


@pytest.fixture
def run(cli, monkeypatch):
    """Run a line of text in a folder with a network and a study; return the code and stderr."""
    shutil.copy(STORED / "links.csv", ".")
    ww.Study({"file": "links.csv"}, ww.Cascade(), runs=3, rng=1).save("study.toml")
    monkeypatch.setattr(plots, "built_in", lambda _: {})  # they take most of the time
    monkeypatch.setattr("wellworn.experiments.demo.demo", lambda *_: small_demo())
    return lambda line: cli(*line.split())[::2]


def small_result():
    return ww.describe(ww.read_network("links.csv"))


def small_demo():
    return Combined({"network": small_result()}, "Demo", ["A demo."])


def contents(folder="."):
    return {str(path): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def edit(name):
    Path(name).write_bytes(edited := Path(name).read_bytes() + b"mine")
    return edited


def during_the_work(monkeypatch, act):
    write = report.write_results
    monkeypatch.setattr(report, "write_results", lambda *given: (act(), write(*given)))


@pytest.mark.parametrize(
    "command",
    [
        "describe links.csv --nodes {}",
        "spread links.csv --runs 3 --nodes {}",
        "whatif nodes.toml",
    ],
)
@pytest.mark.parametrize("link", [None, Path.symlink_to, Path.hardlink_to])
def test_a_table_of_users_is_never_replaced(run, command, link):
    Path("users.csv").write_text(USERS)
    name = "other.csv" if link else "users.csv"
    if link:
        link(Path(name), "users.csv")
    ww.Study({"file": "links.csv", "nodes": name}, ww.Cascade(), runs=3).save("nodes.toml")
    before = contents()
    code, message = run(f"{command.format(name)} --out . --overwrite")
    assert code == 2 and "would replace users.csv" in message and contents() == before


def test_a_sweep_does_not_replace_a_network_that_has_the_name_of_its_points(run):
    ww.write_network(ww.read_network("links.csv"), "points.parquet")
    before = contents()
    code, message = run("sweep points.parquet --vary steps=1,2 --out . --overwrite")
    assert code == 2 and "would replace points.parquet" in message and contents() == before


def test_the_results_do_not_replace_the_file_that_generate_was_asked_for(run):
    Path("out").mkdir()
    assert run(f"{GENERATE} out/users.csv --overwrite")[0] == 2
    assert ww.read_network("out/users.csv") == ww.sccp_network(arrivals=2, rng=1)
    assert run(f"{GENERATE} out/network.csv --overwrite")[0] == 0
    assert run(f"{SPREAD} --overwrite")[0] == 0 and Path("out/network.csv").exists()


def test_generate_keeps_a_file_that_appears_during_the_work(run, monkeypatch):
    monkeypatch.setattr(Job, "start", lambda *_: Path("new.csv").write_text("mine"))
    assert run("generate sccp new.csv --arrivals 2")[0] == 2
    assert Path("new.csv").read_text() == "mine"


@pytest.mark.parametrize("out", ["data", "data/results"])
def test_results_may_go_inside_an_input_folder_but_replace_none_of_its_files(run, out):
    def save(overwrite):
        with Job(["test"], rng=1, out=Path(out), overwrite=overwrite, as_json=True) as job:
            job.start({}, [Path("data")])
            job.finish(small_result())

    Path(out).mkdir(parents=True)
    Path(out, "users.csv").write_text("mine")
    with pytest.raises(ww.InputError, match="would replace"):
        save(overwrite=True)
    Path(out, "users.csv").rename("data/week.csv")
    save(overwrite=False)
    save(overwrite=False)
    edit("data/week.csv")
    with pytest.raises(ww.InputError, match="other results"):
        save(overwrite=False)


@pytest.mark.parametrize("line", [DESCRIBE, SPREAD, SWEEP, WHATIF, GENERATE, "demo --out out"])
def test_an_edited_result_is_replaced_only_when_asked(run, monkeypatch, line):
    assert run(line)[0] == run(line)[0] == 0
    table = min(Path("out").glob("*.csv"))
    edited, before = edit(table), contents()
    with monkeypatch.context() as patch:
        patch.setattr(Job, "finish", lambda *_, **__: pytest.fail("the work was done"))
        code, message = run(line)
    assert code == 2 and f"{table} has been changed" in message and contents() == before
    assert run(f"{line} --overwrite")[0] == 0 and table.read_bytes() != edited


def test_an_edited_record_is_kept_too(run):
    run(DESCRIBE)
    record = Path("out/record.json")
    record.write_text(json.dumps(json.loads(record.read_text()) | {"remark": "mine"}))
    assert run(DESCRIBE)[0] == 2 and "mine" in record.read_text()


def test_an_edited_scenario_outlives_other_results_with_the_network_that_it_needs(run):
    class Fitted(Combined):
        def exports(self):
            return {"scenario.toml": ww.Study(ww.read_network("links.csv"), ww.Cascade()).save}

    with Job(["fit"], rng=1, out=Path("out"), overwrite=False, as_json=True) as job:
        job.start({})
        job.finish(Combined({"a": small_result(), "b": Fitted({}, "", ["Fitted."])}, "Fit"))
    scenario = Path("out/b-scenario.toml")
    scenario.write_text(scenario.read_text().replace("runs = 1000", "runs = 7"))
    code, message = run(f"{SPREAD} --overwrite")
    assert code == 0 and f"{scenario} is from the earlier results" in message
    assert len(ww.read_study(scenario).run().reach) == 7 and not list(Path("out").glob("a-*"))


def test_a_result_that_is_edited_during_the_work_is_kept(run, monkeypatch):
    run(DESCRIBE)
    during_the_work(monkeypatch, lambda: edit("out/users.csv"))
    assert run(DESCRIBE)[0] == 2 and Path("out/users.csv").read_bytes().endswith(b"mine")


def test_an_input_that_changes_during_the_work_is_noted(run):
    with Job(["test"], rng=1, out=Path("out"), overwrite=False, as_json=True) as job:
        job.start({}, [Path("study.toml")])
        edit("study.toml")
        job.finish(small_result())
    assert "study.toml changed while the command ran" in Path("out/report.html").read_text()


def test_a_folder_in_the_way_is_never_replaced(run):
    Path("out/users.csv").mkdir(parents=True)
    assert run(f"{DESCRIBE} --overwrite")[0] == 2
    assert list(Path("out").iterdir()) == [Path("out/users.csv")]


@pytest.mark.parametrize("text", ["[1", "[1]", '{"files": ["links.csv"]}', '{"format": 3}'])
def test_a_record_that_is_not_understood_vouches_for_nothing(run, text):
    Path("record.json").write_text(text)
    assert run("demo --out .")[0] == 2 and Path("record.json").read_text() == text
    assert run("demo --out . --overwrite")[0] == 0 and Path("links.csv").exists()


@pytest.mark.parametrize("line", [DESCRIBE, SPREAD, SWEEP, WHATIF, GENERATE, "demo --out out"])
def test_a_busy_folder_is_refused_before_the_work(run, monkeypatch, line):
    monkeypatch.setattr(ww.Network, "from_links", lambda *_, **__: pytest.fail("work began"))
    with ThreadPoolExecutor(1) as other, ExitStack() as held:
        other.submit(held.enter_context, locked(Path("out"))).result()
        Path("out/.draft-results-busy").mkdir()
        before = set(Path("out").iterdir())
        try:
            code, message = run(f"{line} --overwrite")
            after = set(Path("out").iterdir())
        finally:
            other.submit(held.close).result()
    assert code == 2 and "wait for it to end" in message and after == before


@pytest.mark.parametrize("line", [DESCRIBE, SWEEP])
def test_a_command_keeps_another_process_out_until_its_results_are_in(run, monkeypatch, line):
    command, seen = [sys.executable, "-m", "wellworn", *SPREAD.split()], []
    during_the_work(monkeypatch, lambda: seen.append(subprocess.run(command, capture_output=True)))
    assert run(line)[0] == 0
    assert seen[0].returncode == 2 and b"wait for it to end" in seen[0].stderr


@pytest.mark.parametrize("release", ["this", "0.1.0"])
def test_a_kill_at_any_moment_loses_no_edit_and_leaves_no_false_record(run, monkeypatch, release):
    for moment in itertools.count():
        shutil.rmtree("out", ignore_errors=True)
        run(DESCRIBE) if release == "this" else shutil.copytree(STORED / "out", "out")
        edited, changes = edit("out/shells.csv"), itertools.count()

        def fatal(act, changes=changes, moment=moment):
            return lambda *a, **k: act(*a, **k) if next(changes) < moment else sys.exit(137)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", fatal(Path.replace))
            patch.setattr(Path, "unlink", fatal(Path.unlink))
            code, _ = run(f"{SPREAD} --overwrite")
        command = json.loads(Path("out/record.json").read_text()).get("command")
        assert command != "describe" or not Path("out/runs.csv").exists()
        assert run(SPREAD + " --overwrite" * (command == "describe"))[0] == 0
        assert edited in contents("out").values()
        if code == 0:
            break
    assert moment > 8


def test_a_new_release_runs_the_same_command_into_its_folder(run, monkeypatch):
    assert run(SPREAD)[0] == 0
    monkeypatch.setattr("wellworn.cli.job.__version__", "99.0")
    assert run(SPREAD)[0] == 0
    assert json.loads(Path("out/record.json").read_text())["version"] == "99.0"


def test_results_of_release_0_1_0_are_recognised_and_lose_no_edit(run):
    """``wellworn describe links.csv --out out`` of that release wrote them. Never remake them."""
    shutil.copytree(STORED / "out", "out")
    edit("out/users.csv"), edit("out/shells.csv")
    before = contents("out")
    for line in (DESCRIBE, SPREAD, "demo --out out"):
        code, message = run(line)
        assert code == 2 and "results" in message and contents("out") == before
    code, message = run(f"{SPREAD} --overwrite")
    assert code == 0 and "earlier-results" in message
    assert set(before.values()) <= set(contents("out").values())
    written = json.loads(Path("out/record.json").read_text())["files"]
    assert {path.name for path in Path("out").iterdir()} == {*written, "earlier-results"}


def test_a_demo_of_release_0_1_0_is_replaced_unasked_but_kept(run):
    shutil.copytree(STORED / "out", "wellworn-demo")
    record = Path("wellworn-demo/record.json")
    record.write_text(record.read_text().replace('"command": "describe"', '"command": "demo"'))
    edited = edit("wellworn-demo/users.csv")
    assert run("demo")[0] == 0
    assert Path("wellworn-demo/earlier-results/users.csv").read_bytes() == edited
