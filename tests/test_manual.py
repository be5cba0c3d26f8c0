"""The examples of the README, the manual and examples/ all run."""

import re
import runpy
import shlex
import zlib
from pathlib import Path

import pytest
from matplotlib import pyplot

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(
    r'^```(python|bash|toml|output)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL
)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
@pytest.mark.filterwarnings("error:.*runs in Python")
def test_a_pages_examples_run(page, cli, capsys):
    """Python blocks share a namespace, a titled block is a file, and commands are run.

    An output block is what the block before it printed, but for line breaks and what … leaves out.
    """
    names, printed = {"__name__": "__main__"}, ""
    for language, title, text in BLOCK.findall(page.read_text("utf-8")):
        if title:
            Path(title).write_text(text, "utf-8")
        elif language == "python":
            path = Path(
                f"example{zlib.crc32(text.encode())}.py"
            ).resolve()  # so that its classes have a source
            path.write_text(text, "utf-8")
            exec(compile(text, str(path), "exec"), names)
            printed = capsys.readouterr().out
        elif language == "output":
            parts = (re.escape(" ".join(part.split())) for part in text.split("…"))
            assert re.search(".*".join(parts), " ".join(printed.split())), printed
        elif language == "bash":
            for line in re.findall(r"^wellworn (.*)", text.replace("\\\n", " "), re.MULTILINE):
                code, printed, message = cli(*shlex.split(line, comments=True))
                assert code == 0, f"{line}: {message}"
    pyplot.close("all")
    for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists()


@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.name)
def test_an_example_script_runs(script, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(script), run_name="__main__")
    pyplot.close("all")
    assert capsys.readouterr().out.strip()
