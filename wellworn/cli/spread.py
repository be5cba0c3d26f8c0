"""``wellworn spread``."""

from pathlib import Path
from typing import Annotated

import typer

from wellworn.cli.inputs import NetworkReader, network_options
from wellworn.cli.job import Job
from wellworn.cli.options import Threads, gathers, private_job, settings_options
from wellworn.environments.errors import DEFAULT_RUNS
from wellworn.environments.settings.cascade import Cascade


@private_job
@gathers("reader", network_options)
@gathers("cascade", settings_options(Cascade))
def command(
    network: Annotated[Path, typer.Argument(help="The network's file.")],
    cascade: Cascade,
    reader: NetworkReader,
    job: Job,
    runs: Annotated[int, typer.Option(help="How many times to run it.")] = DEFAULT_RUNS,
    threads: Threads = None,
) -> None:
    """Spread a meme over a network, many times."""
    job.start({**cascade.to_dict(), "runs": runs, **reader.settings}, [network])
    from wellworn.experiments.execution.compiling_ahead import compile_ahead

    if job.out:  # for the report's kernels; it starts before the slower imports
        compile_ahead("spread", threads)
    from wellworn.experiments.simulation.ensemble import simulate

    _, read = job.hide_ids(network=reader.read(network))
    cascade = job.rename(cascade)
    job.finish(simulate(read, cascade, runs, rng=job.rng, threads=threads), read.notes)
