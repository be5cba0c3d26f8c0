import json
from pathlib import Path

import made_logs
import pytest
from made_cascades import FINE, posts, simulated, town

import wellworn as ww

SPLIT = "1970-01-01T00:20:00+00:00"


@pytest.fixture
def files(cli):
    simulated(6, 1, **FINE).to_csv("log.csv", index=False)
    ww.write_network(town(), "town.parquet")


def test_fit_saves_one_report_and_a_scenario_that_whatif_runs(cli):
    made_logs.with_habits(1, n_reposts=3000, n_hashtags=8)[0].to_csv("log.csv", index=False)
    code, out, _ = cli(
        "fit", "log.csv", "--step", "30s", "--split", SPLIT, "--out", "fitted", "--json", "--rng", 1
    )
    parts = json.loads(out)["result"]
    assert code == 0 and list(parts) == [
        "spread",
        "forecast",
        "cascade",
        "preferences",
        "calibration",
    ]
    assert not any("missing" in part for part in parts.values())
    papers = [parts[name] for name in ("cascade", "preferences", "calibration")]
    assert [part["cut"]["time"] for part in papers] == [SPLIT] * 3
    assert {path.name.split("-")[0] for path in Path("fitted").glob("*.png")} == set(parts)
    direct = ww.fit_cascade(None, "log.csv", "30s", split=SPLIT).cascades["five classes"]
    code, out, _ = cli("whatif", "fitted/cascade-scenario.toml", "--runs", 20, "--json", "--rng", 1)
    assert code == 0 and json.loads(out)["settings"]["cascade"] == direct.to_dict()
    code, out, _ = cli("whatif", "fitted/spread-scenario.toml", "--runs", 20, "--rng", 1)
    assert code == 0 and "block the best connected" in out
    fit, study = ww.read_fit("fitted/spread-fit.npz"), ww.read_study("fitted/spread-scenario.toml")
    assert fit.facts()["estimates"] == parts["spread"]["estimates"]
    assert [path.name for path in Path("fitted").glob("*.npz")] == ["spread-fit.npz"]
    assert study.to_dict()["cascade"] == ww.Study(fit.network, fit.cascade).to_dict()["cascade"]


def test_a_part_that_the_log_is_too_thin_for_does_not_sink_the_others(cli, files):
    simulated(1, 1, **FINE).to_csv("log.csv", index=False)
    code, out, _ = cli("fit", "log.csv", "--network", "town.parquet")
    assert code == 0 and "Chances a step of 1h" in out
    assert "imitate it?\n  Left out, because" in out
    made_logs.from_mixture(0.3, 0.4, 1, 500).to_csv("log.csv", index=False)
    code, out, _ = cli("fit", "log.csv")
    assert code == 0 and "things on?\n  Left out, because" in out and "out of habit" in out


def test_a_log_too_thin_for_every_part_is_an_error(cli):
    posts((1, 0), (2, 0)).assign(sender=3).to_csv("log.csv", index=False)
    code, _, error = cli("fit", "log.csv")
    assert code == 2 and "nothing can be fitted" in error


def test_reproduce_memes_lists_claim_measurement_and_verdict(cli, files):
    given = "--network", "town.parquet", "--events", "log.csv"
    code, out, _ = cli("reproduce", "memes", *given, "--runs", 10, "--rng", 1, "--json")
    claims = json.loads(out)["result"]["claims"]
    assert code == 0 and list(claims[0]) == ["claim", "measurement", "verdict", "tested_on"]
    assert {"On town.parquet", "In the log"} < {row["claim"].split(",")[0] for row in claims}


def test_reproduce_routes_tests_the_claims_about_data_only_with_a_log(cli):
    made_logs.with_habits(1)[0].to_csv("log.csv", index=False)
    assert "Not tested" in cli("reproduce", "routes", "--rng", 1)[1]
    code, out, _ = cli("reproduce", "routes", "--events", "log.csv", "--top", 6, "--rng", 1)
    assert code == 0 and "Holds" in out and "Not tested" not in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("fit log.csv --step 5", "step must be a length of time"),
        ("fit log.csv --hashtags nope", "no hashtag 'nope'"),
        ("fit log.csv --start 2030", "no step of 1h is left"),
        ("fit log.csv --top 2 --hashtags run1", "not both"),
        ("fit log.csv --reverse", "--reverse says how to read --network"),
        ("fit log.csv --network town.parquet --split 2030", "no repost from then on"),
        ("reproduce routes --split 2000", "--split goes only with --events"),
        ("reproduce routes --events log.csv --split soon", "split must be a date"),
        ("reproduce memes --split 2000", "--split goes only with reproduce routes"),
        ("fit absent.csv", "absent.csv"),
        ("reproduce routes --network town.parquet", "--network goes only with reproduce memes"),
        ("reproduce routes --top 4", "--top goes only with --events"),
        ("reproduce memes --top 4", "--top goes only with reproduce routes"),
        ("reproduce memes --runs 1", "runs must be at least 10"),
        ("reproduce cats", "'routes', 'memes'"),
    ],
)
def test_bad_input_gives_one_message(cli, files, arguments, message):
    code, out, error = cli(*arguments.split())
    assert (code, out) == (2, "") and message in error
