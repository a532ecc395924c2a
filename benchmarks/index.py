"""Measure the search index alone, as it grows to a million pictures.

FOLDER holds crops/ and crops.csv, as for matching.py. Half of each block's crops are stored, and the rest
are the queries. The other pictures are made up: each of their histograms is a blend of two of real
pictures, and these are the crops in OTHERS, in any orientation. Needs 4 GB of disk. Linux only.
"""

import argparse
import resource
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from oakgall.collection import Collection
from oakgall.collection.index import INDEX, extend_index, open_index
from oakgall.ornaments.detection.scans import crop_region
from oakgall.paths import CACHE
from oakgall.sources.tables import read_table
from oakgall.vision.matching.descriptors import (
    KEYPOINT_CELLS,
    OUTLINE_CELLS,
    STORED_KEYPOINTS,
    Features,
    extract_features,
    oriented,
)
from oakgall.vision.matching.inverted_file import CODE, Projection, find_neighbours, inverted_lists, learned
from oakgall.vision.matching.picture import Picture
from oakgall.vision.matching.shortlist import MAX_KEYPOINT_HAMMING_DISTANCE, QUICK, Codes, InvertedFile

SIZES = (1_000, 10_000, 100_000, 1_000_000)
AT_ONCE = 2_000  # made-up pictures
FRESH = 20  # queries
SAMPLE = 100  # codes of the queries that are also searched for exactly


def described(file: Path) -> Features:
    return extract_features(Picture.decode(crop_region(file)[1]))


def blends(projection: Projection, real: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    first, second = (real.take(rng.integers(len(real), size=count), axis=0) for _ in range(2))
    first += 0.6 * (second - projection.mean)
    return first


def made_up(
    first: int, last: int, keypoints: np.ndarray, outlines: np.ndarray, rng: np.random.Generator
) -> Codes:
    numbers = np.arange(first, last + 1) << 24
    x, y = rng.integers(1024 - 60, 1024 + 60, (2, len(numbers) * STORED_KEYPOINTS))
    labels = np.repeat(numbers, STORED_KEYPOINTS) | rng.integers(3, size=len(x)) << 22 | x << 11 | y
    keypoint, outline = learned().keypoint, learned().outline
    return Codes(
        inverted_lists(keypoint, blends(keypoint, keypoints, len(labels), rng), labels),
        inverted_lists(outline, blends(outline, outlines, len(numbers), rng), numbers),
    )


def recall(index: InvertedFile, descriptors: np.ndarray) -> float:
    """Return the share of these keypoints whose nearest stored code, if within reach, the index finds."""
    keypoint, tables = learned().keypoint, [part.keypoints for part in index.parts]
    codes, exact = (
        keypoint.codes(keypoint.vectors(descriptors)).view(np.uint64),
        np.full(len(descriptors), 128),
    )
    for rows in (table[start : start + 2**15] for table in tables for start in range(0, len(table), 2**15)):
        low, high = np.ascontiguousarray(rows[:, CODE:].T).view(np.uint64)
        found = [(np.bitwise_count(low ^ a) + np.bitwise_count(high ^ b)).min() for a, b in codes]
        exact = np.minimum(exact, found)
    plan = QUICK.plan(keypoint, index.last * STORED_KEYPOINTS)
    near = find_neighbours(keypoint, descriptors, tables, plan, MAX_KEYPOINT_HAMMING_DISTANCE).nearest(1)
    return np.sum(near.distance == exact[near.query]) / np.sum(exact <= MAX_KEYPOINT_HAMMING_DISTANCE)


def print_searches(folder: Path, queries: list[tuple[Features, set[int]]], sample: np.ndarray) -> None:
    with Collection(folder).open() as collection:
        start = time.process_time()
        for query, _ in queries[:FRESH]:
            open_index(collection).shortlist(query, 20)
        fresh = (time.process_time() - start) / FRESH
        index, start = open_index(collection), time.process_time()
    places = [
        next(
            (place for place, candidate in enumerate(index.shortlist(query, 20)) if candidate.number in own),
            np.inf,
        )
        for query, own in queries
    ]
    kept = (time.process_time() - start) / len(queries)
    print(f"  {1000 * kept:.0f} ms a query, or {1000 * fresh:.0f} ms if the index is opened for each")
    first, listed = np.mean(np.equal(places, 0)), np.mean(np.isfinite(places))
    print(f"  own block first {first:.3f}, listed {listed:.3f}; recall of codes {recall(index, sample):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("others", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    options, rng, blocks = parser.parse_args(), np.random.default_rng(0), defaultdict(list)
    for row in read_table(options.folder / "crops.csv", ["file", "block"]):
        blocks[row.text("block")].append(described(options.folder / row.text("file")))
    stored, queries = {}, []
    for members in blocks.values():
        own = {len(stored) + place: features for place, features in enumerate(members[::2], start=1)}
        stored |= {number: Codes.of(number, features) for number, features in own.items()}
        queries += [(features, set(own)) for features in members[1::2]]
    others = [described(file) for file in sorted(options.others.iterdir())]
    keypoints = np.concatenate(
        oriented(np.concatenate([features.descriptors for features in others]), KEYPOINT_CELLS)
    )
    outlines = np.concatenate(
        oriented(np.concatenate([features.outline for features in others]), OUTLINE_CELLS)
    )
    sample = rng.permutation(
        np.concatenate([features.descriptors[:STORED_KEYPOINTS] for features, _ in queries])
    )[:SAMPLE]
    with (
        tempfile.TemporaryDirectory() as scratch,
        Collection(folder := Path(scratch)).open(create=True) as collection,
    ):
        extend_index(collection, 0, stored)
        last, writing = len(stored), 0.0
        for size in options.sizes:
            while (after := last) < size:
                new = made_up(after + 1, last := min(after + AT_ONCE, size), keypoints, outlines, rng)
                writing -= time.process_time()
                extend_index(collection, after, {last: new})
                writing += time.process_time()
            disk = sum(file.stat().st_size for file in (folder / CACHE / INDEX).iterdir()) / 1e6
            print(f"{size} pictures: {disk:.0f} MB on disk, {writing:.1f} s of writing and merging so far")
            print_searches(folder, queries, sample)
            own = int(Path("/proc/self/status").read_text().split("RssAnon:")[1].split()[0]) / 1024
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(f"  {own:.0f} MB of memory, and {peak:.0f} MB at most with mapped files", flush=True)


if __name__ == "__main__":
    main()
