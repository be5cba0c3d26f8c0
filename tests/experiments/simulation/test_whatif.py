import re

import numpy as np
import pandas as pd
import pytest
from slow_cascade import FIVE, exact_chances, six_users

import wellworn as ww

NETWORK = ww.sccp_network(communities=3, arrivals=40, rng=1)
CASCADES = [
    ww.Cascade(seeding="core", steps=200),
    ww.Cascade(n_seeds=3, probability=0.08, attempts=1),
    ww.Cascade(n_seeds=3, probability=0.03, attempts=3, background=0.001, steps=30),
    ww.Cascade(n_seeds=9, probability=0.05, exposures=2, steps=20),
    ww.Cascade(n_seeds=5, contagion="threshold"),
]


@pytest.mark.parametrize("cascade", CASCADES)
def test_holding_back_never_raises_any_runs_reach_and_seeding_never_lowers_it(cascade):
    scenarios = {
        "block": ww.BlockUsers("degree", count=8, at=2),
        "cut": ww.CutLinks("random", count=200, at=1),
        "dampen": [
            ww.Dampen(0.5, edge_class="cp", at=3),
            ww.Dampen(0.7, users=[1], direction="out"),
        ],
        "seed": ww.AddSeeds("core", count=3, at=2),
    }
    reach = ww.compare(NETWORK, cascade, scenarios, 400, rng=1).reach
    change = reach[list(scenarios)].sub(reach.baseline, axis=0) * [1, 1, 1, -1]
    assert (change.max() <= 0).all() and (change.min() < 0).all()


@pytest.mark.parametrize("cascade", CASCADES)
def test_an_intervention_that_does_nothing_changes_nothing(cascade):
    idle = [
        ww.BlockUsers([]),
        ww.CutLinks([]),
        ww.Dampen(1, at=2),
        ww.Correction([]),
        ww.AddSeeds([]),
    ]
    what_if = ww.compare(
        NETWORK, cascade, {"idle": [*idle, ww.BlockUsers([0], at=10**9)]}, 200, rng=1
    )
    assert what_if.ensembles["idle"].runs.equals(what_if.baseline.runs)
    assert (what_if.summary.change.dropna() == 0).all()


def test_paired_intervals_cover_the_exact_change():
    cascade = ww.Cascade(seeds=[0], steps=3, **FIVE)
    reach = [
        exact_chances(six_users(), each)[-1].sum() for each in (cascade, cascade.replace(p_cp=0.25))
    ]
    halve = {"halve": ww.Dampen(0.5, edge_class="cp")}
    rows = [
        ww.compare(six_users(), cascade, halve, 200, rng=rng).summary.iloc[0] for rng in range(200)
    ]
    covered = np.mean([row.low < reach[1] - reach[0] < row.high for row in rows])
    assert covered == pytest.approx(0.95, abs=3.5 * (0.95 * 0.05 / 200) ** 0.5)
    assert rows[0].pairing_gain > 1


def test_a_correction_shields_those_behind_it_and_wins_a_tie():
    path = ww.Network.from_links(range(4), range(1, 5))
    cascade, correction = ww.Cascade(seeds=[0], probability=1), ww.Correction([4])
    assert list(ww.simulate(path, cascade, 1, interventions=correction).tree().user) == [0, 1]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: {"a": ww.BlockUsers([999])}, "scenario 'a': BlockUsers: user 999"),
        (lambda: {"a": ww.CutLinks([(0, 4)])}, "no link from 0 to 4"),
        (lambda: {"a": ww.CutLinks([0, 1])}, "pairs"),
        (lambda: {"a": ww.BlockUsers("degree")}, "needs a count"),
        (lambda: {"a": ww.BlockUsers("degree", count=7)}, "there are 6"),
        (lambda: {"a": ww.BlockUsers([1], count=1)}, "count goes with a strategy"),
        (lambda: {"a": ww.Dampen(2)}, "factor"),
        (lambda: {"a": ww.Dampen(0.5, direction="in")}, "needs users"),
        (lambda: {"a": [1]}, "an intervention is"),
        (lambda: {"baseline": []}, "cannot be named"),
    ],
)
def test_bad_scenarios_name_their_cause(make, cause):
    with pytest.raises(ww.InputError, match=cause):
        ww.compare(six_users(), ww.Cascade(), make())


def test_routes_that_are_not_links_of_the_network_are_counted():
    routes = pd.DataFrame({"sender": [0, 0, 0, 77], "receiver": [1, 2, 4, 0]})
    with pytest.warns(UserWarning, match="2 of the 4 links"):
        what_if = ww.compare(six_users(), ww.Cascade(seeds=[0]), {"cut": ww.CutLinks(routes)}, 5)
    assert list(what_if.reach.mean()) == [6, 1]


def test_with_no_end_to_the_attempts_the_headline_is_the_delay():
    chain = ww.Network.from_links(range(9), range(1, 10))
    scenarios = {"slow": ww.Dampen(0.01), "end": ww.BlockUsers([9]), "cut": ww.BlockUsers([2])}
    what_if = ww.compare(chain, ww.Cascade(seeds=[0], probability=1), scenarios, 2000, rng=1)
    headlines = [line for line in what_if.findings() if line.startswith("“")]
    assert headlines[0].startswith("“slow” delays the spread: its mean time to half of all users")
    before, after = map(float, re.search(r"from (\S+) to (\S+) steps", headlines[0]).groups())
    assert (before, after) == (4, pytest.approx(400, rel=0.05))
    assert headlines[1].startswith("“cut” changes the mean reach by -8.0")
    assert "is halfway at step 4." in what_if.baseline.findings()[0]


@pytest.mark.parametrize(
    ("cascade", "at", "said"),
    [
        (ww.Cascade(seeds=[0], probability=1, attempts=1), 20, "any run is at step 9."),
        (ww.Cascade(seeds=[0], probability=1, steps=5), 20, "after the last step, 5."),
        (ww.Cascade(seeds=[0], probability=0.5, attempts=1), 3, "has ended in 1"),
    ],
)
def test_the_headline_says_that_an_intervention_came_too_late(cascade, at, said):
    chain, late = ww.Network.from_links(range(9), range(1, 10)), ww.Dampen(0, at=at)
    assert said in ww.compare(chain, cascade, {"late": late}, 200, rng=1).findings()[0]
    assert at < 9 or said in ww.simulate(chain, cascade, 9, interventions=late).findings()[0]


def test_an_intervention_that_ends_the_spread_is_not_called_late():
    chain, stop = ww.Network.from_links(range(9), range(1, 10)), {"stop": ww.Dampen(0, at=3)}
    what_if = ww.compare(chain, ww.Cascade(seeds=[0], probability=1, steps=20), stop, 9)
    assert "after" not in what_if.findings()[0]
    assert "after" not in what_if.ensembles["stop"].findings()[0]


def test_halting_a_spread_does_not_pass_for_speeding_it_up():
    what_if = ww.compare(
        NETWORK, ww.Cascade(seeds=[0]), {"halt": ww.Dampen(0, at=2000)}, 200, rng=1
    )
    assert "speeds up" not in repr(what_if)


def test_the_delay_leads_wherever_the_baseline_reaches_everyone():
    cascade = ww.Cascade(seeds=[0], steps=100_000)
    assert "delays" in ww.compare(NETWORK, cascade, {"a": ww.Dampen(0.01)}, 50, rng=1).findings()[0]


def test_the_last_few_holders_of_a_dying_meme_do_not_make_the_headline():
    network = ww.erdos_renyi_network(200, 600, rng=1)
    dying = ww.Cascade(n_seeds=10, probability=0.012, recovery=0.1, immunity=0, steps=100)
    what_if = ww.compare(network, dying, {"damp": ww.Dampen(0.7)}, runs=200, rng=1)
    ends = what_if.summary.query("measure == 'adopters'").iloc[0]
    reach = what_if.reach.mean()
    assert ends.baseline < 1 and ends.value / ends.baseline < reach.damp / reach.baseline
    assert what_if.findings()[0].startswith("“damp” changes the mean reach")
