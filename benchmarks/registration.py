"""How well bands are registered, how often a wrong page is accepted, and what the check costs.

    python benchmarks/registration.py BANDS.csv...

The tables list captures whose bands are on one grid. Each capture's last band of reflected light is moved
at random and registered again. Each capture is also given the next one's image, which must be refused.
"""

import argparse
import itertools
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import tifffile

from oakgall.sources.captures import CaptureOptions
from oakgall.sources.captures.finding import find_captures
from oakgall.sources.captures.loading import load_stack
from oakgall.vision.registration import moved, register

TRIALS = 4  # for each capture
LARGE = (9000, 6700)  # pixels: 60 MP


def disturbed(image, rng):
    """Return the image turned, scaled, shifted and in slight perspective, and the matrix that did it."""
    height, width = image.shape
    turn = rng.uniform(-10, 10) + 90 * rng.integers(4)
    matrix = np.vstack(
        [cv2.getRotationMatrix2D((width / 2, height / 2), turn, rng.uniform(0.7, 1.3)), [0, 0, 1]]
    )
    matrix[:2, 2] += rng.uniform(-0.1, 0.1, 2) * (width, height)
    matrix[2, :2] = rng.uniform(-0.02, 0.02, 2) / (width, height)
    return cv2.warpPerspective(image, matrix, (width, height), borderValue=float(np.median(image))), matrix


def accuracy(pairs, rng):
    errors, refused = [], 0
    for (fixed, moving), _ in itertools.product(pairs, range(TRIALS)):
        image, matrix = disturbed(moving, rng)
        if (fit := register(fixed, image)) is None:
            refused += 1
            continue
        points = np.array(list(itertools.product((0.25, 0.5, 0.75), repeat=2))) * fixed.shape[::-1]
        back = fit.warp.forward(moved(points, matrix)) if fit.warp else moved(points, matrix)
        errors.append(np.linalg.norm(back - points, axis=1).max())
    print(f"moved bands: {len(errors)} registered, {refused} refused")
    print(f"worst error in the middle half: median {np.median(errors):.2f} px, largest {max(errors):.2f} px")


def cost(fixed, moving):
    """Time 60 MP bands, made by enlarging a real pair, against reading them."""
    first, second = (cv2.resize(image.astype(np.uint16), LARGE) for image in (fixed, moving))
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        tifffile.imwrite(Path(folder, "500nm.tif"), first)
        cases = {"unchecked": first, "in place": first, "shifted": np.roll(second, 40, axis=1)}
        for case, image in cases.items():
            tifffile.imwrite(Path(folder, "940nm.tif"), image)
            (capture,) = find_captures([folder], CaptureOptions(aligned=case == "unchecked"))
            assert not load_stack(capture).failures
            seconds[case] = min(
                timeit.repeat(partial(load_stack, capture), timer=time.process_time, repeat=3, number=1)
            )
    for case, spent in seconds.items():
        print(
            f"two 60 MP bands, {case}: {spent:.2f} s of CPU, {spent / seconds['unchecked']:.1f} x unchecked"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path)
    captures = [
        capture
        for table in parser.parse_args().tables
        for capture in find_captures([], CaptureOptions(bands=table))
    ]
    stacks = [load_stack(capture) for capture in captures]
    pairs = [(stack.reflected[0].pixels, stack.reflected[-1].pixels) for stack in stacks]
    accuracy(
        [pair for pair, capture in zip(pairs, captures, strict=True) if len(capture.bands) > 1],
        np.random.default_rng(0),
    )
    wrong = [register(this[0], following[1]) is not None for this, following in itertools.pairwise(pairs)]
    print(f"wrong pages: {sum(wrong)} of {len(wrong)} accepted")
    cost(*pairs[0])


if __name__ == "__main__":
    main()
