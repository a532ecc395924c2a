"""A report, dossier or catalogue: one HTML file that needs no network, no scripts and no other file."""

import io
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from jinja2 import Environment, PackageLoader, StrictUndefined

from oakgall.errors import OakgallError
from oakgall.records.ornaments import Impression
from oakgall.records.report import ReportContents
from oakgall.records.stock import Stock
from oakgall.records.wear import Wear
from oakgall.reports.attribution import by_ground, kinds_of
from oakgall.reports.layouts.catalogue import (
    plate_pixels,
    short_date,
    siglum,
    size_of,
    table_parts,
    timeline_of,
)
from oakgall.reports.layouts.dossier import books_in, pictured_in, pictured_witnesses, tracks_of
from oakgall.reports.layouts.ink_drawings import chart_of, colour_of, strokes_address
from oakgall.reports.layouts.inks import lay_out_inks, leaf_size, numbered
from oakgall.reports.layouts.ornaments import lay_out_ornaments
from oakgall.reports.pictures import Pictures, data_address, jpeg_address
from oakgall.reports.wear import remarks_on_block
from oakgall.reports.wording import count_of


def write_report(contents: ReportContents, path: Path) -> None:
    ornaments, exhibits = lay_out_ornaments(contents), _exhibits(contents)
    _write(
        "report.html",
        path,
        contents=contents,
        ornaments=ornaments,
        inks=[*contents.ink_surveys, *contents.ink_typings, *contents.ink_comparisons],
        leaf_size=leaf_size(contents),
        comparisons=[lay_out_inks(comparison) for comparison in contents.ink_comparisons],
        pictures=Pictures(contents.pictures, ornaments.impressions, [*exhibits, *ornaments.faced]),
    )


def write_dossier(contents: ReportContents, path: Path) -> None:
    """Write the evidence for the one attribution among the contents."""
    exhibits = _exhibits(contents)
    reused = [impression for impression, count in Counter(exhibits).items() if count > 1]
    pictures = Pictures(contents.pictures, exhibits, reused)
    _write("dossier.html", path, contents=contents, pictures=pictures, printed=True, inks=[])


def write_catalogue(contents: ReportContents, stock: Stock, path: Path) -> None:
    _write(
        "catalogue.html",
        path,
        contents=contents,
        stock=stock,
        plate_size=plate_pixels(len(stock.plates)),
        pictures=Pictures({}, (), ()),
        printed=True,
        inks=[],
    )


def _exhibits(contents: ReportContents) -> Sequence[Impression]:
    return [impression for one in contents.attributions for impression in pictured_in(one)]


def _write(template: str, path: Path, **context: object) -> None:
    """Write a page a piece at a time. An earlier one stays in place until this one is whole."""
    if path.exists() and not path.is_file():
        raise OakgallError(f"{path} is not a file. Name a file for the report, such as report.html.")
    pieces = _environment().get_template(template).generate(context)
    partial = path.with_name(f".{path.name}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            # A file name that is not valid Unicode must not cost the whole report.
            with partial.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
                file.writelines(pieces)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise OakgallError(f"{path} cannot be written: {error.strerror}. Name another place.") from error


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("oakgall.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(counted=count_of, data_address=data_address, file_name=_file_name)
    environment.filters.update(chart_of=chart_of, colour_of=colour_of, numbered=numbered)
    environment.filters.update(strokes_address=strokes_address, wear_address=_wear_address)
    environment.filters.update(by_ground=by_ground, kinds_of=kinds_of, remarks_on_block=remarks_on_block)
    environment.filters.update(books_in=books_in, pictured_witnesses=pictured_witnesses, tracks_of=tracks_of)
    environment.filters.update(short_date=short_date, siglum=siglum, size_of=size_of)
    environment.filters.update(table_parts=table_parts, timeline_of=timeline_of)
    return environment


def _wear_address(wear: Wear, version: str) -> str:
    # Matplotlib takes longer to load than most reports take to write.
    from matplotlib import rc_context

    from oakgall.reports.figures.wear import draw_wear

    picture = io.BytesIO()
    with rc_context({"text.parse_math": False}):  # a book's name may hold dollar signs
        draw_wear(wear, version).savefig(picture, format="jpeg", dpi=170)
    return jpeg_address(picture.getvalue())


def _file_name(source: str) -> str:
    """Reports get passed on, so they keep the author's folders to themselves."""
    return PureWindowsPath(source).name  # which splits at either kind of slash
