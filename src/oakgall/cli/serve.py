"""The commands that open the workbench."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

import oakgall
from oakgall.cli.messages import say
from oakgall.cli.options import DEFAULT_COLLECTION, CollectionOption

app = typer.Typer()


@app.command()
def serve(
    collection: CollectionOption = DEFAULT_COLLECTION,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="By default, 8532 or the next free one.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Open the collection, or an empty one, in your browser."""
    with suppress(KeyboardInterrupt), oakgall.serve(collection=collection, port=port) as workbench:
        say("The workbench is open. Keep its address to yourself. Ctrl-C, or closing this window, stops it.")
        typer.echo(workbench.address)
        if not no_browser:
            workbench.open_browser()
        while True:
            time.sleep(1)


@app.command()
def shortcut(
    folder: Annotated[Path | None, typer.Argument(help="Where to put it. By default, the desktop.")] = None,
    collection: CollectionOption = DEFAULT_COLLECTION,
) -> None:
    """Make a launcher that opens this collection's workbench with a double click."""
    typer.echo(oakgall.shortcut(folder, collection=collection))
