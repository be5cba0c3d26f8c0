"""The card that replays a story with some accounts banned, or under a policy."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import solara

from wellworn.environments.interventions.interventions import BlockUsers, Intervention
from wellworn.environments.interventions.policies import (
    CircuitBreaker,
    Nudge,
    Prebunk,
    StrikeBan,
    Takedown,
)
from wellworn.environments.network.ids import locate
from wellworn.environments.period import spelt
from wellworn.experiments.fitting.replay.replay_result import Replay
from wellworn.experiments.fitting.spread.fit import SpreadFit
from wellworn.experiments.optimisers.blocks import choose_blocks
from wellworn.experiments.phrases import counted, percent
from wellworn.experiments.story_log import StoryLog
from wellworn.viz import style
from wellworn.viz.app import fields
from wellworn.viz.app.fields import Field
from wellworn.viz.app.finding import near_names
from wellworn.viz.app.form import FieldError, Form, blaming
from wellworn.viz.app.session import OPENING_RNG, Session
from wellworn.viz.app.stories_chart import Charted
from wellworn.viz.app.stories_story import Story
from wellworn.viz.app.stories_times import date_in, time_box
from wellworn.viz.app.stories_work import Needed, Reveal
from wellworn.viz.app.widgets import box, text

RUNS, SUGGESTED = 200, 5
POLICIES = {
    "none": "None",
    "takedown": "Takedown",
    "breaker": "Circuit breaker",
    "nudge": "Nudge",
    "prebunk": "Prebunk",
    "strikes": "Ban after strikes",
}
SETTINGS = {
    "takedown": [fields.note("The story is removed: nobody takes it up any more.")],
    "breaker": [
        fields.slider("slowing", "Cut in passing it on", 0, 1, 0.05),
        fields.whole("when", "Not before it has so many users", 1, blank="any number", half=False),
    ],
    "nudge": [fields.slider("nudging", "Cut in everybody’s chance of sharing", 0, 1, 0.05)],
    "prebunk": [
        fields.slider("warned", "Share warned, best connected first", 0, 1, 0.05),
        fields.slider("warning", "Cut in their chance of sharing", 0, 1, 0.05),
    ],
    "strikes": [
        fields.whole("strikes", "Strikes", 1, half=False),
        fields.note("Here every earlier story that a user shared is a strike, true or false."),
    ],
}
COLOURS = (style.ORANGE, style.GREEN, style.PINK)
INVITATION = "Choose a policy, or ban users of the picture, to see what would have been left."


class ReplayCard:
    """The bans and the policy are replayed alone and together, after every change."""

    def __init__(self, session: Session, log: StoryLog) -> None:
        self.log = log
        opening = {"slowing": 0.5, "nudging": 0.1, "warned": 0.1, "warning": 0.5, "strikes": 3}
        self.form = Form(
            session,
            self._fields,
            self._scenarios,
            policy="none",
            at=None,
            when=None,
            ids=(),
            **opening,
        )
        self.answer: Needed[Charted[Replay]] = Needed(session, "Replaying")
        self._fit: SpreadFit | None = None

    def open(self, story: Story) -> None:
        """Turn to a story, with the same settings."""
        self.story, self._opened = story, dict(self.form.values)
        self.form.recheck()

    @property
    def banned(self) -> tuple[str, ...]:
        return self.form["ids"]

    @property
    def news(self) -> str:
        """What the bans come to, in a few words."""
        if self.answer.result is None:
            return "Banned in the replay."
        averted = max(self.answer.result.found.summary.share.iloc[0], 0)
        whose = "That averts" if len(self.banned) == 1 else f"The {len(self.banned):,} bans avert"
        return f"Banned. {whose} {percent(averted)} of the spread."

    def ban(self, users: Iterable[Any], lift: bool = False) -> None:
        """Add users to those banned, or take them out."""
        named = dict.fromkeys(map(str, users))
        kept = [user for user in self.banned if user not in named]
        self.form.set(ids=tuple(kept if lift else [*kept, *named]))
        self.form.recheck()

    def _fields(self) -> list[Field]:
        suggest = fields.button("suggest", f"Suggest {SUGGESTED} to ban", self._suggest)
        return [
            fields.select("policy", "Policy", POLICIES, half=True),
            time_box("at", "Act from", f"{spelt(self.story.early)} after it began"),
            *SETTINGS.get(self.form["policy"], []),
            fields.ids("ids", "Banned accounts, with commas between"),
            *[suggest] * (self._fit is not None),
        ]

    def _start(self) -> pd.Timestamp:
        return date_in(self.story, "at", self.form["at"] or self.story.early)

    def _policy(self, at: pd.Timestamp) -> Intervention:
        form = self.form
        match form["policy"]:
            case "takedown":
                return Takedown(at=at)
            case "breaker":
                # Nothing is changed until it trips, so the log itself says when that is.
                times, size = self.story.trace.tree.time, form["when"] or 1
                if size > len(times):
                    raise FieldError("when", f"it would never trip: the story has {len(times):,}")
                if times.iloc[size - 1] < at:
                    return CircuitBreaker(form["slowing"], at=at)
                return CircuitBreaker(form["slowing"], when=size)
            case "nudge":
                return Nudge(form["nudging"], at=at)
            case "prebunk":
                return Prebunk(form["warned"], form["warning"], strategy="degree", at=at)
        return StrikeBan(form["strikes"], at=at)

    def _scenarios(self) -> dict[str, list[Intervention]]:
        at, ids = self._start(), self.log.adoptions.ids
        scenarios: dict[str, list[Intervention]] = {}
        if self.banned:
            if ((positions := locate(ids, self.banned)) < 0).any():
                unknown = self.banned[int(positions.argmin())]
                near = near_names(self.story.layout.network, unknown)
                hint = f". Did you mean {', '.join(near)}?" if near else ""
                raise FieldError("ids", f"user {unknown!r} is not in the log{hint}")
            ban = BlockUsers(ids[positions].tolist(), at=at)
            scenarios[f"Banning {counted(len(positions), 'account')}"] = [ban]
        if self.form["policy"] != "none":
            scenarios[POLICIES[self.form["policy"]]] = [self._policy(at)]
        both = [each for (each,) in scenarios.values()]
        return scenarios | ({"Both": both} if len(both) > 1 else {})

    def _suggest(self) -> None:
        fit, log, name, at = self._fit, self.log, self.story.trace.story, self._start()
        assert fit

        def search() -> tuple[list[Any], str | None]:
            with blaming("suggest"):
                replay = fit.replay(name, log, {}, 1, rng=OPENING_RNG)
                choice = choose_blocks(replay, k=SUGGESTED, at=at, runs=1, rng=OPENING_RNG)
            return choice.users, choice.shortfall

        def fill_in(found: tuple[list[Any], str | None]) -> None:
            self.ban(found[0])
            self.form.session.warnings += filter(None, [found[1]])

        self.form.work("Searching for whom to ban, from what was known then", search, fill_in)

    def refresh(self, fit: SpreadFit | None) -> None:
        self._fit = fit
        if fit is None or self.form.obstacle or not (scenarios := self._scenarios()):
            return self.answer.forget()
        story, log = self.story, self.log

        def work() -> Charted[Replay]:
            found = fit.replay(story.trace.story, log, scenarios, RUNS, rng=OPENING_RNG)
            chart = story.chart(story.busy_until)
            for name, colour in zip(scenarios, COLOURS, strict=False):
                chart.add(name.lower(), colour, found.curves.loc[name], "mean")
            return Charted(found, chart)

        return self.answer.ask((story.trace.story, scenarios), work)

    def view(self, now: pd.Timestamp | None, waiting: solara.Element | None) -> solara.Element:
        """The card. ``waiting`` says why there is no fit yet."""
        found = self.answer.result
        chart = (found.chart if found else self.story.growth).view("What would have helped?", now)
        said: list[solara.Element | None]
        if found:
            said = [*found.words()]
        elif self.banned or self.form["policy"] != "none":
            said = [waiting or self.answer.notice()]
        else:
            said = [text("p", INVITATION, "ww-caption")]
        reveal = Reveal(count=int(bool(found) and self.form.values != self._opened), stacked=False)
        return box("ww-card", reveal, chart, self.form.view(), *said)
