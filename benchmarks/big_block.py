"""Measure adding, searching and wear as one specimen block grows to 2,000 impressions. Linux only."""

import tempfile
from pathlib import Path

import numpy as np
from costs import run_oakgall
from shops import print_book

import oakgall
from oakgall.specimens.printed.cutting import cut_block
from oakgall.specimens.printed.designs import draw_design

BOOK, BOOKS = 250, 8  # impressions that are added at once, and how often
EDITION = 5  # impressions


def main() -> None:
    rng = np.random.default_rng(0)
    block = cut_block(draw_design(oakgall.Kind.INITIAL, rng), rng)
    print("impressions  ms to add one  s to search, cold  blocks")
    with tempfile.TemporaryDirectory() as scratch:
        collection = Path(scratch, "collection")
        print_book(Path(scratch, "query"), [block], rng)
        adding = 0.0
        for number in range(1, BOOKS + 1):
            books = Path(scratch, f"books{number}")
            for edition in range(BOOK // EDITION):
                print_book(books / f"{number}-{edition}", [block] * EDITION, rng, damage=number // 3)
            added = run_oakgall("add", books, "--crops", "-c", collection)
            adding += added.seconds
            found = run_oakgall("search", *Path(scratch, "query").iterdir(), "-c", collection)
            blocks = len(oakgall.blocks(collection=collection))
            print(
                f"{number * BOOK:11}{1000 * added.seconds / BOOK:15.0f}{found.seconds:19.2f}{blocks:8}",
                flush=True,
            )
        worn = run_oakgall("wear", 1, "-c", collection)
        print(
            f"wear: {worn.seconds:.0f} s, {worn.seconds / adding:.2f} of adding, in {worn.megabytes:.0f} MB"
        )


if __name__ == "__main__":
    main()
