import subprocess
import sys

import wellworn as ww

DESCRIBE = """
import atexit, gc, sys
from wellworn.cli import main
atexit.register(lambda: print("matplotlib" in sys.modules, gc.isenabled()))
main()
"""


def test_a_command_that_draws_nothing_loads_no_plots_and_finds_the_same_communities(tmp_path):
    ww.write_network(network := ww.erdos_renyi_network(200, 400, rng=1), path := tmp_path / "a.txt")
    said = subprocess.check_output([sys.executable, "-c", DESCRIBE, "describe", path], text=True)
    assert said.startswith("\n".join(ww.describe(network).findings()))
    assert said.splitlines()[-1] == "False True"
