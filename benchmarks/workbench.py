"""Time the workbench's list views on a large collection: python benchmarks/workbench.py [IMPRESSIONS]

The collection is synthetic, and its rows are written directly, not through `add`: no scan lies behind them.
Each figure is the median of whole requests over loopback, on the clock and in processor time (client and
server together). Pictures are separate requests, and are timed as one view of their own.
"""

import argparse
import io
import statistics
import tempfile
import time
from pathlib import Path
from sqlite3 import Connection

import httpx
import numpy as np
from PIL import Image

import oakgall
from oakgall.collection.database import connect, transaction
from oakgall.collection.decisions import append_decision
from oakgall.collection.pictures import store_picture
from oakgall.collection.verdicts import store_verdict
from oakgall.records.decisions import Action, Decision, Place, Subject
from oakgall.records.ornaments import Agreement, JudgedPair, Judgement, Kind, Verdict

TARGET = 200  # ms
REPEATS = 7
IN_A_BOOK, PAGES_OF_A_BOOK, BOOKS_OF_A_PRINTER = 100, 200, 10
KINDS = [Kind.INITIAL] * 5 + list(Kind)
QUERIES = (
    "",
    "offset=400",
    "printer=Printer 7",
    "earliest=1520&latest=1580",
    "kind=initial",
    "letter=A",
    "kind=initial&letter=none",
    "text=7",
    "earliest=1520&latest=1580&kind=initial&letter=A",
)
LISTS = {"/books": "/api/books", "/books/pages": "/api/pages", "/blocks": "/api/blocks"}
OTHERS = (
    "/blocks?order=impressions",
    "/blocks?order=books",
    "/blocks?order=books&kind=initial&earliest=1520",
    "/blocks/letters",
    "/api/review",
    "/review/decisions",
    "/answers",
    "/books/view?book=book-7",
    "/pages/7",
    "/blocks/1",
    "/api/impressions/1/picture?size=260",
)


def fill(connection: Connection, count: int, rng: np.random.Generator) -> None:
    """Four in ten impressions begin a block. A few blocks are common, and half the initials have letters."""
    books = count // IN_A_BOOK
    connection.executemany(
        """INSERT INTO books (id, name, title, printer, date)
        VALUES (?1, 'book-' || ?1, 'Title ' || ?1, ?2, ?3)""",
        [(one + 1, f"Printer {one // BOOKS_OF_A_PRINTER}", f"[{1500 + one % 100}?]") for one in range(books)],
    )
    connection.executemany(
        """INSERT INTO pages (book, volume, position, label, source, frame, digest, width, height)
        VALUES (?1, ?1, ?2, 'f' || ?2, 'none.jpg', 0, hex(randomblob(32)), 2000, 3000)""",
        [(book + 1, position) for book in range(books) for position in range(PAGES_OF_A_BOOK)],
    )
    blocks: list[int] = []
    for number, page in enumerate(np.sort(rng.integers(1, books * PAGES_OF_A_BOOK, count)).tolist(), 1):
        if not blocks or rng.random() < 0.4:
            blocks.append(block := number)
        else:
            block = blocks[int(len(blocks) * rng.random() ** 3)]
        kind = KINDS[(block + (rng.random() < 0.05)) % len(KINDS)]
        insert = "INSERT INTO impressions VALUES (?, ?, 200, 300, 400, 400, ?, ?)"
        connection.execute(insert, (number, page, kind, block))
    for block in blocks:
        if KINDS[block % len(KINDS)] is Kind.INITIAL and rng.random() < 0.5:
            say(connection, block, Action.LETTER, chr(ord("A") + block % 26))
        if rng.random() < 0.05:
            say(connection, block, Action.NAME, f"Name {block}")
        if rng.random() < 0.02:
            say(connection, block, Action.KIND, Kind.DEVICE)
    doubt = Judgement(Verdict.CANNOT_TELL, 0.6, "Synthetic.", Agreement(), "")
    for a in rng.choice(count - 500, count // 20, replace=False).tolist():
        store_verdict(connection, JudgedPair(a + 1, a + int(rng.integers(2, 500)), doubt))
    Image.fromarray(rng.integers(0, 256, (500, 500), np.uint8)).save(jpeg := io.BytesIO(), "JPEG")
    store_picture(connection, 1, jpeg.getvalue())


def say(connection: Connection, block: int, action: Action, value: str) -> None:
    subject = Subject(Place("book", "page", "", 0, 2000, 3000), None, block)
    append_decision(connection, Decision(f"{action} {block}", "2025-01-01", "", action, (subject,), value))


def measure(client: httpx.Client, address: str) -> tuple[float, float]:
    """Return the milliseconds on the clock, and of the processor."""
    clock, processor = [], []
    for _ in range(REPEATS):
        start, used = time.perf_counter(), time.process_time()
        client.get(address).raise_for_status()
        clock.append(time.perf_counter() - start)
        processor.append(time.process_time() - used)
    return 1000 * statistics.median(clock), 1000 * statistics.median(processor)


def main(count: int, folder: Path) -> bool:
    with connect(folder, create=True) as connection, transaction(connection):
        fill(connection, count, np.random.default_rng(0))
        for what in (
            "books",
            "pages",
            "impressions",
            "(SELECT DISTINCT block FROM impressions)",
            "decisions",
        ):
            print(connection.execute(f"SELECT count(*) FROM {what}").fetchone()[0], what)
    addresses = [f"{path}?{query}" for pair in LISTS.items() for path in pair for query in QUERIES]
    with oakgall.serve(collection=folder, port=0) as workbench:
        headers = {"Authorization": f"Bearer {workbench.token}"}
        with httpx.Client(base_url=workbench.origin, headers=headers, trust_env=False) as client:
            times = {address: measure(client, address) for address in (*addresses, *OTHERS)}
    print("clock ms  processor ms")
    for address, (clock, processor) in times.items():
        print(f"{clock:8.0f}  {processor:12.0f}  {address}")
    slowest = max(clock for clock, _ in times.values())
    print(f"The slowest of {len(times)} views took {slowest:.0f} ms. The target is {TARGET} ms.")
    return slowest <= TARGET


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("impressions", type=int, nargs="?", default=50_000)
    with tempfile.TemporaryDirectory() as scratch:
        raise SystemExit(not main(parser.parse_args().impressions, Path(scratch)))
