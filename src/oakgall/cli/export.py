"""The command that writes a collection out for other programs."""

from pathlib import Path
from typing import Annotated

import typer

import oakgall
from oakgall.cli.messages import exit_on, progress_bars, say
from oakgall.cli.options import DEFAULT_COLLECTION, CollectionOption, JobsOption
from oakgall.records.exports import Form
from oakgall.workflows.paths import DEFAULT_EXPORT

app = typer.Typer()


@app.command()
def export(
    folder: Annotated[
        Path, typer.Argument(help="Where to write. No file there is replaced.")
    ] = DEFAULT_EXPORT,
    collection: CollectionOption = DEFAULT_COLLECTION,
    only: Annotated[list[Form] | None, typer.Option(help="Write just this. It may be repeated.")] = None,
    jobs: JobsOption = None,
) -> None:
    """Write tables, crops at full resolution, IIIF annotations and the network of books."""
    with progress_bars() as progress:
        done = oakgall.export(folder, collection=collection, only=only or (), jobs=jobs, progress=progress)
    for path in done.paths:
        typer.echo(path)
    if Form.ANNOTATIONS in (only or ()) and not any(path.suffix == ".json" for path in done.paths):
        say("There are no annotations, because no impression comes from a IIIF canvas.")
    exit_on(done.failures)
