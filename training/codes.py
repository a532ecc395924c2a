"""Learn the projections behind the binary codes.

The pictures of ornaments need no labels: each is printed again badly, and the projection learns to ignore
what that changes.
"""

import warnings
from pathlib import Path

import cv2
import numpy as np
from scipy.cluster.vq import kmeans2

from oakgall.sources.images.reading import read_grey
from oakgall.vision.arrays import Floats
from oakgall.vision.matching.descriptors import (
    KEYPOINT_CELLS,
    OUTLINE_CELLS,
    STORED_SIZES,
    find_keypoints,
    keypoint_descriptors,
    oriented,
    outline_descriptor,
)
from oakgall.vision.matching.inverted_file import Projection, ResidualQuantiser
from oakgall.vision.matching.picture import Picture, blurred, encode_picture

REPRINTS = 6  # of each picture
SPOT_LEVELS = (256, *[8] * 6)  # centres: a cell for every few codes of ten million pictures
OUTLINE_LEVELS = (64, *[8] * 4)
SAMPLE = 120_000  # vectors from which the cells are learned


def reprint(picture: Picture, rng: np.random.Generator) -> tuple[Picture, Floats]:
    """Return the picture with more or less ink and a little askew, and the matrix that moved it."""
    tone = cv2.normalize(picture.at(256).astype(np.float32), None, 0, 1, cv2.NORM_MINMAX)
    height, width = tone.shape
    cloud = cv2.resize(rng.standard_normal((8, 8)).astype(np.float32), (width, height))
    level = tone.mean() + rng.uniform(-0.15, 0.12) + 0.04 * cloud
    tone = np.clip((blurred(tone, rng.uniform(0.5, 1.5)) - level) * rng.uniform(2, 8) + 0.5, 0, 1)
    move = cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(0, 2), np.exp(rng.normal(0, 0.06)))
    tone = cv2.warpAffine(tone, move, (width, height), borderMode=cv2.BORDER_REPLICATE)
    return Picture((255 * tone).astype(np.uint8)), move[:, :2]


def histogram_pairs(pictures: list[Picture], rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Return the histograms of keypoints and of outlines, each as (original, reprint) x cases x bins."""
    keypoints, outlines = [], []
    for picture in pictures:
        for turn in range(REPRINTS):
            again, move = reprint(picture, rng)
            outlines.append([outline_descriptor(pulled) for pulled in (picture, again)])
            size = STORED_SIZES[turn % len(STORED_SIZES)]
            here = find_keypoints(picture, size)
            there = here @ move.T + rng.normal(0, 0.7 / size, here.shape)
            inside = (np.abs(there) < again.extent / 2 - 1 / size).all(axis=1)
            original = keypoint_descriptors(picture, size, here[inside])
            keypoints.append([original, keypoint_descriptors(again, size, there[inside])])
    return np.concatenate(keypoints, axis=1), np.concatenate(outlines, axis=1)


def learn(pairs: Floats, cells: int, kept: int, bits: int, rng: np.random.Generator) -> Projection:
    """Return the `kept` directions in which ornaments differ most and reprints least, spread over bits."""
    first, second = (oriented(side, cells).reshape(-1, side.shape[1]) for side in pairs)
    noise = np.cov((first - second).T)
    variances, directions = np.linalg.eigh(noise + np.eye(len(noise)) * np.trace(noise) / len(noise))
    whiten = directions / np.sqrt(variances)
    variances, directions = np.linalg.eigh(whiten.T @ np.cov(first.T) @ whiten)
    # Half whitened: in full the weakest directions would drown the rest, and with none a few would rule.
    axes = whiten @ directions[:, -kept:] / variances[-kept:] ** 0.25
    spread = np.linalg.qr(rng.standard_normal((bits, kept)))[0].T
    return Projection(
        first.mean(axis=0), axes.astype(np.float32), spread.astype(np.float32), ResidualQuantiser(())
    )


def learn_centres(vectors: Floats, levels: tuple[int, ...], rng: np.random.Generator) -> Floats:
    """Return the centres of every level of cells, each by k-means on what the levels above leave."""
    rests, found = rng.permutation(vectors)[:SAMPLE], []
    for count in levels:
        with warnings.catch_warnings():
            # Each original is there once for each reprint, so two centres may start at one point. One of
            # them is then empty until the other has moved off. Only the final state matters.
            warnings.filterwarnings("ignore", "One of the clusters is empty")
            centres, nearest = kmeans2(rests, count, iter=15, minit="points", seed=rng)
        if len(np.unique(nearest)) < count:
            raise SystemExit(f"The pictures are too few or too alike to fill {count} cells. Add more.")
        rests = rests - centres[nearest]
        found.append(centres)
    return np.concatenate(found)


def learn_codes(files: list[Path], output: Path) -> None:
    rng = np.random.default_rng(0)
    pictures = [Picture.decode(encode_picture(read_grey(file).pixels)) for file in files]
    keypoints, outlines = histogram_pairs(pictures, rng)
    keypoint = learn(keypoints, KEYPOINT_CELLS, kept=48, bits=128, rng=rng)
    outline = learn(outlines, OUTLINE_CELLS, kept=128, bits=512, rng=rng)
    arrays = {}
    for name, projection, pairs, cells, levels in (
        ("spot", keypoint, keypoints, KEYPOINT_CELLS, SPOT_LEVELS),
        ("outline", outline, outlines, OUTLINE_CELLS, OUTLINE_LEVELS),
    ):
        vectors = projection.vectors(oriented(np.concatenate(pairs), cells))
        arrays |= {f"{name}_{part}": getattr(projection, part) for part in ("mean", "axes", "spread")}
        arrays |= {f"{name}_centres": learn_centres(vectors, levels, rng), f"{name}_levels": levels}
    np.savez(output, **arrays)
    print(f"Learned from {len(pictures)} pictures and wrote {output}")
