"""Measure how well fingerprints tell pages apart, and what they cost beside decoding.

The folder holds a folder of JPEGs for each book. Saving and scanning again are simulated: another size and
quality and, for a scan, also a turn, other margins, another tone curve and noise.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from oakgall.sources.images.reading import read_grey
from oakgall.vision.arrays import Grey
from oakgall.vision.detection.detector import PAGE_SIZE
from oakgall.vision.fingerprint import SAME_COPY, Fingerprint, register_pages, take_fingerprint


def saved_again(grey: Grey, rng: Generator) -> Grey:
    scale = rng.uniform(0.6, 1.2)
    resized = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    jpeg = cv2.imencode(".jpg", resized, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 95))])[1]
    return cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE)


def scanned_again(grey: Grey, rng: Generator) -> Grey:
    height, width = grey.shape
    left, top, right, bottom = (rng.uniform(-0.05, 0.05, 4) * [width, height, width, height]).astype(int)
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-1.5, 1.5), 1)
    turn[:, 2] += left, top
    size = width + left + right, height + top + bottom
    laid = cv2.warpAffine(grey, turn, size, borderValue=int(rng.choice([20, 240])))
    toned = 255 * (laid / 255) ** rng.uniform(0.7, 1.4) + rng.normal(0, 3, laid.shape)
    return saved_again(toned.clip(0, 255).astype(np.uint8), rng)


def measure(files: list[Path]) -> None:
    cv2.setNumThreads(1)
    rng, likenesses, before = np.random.default_rng(0), defaultdict(list), None
    decoding = taking = 0.0
    for file in files:
        start = time.process_time()
        grey = read_grey(file, at_least=PAGE_SIZE).pixels
        decoding += (decoded := time.process_time()) - start
        page = Fingerprint(take_fingerprint(grey))
        page.hashes()
        taking += time.process_time() - decoded
        if page.is_telling:
            for change in (saved_again, scanned_again):
                changed = Fingerprint(take_fingerprint(change(grey, rng)))
                likenesses[change.__name__].append(register_pages(page, changed))
            if before:
                likenesses["next_page"].append(register_pages(page, before))
            before = page
    for name, found in likenesses.items():
        least, median, most = np.percentile([likeness.typical for likeness in found], [0, 50, 100])
        pages = sum(likeness.is_one_page for likeness in found)
        copies = sum(likeness.typical >= SAME_COPY for likeness in found)
        print(
            f"{name}: {len(found)} pairs, {least:.2f} to {most:.2f}, median {median:.2f}; "
            f"{pages} one page, {copies} one copy"
        )
    print(f"One takes {1000 * taking / len(files):.1f} ms, or {taking / decoding:.0%} of decoding.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    measure([file for folder in parser.parse_args().folders for file in sorted(folder.glob("*/*.jpg"))])
