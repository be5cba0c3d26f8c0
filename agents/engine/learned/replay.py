"""Replaying logged stories under interventions: first arrivals among causes and open offers.

Each logged adoption has a *cause*, an offer that comes at the same delay after its sender's
adoption, whenever that now is. Until a cause fails the run is the log, and nothing need be drawn.
"""

from typing import NamedTuple

import numpy as np

from wellworn.agents.engine.compiling import lean, part
from wellworn.agents.engine.draws import subkey, uniform
from wellworn.agents.engine.learned.hearing import NOBODY
from wellworn.agents.engine.learned.offers import Voices
from wellworn.agents.engine.learned.replay_offers import (
    EVERY_WAY,
    NO_CROWD,
    NOT_LOGGED,
    ONLY_CROWD,
    kept_share,
    moment_of,
    set_tails,
    speak,
)
from wellworn.agents.engine.learned.replay_state import (
    FRESH,
    IS_FULL,
    PENDING,
    Batch,
    Room,
    Take,
    comes_first,
    enter,
    leave,
    most_adopters,
    new_room,
    pop,
    push,
    take_of,
)
from wellworn.agents.engine.learned.replay_timetable import (
    Timetable,
    begin,
    count_strikes,
    notice,
)
from wellworn.agents.engine.learned.restraints import Restraints, factor_left, is_blocked
from wellworn.agents.rules.audiences import busy_time, tick_at
from wellworn.agents.rules.waiting import NEVER

CAUSES, SPEAKERS, CROWD, OUTSIDE = range(4)  # the branches of a take's key


class Outcome(NamedTuple):
    """What the runs of a batch came to."""

    curves: np.ndarray  # by story, run and mark: the adopters by the end of that tick
    exposed: np.ndarray  # by story and run: logged adopters whose chain of causes an act meets
    began: np.ndarray  # by story, run and act: its first tick, or NEVER
    kept: np.ndarray  # by row: in how many runs they adopt


def replay_batch(
    voices: Voices,
    batch: Batch,
    timetable: Timetable,
    crowd_stays: bool,
    marks: np.ndarray,
    traced: int,
) -> Outcome:
    """Make every run of every story. ``exposed`` is counted in the first ``traced`` runs.

    If the ``crowd_stays``, what the crowd offered is news from outside, whatever becomes of it.
    """
    (n_stories, runs), n_acts = batch.keys.shape, len(timetable.anchors)
    outcome = Outcome(
        np.empty((n_stories, runs, len(marks)), np.int32),
        np.empty((n_stories, min(traced, runs)), np.int32),
        np.empty((n_stories, runs, n_acts), np.int64),
        np.zeros(len(batch.ticks), np.int32),
    )
    room, story, run, counted = new_room(voices, batch), 0, 0, 0
    while story < n_stories:
        story, run, counted = _replay_until_full(
            voices, batch, timetable, crowd_stays, marks, room, outcome, story, run, counted
        )
        if story < n_stories:  # draws are keyed, so the run that had no room is made again
            room = new_room(voices, batch, 8 * len(room.offers))
    return outcome


@part
def _replay_until_full(
    voices: Voices,
    batch: Batch,
    timetable: Timetable,
    crowd_stays: bool,
    marks: np.ndarray,
    room: Room,
    outcome: Outcome,
    first_story: int,
    first_run: int,
    counted: int,
) -> tuple[int, int, int]:
    for story in range(first_story, len(batch.keys)):
        take = take_of(batch, story, 0)
        enter(voices, take, room)
        counted = count_strikes(timetable, take.ticks[0], counted)
        for run in range(first_run if story == first_story else 0, len(batch.run_keys)):
            take, size = take_of(batch, story, run), len(take.ticks)
            count = _replay(voices, take, timetable, crowd_stays, room)
            if room.counts[IS_FULL]:
                return story, run, counted
            if run < outcome.exposed.shape[1]:
                outcome.exposed[story, run] = _exposed(take, timetable.restraints, room)
            for act in range(len(timetable.anchors)):
                outcome.began[story, run, act] = timetable.restraints.acts[act].start
            rank = logged = 0
            for mark in range(len(marks)):  # others may make up for what is stopped, but no more
                rank = _count_by(room.curve, rank, count, marks[mark])
                logged = _count_by(take.ticks, logged, size, marks[mark])
                outcome.curves[story, run, mark] = min(rank, logged)
            for target in room.adopters[:count]:
                if target < size:
                    outcome.kept[batch.bounds[story] + target] += 1
                    room.when[target] = NEVER
                elif target != FRESH:
                    room.targets[target - size] = -1
        leave(take, room)
    return len(batch.keys), 0, counted


@lean
def _count_by(ticks: np.ndarray, least: int, most: int, tick: int) -> int:
    """How many of the first ``most`` of ``ticks`` are no later than ``tick``."""
    while least < most and ticks[least] <= tick:
        least += 1
    return least


@part
def _replay(voices: Voices, take: Take, timetable: Timetable, crowd_stays: bool, room: Room) -> int:
    """Make one run, and return its number of adopters.

    Causes that come when they did in the log are read from it in order; the rest wait on the heap.
    """
    restraints, size, causes = timetable.restraints, len(take.ticks), subkey(take.key, CAUSES)
    horizon, row, count, differs = begin(timetable, take.ticks[0]), 0, 0, False
    room.counts[PENDING] = 0
    while count < most_adopters(size) and not room.counts[IS_FULL]:
        is_pending = room.counts[PENDING] > 0
        if row < size and not (is_pending and comes_first(room.offers, 0, take.ticks[row], row)):
            tick, target, row = take.ticks[row], row, row + 1
            if tick > horizon:
                break
            cause, key = _cause(take, target, crowd_stays), subkey(causes, target)
            if room.when[target] < NEVER or (cause >= 0 and room.when[cause] != take.ticks[cause]):
                continue
            left = _left_of_cause(take, restraints, target, cause)
            if (
                cause >= 0
                and room.ranks[cause] > cause + 1
                and _has_rate(take, target, crowd_stays)
            ):
                left *= kept_share(take, room, target, 0.0)
            if left < 1 and uniform(key, 0) >= left:
                if not differs:
                    _open_offers(voices, take, restraints, crowd_stays, room, tick)
                differs = True
                continue
        elif is_pending:
            tick, target, sender, key = pop(room)
            if tick > horizon:
                break
            if target < size:
                user = take.people[target]
                is_taken = room.when[target] < NEVER
            else:
                user = restraints.n_users if target == FRESH else target - size
                is_taken = target != FRESH and room.targets[user] == -2
            person = ~(key & 2**61 - 1) if target == FRESH else user
            if is_taken or uniform(key, 0) >= factor_left(
                restraints, take.run_key, sender, user, person, tick
            ):
                continue
        else:
            break
        room.curve[count], room.adopters[count], count = tick, target, count + 1
        horizon = notice(timetable, room.curve, count, horizon)
        if target < size:
            room.when[target], room.ranks[target] = tick, count
        elif target != FRESH:
            room.targets[target - size] = -2
        if differs:
            _pass_on(voices, take, restraints, crowd_stays, room, target, tick, count, key)
    return count


@lean
def _cause(take: Take, row: int, crowd_stays: bool) -> int:
    """The row on which an adoption depends, or ``NOBODY``."""
    if crowd_stays and take.parents[row] == NOBODY and 0 <= take.causes[row] < take.strands.n_crowd:
        return NOBODY
    return np.int64(take.senders[row])  # type: ignore[return-value]


@lean
def _has_rate(take: Take, row: int, crowd_stays: bool) -> bool:
    """Whether a cause has a rate under the spread, which may differ in this run."""
    return take.causes[row] >= (take.strands.n_crowd if crowd_stays else 0)


@lean
def _left_of_cause(take: Take, restraints: Restraints, row: int, cause: int) -> float:
    """The chance that the acts let a cause through at its logged time. First posts are seeds."""
    user, tick = take.people[row], take.ticks[row]
    if cause == NOBODY and tick == take.ticks[0]:
        return 0.0 if is_blocked(restraints, user, tick, np.bool_(False)) else 1.0
    sender = restraints.n_users + 1 if cause == NOBODY else take.people[cause]
    return factor_left(restraints, take.run_key, sender, user, user, tick)


@part
def _open_offers(
    voices: Voices, take: Take, restraints: Restraints, crowd_stays: bool, room: Room, now: int
) -> None:
    """The run leaves the log in tick ``now``: draw what all who have spoken offer from then on."""
    set_tails(voices, take, room)
    size, outside = len(take.ticks), restraints.n_users + 1
    room.children[:size] = -1
    for row in range(size):
        cause = _cause(take, row, crowd_stays)
        if cause != NOBODY:
            room.siblings[row], room.children[cause] = room.children[cause], row
    for branch in range(SPEAKERS, OUTSIDE + 1):  # one loop, as each call of speak is a copy of it
        count, key = 1 if branch == OUTSIDE else size, subkey(take.key, branch)
        for row in range(count if crowd_stays or branch != CROWD else 0):
            speaker, sender, ways = np.int64(take.users[row]), outside, ONLY_CROWD
            if branch == OUTSIDE:
                speaker, ways = voices.n_users + 1, EVERY_WAY  # type: ignore[assignment]
            elif branch == SPEAKERS:
                if room.when[row] == NEVER:
                    break
                sender, ways = take.people[row], NO_CROWD if crowd_stays else EVERY_WAY
            tick, own = take.ticks[row], subkey(key, row)
            speak(voices, take, room, speaker, row, tick, row + 1, now, ways, sender, own)


@lean
def _pass_on(
    voices: Voices,
    take: Take,
    restraints: Restraints,
    crowd_stays: bool,
    room: Room,
    target: int,
    tick: int,
    rank: int,
    key: int,
) -> None:
    """Push an adopter's open offers and, if they adopt at another time, the causes they gave."""
    size, row = len(take.ticks), np.int64(NOT_LOGGED)
    if target < size:
        row, speaker, sender = target, take.users[target], take.people[target]  # type: ignore[assignment]
    elif target == FRESH:
        speaker, sender = voices.n_users, restraints.n_users
    else:
        speaker = sender = target - size
    own = subkey(key, 0) if target == FRESH else subkey(subkey(take.key, SPEAKERS), target)
    ways = NO_CROWD if crowd_stays else EVERY_WAY
    speak(voices, take, room, np.int64(speaker), row, tick, rank, tick, ways, sender, own)
    if row == NOT_LOGGED or tick == take.ticks[row]:
        return
    shift, child = busy_time(voices.clock, float(tick + 1)) - room.closes[row], room.children[row]
    while child >= 0:
        time, cause = moment_of(take, room, child) + shift, subkey(subkey(take.key, CAUSES), child)
        due = tick if take.ticks[child] == take.ticks[row] else tick_at(voices.clock, time)
        share = 1.0
        if _has_rate(take, child, crowd_stays):
            share = kept_share(take, room, child, time) * (due - tick <= voices.attempts)
        if due <= take.end and uniform(cause, 1) < share:
            push(room, max(due, tick), child, sender, cause)
        child = room.siblings[child]


@part
def _exposed(take: Take, restraints: Restraints, room: Room) -> int:
    """How many logged adopters the acts meet at their own adoption, or up its chain of causes."""
    is_exposed, count = room.ranks, 0  # the run is over, so its ranks are free
    for row, cause in enumerate(take.senders):
        is_met = cause != NOBODY and is_exposed[cause] > 0
        is_exposed[row] = is_met or _left_of_cause(take, restraints, row, np.int64(cause)) < 1
        count += is_exposed[row]
    return count
