"""What the fitted spread adds, in an investigation's words: the future, and other pasts."""

from typing import Any

import pandas as pd

from wellworn.experiments.explanations import Detail, Doubt
from wellworn.experiments.fitting.replay.replay_result import Replay
from wellworn.experiments.fitting.spread.backtest import FEW_STORIES, Backtest
from wellworn.experiments.fitting.spread.forecast import FEW_ANALOGUES, Forecast
from wellworn.experiments.phrases import (
    about,
    capital,
    counted,
    dated,
    listed,
    percent,
    story_name,
)
from wellworn.experiments.stories.investigation_choices import noticed, silence
from wellworn.experiments.stories.investigation_parts import Parts
from wellworn.experiments.stories.investigation_past import said, unknown
from wellworn.experiments.stories.policies import TOGETHER
from wellworn.experiments.stories.policies_result import PolicyComparison


def what_comes_next(parts: Parts) -> list[str]:
    """The forecast and its record; or that the story is over, and what had been forecast."""
    forecast, tested = parts.forecast, parts.backtest
    if parts.choice.is_asked and (quiet := silence(parts.log, parts.choice.story)):
        return _over(parts, quiet)
    if forecast is None:
        return unknown(parts.missing["forecast"])
    name, own = story_name(forecast.story, forecast.noun), said(forecast)
    has = f"had {counted(forecast.seen, 'user')}"
    start = f"When the log ended, {parts.name} {has}."
    if not parts.story_first:
        start = f"The liveliest {forecast.noun.one} at the log's end was {name}, which {has}."
    lines = [f"{start} Expect {_more(forecast)}."]
    # The forecast's first doubt is that it has few analogues, if it has.
    is_unlike = forecast.analogues < FEW_ANALOGUES
    doubts = own.doubts[is_unlike:]
    if tested is None:
        untested = f"The range could not be tested, as {parts.missing['backtest']}."
        return [*lines, Doubt(untested), *doubts, *own.details]
    if len(tested.forecasts) < FEW_STORIES:
        return [*lines, _record(tested), *doubts, *own.details]
    test = said(tested)
    unlike = Doubt(
        f"The log has few earlier {forecast.noun.many} of this size and age, or none, so that "
        "record may not hold for this one."
    )
    rivals = map(Doubt if tested.winner == "regression" else Detail, test.more[:1])
    details = [*map(Detail, test.more[1:]), *own.details, *test.details]
    return [*lines, _record(tested), *[unlike] * is_unlike, *doubts, *rivals, *details]


def _record(tested: Backtest) -> Doubt:
    count, meant = len(tested.forecasts), "The range is meant to hold nine times in ten."
    held = round(tested.coverage["90%"] * count)
    if count < FEW_STORIES:
        few = f"This log allows only {counted(count, 'test')} of that"
        return Doubt(f"{meant} {few}, and it held in {held or 'none'}.")
    narrow = ", so it is too narrow" * tested.is_too_narrow
    factor = tested.errors.typical_factor["forecast"]
    off = f" The count of new users was typically off by a factor of {factor:.1f}."
    return Doubt(
        f"{meant} In tests on the later part of this log it held for {held:,} of "
        f"{counted(count, *tested.noun[:2])}{narrow}.{off * bool(factor >= 1.05)}"
    )


def _more(forecast: Forecast) -> str:
    low, median, high = (n - forecast.seen for n in (forecast.low, forecast.median, forecast.high))
    band = f" (range {low:,} to {high:,})" * (low < high)
    more = f"about {median:,}" if median else "few or no" if high else "no"
    return f"{more} more in the next {about(forecast.until - forecast.at).removeprefix('1 ')}{band}"


def _over(parts: Parts, quiet: pd.Timedelta) -> list[str]:
    lines = [
        f"Probably nothing: {parts.name} gained no user in the log's last {about(quiet)}.",
        Doubt("That holds only if it was still being collected, and news can revive it."),
    ]
    if (forecast := parts.forecast) is None:
        return [
            *lines,
            Detail(f"Its course could not have been forecast: {parts.missing['forecast']}."),
        ]
    gained = (forecast.observed or 0) - forecast.seen
    then = (
        f"{_so_far_in(parts)}, when it had {counted(forecast.seen, 'user')}, the forecast "
        f"would have been {_more(forecast)}. It gained {gained:,}."
    )
    return [*lines, then, *said(forecast).details]


def what_would_have_helped(parts: Parts) -> list[str]:
    """The interventions on the story, and the policies over the whole log."""
    replay, policies = parts.replay, parts.policies
    story = _on_story(parts, replay) if replay else []
    whole = _on_log(policies) if policies else []
    if not story and not whole:
        return unknown(parts.missing["replay"])
    story = story or [f"{capital(parts.name)} is not replayed: {parts.missing['replay']}."]
    lines = [*story, *whole[:1], *map(Detail, whole[1:])] if parts.story_first else [*whole, *story]
    own = [said(each) for each in (replay, policies)[:: 1 if parts.story_first else -1] if each]
    doubts = [line for each in own for line in each.doubts if not line.startswith("Nobody evades")]
    model = Doubt(
        "These are replays under a model fitted to the log, not experiments, and in them nobody "
        "evades a measure or is provoked by it."
    )
    runs = [f"{len(replay.reach):,} of {parts.name}"] if replay else []
    runs += [f"{policies.runs:,} of every {policies.noun.one} for each policy"] if policies else []
    method = Detail(
        "A replay keeps what the log shows, and draws the rest from the fitted spread, such as who "
        f"would have been reached another way. There are {listed(runs)}. A range covers nine "
        "replays in ten, and also the mean result if the crowd was moved only by outside news."
    )
    return [*lines, model, *doubts, method]


def _so_far_in(parts: Parts) -> str:
    """Such as ``After 20 minutes``: the story's age when it is acted on."""
    age = noticed(parts.log, parts.choice.story) - parts.trace.tree.time.iloc[0]
    return f"After {about(age)}"


def _averted(share: float, *others: float) -> str:
    ends = [max(end, 0) for end in (share, *others) if end == end]
    low, high = percent(min(ends)), percent(max(ends))
    return (percent(share) if share > 0 else "none") + f" ({low} to {high})" * (low != high)


def _on_story(parts: Parts, replay: Replay) -> list[str]:
    at, times = noticed(parts.log, parts.choice.story), parts.trace.tree.time
    rows = replay.summary.sort_values("share", ascending=False, kind="stable")
    ends = (1 - rows[end] / replay.observed for end in ("low", "high"))
    first, *others = zip(
        rows.index, map(_averted, rows.share, rows.share_if_crowd_stays, *ends), strict=True
    )
    rest = "; ".join(f"{name}, {share}" for name, share in others)
    return [
        f"{_so_far_in(parts)}, {parts.name} had "
        f"{counted((times < at).sum(), 'user')}. {capital(first[0])} then would have averted "
        f"{first[1]} of its spread; {rest}.",
        Detail(
            f"The moment to act, {dated(at)}, is chosen with hindsight: {parts.name} had just "
            "reached a quarter of its users. Whom to ban is chosen from what was known by then."
        ),
    ]


def _on_log(policies: PolicyComparison) -> list[str]:
    """The policy that averts most and the one that costs least for it, then each of the others."""
    rows = policies.summary.sort_values("share", ascending=False, kind="stable")
    alone = rows.drop(TOGETHER, errors="ignore")
    useful = alone[(alone.share >= 0.01) & (alone.users_touched > 0)]
    best, effects = alone.index[0], {row.Index: _effect(row, policies) for row in rows.itertuples()}
    answer = (
        f"Of {len(alone)} policies, “{best}” would have done most against the spread of "
        f"{policies.aim}: it averts {effects.pop(best)}."
    )
    if len(useful) and (thrifty := (useful.averted / useful.users_touched).idxmax()) != best:
        answer += f" The best for its cost is “{thrifty}”, which averts {effects.pop(thrifty)}."
    order = sorted(effects, key=lambda name: name == TOGETHER)
    return [answer, *(f"“{capital(name)}” would have averted {effects[name]}." for name in order)]


def _effect(row: Any, policies: PolicyComparison) -> str:
    cost = f"touching {percent(row.share_touched)} of users"
    if "true_slowed" in policies.summary:
        cost += (
            f" and slowing {counted(row.true_slowed, *(f'true {n}' for n in policies.noun[:2]))}"
        )
    return f"{_averted(row.share, row.share_if_crowd_stays, row.low, row.high)}, {cost}"
