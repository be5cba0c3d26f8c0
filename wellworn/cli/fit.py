"""``wellworn fit``."""

from pathlib import Path
from typing import Annotated, Any

import typer

from wellworn.cli.inputs import EventsReader, NetworkReader, events_options, network_options
from wellworn.cli.job import Job
from wellworn.cli.options import Threads, gathers, private_job
from wellworn.cli.routes import Names, Split, top_or_hashtags
from wellworn.environments.errors import InputError
from wellworn.experiments.defaults import STEP

WHOLE_LOG = (
    "The learned spread uses the whole log: --top, --hashtags, --attempts and --start are for the "
    "five classes."
)


def read_if_given(reader: NetworkReader | EventsReader, path: Path | None, flag: str) -> Any:
    """The file's contents, or None. An option for reading a file that was not given is refused."""
    if path is not None:
        return reader.read(path)
    for name, value in reader.options.items():
        if value is not None:
            raise InputError(f"--{reader.flags[name]} says how to read {flag}, which is not given")
    return None


@private_job
@gathers("network_reader", network_options)
@gathers("events_reader", events_options)
def command(
    log: Annotated[Path, typer.Argument(help="A log of reposts, or of story, user and time.")],
    *,
    network: Annotated[
        Path | None, typer.Option(help="Who can reach whom.  [default: learned from the log]")
    ] = None,
    camps: Annotated[
        int | None, typer.Option(help="How many camps there are.  [default: as the log shows]")
    ] = None,
    tick: Annotated[
        str | None,
        typer.Option(help="The shortest time to tell apart, such as 1min.  [default: the log's]"),
    ] = None,
    end: Annotated[
        str | None,
        typer.Option(
            help="When observation ended.  [default: at the last repost, stray dates aside]",
            metavar="TIME",
        ),
    ] = None,
    split: Split = None,
    step: Annotated[str, typer.Option(help="For the five classes: how long a step lasts.")] = STEP,
    top: Annotated[
        int | None,
        typer.Option(
            help="For the five classes: fit so many of the most reposted.  [default: all]"
        ),
    ] = None,
    hashtags: Names = None,
    attempts: Annotated[
        int | None,
        typer.Option(
            help="For the five classes: steps for which an adopter tries.  [default: for ever]"
        ),
    ] = None,
    start: Annotated[
        str | None,
        typer.Option(
            help="For the five classes: when the evidence begins; earlier adopters are seeds.  "
            "[default: the log's beginning or, with no network, --split]",
            metavar="TIME",
        ),
    ] = None,
    threads: Threads = None,
    events_reader: EventsReader,
    network_reader: NetworkReader,
    job: Job,
) -> None:
    """Learn how a log's stories spread and how well that predicts; then fit the papers' models."""
    chosen = top_or_hashtags(top, hashtags)
    options = {"step": step, "top": chosen, "attempts": attempts}
    options |= {"split": split, "start": start, "end": end}
    learning = {"camps": camps, "tick": tick}
    job.start(options | learning | events_reader.settings | network_reader.settings, [log, network])
    from wellworn.experiments.execution.compiling_ahead import compile_ahead
    from wellworn.experiments.fitting.fit_all import fit_all

    compile_ahead("fit", threads)
    links = read_if_given(network_reader, network, "--network")
    events, links = job.hide_ids(events_reader.read(log), links)
    notes = [*events.attrs["notes"], *(links.notes if links else ())]
    if chosen is not None or attempts or start:
        notes.append(WHOLE_LOG)
    fits = fit_all(
        links, events, job.rng, learning=learning, threads=threads, **job.rename(options)
    )
    job.finish(fits, notes)
