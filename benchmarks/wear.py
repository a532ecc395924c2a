"""Score `wear` on the specimen trade: python benchmarks/wear.py FOLDER SEED...

An ordering is one block's word on two books, and is right if the earlier was printed in an earlier year.
Visible damage allows one wherever a piece that is no fleuron printed in both books, and the later shows all
that the earlier does and a further loss of at least VISIBLE pixels. Each seed's collection is kept in FOLDER.
"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations
from pathlib import Path

import numpy as np

import oakgall
from oakgall.collection import Collection
from oakgall.collection.books import read_books
from oakgall.ornaments.wear.examine import Examiner
from oakgall.parallel import start_workers
from oakgall.specimens.printed.trade import Pull, TradeBook, make_trade
from oakgall.specimens.saving import write_trade
from oakgall.vision.detection import Kind

VISIBLE = 10  # px of the printed surface, as scanned

Key = tuple[str, str, str]  # the block's pattern, the earlier book and the later


def visible(pull: Pull) -> set[int]:
    scale = pull.image[..., 0].size / 1.12**2 / pull.block.face.size
    face, seen = pull.block.face.copy(), set()
    for number in pull.showing:
        before = np.count_nonzero(face)
        pull.block.damage[number].inflict(face)
        if (before - np.count_nonzero(face)) * scale >= VISIBLE:
            seen.add(number)
    return seen


def allowed(trade: Sequence[TradeBook]) -> Iterator[Key]:
    uses = defaultdict(list)
    for book in trade:
        for pull in book.pulls:
            if pull.block.design.kind is not Kind.FLEURON:
                uses[pull.block.name].append((book, pull, visible(pull)))
    for own in uses.values():
        for (a, first, _), (b, second, seen) in permutations(own, 2):
            if a.year < b.year and set(first.showing) <= set(second.showing) and seen - set(first.showing):
                yield first.pattern, a.book.name, b.book.name


def score(trade: Sequence[TradeBook], collection: Path, dated: bool) -> Counter[str]:
    years = {specimen.book.name: specimen.year for specimen in trade}
    patterns = {
        (specimen.book.name, pull.label): pull.pattern for specimen in trade for pull in specimen.pulls
    }
    counts: Counter[str] = Counter()
    asserted = set()
    with Collection(collection).open() as opened, start_workers(1) as workers:
        workers.in_process = True
        books = [book if dated else oakgall.Book(book.name) for book in read_books(opened)]
        examiner = Examiner(opened, books, workers)
        for block in oakgall.blocks(collection=collection):
            pattern = patterns[block.impressions[0].page.book, block.impressions[0].page.label]
            for ordering in examiner.wear(block.number).orderings():
                asserted.add((pattern, ordering.earlier.name, ordering.later.name))
                wrong = years[ordering.earlier.name] >= years[ordering.later.name]
                counts.update(asserted=1, wrong=wrong, flagged=wrong and ordering.against_dates)
    truth = set(allowed(trade))
    counts.update(allowed=len(truth), found=len(truth & asserted))
    return counts


def describe(counts: Counter[str]) -> str:
    right = counts["asserted"] - counts["wrong"]
    return (
        f"{right} of {counts['asserted']} right ({right / max(counts['asserted'], 1):.1%}), "
        f"{counts['flagged']} of the {counts['wrong']} wrong ones flagged; "
        f"{counts['found']} of {counts['allowed']} allowed ({counts['found'] / counts['allowed']:.1%})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("seeds", type=int, nargs="+")
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for seed in given.seeds:
        trade, folder = make_trade(np.random.default_rng(seed)), given.folder / str(seed)
        table = write_trade(folder / "books", trade)
        oakgall.add(
            folder / "books", collection=folder / "collection", crops=True, metadata=table, jobs=given.jobs
        )
        for name, dated in (("as catalogued", True), ("no dates", False)):
            start = time.process_time()
            counts = score(trade, folder / "collection", dated)
            totals[name].update(counts)
            print(f"seed {seed}, {name}: {describe(counts)}; {time.process_time() - start:.0f} s", flush=True)
    for name, counts in totals.items():
        print(f"all, {name}: {describe(counts)}")


if __name__ == "__main__":
    main()
