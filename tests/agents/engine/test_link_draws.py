import os
import subprocess
import sys

import pytest
from llvmlite import binding

from wellworn.agents.engine import vector_code
from wellworn.agents.engine.link_draws import draw

# Each function against the hash in Python's own integers, then whole runs of the kernels.
SCRIPT = """
import numba, numpy as np, wellworn as ww
from wellworn.agents.engine.link_draws import BLOCK, LANES, ROOM, flip_block, flip_lanes
from wellworn.agents.engine.link_draws import has_more, pass_on
from wellworn.agents.engine.link_hash import hash_link

@numba.njit
def flip(key, start, end, thresholds, shares, hits, keys):
    arcs = flip_block(key, start, end, thresholds, shares, hits, 3)
    return arcs, flip_lanes(keys, start, end, thresholds[start])

@numba.njit
def send(reached, coins):
    return has_more(reached, 2, 1), pass_on(reached, 2, 1, coins, 1)

random = np.random.default_rng(1)
for case in range(400):
    key, start = int(random.integers(-2**63, 2**63)), case % 7
    end = start + case % 19
    words = random.integers(0, 2**31, (4, 48), np.uint32)
    thresholds, shares = words[0], words[2:, : 48 * (case % 2)].copy()
    if case % 5 < 2:
        thresholds[:] = 2**31 * (case % 5)  # never, or always
    hits, keys = np.zeros(2 * ROOM, np.uint32), random.integers(0, 2**32, 2 * LANES, np.uint32)
    arcs, lanes = flip(key, start, end, thresholds, shares, hits, keys)
    draws = {
        arc: hash_link(key, key >> 32, *(shares[:, arc].tolist() if shares.size else (arc, 0)))
        for arc in range(start, min(end, start + BLOCK))
    }
    won = [arc for arc in draws if draws[arc] < thresholds[arc]]
    assert hits[3:arcs].tolist() == won
    assert hits[ROOM:][3:arcs].tolist() == [draws[arc] for arc in won]
    across = [hash_link(*halves, start, end) for halves in keys.reshape(2, -1).T.tolist()]
    assert lanes == sum(1 << lane for lane in range(LANES) if across[lane] < thresholds[start])

for case in range(50):
    reached, coins = np.where(random.random((2, 24)) < 0.3, 2 ** np.uint64(case + 14), 0)
    had, sending, won = reached[8:16].copy(), reached[16:], reached[16:] & coins[8:16]
    assert send(reached, coins) == ((sending & ~had).any(), (won & ~had).any())
    assert (reached[8:16] == had | won).all()

network = ww.Network.from_links([u // 40 for u in range(4000)], [u * u % 211 for u in range(4000)])
for settings in ({"attempts": 1}, {"steps": 5}):
    print(ww.sample_reach(network, ww.Cascade(probability=0.1, **settings), 60, rng=1).tolist())
for settings in ({"probability": "weighted-cascade"}, {"contagion": "threshold"}):
    cascade = ww.Cascade(seeds=[0, 7], attempts=1, **settings)
    print(ww.sample_reach(network, cascade, 99, rng=1).tolist())
    print(ww.sample_reach(network, cascade, 9, interventions=ww.BlockUsers([5]), rng=1).tolist())
star = ww.Network.from_links([0] * 160, range(1, 161))
reach = ww.sample_reach(star, ww.Cascade(seeds=[0], probability=0.3, attempts=1), 2000, rng=1)
assert abs(reach.mean() - 49) < 4 * (160 * 0.3 * 0.7 / 2000) ** 0.5
print(reach.tolist())
"""
WHICH = "from wellworn.agents.engine.vector_code import INSTRUCTIONS; print(INSTRUCTIONS)"


def output(script, **environment):
    command = [sys.executable, "-c", script]
    return subprocess.check_output(command, env=os.environ | environment, text=True)


@pytest.mark.parametrize("instructions", [None, "avx2", "avx512f"])
def test_plain_numba_and_each_kind_of_vector_code_give_the_same_runs(instructions, capsys):
    if instructions and not binding.get_host_cpu_features().get(instructions):
        pytest.skip(f"this processor has no {instructions}")
    exec(SCRIPT, {})
    features = f"+{instructions}" if instructions else ""
    other = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": features}
    there = output(SCRIPT + WHICH, **({} if instructions == vector_code.INSTRUCTIONS else other))
    assert there == f"{capsys.readouterr().out}{instructions}\n"


@pytest.mark.parametrize(
    ("triple", "features", "avx"),
    [
        ("aarch64-unknown-linux-gnu", "+neon,+sve,+sve2", True),
        ("x86_64-unknown-linux-gnu", "+sse4.2,+avx,-avx2,-avx512f", True),
        ("x86_64-unknown-linux-gnu", None, False),
    ],
)
def test_other_processors_get_no_vector_code(triple, features, avx, monkeypatch):
    monkeypatch.setattr(binding, "get_process_triple", lambda: triple)
    monkeypatch.setattr("numba.config.CPU_FEATURES", features)
    monkeypatch.setattr("numba.config.ENABLE_AVX", avx)
    assert vector_code._widest_instructions() is None


def test_an_rng_keeps_its_draws_from_release_to_release():
    given = [(0, 1, 0), (-1, 2**32 - 1, 5), (0x123456789ABCDEF, 77, 2**31 - 1)]
    assert [draw(*each) for each in given] == [850655950, 1020653383, 1931573913]
