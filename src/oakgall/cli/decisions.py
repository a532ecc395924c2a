"""The commands that list and exchange decisions, and list what is still undecided."""

from pathlib import Path
from typing import Annotated

import typer

import oakgall
from oakgall.cli import decide
from oakgall.cli.messages import exit_on, say
from oakgall.cli.options import DEFAULT_COLLECTION, CollectionOption, FormatOption, OutputOption
from oakgall.cli.output import show
from oakgall.records.decisions import Action
from oakgall.reports.wording import count_of

app = typer.Typer()
app.add_typer(decide.app, name="decide")


@app.command()
def review(
    collection: CollectionOption = DEFAULT_COLLECTION,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """List the pairs that may be one block and that nobody has decided, the most useful first."""
    from oakgall.reports.listings import review_table

    show(*review_table(oakgall.review(collection=collection)), format, output)


@decide.app.command("list")
def list_decisions(
    collection: CollectionOption = DEFAULT_COLLECTION,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """List the decisions, and say which have been undone or are contradicted."""
    log = [one for one in oakgall.decisions(collection=collection) if one.action is not Action.UNDO]
    states = {
        found.overruled.number: f"overruled by {' with '.join(str(one.number) for one in found.by)}"
        for found in oakgall.contradictions(collection=collection)
    } | {one.number: "undone" for one in log if one.undone}
    rows = (
        (
            one.number,
            one.made_at,
            one.author,
            one.action,
            one.about,
            one.value,
            states.get(one.number, "stands"),
        )
        for one in log
    )
    show(("decision", "time", "author", "action", "about", "value", "state"), rows, format, output)


@decide.app.command("export")
def export_decisions(
    file: Annotated[Path, typer.Argument(help="The file to write. None is replaced.")],
    collection: CollectionOption = DEFAULT_COLLECTION,
) -> None:
    """Write the decisions as JSON Lines, for a colleague who has the same scans."""
    say(f"Wrote {count_of(oakgall.export_decisions(file, collection=collection), 'decision')} to {file}.")


@decide.app.command("import")
def import_decisions(
    file: Annotated[Path, typer.Argument(help="An export, or a collection's backup/decisions.jsonl.")],
    collection: CollectionOption = DEFAULT_COLLECTION,
) -> None:
    """Take in a colleague's decisions."""
    done = oakgall.import_decisions(file, collection=collection)
    say(f"Took in {count_of(len(done.taken), 'decision')}; {done.known} were here already.")
    for found in oakgall.contradictions(collection=collection):
        say(f"Contradiction: {found}. Undo one of them.")
    exit_on(done.failures)
