"""The demo's investigation, and its findings beside what was planted."""

import pandas as pd
from scipy.optimize import linear_sum_assignment

from wellworn.experiments.example_log import Planted
from wellworn.experiments.phrases import counted, percent
from wellworn.experiments.stories.accounts import rank_accounts
from wellworn.experiments.stories.all_stories import trace_stories
from wellworn.experiments.stories.coordination.find import find_coordination
from wellworn.experiments.stories.investigation_choices import most_telling
from wellworn.experiments.stories.investigation_parts import Parts
from wellworn.experiments.stories.investigation_result import (
    QUESTIONS,
    Evidence,
    Investigation,
    Question,
)
from wellworn.experiments.stories.tracing import trace
from wellworn.experiments.story_log import StoryLog

SHOWN = {  # for each question, its plots and its tables
    "What spread?": ("trace-curve", "stories-stories"),
    "Through whom?": ("accounts-top trace-tree", "accounts-accounts accounts-camps trace-tree"),
    "Was any of it coordinated?": ("coordination-bursts", "coordination-evidence"),
}
LEFT_OUT = ("routes", "fit", "forecast", "backtest", "replay", "policies")


class FirstLook(Investigation):
    """The answers of ``investigate`` that take no fit and no routes, with their main evidence."""

    def __init__(self, events: pd.DataFrame, rng: int) -> None:
        log = StoryLog.of(events)
        reason = "the demo leaves that to `wellworn investigate`"
        parts = Parts(log, most_telling(log), missing=dict.fromkeys(LEFT_OUT, reason))
        parts.stories, parts.trace = trace_stories(log), trace(log, parts.choice.story)
        parts.accounts = rank_accounts(log, loss=False, rng=rng)
        parts.coordination = find_coordination(log, rng=rng)
        super().__init__(parts, rng)
        self.answers = {text: self.answers[text] for text in SHOWN}
        for text, answer, *_ in QUESTIONS:
            if text in SHOWN:
                question = Question(text, answer, *SHOWN[text])
                self._evidence[text] = Evidence(self.results, question, parts)


def planted_and_found(planted: Planted, found: Investigation) -> list[str]:
    """A sentence each on the superspreaders, the camps and the ring: how much of them was found."""
    assert found.coordination is not None
    accounts, flagged = found.accounts.accounts, found.coordination.groups.index
    stars, ring = len(planted.superspreaders), len(planted.ring)
    top = accounts.index[:stars].isin(planted.superspreaders).sum()
    camps = accounts.camp.reindex(planted.camps.index).dropna()
    table = pd.crosstab(camps, planted.camps[camps.index]).to_numpy()
    right = table[linear_sum_assignment(table, maximize=True)].sum() / table.sum()
    caught = flagged.isin(planted.ring).sum()
    others = counted(len(flagged) - caught, "other") if len(flagged) > caught else "nobody else"
    return [
        f"Superspreaders: {top} of the {stars} planted are the top of the ranking.",
        f"Camps: {len(table)} found and {planted.camps.nunique()} planted, with {percent(right)} "
        "of their accounts in the right one.",
        f"The ring: {caught} of its {ring} accounts are flagged, and {others}.",
    ]
