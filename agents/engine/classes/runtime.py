"""What a translated class calls in place of ``User``'s own attributes and methods."""

import math
from typing import Any

import numpy as np
from numba import typeof, types
from numba.core import cgutils
from numba.extending import intrinsic

from wellworn.agents.engine.classes.values import (
    address_in,
    as_float,
    as_user,
    equal,
    float_bits,
    position,
)
from wellworn.agents.engine.compiling import inlined, lean, part
from wellworn.agents.engine.draws import Use, subkey, uniform
from wellworn.agents.engine.stepping.attempts import flip
from wellworn.agents.engine.stepping.links import edit_list, is_linked
from wellworn.agents.engine.stepping.state import (
    ADD_FLOAT,
    ADD_INT,
    ADOPTED_AT,
    FOLLOW,
    LETTER,
    REMOVED,
    SET,
    STATE,
    SUSCEPTIBLE,
    UNFOLLOW,
    lender,
)
from wellworn.agents.rules.choosing import choose_recipient
from wellworn.agents.rules.preferences import Ties, new_layer

FAILED, OUT_OF_ROOM = 1, 2  # the values of ``run.fault``
TURNS = 128  # whose first draws are made at once


@lean
def hook_key(run_key: int, step: int, hook: int) -> int:
    """The key of the random numbers that users draw in one hook at one step of the model."""
    return subkey(subkey(run_key, Use.USERS), 4 * step + hook)


@lean
def begin_turn(run: Any, user: int) -> None:
    run.me, run.drawn, run.has_first_draw = user, np.int64(user) << 32, 0
    run.first_letter, run.scratch_used = run.n_mail, 0


@lean
def random(run: Any) -> float:
    run.drawn, run.drew = run.drawn + 1, 1
    if run.has_first_draw:
        run.has_first_draw = 0
        return as_float(run.first_draw)
    return uniform(run.key, run.drawn - 1)


@inlined
def choice(run: Any, among: Any) -> Any:
    if len(among) == 0:
        raise IndexError
    return among[int(random(run) * len(among))]


@inlined
def contains(among: Any, wanted: Any) -> bool:
    for each in among:  # noqa: SIM110 (Numba has no generators)
        if equal(each, wanted):
            return True
    return False


@lean
def finite(result: float) -> float:
    """The result of a function of ``math``, which in Python would raise in place of any other."""
    if not math.isfinite(result):
        raise ValueError
    return result


@lean
def fitting(number: Any) -> Any:
    """A number about to be made whole, which must fit in 64 bits."""
    if not abs(1.0 * number) < 2.0**63:
        raise OverflowError
    return number


@lean
def must(holds: bool) -> bool:
    if not holds:
        raise ValueError
    return holds


@lean
def parameter(run: Any, place: int) -> int:
    return run.parameters[place]


@lean
def model_steps(run: Any) -> int:
    return run.now + run.clock_offset


@lean
def holders(run: Any) -> int:
    return run.holders


@lean
def read(run: Any, row: int, user: Any) -> int:
    """The bits of a field. Only the user whose turn it is sees their own drafts."""
    place = position(user)
    return (run.drafts if place == run.me else run.cells)[row * run.n_users + place]


@lean
def read_fixed(run: Any, row: int, user: Any) -> int:
    """The bits of a field that no rule writes."""
    return run.cells[row * run.n_users + position(user)]


@lean
def write(run: Any, bits: int, row: int, user: Any, action: int) -> None:
    place = position(user)
    if place == run.me:
        run.drafts[row * run.n_users + place], run.wrote[row] = bits, 1
        return
    seen = run.cells[row * run.n_users + place]
    if action == ADD_INT:
        bits -= seen
    elif action == ADD_FLOAT:
        bits = float_bits(as_float(bits) - as_float(seen))
    _post(run, action, place, row, bits)


@lean
def _post(run: Any, action: int, user: int, row: int, value: int) -> None:
    if run.n_mail == run.mail_room:
        run.fault = OUT_OF_ROOM
        raise MemoryError
    letter, mail = LETTER * run.n_mail, run.mail
    mail[letter], mail[letter + 1], mail[letter + 2] = action, user, row
    mail[letter + 3], mail[letter + 4] = value, run.me
    run.n_mail += 1


@lean
def as_optional_user(bits: int) -> Any:
    return as_user(bits) if bits >= 0 else None


@lean
def adopted(run: Any, user: Any) -> bool:
    return bool(np.uint64(read(run, STATE, user)) < np.uint64(run.memes))


@lean
def meme(run: Any, user: Any) -> int | None:
    return read(run, STATE, user) if adopted(run, user) else None


@lean
def adopted_at(run: Any, user: Any) -> int | None:
    if adopted(run, user) and read(run, STATE, user) != read_fixed(run, STATE, user):
        return run.now
    step = read_fixed(run, ADOPTED_AT, user)
    return step if step >= 0 else None


@lean
def _need_cascade(run: Any) -> None:
    if not run.spreading:
        raise ValueError


@lean
def adopt(run: Any, user: Any, meme: int = 0) -> None:
    _need_cascade(run)
    if not 0 <= meme < run.memes:
        raise ValueError
    state, is_blocked = read(run, STATE, user), run.deadlines[position(user)] <= run.now
    if SUSCEPTIBLE <= state < run.memes and state != meme and not is_blocked:
        write(run, meme, STATE, user, SET)


@lean
def forget(run: Any, user: Any) -> None:
    _need_cascade(run)
    if adopted(run, user):
        write(run, SUSCEPTIBLE, STATE, user, SET)


@lean
def set_adopted(run: Any, wanted: bool, user: Any) -> None:
    if not wanted:
        forget(run, user)
    elif not adopted(run, user):
        adopt(run, user, 0)


@lean
def remove(run: Any, user: Any) -> None:
    _need_cascade(run)
    write(run, REMOVED, STATE, user, SET)


@lean
def follow(run: Any, follower: Any, user: Any) -> None:
    if run.spreading < 2 or equal(follower, user):
        raise ValueError
    _post(run, FOLLOW, position(follower), position(user), 0)


@lean
def unfollow(run: Any, follower: Any, user: Any) -> None:
    _need_cascade(run)
    _post(run, UNFOLLOW, position(follower), position(user), 0)


@lean
def linked(run: Any, user: Any, incoming: bool) -> tuple[int, int]:
    """The address and length of a user's open links."""
    row = position(user) + run.incoming * incoming
    if run.hindered:
        return address_in(run.seen, run.seen_starts[row]), run.seen_sizes[row]
    return address_in(run.pool, run.starts[row]), run.sizes[row]


@lean
def relinked(run: Any, user: Any, incoming: bool) -> tuple[int, int]:
    """Like :func:`linked`, with whom the user has followed and unfollowed in this turn."""
    if (
        position(user) == run.me
        and run.n_mail > run.first_letter
        and (incoming or not run.incoming)
    ):
        start, size = run.scratch_used, linked(run, user, True)[1]
        if start + size + run.n_mail - run.first_letter > run.scratch_room:
            run.fault = OUT_OF_ROOM
            raise MemoryError
        size = _own_list(lender(run), run.me, start, run.first_letter, run.n_mail)
        run.scratch_used += size
        return address_in(run.scratch, start), size
    return linked(run, user, incoming)


@part
def _own_list(run: Any, me: int, start: int, first_letter: int, n_mail: int) -> int:
    """Write whom a user follows, after these letters, from ``scratch[start]``; return how many."""
    lists, starts, sizes = (
        (run.seen, run.seen_starts, run.seen_sizes)
        if run.hindered
        else (run.pool, run.starts, run.sizes)
    )
    size = sizes[me + run.incoming]
    for offset in range(size):
        run.scratch[start + offset] = lists[starts[me + run.incoming] + offset]
    for letter in range(LETTER * first_letter, LETTER * n_mail, LETTER):
        if run.mail[letter] >= FOLLOW and run.mail[letter + 1] == me:
            size = edit_list(
                run.scratch, start, size, run.mail[letter + 2], run.mail[letter] == FOLLOW
            )
    return size


@lean
def everyone(run: Any) -> tuple[int, int]:
    return address_in(run.everyone, 0), run.n_users


@lean
def accepts(run: Any, user: Any, sender: Any) -> bool:
    """``User.accepts``: the coin of the attempt at hand, or else a coin of this step."""
    if position(user) == run.me and position(sender) == run.sender:
        return run.coin != 0
    if not run.spreading:
        return True
    ends, run.drew = (position(sender), position(user)), 1
    return is_linked(run, ends[0], ends[1]) and flip(lender(run), ends[0], ends[1], 3)


@lean
def pick(run: Any, user: Any) -> Any:
    """``User.choose_recipient``. Asked again, it draws afresh."""
    if not run.layer:
        raise ValueError
    key = subkey(run.pick_key, run.picks) if run.picks else run.pick_key
    run.picks += 1
    return as_user(
        choose_recipient(_layer_at(run.layer), position(user), as_float(run.local_share), key)
    )


@intrinsic
def address_of(typing: Any, value: Any) -> Any:
    """The address of a copy of ``value``, good until the calling function returns."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        copy = cgutils.alloca_once_value(builder, arguments[0])
        return builder.ptrtoint(copy, cgutils.intp_t)

    return types.int64(value), build


@intrinsic
def room_for_draws(typing: Any) -> Any:
    """``TURNS`` floats, good until the calling function returns."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return cgutils.alloca_once(builder, context.get_value_type(types.float64), TURNS)

    return types.CPointer(types.float64)(), build


def layer_type() -> Any:
    """Numba's type of a ``Layer``."""
    ties = Ties(np.zeros(3, np.int64), np.zeros(0, np.int32), np.zeros(0))
    return typeof(new_layer(ties, 0, 1.0, 0.0))


@intrinsic
def _layer_at(typing: Any, address: Any) -> Any:
    kind = layer_type()

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = context.get_value_type(kind).as_pointer()
        return builder.load(builder.inttoptr(arguments[0], pointer))

    return kind(types.int64), build
