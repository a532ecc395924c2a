"""Count the verdicts of `compare` on labelled pairs.

The folder holds pairs.csv, with the columns a and b, which are files, and relation: same, copy or different.
"""

import argparse
from collections import Counter
from pathlib import Path

import oakgall
from oakgall.sources.tables import read_table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    counts = Counter(
        (row.text("relation"), oakgall.compare(folder / row.text("a"), folder / row.text("b")).verdict)
        for row in read_table(folder / "pairs.csv", ["a", "b", "relation"])
    )
    for (relation, verdict), count in sorted(counts.items()):
        print(f"{relation:10} called {verdict:12}{count:4}")


if __name__ == "__main__":
    main()
