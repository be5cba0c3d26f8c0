"""The options that say how to read a network or a repost log."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import typer

from wellworn.cli.startup import import_igraph_without_plots
from wellworn.environments.files.wording import LOG_FLAGS, NETWORK_FLAGS, as_flag, read_in_words

if TYPE_CHECKING:
    import pandas as pd

    from wellworn.environments.network.network import Network


@dataclass(frozen=True)
class _Reader:
    """``options`` are a reader's keywords; ``flags`` say what the command line calls them."""

    options: Mapping[str, Any]
    flags: ClassVar[dict[str, str]]

    @property
    def settings(self) -> dict[str, Any]:
        """The options that were given, for the record. A ``Path`` among them is an input."""
        given = {name: value for name, value in self.options.items() if value is not None}
        return {self.flags[name].replace("-", "_"): value for name, value in given.items()}

    def _read(self, reader: Any, path: Path) -> Any:
        return read_in_words(partial(as_flag, self.flags), reader, path, **self.options)


class NetworkReader(_Reader):
    """Reads networks with the options given."""

    flags: ClassVar = NETWORK_FLAGS

    def read(self, path: Path) -> "Network":
        """The network, whose notes name options as the command line does."""
        from wellworn.environments.files.networks import read_network

        import_igraph_without_plots()
        return self._read(read_network, path)


class EventsReader(_Reader):
    """Reads repost logs with the options given."""

    flags: ClassVar = LOG_FLAGS

    def read(self, path: Path) -> "pd.DataFrame":
        """The log, whose notes name options as the command line does."""
        from wellworn.environments.files.events import read_events

        return self._read(read_events, path)


def _column(help: str) -> Any:
    return typer.Option(help=help, metavar="NAME|N")


def network_options(
    directed: Annotated[
        bool | None,
        typer.Option(
            "--directed/--undirected",
            help="Whether the first column sends to the second, one way only.  "
            "[default: as the file declares, else undirected]",
        ),
    ] = None,
    reverse: Annotated[
        bool, typer.Option("--reverse", help="The second column sends to the first: A follows B.")
    ] = False,
    nodes: Annotated[
        Path | None,
        typer.Option(help="Table of users, whose columns are kept.", metavar="FILE"),
    ] = None,
    from_column: Annotated[str | None, _column("Column of each link's first user.")] = None,
    to_column: Annotated[str | None, _column("Column of each link's second user.")] = None,
    weight_column: Annotated[str | None, _column("Column of the weights, or none.")] = None,
    header: Annotated[
        bool | None,
        typer.Option("--header/--no-header", help="Whether the first row names the columns."),
    ] = None,
    decimal: Annotated[
        str | None, typer.Option(help="Decimal mark of the weights.", metavar=".|,")
    ] = None,
    text_ids: Annotated[
        bool, typer.Option("--text-ids", help="Keep the network's ids as written.")
    ] = False,
) -> NetworkReader:
    """The options of ``read_network``."""
    return NetworkReader(
        {
            "directed": directed,
            "reverse": reverse or None,
            "nodes": nodes,
            "sender": from_column,
            "receiver": to_column,
            "weight": False if weight_column == "none" else weight_column,
            "header": header,
            "decimal": decimal,
            "text_ids": text_ids or None,
        }
    )


def events_options(
    sender_column: Annotated[
        str | None, _column("Column of the user who was reposted, or none.")
    ] = None,
    receiver_column: Annotated[str | None, _column("Column of the user who reposted.")] = None,
    time_column: Annotated[str | None, _column("Column of the times.")] = None,
    story_column: Annotated[
        str | None, _column("Column of what was shared, such as a URL.")
    ] = None,
    hashtags_column: Annotated[str | None, _column("Column that lists hashtags.")] = None,
    text_column: Annotated[str | None, _column("Column of text to take hashtags from.")] = None,
    time_format: Annotated[
        str | None,
        typer.Option(
            help="day-first, month-first, year-first, s, ms, excel, or a pattern.", metavar="FORMAT"
        ),
    ] = None,
    log_text_ids: Annotated[
        bool, typer.Option("--log-text-ids", help="Keep the log's ids as written.")
    ] = False,
) -> EventsReader:
    """The options of ``read_events``."""
    return EventsReader(
        {
            "sender": False if sender_column == "none" else sender_column,
            "receiver": receiver_column,
            "time": time_column,
            "story": story_column,
            "hashtags": hashtags_column,
            "text": text_column,
            "time_format": time_format,
            "text_ids": log_text_ids or None,
        }
    )
