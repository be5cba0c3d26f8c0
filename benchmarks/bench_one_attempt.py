"""One attempt.

Time for a run of `sample_reach` on one core, against the faster of CyNetDiff and PyNetIM, each in
its own compiled loop. Both sides prepare the link probabilities before the clock starts, and make
as many runs as fill 0.15 s; the best of three counts. Mean reaches must agree within 4.5 standard
errors. In brackets: the reach, the ratio for `simulate` with all that it records, and the gain
from a second core. The five classes are 0.06, 0.04, 0.03, 0.01 and 0.001; trivalency is 0.1, 0.01
or 0.001 at random; small mixed is uniform from 0 to 0.02. The small world has 10,000 users of
degree 10. Nothing was tuned on the last group: a random geometric graph (20,000 users, mean degree
12), a stochastic block model (10,000 in 20 blocks, degree 15) and a Chung–Lu graph with a power
law of exponent 2.5 (30,000, degree 8).
"""

from collections.abc import Callable, Iterator
from functools import partial
from statistics import geometric_mean
from typing import Any

import cases
import numpy as np
from harness import Row, assert_same_mean, duration, per_run

import wellworn as ww

SECONDS = 0.15


def measure(
    case: str, network: ww.Network, cascade: ww.Cascade, two_cores: bool
) -> tuple[Row, dict[str, float]]:
    """The row, and the figures in its brackets."""

    def wellworn(function: Callable, threads: int) -> tuple[float, int, Any]:
        return per_run(partial(function, network, cascade, rng=1, threads=threads), SECONDS)

    ours, _, reach = wellworn(ww.sample_reach, 1)
    peers = {"CyNetDiff": cases.cynetdiff, "PyNetIM": cases.pynetim}
    times = {}
    for name in peers if cascade.contagion == "simple" else ["CyNetDiff"]:
        times[name], runs, mean = per_run(peers[name](network, cascade), SECONDS)
        assert_same_mean(reach, np.full(runs, mean), f"{case}, {name}")
    peer = min(times, key=times.__getitem__)
    theirs = times[peer]
    more = {"simulate": theirs / wellworn(ww.simulate, 1)[0]}
    if two_cores:
        more["2 cores"] = ours / wellworn(ww.sample_reach, 2)[0]
    shown = f"{duration(ours)} (reach {reach.mean():,.0f}; {listed(more)})"
    return Row(case, shown, f"{peer} {duration(theirs)}", theirs / ours), more


def listed(ratios: dict[str, float]) -> str:
    return "; ".join(f"{name} {ratio:.1f}×" for name, ratio in ratios.items())


def group(title: str, settings: Iterator, two_cores: bool = False) -> Iterator[Row]:
    ratios, others = [], []
    for case, network, cascade in settings:
        row, more = measure(case, network, cascade, two_cores)
        ratios.append(row.ratio)
        others.append(more)
        yield row
    means = {name: geometric_mean(more[name] for more in others) for name in others[0]}
    yield Row(f"**{title}: geometric mean**", listed(means), "", geometric_mean(ratios))


def settings(networks: dict, kinds: tuple[str, ...], n_seeds: int, **changes: object) -> Iterator:
    for name, network in networks.items():
        for kind in kinds:
            weighted, cascade = cases.one_attempt(network, kind, n_seeds)
            yield f"{name}, {kind}", weighted, cascade.replace(**changes)


def rows() -> Iterator[Row]:
    usual = {name: make() for name, make in cases.NETWORKS.items()}
    two = ("weighted cascade", "p = 0.2")
    yield from group("100 seeds", settings(usual, cases.PROBABILITIES, 100), two_cores=True)
    yield from group("One seed", settings(usual, two, 1))
    yield from group("Linear threshold", settings(usual, two[:1], 100, contagion="threshold"))
    others = {name: make() for name, make in cases.OTHERS.items()}
    yield from group("Other networks, 100 seeds", settings(others, two, 100))
    untuned = {name: ww.Network.from_networkx(make()) for name, make in cases.UNTUNED.items()}
    yield from group("Not tuned on, 30 seeds", settings(untuned, cases.UNTUNED_PROBABILITIES, 30))
