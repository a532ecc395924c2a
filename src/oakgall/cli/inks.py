"""The `ink` commands."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import oakgall
from oakgall.cli.options import (
    CaptureArgument,
    CapturesArgument,
    CollectionOption,
    Format,
    FormatOption,
    OutputOption,
    RegionsOption,
    Summaries,
    parse_box,
    with_capture_options,
)
from oakgall.cli.output import show
from oakgall.cli.terminal import exit_on, progress_bars, say
from oakgall.collection import Collection
from oakgall.geometry import Box
from oakgall.paths import DEFAULT_COLLECTION
from oakgall.reports.figures import FigureFormat
from oakgall.reports.wording import count_of
from oakgall.sources.captures import CaptureOptions
from oakgall.vision.ink_verdicts import InkMethod, InkVerdict, Unit

if TYPE_CHECKING:
    from oakgall.inks.evaluate import InkEvaluation
    from oakgall.inks.survey.result import InkSurvey
    from oakgall.reports.tables import Table
    from oakgall.vision.spectrum.fading import InkType


app = typer.Typer(
    cls=Summaries,
    help="Map a leaf by ink, compare passages, or see what fades in infrared.",
    no_args_is_help=True,
)

MeasuredOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Draw the pixels that were measured: PNG, SVG or PDF.")
]

MUCH_UNASSIGNED = 0.2  # share of the strokes: enough to hide a passage, and so worth a remark


def _for_texture(help: str, metavar: str | None = None, *flags: str) -> Any:
    return typer.Option(*flags, metavar=metavar, help=help, rich_help_panel="Texture")


@app.command()
@with_capture_options
def compare(
    options: CaptureOptions,
    captures: CapturesArgument = None,
    regions: RegionsOption = None,
    method: Annotated[
        InkMethod,
        typer.Option(help="How to measure. auto is spectrum, or texture if there is only one band."),
    ] = InkMethod.AUTO,
    by: Annotated[
        Unit | None, typer.Option(help="With capture, pool each page's regions, and compare the pages.")
    ] = None,
    figure: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw the curves behind the verdicts: PNG, SVG or PDF."),
    ] = None,
    clusters: Annotated[
        int | None, _for_texture("How many clusters. By default, chosen from the data.", "K")
    ] = None,
    band: Annotated[
        float | None, _for_texture("The wavelength. By default, the longest at which the ink shows.", "NM")
    ] = None,
    colour: Annotated[bool, _for_texture("Add the ink's hue to the features.", None, "--colour")] = False,
    figures: Annotated[
        Path | None, _for_texture("Write the method's figures and tables here.", "FOLDER")
    ] = None,
    figure_format: Annotated[
        FigureFormat, _for_texture("The kind of file for those figures.")
    ] = FigureFormat.PNG,
    measured: MeasuredOption = None,
    collection: CollectionOption = DEFAULT_COLLECTION,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Say of each pair of regions whether their inks are different, and why.

    With no --regions, whole pages are compared, each by the ink that most of it is in.
    Images can tell two inks apart, but cannot prove them one.
    If the collection exists, the comparison is kept in it for the report.
    """
    with progress_bars() as progress:
        comparison = oakgall.compare_inks(
            captures or (),
            options,
            regions=regions,
            method=method,
            by=by,
            figure=figure,
            clusters=clusters,
            band=band,
            colour=colour,
            figures=figures,
            figure_format=figure_format,
            measured=measured,
            collection=collection,
            progress=progress,
        )
    _warn_if_unkept(collection)
    _show(comparison.table(), format, output)
    if comparison.settings is not None:
        for reason in dict.fromkeys(pair.reason for pair in comparison.pairs if pair.similarity is not None):
            say(reason)
    exit_on(comparison.failures)


@app.command("type")
@with_capture_options
def ink_type(
    options: CaptureOptions,
    captures: CapturesArgument = None,
    regions: RegionsOption = None,
    figure: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the curves: PNG, SVG or PDF.")
    ] = None,
    measured: MeasuredOption = None,
    collection: CollectionOption = DEFAULT_COLLECTION,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """See whether writing fades in infrared, and list the kinds of ink that fit.

    It takes a visible and an infrared image of each page.
    With no regions, all the writing of each capture is judged together. Images prove no recipe.
    The answer is in sentences, unless --format or -o asks for rows.
    """
    with progress_bars() as progress:
        typing = oakgall.type_inks(
            captures or (),
            options,
            regions=regions,
            figure=figure,
            measured=measured,
            collection=collection,
            progress=progress,
        )
    _warn_if_unkept(collection)
    if format is None and output is None:
        typer.echo("\n\n".join(map(_in_words, typing.types)))
    else:
        show(*typing.table(), format, output)
    if len(captures or ()) > 1 and not options.bands and not any(ink.band for ink in typing.types):
        say("Each image was taken for a page. Give two of one page as --visible and --infrared.")
    exit_on(typing.failures)


def _in_words(found: "InkType") -> str:
    """As a row of a table, this would be several screens wide."""
    lines = [f"{found.name}: {found.seen}", f"  {found.reason}"]
    if found.fits:
        lines.append(f"  That fits: {'; '.join(found.fits)}.")
    return "\n".join(lines)


@app.command()
@with_capture_options
def survey(
    options: CaptureOptions,
    captures: CapturesArgument = None,
    figure: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the map: PNG, SVG or PDF.", dir_okay=False)
    ] = None,
    like: Annotated[
        Box | None,
        typer.Option(
            parser=parse_box,
            metavar="X,Y,W,H",
            help="Find where else the ink in this box of the first capture is.",
        ),
    ] = None,
    labels: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Write each pixel's group as a grey PNG: 255 for none.", dir_okay=False
        ),
    ] = None,
    collection: CollectionOption = DEFAULT_COLLECTION,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Find the writing, group it by ink, and point out a leaf that stands apart.

    Each row is a passage: neighbouring writing of one group. Group 1 has the most writing.
    If the collection exists, the survey is kept in it for the report.
    """
    with progress_bars() as progress:
        found = oakgall.survey_inks(
            captures or (),
            options,
            like=like,
            figure=figure,
            labels=labels,
            collection=collection,
            progress=progress,
        )
    _warn_if_unkept(collection)
    _show(found.table(), format, output)
    _explain(found)
    exit_on(found.failures)


def _show(table: "Table", format: Format | None, output: Path | None) -> None:
    """A screen has no room for files and checksums, which a saved table carries."""
    columns, rows = table
    if output is None and format in (None, Format.TABLE):
        kept = [
            at
            for at, name in enumerate(columns)
            if not name.startswith(("box_", "file", "checksum", "version"))
        ]
        columns, rows = tuple(columns[at] for at in kept), [tuple(row[at] for at in kept) for row in rows]
    show(columns, rows, format, output)


def _warn_if_unkept(folder: Path) -> None:
    if Collection(folder).is_read_only:
        say(f"The collection in {folder} is read-only, so this result is not kept in it.")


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
        elif leaf.unassigned >= MUCH_UNASSIGNED and not found.like:
            say(
                f"On {leaf.capture}, {leaf.unassigned:.0%} of the marks are in no group. They are grey in "
                "the map that --figure draws. To test writing among them, use `oakgall ink compare`."
            )
    for note in found.notes:
        say(note)


@app.command()
@with_capture_options
def mask(
    options: CaptureOptions,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="A PNG or TIFF file.", dir_okay=False)
    ],
    capture: CaptureArgument = None,
) -> None:
    """Write the writing black on white, without stains, show-through or the backing."""
    found = oakgall.mask_ink(capture, options, output=output)
    if found.ink.any():
        say(
            f"{output} shows the writing as seen in {', '.join(found.bands)}. "
            f"Its strokes are about {found.stroke_width:.0f} pixels wide."
        )
    else:
        say(f"{output} is blank: nothing in {found.capture} stands out from its support as writing does.")
    exit_on(found.failures)


@app.command()
@with_capture_options
def separate(
    options: CaptureOptions,
    capture: CaptureArgument = None,
    regions: RegionsOption = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FOLDER", help="Where to write. By default, NAME-inks.", file_okay=False
        ),
    ] = None,
    format: FormatOption = None,
) -> None:
    """Write a picture of each ink alone, as if the others were not there.

    The inks are the survey's groups or, with --regions, those of the regions.
    Draw each where its ink stands alone.
    """
    found = oakgall.separate_inks(capture, options, regions=regions, output=output or "")
    show(*found.table(), format)
    if len(found.inks) == 1 and not regions:
        say("The survey found one group. If you see another ink, draw a region in each and give --regions.")
    exit_on(found.failures)


@app.command()
@with_capture_options
def view(
    options: CaptureOptions,
    capture: CaptureArgument = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FOLDER", help="Where to write. By default, NAME-view.", file_okay=False
        ),
    ] = None,
    components: Annotated[
        Box | None,
        typer.Option(
            parser=parse_box,
            metavar="X,Y,W,H",
            help="For faded writing: add principal and independent components, fitted on this box.",
        ),
    ] = None,
    format: FormatOption = None,
) -> None:
    """Write the registered bands and the false-colour infrared picture, and say how each band was moved."""
    viewed = oakgall.view_capture(capture, options, output=output, components=components)
    show(*viewed.table(), format)
    if viewed.false_colour:
        red, green, blue = viewed.shown
        say(f"{viewed.false_colour} shows {red} as red, {green} as green and {blue} as blue.")
        say("Ink that fades in infrared is red there. What stays dark is black, grey or blue-green.")
    else:
        say("There is no false-colour picture: it takes a visible and an infrared image.")
    if viewed.components:
        say(f"{viewed.components[0].parent} has {len(viewed.components)} components. Look through them all.")
    exit_on(viewed.failures)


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
    if each:
        regions = (
            (region.name, region.ink, region.taken_for, region.cause or None) for region in evaluation.regions
        )
        show(("name", "ink", "taken_for", "cause"), regions, format, output)
    else:
        show(*evaluation.table(), format, output)
    total = count_of(len(evaluation.regions), "region")
    say(f"By {evaluation.method}, {evaluation.right} of {total} were taken for their own ink.")
    if unjudged := sum(region.taken_for is None for region in evaluation.regions):
        say(f"Taken for no ink: {unjudged}. `oakgall ink evaluate --each` says why.")
    if evaluation.auc is not None:
        say(f"AUC {evaluation.auc:.3f}.")
    if evaluation.method is not InkMethod.TEXTURE:  # which gives no verdicts
        say(f"Pairs in one ink: {_verdicts(evaluation.one_ink)}. In two: {_verdicts(evaluation.two_inks)}.")
    exit_on(evaluation.failures)


def _verdicts(counts: Mapping[InkVerdict, int]) -> str:
    return ", ".join(f"{counts.get(verdict, 0):,} {verdict}" for verdict in InkVerdict)
