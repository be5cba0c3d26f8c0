"""Every interface.

Each cell has the time, with kernels compiled and on both cores, and the process's peak memory
meanwhile. Python calls are timed after a small call has loaded their code. Those that take the same
input share a process, which gives back its free memory before each; a fit is read afresh for each.
Commands are timed from start to exit, and save their reports. The networks are SCCP, of 404, 4,004
and 40,004 users with 22 links each, so the usual one is Facebook's size. The cascade retries for
500 steps from ten seeds, at p = 0.0005. The logs have 6,000, 60,000 and 600,000 reposts: of 16
hashtags or, from `fit_spread` on, of stories with Zipf sizes and a mean of 30. What follows one
story follows the largest. The last rows are start-up.
"""

import ctypes
import gc
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from harness import data, duration, process, timed

COLUMNS = ("feature", "small", "usual", "ten times")
SCALES = (1, 10, 100)
COMMAND = [sys.executable, "-m", "wellworn"]
SETTINGS = "--n-seeds 10 --probability 0.0005 --steps 500"
COMMANDS = {
    "describe": "describe network.txt",
    "generate": "generate sccp --communities 4 --arrivals {arrivals} --links 10,34",
    "spread, 1,000 runs": f"spread network.txt {SETTINGS}",
    "whatif, 2 × 1,000 runs": "whatif study.toml",
    "sweep, 8 × 50 runs": f"sweep network.txt --vary attempts=1:400 --design grid {SETTINGS}",
    "routes": "routes log.csv",
    "fit": "fit log.csv",
    "investigate": "investigate stories.csv",
}


type Calls = dict[str, Callable[..., Any]]  # one that takes an argument is given the saved fit


def on_networks(folder: Path) -> Calls:
    import mesa

    import wellworn as ww

    network = ww.read_network(folder / "network.txt")
    _ = network.users
    cascade = ww.Cascade(n_seeds=10, probability=0.0005, steps=500)
    once = ww.Cascade(n_seeds=10, probability="weighted-cascade", attempts=1)
    ban = {"ban": ww.BlockUsers("degree", count=10, at=20)}
    habits = ww.Reinforcement(interactions=network.n_users // 100 + 1)
    walks = {"reinforcement": habits, "spread": ww.Hashtags(n_hashtags=16)}
    batch = {"network": network, "spread": cascade}

    class Own(ww.User):
        def accepts(self, sender: ww.User) -> bool:
            return super().accepts(sender)

    class Chooser(ww.User):
        def choose_recipient(self) -> Any:
            return super().choose_recipient()

    class Sceptic(ww.User):
        doubt: float = 0.1

        def accepts(self, sender: ww.User) -> bool:
            return super().accepts(sender) and self.random.random() > self.doubt

    def model(**settings: Any) -> Callable[[], Any]:
        return lambda: ww.SocialModel(network, rng=1, **settings).run_model()

    return {
        "`simulate`, 1,000 runs": lambda: ww.simulate(network, cascade, rng=1).curves,
        "… 100 runs of a user's compiled class": lambda: (
            ww.simulate(network, cascade, 100, user_class=Sceptic, rng=1).curves
        ),
        "`sample_reach`, one attempt, 10,000 runs": lambda: ww.sample_reach(network, once, rng=1),
        "`compare`, 2 × 1,000 runs": lambda: ww.compare(network, cascade, ban, rng=1).summary,
        "`choose_seeds`, k = 20": lambda: ww.choose_seeds(network, once, 20, rng=1),
        "`choose_blocks`, k = 20": lambda: ww.choose_blocks(network, once, 20, rng=1),
        "`SocialModel`, cascade": model(spread=cascade),
        "… with its own `accepts`": model(spread=cascade, user_class=Own),
        "`SocialModel`, reinforcement and 16 hashtags": model(**walks),
        "… with its own `choose_recipient`": model(**walks, user_class=Chooser),
        "`batch_run`, 50 runs": lambda: mesa.batch_run(
            ww.SocialModel, batch, rng=range(50), display_progress=False
        ),
        "`sweep`, 8 × 50 runs": lambda: ww.sweep(
            network, {"attempts": range(50, 401, 50)}, spread=cascade, rng=1
        ),
    }


def on_hashtags(folder: Path) -> Calls:
    import wellworn as ww

    events = ww.read_events(folder / "log.csv")
    return {
        "`find_routes`": lambda: ww.find_routes(events, rng=1),
        "`fit_cascade`": lambda: ww.fit_cascade(None, events),
        "`fit_preferences`": lambda: ww.fit_preferences(events),
        "`calibrate`": lambda: ww.calibrate(events, rng=1),
    }


def on_stories(folder: Path) -> Calls:
    import mesa

    import wellworn as ww

    events = ww.read_events(folder / "stories.csv")
    story = events.story.value_counts().index[0]
    rows = events[events.story == story]
    scenarios = {"takedown": ww.Takedown(at="1h"), "nudge": ww.Nudge(0.2)}

    def batch(fit: Any) -> Any:
        settings = {"network": fit.network, "spread": fit.cascade}
        return mesa.batch_run(ww.SocialModel, settings, rng=range(50), display_progress=False)

    return {
        "`fit_spread`, saved": lambda: ww.fit_spread(events, rng=1).save(folder / "fit.npz"),
        "`next_adopters`, 100 adopters in": lambda fit: fit.next_adopters(rows[:100]),
        "`forecast`": lambda fit: fit.forecast(story, rng=1),
        "`simulate` a fit, 1,000 runs": lambda fit: (
            ww.simulate(fit.network, fit.cascade, rng=1).curves
        ),
        "`SocialModel` of a fit": lambda fit: ww.SocialModel(
            fit.network, spread=fit.cascade, rng=1
        ).run_model(),
        "`batch_run` of a fit, 50 runs": batch,
        "`trace`": lambda: ww.trace(events, story),
        "`trace_stories`": lambda: ww.trace_stories(events),
        "`rank_accounts`, given a fit": lambda fit: ww.rank_accounts(events, fit=fit, rng=1),
        "`find_coordination`": lambda: ww.find_coordination(events, rng=1),
        "`replay`, 2 × 100 runs": lambda fit: fit.replay(story, events, scenarios, 100, rng=1),
        "`compare_policies`, given a fit": lambda fit: ww.compare_policies(events, fit=fit, rng=1),
        "`investigate`": lambda: ww.investigate(events, rng=1),
    }


GROUPS = {"networks": on_networks, "hashtags": on_hashtags, "stories": on_stories}


def prepare(folder: Path, scale: int) -> None:
    from bench_routes import generated_log
    from generated_logs import large_log

    import wellworn as ww

    network = ww.sccp_network(communities=4, arrivals=100 * scale - 9, links=(10, 34), rng=1)
    network.to_pandas().iloc[:, :2].to_csv(
        folder / "network.txt", sep=" ", header=False, index=False
    )
    generated_log(6000 * scale, 1800 * scale).to_csv(folder / "log.csv", index=False)
    large_log(6000 * scale, 1800 * scale, 200 * scale).to_csv(folder / "stories.csv", index=False)
    cascade = ww.Cascade(n_seeds=10, probability=0.0005, steps=500)
    ban = {"ban": ww.BlockUsers("degree", count=10, at=20)}
    ww.Study({"file": folder / "network.txt"}, cascade, ban).save(folder / "study.toml")


def measure(group: str, folder: Path, only: str = "") -> Iterator[tuple[str, str]]:
    """The name and the cell of each of a group's calls that has ``only`` in its name."""
    import pyarrow

    import wellworn as ww

    for name, call in GROUPS[group](folder).items():
        if re.search(only, name):
            given = [ww.read_fit(folder / "fit.npz")] if call.__code__.co_argcount else []
            gc.collect()
            pyarrow.default_memory_pool().release_unused()
            ctypes.CDLL(None).malloc_trim(0)
            Path("/proc/self/clear_refs").write_text("5")  # the peak starts again
            seconds = timed(partial(call, *given), 1)[0]
            peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
            yield name, cell(seconds, int(peak) / 1024)


def cell(seconds: float, megabytes: float) -> str:
    return f"{duration(seconds)}, {megabytes:,.0f} MB"


def rows() -> Iterator[tuple[str, ...]]:
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(scale)) for scale in SCALES]
        for folder, scale in zip(folders, SCALES, strict=True):
            folder.mkdir()
            process([sys.executable, __file__, "prepare", folder, scale])
        for group in GROUPS:
            said = process([sys.executable, __file__, group, "", folders[0], *folders])[2]
            table: dict[str, list[str]] = {}
            for name, figures in (line.split("\t") for line in said.splitlines()):
                table.setdefault(name, []).append(figures)
            yield from ((name, *cells[1:]) for name, cells in table.items())
        for name, text in COMMANDS.items():
            runs = []
            for folder, scale in [(folders[0], 1), *zip(folders, SCALES, strict=True)]:
                words = text.format(arrivals=100 * scale - 9).split()
                saving = ["--rng", 1, "--out", tempfile.mkdtemp(dir=scratch)]
                runs.append(process([*COMMAND, *words, *saving], cwd=folder))
            command, _, detail = name.partition(",")
            label = f"`wellworn {command}`{detail and ','}{detail}"
            yield label, *(cell(seconds, peak) for seconds, peak, _ in runs[1:])
        yield from start_up(scratch)


def start_up(scratch: str) -> Iterator[tuple[str, ...]]:
    def best(*words: Any) -> str:
        return cell(*min(process([*COMMAND, *words], cwd=scratch)[:2] for _ in range(3)))

    def first(*words: Any) -> str:
        empty = os.environ | {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=scratch)}
        return cell(*process([*COMMAND, *words], cwd=scratch, env=empty)[:2])

    said = process([sys.executable, __file__, "preset", scratch])
    yield '`paper_network("4a")`, 65,800 users', "", cell(float(said[2]), said[1]), ""
    yield "`wellworn --help`", "", best("--help"), ""
    yield "`wellworn demo`", "", best("demo"), ""
    yield "… compiling", "", first("demo"), ""
    options = [
        "--seeds",
        "0,107",
        "--steps",
        "500",
        "--runs",
        "1000",
        "--rng",
        "1",
        "--out",
        "results",
    ]
    spread = ["spread", data("facebook_combined.txt"), *options]
    yield "`wellworn spread` on Facebook itself", "", best(*spread), ""
    yield "… compiling", "", first(*spread), ""
    for command in ("fit", "investigate"):
        words = [command, data("midterms2010.csv.gz"), "--rng", 1, "--out", command]
        yield f"`wellworn {command}` on midterms2010, compiling", "", first(*words), ""


if __name__ == "__main__":
    task, *rest = sys.argv[1:]
    if task == "prepare":  # FOLDER SCALE
        prepare(Path(rest[0]), int(rest[1]))
    elif task == "preset":
        import wellworn as ww

        print(timed(lambda: ww.paper_network("4a", rng=1))[0])
    else:  # GROUP ONLY FOLDER..., the smallest first
        for each in rest[1:]:
            for row in measure(task, Path(each), rest[0]):
                print(*row, sep="\t", flush=True)
