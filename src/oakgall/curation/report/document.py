"""Everything that a report shows."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.blocks import Block, read_blocks
from oakgall.collection.ink_listing import list_results
from oakgall.collection.ink_results import read_results
from oakgall.collection.pages import count_pages
from oakgall.collection.provenance import begin_document, check_destination
from oakgall.curation.report.inks import chart_of, lay_out_inks, leaf_size, numbered, strokes_address
from oakgall.curation.report.ornaments import lay_out_ornaments
from oakgall.errors import UsageError
from oakgall.inks.compare import InkComparison
from oakgall.inks.infrared import InkTyping
from oakgall.inks.maps import colour_of
from oakgall.inks.results import InkResult
from oakgall.inks.survey.result import InkSurvey
from oakgall.ornaments.attribution.attribute import read_imprints
from oakgall.ornaments.attribution.dossier import DOSSIER_FILTERS, pictured_in
from oakgall.ornaments.attribution.result import Attribution
from oakgall.ornaments.catalogue.document import write_catalogue
from oakgall.ornaments.links import bookplates_among
from oakgall.ornaments.wear.result import Wear
from oakgall.paths import DEFAULT_COLLECTION, DEFAULT_REPORT, Location
from oakgall.reports.html import Document, write_html
from oakgall.reports.thumbnails import Thumbnails, jpeg_address
from oakgall.sources.books import Book


@dataclass(frozen=True, kw_only=True)
class ReportContents(Document):
    """Everything that a report shows."""

    books: Sequence[Book] = ()
    page_counts: Mapping[str, int] = field(default_factory=dict)  # by the book's name
    blocks: Sequence[Block] = ()
    bookplates: frozenset[int] = frozenset()  # among those, by number
    attributions: Sequence[Attribution] = ()
    wear: Sequence[Wear] = ()
    ink_comparisons: Sequence[InkComparison] = ()
    ink_surveys: Sequence[InkSurvey] = ()
    ink_typings: Sequence[InkTyping] = ()
    stale_inks: int = 0  # results that are left out


def report(
    output: Location = DEFAULT_REPORT,
    *,
    collection: Location = DEFAULT_COLLECTION,
    title: str | None = None,
    printer: str | None = None,
    attributions: Sequence[Attribution] = (),
    wear: Sequence[Wear] = (),
    jobs: int | None = None,
) -> Path:
    """Write the blocks, the books that share them and the ink results. Return the file's full path.

    `attributions` and `wear` are findings on this collection to show with them. With `printer`, write that
    printer's catalogue instead: plates of each state, editions, attributed books and other owners.
    """
    if printer is not None and (attributions or wear):
        raise UsageError("A printer's catalogue shows no attributions or wear. Write two reports.")
    path = Path(output).absolute()
    with Collection(collection).reading() as opened:
        imprints = read_imprints(opened)
        books = [imprint.book for imprint in imprints]
        check_destination(opened, path)
        if printer is not None:
            write_catalogue(opened, printer, imprints, title, path, jobs)
            return path
        blocks, stale = read_blocks(opened), {entry.key for entry in list_results(opened) if entry.stale}
        contents = ReportContents(
            **vars(begin_document(opened, title or opened.folder.resolve().name, books)),
            books=books,
            page_counts=count_pages(opened),
            blocks=blocks,
            bookplates=bookplates_among(opened, blocks),
            attributions=attributions,
            wear=wear,
            ink_comparisons=read_results(opened, InkComparison, stale),
            ink_surveys=read_results(opened, InkSurvey, stale),
            ink_typings=read_results(opened, InkTyping, stale),
            stale_inks=len(stale),
        )
        write_report(contents, path)
    return path


def write_report(contents: ReportContents, path: Path) -> None:
    ornaments = lay_out_ornaments(contents.books, contents.page_counts, contents.blocks, contents.bookplates)
    exhibits = [
        impression for attribution in contents.attributions for impression in pictured_in(attribution)
    ]
    for attribution in contents.attributions:
        contents = contents.crediting("attribution", attribution.method, attribution.settings)
    for wear in contents.wear:
        contents = contents.crediting("wear", wear.method)
    helpers = (chart_of, colour_of, numbered, strokes_address, wear_address)
    inks: list[InkResult] = [*contents.ink_surveys, *contents.ink_typings, *contents.ink_comparisons]
    write_html(
        "report.html",
        path,
        DOSSIER_FILTERS | {helper.__name__: helper for helper in helpers},
        contents=contents,
        ornaments=ornaments,
        inks=inks,
        leaf_size=leaf_size(inks),
        comparisons=[lay_out_inks(comparison) for comparison in contents.ink_comparisons],
        pictures=Thumbnails(contents.pictures, ornaments.impressions, [*exhibits, *ornaments.faced]),
    )


def wear_address(wear: Wear) -> str:
    wear.plot().savefig(picture := io.BytesIO(), format="jpeg", dpi=170)
    return jpeg_address(picture.getvalue())
