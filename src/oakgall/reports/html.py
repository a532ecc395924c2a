"""The report: one HTML file that needs no network, no scripts and no other file."""

from pathlib import Path, PureWindowsPath

from jinja2 import Environment, PackageLoader, StrictUndefined

from oakgall.errors import OakgallError
from oakgall.records.report import ReportContents
from oakgall.reports.ink_drawings import chart_of, colour_of, strokes_address
from oakgall.reports.ink_layout import lay_out_inks, leaf_size, numbered
from oakgall.reports.ornament_layout import lay_out_ornaments
from oakgall.reports.pictures import Pictures, data_address


def write_report(contents: ReportContents, path: Path) -> None:
    """Write the report a piece at a time. An earlier one stays in place until this one is whole."""
    if path.exists() and not path.is_file():
        raise OakgallError(f"{path} is not a file. Name a file for the report, such as report.html.")
    ornaments = lay_out_ornaments(contents)
    context = {
        "contents": contents,
        "ornaments": ornaments,
        "inks": [*contents.ink_surveys, *contents.ink_typings, *contents.ink_comparisons],
        "leaf_size": leaf_size(contents),
        "comparisons": [lay_out_inks(comparison) for comparison in contents.ink_comparisons],
        "pictures": Pictures(contents.pictures, ornaments.impressions, ornaments.faced),
    }
    pieces = _environment().get_template("report.html").generate(context)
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
    environment.filters.update(counted=_counted, data_address=data_address, file_name=_file_name)
    environment.filters.update(chart_of=chart_of, colour_of=colour_of, numbered=numbered)
    environment.filters.update(strokes_address=strokes_address)
    return environment


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _file_name(source: str) -> str:
    """Reports get passed on, so they keep the author's folders to themselves."""
    return PureWindowsPath(source).name  # which splits at either kind of slash
