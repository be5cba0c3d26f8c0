import json
import runpy
from pathlib import Path

import pandas as pd
import pytest

import wellworn as ww
from wellworn.experiments import demo
from wellworn.experiments.combined import Combined


@pytest.mark.filterwarnings("error:.*runs in Python")
def test_the_demo_finds_what_was_planted_and_leaves_the_files_to_go_on_with(cli, capsys):
    code, printed, _ = cli("demo", "--rng", 1)
    assert code == 0 and "wellworn-demo/report.html" in printed.replace("\\", "/")
    assert "made up" in printed and "4 of the 4 planted" in printed
    assert "Camps: 2 found" in printed and "6 of its 6 accounts are flagged, and nobody" in printed

    events = ww.read_events("wellworn-demo/reposts.csv")
    pd.testing.assert_frame_equal(events, ww.example_log(1))
    result = json.loads(Path("wellworn-demo/record.json").read_text())["result"]
    flagged = ww.find_coordination(events, rng=1)
    assert result["log"]["answers"]["Was any of it coordinated?"] == flagged.findings()[0]

    reach = result["what-if"]["mean_reach"]
    assert max(reach, key=reach.get) == "baseline"
    runpy.run_path("wellworn-demo/agent.py", run_name="__main__")
    assert f"the mean reach is {reach['baseline']:.1f}" in capsys.readouterr().out


def test_the_demo_replaces_only_its_own_results(cli, monkeypatch):
    monkeypatch.setattr(demo, "demo", lambda _, rng: Combined({}, "Demo", [f"Seed {rng}."]))
    assert cli("demo", "--rng", 1)[0] == 0
    assert json.loads(cli("demo", "--rng", 2, "--json")[1])["findings"] == ["Seed 2."]
    Path("links.txt").write_text("1 2\n")
    cli("describe", "links.txt", "--out", "mine")
    assert cli("demo", "--out", "mine")[0] == 2
