"""``wellworn generate``."""

import inspect
from pathlib import Path
from typing import Annotated, Any

import typer

from wellworn.cli.job import Job
from wellworn.cli.options import gathers, job_options, parse_value
from wellworn.cli.startup import import_igraph_without_plots
from wellworn.environments.errors import InputError, one_of
from wellworn.environments.files.locking import must_be_writable


def _shape(
    users: Annotated[str | None, typer.Option(help="Random networks: how many users.")] = None,
    links: Annotated[
        str | None,
        typer.Option(
            help="sccp: a newcomer's least and most, as 3,15. barabasi-albert: a newcomer's. "
            "erdos-renyi: in all."
        ),
    ] = None,
    communities: Annotated[str | None, typer.Option(help="sccp: how many.")] = None,
    clique_size: Annotated[str | None, typer.Option(help="sccp: each one's first users.")] = None,
    arrivals: Annotated[
        str | None, typer.Option(help="sccp: each one's newcomers, as 100 or 50,100,400.")
    ] = None,
    inside: Annotated[str | None, typer.Option(help="sccp: the share of links inside one.")] = None,
) -> dict[str, Any]:
    typed = {name: text.split(",") for name, text in locals().items() if text is not None}
    values = {name: [parse_value(part) for part in parts] for name, parts in typed.items()}
    return {name: parts if len(parts) > 1 else parts[0] for name, parts in values.items()}


@gathers("job", job_options)
@gathers("shape", _shape)
def command(
    kind: Annotated[
        str, typer.Argument(help="sccp, erdos-renyi, barabasi-albert, or the paper's 4a or 4b.")
    ],
    shape: dict[str, Any],
    job: Job,
    file: Annotated[
        Path | None, typer.Argument(help="Where to save it: .csv, .txt, .graphml, .gexf, .parquet.")
    ] = None,
) -> None:
    """Generate a network and save it, with its communities."""
    from wellworn.environments.files.export import write_network
    from wellworn.environments.files.formats import writer_for
    from wellworn.environments.network.generators import GENERATORS
    from wellworn.experiments.metrics.description import GeneratedNetwork

    generator = GENERATORS[one_of("the kind of network", kind, GENERATORS)]
    parameters = inspect.signature(generator).parameters
    if foreign := [name for name in shape if name not in parameters]:
        raise InputError(f"--{foreign[0].replace('_', '-')} does not apply to {kind}")
    if file is None and job.out is None:
        raise InputError(f"say where to save it, as in: wellworn generate {kind} network.csv")
    if file is not None:
        _check_file(file, job.overwrite)
        writer_for(file)
    defaults = {name: each.default for name, each in parameters.items() if name != "rng"}
    job.start({"generator": kind} | defaults | shape)
    import_igraph_without_plots()
    network = generator(**shape, rng=job.rng)
    if file is not None:
        _check_file(file, job.overwrite)  # again, in case it has appeared meanwhile
        write_network(network, file)
        if job.folder:
            job.folder.protected.append(file)
    job.finish(GeneratedNetwork(network), [] if file is None else [f"Saved as {file}."])


def _check_file(file: Path, overwrite: bool) -> None:
    if file.is_dir():
        raise InputError(f"{file} is a folder: name a file")
    if file.exists(follow_symlinks=False) and not overwrite:
        raise InputError(f"{file} exists: choose another name, or add --overwrite")
    if not file.parent.is_dir():
        raise InputError(f"there is no folder {file.parent}")
    must_be_writable(file.parent)
