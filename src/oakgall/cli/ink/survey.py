"""The `ink survey` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import oakgall
from oakgall.cli.ink.options import CapturesArgument, with_capture_options
from oakgall.cli.messages import exit_on, progress_bars, say
from oakgall.cli.options import DEFAULT_COLLECTION, CollectionOption, FormatOption, OutputOption
from oakgall.cli.output import show
from oakgall.records.captures import CaptureOptions
from oakgall.reports.wording import count_of

if TYPE_CHECKING:
    from oakgall.records.survey import InkSurvey

app = typer.Typer()

MUCH_UNASSIGNED = 0.2  # share of the strokes: enough to hide a passage, and so worth a remark


@app.command()
@with_capture_options
def survey(
    options: CaptureOptions,
    captures: CapturesArgument = None,
    figure: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the map: PNG, SVG or PDF.", dir_okay=False)
    ] = None,
    collection: CollectionOption = DEFAULT_COLLECTION,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Find the writing, group it by ink, and point out a leaf that stands apart.

    Each row is a passage: neighbouring writing of one group. Group 1 has the most writing.
    If the collection exists, the survey is kept in it for the report.
    """
    from oakgall.reports.ink_listings import passages_table

    with progress_bars() as progress:
        found = oakgall.survey_inks(
            captures or (), options, figure=figure, collection=collection, progress=progress
        )
    show(*passages_table(found), format, output)
    _explain(found)
    exit_on(found.failures)


def _explain(found: "InkSurvey") -> None:
    for group in found.groups:
        where = f", on {count_of(len(group.captures), 'capture')}" if len(found.maps) > 1 else ""
        say(f"Group {group.number} has {group.share:.1%} of the assigned writing{where}.")
    for pair in found.differences:
        if pair.a == "group 1" and pair.difference is not None:
            interval = f"{pair.difference:.1f} deviations (90% interval {pair.low:.1f} to {pair.high:.1f})"
            say(f"{pair.b.capitalize()} lies {interval} from group 1. {pair.reason}")
    for leaf in found.maps:
        if leaf.apart:
            say(f"{leaf.capture} stands apart. {leaf.apart}")
        if leaf.cause:
            say(f"{leaf.capture} is not grouped. {leaf.cause}")
        elif leaf.unassigned >= MUCH_UNASSIGNED:
            say(
                f"On {leaf.capture}, {leaf.unassigned:.0%} of the marks are in no group. They are grey in "
                "the map that --figure draws. To test writing among them, use `oakgall ink compare`."
            )
    for note in found.notes:
        say(note)
