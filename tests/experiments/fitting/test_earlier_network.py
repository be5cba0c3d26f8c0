import networkx as nx
import pandas as pd

from wellworn.experiments.fitting.earlier_network import earlier_network


def communities(graph):
    events = nx.to_pandas_edgelist(graph, "sender", "receiver").assign(
        time=pd.Timestamp(0, tz="UTC")
    )
    users = earlier_network(events, pd.Timestamp(1, tz="UTC")).users
    return sorted(group.tolist() for group in users.groupby("community").groups.values())


def test_users_with_one_link_go_with_their_neighbour():
    graph = nx.barbell_graph(4, 0)
    graph.add_edges_from([(0, 8), (7, 9), (10, 11), (12, 13), (14, 13)])
    assert communities(graph) == [[0, 1, 2, 3, 8], [4, 5, 6, 7, 9], [10, 11], [12, 13, 14]]


def test_a_star_is_one_community():
    assert communities(nx.star_graph(3)) == [[0, 1, 2, 3]]
