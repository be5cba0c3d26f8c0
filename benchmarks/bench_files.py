"""Reading and writing files.

Edge lists are read in a warm process, by `read_network`, which parses on all cores, and by
NetworkX's `read_edgelist`; the best of 5 is taken, and the two networks are checked equal. CA-GrQc
has a line with another separator. Exports are of SCCP 4(a), and are checked to read back equal. The
last two rows are each a whole process, from start-up: it reads a generated list of the Higgs
follower graph's size (heavy-tailed popularity, 20 groups), finds the core and the communities, and
runs the default cascade 100 times on all cores.
"""

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pyarrow as pa
import pyarrow.csv
from harness import Row, data, duration, process, timed, versus

import wellworn as ww

FOLLOWER_USERS, FOLLOWER_LINKS, GROUPS = 457_000, 14_900_000, 20
LISTS = {
    "facebook_combined.txt": {},
    "congress.edgelist": {"create_using": nx.DiGraph},
    "higgs-retweet_network.edgelist.gz": {"create_using": nx.DiGraph, "data": [("weight", float)]},
    "formats/CA-GrQc.txt": {},
}
WHOLE_JOB = """
import sys, wellworn as ww
network = ww.read_network(sys.argv[1], reverse=True)
network.users
ensemble = ww.simulate(network, ww.Cascade(), runs=100, rng=1)
print(network.n_users, network.n_links, ensemble.reach.mean())
"""


def whole_jobs(path: Path) -> Iterator[Row]:
    seconds, peak, printed = process([sys.executable, "-c", WHOLE_JOB, path])
    users, links, reach = map(float, printed.split())
    yield Row(
        f"read, label and spread 100 times: {users:,.0f} users, {links:,.0f} links, "
        f"mean reach {reach:,.0f}",
        f"{duration(seconds)}, {peak / 1024:.1f} GB",
    )
    options = ["--reverse", "--runs", "100", "--rng", "1", "--out", path.with_name("results")]
    seconds, peak, _ = process([sys.executable, "-m", "wellworn", "spread", path, *options])
    case = "the same by `wellworn spread`, with its report"
    yield Row(case, f"{duration(seconds)}, {peak / 1024:.1f} GB")


def write_follower_graph(path: Path) -> None:
    rng = np.random.default_rng(1)
    draws = int(1.2 * FOLLOWER_LINKS)  # some will be repeats
    fame = np.cumsum(np.minimum(rng.pareto(1.2, FOLLOWER_USERS) + 1, 5_000))
    follower = rng.integers(FOLLOWER_USERS, size=draws)
    followed = fame.searchsorted(rng.random(draws) * fame[-1])
    inside = rng.random(draws) < 0.6
    followed[inside] += follower[inside] % GROUPS - followed[inside] % GROUPS
    pairs = np.unique((follower * FOLLOWER_USERS + followed)[follower != followed])
    pairs = rng.permutation(pairs)[:FOLLOWER_LINKS]
    assert len(pairs) == FOLLOWER_LINKS
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter=" ")
    pyarrow.csv.write_csv(
        pa.table(list(np.divmod(pairs, FOLLOWER_USERS)), ["a", "b"]), path, options
    )


def rows() -> Iterator[Row]:
    for name, options in LISTS.items():
        path, directed = data(name), "create_using" in options or None
        ours, network = timed(partial(ww.read_network, path, directed=directed), 5)
        theirs, graph = timed(partial(nx.read_edgelist, path, nodetype=int, **options), 5)
        assert network == ww.Network.from_networkx(graph), name
        yield versus(f"read {path.name}", ours, "NetworkX", theirs)
    with tempfile.TemporaryDirectory() as folder:
        sccp = ww.sccp_network(
            communities=11, clique_size=10, arrivals=5972, inside=0.7, links=(3, 15), rng=1
        )
        for ending in (".txt", ".csv", ".parquet", ".graphml", ".gexf"):
            path = Path(folder, f"net{ending}")
            writing, _ = timed(partial(ww.write_network, sccp, path), 2)
            reading, network = timed(partial(ww.read_network, path), 2)
            assert network == sccp, ending
            case = f"write, then read, {sccp.n_links:,} links as {ending}"
            yield Row(case, f"{duration(writing)}, {duration(reading)}")
        path = Path(folder, "followers.txt")
        process([sys.executable, __file__, path])  # a child's peak memory starts at its parent's
        yield from whole_jobs(path)


if __name__ == "__main__":
    write_follower_graph(Path(sys.argv[1]))
