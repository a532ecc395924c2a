"""Measure grouping, search and verdicts on a folder of labelled crops, and what they cost.

The folder holds crops/ and crops.csv, with the columns file and block. Rows with 1 under `uncertain`
are left out, and blocks that share a `lookalike_group` starting with "copy" are recut copies. Costs
are processor time, workers included, over that of reading the same files and extracting SIFT with OpenCV.
If there is also pages/, with a folder of JPEGs for each book, the cost of adding those is measured too.
"""

import argparse
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np

import oakgall
from oakgall import Match, Verdict
from oakgall.sources.tables import Row, read_table
from oakgall.vision.matching.verdict import PROOF, sticks_out, strength

TOP = 25


def processor_time() -> float:
    """Return the seconds used by this process and its finished workers. Windows leaves the workers out."""
    return sum(os.times()[:4])


def yardstick(files: list[Path]) -> float:
    cv2.setNumThreads(1)
    start = processor_time()
    for file in files:
        cv2.SIFT_create().detectAndCompute(cv2.imread(str(file), cv2.IMREAD_GRAYSCALE), None)
    return (processor_time() - start) / len(files)


def print_share(name: str, flags: Iterable[bool]) -> None:
    flags = list(flags)
    print(f"{name:34}{np.mean(flags):.3f}  ({sum(flags)} of {len(flags)})" if flags else f"{name:34}none")


def print_verdicts(labels: dict[str, Row], block_of: dict[str, int], matches: Iterable[Match]) -> None:
    said = defaultdict(set)
    for match in matches:
        names = sorted((Path(match.query).name, Path(match.impression.page.source).name))
        said[tuple(names)].add(match.judgement.verdict)
    true, copies, others = [], [], []
    for pair in combinations(sorted(labels), 2):
        a, b = (labels[name] for name in pair)
        design = a.text("lookalike_group")
        is_copy = design.startswith("copy") and design == b.text("lookalike_group")
        (true if a.text("block") == b.text("block") else copies if is_copy else others).append(pair)
    wrong = [(a, b) for a, b in copies + others if block_of[a] == block_of[b] or Verdict.SAME in said[a, b]]
    print(f"{'two blocks called one':34}{len(wrong)}", *wrong)
    print_share("one block: grouped", (block_of[a] == block_of[b] for a, b in true))
    for verdict in Verdict:
        print_share(f"one block: called {verdict}", (verdict in said[pair] for pair in true))
    print_share("copies called copy", (Verdict.COPY in said[pair] for pair in copies))
    called = [pair in copies for pair in copies + others if Verdict.COPY in said[pair]]
    print_share("two blocks called copy, and are", called)


def print_closest(labels: dict[str, Row], matches: Iterable[Match]) -> None:
    """Show how near to a wrong verdict each of the closest designs came."""
    closest: dict[str, float] = defaultdict(float)
    for match in matches:
        a, b = labels[Path(match.query).name], labels.get(Path(match.impression.page.source).name)
        agreement = match.judgement.agreement
        if b and a.text("block") != b.text("block") and not sticks_out(agreement):
            design = (
                a.text("lookalike_group") if a.text("lookalike_group") == b.text("lookalike_group") else ""
            )
            closest[design] = max(closest[design], strength(agreement))
    nearest = ", ".join(f"{value:.2f}" for value in sorted(closest.values(), reverse=True)[:3])
    print(f"{'strongest evidence for two blocks':34}{nearest}  (proof is {PROOF})")


def print_strangers(labels: dict[str, Row], crops: Path, unit: float) -> None:
    """Store every second block, and search for the others: the dearest search is one that finds nothing."""
    kept = sorted({row.text("block") for row in labels.values()})[::2]
    stored = [crops / name for name, row in labels.items() if row.text("block") in kept]
    queries = [crops / name for name, row in labels.items() if row.text("block") not in kept]
    with tempfile.TemporaryDirectory() as collection:
        oakgall.add(stored, collection=collection, crops=True)
        start = processor_time()
        matches = oakgall.search(queries, collection=collection, top=TOP, jobs=1).matches
        seconds = (processor_time() - start) / len(queries)
    wrong = {match.query for match in matches if match.judgement.verdict is Verdict.SAME}
    print(f"{'yardsticks to search in vain':34}{seconds / unit:.2f}")
    print_share("and yet told same block", (str(query) in wrong for query in queries))


def print_pages(pages: Path) -> None:
    with tempfile.TemporaryDirectory() as collection:
        start = processor_time()
        added = oakgall.add(pages, collection=collection, jobs=1)
        seconds = (processor_time() - start) / added.pages
    unit = yardstick(sorted(pages.glob("*/*.jpg"))[::8])
    print(f"{'yardsticks to add a page':34}{seconds / unit:.3f}  ({1000 * seconds:.0f} ms)")
    print(f"{'impressions on a page':34}{added.impressions / added.pages:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    rows = read_table(folder / "crops.csv", ["file", "block"])
    labels = {Path(row.text("file")).name: row for row in rows if row.text("uncertain") != "1"}
    queries = [folder / "crops" / name for name in labels]
    with tempfile.TemporaryDirectory() as collection:
        start = processor_time()
        added = oakgall.add(folder / "crops", collection=collection, crops=True, jobs=1)
        middle = processor_time()
        results = oakgall.search(queries, collection=collection, top=TOP, jobs=1)
        end = processor_time()
        found = oakgall.impressions(collection=collection)
        size = sum(file.stat().st_size for file in Path(collection).rglob("*.*"))
    print_verdicts(
        labels, {Path(impression.page.source).name: impression.block for impression in found}, results.matches
    )
    print_closest(labels, results.matches)
    unit = yardstick(queries)
    print(f"{'yardsticks to add a crop':34}{(middle - start) / added.pages / unit:.2f}")
    print(f"{'yardsticks to search':34}{(end - middle) / len(queries) / unit:.2f}")
    print_strangers(labels, folder / "crops", unit)
    print(f"{'kB a crop':34}{size / added.pages / 1000:.0f}")
    print(f"{'ms a yardstick':34}{1000 * unit:.0f}")
    if (folder / "pages").is_dir():
        print_pages(folder / "pages")


if __name__ == "__main__":
    main()
