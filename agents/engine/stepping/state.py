"""The state of a stepped run, shared by Python, the kernel and users' compiled classes.

It is one table of numbers and of the addresses of arrays. Compiled code is handed the table's own
address, so a class compiles without the kernel, and a call from Python costs a microsecond. There,
``run.now`` is a number and ``run.wake`` a pointer, whose indices nothing checks.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)

from wellworn.agents.engine.code_cache import checksum_with_imports

# The first rows of ``cells``, which has a row for each attribute and a column for each user.
STATE, ADOPTED_AT = 0, 1
# A state is the kind of thing held (a meme or a correction), or else one of these.
SUSCEPTIBLE, IMMUNE, REMOVED = -1, -2, -3
# How ``accepts`` is asked: never, about attempts whose link transmits, or about every attempt.
NOT_ASKED, IF_HEARD, ALWAYS = 0, 1, 2
# The hooks. Each has random numbers of its own.
INIT, ACCEPTS, STEP, CHOOSE = range(4)
WINDOW = (
    32  # values that are searched at once; ``due``, ``wake`` and ``timers`` end in this padding
)
ASK = 4  # numbers in a row of ``asks``: receiver, sender, arc or -1, and the coin + 2 × the answer
LETTER = 5  # in a row of ``mail``: what to do, to whom, a row or another user, a value, the writer
SET, ADD_INT, ADD_FLOAT, FOLLOW, UNFOLLOW = range(5)

_ARRAY, _SETTING, _VARIABLE = "array", "setting", "variable"  # only variables change in a call
_DECLARED = [
    # The users: their attributes, their own changes to them, and their changes to others.
    (_ARRAY, "i8", "cells drafts mail pushers parameters degrees ids labels classes community"),
    (_ARRAY, "i4", "everyone"),
    (_ARRAY, "u1", "wrote is_core"),
    (_SETTING, "i8", "n_users n_rows mail_room"),
    # Their rules: the hooks' addresses, or 0 for Python; whether there is a ``step``, whether it
    # can come to rest, and whether they look at links. ``spreading`` is 2 if links can be added.
    (_SETTING, "i8", "accepts_hook step_hook asking stepping settles looks spreading"),
    # What to add to ``now`` for the key of users' draws, and for the model's own step.
    (_SETTING, "i8", "run_key step_offset clock_offset"),
    # The cascade, and its network: see ``Plan``. ``factors`` are what interventions leave of arcs.
    (_SETTING, "i8", "n_arcs attempts exposures memes switching endless has_shares has_factors"),
    (_SETTING, "f8", "chance fade background recovery immunity"),
    (_ARRAY, "i8", "indptr deadlines"),
    (_ARRAY, "i4", "receivers"),
    (_ARRAY, "u4", "shares"),
    (_ARRAY, "f8", "chances factors"),
    # If ``curbed``, ``readiness`` is what they leave of each user's chances of adopting a meme, and
    # while the story is ``down`` nobody does. See ``rescaling.py`` for the rest.
    (_SETTING, "i8", "curbed down"),
    (_ARRAY, "f8", "readiness new_readiness new_factors outside_left"),
    (_ARRAY, "i8", "outside_since"),
    # The links as they stand and as rules see them, and the chances of new ones: see ``links.py``.
    (_ARRAY, "i8", "starts sizes rooms seen_starts seen_sizes"),
    (_ARRAY, "i4", "pool seen slot_arcs scratch"),
    (_ARRAY, "u1", "rewired rule_users rule_classes"),
    (_ARRAY, "f8", "by_class sending receiving rule_factors"),
    (_SETTING, "i8", "incoming n_rules pool_room seen_room scratch_room"),
    # Holders: when they adopted, how often, when that ends, and their clocks: see ``attempts.py``.
    (_ARRAY, "i8", "since spells timers wake keys cursors heard hits"),
    (_ARRAY, "i4", "drawn_for due_users fired asks"),
    (_ARRAY, "u1", "sampled"),
    (_ARRAY, "f8", "due soonest base top_chances hit_rates no_hits"),
    # This step's offers, and the record of first adoptions and of each meme's holders.
    (_ARRAY, "i8", "offers offer_arcs offer_senders"),
    (_ARRAY, "i4", "offered"),
    (_ARRAY, "u4", "order"),
    (_ARRAY, "i8", "steps first_senders first_memes corrected_at held"),
    # Where the run stands. It is ``still`` if users' steps have come to rest, ``forgetting`` once
    # anyone could adopt again, ``hindered`` once a link is shut, ``thinned`` if only at times.
    (_VARIABLE, "i8", "now stage taken still forgetting hindered thinned seen_stale"),
    (_VARIABLE, "i8", "count holders core_holders new_holders corrected immune"),
    (_VARIABLE, "i8", "last_news refusals witness n_asks n_offered n_mail mail_done pool_used"),
    (_VARIABLE, "i8", "watch"),  # the count of adopters at which to stop for a trigger, or 0
    # The turn that is being taken.
    (_VARIABLE, "i8", "me sender coin key drawn drew first_letter scratch_used fault"),
    (_VARIABLE, "i8", "layer local_share picks pick_key first_draw has_first_draw"),
]
_ALL = [(name, dtype, role) for role, dtype, names in _DECLARED for name in names.split()]
_SLOTS = {name: (place, dtype, role) for place, (name, dtype, role) in enumerate(_ALL)}
_FIRST_VARIABLE = _SLOTS["now"][0]


class State:
    """The Python side: assign an array or a number to a slot, and pass on the ``address``."""

    _table: np.ndarray
    address: int

    def __init__(self) -> None:
        self.__setstate__({"_table": np.zeros(len(_SLOTS), np.int64)})

    def __setattr__(self, name: str, value: Any) -> None:
        place, dtype, role = _SLOTS[name]
        if role == _ARRAY:
            value = self.__dict__[name] = np.ascontiguousarray(value, dtype)
            self._table[place] = value.__array_interface__["data"][0]
        else:
            (self._table if dtype == "i8" else self._table.view(dtype))[place] = value

    if TYPE_CHECKING:  # the numbers are properties, made below

        def __getattr__(self, name: str) -> Any: ...

    def update(self, **values: Any) -> None:
        """Assign several slots."""
        for name, value in values.items():
            setattr(self, name, value)

    def reserve(self, **lengths: int) -> None:
        """Make arrays of these lengths, with nothing in them yet."""
        self.update(**{name: np.empty(size, _SLOTS[name][1]) for name, size in lengths.items()})

    def fill(self, name: str, value: float, length: int) -> None:
        """Set an array to one value throughout, making it if need be."""
        if len(self.__dict__.get(name, ())) != length or name not in self.__dict__:
            self.reserve(**{name: length})
        self.__dict__[name].fill(value)

    def clear_variables(self) -> None:
        """Set every variable to 0, as at the start of a run."""
        self._table[_FIRST_VARIABLE:] = 0

    def __setstate__(self, state: dict[str, Any]) -> None:
        table = state["_table"].copy()
        self.__dict__.update(_table=table, address=table.ctypes.data)
        self.update(**{name: value for name, value in state.items() if name in _SLOTS})


for _name, (_place, _dtype, _role) in _SLOTS.items():
    if _role != _ARRAY and _dtype == "i8":
        setattr(State, _name, property(lambda self, place=_place: self._table.item(place)))  # type: ignore[misc]


class _StateType(types.Type):
    def __init__(self) -> None:
        # Named for this file, so that no code is loaded that was cached for another layout.
        super().__init__(f"SteppedRun{checksum_with_imports(__file__)[:8]}")


@register_model(_StateType)
class _Addresses(models.StructModel):
    def __init__(self, manager: Any, kind: _StateType) -> None:
        words = types.CPointer(types.int64)
        super().__init__(manager, kind, [("table", words), ("variables", words)])


_STATE, _WORD = _StateType(), ir.IntType(64)
_NUMBERS = {"i8": types.int64, "i4": types.int32, "u4": types.uint32, "u1": types.uint8}


def _type_of(name: str) -> Any:
    _, dtype, role = _SLOTS[name]
    number = _NUMBERS.get(dtype, types.float64)
    return types.CPointer(number) if role == _ARRAY else number


@infer_getattr
class _Slots(AttributeTemplate):
    key = _StateType

    def generic_resolve(self, state: Any, name: str) -> Any:
        return _type_of(name) if name in _SLOTS else None


def _slot(context: Any, builder: Any, state: Any, name: str) -> Any:
    is_variable = int(_SLOTS[name][2] == _VARIABLE)
    place = _SLOTS[name][0] - is_variable * _FIRST_VARIABLE
    word = builder.gep(builder.extract_value(state, is_variable), [_WORD(place)])
    return builder.bitcast(word, context.get_value_type(_type_of(name)).as_pointer())


@lower_getattr_generic(_StateType)
def _load(context: Any, builder: Any, kind: Any, state: Any, name: str) -> Any:
    value = builder.load(_slot(context, builder, state, name), align=1)  # which LLVM can prove
    if _SLOTS[name][2] != _VARIABLE:  # so that it is read once, outside any loop
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


@lower_setattr_generic(_StateType)
def _store(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    assert _SLOTS[name][2] == _VARIABLE, name
    value = context.cast(builder, arguments[1], signature.args[1], types.int64)
    builder.store(value, _slot(context, builder, arguments[0], name))


@intrinsic
def attach(typing: Any, address: Any) -> Any:
    """The state at ``State.address``."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        table = builder.inttoptr(arguments[0], _WORD.as_pointer())
        # Then a setting can be read before a loop, even if the loop needs it only at times.
        size = builder.module.add_metadata([_WORD(8 * len(_SLOTS))])
        table.set_metadata("dereferenceable", size)
        return _shared(builder, table)

    return _STATE(types.int64), build


def _shared(builder: Any, table: Any) -> Any:
    return cgutils.pack_struct(builder, [table, builder.gep(table, [_WORD(_FIRST_VARIABLE)])])


def _copy_variables(builder: Any, source: Any, target: Any) -> None:
    source, target = (builder.extract_value(state, 1) for state in (source, target))
    for place in map(_WORD, range(len(_SLOTS) - _FIRST_VARIABLE)):
        builder.store(builder.load(builder.gep(source, [place])), builder.gep(target, [place]))


@intrinsic
def borrowed(typing: Any, run: Any) -> Any:
    """``run`` with a copy of its variables, until the caller returns or calls :func:`give_back`.

    No array can overlap the copy, so LLVM keeps it in registers, unless a ``part`` is given it.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        room = cgutils.alloca_once(builder, _WORD, len(_SLOTS) - _FIRST_VARIABLE)
        own = builder.insert_value(arguments[0], room, 1)
        _copy_variables(builder, arguments[0], own)
        return own

    return _STATE(_STATE), build


@intrinsic
def lender(typing: Any, run: Any) -> Any:
    """The state that ``run`` was borrowed from, with the variables as they were then."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _shared(builder, builder.extract_value(arguments[0], 0))

    return _STATE(_STATE), build


@intrinsic
def give_back(typing: Any, run: Any) -> Any:
    """Write a borrowed state's variables to the table."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        shared = _shared(builder, builder.extract_value(arguments[0], 0))
        _copy_variables(builder, arguments[0], shared)

    return types.void(_STATE), build
