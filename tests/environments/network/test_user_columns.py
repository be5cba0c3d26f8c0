import datetime
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import wellworn as ww

PATH = ww.Network.from_links(["a", "b"], ["b", "c"])
BIG = 2**62 + 1
NETWORK = PATH.with_labels(
    bot={"a": True, "c": False}, account={"b": BIG}, lean=[0.5, -1, None], party=["x", "y", "x"]
)


@pytest.mark.parametrize(
    ("values", "dtype", "kept"),
    [
        ([True, False, True], "bool", [True, False, True]),
        ([np.True_, None, False], "boolean", [True, False]),
        (np.array([1, 2, 3], np.uint8), "int64", [1, 2, 3]),
        ([BIG, None, np.nan], "Int64", [BIG]),
        (pd.Series([BIG], ["b"]), "Int64", [BIG]),
        (pd.Series([BIG, None], ["b", "a"], dtype="category"), "Int64", [BIG]),
        (np.array([0.5, np.nan, np.inf], np.float32), "float64", [0.5, np.inf]),
        ([1, 0.5, pd.NA], "float64", [1, 0.5]),
        ([BIG, 0.5, None], "str", [str(BIG), "0.5"]),
        ([2**64, 1, None], "str", [str(2**64), "1"]),
        (np.array([2**63, 1, 2], np.uint64), "str", [str(2**63), "1", "2"]),
        (["007", "", "NA"], "str", ["007", "NA"]),
        (["x", 1, True], "str", ["x", "1", "True"]),
        ([datetime.date(2020, 1, 2), None, None], "str", ["2020-01-02"]),
        ([[1, "é"], {"x": np.arange(2)}, {2, 1}], "str", ['[1, "é"]', '{"x": [0, 1]}', "[1, 2]"]),
        (np.eye(3, 2, dtype=int), "str", ["[1, 0]", "[0, 1]", "[0, 0]"]),
    ],
)
def test_a_column_keeps_its_type_or_else_becomes_text(values, dtype, kept):
    column = PATH.with_labels(x=values).users.x
    assert (column.dtype, column.dropna().tolist()) == (dtype, kept)


def test_own_columns_need_no_measuring_and_cannot_be_changed(monkeypatch):
    monkeypatch.delattr(ww.Network, "_simple")
    ages = np.array([1, 2, 3])
    network = PATH.with_labels(age=ages)
    ages[0] = 9
    table = network.own_columns
    table.loc["b", "age"] = 9
    assert network.own_columns.to_dict() == {"age": {"a": 1, "b": 2, "c": 3}}


def test_a_column_can_be_replaced_or_removed():
    assert NETWORK.with_labels(bot=[0, 0, 1]).users.bot.tolist() == [0, 0, 1]
    assert NETWORK.with_labels(bot=None, account=None, lean=None, party=None) == PATH != NETWORK
    assert "'x' is empty" in PATH.with_labels(x={}).notes[-1]


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ("abc", "not a str"),
        (True, "not a bool"),
        ([1, 2], "2 labels for 3 users"),
        ({"z": 1}, "'z' is not in the network"),
        (pd.Series([1, 2], ["a", "a"]), "twice for user 'a'"),
        (None, "unknown column 'x'"),
    ],
)
def test_values_that_fit_no_users_are_refused(values, complaint):
    with pytest.raises(ww.InputError, match=complaint):
        NETWORK.with_labels(x=values)


def test_a_column_named_like_a_measure_is_kept_beside_it():
    network = PATH.with_labels(degree=["BA", "MA", "PhD"], own_degree=[7, 8, 9], id=[3, 2, 1])
    assert network.users.loc[
        "b", ["degree", "own_own_degree", "own_degree", "own_id"]
    ].tolist() == [*(2, "MA", 8, 2)]
    assert "'degree' is kept as 'own_own_degree'" in network.notes[0]
    assert PATH.with_labels(degree=[1.0, 2.0, 1.0], user=list("abc")) == PATH


def test_a_column_named_like_a_result_is_kept_beside_it():
    network = PATH.with_labels(chance=["slim", "fair", "good"])
    users = ww.simulate(network, ww.Cascade(seeds=["a"]), runs=5, rng=1).users
    assert (users.chance["a"], users.own_chance["a"]) == (1, "slim")
    assert network.users.chance["a"] == "slim"


def test_networkx_pandas_and_pickle_give_the_columns_back():
    network = NETWORK.with_labels(
        is_core=NETWORK.is_core, community=NETWORK.community, coreness=[5, 5, 5]
    )
    graph = network.to_networkx()
    assert graph.nodes["b"]["account"] == BIG and "bot" not in graph.nodes["b"]
    assert "bot" in "".join(nx.generate_graphml(graph))
    assert ww.Network.from_networkx(graph) == network
    for users in (network.users, network.users.reset_index()):
        assert ww.Network.from_pandas(network.to_pandas(), users) == network
    packed = pickle.dumps([PATH, PATH.with_labels(account={"b": BIG})])
    assert [list(one.own_columns) for one in pickle.loads(packed)] == [[], ["account"]]


def test_attributes_whose_names_are_not_text_are_kept():
    graph = nx.path_graph(2)
    graph.nodes[0].update({1: "number", "1": "text", "self": "me"})
    assert ww.Network.from_networkx(graph).own_columns.loc[0].to_dict() == {
        **{"1": "number", "own_1": "text", "self": "me"}
    }


def test_reinforcement_keeps_the_columns():
    model = ww.SocialModel(NETWORK, reinforcement=ww.Reinforcement(rounds=5), rng=1)
    model.run_model()
    assert model.network.weights.sum() > NETWORK.weights.sum()
    assert model.network.own_columns.equals(NETWORK.own_columns)


def test_more_columns_than_the_limit_are_refused():
    with pytest.raises(ww.InputError, match="past the limit of 2,000"):
        PATH.with_labels(**{f"x{n}": {"a": 1} for n in range(2001)})
