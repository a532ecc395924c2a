"""Survey a synthetic capture of 12 bands of 60 MP at 16 bits, and compare that with reading its files.

Each is timed in a fresh process, with the files in the system's cache. Linux and macOS only.
"""

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np
import tifffile

from oakgall.geometry import Box
from oakgall.inks.survey.survey import survey_inks
from oakgall.sources.images import read_image
from oakgall.specimens.manuscripts import CARBON, IRON_GALL, VERMILION, Passage, photograph, write_leaf
from oakgall.specimens.scribe import Hand

WAVELENGTHS = (445, 475, 499, 540, 595, 638, 656, 706, 728, 772, 858, 924)  # nm
WIDTH, HEIGHT = 1680, 2240  # of the specimen, which is enlarged or repeated
TIMES = 4
NOISE = 250  # levels of 65,535, added at full size, so that the files compress as photographs do


@dataclass(frozen=True)
class Cost:
    seconds: float
    processor_seconds: float
    gigabytes: float
    outcome: str

    def __str__(self) -> str:
        times = f"{self.seconds:.1f} s, {self.processor_seconds:.1f} s of processor time"
        return f"{times}, {self.gigabytes:.2f} GB; {self.outcome}"


def write_capture(folder: Path, compression: str | None, fine: bool) -> None:
    rng = np.random.default_rng(0)
    scribe = Hand.random(rng)
    passages = [
        Passage("rubric", Box(150, 140, 1150, 62), VERMILION, scribe),
        Passage("text", Box(150, 210, 1150, 1850), IRON_GALL, scribe),
        Passage("gloss", Box(1350, 700, 250, 110), CARBON, Hand.random(rng, 16, cursive=True)),
    ]
    leaf = write_leaf(WIDTH, HEIGHT, passages, rng)
    noise = rng.integers(0, 2 * NOISE, (HEIGHT * TIMES + len(WAVELENGTHS), WIDTH * TIMES), np.uint16)
    for at, wavelength in enumerate(WAVELENGTHS):
        small = photograph(leaf, wavelength, rng)
        band = np.tile(small, (TIMES, TIMES)) if fine else cv2.resize(small, None, fx=TIMES, fy=TIMES)
        band = cv2.add(band, noise[at : at + len(band)])
        tifffile.imwrite(folder / f"{wavelength}nm.tif", band, compression=compression)


def read(folder: Path) -> str:
    bands = [read_image(file) for file in sorted(folder.iterdir())]
    return f"{len(bands)} bands of {bands[0].size / 1e6:.0f} MP"


def survey(folder: Path) -> str:
    found = survey_inks([folder])
    shares = ", ".join(f"{group.share:.1%}" for group in found.groups)
    return f"{len(found.groups)} groups for 3 inks ({shares}), {len(found.failures)} bands lost"


def measure(work: Callable[[Path], str], folder: Path) -> Cost:
    started, used = time.perf_counter(), time.process_time()
    outcome = work(folder)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e9 if sys.platform == "darwin" else 1e9 / 1024
    )
    return Cost(time.perf_counter() - started, time.process_time() - used, peak, outcome)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compression", choices=("zlib", "lzw"), help="of the TIFF files; by default none")
    parser.add_argument(
        "--fine", action="store_true", help="16 times the writing, in strokes a quarter as wide"
    )
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh,
    ):
        folder = Path(scratch)
        fresh.submit(write_capture, folder, options.compression, options.fine).result()
        reading, surveying = (fresh.submit(measure, work, folder).result() for work in (read, survey))
    print(f"Reading:   {reading}\nSurveying: {surveying}")
    print(
        f"The survey takes {surveying.seconds / reading.seconds:.1f} times as long, and "
        f"{surveying.processor_seconds / reading.processor_seconds:.1f} times the processor time."
    )


if __name__ == "__main__":
    main()
