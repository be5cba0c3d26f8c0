"""The offers that a log leaves open.

A speaker's offers are a Poisson process in the busy time since they adopted. The log *reveals* a
part of it: nothing reached a user before their adoption, but its cause. So a replay draws offers as
a simulation would, and drops each that falls in the revealed part, unless it is owed to a higher
rate than the speaker had in the log. The cause itself is kept unless that rate is lower. Both
together are a process at the new rate, so a replay of a simulated story is a simulated story.
"""

import numpy as np

from wellworn.agents.engine.compiling import lean, part
from wellworn.agents.engine.draws import subkey, uniform
from wellworn.agents.engine.learned.offers import (
    Pace,
    Voices,
    epoch_at,
    next_offer,
    pick_receiver,
    set_pace,
)
from wellworn.agents.engine.learned.replay_state import FRESH, Room, Take, push
from wellworn.agents.rules.audiences import busy_time, faded_time, tick_at
from wellworn.agents.rules.waiting import NEVER, hazard

EVERY_WAY, NO_CROWD, ONLY_CROWD = range(3)
NOT_LOGGED = -1
SPARE = 1000  # offers for each of a strand's members and the story's rows; more reach nobody new


@part
def set_tails(voices: Voices, take: Take, room: Room) -> None:
    """Work out the run's pace, before anyone speaks."""
    pace, stop = room.pace, busy_time(voices.clock, float(take.end + 1))
    set_pace(voices, take.ticks[0], take.appeals, pace)
    room.tails[:, -1], room.is_bounded[:] = 0.0, False
    for epoch in range(len(pace.ends) - 1, -1, -1):
        length = min(pace.ends[epoch], stop) - (pace.ends[epoch - 1] if epoch else room.opens[0])
        for index, fade in enumerate(take.strands.fades):
            worth = faded_time(fade, length) if length > 0 else 0.0
            later = (1 - fade * worth) * room.tails[index, epoch + 1]
            room.tails[index, epoch] = pace.appeals[epoch] * worth + later


@lean
def _most_worth(take: Take, room: Room, term: int, epoch: int) -> float:
    """The most that a speaker's attention is worth if it starts in an epoch: at one of its ends."""
    fade = take.strands.fade_of[term]
    return max(room.tails[fade, epoch], room.tails[fade, epoch + 1])


@lean
def _set_bounds(take: Take, room: Room, epoch: int) -> None:
    starts, room.is_bounded[epoch] = take.strands.starts, True
    for strand in range(len(starts) - 1):
        bound = 0.0
        for term in range(starts[strand], starts[strand + 1]):
            bound += take.weights[term] * _most_worth(take, room, term, epoch)
        room.bounds[epoch, strand] = bound


@lean
def discount(take: Take, room: Room, rank: int, strand: int) -> float:
    """What the adopter of this rank counts for in a strand."""
    exponent = take.strands.exponents[strand]
    if rank <= len(room.discounts):
        return room.discounts[rank - 1, exponent]
    return float(rank) ** -take.strands.crowding[exponent]


@lean
def moment_of(take: Take, room: Room, row: int) -> float:
    """The busy time, within its tick, at which this run takes a logged adoption to have come."""
    return room.opens[row] + uniform(take.key, row) * (room.closes[row] - room.opens[row])


@lean
def _appeal_at(pace: Pace, time: float) -> float:
    return pace.appeals[epoch_at(pace, time, 0)]


@lean
def speak(
    voices: Voices,
    take: Take,
    room: Room,
    speaker: int,
    row: int,
    adopted: int,
    rank: int,
    soonest: int,
    ways: int,
    sender: int,
    key: int,
) -> None:
    """Push a speaker's open offers from the tick ``soonest`` on, under the name of ``sender``.

    ``row`` is theirs in the log, or ``NOT_LOGGED``. The outside has the first row's tick and rank.
    Offers are drawn at a bound on their number, and their receivers first: that rules most out,
    and the few past the true number are dropped when their time is worked out.
    """
    clock, pace, strands, n = voices.clock, room.pace, take.strands, voices.n_users
    attempts = voices.attempts if speaker <= n else take.end - adopted
    first, last = max(adopted + 1, soonest), min(adopted + attempts, take.end)
    if first > last:
        return
    is_logged = row != NOT_LOGGED
    on_time = is_logged and adopted == take.ticks[row]
    begins = room.closes[row] if on_time else busy_time(clock, float(adopted + 1))
    epoch, wait, made = epoch_at(pace, begins, 0), hazard(uniform(key, 0)), 0
    if not room.is_bounded[epoch]:
        _set_bounds(take, room, epoch)
    for strand in range(
        strands.n_crowd if ways == NO_CROWD else 0,
        strands.n_crowd if ways == ONLY_CROWD else len(strands.kinds),
    ):
        kind, rate = strands.kinds[strand], discount(take, room, rank, strand)
        heard = speaker * voices.n_kinds + kind
        mass = voices.rows.totals[heard] * rate * room.bounds[epoch, strand]
        if wait >= mass:
            wait -= mass
            continue
        logged_rate = discount(take, room, row + 1, strand) if is_logged else 0.0
        most = made + SPARE * (voices.sizes[heard] + len(take.ticks))
        while wait < mass and made < most:
            made += 1
            own, share = subkey(key, made), wait / mass
            wait += hazard(uniform(key, made))
            user = pick_receiver(voices, speaker, kind, uniform(own, 1), uniform(own, 2))
            target, level = np.int64(room.targets[user]), uniform(own, 3) * rate
            if target == -2 or (target >= 0 and room.when[target] < NEVER):
                continue
            if target < 0 and on_time and level < logged_rate:
                continue
            stop = busy_time(clock, float(last + 1))
            time = _time_of(take, room, strand, share, begins, epoch, stop)
            if time >= stop:
                continue
            if is_logged:
                logged = time - (begins - room.closes[row])
                revealed = busy_time(clock, float(min(take.ticks[row] + attempts, take.end) + 1))
                if logged < revealed and (target < 0 or logged < moment_of(take, room, target)):
                    if not on_time:
                        level *= _appeal_at(pace, time) / _appeal_at(pace, logged)
                    if level < logged_rate:
                        continue
            due = min(max(tick_at(clock, time), adopted + 1), last)
            if target < 0:
                target = FRESH if user == n else len(take.ticks) + user  # type: ignore[assignment]
            if due >= first:
                push(room, due, target, sender, own)
        wait = wait - mass if wait >= mass else hazard(uniform(key, ~made))


@lean
def _time_of(
    take: Take, room: Room, strand: int, share: float, begins: float, epoch: int, stop: float
) -> float:
    """The busy time of the offer at some ``share`` of a strand's bound; infinite if it is none."""
    strands, left = take.strands, share * room.bounds[epoch, strand]
    for term in range(strands.starts[strand], strands.starts[strand + 1]):
        worth = _most_worth(take, room, term, epoch)
        mass = take.weights[term] * worth
        if left < mass:
            fade, luck = strands.fades[strands.fade_of[term]], -np.expm1(-left / mass)
            return next_offer(room.pace, luck, 1 / worth, fade, begins, epoch, stop)[0]
        left -= mass
    return np.inf


@lean
def kept_share(take: Take, room: Room, row: int, time: float) -> float:
    """The rate at which a logged cause is offered at ``time`` in this run, over that in the log."""
    sender, strand = np.int64(take.senders[row]), np.int64(take.causes[row])
    share = discount(take, room, room.ranks[sender], strand)
    share /= discount(take, room, sender + 1, strand)
    if room.when[sender] != take.ticks[sender]:
        share *= _appeal_at(room.pace, time) / _appeal_at(room.pace, moment_of(take, room, row))
    return share
