"""The sieve and the queue on networks that are large enough to fill them."""

import numpy as np
import pytest
from scipy import sparse

import wellworn as ww
from wellworn.agents.engine import radix_queue
from wellworn.agents.engine.draws import subkey
from wellworn.agents.engine.first_arrival import new_run, spread
from wellworn.agents.engine.link_hash import DRAWS, hash_link
from wellworn.agents.engine.plan import MEME, links_key
from wellworn.environments.settings.build_plan import make_plan

USERS = 3000


@pytest.fixture(scope="module")
def network():
    """Dense, and with a hub whose arcs fill more than a batch."""
    ends = np.random.default_rng(1).integers(0, USERS, (2, 40_000))
    ends[0, :USERS], ends[1, :USERS] = 7, range(USERS)
    return ww.Network.from_links(*ends[:, ends[0] != ends[1]])


def shortest_waits(plan, run_key):
    """By user, the step of adoption: SciPy's Dijkstra on the wait of every arc."""
    key, arcs = int(links_key(run_key, MEME)), np.arange(plan.indptr[-1])
    luck = (hash_link(key, key >> 32, arcs, 0) + 0.5) / DRAWS
    with np.errstate(divide="ignore"):
        waits = np.floor(np.log1p(-luck) / np.log1p(-plan.chances[MEME])) + 1
    waits[waits > plan.attempts] = np.inf
    graph = sparse.csr_array((waits, plan.receivers[arcs].astype(int), plan.indptr))
    return sparse.csgraph.dijkstra(graph, indices=1, limit=plan.horizon)


def assert_shortest(plan, run, run_key):
    count = spread(plan, run_key, run)
    steps = np.full(USERS, np.inf)
    steps[run.order[:count]] = run.steps[:count]
    assert np.array_equal(steps, shortest_waits(plan, run_key))
    assert count == np.isfinite(steps).sum() > 100 and (np.diff(run.steps[:count]) >= 0).all()


@pytest.mark.parametrize(
    "settings",
    [
        {"probability": 1},
        {"probability": 0.3, "attempts": 2},
        {"probability": 0.001, "steps": 300},
        {"probability": 1e-5},
        {"probability": 1e-11},  # waits that need more than 32 bits
        {"probability": "weighted-cascade"},
        {"probability": "weighted-cascade", "attempts": 3},
    ],
    ids=str,
)
def test_everybody_adopts_after_the_shortest_wait_along_any_path(network, settings):
    plan = make_plan(network, ww.Cascade(seeds=[1], **settings))
    assert_shortest(plan, new_run(plan), subkey(1, 0))


@pytest.mark.parametrize("probability", [1e-3, 1e-5, 1e-11])
def test_a_queue_that_runs_out_of_chunks_loses_nobody(network, probability):
    plan = make_plan(network, ww.Cascade(seeds=[1], probability=probability))
    run = new_run(plan)
    run.agenda.chunks[:] = 0
    run.agenda.ends[-1] = len(run.agenda.chunks) + 1 - 2 * radix_queue.CHUNK  # two are left
    assert_shortest(plan, run, subkey(1, 0))
    assert run.agenda.chunks[-radix_queue.CHUNK], "the last chunk was never needed"
