"""The terminal: progress, warnings and failures on standard error, and arguments and streams on Windows."""

import glob
import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from oakgall.progress import Progress, silent

if TYPE_CHECKING:
    from rich.progress import TaskID

    from oakgall.errors import Failure


def say(message: str) -> None:
    typer.echo(message, err=True)


def exit_on(failures: Sequence["Failure"]) -> None:
    """Name each input that failed, and end with status 1 if any did."""
    for failure in failures:
        say(f"Failed: {failure.cause}")
    if failures:
        raise typer.Exit(1)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Show a bar for each step, where standard error is a terminal."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True)
    columns = ("{task.description}", bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn())
    steps: dict[str, TaskID] = {}
    with bars.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as display:

        def advance(step: str, done: int, total: int) -> None:
            if step not in steps:
                steps[step] = display.add_task(step)
            display.update(steps[step], completed=done, total=total)

        yield advance


def prepare_streams() -> None:
    """Write UTF-8 to files and pipes, where Windows would use a code page that lacks most names' letters."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # as under pythonw.exe
            setattr(sys, name, Path(os.devnull).open(mode, encoding="utf-8"))  # noqa: SIM115 (open for good)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


def expand_wildcards(arguments: list[str]) -> list[str]:
    """Expand `~`, `*` and `?`, which the shells of Windows leave to the program.

    Typer would expand brackets and `$NAME` too, and so take the folder `Tome 1` for `Tome [1]`.
    """
    return [name for argument in arguments for name in _matches(argument) or [argument]]


def _matches(argument: str) -> list[str]:
    pattern = os.path.expanduser(argument) if argument.startswith(("~/", "~\\")) else argument  # noqa: PTH111
    if "*" not in pattern and "?" not in pattern:
        return [pattern]
    return sorted(glob.glob(pattern.replace("[", "[[]")))  # noqa: PTH207 (the pattern may be absolute)
