"""The command that verifies and repairs a collection."""

from typing import Annotated

import typer

import oakgall
from oakgall.cli.messages import progress_bars
from oakgall.cli.options import DEFAULT_COLLECTION, CollectionOption, FormatOption, JobsOption, OutputOption
from oakgall.cli.output import show

app = typer.Typer()


@app.command()
def check(
    collection: CollectionOption = DEFAULT_COLLECTION,
    rebuild: Annotated[
        bool,
        typer.Option(
            "--rebuild", help="If the database is damaged, keep it aside and make one of what can be read."
        ),
    ] = False,
    jobs: JobsOption = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Verify the collection, repair what can be derived again, and restore decisions from their backup."""
    with progress_bars() as progress:
        checked = oakgall.check(collection=collection, rebuild=rebuild, jobs=jobs, progress=progress)
    rows = ((one.part, one.state, one.detail) for one in checked.observations)
    show(("part", "state", "detail"), rows, format, output)
    if not checked.is_sound:
        raise typer.Exit(1)
