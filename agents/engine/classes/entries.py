"""The loops that call a class's translated methods, one for each hook.

Each is made around those methods, so that they are merged into it.
"""

from collections.abc import Callable
from typing import Any

import numba

from wellworn.agents.engine.classes.runtime import (
    TURNS,
    address_of,
    begin_turn,
    hook_key,
    room_for_draws,
)
from wellworn.agents.engine.classes.values import as_user, float_bits, position, truth
from wellworn.agents.engine.draws import subkey, uniform
from wellworn.agents.engine.stepping.changes import commit_turn
from wellworn.agents.engine.stepping.pointers import fetch_early
from wellworn.agents.engine.stepping.state import ACCEPTS, ASK
from wellworn.agents.engine.vector_code import INSTRUCTIONS
from wellworn.agents.rules.asking import reinforcing_by, walking_by

CHOOSING, HEARING = -3, -4  # the branches of a choice's key for users' own random numbers
DRAWS_AHEAD = INSTRUCTIONS == "avx512f"  # elsewhere, the draws that go unused would cost too much
CACHED_LINKS = 2**18  # fewer stay in the processor's cache

merged = numba.njit(
    forceinline=True, boundscheck=True, no_cpython_wrapper=True, no_cfunc_wrapper=True
)


def every_user(method: Any, hook: int, picks: bool, incoming: bool) -> Callable[..., None]:
    """``__init__`` or ``step``, for each user who is not blocked.

    Most turns begin with a draw, and then branch on it. Those draws are made ahead, in vectors.
    If the method ``picks`` at random among links (the ``incoming`` ones, or the others), the link
    that the draw would pick is fetched from memory too.
    """

    def take_turns(run: Any) -> None:
        run.key = hook_key(run.run_key, run.now + run.step_offset, hook)
        run.sender, run.layer, now = -1, 0, run.now
        draws, fetches = room_for_draws(), picks and DRAWS_AHEAD and run.pool_used > CACHED_LINKS
        for first in range(0, run.n_users, TURNS):
            for turn in range(TURNS * DRAWS_AHEAD):
                draws[turn] = uniform(run.key, first + turn << 32)
            stop = min(first + TURNS, run.n_users)
            for user in range(first, stop if fetches else first):
                row = user + run.incoming * incoming
                fetch_early(run.pool, run.starts[row] + int(draws[user - first] * run.sizes[row]))
            for user in range(first, stop):
                if run.deadlines[user] > now:
                    begin_turn(run, user)
                    if DRAWS_AHEAD:
                        run.first_draw, run.has_first_draw = float_bits(draws[user - first]), 1
                    method(run, as_user(user))

    return merged(take_turns)


def every_attempt(accepts: Any) -> Callable[..., None]:
    """``accepts``, for each row of ``asks``. An answer goes in the bit above the coin."""

    def take_turns(run: Any) -> None:
        key = hook_key(run.run_key, run.now + run.step_offset, ACCEPTS)
        run.sender, run.layer = -1, 0
        for row in range(0, ASK * run.n_asks, ASK):
            user, sender, coin = run.asks[row], run.asks[row + 1], run.asks[row + 3] & 1
            if run.drawn_for[sender] >= run.memes:  # a correction needs nobody's consent
                continue
            begin_turn(run, user)
            run.key, run.sender, run.coin = subkey(key, sender), sender, coin
            run.asks[row + 3] = coin | truth(accepts(run, as_user(user), as_user(sender))) << 1

    return merged(take_turns)


def every_interaction(choose_recipient: Any) -> Callable[..., None]:
    """A round of reinforcement."""
    return merged(reinforcing_by(_chooser(choose_recipient)))


def every_hop(choose_recipient: Any, accepts: Any) -> Callable[..., None]:
    """A hashtag's walk."""

    def hears(run: Any, user: int, sender: int, key: int) -> bool:
        begin_turn(run, user)
        run.key, run.sender, run.layer = subkey(key, HEARING), -1, 0
        answer = truth(accepts(run, as_user(user), as_user(sender)))
        commit_turn(run, user)
        return answer

    return merged(walking_by(_chooser(choose_recipient), merged(hears)))


def _chooser(choose_recipient: Any) -> Any:
    def choose(run: Any, layer: Any, sender: int, local_share: float, key: int) -> int:
        begin_turn(run, sender)
        run.key, run.sender, run.pick_key, run.picks = subkey(key, CHOOSING), -1, key, 0
        run.layer, run.local_share = address_of(layer), float_bits(local_share)
        recipient = position(choose_recipient(run, as_user(sender)))
        if recipient == sender:
            raise ValueError
        commit_turn(run, sender)
        return recipient

    return merged(choose)
