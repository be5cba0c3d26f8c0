"""Changes of state, and making the changes that users' rules asked for all at once.

While rules run, a user's own changes go to ``drafts`` and changes to others go to ``mail``, so
``cells`` still shows everyone as they stood before. Committing applies the drafts, then the mail
in the order in which it was written.
"""

from typing import Any

import numpy as np

from wellworn.agents.engine.compiling import lean, part
from wellworn.agents.engine.draws import Use, subkey, uniform
from wellworn.agents.engine.stepping.attempts import clock, set_wake, start_sending, wind_up
from wellworn.agents.engine.stepping.links import pair_luck, readiness, relink
from wellworn.agents.engine.stepping.state import (
    ADD_FLOAT,
    ADD_INT,
    ADOPTED_AT,
    FOLLOW,
    IMMUNE,
    LETTER,
    REMOVED,
    SET,
    STATE,
    SUSCEPTIBLE,
)
from wellworn.agents.engine.tally import grid_slot
from wellworn.agents.rules.waiting import (
    NEVER,
    attempts_to_pass,
    first_success,
    hazard,
    holding_time,
)


@part
def set_timer(run: Any, user: int) -> None:
    """Draw when a user's state ends by itself: by the background, recovery or waning immunity."""
    state, spells, wait = run.cells[user], run.spells[user], NEVER
    counter = max(spells - (state != SUSCEPTIBLE), 0) * run.n_users + user
    if 0 <= state < run.memes and run.recovery:
        wait = holding_time(run.run_key, counter, run.recovery)
    elif state == IMMUNE:
        luck = uniform(subkey(run.run_key, Use.IMMUNITY), counter)
        wait = first_success(luck, 1 / run.immunity)
    run.timers[user] = min(run.now + wait, NEVER)
    if state == SUSCEPTIBLE and run.background:
        wait_for_outside(run, user, hazard(uniform(subkey(run.run_key, Use.BACKGROUND), counter)))


@lean
def wait_for_outside(run: Any, user: int, left: float) -> None:
    """Set a user's timer to when the background will have spent the hazard that is ``left``."""
    run.outside_left[user], run.outside_since[user] = left, run.now
    wait = attempts_to_pass(left / hazard(run.background * readiness(run, 0, user)), 0.0)
    run.timers[user] = min(run.now + wait, NEVER)


@lean
def _count(run: Any, user: int, state: int, change: int) -> None:
    if 0 <= state < run.memes:
        run.holders += change
        run.core_holders += change * run.is_core[user]
        run.held[grid_slot(run.now) * run.memes + state] += change
    run.corrected += change * (state >= run.memes)
    run.immune += change * (state == IMMUNE)


@part
def become(run: Any, user: int, state: int, sender: int) -> None:
    """Put a user in a new state. ``sender`` won them over, or is -1."""
    before, now = run.cells[user], run.now
    if before >= 0:
        run.base[user], run.wake[user] = 0.0 if run.sampled[user] else clock(run, user), NEVER
    _count(run, user, before, -1)
    _count(run, user, state, 1)
    run.cells[user] = run.drafts[user] = state
    run.still, run.cursors[user] = 0, 0
    if state == REMOVED:
        run.deadlines[user], run.hindered, run.seen_stale = 0, 1, 1
    if state >= 0:
        run.since[user], run.last_news, run.refusals = now, now, 0
        run.spells[user] += 1
    if 0 <= state < run.memes:
        when = ADOPTED_AT * run.n_users + user
        run.cells[when] = run.drafts[when] = now
        run.new_holders += 1
        if run.first_memes[user] < 0:
            run.order[run.count], run.steps[run.count], run.first_memes[user] = user, now, state
            run.first_senders[user] = sender
            run.count += 1
    elif state >= 0:
        run.corrected_at[user] = now
    set_timer(run, user)
    if state >= 0:
        start_sending(run, user)
    if not run.forgetting and before != SUSCEPTIBLE and state not in (IMMUNE, REMOVED):
        _start_forgetting(run)


@part
def _start_forgetting(run: Any) -> None:
    """A user can adopt again, so the arcs that were given up for good are wound up anew."""
    run.forgetting = 1
    for user in range(run.n_users):
        run.drawn_for[user] = -1
        if run.cells[user] >= 0:
            start_sending(run, user)


@part
def commit(run: Any, after_steps: bool) -> bool:
    """Apply the drafts and the mail. Returns False if new links need more room: call it again.

    ``after_steps`` is whether users' ``step`` wrote them, whose adoptions a nudge can still stop.
    """
    n, mail = run.n_users, run.mail
    for done in range(run.mail_done, run.n_mail):
        letter = LETTER * done
        action, user, row, value = (
            mail[letter],
            mail[letter + 1],
            mail[letter + 2],
            mail[letter + 3],
        )
        if action >= FOLLOW:  # the row is the one whom the user follows
            if not relink(run, row, user, action == FOLLOW):
                run.mail_done = done
                return False
            run.still = 0
            for sender in (row, user):
                if run.cells[sender] >= 0:
                    if run.sampled[sender]:
                        wind_up(run, sender)
                    set_wake(run, sender, True)
        else:
            _deliver(run, action, user, row, value, mail[letter + 4])
    run.n_mail = run.mail_done = 0
    for row in range(ADOPTED_AT + 1, run.n_rows):
        if run.wrote[row]:
            changed = run.wrote[row] = 0
            for cell in range(row * n, row * n + n):
                changed |= run.cells[cell] ^ run.drafts[cell]
                run.cells[cell] = run.drafts[cell]
            run.still &= changed == 0
    if run.wrote[STATE]:
        run.wrote[STATE] = 0
        for user in range(n):
            if run.drafts[user] != run.cells[user]:
                sender, run.pushers[user] = run.pushers[user], -1
                if run.curbed and _is_put_off(run, user, after_steps):
                    run.drafts[user] = run.cells[user]
                    run.still &= run.readiness[user] == 0  # or else their next try may succeed
                else:
                    become(run, user, run.drafts[user], sender)
    return True


@lean
def _is_put_off(run: Any, user: int, after_steps: bool) -> bool:
    """Whether a takedown or a nudge stops an adoption that a rule asked for."""
    if not 0 <= run.drafts[user] < run.memes:
        return False
    return run.down != 0 or (after_steps and pair_luck(run, 0, user, user) >= run.readiness[user])


@lean
def _deliver(run: Any, action: int, user: int, row: int, value: int, writer: int) -> None:
    cell = row * run.n_users + user
    if action == ADD_INT:
        value += run.drafts[cell]
    elif action == ADD_FLOAT:
        total = np.int64(value).view(np.float64) + np.int64(run.drafts[cell]).view(np.float64)
        value = int(np.float64(total).view(np.int64))
    if row != STATE or run.drafts[user] != REMOVED:
        run.drafts[cell], run.wrote[row] = value, 1
        if action == SET and row == STATE and value != run.cells[user]:
            run.pushers[user] = writer


@part
def commit_turn(run: Any, user: int) -> None:
    """Apply one user's turn, outside a cascade: there, each choice sees those before it."""
    for letter in range(-LETTER, LETTER * run.n_mail, LETTER):
        mail = run.mail
        if letter >= 0:
            user = mail[letter + 1]
            _deliver(run, mail[letter], user, mail[letter + 2], mail[letter + 3], -1)
        for row in range(ADOPTED_AT + 1, run.n_rows):
            run.cells[row * run.n_users + user] = run.drafts[row * run.n_users + user]
    run.n_mail = 0


@part
def discard(run: Any) -> None:
    """Drop the drafts and the mail, so that the same turns can be taken again."""
    for cell in range(run.n_rows * run.n_users):
        run.drafts[cell] = run.cells[cell]
    run.n_mail = 0
