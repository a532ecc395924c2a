"""A synthetic collection whose rows are written directly, since `add` would take many minutes.

It grows by towns of five books, and a larger collection begins with the smaller one, so the first books,
pages and impressions are the same in both. Each town has a printer of three books. The other two go to one
great printer. Four books of the five have the common block, five times each. A few blocks are borrowed.
"""

import hashlib
import io
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from oakgall.collection import Collection
from oakgall.collection.decisions import Action, Decision, append_decision
from oakgall.collection.subjects import impression_subject
from oakgall.collection.verdicts import JudgedPair, store_verdict
from oakgall.specimens.printed.press import print_impression
from oakgall.specimens.printed.trade import commission
from oakgall.vision.detection import Kind
from oakgall.vision.matching.verdict import Agreement, Judgement, Verdict

IN_A_BOOK, PAGES_OF_A_BOOK, BOOKS_OF_A_TOWN = 100, 200, 5
GREAT = "Great Printer"
WORN, COMMON = 1, 101  # blocks: the first of book-1, which its town's printer goes on using, and of book-2
KINDS = [Kind.INITIAL] * 5 + list(Kind)
PULLS = 12  # of each design. Impressions take them in turn, and the later half show damage
SIZE = 200  # px


@dataclass(frozen=True)
class Row:
    number: int
    book: int
    block: int


def fill(folder: Path, count: int) -> None:
    """Write `collection`, with its scans beside it."""
    rows, rng = _lay_out(count), np.random.default_rng(0)
    pulls = [_pulls(kind, rng) for kind in KINDS]
    with Collection(folder / "collection").open(create=True) as collection, collection.transaction():
        _enter_books(collection, count // IN_A_BOOK, _write_scans(folder / "scans", pulls[1][0]))
        _enter_impressions(collection, rows, pulls)
        _judge(collection, rows)
        _decide(collection, rows)
    labelled = [row for row in rows if row.book <= BOOKS_OF_A_TOWN and row.block <= 3]
    lines = ["impression,block", *(f"{row.number},{row.block}" for row in labelled)]
    (folder / "labels.csv").write_text("\n".join(lines), "utf-8")


def _printer(book: int) -> str:
    town, place = divmod(book - 1, BOOKS_OF_A_TOWN)
    return f"Printer {town}" if place < 3 else GREAT


def _year(book: int) -> int:
    return 1520 + (book - 1) % BOOKS_OF_A_TOWN * 3 + (book - 1) // BOOKS_OF_A_TOWN % 3


def _lay_out(count: int) -> list[Row]:
    rng, rows = np.random.default_rng(1), []
    stocks: dict[str, list[int]] = defaultdict(list)
    for number in range(1, count + 1):
        book, place = (number - 1) // IN_A_BOOK + 1, (number - 1) % IN_A_BOOK
        stock, luck = stocks[_printer(book)], rng.random()
        if place % 20 == 0 and book % BOOKS_OF_A_TOWN != 1:
            block = COMMON
        elif place in (1, 51) and book <= 3:
            block = WORN
        elif luck > 0.99 and rows and (lent := rows[int(rng.integers(len(rows)))].block) != COMMON:
            block = lent
        elif len(stock) < 2 or luck < (0.1 if _printer(book) == GREAT else 0.5):
            stock.append(block := number)
        else:
            block = stock[int(rng.integers(len(stock)))]
        rows.append(Row(number, book, block))
    return rows


def _pulls(kind: Kind, rng: np.random.Generator) -> list[bytes]:
    block, jpegs = commission(kind, 1520, rng).block, []
    for pull in range(PULLS):
        image = print_impression(block, rng, SIZE, damage=len(block.damage) * (2 * pull // PULLS))
        Image.fromarray(image).convert("L").save(jpeg := io.BytesIO(), "JPEG", quality=70)
        jpegs.append(jpeg.getvalue())
    return jpegs


def _write_scans(folder: Path, jpeg: bytes) -> Path:
    folder.mkdir(parents=True)
    page = Image.new("L", (1000, 1500), 215)
    page.paste(Image.open(io.BytesIO(jpeg)).resize((448, 448)), (176, 276))
    page.save(folder / "page.jpg")
    return folder


def _enter_books(collection: Collection, books: int, scans: Path) -> None:
    """Only the first town's scans are ever opened, so only those are written."""
    jpeg = (scans / "page.jpg").read_bytes()
    for book in range(1, books + 1):
        (own := scans / f"book-{book}").mkdir()
        files = [jpeg + f"{book} {position}".encode() for position in range(PAGES_OF_A_BOOK)]
        for position, file in enumerate(files if book <= 5 else ()):
            (own / f"f{position}.jpg").write_bytes(file)
        collection.execute(
            "INSERT INTO books (id, name, title, printer, date) VALUES (?, ?, ?, ?, ?)",
            (book, own.name, f"Title {book}", _printer(book), _year(book)),
        )
        collection.executemany(
            """INSERT INTO pages
            (book, volume, position, label, source, frame, digest, width, height, analysed_by)
            VALUES (?1, ?1, ?2, 'f' || ?2, ?3, 0, ?4, 1000, 1500, 'synthetic')""",
            [
                (book, position, f"{own}/f{position}.jpg", hashlib.sha256(file).hexdigest())
                for position, file in enumerate(files)
            ],
        )


def _kind_of(block: int) -> int:
    return block % len(KINDS)


def _enter_impressions(collection: Collection, rows: list[Row], pulls: list[list[bytes]]) -> None:
    for row in rows:
        collection.execute(
            """INSERT INTO impressions (id, page, x, y, width, height, kind, block)
            VALUES (?1, 2 * ?1, 200, 300, 400, 400, ?2, ?3)""",
            (row.number, KINDS[_kind_of(row.block)], row.block),
        )
        damaged = row.block in (WORN, COMMON) and _year(row.book) > 1525
        pull = damaged * PULLS // 2 + (row.number + row.number // 20) % (PULLS // 2)
        jpeg = pulls[_kind_of(row.block)][pull] + str(row.number).encode()  # so that no two are one scan
        collection.execute(
            "INSERT INTO pictures (impression, digest, jpeg) VALUES (?, ?, ?)",
            (row.number, hashlib.sha256(jpeg).hexdigest(), jpeg),
        )


def _judge(collection: Collection, rows: list[Row]) -> None:
    """Tie each impression to the two before it in its block, and leave one in twenty in doubt."""
    same, doubt = (
        Judgement(verdict, 0.6, "Synthetic.", Agreement(), "synthetic")
        for verdict in (Verdict.SAME, Verdict.CANNOT_TELL)
    )
    members: dict[int, list[int]] = defaultdict(list)
    for row in rows:
        for earlier in members[row.block][-2:]:
            store_verdict(collection, JudgedPair(earlier, row.number, same))
        members[row.block].append(row.number)
        if row.number % 20 == 7 and (other := rows[row.number * 9 // 10]).block != row.block:
            store_verdict(collection, JudgedPair(other.number, row.number, doubt))


def _decide(collection: Collection, rows: list[Row]) -> None:
    rng = np.random.default_rng(2)

    def say(action: Action, value: str, *impressions: int) -> None:
        subjects = tuple(
            impression_subject(collection, number, apart=place > 0 and action is Action.NOT_SAME)
            for place, number in enumerate(impressions)
        )
        key = f"{action} {impressions}"
        append_decision(collection, Decision(key, "2025-01-01T00:00:00+00:00", "", action, subjects, value))

    for row in rows[1:]:
        luck, block = rng.random(), row.block
        if row.number != block:
            if luck < 0.01:
                say(Action.JOIN, "", block, row.number)
        elif luck < 0.02:
            say(Action.KIND, Kind.DEVICE, block)
        elif luck < 0.06:
            say(Action.NOT_SAME, "", block - 1, block)
        elif luck < 0.12:
            say(Action.NAME, f"Name {block}", block)
        elif luck < 0.7 and KINDS[_kind_of(block)] is Kind.INITIAL:
            say(Action.LETTER, chr(ord("A") + block % 26), block)
