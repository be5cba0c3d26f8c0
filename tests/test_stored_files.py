"""Files that release 0.1.0 itself saved, which must mean what they did. Never remake them."""

import shutil
from pathlib import Path

import pytest

import wellworn as ww

SAVED = Path(__file__).parent / "stored" / "saved-1"
BANS = {
    "none": [],
    "hubs": ww.BlockUsers("degree", count=5, at=9),
    "damp": [ww.Dampen(0.5), ww.Correction([9])],
}
SWEEPS = {
    "bans": {"vary": {"interventions": BANS}, "steps": 80},
    "walks": {
        "vary": {"noise": [0.1, 0.5], "rule": ["local", "global"]},
        "n_hashtags": 4,
        "rounds": 30,
    },
}


def test_a_saved_study_of_every_intervention_gives_the_runs_that_it_gave():
    reach = ww.read_study(SAVED / "all.toml").run().reach
    assert reach.drop(columns="random").sum().to_dict() == {
        "baseline": 305,
        "hubs": 253,
        "cut top": 300,
        "ids": 297,
        "cut": 216,
        "several": 1682,
        "debunk": 111,
    }


@pytest.mark.parametrize("name", SWEEPS)
def test_a_saved_sweep_resumes_with_nothing_to_redo(name, tmp_path):
    folder = shutil.copytree(SAVED / name, tmp_path / name)
    network = ww.read_network(SAVED / "all-network.parquet")
    resumed = ww.sweep(network, runs=4, out=folder, threads=1, **SWEEPS[name])
    assert resumed.resumed == len(resumed.runs) > 0
    assert resumed.runs.equals(ww.read_sweep(SAVED / name).runs)
