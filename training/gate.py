"""Rebuild the gate, which learns from the detector: `python -m training.gate PAGES...`."""

import argparse
import math
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from oakgall.geometry import Box
from oakgall.sources.folders import find_books
from oakgall.sources.images.reading import read_grey
from oakgall.vision.arrays import Floats, Grey
from oakgall.vision.detection.detector import PAGE_SIZE, detections_in, pages_in, resized_for_network
from oakgall.vision.detection.gate import CELL, gate_planes
from oakgall.vision.detection.network import CORE_CELL, shipped_network
from training.__main__ import SHIPPED
from training.descent import Descent
from training.detector.network import Residual, convolution, export_onnx, texture_layers
from training.detector.scanning import scanned
from training.detector.specimens import write_specimens

SIDE = 256  # px of a patch, as the detector sees it
PATCHES, BATCH, STEPS, RATE = 24_000, 32, 9000, 6e-3
SCALES = (0.55, 1.3)
PASTED_SIZES = (20, 80)  # px. Real pages have few ornaments as small as the detector can find
HARDEST = 6  # cells of each patch's background, which count most: one of them lets a whole page through


class Gate(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.texture = texture_layers(8, 16, 32)
        self.shape = nn.Sequential(
            convolution(32, 40, stride=2), Residual(40, 1), Residual(40, 2), convolution(40, 32, side=1)
        )
        self.head = nn.Sequential(convolution(32, 16), nn.Conv2d(16, 1, 1))

    def forward(self, planes: Tensor) -> Tensor:
        texture = self.texture(planes)
        return self.head(texture + functional.interpolate(self.shape(texture), scale_factor=2.0))


def read_pages(folders: Sequence[Path]) -> Iterator[Grey]:
    for book in find_books(folders).books:
        for file in book.files:
            grey = read_grey(file, at_least=PAGE_SIZE).pixels
            yield resized_for_network(grey, PAGE_SIZE * math.sqrt(pages_in(grey)))


def ornaments_on(page: Grey) -> list[Box]:
    whole = Box(0, 0, *page.shape[::-1])
    boxes = (found.box.intersection(whole) for found in detections_in(shipped_network().read(page)))
    return [box for box in boxes if box.area]


def cut_patch(rng: Generator, page: Grey) -> Grey:
    scale = math.exp(rng.uniform(*np.log(SCALES))) if rng.random() < 0.6 else 1
    page = resized_for_network(page, scale * math.sqrt(page.size))
    page = np.pad(page, [(0, max(0, SIDE - side)) for side in page.shape], "edge")
    y, x = (
        int(np.clip(rng.integers(-SIDE // 4, side - 3 * SIDE // 4), 0, side - SIDE)) for side in page.shape
    )
    return page[y : y + SIDE, x : x + SIDE].copy()


def paste(rng: Generator, ornament: Grey, patch: Grey) -> None:
    small = resized_for_network(ornament, math.exp(rng.uniform(*np.log(PASTED_SIZES))))[
        : SIDE - 1, : SIDE - 1
    ]
    y, x = (rng.integers(SIDE - side) for side in small.shape)
    tone = np.percentile(patch, 85) / max(np.percentile(small, 95), 1)
    patch[y : y + small.shape[0], x : x + small.shape[1]] = (small * tone).clip(0, 255)


def lesson(patch: Grey) -> tuple[Floats, Floats, Floats]:
    """Return the gate's input, each cell's weight as an ornament's, and the cells that are background."""
    reading, cells = shipped_network().read(patch), SIDE // CELL
    doubtful = np.maximum(reading.block, reading.flowers) > 0.4
    near = cv2.dilate(doubtful.view(np.uint8), np.ones((2 * CELL // CORE_CELL + 1,) * 2, np.uint8))
    wanted = np.zeros((cells, cells), np.float32)
    for found in detections_in(reading):
        box = found.box.grown(-found.box.width / 5, -found.box.height / 5)
        core = wanted[
            tuple(slice(max(0, along.start) // CELL, max(0, along.stop) // CELL + 1) for along in box.slices)
        ]
        core += 1 / max(core.size, 1)
    background = (near.reshape(cells, -1, cells, CELL // CORE_CELL).max(axis=(1, 3)) == 0) & (wanted == 0)
    return gate_planes(patch), wanted, background.astype(np.float32)


def make_lessons(rng: Generator, pages: list[Grey]) -> list[Tensor]:
    found = [ornaments_on(page) for page in pages]
    ornaments = [page[box.slices] for page, boxes in zip(pages, found, strict=True) for box in boxes]
    chances = np.array([1.0 if boxes else 3.0 for boxes in found])
    lessons = []
    for number, behind in rng.choice(len(pages), (PATCHES, 2), p=chances / chances.sum()):
        patch = cut_patch(rng, pages[number])
        if rng.random() < 0.3:
            paste(rng, ornaments[rng.integers(len(ornaments))], patch)
        if rng.random() < 0.5:
            patch = scanned(rng, patch, cut_patch(rng, pages[behind]))
        lessons.append([part.astype(np.float16) for part in lesson(patch)])
    return [torch.from_numpy(np.array(part)) for part in zip(*lessons, strict=True)]


def fit(gate: Gate, lessons: list[Tensor]) -> None:
    descent = Descent(gate, STEPS, RATE, decay=0.03, max_norm=2.0)
    for step in range(1, STEPS + 1):
        chosen = torch.randint(PATCHES, (BATCH,))
        planes, wanted, background = (part[chosen].float().flip([-1] * (step % 2)) for part in lessons)
        logits = gate(planes.contiguous(memory_format=torch.channels_last))[:, 0]
        alarms = (functional.softplus(logits) * background).flatten(1)
        missed = (functional.softplus(-logits) * wanted).sum((1, 2))
        descent.step(loss := (missed + alarms.topk(HARDEST).values.mean(1) + alarms.mean(1)).mean())
        if step % 1000 == 0:
            print(f"step {step}: loss {loss.item():.3f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("python -m training.gate", description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="pages of real books, most with no ornament")
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as specimens:
        write_specimens(Path(specimens), printers=8, seed=1000)
        pages = list(read_pages([*parser.parse_args().folders, Path(specimens)]))
    fit(gate := Gate(), make_lessons(np.random.default_rng(0), pages))
    export_onnx(gate, torch.zeros(1, 2, 64, 64), SHIPPED / "gate.onnx")


if __name__ == "__main__":
    main()
