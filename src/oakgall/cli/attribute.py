"""The command that names a book's printer."""

from pathlib import Path
from typing import Annotated

import typer

import oakgall
from oakgall.cli.messages import say
from oakgall.cli.options import DEFAULT_COLLECTION, CollectionOption, FormatOption, OutputOption
from oakgall.cli.output import show

app = typer.Typer()


@app.command()
def attribute(
    book: Annotated[str, typer.Argument(help="The book's name, as `oakgall books` lists it.")],
    collection: CollectionOption = DEFAULT_COLLECTION,
    dossier: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Picture the evidence in an HTML file."),
    ] = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Rank printers by the blocks that their editions share with a book: likely, or only a lead."""
    from oakgall.reports.attribution import attribution_table, remarks_on

    found = oakgall.attribute(book, collection=collection, dossier=dossier)
    show(*attribution_table(found), format, output)
    for remark in remarks_on(found):
        say(remark)
