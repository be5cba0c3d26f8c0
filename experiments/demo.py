"""The demo: investigate a made-up log, and run an agent class on the network that it shows."""

import shutil
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from wellworn.environments.files.export import write_network
from wellworn.environments.files.output import write_csv
from wellworn.environments.network.network import Network
from wellworn.experiments.combined import Combined
from wellworn.experiments.demo_log import FirstLook, planted_and_found
from wellworn.experiments.example_log import planted_log
from wellworn.experiments.execution.compiling_ahead import compile_ahead
from wellworn.experiments.simulation.sampling import sample_reach
from wellworn.experiments.simulation.whatif import compare

LOG, NETWORK, AGENT = "reposts.csv", "network.csv", "agent.py"
RUNS = 500


class Demo(Combined):
    """The demo's results, and the files with which to go on from them."""

    def __init__(self, *arguments: Any, files: dict[str, Callable[[Path], Any]]) -> None:
        super().__init__(*arguments)
        self._files = files

    def exports(self) -> dict[str, Callable[[Path], Any]]:
        return super().exports() | self._files


def demo(agent: Any, rng: int) -> Demo:
    """Make up a log, find what was planted in it, and spread a rumour among ``agent``'s users.

    Args:
        agent: The module that defines ``Reader``, ``RUMOUR`` and ``SCENARIOS``.
        rng: The seed.
    """
    compile_ahead("demo", None)
    planted = planted_log(rng)
    events = planted.events
    links = events[["sender", "receiver"]].drop_duplicates()
    network = Network.from_links(links.sender, links.receiver, directed=True)
    found = FirstLook(events, rng)
    what_if = compare(
        network, agent.RUMOUR, agent.SCENARIOS, RUNS, user_class=agent.Reader, rng=rng
    )

    headline = [
        f"All of this is made up: a log of {len(events):,} posts of {events.story.nunique()} "
        "stories, with superspreaders, camps and a coordinated ring planted in it.",
        *planted_and_found(planted, found),
        _speed(network, agent, rng),
        f"The log is saved as {LOG}. `wellworn investigate` on it adds routes, a forecast, and "
        "what would have helped.",
    ]
    files: dict[str, Callable[[Path], Any]] = {
        LOG: partial(write_csv, events),
        NETWORK: partial(write_network, network),
        AGENT: partial(shutil.copyfile, agent.__file__),
    }
    questions = {"what-if": f"What would stop a rumour among the agents of {AGENT}?"}
    return Demo({"log": found, "what-if": what_if}, "Demo", headline, questions, files=files)


def _speed(network: Network, agent: Any, rng: int) -> str:
    started = time.perf_counter()
    sample_reach(network, agent.RUMOUR, RUNS, user_class=agent.Reader, rng=rng, threads=1)
    return (
        f"The agent in {AGENT} is an ordinary Python class. Compiled, it made {RUNS} runs of "
        f"{agent.RUMOUR.steps} steps among {network.n_users} users in "
        f"{time.perf_counter() - started:.2f} s, on one core."
    )
