"""Measure how adding and searching grow with a collection of specimens.

The specimens and the collections are made in FOLDER and kept, which takes about two hours of one core the
first time. With --real, labelled real crops are then added to each collection and searched for. Linux only.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain, pairwise
from pathlib import Path

from costs import run_oakgall
from shops import BOOKS, CROPS, block_of, print_shop

import oakgall
from oakgall.collection import Collection
from oakgall.sources.tables import read_table

SIZES = (500, 5_000, 50_000)
ROUNDS = 3  # the sizes take turns, so that the machine's load falls on all alike
QUERIES = 20


def grow(folder: Path, sizes: list[int]) -> tuple[Path, dict[int, Path]]:
    """Return a book that is held back, and a collection of each size that has its shop's other books."""
    shops = range(max(sizes) // (BOOKS * CROPS) + 1)
    with ProcessPoolExecutor() as printers:
        held_back, *books = chain.from_iterable(printers.map(partial(print_shop, folder / "books"), shops))
    collections, before = {}, 0
    for size in sizes:
        collections[size], growing = folder / str(size), folder / f"{size}.partial"
        if not collections[size].exists():
            if before and not growing.exists():
                shutil.copytree(collections[before], growing)
            cost = run_oakgall("add", *books[before // CROPS : size // CROPS], "--crops", "-c", growing)
            per_impression = 1000 * cost.seconds / (size - before)
            print(
                f"adding up to {size}: {per_impression:.0f} ms an impression, {cost.megabytes:.0f} MB",
                flush=True,
            )
            growing.rename(collections[size])
        before = size
    return held_back, collections


def time_library(queries: list[Path], collection: Path) -> float:
    oakgall.search(queries[0], collection=collection)
    start = time.process_time()
    for query in queries:
        oakgall.search(query, collection=collection)
    return (time.process_time() - start) / len(queries)


def time_once(book: Path, collection: Path) -> dict[str, float]:
    queries = sorted(book.iterdir())[:QUERIES]
    with ProcessPoolExecutor(1) as apart:  # a command's peak memory would include this process's
        warm = apart.submit(time_library, queries, collection).result()
    cold = run_oakgall("search", queries[0], "-c", collection)
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(collection, Path(scratch, "copy"))
        added = run_oakgall("add", book, "--crops", "-c", copy, "--jobs", 1)
    return {
        f"s to add a book of {CROPS}": added.seconds,
        "s to search, library": warm,
        "s to search, cold command": cold.seconds,
        "MB to add": added.megabytes,
        "MB to search": cold.megabytes,
    }


def print_times(book: Path, collections: dict[int, Path]) -> None:
    rounds = [[time_once(book, collection) for collection in collections.values()] for _ in range(ROUNDS)]
    for name in rounds[0][0]:
        figures = [statistics.median(times[name] for times in taken) for taken in zip(*rounds, strict=True)]
        steps = (f"x{later / earlier:.2f}" for earlier, later in pairwise(figures))
        print(f"{name:28}", *(f"{figure:8.3g}" for figure in figures), *steps, flush=True)


def print_grouping(collection: Path) -> None:
    found = {
        impression.id: (impression.block, block_of(impression.page.source))
        for impression in oakgall.impressions(collection=collection)
    }
    both, said, true = (
        sum(count * (count - 1) // 2 for count in Counter(keys).values())
        for keys in (found.values(), *zip(*found.values(), strict=True))
    )
    print(f"{len(found)} specimens: {both} of {true} pairs grouped, and {said - both} wrongly", flush=True)
    with Collection(collection).open() as opened:
        rows = opened.execute("SELECT a, b, verdict FROM verdicts")
        verdicts = Counter(verdict for a, b, verdict in rows if found[a][1] != found[b][1])
    print(f"  verdicts on impressions of two blocks: {dict(verdicts)}", flush=True)


def print_real(real: Path, collection: Path) -> None:
    rows = read_table(real / "crops.csv", ["file", "block"])
    labels = {Path(row.text("file")).name: row.text("block") for row in rows if row.text("uncertain") != "1"}
    queries = [real / "crops" / name for name in labels]
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(collection, Path(scratch, "copy"))
        oakgall.add(queries, collection=copy, crops=True)
        blocks = {
            Path(impression.page.source).name: impression.block
            for impression in oakgall.impressions(collection=copy)
        }
        matches = oakgall.search(queries, collection=copy).matches
    members, first, wrong = defaultdict(set), {}, set()
    for name, block in blocks.items():
        members[block].add(name)
    for match in matches:
        query, found = Path(match.query).name, Path(match.impression.page.source).name
        if found != query:
            first.setdefault(query, labels.get(found) == labels[query])
        if match.judgement.verdict is oakgall.Verdict.SAME and labels.get(found) != labels[query]:
            wrong.add((query, found))
    wrong |= {(a, b) for a in labels for b in members[blocks[a]] if labels.get(b) != labels[a]}
    repeated = [name for name, block in labels.items() if Counter(labels.values())[block] > 1]
    right = sum(first.get(name, False) for name in repeated)
    print(f"  real crops among them: {right} of {len(repeated)} first, {len(wrong)} wrong pairs", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--real", type=Path, help="a folder with crops/ and crops.csv, as for matching.py")
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    options = parser.parse_args()
    book, collections = grow(options.folder, sorted(options.sizes))
    print(f"{'impressions':28}", *(f"{size:8}" for size in collections))
    print_times(book, collections)
    for collection in collections.values():
        print_grouping(collection)
        if options.real:
            print_real(options.real, collection)


if __name__ == "__main__":
    main()
