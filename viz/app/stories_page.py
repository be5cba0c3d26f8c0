"""The Stories page: how each story of a log spread, what comes next, and what would have helped."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import solara

from wellworn.experiments.example_log import example_log
from wellworn.experiments.explanations import Findings
from wellworn.experiments.fitting.spread.fit import SpreadFit
from wellworn.experiments.result import Result
from wellworn.experiments.stories.all_stories import TracedStories, trace_stories
from wellworn.experiments.stories.investigation_choices import most_telling
from wellworn.experiments.stories.tracing import trace
from wellworn.experiments.story_log import StoryLog
from wellworn.viz.app import fields
from wellworn.viz.app.form import Form
from wellworn.viz.app.open_log import OpenLog
from wellworn.viz.app.session import Session
from wellworn.viz.app.stories_accounts import Accounts, Card, Groups, said_card
from wellworn.viz.app.stories_forecast import ForecastCard
from wellworn.viz.app.stories_replay import ReplayCard
from wellworn.viz.app.stories_report import report_form
from wellworn.viz.app.stories_story import Story
from wellworn.viz.app.stories_tables import listing, with_key
from wellworn.viz.app.stories_watch import Watch
from wellworn.viz.app.stories_work import Needed, Reveal
from wellworn.viz.app.widgets import box, text

VIEWS = {"story": "Story", "accounts": "Accounts", "groups": "Groups", "overview": "Overview"}
EXAMPLE = "A made-up example: 40 stories, with superspreaders, camps and a coordinated ring"
INVITATION = (
    "Upload a log with a row for each share or repost: who, what and when, and from whom if you "
    "know. You will see how each story spread, how far it will go, and what would have stopped it."
)

type Read = tuple[StoryLog, TracedStories, Any]  # the last is the story to open on


class StoriesPage:
    """Opens the tab's log, and starts afresh with each new one."""

    question = "What spread, and what would have helped?"

    def __init__(self, session: Session, log: OpenLog) -> None:
        self.session, self.log = session, log
        example = [fields.button("example", "Try a made-up example", self._example, primary=True)]
        self.example = Form(session, lambda: example)
        self.read: Needed[Read] = Needed(session, "Listing the stories")
        self.desk: Desk | None = None

    def _example(self) -> None:
        use = partial(self.log.use, EXAMPLE)
        self.example.work("Making up a log", example_log, use)

    def refresh(self) -> None:
        if self.log.events is not None:
            self.read.ask(self.log.version, partial(_read, self.log.events))
        if self.desk and self.read.result is None:
            self.desk.close()
            self.desk = None
        if self.read.result:
            self.desk = self.desk or Desk(self.session, *self.read.result)
            self.desk.refresh()

    def view(self) -> list[solara.Element]:
        desk, preview = self.desk, self.log.uploader.preview()
        side = box("ww-side ww-stories", self.log.controls(), *(desk.side() if desk else []))
        if preview:
            return [side, preview]
        if desk:
            return [side, *desk.view()]
        words = text("h2", "See how your stories spread"), text("p", INVITATION)
        shown = [*words, self.example.view()] if self.log.events is None else [self.read.notice()]
        return [side, box("ww-column", box("ww-card grow empty", *shown))]


def _read(events: pd.DataFrame) -> Read:
    log = StoryLog(events)
    return log, trace_stories(log, infer=False), most_telling(log).story


class Desk:
    """All that is shown of one log. Nothing that the log itself shows waits for the fit."""

    def __init__(self, session: Session, log: StoryLog, stories: TracedStories, first: Any) -> None:
        self.session, self.log, self.stories = session, log, stories
        self.fit: Needed[SpreadFit] = Needed(session, "Learning how stories spread here")
        self.traced: Needed[Story] = Needed(session, "Tracing the story")
        self.inferred: Needed[Story] = Needed(session, "Inferring who passed it to whom")
        self.story: Story | None = None
        self.forecast, self.replay = ForecastCard(session, log), ReplayCard(session, log)
        self.watch = Watch(session, self.replay)
        self.accounts = Accounts(session, log, stories, self.show, self.ban)
        self.groups = Groups(session, log, self.show, self.ban)
        self.menu = Form(session, lambda: [fields.tabs("view", "Views", VIEWS)], view="story")
        self.report = report_form(session, log, lambda: self.table.picked, self._shown)
        shape = ("origins", "depth", "virality", "crossings") if log.has_senders else ()
        columns = (stories.stories.index.name, "size", "label", "start", "hours_to_half", *shape)
        title = stories.noun.many.capitalize()
        self.table = listing(session, stories, "stories", title, columns, self.show)
        self.table.picked, self.visits = first, 0
        self.said = Findings.of(stories.findings())
        self.labels = [
            listing(session, stories, name, title)
            for name, title in (("by_label", "Medians by label"), ("differences", "Differences"))
            if name in stories.tables()
        ]

    def show(self, story: Any) -> None:
        """Open a story."""
        self.table.picked, self.visits = story, self.visits + 1
        self.menu.set(view="story")
        self.session.dismiss()

    def ban(self, users: list[Any]) -> None:
        """Ban users in the open story's replay, and show that."""
        if self.story:
            self.replay.ban(users)
        self.show(self.table.picked)

    def close(self) -> None:
        """Stop all work on this log."""
        parts = self.fit, self.traced, self.inferred, self.forecast.answer, self.replay.answer
        others = self.accounts.counted, self.accounts.fitted, self.groups.answer, self.replay.form
        for owner in (*parts, *others):
            self.session.drop(owner)

    def refresh(self) -> None:
        log, name, fit = self.log, self.table.picked, self.fit.result
        self.traced.ask(name, lambda: Story(trace(log, name, infer=False), log))
        if fit and not log.has_senders:
            self.inferred.ask(name, lambda: Story(trace(log, name, fit=fit), log))
        self._open(self.inferred.result or self.traced.result)
        if not self.traced.busy:
            self.fit.ask(True, log.fit)
        if self.story:
            self.forecast.refresh(fit if self.story.trace.story == name else None)
            self.replay.refresh(fit if self.story.trace.story == name else None)
        if self.menu["view"] == "accounts":
            self.accounts.refresh(fit)
        if self.menu["view"] == "groups":
            self.groups.refresh()

    def _open(self, story: Story | None) -> None:
        """The last story stays until the next is ready, so that the page does not jump."""
        if story is None or story is self.story:
            return
        if self.story is None or self.story.trace.story != story.trace.story:
            self.watch.now = None
            self.session.drop(self.replay.form)
        self.story = self.watch.story = story
        self.forecast.open(story)
        self.replay.open(story)

    def _shown(self) -> list[Result]:
        forecast, replay = self.forecast.answer, self.replay.answer
        if self.story is None or any(x.busy for x in (self.traced, self.fit, forecast, replay)):
            return []
        found = [each.result.found for each in (forecast, replay) if each.result]
        return [self.story.trace, *found]

    def side(self) -> list[solara.Element]:
        return [*with_key(self.table), self.report.view()]

    def view(self) -> list[solara.Element]:
        top = box("ww-views", Reveal(count=self.visits, stacked=True), self.menu.view())
        waiting, view = self.fit.notice(), self.menu["view"]
        if view == "story" and self.story and (self.traced.result or self.traced.busy):
            stale, now = " stale" * self.traced.busy, self.watch.date
            cards = self.forecast.view(now, waiting), self.replay.view(now, waiting)
            return [
                box(f"ww-column{stale}", top, *self.watch.view(), self.inferred.notice()),
                box(f"ww-column narrow ww-outlook{stale}", *cards),
            ]
        views: dict[str, Callable[[], list[Card]]] = {
            "story": lambda: [box("ww-card", self.traced.notice())],
            "accounts": lambda: self.accounts.view(waiting),
            "groups": self.groups.view,
            "overview": lambda: [
                said_card(self.said),
                *(box("ww-card", *with_key(each)) for each in self.labels),
            ],
        }
        return [box("ww-column", top, *views[view]())]
