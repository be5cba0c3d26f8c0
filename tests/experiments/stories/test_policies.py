import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from made_replays import START, KnownWorld
from made_spreads import made_spread, ordinary_spread

import wellworn as ww
from wellworn.experiments.fitting.replay import replay_runs
from wellworn.viz import plots

QUIET = ordinary_spread(ww.Network.from_links([0], [1], directed=True), 1e-12)


@pytest.fixture(scope="module")
def world():
    return KnownWorld(made_spread(200), 120, apart="20min")


@pytest.fixture(scope="module")
def labelled(world):
    events = world.events()
    return events.assign(label=np.array(["False", "true", "other"])[events.story % 3])


@pytest.fixture(scope="module")
def usual(world, labelled):
    return ww.compare_policies(labelled, fit=world.spread, runs=20, rng=1)


def offender(labels):
    """A story a day, from its own author. User 7 reposts each, and 8 reposts 7 in the last."""
    rows = [(100 + day, 7, 24 * day, day) for day in range(len(labels))]
    rows += [(7, 8, 24 * len(labels), len(labels) - 1), (7, 9, 24 * len(labels), 0)]
    table = pd.DataFrame(rows, columns=["sender", "receiver", "time", "story"])
    times = START + pd.to_timedelta(table.time, "h")
    return table.assign(time=times, label=np.array(labels)[table.story])


def test_a_takedown_at_once_touches_those_whose_first_posts_it_removes():
    policies = {"at once": ww.Takedown()}
    found = ww.compare_policies(offender(["false"] * 3), policies, fit=QUIET, runs=4, rng=1)
    assert found.summary.users_touched.tolist() == [3]


def test_the_spread_averted_is_the_true_one(world):
    policies = {"nudge": ww.Nudge(0.3), "breaker": ww.CircuitBreaker(0.8, when=15)}
    found = ww.compare_policies(world.events(), policies, fit=world.spread, runs=60, rng=1)
    for name, each in (policies | {"all together": list(policies.values())}).items():
        row, true = found.summary.loc[name], 1 - world.reach(each).sum() / world.reach().sum()
        margin = row.high - row.share  # a 90% band; twice that is over three deviations
        assert abs(row.share - true) < 2 * margin < 0.15 and row.share < row.touchable


def test_the_usual_policies_are_weighed_against_their_costs(usual, labelled):
    table = usual.summary
    assert len(table) == 6 and table.share.idxmax() == "all together" and (table.share > 0).all()
    assert table.share_touched["a 10% nudge"] == 1
    assert table.share_touched["prebunking the best-connected tenth"] == pytest.approx(
        0.1, abs=0.01
    )
    assert (table.observed == (labelled.label == "False").sum()).all()
    assert table.true_slowed.equals(usual.by_label.slowed.xs("true", level="label"))
    assert "40 stories labelled “False”" in usual.findings()[0] and "40 true stories" in str(usual)


def test_workers_can_be_sent_users_whom_the_fit_does_not_know(world):
    class Pickling(ThreadPoolExecutor):
        def submit(self, work, task):
            return super().submit(pickle.loads(pickle.dumps(work)), task)

    events, fit = world.events(), ww.fit_spread(world.events().query("story < 60"), rng=1)
    policies = {"x": [ww.BlockUsers("random", count=500), ww.Dampen(0.5, edge_class="cp")]}
    here = ww.compare_policies(events, policies, fit=fit, runs=2, rng=1)
    with Pickling(1) as pool:
        there = ww.compare_policies(events, policies, fit=fit, runs=2, rng=1, executor=pool)
    assert here.reach.equals(there.reach) and here.summary.averted.x > 0


def test_delays_follow_the_logs_pace(world, usual):
    slow = world.events()
    slow["time"] = START + 24 * (slow.time - START)
    names = ww.compare_policies(slow, fit=world.spread, runs=1, rng=1).summary.index
    assert "hours" in usual.summary.index[0] and "days" in names[0]
    assert not names.str.contains("strikes").any()  # nothing is flagged


def test_only_some_labels_leaves_the_others_be(world, labelled):
    removal = {"x": ww.Takedown(at="1h")}
    blind, aimed = (
        ww.compare_policies(labelled, removal, only=only, fit=world.spread, runs=2).summary.loc["x"]
        for only in (None, "false")
    )
    assert aimed.averted == blind.averted and aimed.users_touched < blind.users_touched
    assert aimed.true_slowed == 0 < blind.true_slowed


@pytest.mark.parametrize(
    "labels, lost",
    [
        (["false"] * 4, [0, 0, 1, 2]),
        (["false", "true", "false", "true"], [0, 0, 0, 2]),
        (["false", "true", "true", "false"], [0, 0, 0, 0]),
    ],
)
def test_strikes_come_from_earlier_flagged_stories_only(labels, lost):
    found = ww.compare_policies(offender(labels), {"x": ww.StrikeBan(2)}, fit=QUIET, runs=2, rng=1)
    assert (found.stories.observed - found.reach.x).sort_index().tolist() == lost
    assert found.summary.users_touched.x == any(lost)


def test_a_date_is_the_same_for_every_story():
    policies = {"date": ww.Takedown(at="2024-03-02T12:00"), "delay": ww.Takedown(at="36h")}
    found = ww.compare_policies(offender(["a"] * 4), policies, fit=QUIET, runs=2, combine=False)
    assert found.reach.sort_index().to_dict("list") == {"date": [2, 2, 0, 0], "delay": [2, 2, 2, 3]}


def test_results_are_the_same_however_they_are_shared_out(world, labelled, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(replay_runs, "GROUP_ROWS", 4000)
    policies = {"ban": ww.StrikeBan(2), "random": ww.BlockUsers("random", count=40)}

    def reach(**how):
        return ww.compare_policies(labelled, policies, fit=world.spread, runs=3, rng=1, **how).reach

    alone, quiet = reach(threads=1), {"dashboard_address": None, "protocol": "inproc://"}
    quiet["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with ThreadPoolExecutor(2) as pool:
        assert reach(threads=3).equals(alone) and reach(executor=pool).equals(alone)
    with distributed.Client(processes=False, set_as_default=False, **quiet) as client:
        assert reach(executor=client).equals(alone)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"only": "hoax"}, "no story's label: the labels are a"),
        ({"policies": {}}, "policies is empty"),
        ({"policies": {"x": ww.Nudge(0.1, at="1h", until="2024-03-03")}}, "mixes a date"),
        ({"policies": {"x": [], "all together": []}}, "needs combine=False"),
        ({"executor": 4}, "executor must be"),
    ],
)
def test_faulty_settings_are_refused(options, message):
    with pytest.raises(ww.InputError, match=message):
        ww.compare_policies(offender(["a"] * 4), fit=QUIET, **options)


def test_it_plots_and_explains_its_tables(usual):
    assert [plots.figure(usual, kind).axes != [] for kind in plots.kinds(usual)] == [True, True]
    for name, table in pickle.loads(pickle.dumps(usual)).tables().items():
        assert all(map(usual.table_keys()[name].meaning, table.reset_index().columns))
