"""The file of a stock: a ZIP archive of `stock.json` and the working pictures, as `ornaments/NUMBER.jpg`."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Literal, Self, get_args

from PIL import Image
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, ValidationError, model_validator

from oakgall.collection.decisions import (
    ON_A_BLOCK,
    ON_A_MARK,
    ON_GROUPING,
    Action,
    Decision,
    has_its_subjects,
)
from oakgall.curation.decide.recording import check_decision
from oakgall.errors import InputError, UsageError
from oakgall.files import atomic_write, file_stamp
from oakgall.geometry import Box
from oakgall.sources.books import Book
from oakgall.vision.detection import Kind
from oakgall.vision.matching.picture import MAX_SIZE, MIN_SIDE

Format = Literal["oakgall stock 1"]
(FORMAT,) = get_args(Format)
CONTENTS = "stock.json"
MAX_CONTENTS = 500_000_000  # bytes: some two million pages
MAX_PICTURE = 2_000_000  # bytes, where 25,000 are usual
# What is decided of boxes, labels, divisions and catalogue data is in the books themselves.
SHARED_ACTIONS = (*ON_GROUPING, *ON_A_BLOCK, *ON_A_MARK, Action.SCALE, Action.PRINTER)

_DAMAGE = (
    OSError,
    EOFError,
    KeyError,
    ValueError,
    RuntimeError,
    zlib.error,
    zipfile.BadZipFile,
    Image.DecompressionBombError,
)

Length = Annotated[int, Field(ge=1, lt=2**31)]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True)


class SharedOrnament(_Record):
    number: Length  # in the collection that it came from
    box: Box
    kind: Kind


class SharedPage(_Record):
    label: str
    digest: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]  # by which a collection knows the same scan
    frame: Annotated[int, Field(ge=0, lt=2**31)]
    width: Length
    height: Length
    is_crop: bool
    method: Annotated[str, Field(min_length=1)]  # that found its ornaments
    ornaments: tuple[SharedOrnament, ...]

    @model_validator(mode="after")
    def _check_boxes(self) -> Self:
        whole = Box(0, 0, self.width, self.height)
        if not all(own.box.area and whole.intersection(own.box) == own.box for own in self.ornaments):
            raise ValueError("an ornament lies off its page")
        return self


class SharedBook(_Record):
    entry: Book
    pages: Annotated[tuple[SharedPage, ...], Field(min_length=1)]


class SharedStock(_Record):
    format: Format
    title: str  # the printer, or the collection
    credit: str
    made_at: AwareDatetime
    books: Annotated[tuple[SharedBook, ...], Field(min_length=1)]
    decisions: tuple[Decision, ...]

    @model_validator(mode="after")
    def _check_names_and_decisions(self) -> Self:
        names = {book.entry.name for book in self.books if book.entry.name.strip()}
        if len(names) < len(self.books):
            raise ValueError("its books lack distinct names")
        for decision in self.decisions:
            if decision.action not in (*SHARED_ACTIONS, Action.UNDO) or not has_its_subjects(decision):
                raise ValueError(f"decision {decision.number} is none that a stock holds")
            check_decision(decision)
        return self

    def numbers(self) -> Iterator[int]:
        return (own.number for book in self.books for page in book.pages for own in page.ornaments)


def save_stock(stock: SharedStock, jpegs: Mapping[int, bytes], path: Path) -> None:
    with atomic_write(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr(CONTENTS, stock.model_dump_json(exclude_defaults=True), zipfile.ZIP_DEFLATED)
        for number in stock.numbers():
            archive.writestr(_picture_name(number), jpegs[number])


class StockFile:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        contents = self._read(CONTENTS, MAX_CONTENTS)
        try:
            self.stock = SharedStock.model_validate_json(contents)
        except ValidationError as error:
            fault = error.errors()[0]
            if fault["loc"] == ("format",) and re.fullmatch("oakgall stock [0-9]+", str(fault["input"])):
                raise InputError(
                    f"{archive.filename} is in the format '{fault['input']}'. Upgrade oakgall."
                ) from None
            raise ValueError(
                ": ".join(filter(None, (".".join(map(str, fault["loc"])), fault["msg"])))
            ) from None
        for number in self.stock.numbers():
            with Image.open(io.BytesIO(self.picture(number)), formats=["JPEG"]) as image:
                if min(image.size) < MIN_SIDE or image.width * image.height > 4 * MAX_SIZE**2:
                    raise ValueError(f"{_picture_name(number)} is no working picture")
                image.load()

    def picture(self, number: int) -> bytes:
        return self._read(_picture_name(number), MAX_PICTURE)

    def _read(self, name: str, limit: int) -> bytes:
        if self._archive.getinfo(name).file_size > limit:
            raise ValueError(f"{name} is over {limit // 10**6} MB")
        with self._archive.open(name) as member:
            return member.read(limit + 1)


@contextmanager
def open_stock(path: Path) -> Iterator[StockFile]:
    """Give a stock of which every part has been verified, or raise an InputError."""
    file_stamp(path)  # which says so if it is missing
    with ExitStack() as opened:
        try:
            file = StockFile(opened.enter_context(zipfile.ZipFile(path)))
        except (*_DAMAGE, UsageError) as error:
            cause = str(error.args[0] if isinstance(error, KeyError) else error).rstrip(".")
            raise InputError(
                f"{path} is damaged, or is no stock, so none of it was added: {cause}."
            ) from error
        yield file


def _picture_name(number: int) -> str:
    return f"ornaments/{number}.jpg"
