"""Attribute the unsigned books of synthetic book trades, through the real `add`.

    python benchmarks/attribution.py [SEED ...] [--jobs N]

The model's weights were chosen on seeds under 200.
"""

import argparse
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

import oakgall
from oakgall.ornaments.attribution.result import Attribution, Finding
from oakgall.specimens.printed.trade import TradeBook, make_trade
from oakgall.specimens.saving import write_trade

ROWS = (
    ("The right printer is first", "first", "inside"),
    ("The right printer is likely", "likely", "inside"),
    ("A wrong printer is likely", "wrong inside", "inside"),
    ("A wrong printer is likely, where the true one is outside the collection", "wrong outside", "outside"),
    ("Both shops of a shared book are named", "both", "shared"),
)


def score(truth: TradeBook, found: Attribution, known: set[str]) -> Counter[str]:
    """Either shop of a shared book is right. A book is `outside` if none that printed it signs anything."""
    names = [candidate.printer for candidate in found.candidates]
    likely = {candidate.printer for candidate in found.candidates if candidate.finding is Finding.LIKELY}
    true = set(truth.printers)
    where = "inside" if true & known else "outside"
    shared = len(true & known) > 1
    return Counter(
        {
            where: 1,
            "first": bool(true.intersection(names[:1])),
            "likely": bool(likely & true),
            f"wrong {where}": bool(likely - true),
            "shared": shared,
            "both": shared and true <= set(names),
        }
    )


def run(seed: int, jobs: int | None) -> Counter[str]:
    trade = make_trade(np.random.default_rng(seed))
    known = {specimen.book.printer for specimen in trade}
    unsigned = [specimen for specimen in trade if not specimen.book.printer]
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        books, collection = Path(scratch, "books"), Path(scratch, "collection")
        catalogue = write_trade(books, trade)
        start = time.perf_counter()
        oakgall.add(books, collection=collection, crops=True, metadata=catalogue, jobs=jobs)
        added = time.perf_counter()
        for book in unsigned:
            counts += score(book, oakgall.attribute(book.book.name, collection=collection), known)
        share = (time.perf_counter() - added) / len(unsigned) / (added - start)
    rows = ", ".join(f"{part} {counts[part]}/{counts[whole]}" for _, part, whole in ROWS)
    print(f"Seed {seed}: {rows}. One attribution takes {share:.2%} of the time of `add`.", flush=True)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="*", type=int, default=range(1001, 1006))
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    counts = sum((run(seed, arguments.jobs) for seed in arguments.seeds), Counter[str]())
    for title, part, whole in ROWS:
        print(f"{title}: {counts[part]} of {counts[whole]} ({counts[part] / max(1, counts[whole]):.1%})")


if __name__ == "__main__":
    main()
