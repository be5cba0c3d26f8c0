"""The Stories page, driven without a browser."""

import numpy as np
import pandas as pd
import pytest
from dashboards import edit, finish, send, upload
from scipy.spatial import KDTree

import wellworn as ww
from wellworn.environments.period import microseconds
from wellworn.experiments.example_log import example_log
from wellworn.experiments.story_log import StoryLog
from wellworn.viz.app import stories_layout
from wellworn.viz.app.dashboard import Tab
from wellworn.viz.app.stories_replay import POLICIES, RUNS
from wellworn.viz.app.stories_story import BANNED, Story


@pytest.fixture(scope="module")
def events():
    log = example_log()
    return log[log.story.isin(log.story.unique()[:30])]


def opened(events):
    tab = Tab(events=events)
    finish(tab.session)
    edit(tab, tab.menu)
    return tab


@pytest.fixture
def tab(events):
    return opened(events)


def do(tab, action, *arguments):
    tab.session.handle(lambda: action(*arguments))
    finish(tab.session)
    edit(tab, tab.menu)


def collect_one(tab):
    (work,) = tab.session.jobs.values()
    work.job.outcome.result(120)
    tab.session.handle(tab.session.jobs.pop(next(iter(tab.session.jobs))).finish)


def test_the_table_and_the_spread_come_before_the_fit_which_can_be_cancelled_and_resumed(events):
    tab = Tab(events=events)
    collect_one(tab)
    collect_one(tab)
    desk = tab.page.desk
    assert desk.table.labels.equals(ww.trace_stories(events).stories.index)
    assert (
        desk.story.trace.story
        == ww.trace_stories(events).stories.query("label == 'false'").index[0]
    )
    assert desk.fit.busy
    do(tab, tab.session.cancel, id(tab.session.jobs[desk.fit].job))
    do(tab, desk.table.pick, 1)
    assert desk.story.trace.story == desk.table.labels[1] and desk.fit.result is None
    edit(tab, desk.fit.button, resume=None)
    assert desk.forecast.answer.result.found.story == desk.table.labels[1]


def test_playing_shows_just_those_who_had_it_by_each_date(tab):
    watch, nobody = tab.page.desk.watch, np.empty(0, int)
    tree, layout = watch.story.trace.tree, watch.story.layout
    names, frames = layout.network.ids[layout.users], 0
    while watch.now != microseconds(tree.time.max()):
        watch.advance(0)
        frame, had = watch.story.frame(watch.now, nobody), tree[tree.time <= watch.date]
        assert set(names[frame.dots > 0]) == set(had.index)
        links = dict(zip(names[frame.trails[:, 1]], names[frame.trails[:, 0]], strict=True))
        assert links == had.parent.dropna().to_dict()
        frames += 1
    assert 50 < frames < 200


def test_the_forecast_is_the_librarys_and_a_wrong_time_stays_beside_its_box(tab, events):
    card = tab.page.desk.forecast
    assert edit(tab, card.form, at="2h", ahead="3h") == {}
    expected = tab.page.desk.fit.result.forecast(card.story.trace.story, at="2h", ahead="3h", rng=1)
    assert card.answer.result.found.curve.equals(expected.curve)
    assert card.answer.result.chart.lines[1]["y"][-1] == expected.median
    for name, typed, words in [
        ("at", "2", "Forecast from must be a length of time"),
        ("at", "1999-01-01", "That is before the story began"),
        ("at", "900d", "That is after the log ends"),
        ("ahead", "1999-01-01", "The forecast must end after it starts"),
    ]:
        card.form.set(at="2h")
        assert edit(tab, card.form, **{name: typed})[name].startswith(words)
        assert card.answer.result is None


def test_a_click_bans_a_user_and_the_replay_is_the_librarys(tab, events):
    desk = tab.page.desk
    tree, ids = desk.story.trace.tree, desk.story.layout.network.ids
    user = ids.get_loc(name := tree.downstream.idxmax())
    edit(tab, desk.replay.form, at="20min", policy="nudge")
    do(tab, desk.watch.act, user, "ban")
    ban, nudge = ww.BlockUsers([name], at="20min"), ww.Nudge(0.1, at="20min")
    scenarios = {"Banning 1 account": ban, "Nudge": nudge, "Both": [ban, nudge]}
    expected = desk.fit.result.replay(desk.table.picked, events, scenarios, RUNS, rng=1)
    assert desk.replay.answer.result.found.reach.equals(expected.reach)
    assert f"averts {expected.summary.share.iloc[0]:.0%}" in desk.watch.card(user)["news"]
    assert desk.story.frame(0, np.array([user])).dots[user] == BANNED
    assert desk.watch.card(user)["actions"][0]["label"] == "Lift the ban"
    do(tab, desk.watch.act, user, "lift")
    assert list(desk.replay.answer.result.found.summary.index) == ["Nudge"]
    edit(tab, desk.report, subject="shown")
    tab.session.handle(lambda: desk.report.edit("save"))
    finish(tab.session)
    assert desk.replay.answer.result.said.answer in tab.session.downloads.pop()[1].decode()
    assert f"Did you mean {name}" in edit(tab, desk.replay.form, ids=name.upper())["ids"]


def test_every_policy_and_the_suggested_bans_hold_the_story_back(tab):
    desk = tab.page.desk
    do(tab, desk.show, desk.stories.stories.query("size > 100").start.idxmax())
    for policy in list(POLICIES)[1:]:
        assert edit(tab, desk.replay.form, policy=policy) == {}
        assert desk.replay.answer.result.found.summary.averted.item() > 0
    assert edit(tab, desk.replay.form, policy="none", suggest=None) == {}
    assert len(desk.replay.banned) == 5
    assert desk.replay.answer.result.found.summary.averted.item() > 0


def test_the_examples_group_is_found_and_accounts_lead_to_their_stories():
    tab = Tab()
    edit(tab, tab.menu, page="Stories")
    edit(tab, tab.page.example, example=None)
    desk = tab.page.desk
    edit(tab, desk.menu, view="overview")
    edit(tab, desk.menu, view="groups")
    edit(tab, desk.groups.banning, ban=None)
    assert desk.replay.banned == tuple(f"booster{number}" for number in range(1, 7))
    edit(tab, desk.menu, view="accounts")
    assert "loss" in desk.accounts.table.columns
    do(tab, desk.accounts.table.search, "BOOSTER3")
    do(tab, desk.accounts.table.pick, desk.accounts.table.rows.index[0])
    shared = tab.log.events.query("receiver == 'booster3'").story
    assert set(desk.accounts.theirs.labels) == set(shared)
    do(tab, desk.accounts.theirs.pick, 3)
    assert (desk.menu["view"], desk.story.trace.story) == ("story", desk.accounts.theirs.labels[3])


def test_a_log_without_senders_gets_inferred_ones_after_the_fit(events):
    desk = opened(ww.read_events(events.drop(columns="sender"))).page.desk
    assert not desk.traced.result.trace.depth and "depth" not in desk.table.columns
    assert desk.story.trace.tree.inferred.any()
    assert np.array_equal(desk.story.layout.points, desk.traced.result.layout.points)
    assert not len(desk.story.frame(desk.story.times[-1], np.empty(0, int)).trails)
    guessed = desk.story.layout.network.ids.get_loc(desk.story.trace.tree.inferred.idxmax())
    assert "(inferred, " in dict(desk.watch.card(guessed)["rows"])["from"]


def test_a_new_log_too_thin_to_fit_is_still_shown_and_reported(tab):
    rows = "sender,receiver,time,story\nann,bo,2024-05-01 10:00,<b>x</b>\n"
    send(tab, tab.log.uploader, upload("tiny.csv", rows))
    desk = tab.page.desk
    assert desk.story.trace.size == 2 and desk.fit.problem
    edit(tab, desk.replay.form, policy="takedown")
    edit(tab, desk.report, subject="log")
    for view in ("accounts", "groups", "overview"):
        edit(tab, desk.menu, view=view)
    tab.session.handle(lambda: desk.report.edit("save"))
    finish(tab.session)
    ((name, page),) = tab.session.downloads
    assert name == "report.html" and b"&lt;b&gt;x" in page and b"<b>x" not in page


def test_a_stray_date_moves_neither_the_charts_nor_the_usual_times(events):
    log = StoryLog(events)
    name = log.adoptions.names[0]
    stray = events[events.story == name].head(1).assign(sender="early", receiver="early")
    with_stray = StoryLog(
        pd.concat([stray.assign(time=stray.time - pd.Timedelta("9000D")), events])
    )
    clean, other = (Story(ww.trace(each, name), each) for each in (log, with_stray))
    assert other.trace.size == clean.trace.size + 1
    assert (other.start, other.early, other.growth.end) == (
        clean.start,
        clean.early,
        clean.growth.end,
    )


def test_a_log_of_dates_alone_is_forecast_by_the_day(events):
    tab = opened(events.assign(time=events.time.dt.floor("D")))
    desk = tab.page.desk
    do(tab, desk.show, desk.stories.stories.start.idxmax())
    forecast = desk.forecast.answer.result.found
    assert forecast.until - forecast.at == desk.story.early == pd.Timedelta("1D")


def test_trees_keep_apart_and_a_sample_keeps_every_parent(monkeypatch):
    monkeypatch.setattr(stories_layout, "MOST_USERS", 300)
    users = np.arange(40, 900)
    senders = np.random.default_rng(1).integers(users)
    times = pd.date_range("2024-05-01", periods=len(users), freq="min")
    tree = ww.trace(pd.DataFrame({"sender": senders, "receiver": users, "time": times})).tree
    layout, rows, parents = stories_layout.lay_out_story(tree)
    drawn = tree.iloc[rows]
    assert len(drawn) == 300 and layout.note.startswith("Drawn: 300 of")
    assert drawn.index[parents[parents >= 0]].tolist() == drawn.parent.dropna().tolist()
    close = KDTree(layout.points).query_pairs(1.5, output_type="ndarray")
    assert len(close) and all(drawn.origin.iloc[a] == drawn.origin.iloc[b] for a, b in close)
