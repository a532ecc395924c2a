"""The `oakgall` program: its commands, and how errors end it."""

import errno
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from oakgall.cli import curation, decisions, inks, ornaments
from oakgall.cli.options import Summaries
from oakgall.cli.terminal import expand_wildcards, prepare_streams, say
from oakgall.errors import UsageError, for_the_user


class Overview(Summaries):
    def sections(self) -> dict[str, tuple[str, ...]]:
        return PURPOSES


app = typer.Typer(
    cls=Overview,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (curation, ornaments, decisions):
    app.add_typer(commands.app)
app.add_typer(inks.app, name="ink")

PURPOSES = {
    "Start": ("demo", "serve", "shortcut", "add"),
    "Ask about ornaments": ("attribute", "editions", "wear", "search", "compare"),
    "Ask about inks": ("ink",),
    "List and publish": ("books", "pages", "impressions", "blocks", "report", "export"),
    "Correct and maintain": ("review", "decide", "rename", "divide", "remove", "check"),
    "Study the methods": ("layers", "evaluate"),
}


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"oakgall {version('oakgall')}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Which woodblock printed this? Which ink wrote this? Answers from scans of old books."""


def _explained(error: Exception) -> str:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        where = f"that holds {error.filename}" if error.filename else "that was being written to"
        return f"The disk {where} is full. Make room on it, and run the command again."
    if isinstance(error, PermissionError) and error.filename:
        # Windows says the same of a file that Excel has open as of one that is forbidden.
        return (
            f"{error.filename2 or error.filename} is open in another program, or you have no right to it. "
            "Close it there and run the command again, or name another place."
        )
    if isinstance(error, FileNotFoundError) and error.filename and not Path(error.filename).parent.exists():
        return f"There is no folder {Path(error.filename).parent}. Make it first, or name another place."
    return str(error)


def main() -> None:
    """Run a command. The status is 0 when it is done, 1 if some input failed, and 2 for wrong usage."""
    # The matrices here are small, and idle threads that wait for the next one would burn the other cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    prepare_streams()
    arguments = expand_wildcards(sys.argv[1:]) if sys.platform == "win32" else sys.argv[1:]
    try:
        app(arguments, prog_name="oakgall")
    except Exception as raised:
        if (error := for_the_user(raised)) is None:
            raise
        say(f"Error: {_explained(error)}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
