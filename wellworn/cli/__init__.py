"""The command line. Each command is a module here that imports its heavy libraries when run."""

import importlib
import logging
import sys
import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand

from wellworn import __version__
from wellworn.cli.startup import spare_libraries_from_collection
from wellworn.environments.errors import InputError
from wellworn.environments.interrupts import prompt_interrupts

COMMANDS = "demo investigate describe generate spread routes whatif sweep fit reproduce app"


class _Command(TyperCommand):
    """Refuses a repeated option, of which Typer would keep only the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            if count > 1 and not (option.multiple or option.is_eager):
                name = " or ".join([*option.opts, *option.secondary_opts])
                hint = "" if getattr(option, "is_flag", False) else ", with commas in a list"
                raise InputError(f"{name} is given {count} times: give it once{hint}")
        return super().parse_args(ctx, args)


program = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for _name in COMMANDS.split():
    program.command(_name, cls=_Command)(importlib.import_module(f"{__name__}.{_name}").command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"wellworn {__version__}")
        raise typer.Exit


@program.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Investigate how stories spread in a log, and simulate your own agents at compiled speed."""


class _SayOnce(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)
        self.setLevel(logging.CRITICAL)


def _note(message: Any, *_: Any, **__: Any) -> None:
    print(f"Note: {message}", file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command. Bad input gives one message and exit code 2."""
    compiling = logging.getLogger("wellworn.compiling")
    compiling.setLevel(logging.INFO)
    compiling.handlers = [_SayOnce()]
    if arguments is None:
        spare_libraries_from_collection()
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    try:
        with prompt_interrupts(), warnings.catch_warnings():
            warnings.showwarning = _note
            program(arguments, prog_name="wellworn", obj=arguments)
    except InputError as error:
        message = str(error)
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except MemoryError:
        message = "this needs more memory than the machine has free"
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(2)
