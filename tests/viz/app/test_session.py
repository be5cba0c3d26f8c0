"""Slow work: its progress, its warnings, and stopping it."""

import threading
import warnings

import pytest
from dashboards import edit, finish, small_tab

import wellworn as ww
from wellworn.environments.progress import progress
from wellworn.viz.app.session import Session


def test_work_shows_the_outermost_progress_and_stops_when_cancelled():
    session, there, go_on, happened = Session(), threading.Event(), threading.Event(), []

    def task():
        with progress("Outer", 4) as outer:
            outer(1)
            with progress("Inner", 2) as inner:
                inner(1)
                there.set()
                go_on.wait(60)
                inner(1)
                happened.append("went on")

    session.work("me", "Working", task, happened.append, lambda: happened.append("cancelled"))
    job = session.jobs["me"].job
    assert there.wait(60) and (job.stage, job.share) == ("Outer", 0.25)
    session.cancel(id(job))
    go_on.set()
    assert job.outcome.exception(60) and not session.jobs
    assert happened == ["cancelled"]


def test_newer_work_replaces_older_and_another_tab_does_not_wait():
    one, other, go_on, results = Session(), Session(), threading.Event(), []
    one.work("me", "Slow", lambda: go_on.wait(60), results.append)
    other.work("me", "Quick", lambda: "other", results.append)
    finish(other)
    one.work("me", "Quick", lambda: "newer", results.append)
    go_on.set()
    finish(one)
    assert results == ["other", "newer"]


def test_a_warning_reaches_the_page_of_each_tab_that_causes_it():
    chain = ww.Network.from_links([0, 1], [1, 2])
    cut = {"cut": ww.CutLinks([(0, 1), (0, 2)])}
    bystander = Session()
    with warnings.catch_warnings():
        warnings.resetwarnings()
        for session in (Session(), Session()):
            session.work("me", "", lambda: ww.compare(chain, ww.Cascade(steps=2), cut, 2), str)
            bystander.attempt(lambda session=session: finish(session))
            assert len(session.warnings) == 1 and "no link from 0 to 2" in session.warnings[0]
    assert bystander.warnings == []


@pytest.mark.parametrize(
    ("error", "said"),
    [(ww.InputError("no good"), "no good"), (KeyError(3), "That failed with KeyError: 3")],
)
def test_a_failure_of_slow_work_reaches_the_page(error, said):
    def fail():
        raise error

    session = Session()
    session.work("me", "Failing", fail, print)
    finish(session)
    assert session.error == said


def test_cancelling_a_network_puts_its_controls_back():
    tab = small_tab()
    form = tab.cascade.source_form
    form.edit("users", "5000")
    tab.session.cancel(id(tab.session.jobs[form].job))
    assert edit(tab, form) == {}
    assert form["users"] == tab.cascade.model.network.n_users == 220
