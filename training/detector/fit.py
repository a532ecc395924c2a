"""The targets, the loss and the training loop."""

import os
import time
from collections.abc import Iterator
from itertools import islice

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader, IterableDataset

from oakgall.geometry import Box
from oakgall.vision.arrays import Array
from oakgall.vision.detection import Kind
from oakgall.vision.detection.network import CORE_CELL, CORE_INSET, KIND_CELL, KINDS, input_planes
from training.descent import Descent
from training.detector.network import Detector
from training.detector.patches import Patches
from training.detector.sheet import Sheet

BATCH = 8  # patches
THINNEST_CORE = 10  # pixels: a row of small flowers keeps a core of more than two cells
SEAM_WEIGHT = 4  # cells between neighbouring cores are few, and one wrong cell joins two blocks
LOSS_WEIGHTS = (1, 0.4, 0.15)  # of blocks, fleurons and kinds
REPORT_EVERY = 500  # steps


def coverage(box: Box, shape: tuple[int, ...], cell: int) -> Array:
    """Return the share of each cell of a picture that a box covers."""

    def along(start: int, stop: int, length: int) -> Array:
        edges = np.arange(0, length, cell, dtype=np.float32)
        return np.clip(np.minimum(edges + cell, stop) - np.maximum(edges, start), 0, None) / cell

    return np.outer(along(box.y, box.bottom, shape[0]), along(box.x, box.right, shape[1]))


def importance(box: Box) -> float:
    """A small initial counts as much as a large picture."""
    return float(np.clip(90 / box.size, 0.5, 3))


def core_targets(boxes: list[Box], shape: tuple[int, ...], background: float = 1) -> Array:
    """Return two planes: the cores of these boxes, and each cell's weight in the loss."""
    cores, near, weights = np.zeros((3, shape[0] // CORE_CELL, shape[1] // CORE_CELL), np.float32)
    for box in boxes:
        insets = (np.clip((side - THINNEST_CORE) / 2, 0, CORE_INSET) for side in (box.width, box.height))
        cores += coverage(box.grown(*(-inset for inset in insets)), shape, CORE_CELL)
        around = coverage(box.grown(10, 10), shape, CORE_CELL)
        near += around
        weights = np.maximum(weights, around * importance(box))
    weights = np.where(near > 0, weights, background)
    return np.stack([cores.clip(0, 1), np.where((near > 1.5) & (cores < 0.5), SEAM_WEIGHT, weights)])


def targets(sheet: Sheet) -> tuple[Array, Array, Array]:
    """Return the cores of blocks, those of fleurons, and a weight for each kind in each kind cell."""
    shape = sheet.picture.shape
    kinds = np.zeros((len(KINDS), shape[0] // KIND_CELL, shape[1] // KIND_CELL), np.float32)
    for label in sheet.labels:
        kinds[KINDS.index(label.kind)] += coverage(label.box, shape, KIND_CELL) * importance(label.box) ** 2
    blocks = core_targets([label.box for label in sheet.labels if label.kind != Kind.FLEURON], shape)
    boxes = [label.box for label in sheet.labels if label.kind == Kind.FLEURON]
    fleurons = core_targets(boxes, shape, sheet.flowers_boxed)
    fleurons[1] = np.maximum(fleurons[1], blocks[0])  # whatever is unboxed, a block is no fleuron
    return blocks, fleurons, kinds


class Batches(IterableDataset[list[Tensor]]):
    """Planes and their targets. They are drawn in other processes, while the first learns."""

    def __init__(self, patches: Patches) -> None:
        self.patches = patches

    def __iter__(self) -> Iterator[list[Tensor]]:
        cv2.setNumThreads(1)
        self.patches.rng = np.random.default_rng(torch.initial_seed())  # each process has its own
        while True:
            sheets = [self.patches() for _ in range(BATCH)]
            cases = [(input_planes(sheet.picture), *targets(sheet)) for sheet in sheets]
            yield [torch.from_numpy(np.stack(part)).half() for part in zip(*cases, strict=True)]


def losses_on(detector: Detector, planes: Tensor, blocks: Tensor, fleurons: Tensor, kinds: Tensor) -> Tensor:
    logits = detector(planes.contiguous(memory_format=torch.channels_last)).contiguous()
    cores = functional.pixel_shuffle(logits[:, :8], 2)
    losses = [
        functional.binary_cross_entropy_with_logits(cores[:, plane], wanted[:, 0], wanted[:, 1])
        for plane, wanted in enumerate((blocks, fleurons))
    ]
    return torch.stack([*losses, -(kinds * logits[:, 8:].log_softmax(1)).sum() / (kinds.sum() + 100)])


def fit(detector: Detector, patches: Patches, steps: int, rate: float) -> None:
    descent = Descent(detector, steps, rate, decay=0.05, max_norm=1.0)
    recent, weights = torch.zeros(3), torch.tensor(LOSS_WEIGHTS)
    batches = DataLoader(Batches(patches), batch_size=None, num_workers=max(1, (os.cpu_count() or 1) - 2))
    start = time.monotonic()
    for step, batch in enumerate(islice(batches, steps), 1):
        losses = losses_on(detector, *(part.float() for part in batch))
        descent.step(losses @ weights)
        recent += losses.detach() / REPORT_EVERY
        if step % REPORT_EVERY == 0:
            report = "blocks {:.4f}, fleurons {:.4f}, kinds {:.3f}".format(*recent)
            print(f"step {step}: {report}, {time.monotonic() - start:.0f} s", flush=True)
            recent.zero_()
