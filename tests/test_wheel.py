import os
import shutil
import subprocess
import sys
import tarfile
import venv
import zipfile
from pathlib import Path

import jedi
import pytest

ROOT = Path(__file__).parents[1]
ROOMS = ["agents", "environments", "experiments", "viz"]
NO_LINKS = "import os\ndef refuse(*_): raise PermissionError\nos.symlink = refuse\n"


@pytest.fixture
def clone(tmp_path):
    """The files that a build reads, as a new clone has them."""
    clone = tmp_path / "a clone"
    made = shutil.ignore_patterns("__pycache__", *ROOMS, *(f"{room}.py" for room in ROOMS))
    for folder in ["wellworn", ".ci", *ROOMS]:
        shutil.copytree(ROOT / folder, clone / folder, ignore=made)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, clone)
    return clone


def build(kind, source, before=""):
    script = f"{before}from hatchling import build; print(build.build_{kind}('..'))"
    name = subprocess.check_output([sys.executable, "-B", "-c", script], cwd=source, text=True)
    return source.parent / name.strip()


def install_editable(clone, before=""):
    """The Python of an empty environment, with the clone installed as pip would."""
    folder = clone.parent / "venv"
    builder = venv.EnvBuilder(symlinks=os.name != "nt")
    builder.create(folder)
    site = next(folder.rglob("site-packages"))
    with zipfile.ZipFile(build("editable", clone, before)) as wheel:
        wheel.extractall(site)
    for needed in ("lazy_loader", "packaging"):
        shutil.copytree(Path(__import__(needed).__file__).parent, site / needed)
    return builder.ensure_directories(folder).env_exe


def test_the_wheel_holds_every_file_under_one_name_and_runs_elsewhere(clone, tmp_path):
    files = (path for folder in ["wellworn", *ROOMS] for path in (clone / folder).rglob("*"))
    ours = [path.relative_to(clone).as_posix() for path in files if path.is_file()]
    build("editable", clone)  # its links must not add a second copy
    with tarfile.open(build("sdist", clone)) as sdist:
        sdist.extractall(tmp_path / "sdist", filter="data")
    installed = tmp_path / "installed"
    for source in (clone, *(tmp_path / "sdist").iterdir()):
        with zipfile.ZipFile(build("wheel", source)) as wheel:
            packed = sorted(name for name in wheel.namelist() if ".dist-info" not in name)
            wheel.extractall(installed)
        assert packed == sorted("wellworn/" + name.removeprefix("wellworn/") for name in ours)

    (tmp_path / "links.txt").write_text("1 2\n2 3\n")
    run = (
        "import wellworn.viz.report as page, wellworn.cli as cli; print(page.__file__);"
        "cli.main(['describe', 'links.txt', '--out', 'out'])"
    )
    environment = os.environ | {"PYTHONPATH": str(installed)}
    said = subprocess.check_output(
        [sys.executable, "-c", run], cwd=tmp_path, env=environment, text=True
    )
    assert said.startswith(str(installed)) and (tmp_path / "out" / "report.html").exists()


def test_editors_find_definitions_after_an_editable_install(clone, tmp_path, monkeypatch):
    monkeypatch.setattr(jedi.settings, "cache_directory", str(tmp_path / "jedi"))
    environment = jedi.create_environment(install_editable(clone), safe=False)
    for folder in (tmp_path / "elsewhere", clone):
        for code, room in [
            ("import wellworn\nwellworn.simulate", "experiments"),
            ("from wellworn.agents.engine.draws import subkey", "agents"),
        ]:
            script = jedi.Script(code, project=jedi.Project(folder), environment=environment)
            (found,) = script.goto(follow_imports=True)
            assert found.module_path.resolve().is_relative_to(clone / room)
            assert found.get_line_code().startswith(f"def {found.name}(")


@pytest.mark.parametrize("before", ["", NO_LINKS], ids=["links", "a drive without links"])
def test_an_editable_install_sees_new_files_and_adds_one_name(clone, tmp_path, before):
    build("editable", clone, before)  # installing twice does no harm
    python = install_editable(clone, before)
    (clone / "agents" / "room").mkdir()
    for name in ("agents/room/__init__.py", "agents/room/new.py", "wellworn/new.py"):
        (clone / name).touch()
    script = (
        "import wellworn.agents.room.new, wellworn.new; from importlib.util import find_spec\n"
        f"assert 'simulate' in dir(wellworn) and not any(map(find_spec, {[*ROOMS, 'tests']}))"
    )
    subprocess.run([python, "-I", "-c", script], cwd=tmp_path, check=True)


def test_a_clone_that_hides_the_installed_package_says_so(clone):
    run = subprocess.run([sys.executable, "-c", "import wellworn"], cwd=clone, capture_output=True)
    assert b"a clone that is not installed" in run.stderr


def test_a_copy_in_place_of_a_link_is_refused(clone, capfd):
    shutil.copytree(clone / "agents", clone / "wellworn" / "agents")
    with pytest.raises(subprocess.CalledProcessError):
        build("editable", clone)
    assert "not a copy: delete it" in capfd.readouterr().err
