"""The `ink evaluate` command."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import oakgall
from oakgall.cli.ink.options import CapturesArgument, with_capture_options
from oakgall.cli.messages import exit_on, progress_bars, say
from oakgall.cli.options import Format, FormatOption, OutputOption
from oakgall.cli.output import show
from oakgall.records.captures import CaptureOptions
from oakgall.records.inks import InkMethod, InkVerdict, Unit
from oakgall.reports.wording import count_of

if TYPE_CHECKING:
    from oakgall.records.ink_evaluation import InkEvaluation

app = typer.Typer()


@app.command()
@with_capture_options
def evaluate(
    options: CaptureOptions,
    regions: Annotated[Path, typer.Option(metavar="FILE", help="The regions, with a column named ink.")],
    captures: CapturesArgument = None,
    method: Annotated[InkMethod, typer.Option(help="The method to measure.")] = InkMethod.AUTO,
    hold_out: Annotated[
        Unit, typer.Option(help="With capture, a region is judged by other pages alone.")
    ] = Unit.REGION,
    clusters: Annotated[int | None, typer.Option(metavar="K", help="For texture: how many clusters.")] = None,
    band: Annotated[float | None, typer.Option(metavar="NM", help="For texture: the wavelength.")] = None,
    colour: Annotated[bool, typer.Option("--colour", help="For texture: add the ink's colour.")] = False,
    each: Annotated[bool, typer.Option("--each", help="List what each region was taken for.")] = False,
    figure: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw both matrices in this PNG, SVG or PDF file.")
    ] = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Check a method on regions of known ink, and give the confusion and distance matrices."""
    with progress_bars() as progress:
        evaluation = oakgall.evaluate_inks(
            captures or (),
            options,
            regions=regions,
            method=method,
            hold_out=hold_out,
            clusters=clusters,
            band=band,
            colour=colour,
            figure=figure,
            progress=progress,
        )
    show_evaluation(evaluation, format, output, each)


def show_evaluation(
    evaluation: "InkEvaluation", format: Format | None, output: Path | None, each: bool = False
) -> None:
    from oakgall.reports.figures.texture.tables import confusion_table, distance_table

    if each:
        regions = ((one.name, one.ink, one.taken_for, one.cause or None) for one in evaluation.regions)
        show(("name", "ink", "taken_for", "cause"), regions, format, output)
    else:
        confusion = confusion_table(evaluation)
        rows = [("confusion", *row) for row in confusion.rows]
        rows += [("distance", *row, None) for row in distance_table(evaluation).rows]
        show(("(matrix)", *confusion.columns), rows, format, output)
    total = count_of(len(evaluation.regions), "region")
    say(f"By {evaluation.method}, {evaluation.right} of {total} were taken for their own ink.")
    if unjudged := sum(one.taken_for is None for one in evaluation.regions):
        say(f"Taken for no ink: {unjudged}. `oakgall ink evaluate --each` says why.")
    if evaluation.auc is not None:
        say(f"AUC {evaluation.auc:.3f}.")
    if evaluation.method is not InkMethod.TEXTURE:  # which gives no verdicts
        say(f"Pairs in one ink: {_verdicts(evaluation.one_ink)}. In two: {_verdicts(evaluation.two_inks)}.")
    exit_on(evaluation.failures)


def _verdicts(counts: Mapping[InkVerdict, int]) -> str:
    return ", ".join(f"{counts.get(verdict, 0):,} {verdict}" for verdict in InkVerdict)
