"""Retrying.

Time for a run from ten seeds, with p = 0.001 for 500 steps, on one core; on Facebook, unless the
row says otherwise. Mean reaches must agree within 4.5 standard errors. EoN's `fast_SIR` runs in
continuous time, at the rate that gives the same chance a step. The Mesa model is
`benchmarks/plain_mesa.py`. graph-tool is timed if `GRAPH_TOOL_PYTHON` names a Python that has it
(conda-forge's graph-tool-base).
"""

import json
import math
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

import cases
import mesa
import networkx as nx
import numpy as np
from harness import Row, assert_same_mean, per_run, timed, versus
from plain_mesa import Holder, PlainModel

import wellworn as ww

SEEDS, CHANCE, STEPS = list(range(0, 4000, 404)), 0.001, 500
CASCADE = ww.Cascade(seeds=SEEDS, probability=CHANCE, steps=STEPS)


def eon(graph: nx.Graph) -> list[int]:
    import EoN

    settings = {"initial_infecteds": SEEDS, "tmax": STEPS, "rng": np.random.default_rng(1)}
    return [EoN.fast_SIR(graph, -math.log1p(-CHANCE), 0, **settings)[2][-1] for _ in range(10)]


def ndlib(graph: nx.Graph) -> list[int]:
    from ndlib.models.epidemics import SIModel
    from ndlib.models.ModelConfig import Configuration

    model, settings = SIModel(graph, seed=1), Configuration()
    settings.add_model_parameter("beta", CHANCE)
    settings.add_model_initial_configuration("Infected", SEEDS)
    model.set_initial_status(settings)
    return [model.iteration_bunch(STEPS + 1, node_status=False)[-1]["node_count"][1]]


def simulated(network: ww.Network) -> tuple[float, np.ndarray]:
    seconds, _, made = per_run(lambda runs: ww.simulate(network, CASCADE, runs, rng=1, threads=1))
    return seconds, made.reach


def graph_tool(python: str, case: str, network: ww.Network, runs: int) -> Row:
    links = network.to_pandas().iloc[:, :2].to_numpy().tolist()
    job = json.dumps([links, SEEDS, CHANCE, STEPS, runs])
    script = Path(__file__).with_name("graph_tool_peer.py")
    seconds, theirs = json.loads(subprocess.check_output([python, script], input=job, text=True))
    ours, reach = simulated(network)
    assert_same_mean(reach, theirs, "graph-tool")
    return versus(case, ours, "graph-tool", seconds)


def batch(model: type[mesa.Model], parameters: dict, runs: int) -> list[int]:
    rows = mesa.batch_run(
        model, parameters, max_steps=STEPS, display_progress=False, rng=range(runs)
    )
    return [row["adopters"] for row in rows]


def rows() -> Iterator[Row]:
    network = cases.NETWORKS["Facebook"]()
    graph = nx.Graph(network.to_networkx().edges)
    ours, expected = simulated(network)
    for name, peer in (("EoN", eon), ("NDlib", ndlib)):
        seconds, reach = timed(lambda peer=peer: peer(graph), 2)
        assert_same_mean(expected, reach, name)
        yield versus("`simulate`", ours, name, seconds / len(reach))
    if python := os.environ.get("GRAPH_TOOL_PYTHON"):
        yield graph_tool(python, "`simulate`", network, 100)
        yield graph_tool(python, "`simulate`, SCCP 4(a)", cases.NETWORKS["SCCP 4(a)"](), 7)
    parameters = {"network": network, "spread": CASCADE}
    batched, _, reach = per_run(lambda runs: batch(ww.SocialModel, parameters, runs))
    plain = {"world": Holder(graph, set(SEEDS)), "probability": CHANCE}
    seconds, theirs = timed(lambda: batch(PlainModel, plain, 1), 2)
    for sample in (reach, theirs):
        assert_same_mean(expected, sample, "batch_run")
    yield versus("`mesa.batch_run`", batched, "plain Mesa", seconds)
