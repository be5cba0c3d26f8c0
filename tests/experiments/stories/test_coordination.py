import itertools
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from generated_logs import DAY, KINDS, PLACES, as_events, innocent_log, plant
from hypothesis import given
from hypothesis import strategies as st

import wellworn as ww
from wellworn.experiments.stories.coordination import find
from wellworn.viz import plots


@pytest.fixture(scope="module")
def crowd():
    """Accounts 0 to 499 share stories 0 to 399 at random, over some hours each."""
    random = np.random.default_rng(1)
    users, stories = random.integers(500, size=6000), random.integers(400, size=6000)
    return as_events(users, stories * 5000 + random.exponential(3000, 6000), stories)


def ring(members, stories=range(1000, 1012), every=DAY, step=3):
    """The members share each story in turn, ``step`` seconds apart."""
    turn, place = np.divmod(np.arange(len(stories) * len(members)), len(members))
    seconds = 777 + turn * every + place * step
    return as_events(np.array(members)[place], seconds, np.array(stories)[turn])


def found_in(*logs, **options):
    return ww.find_coordination(pd.concat(logs, ignore_index=True), rng=1, **options)


def test_the_pairs_of_a_published_log_match_the_reference_counts(data):
    found = ww.find_coordination(data / "stories" / "russian-coordination.csv.gz", rng=1)
    assert [(found.pairs.things >= least).sum() for least in (1, 2, 3)] == [6193, 32, 3]
    assert found.counts.pairs.tolist() == [6193, 32, 3]
    assert found.groups.empty


@given(st.lists(st.tuples(*(st.integers(0, top) for top in (5, 200, 4))), min_size=1, max_size=40))
def test_pairs_are_those_whose_first_shares_are_within_the_window(rows):
    first = {(user, story): time for user, time, story in sorted(rows, key=lambda row: -row[1])}
    expected = Counter(
        (a, b)
        for ((a, one), early), ((b, other), late) in itertools.combinations(
            sorted(first.items()), 2
        )
        if one == other and abs(early - late) <= 60
    )
    users, seconds, stories = np.array(rows).T
    pairs = found_in(as_events(users, seconds + 7, stories)).pairs
    assert pairs.set_index(["first", "second"]).things.to_dict() == expected


def test_the_names_of_accounts_and_stories_decide_nothing():
    random = np.random.default_rng(1)
    stories, users = np.nonzero(random.random((30, 120)) < np.linspace(0.1, 0.95, 120))
    seconds = 777 + stories * DAY + (users < 60) * random.integers(3000, size=len(users))

    def chances(user_names, story_names):
        pairs = found_in(as_events(user_names[users], seconds, story_names[stories])).pairs
        ends = np.sort(user_names.argsort()[pairs[["first", "second"]].to_numpy()])
        return pairs[["occasions", "expected", "p_value"]].to_numpy()[np.lexsort(ends.T)]

    renamed = chances(random.permutation(120), random.permutation(30))
    assert np.array_equal(chances(np.arange(120), np.arange(30)), renamed)


@pytest.mark.parametrize("accounts", ["new", "existing", "busiest"])
@pytest.mark.parametrize("place", PLACES)
def test_eight_accounts_planted_in_a_real_log_are_one_group(midterms, place, accounts):
    log, members = plant(midterms, place, accounts)
    assert found_in(log).groups.to_dict() == dict.fromkeys(members, 1)


@pytest.mark.parametrize("kind", KINDS)
def test_accounts_that_act_alone_are_seldom_flagged(kind):
    false = sum(len(found_in(innocent_log(kind, rng, 5000)).groups) > 0 for rng in range(20))
    assert false <= 1


def test_followers_with_alerts_on_are_explained_by_their_other_shares(crowd):
    together = ring([600, 601])
    alone = [ring([600, 700 + n], [2000 + n]) for n in range(20)]
    assert found_in(crowd, together).groups.index.tolist() == [600, 601]
    assert found_in(crowd, together, *alone).groups.empty


def test_groups_are_kept_apart_and_numbered_from_the_largest(crowd):
    later = ring([1, 2, 3], range(2000, 2012))
    groups = found_in(crowd, ring([600, 601]), later).groups
    assert groups.to_dict() == {1: 1, 2: 1, 3: 1, 600: 2, 601: 2}


def test_the_evidence_says_what_when_and_how_far_apart(crowd):
    passers_by = as_events([7, 8], np.array([777 + 60, 9000]), [1000, 1000])
    found = found_in(crowd, planted := ring([600, 601, 602]), passers_by)
    assert found.evidence.story.tolist() == list(range(1000, 1012))
    assert found.evidence.time.tolist() == planted.time[::3].tolist()
    first = found.evidence.iloc[0]
    assert (first.accounts, first.seconds, first.others_near, first.others) == (3, 6, 1, 2)
    assert found.shares.seconds.tolist() == [0, 3, 6] * 12
    assert found.shares.burst.tolist() == np.repeat(range(12), 3).tolist()
    group = found.summary.loc[1]
    assert (group.accounts, group.pairs, group.bursts, group.occasions) == (3, 3, 12, 12)
    assert group.expected == found.pairs.expected[0] < group.occasions / 5
    assert "600, 601, 602" in found.findings()[1]
    assert "evidence of timing" in found.findings()[2]


def test_one_post_with_many_stories_is_one_occasion(crowd):
    found = found_in(crowd, ring([600, 601], every=0))
    pair = found.pairs.set_index(["first", "second"]).loc[600, 601]
    assert (pair.things, pair.occasions) == (12, 1)
    assert found.groups.empty


def test_a_wider_window_finds_a_slower_group(crowd):
    logs = crowd, ring([600, 601], step=100)
    assert found_in(*logs).groups.empty
    assert found_in(*logs, window="2min").groups.index.tolist() == [600, 601]


def test_a_post_is_a_sender_with_a_set_of_hashtags_until_someone_comes_back():
    rows = [
        (1, 0, 9, "#a #b"),
        (2, 5, 9, "#b #a"),
        (3, 6, 9, "#a"),
        (4, 7, 8, "#a #b"),
        (2, 900, 9, "#a #b"),
        (1, 901, 9, "#a #b"),
    ]
    users, seconds, senders, hashtags = map(np.array, zip(*rows, strict=True))
    pairs = found_in(as_events(users, seconds, None, senders, hashtags)).pairs
    assert pairs[["first", "second", "things"]].to_numpy().tolist() == [[1, 2, 2]]


def test_the_order_of_rows_the_type_of_ids_and_the_seed_change_no_pair(crowd):
    log = pd.concat([crowd, ring([600, 601, 602])])
    named = log.sample(frac=1, random_state=1).assign(sender=None)
    named["receiver"] = named.receiver.map("u{:03}".format)
    one, other = ww.find_coordination(log, rng=1), ww.find_coordination(named, rng=2)
    assert other.groups.index.tolist() == ["u600", "u601", "u602"]
    pd.testing.assert_frame_equal(one.pairs.iloc[:, 2:], other.pairs.iloc[:, 2:])
    assert not one.counts.equals(other.counts)
    assert one.counts.equals(ww.find_coordination(log, rng=1).counts)


def test_a_viral_post_is_not_listed_pair_by_pair(crowd):
    viral = as_events(np.arange(200_000), np.arange(200_000) % 50, 5000)
    found = found_in(crowd, viral, ring([600, 601, 602]))
    assert found.co_shares > 200_000 * 199_999 // 2
    assert not found.complete and len(found.pairs) < 5000
    assert found.groups.index.tolist() == [600, 601, 602]
    assert "too many to list" in str(found)


def test_a_group_far_wider_than_the_search_is_found_whole(crowd):
    random, (users, turn) = np.random.default_rng(1), np.divmod(np.arange(12_000), 12)
    bots = as_events(users + 1000, turn * DAY + random.uniform(0, 30, 12_000), turn + 1000)
    viral = as_events(np.arange(50_000), np.arange(50_000) % 50 + 5000, 5000)
    found = found_in(crowd, bots, viral)
    assert not found.complete
    assert found.groups.to_dict() == dict.fromkeys(range(1000, 2000), 1)


def test_listing_fewer_pairs_changes_no_p_value(crowd, monkeypatch):
    logs = crowd, ring([1, 2, 3, 4])
    every = found_in(*logs)
    monkeypatch.setattr(find, "MOST_WORK", 0)
    some = found_in(*logs)
    assert len(some.pairs) < len(every.pairs)
    pd.testing.assert_frame_equal(some.pairs.head(6), every.pairs.head(6))
    assert some.pairs.group.count() == 6


@pytest.mark.parametrize(("unit", "word"), [("D", "day"), ("h", "hour")])
def test_a_clock_coarser_than_the_window_is_refused(crowd, unit, word):
    with pytest.raises(ww.InputError, match=f"only exact to the {word}"):
        found_in(crowd.assign(time=crowd.time.dt.floor(unit) + pd.Timedelta("330min")))


def test_a_clock_of_minutes_is_used_and_explained(crowd):
    log = pd.concat([crowd, ring([600, 601])])
    found = found_in(log.assign(time=log.time.dt.floor("min")))
    assert found.groups.index.tolist() == [600, 601]
    assert "only exact to the minute" in str(found)


def test_rows_with_only_a_date_are_not_taken_for_simultaneous(crowd):
    slow = ring(range(600, 620), step=2000)
    found = found_in(crowd, slow.assign(time=slow.time.dt.floor("D")))
    assert found.groups.empty
    assert "240 rows at exactly midnight" in str(found)


@pytest.mark.parametrize("window", [60, "0s", "soon", "400d"])
def test_a_window_must_be_a_length_of_time(crowd, window):
    with pytest.raises(ww.InputError, match="window"):
        found_in(crowd, window=window)


def test_a_log_must_say_what_was_shared():
    with pytest.raises(ww.InputError, match="what was shared"):
        found_in(as_events([1, 2], np.array([1, 2]), None, [1, 2]))


def test_a_log_too_thin_or_too_bursty_to_tell_says_so():
    assert "too thin" in found_in(ring([1], [5])).findings()[0]
    assert "A shorter window" in str(found_in(ring([1, 2, 3])))


@pytest.mark.parametrize("case", ["one row", "no group", "stories", "posts"])
def test_every_table_has_its_key_and_every_plot_its_caption(crowd, case):
    log = pd.concat([crowd, ring([600, 601, 602])])
    posts = log.assign(sender=log.story + 5000, hashtags="#$a$").drop(columns="story")
    found = found_in({"one row": log[:1], "no group": crowd, "stories": log, "posts": posts}[case])
    for name, table in found.tables().items():
        columns = [*table.columns, *filter(None, table.index.names)]
        assert all(found.table_keys()[name].meaning(column) for column in columns)
    assert ("bursts" in found.plots()) == (case in ("stories", "posts"))
    for kind, plot in found.plots().items():
        figure = plots.figure(found, kind)
        figure.draw_without_rendering()
        assert all(plot(figure.add_subplot()))
