"""What the commands say on standard error: progress, warnings and failures."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

from oakgall.workflows.progress import Progress, silent

if TYPE_CHECKING:
    from rich.progress import TaskID

    from oakgall.records.books import Failure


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
