"""The users as Mesa agents: what they read, where their changes go, and their turns in Python."""

import bisect
import copy
from contextlib import suppress
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import mesa
import numpy as np

from wellworn.agents.engine.classes.variates import KeyedRandom
from wellworn.agents.engine.stepping import steps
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
)
from wellworn.agents.user import User
from wellworn.environments.errors import InputError, whole
from wellworn.environments.model.fields import BUILT_IN

if TYPE_CHECKING:
    from wellworn.environments.model.society import Society

LISTS = ("neighbours", "following")
_POSITION = attrgetter("position")
PLAIN_TYPES = {"bool": bool, "int": int, "float": float}


class Roster:
    """Keeps each agent's attributes equal to the society's arrays.

    In a user's turn, their own changes go to the drafts and to their attributes, which ``undo``
    restores before anyone else looks. Changes to others wait in ``mail``. Between turns, a change
    takes hold at once.

    Attributes:
        current: The user whose turn it is, and ``sender`` and ``coin`` the attempt put to them.
        drafts: By field, its row of the drafts, during turns.
        letters: By field, the position of another user and a value for them, and so on in turn.
    """

    def __init__(self, society: "Society") -> None:
        self.society, self.model, self.run = society, society.model, society.run
        self.users: list[User] = []
        self.current: User | None = None
        self.sender: User | None = None
        self.coin, self.in_turns = False, False
        self.undo: dict[str, Any] = {}
        self.mail: list[tuple[int, int, int, int, int]] = []
        self.letters: dict[str, list[Any]] = {name: [] for name in society.columns}
        self.drafts: dict[str, Any] = {}
        self.plain_types = {
            name: PLAIN_TYPES.get(each.kind) for name, each in society.columns.items()
        }
        self.random = KeyedRandom(society.model.random)
        self._listed: list[User] = []  # those who keep a list of their links

    def fill(self) -> None:
        """Make the agents. Other Mesa agents' ids then start above theirs."""
        society, model = self.society, self.model
        classes, ids = society.population.classes, society.network.ids
        self.users += (object.__new__(classes[kind]) for kind in self.run.classes.tolist())
        counter = model.agent_id_counter
        for position, (user, own_id) in enumerate(zip(self.users, ids.tolist(), strict=True)):
            mesa.Agent.__init__(user, model)
            user.__dict__.update(
                unique_id=own_id, position=position, _roster=self, random=self.random
            )
        model.agent_id_counter = counter
        for name, column in society.columns.items():
            if column.kind == "object":
                self._fill_objects(name)
        self.shown = ~self.run.cells
        self.refresh()

    def _fill_objects(self, name: str) -> None:
        firsts = {
            cls: self.society.first_values(name, cls) for cls in self.society.population.classes
        }
        for user in self.users:
            default, given = firsts[type(user)]
            user.__dict__[name] = (
                given[user.position] if user.position in given.index else copy.deepcopy(default)
            )

    def refresh(self) -> None:
        """Copy what has changed in the arrays to the agents."""
        cells, users, society = self.run.cells, self.users, self.society
        changed = cells != self.shown
        for name, (row, kind, _) in society.columns.items():
            if kind != "object" and len(places := np.flatnonzero(changed[row])):
                values = society.bits.values(kind, cells[row, places]).tolist()
                if kind == "user":
                    values = [users[value] if value >= 0 else None for value in values]
                for place, value in zip(places.tolist(), values, strict=True):
                    users[place].__dict__[name] = value
        places = np.flatnonzero(changed[STATE] | changed[ADOPTED_AT])
        self._show_states(places.tolist(), *cells[: ADOPTED_AT + 1, places].tolist())
        np.copyto(self.shown, cells)

    def _show_states(self, places: list[int], states: list[int], steps: list[int]) -> None:
        users, memes = self.users, self.run.memes
        for place, state, step in zip(places, states, steps, strict=True):
            own, holds = users[place].__dict__, 0 <= state < memes
            own["adopted"], own["meme"] = holds, state if holds else None
            own["adopted_at"] = step if step >= 0 else None
            if state == REMOVED:
                mesa.Agent.remove(users[place])
                self.forget_lists()

    def linked(self, user: User, incoming: bool) -> list[User]:
        """A user's ``neighbours``, or those whom they follow."""
        run, users = self.run, self.users
        filtered = self.in_turns and run.hindered and run.looks
        pool, starts, sizes = (
            (run.seen, run.seen_starts, run.seen_sizes)
            if filtered
            else (run.pool, run.starts, run.sizes)
        )
        row = user.position + run.incoming * incoming
        places = pool[starts[row] : starts[row] + sizes[row]]
        if run.hindered and not filtered:
            places = places[run.cells[STATE, places] != REMOVED]
        self._listed.append(user)
        linked = [users[place] for place in places.tolist()]
        if not run.incoming:  # both names then stand for one list
            user.__dict__.update(dict.fromkeys(LISTS, linked))
        return linked

    def forget_lists(self) -> None:
        """Have every list of links made anew when it is next read."""
        for user in self._listed:
            for name in LISTS:
                user.__dict__.pop(name, None)
        self._listed.clear()

    def forget_network(self) -> None:
        """Likewise for all that agents keep of a network that has been replaced."""
        self.forget_lists()
        for user in self.users:
            for name in ("is_core", "community", "degree"):
                user.__dict__.pop(name, None)

    def write(self, user: User, name: str, value: Any) -> None:
        """``user.name = value``."""
        society, own = self.society, user.__dict__
        column = society.columns.get(name)
        if name == "adopted":
            if bool(value) != user.adopted:
                self.adopt(user, 0) if value else self.forget(user)
        elif column is None or column.kind == "object":
            self._write_plainly(user, name, value)
        elif user is self.current:
            value = society.traits.fields[name].checked(value)
            self.undo.setdefault(name, own[name])
            own[name] = value
            self.run.drafts[column.row, user.position] = society.bits.of(column.kind, value)
        else:
            row, kind, _ = column
            value = society.traits.fields[name].checked(value)
            if self.current is None:
                own[name], bits = value, society.bits.of(kind, value)
                for cells in (self.run.cells, self.run.drafts, self.shown):
                    cells[row, user.position] = bits
                self.model.disturbed()
            else:
                self.letters[name] += user.position, value

    def _write_plainly(self, user: User, name: str, value: Any) -> None:
        member = getattr(type(user), name, None)
        if name in BUILT_IN and name != "pos" and not name.startswith("_"):
            raise InputError(f"a user's {name} cannot be assigned: see adopt, forget and follow")
        if (
            name in self.society.traits.names
            and not isinstance(member, property)
            and not self.in_turns
        ):
            self.society.fall_back(f"{name} was assigned on one user, but is not a field")
        object.__setattr__(user, name, value)

    def adopt(self, user: User, meme: int) -> None:
        """``user.adopt(meme)``."""
        run = self._spreading("adopt")
        meme = meme and whole("meme", meme, most=run.memes - 1)
        if user.meme == meme:
            return
        is_blocked = run.deadlines.item(user.position) <= run.now
        if SUSCEPTIBLE <= self._state(user) < run.memes and not is_blocked:
            self._set_state(user, meme)

    def forget(self, user: User) -> None:
        """``user.forget()``."""
        self._spreading("forget")
        if user.adopted:
            self._set_state(user, SUSCEPTIBLE)

    def remove(self, user: User) -> None:
        """``user.remove()``."""
        self._spreading("remove")
        self._set_state(user, REMOVED)

    def _spreading(self, act: str) -> Any:
        if not self.run.spreading:
            if self.model.cascading is None:
                raise InputError(f"{act}() needs a cascade, and none has started")
            self.model.stepper()
        return self.run

    def _state(self, user: User) -> int:
        return (self.run.drafts if user is self.current else self.run.cells).item(
            STATE, user.position
        )

    def _set_state(self, user: User, state: int) -> None:
        run, own, place = self.run, user.__dict__, user.position
        if self.current is None:
            if state != run.cells.item(STATE, place):
                self.society.request(steps.BECOME, place, state)
            shown = self.shown[: ADOPTED_AT + 1, place] = run.cells[: ADOPTED_AT + 1, place]
            self._show_states([place], *shown[:, None].tolist())
            return self.model.disturbed()
        if user is not self.current:
            return self._post(SET, place, STATE, state)
        run.drafts[STATE, place], holds, step = state, state >= 0, run.cells.item(ADOPTED_AT, place)
        step = run.now if holds and state != run.cells.item(STATE, place) else step
        for name, value in (
            ("adopted", holds),
            ("meme", state if holds else None),
            ("adopted_at", step if step >= 0 else None),
        ):
            self.undo.setdefault(name, own[name])
            own[name] = value
        return None

    def relink(self, follower: User, user: User, linked: bool) -> None:
        """``follower.follow(user)``, or ``unfollow``."""
        run = self.run if self.in_turns and self.run.spreading else self._spreading("follow")
        if (
            not isinstance(user, User)
            or user.model is not self.model
            or (linked and user is follower)
        ):
            raise InputError(
                f"{follower!r} can follow only another user of the model, not {user!r}"
            )
        if linked and run.spreading < 2:
            raise InputError("follow() needs simple contagion, with exposures=1")
        if follower is self.current:
            edited = _edited(follower.following.copy(), user, linked)
            for name in LISTS[1:] if run.incoming else LISTS:
                self.undo.setdefault(name, follower.__dict__[name])
                follower.__dict__[name] = edited
        self._post(FOLLOW if linked else UNFOLLOW, follower.position, user.position, 0)

    def _post(self, action: int, place: int, row: int, value: int) -> None:
        writer = -1 if self.current is None else self.current.position
        self.mail.append((action, place, row, value, writer))
        if self.current is None:
            self.send_mail()
            self.society.commit(show=False)
            self.model.disturbed()

    def send_mail(self) -> None:
        """Hand the mail to the kernel, and edit the lists of links that agents keep to match."""
        run, mail, users = self.run, self.mail, self.users
        parts = [np.array(mail, np.int64).reshape(-1, LETTER)]
        parts += [self._as_mail(name, letters) for name, letters in self.letters.items() if letters]
        if (count := sum(map(len, parts))) > run.mail_room:
            self.society.make_mail_room(2 * count)
        run.mail[: LETTER * count], run.n_mail = np.concatenate(parts, axis=None), count
        for action, follower, followed, _, _ in mail:
            if action >= FOLLOW:
                if (kept := users[follower].__dict__.get("following")) is not None:
                    _edited(kept, users[followed], action == FOLLOW)
                if (kept := users[followed].__dict__.get("neighbours")) is not None:
                    _edited(kept, users[follower], action == FOLLOW)
        if run.hindered:
            self.forget_lists()
        mail.clear()

    def _as_mail(self, name: str, letters: list[Any]) -> np.ndarray:
        (row, kind, action), mail = (
            self.society.columns[name],
            np.empty((len(letters) // 2, LETTER), np.int64),
        )
        mail[:], mail[:, 1] = (action, 0, row, 0, -1), letters[::2]
        mail[:, 3] = self.society.bits.of_all(kind, letters[1::2])
        if action in (ADD_INT, ADD_FLOAT):
            values, seen = (
                each.view(float if kind == "float" else np.int64)
                for each in (mail[:, 3], self.run.cells[row])
            )
            values -= seen[mail[:, 1]]
        letters.clear()
        return mail

    def flip(self, sender: User, receiver: User) -> bool:
        """``receiver.accepts(sender)``, asked of no attempt: a coin of this step for their link."""
        if self.model.cascading is None:
            return True
        self._spreading("accepts")
        self.run.drew = 1
        return bool(self.society.request(steps.FLIP, sender.position, receiver.position))


def _edited(users: list[User], user: User, wanted: bool) -> list[User]:
    """A list in the network's order, with ``user`` put in or taken out."""
    if not wanted:
        with suppress(ValueError):
            users.remove(user)
    elif user not in users:  # not by bisection, since a rule may have shuffled the list
        bisect.insort(users, user, key=_POSITION)
    return users
