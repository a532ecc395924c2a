"""Write the files of an export."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.blocks import read_blocks
from oakgall.collection.impressions import (
    Impression,
    each_impression,
    impressions_on_canvases,
    measured,
    read_impressions,
)
from oakgall.collection.pages import each_page
from oakgall.collection.pictures import Jpegs
from oakgall.collection.volumes import read_scales
from oakgall.curation.decide.recording import author_or_user
from oakgall.curation.export import Form
from oakgall.curation.export.annotations import annotation_page
from oakgall.curation.export.graphml import write_graphml
from oakgall.curation.listings import blocks_table, books_table, impressions_table, pages_table, with_shops
from oakgall.errors import Failure, InputError, UsageError
from oakgall.ornaments.links import Links, bookplates_among, links_table
from oakgall.parallel import start_workers
from oakgall.paths import DEFAULT_COLLECTION, DEFAULT_EXPORT, STOCK_SUFFIX, Location
from oakgall.progress import Progress, counted, silent
from oakgall.reports.tables import Table, save_csv, write_workbook
from oakgall.reports.wording import count_of

TABLES = ("books", "pages", "impressions", "blocks", "links")
MISSING = "missing.csv"
FILES = {
    Form.TABLES: ("tables.xlsx", *(f"{name}.csv" for name in TABLES)),
    Form.NETWORK: ("books.graphml",),
    Form.ANNOTATIONS: ("annotations.json",),
    Form.CROPS: ("crops",),
    Form.STOCK: (f"stock{STOCK_SUFFIX}",),
}


@dataclass(frozen=True, slots=True)
class Exported:
    """The files and folders that an export wrote."""

    paths: tuple[Path, ...]
    failures: tuple[Failure, ...]  # pages whose crops could not be cut
    missing: tuple[int, ...] = ()  # the impressions on those pages

    @property
    def remarks(self) -> list[str]:
        crops, pages = count_of(len(self.missing), "crop"), count_of(len(self.failures), "page")
        return [f"{crops} of {pages} could not be cut. crops/{MISSING} lists them."] if self.missing else []


def export(
    folder: Location = DEFAULT_EXPORT,
    *,
    collection: Location = DEFAULT_COLLECTION,
    only: Iterable[Form | str] = (),
    printer: str | None = None,
    credit: str | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Exported:
    """Write tables, crops, IIIF annotations and the network of books. No file is replaced.

    `only="stock"` writes one file instead, which another collection can add with no scans. It has every book
    or one `printer`'s. The `credit` is by default the name under which you decide.
    """
    root, forms = Path(folder), _forms(only)
    if (printer is not None or credit is not None) and forms != {Form.STOCK}:
        raise UsageError("A printer and a credit are for a stock. Export only that.")
    paths = [root / name for form, names in FILES.items() if form in forms for name in names]
    with Collection(collection).reading() as opened:
        if taken := next((path for path in paths if path.exists()), None):
            raise UsageError(f"{taken} is already there, and may have been edited. Export to another folder.")
        root.mkdir(parents=True, exist_ok=True)
        if forms & {Form.TABLES, Form.NETWORK}:
            _write_findings(opened, forms, root)
        if Form.ANNOTATIONS in forms:
            _write_annotations(impressions_on_canvases(opened), root / "annotations.json")
        if Form.STOCK in forms:
            from oakgall.curation.stock.write import write_stock  # which loads a validation library

            write_stock(opened, root / FILES[Form.STOCK][0], printer, author_or_user(credit))
        to_cut = read_impressions(opened) if Form.CROPS in forms else []
    uncut = (
        _write_crops(to_cut, root / "crops", Path(collection), jobs, progress) if Form.CROPS in forms else []
    )
    return Exported(
        tuple(path for path in paths if path.exists()),
        tuple(failure for failure, _ in uncut),
        tuple(impression.id for _, own in uncut for impression in own),
    )


def cut_crops(impressions: Sequence[Impression], folder: Path, collection: Path) -> None:
    import imagecodecs  # the other forms need no image library

    from oakgall.ornaments.detection.scans import read_crop

    for impression in impressions:
        if impression.page.is_from_stock:
            with Collection(collection).reading() as opened:
                pixels = imagecodecs.jpeg8_decode(Jpegs(opened)[impression.id])
        else:
            pixels = read_crop(impression.page, impression.box, collection)
        _crop_file(folder, impression).write_bytes(
            imagecodecs.png_encode(pixels, level=1, filter=imagecodecs.PNG.FILTER.UP)
        )


def _forms(only: Iterable[Form | str]) -> set[Form]:
    try:
        return {Form(name) for name in ([only] if isinstance(only, str) else only)} or set(Form) - {
            Form.STOCK
        }
    except ValueError as error:
        raise UsageError(f"{error}. Choose from {', '.join(Form)}.") from None


def _write_findings(collection: Collection, forms: set[Form], root: Path) -> None:
    books, scales = with_shops(collection), read_scales(collection)
    blocks = [block.measured(scales) for block in read_blocks(collection)]
    links = Links(books, blocks, bookplates_among(collection, blocks))

    def tables() -> dict[str, Table]:
        """Each writer gets its own, since the long ones are read as they are written."""
        listings = (
            books_table(books),
            pages_table(each_page(collection)),
            impressions_table(measured(each_impression(collection), scales)),
            blocks_table(blocks),
            links_table(links),
        )
        return dict(zip(TABLES, listings, strict=True))

    if Form.TABLES in forms:
        write_workbook(tables(), root / "tables.xlsx")
        for name, table in tables().items():
            save_csv(table.columns, table.rows, root / f"{name}.csv")
    if Form.NETWORK in forms:
        write_graphml(books, links, root / "books.graphml")


def _write_annotations(impressions: Sequence[Impression], path: Path) -> None:
    if (page := annotation_page(impressions))["items"]:
        path.write_text(json.dumps(page, ensure_ascii=False, indent=1), "utf-8")


def _write_crops(
    impressions: Sequence[Impression], folder: Path, collection: Path, jobs: int | None, progress: Progress
) -> list[tuple[Failure, list[Impression]]]:
    """Return the impressions that could not be cut, page by page. A table among the crops lists them."""
    folder.mkdir()
    by_page = [list(own) for _, own in groupby(impressions, key=lambda impression: impression.page)]
    with start_workers(jobs) as workers:
        outcomes = workers.attempt(partial(cut_crops, folder=folder, collection=collection), by_page)
        uncut = [
            (
                Failure.of(own[0].page.source, outcome),
                [one for one in own if not _crop_file(folder, one).exists()],
            )
            for own, outcome in zip(
                by_page, counted(outcomes, len(by_page), "Cutting crops", progress), strict=True
            )
            if isinstance(outcome, InputError)
        ]
    if rows := [
        (one.id, one.page.book, one.page.label, failure.cause) for failure, own in uncut for one in own
    ]:
        save_csv(("impression", "book", "page", "cause"), rows, folder / MISSING)
    return uncut


def _crop_file(folder: Path, impression: Impression) -> Path:
    return folder / f"{impression.id}.png"
