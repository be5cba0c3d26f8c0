"""Write the list of kernels that ``experiments/execution/compiling_ahead.py`` reads.

Run it after a change to which kernels a long job calls, or to their types. A test says when.
"""

import json
import subprocess
import sys
from typing import Any

from wellworn.agents.engine import compiling
from wellworn.experiments.execution.compiling_ahead import LIST, described

JOBS = ("investigate", "fit", "demo", "spread")


def kernels_of(job: str) -> list[Any]:
    """The kernels that a job calls on a made-up log. Only a new process shows them all."""
    import wellworn as ww
    from wellworn.cli import demo_agent
    from wellworn.experiments.demo import demo
    from wellworn.experiments.example_log import planted_log
    from wellworn.experiments.fitting.fit_all import fit_all

    events, called, usual = planted_log(1).events, [], compiling._Kernel.compile

    def noting(kernel: Any, given: Any) -> Any:
        name = f"{kernel.py_func.__module__}:{kernel.py_func.__name__}"
        called.append([name, [described(kind) for kind in given]])
        return usual(kernel, given)

    compiling._Kernel.compile = noting
    if job == "investigate":
        ww.investigate(events, rng=1, threads=1)
    elif job == "fit":
        fit_all(None, events, 1, threads=1)
    elif job == "demo":
        demo(demo_agent, 1)
    else:
        chain = ww.Network.from_links(range(50), range(1, 51))
        ww.simulate(chain, ww.Cascade(steps=500), rng=1, threads=1).tables()
    return called


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print("[\n" + ",\n".join(dict.fromkeys(map(json.dumps, kernels_of(sys.argv[1])))) + "\n]")
    else:
        run = [sys.executable, __file__]
        lists = (f'"{job}": {subprocess.check_output([*run, job], text=True)}' for job in JOBS)
        LIST.write_text("{\n" + ",\n".join(lists) + "}\n", "utf-8")
