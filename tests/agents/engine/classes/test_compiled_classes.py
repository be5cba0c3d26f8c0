"""Compiled classes do what Python does, run for run; those that cannot compile say why."""

import enum
import math
import subprocess
import sys
import textwrap

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from slow_cascade import random_network
from stepped import stepped_model

import wellworn as ww
from wellworn.agents.engine.classes.guards import needs_the_coin

pytestmark = pytest.mark.filterwarnings("error:.*runs in Python")
PULL = 0.25
PATH = ww.Network.from_links(range(5), range(1, 6))


class Mood(enum.Enum):
    CALM = 0
    ANGRY = 1
    TIRED = 2


def distance(one, other, power=2):
    return abs(one.opinion - other.opinion) ** power


class Citizen(ww.User):
    opinion: float
    heard: int = 0
    likes: int = 0
    mood: Mood = Mood.CALM
    party: str = "none"
    idol: "Citizen | None" = None
    patience = 3

    def __init__(self, model, *rest):
        super().__init__(model, *rest)
        self.opinion = self.random.gauss(0, model.width)

    @property
    def is_keen(self):
        return self.mood is Mood.ANGRY or self.party in ("red", "blue")

    def accepts(self, sender):
        self.heard += 1
        if not super().accepts(sender):
            return False
        sender.likes += 1
        return self.is_keen or self.random.random() < math.exp(-distance(self, sender))

    def step(self):
        rng, others = self.random, self.following
        if others:
            self.opinion += PULL * (sum(n.opinion for n in others) / len(others) - self.opinion)
            self.idol = max(others, key=lambda n: n.likes * self.patience + n.degree)
        far = [n for n in others if distance(self, n, power=1) > 0.5 and n is not self.idol]
        if far and rng.random() < 0.5:
            self.unfollow(rng.choice(far))
            stranger = self.model.users[rng.randrange(len(self.model.users))]
            if stranger is not self and stranger not in self.following:
                self.follow(stranger)
            self.heard += len(self.neighbours) + len(self.following)
        match self.mood:
            case Mood.CALM if any(n.adopted for n in self.neighbours):
                self.mood = Mood.ANGRY
            case Mood.ANGRY | Mood.TIRED:
                self.mood = rng.choice((Mood.CALM, Mood.TIRED))
        if self.adopted and self.model.steps - self.adopted_at >= self.patience:
            self.forget()
            self.likes += self.adopted + self.model.adopters
        self.act()

    def act(self):
        if self.idol and self.idol.party != self.party and self.random.randint(1, 6) == 6:
            self.party, self.idol.party = self.idol.party, self.party


class Agitator(Citizen):
    patience = 5

    def act(self):
        super().act()
        for other in self.neighbours[:2]:
            if not isinstance(other, Agitator) and self.random.uniform(0, 1) < 0.2:
                other.adopt()
        if self.is_core and self.community == 0 and self.unique_id % 7 == self.model.steps:
            self.remove()


class OwnCoin(ww.User):
    def accepts(self, sender):
        return self.random.random() < 0.1 + 0.02 * sum(n.adopted for n in self.neighbours)


def state_of(model):
    links = [[other.unique_id for other in user.following] for user in model.users]
    fields = {name: model.field(name).tolist() for name in model.population.traits().fields}
    return model.datacollector.model_vars, model.tree().to_dict(), fields, links


@st.composite
def models(draw):
    network = random_network(20, 50, draw(st.integers(0, 9)), draw(st.booleans()))
    users, steps = st.lists(st.integers(0, 19), min_size=1, max_size=3), st.integers(0, 6)
    acts = st.one_of(
        st.builds(ww.BlockUsers, users, at=steps),
        st.builds(ww.Correction, users, at=steps),
        st.builds(ww.Dampen, st.sampled_from([0, 0.5]), users=users, at=steps),
        st.builds(ww.AddLinks, st.just("random"), count=st.just(5), at=steps),
    )
    return {
        "network": network.with_labels(party=["red", None, "blue", "green"] * 5),
        "spread": ww.Cascade(n_seeds=3, probability=0.3, steps=10),
        "interventions": draw(st.lists(acts, max_size=3)),
        "rng": draw(st.integers(0, 99)),
        **draw(
            st.sampled_from([{}, {"recovery": 0.2, "immunity": 2}, {"memes": 2, "switching": True}])
        ),
    }


@pytest.mark.parametrize(
    "users",
    [
        {"user_class": ww.Population({Citizen: 0.7, Agitator: 0.3}), "width": 0.7},
        {"user_class": OwnCoin},
    ],
    ids=["citizens", "own coin"],
)
@given(arguments=models())
def test_compiled_equals_uncompiled(users, arguments):
    compiled, plain = (stepped_model(**arguments, **users, compile=each) for each in (True, False))
    assert compiled.compiled and not plain.compiled
    assert state_of(compiled) == state_of(plain)


def test_draws_that_are_made_ahead_are_those_of_python_in_a_crowd():
    network = random_network(300, 400, 1).with_labels(party=["red", None, "blue"] * 100)
    users = {"user_class": ww.Population({Citizen: 0.7, Agitator: 0.3}), "width": 0.7}
    spread = ww.Cascade(n_seeds=30, probability=0.3, steps=3)
    compiled, plain = (
        stepped_model(network=network, spread=spread, rng=1, **users, compile=each)
        for each in (True, False)
    )
    assert compiled.compiled and state_of(compiled) == state_of(plain)


class Clannish(ww.User):
    met: int = 0
    rounds_seen: int = 0

    def choose_recipient(self):
        other = super().choose_recipient()
        while other.unique_id % 2 != self.unique_id % 2 and self.random.random() < 0.8:
            other = super().choose_recipient()
        other.met += 1
        return other

    def accepts(self, sender):
        self.met += 1
        return self.met % 5 > 0 and super().accepts(sender)

    def step(self):
        self.rounds_seen += self.random.random() < 2


@pytest.mark.parametrize(
    "spread", [ww.Hashtags(n_hashtags=3), ww.Cascade(probability=0.2, steps=3)]
)
def test_choices_compile_too_and_fields_last_from_phase_to_phase(spread):
    settings = {"rule": "mixed", "rounds": 20, "topics": 2, "spread": spread, "rng": 1}
    compiled, plain = (
        stepped_model(30, user_class=Clannish, compile=each, **settings) for each in (True, False)
    )
    assert compiled.compiled and compiled.network == plain.network
    tables = [each.datacollector.get_model_vars_dataframe() for each in (compiled, plain)]
    pd.testing.assert_frame_equal(*tables)
    assert compiled.field("met").equals(plain.field("met")) and compiled.field("met").sum() >= 120
    assert (compiled.field("rounds_seen") == 23).all()


class Relay(ww.User):
    value: int = 0
    echo: int = 0
    gifts: int = 0

    def step(self):
        self.value += 1
        self.echo = 100 * self.value + sum(other.value for other in self.neighbours)
        for other in self.neighbours:
            other.gifts += 1 + other.gifts


@pytest.mark.parametrize("compile", [True, False])
def test_users_see_their_own_changes_at_once_and_others_as_they_stood(compile):
    model = stepped_model(PATH, seeds=[], steps=2, user_class=Relay, compile=compile)
    assert model.field("echo").tolist() == [201, 202, 202, 202, 202, 201]
    assert [user.gifts for user in model.agents] == [3, 8, 8, 8, 8, 3]


class Tuned(ww.User):
    total: float = 0
    rate = 1.0

    def step(self):
        self.total += self.rate * self.model.scale * PULL


def test_values_from_elsewhere_are_read_anew_at_each_step(monkeypatch):
    model = ww.SocialModel(PATH, steps=9, user_class=Tuned, scale=4)
    model.step()
    model.scale = 0.5
    monkeypatch.setattr(Tuned, "rate", 8.0)
    monkeypatch.setitem(globals(), "PULL", 2)
    model.step()
    assert model.compiled and (model.field("total") == 1 + 8).all()


class Diarist(ww.User):
    days: int = 0

    def step(self):
        self.days += 1
        print(self.days)


class Hoarder(ww.User):
    seen: list = []  # noqa: RUF012

    def step(self):
        self.seen.append(self.model.steps)


class Undeclared(ww.User):
    def step(self):
        self.age = 1


class Mixed(ww.User):
    size: int = 0

    def step(self):
        self.size = 1
        if self.size == "one":
            self.size = 2


@pytest.mark.parametrize(
    ("user_class", "code", "reason"),
    [
        (Diarist, "print(self.days)", "calling print"),
        (Hoarder, "self.seen.append(self.model.steps)", "the field seen is not a bool"),
        (Undeclared, "self.age = 1", "age is not a field"),
        (Mixed, 'if self.size == "one":', "int64 is compared with text"),
    ],
)
def test_a_class_that_cannot_compile_runs_and_names_the_line(user_class, code, reason):
    with pytest.warns(UserWarning, match="runs in Python") as said:
        model = stepped_model(PATH, steps=2, user_class=user_class)
    assert len(said) == 1 and not model.compiled and model.steps == 2
    assert f"`{code}`" in model.obstacle and reason in model.obstacle
    assert model.obstacle.startswith("test_compiled_classes.py, line ")
    assert user_class is not Hoarder or model.user(3).seen == [1, 2]


class Careless(ww.User):
    share: float = 0

    def step(self):
        self.share = 1 / (self.position - self.model.trap)


def test_an_error_in_compiled_code_is_pythons_own():
    with pytest.raises(ZeroDivisionError) as raised:
        ww.simulate(PATH, ww.Cascade(steps=1), 1, user_class=Careless, trap=3)
    assert "self.share = 1 /" in str(raised.traceback[-1])


def test_numbers_past_64_bits_are_left_to_python():
    class Hasher(ww.User):
        bucket: int = 0

        def step(self):
            self.bucket = self.unique_id * 2654435761 % 1000

    long = 1_300_000_000_000_000_001
    with pytest.warns(UserWarning, match="64 bits"):
        model = stepped_model(ww.Network.from_links([long], [5]), steps=1, user_class=Hasher)
    assert model.user(long).bucket == long * 2654435761 % 1000


class Accountant(ww.User):
    result: float = 0

    def step(self):
        number, how = self.model.number, self.model.how
        if how == 0:
            number = number + number
        elif how == 1:
            number -= -number
        elif how == 2:
            number = sum(number for _ in range(2))
        elif how == 3:
            number <<= 1
        elif how == 4:
            number = (number * 4) >> 1
        else:
            held = [number]
            held[0] *= 2
            number = held[0]
        self.result = number


@pytest.mark.parametrize("how", range(6))
def test_no_arithmetic_wraps_round(how):
    given = {"user_class": Accountant, "steps": 1, "how": how}
    model = stepped_model(PATH, number=-21, **given)
    assert model.compiled and model.field("result").eq(-42).all()
    with pytest.warns(UserWarning, match="64 bits"):
        assert stepped_model(PATH, number=2**62, **given).field("result").eq(2.0**63).all()


class Admirer(ww.User):
    best: int = 0

    def step(self):
        for other in self.neighbours:
            if other.position >= self.model.least:
                found = other.position
        self.best = sum(found for _ in range(2)) // 2


def test_a_name_that_was_never_assigned_is_pythons_error_and_not_zero():
    model = stepped_model(PATH, steps=1, user_class=Admirer, least=0)
    assert model.compiled and model.field("best").tolist() == [1, 2, 3, 4, 5, 4]
    with pytest.raises(NameError, match="found"):
        stepped_model(PATH, steps=1, user_class=Admirer, least=2)


class Rounder(ww.User):
    whole: float = 0

    def step(self):
        self.whole = (int(self.model.a), round(self.model.b), math.floor(self.model.c))[
            self.position % 3
        ]


@pytest.mark.parametrize("name", "abc")
def test_making_a_number_whole_gives_what_python_does(name):
    given = {"user_class": Rounder, "steps": 1, "a": -2.5, "b": -2.5, "c": -2.5}
    model = stepped_model(PATH, **given)
    assert model.compiled and model.field("whole").tolist() == [-2, -2, -3] * 2
    with pytest.warns(UserWarning, match="64 bits"):
        assert stepped_model(PATH, **given | {name: 1e25}).field("whole").max() == 1e25
    with pytest.raises(ValueError, match="NaN"):
        stepped_model(PATH, **given | {name: math.nan})


def test_a_bool_is_inverted_as_a_whole_number():
    class Contrarian(ww.User):
        mask: int = 0

        def step(self):
            self.mask = ~(self.position > 2)

    model = stepped_model(PATH, steps=1, user_class=Contrarian)
    assert model.compiled and model.field("mask").tolist() == [-1, -1, -1, -2, -2, -2]


def test_adding_to_a_list_changes_it_in_place():
    class Collector(ww.User):
        count: int = 0

        def gather(self, found):
            found += [other.position for other in self.neighbours]
            found *= 2

        def step(self):
            found = [self.position]
            self.gather(found)
            self.count = len(found)

    model = stepped_model(PATH, steps=1, user_class=Collector)
    assert model.compiled and model.field("count").tolist() == [4, 6, 6, 6, 6, 4]


def test_many_changes_to_others_get_the_room_that_they_need():
    class Shouter(ww.User):
        count: int = 0

        def step(self):
            for other in self.model.users:
                other.count += 1

    model = stepped_model(200, steps=2, user_class=Shouter)
    assert model.compiled and (model.field("count") == 400).all()


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return super().accepts(sender) and self.random.random() > 0.5", True),
        ("return self.is_core and super().accepts(sender)", True),
        ("heard = super().accepts(sender)\nreturn heard and sender.is_core", True),
        ("if not super().accepts(sender):\n    return False\nself.pos = 1\nreturn True", True),
        ("return self.is_core or super().accepts(sender)", False),
        ("self.pos = 1\nreturn super().accepts(sender)", False),
        ("return self.helper() and super().accepts(sender)", False),
        ("return not super().accepts(sender)", False),
        (
            "heard = super().accepts(sender)\nif self.is_core:\n    heard = True\nreturn heard",
            False,
        ),
        ("return super().accepts(self)", False),
    ],
)
def test_only_a_sure_no_spares_asking(body, expected, tmp_path):
    source = (
        f"class Own(ww.User):\n    def accepts(self, sender):\n{textwrap.indent(body, ' ' * 8)}"
    )
    (path := tmp_path / "own.py").write_text(source)
    exec(compile(source, str(path), "exec"), names := {"ww": ww, "__name__": "own"})
    assert needs_the_coin(names["Own"], ww.User) == expected


NOTEBOOK = """
from IPython.core.interactiveshell import InteractiveShell

cells = ['''
import loky, warnings, wellworn as ww
warnings.filterwarnings("error", ".*runs in Python")
def bored(user):
    return user.random.random() < 0.2
''', '''
class Fickle(ww.User):
    def step(self):
        if self.adopted and bored(self):
            self.forget()
''', '''
network, cascade = ww.erdos_renyi_network(30, 90, rng=1), ww.Cascade(probability=0.2, steps=9)
options = dict(spread=cascade, user_class=Fickle, model_reporters={"compiled": "compiled"}, rng=1)
here = ww.sweep(network, {"n_seeds": [1, 2]}, 9, **options).runs
pool = loky.ProcessPoolExecutor(1)
there = ww.sweep(network, {"n_seeds": [1, 2]}, 9, executor=pool, **options).runs
print(there.equals(here), there.compiled.all())
''']
for cell in cells:
    InteractiveShell.instance().run_cell(cell).raise_error()
"""


def test_a_class_from_a_notebook_compiles_there_and_in_a_spawned_worker():
    done = subprocess.run([sys.executable, "-c", NOTEBOOK], capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (["True", "True"], "")


def test_keyed_numbers_are_uniform_and_unrelated():
    class Drawer(ww.User):
        first: float = 0
        later: float = 0

        def step(self):
            self.first = self.random.random()
            for _ in range(40):
                self.later = self.random.random()

    models = [
        ww.SocialModel(4000, steps=2, user_class=Drawer, rng=1, compile=each)
        for each in (True, False)
    ]
    draws = []
    for _ in range(2):
        for model in models:
            model.step()
        assert models[0].field("later").equals(models[1].field("later"))
        draws += [models[0].field("first"), models[0].field("later")]
    assert np.allclose(np.mean(draws, axis=1), 0.5, atol=4.5 * 0.29 / 4000**0.5)
    assert np.allclose(np.corrcoef([*draws, np.roll(draws[0], 1)]), np.eye(5), atol=4.5 / 4000**0.5)
