"""The commands that record, list and exchange what a person has decided, and list what is undecided."""

from pathlib import Path
from typing import Annotated

import typer

import oakgall
from oakgall.cli.options import CollectionOption, FormatOption, OutputOption, Summaries, parse_box
from oakgall.cli.output import show
from oakgall.cli.terminal import exit_on, say
from oakgall.collection.decisions import Action, Decision
from oakgall.geometry import Box
from oakgall.paths import DEFAULT_COLLECTION
from oakgall.reports.wording import count_of
from oakgall.vision.detection import Kind

decide = typer.Typer(
    cls=Summaries,
    no_args_is_help=True,
    help="Record, undo, list or exchange decisions. They outrank every verdict.",
)

app = typer.Typer()
app.add_typer(decide, name="decide")

Author = Annotated[
    str | None, typer.Option(envvar="OAKGALL_AUTHOR", help="Who decides. By default, your login name.")
]
BlockArgument = Annotated[int, typer.Argument(help="The number of a block, or of any impression of it.")]
BookArgument = Annotated[str, typer.Argument(help="The book's name.")]
BoxArgument = Annotated[
    Box,
    typer.Argument(parser=parse_box, metavar="X,Y,W,H", help="In the pixels of the upright, full-size scan."),
]
ImpressionArgument = Annotated[int, typer.Argument(help="The number of an impression.")]
MarkArgument = Annotated[int, typer.Argument(help="The mark's number, as `oakgall wear BLOCK` gives it.")]
TextArgument = Annotated[str, typer.Argument(help="Empty text clears it.")]
PageArgument = Annotated[str, typer.Argument(help="The page's label, or its place as '#12'.")]


def tell(decision: Decision, collection: Path) -> None:
    """Say what was recorded, and whatever it contradicts."""
    say(f"{'Undid' if decision.undone else 'Recorded'} {decision}.")
    if decision.action is Action.ADD_BOX:
        typer.echo(decision.subjects[0].impression)
    for found in oakgall.contradictions(collection=collection, involving=decision):
        say(f"Contradiction: {found}. {found.advice}")


@decide.command()
def join(
    a: BlockArgument,
    b: BlockArgument,
    collection: CollectionOption = DEFAULT_COLLECTION,
    author: Author = None,
) -> None:
    """Say that two impressions or blocks are one block."""
    tell(oakgall.decide(collection=collection, author=author).join(a, b), collection)


@decide.command()
def not_same(
    a: ImpressionArgument,
    b: ImpressionArgument,
    collection: CollectionOption = DEFAULT_COLLECTION,
    author: Author = None,
) -> None:
    """Say that two impressions are not from one block."""
    tell(oakgall.decide(collection=collection, author=author).not_same(a, b), collection)


@decide.command()
def split(
    impressions: Annotated[list[int], typer.Argument(help="Their numbers. All must be in one block.")],
    collection: CollectionOption = DEFAULT_COLLECTION,
    author: Author = None,
) -> None:
    """Take these impressions out of their block, as a block of their own."""
    tell(oakgall.decide(collection=collection, author=author).split(*impressions), collection)


@decide.command()
def name(
    block: BlockArgument,
    name: TextArgument,
    collection: CollectionOption = DEFAULT_COLLECTION,
    author: Author = None,
) -> None:
    """Name a block."""
    tell(oakgall.decide(collection=collection, author=author).name(block, name), collection)


@decide.command()
def letter(
    block: BlockArgument,
    letter: TextArgument,
    collection: CollectionOption = DEFAULT_COLLECTION,
    author: Author = None,
) -> None:
    """Give an initial's letter."""
    tell(oakgall.decide(collection=collection, author=author).letter(block, letter), collection)


@decide.command()
def note(
    block: BlockArgument,
    note: TextArgument,
    collection: CollectionOption = DEFAULT_COLLECTION,
    author: Author = None,
) -> None:
    """Write a block's note, in place of any that it has."""
    tell(oakgall.decide(collection=collection, author=author).note(block, note), collection)


@decide.command()
def kind(
    block: BlockArgument,
    kind: Annotated[Kind, typer.Argument(help="What it is.")],
    collection: CollectionOption = DEFAULT_COLLECTION,
    author: Author = None,
) -> None:
    """Correct a block's kind."""
    tell(oakgall.decide(collection=collection, author=author).kind(block, kind), collection)


@decide.command()
def exclude(
    block: BlockArgument,
    reason: Annotated[str, typer.Option(help="Why: that it is a bookplate, say.")] = "",
    collection: CollectionOption = DEFAULT_COLLECTION,
    author: Author = None,
) -> None:
    """Count a block as no evidence for a printer."""
    tell(oakgall.decide(collection=collection, author=author).exclude(block, reason), collection)


@decide.command()
def add_box(
    book: BookArgument,
    page: PageArgument,
    box: BoxArgument,
    collection: CollectionOption = DEFAULT_COLLECTION,
    author: Author = None,
) -> None:
    """Mark an ornament that was missed, and print its number."""
    tell(oakgall.decide(collection=collection, author=author).add_box(book, page, box), collection)


@decide.command()
def move_box(
    impression: ImpressionArgument,
    box: BoxArgument,
    collection: CollectionOption = DEFAULT_COLLECTION,
    author: Author = None,
) -> None:
    """Correct an impression's box. It keeps its number."""
    tell(oakgall.decide(collection=collection, author=author).move_box(impression, box), collection)


@decide.command()
def delete_box(
    impression: ImpressionArgument, collection: CollectionOption = DEFAULT_COLLECTION, author: Author = None
) -> None:
    """Withdraw an impression that is no ornament."""
    tell(oakgall.decide(collection=collection, author=author).delete_box(impression), collection)


@decide.command()
def label(
    book: BookArgument,
    page: PageArgument,
    label: Annotated[str, typer.Argument(help="Its new label, such as A2r.")],
    collection: CollectionOption = DEFAULT_COLLECTION,
    author: Author = None,
) -> None:
    """Give a page its signature or number."""
    tell(oakgall.decide(collection=collection, author=author).label(book, page, label), collection)


@decide.command()
def scale(
    book: BookArgument,
    dpi: Annotated[float | None, typer.Option(help="The scans' pixels an inch.")] = None,
    height: Annotated[float | None, typer.Option(help="Or one image's height, in mm.")] = None,
    page: Annotated[str, typer.Option(help="The page whose height that is.")] = "#1",
    collection: CollectionOption = DEFAULT_COLLECTION,
    author: Author = None,
) -> None:
    """Set a book's scale, so that its blocks are printed at their true size."""
    tell(
        oakgall.decide(collection=collection, author=author).scale(book, dpi=dpi, height=height, page=page),
        collection,
    )


@decide.command()
def two_editions(
    a: BookArgument, b: BookArgument, collection: CollectionOption = DEFAULT_COLLECTION, author: Author = None
) -> None:
    """Count two books as two editions, though they share a setting of type."""
    tell(oakgall.decide(collection=collection, author=author).two_editions(a, b), collection)


@decide.command()
def mark(
    box: BoxArgument,
    lost: Annotated[
        list[int], typer.Option(help="An impression that shows the loss. The box is on the first one's page.")
    ],
    whole: Annotated[list[int], typer.Option(help="One in which the wood prints. Both may be repeated.")],
    collection: CollectionOption = DEFAULT_COLLECTION,
    author: Author = None,
) -> None:
    """Mark damage to a block that `wear` has missed or misread."""
    tell(oakgall.decide(collection=collection, author=author).mark(box, lost=lost, whole=whole), collection)


@decide.command()
def confirm_mark(
    block: BlockArgument,
    number: MarkArgument,
    collection: CollectionOption = DEFAULT_COLLECTION,
    author: Author = None,
) -> None:
    """Count a suspected mark as lasting damage."""
    tell(oakgall.decide(collection=collection, author=author).confirm_mark(block, number), collection)


@decide.command()
def reject_mark(
    block: BlockArgument,
    number: MarkArgument,
    collection: CollectionOption = DEFAULT_COLLECTION,
    author: Author = None,
) -> None:
    """Count a mark as no damage."""
    tell(oakgall.decide(collection=collection, author=author).reject_mark(block, number), collection)


@decide.command()
def printer(
    spelling: Annotated[str, typer.Argument(help="The printer as some book has it.")],
    name: Annotated[str, typer.Argument(help="The name to use for that printer.")],
    collection: CollectionOption = DEFAULT_COLLECTION,
    author: Author = None,
) -> None:
    """Read a spelling in the catalogue as this printer's name."""
    tell(oakgall.decide(collection=collection, author=author).printer(spelling, name), collection)


@decide.command()
def undo(
    number: Annotated[int | None, typer.Argument(help="As `oakgall decide list` gives it.")] = None,
    collection: CollectionOption = DEFAULT_COLLECTION,
    author: Author = None,
) -> None:
    """Take back a decision: by default, your latest."""
    tell(oakgall.decide(collection=collection, author=author).undo(number), collection)


@app.command()
def review(
    collection: CollectionOption = DEFAULT_COLLECTION,
    fleurons: Annotated[bool, typer.Option("--fleurons", help="List pairs of cast flowers too.")] = False,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """List the pairs that may be one block and that nobody has decided, the most useful first."""
    from oakgall.curation.review import review_table

    show(*review_table(oakgall.review(collection=collection, fleurons=fleurons)), format, output)


@decide.command("list")
def list_decisions(
    collection: CollectionOption = DEFAULT_COLLECTION,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """List the decisions, and say which apply, and why any other does not."""
    from oakgall.curation.decide.log import decisions_table

    show(*decisions_table(oakgall.decisions(collection=collection)), format, output)


@decide.command("export")
def export_decisions(
    file: Annotated[Path, typer.Argument(help="The file to write. None is replaced.")],
    collection: CollectionOption = DEFAULT_COLLECTION,
) -> None:
    """Write the decisions as JSON Lines, for a colleague who has the same scans."""
    say(f"Wrote {count_of(oakgall.export_decisions(file, collection=collection), 'decision')} to {file}.")


@decide.command("import")
def import_decisions(
    file: Annotated[Path, typer.Argument(help="An export, or a collection's backup/decisions.jsonl.")],
    collection: CollectionOption = DEFAULT_COLLECTION,
) -> None:
    """Take in a colleague's decisions."""
    done = oakgall.import_decisions(file, collection=collection)
    say(f"Took in {count_of(len(done.taken), 'decision')}; {done.known} were here already.")
    for found in oakgall.contradictions(collection=collection):
        say(f"Contradiction: {found}. {found.advice}")
    exit_on(done.failures)
