"""The targets, the loss and the training loop."""

import time
from collections.abc import Callable, Iterator
from itertools import islice

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader, IterableDataset

from oakgall.geometry import Box
from oakgall.vision.arrays import Array
from oakgall.vision.detection.network import CORE_CELL, CORE_INSET, KIND_CELL, KINDS, input_planes
from training.detector.network import Detector
from training.detector.sheet import Sheet

BATCH = 6  # patches
THINNEST_CORE = 10  # pixels: a row of small flowers keeps a core of more than two cells
SEAM_WEIGHT = 4  # cells between neighbouring cores are few, and one wrong cell joins two blocks
KIND_WEIGHT = 0.15
REPORT_EVERY = 250  # steps


def coverage(box: Box, shape: tuple[int, ...], cell: int) -> Array:
    """Return the share of each cell of a picture that a box covers."""

    def along(start: int, stop: int, length: int) -> Array:
        edges = np.arange(0, length, cell, dtype=np.float32)
        return np.clip(np.minimum(edges + cell, stop) - np.maximum(edges, start), 0, None) / cell

    return np.outer(along(box.y, box.bottom, shape[0]), along(box.x, box.right, shape[1]))


def targets(sheet: Sheet) -> tuple[Array, Array, Array]:
    """Return the cores, each core cell's weight in the loss, and a weight for each kind in each kind cell."""
    shape = sheet.picture.shape
    cores, near, weights = np.zeros((3, shape[0] // CORE_CELL, shape[1] // CORE_CELL), np.float32)
    kinds = np.zeros((len(KINDS), shape[0] // KIND_CELL, shape[1] // KIND_CELL), np.float32)
    for label in sheet.labels:
        box = label.box
        core = box.grown(
            *(-np.clip((side - THINNEST_CORE) / 2, 0, CORE_INSET) for side in (box.width, box.height))
        )
        importance = np.clip(90 / box.size, 0.5, 3)  # a small initial counts as much as a large picture
        cores += coverage(core, shape, CORE_CELL)
        around = coverage(box.grown(10, 10), shape, CORE_CELL)
        near += around
        weights = np.maximum(weights, around * importance)
        kinds[KINDS.index(label.kind)] += coverage(box, shape, KIND_CELL) * importance**2
    weights = np.where(near > 0, weights, 1)
    return cores.clip(0, 1), np.where((near > 1.5) & (cores < 0.5), SEAM_WEIGHT, weights), kinds


class Batches(IterableDataset[list[Tensor]]):
    """Planes and their targets. They are drawn in a second process, while the first learns."""

    def __init__(self, draw: Callable[[], Sheet]) -> None:
        self.draw = draw

    def __iter__(self) -> Iterator[list[Tensor]]:
        cv2.setNumThreads(1)
        while True:
            cases = [
                (input_planes(sheet.picture), *targets(sheet))
                for sheet in (self.draw() for _ in range(BATCH))
            ]
            yield [torch.from_numpy(np.stack(part)) for part in zip(*cases, strict=True)]


def loss_on(detector: Detector, planes: Tensor, cores: Tensor, weights: Tensor, kinds: Tensor) -> Tensor:
    """Return the loss of the cores and that of the kinds."""
    logits = detector(planes.contiguous(memory_format=torch.channels_last)).contiguous()
    core_logits = functional.pixel_shuffle(logits[:, :4], 2)[:, 0]
    core_loss = functional.binary_cross_entropy_with_logits(core_logits, cores, weights)
    kind_loss = -(kinds * logits[:, 4:].log_softmax(1)).sum() / (kinds.sum() + 100)
    return torch.stack([core_loss, kind_loss])


def fit(detector: Detector, draw: Callable[[], Sheet], steps: int, rate: float) -> None:
    """Train on patches from `draw`, warming up to `rate`, holding it, then cooling to nothing."""
    detector.to(memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimiser = torch.optim.AdamW(detector.parameters(), rate, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 60, 1, (steps - step) / (0.6 * steps))
    )
    recent = torch.zeros(2)
    batches = DataLoader(Batches(draw), batch_size=None, num_workers=1, prefetch_factor=8)
    for step, batch in enumerate(islice(batches, steps), 1):
        losses = loss_on(detector, *batch)
        optimiser.zero_grad()
        (losses[0] + KIND_WEIGHT * losses[1]).backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(detector.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        recent += losses.detach() / REPORT_EVERY
        if step % REPORT_EVERY == 0:
            print(
                f"step {step}: cores {recent[0]:.4f}, kinds {recent[1]:.3f}, {time.process_time():.0f} s",
                flush=True,
            )
            recent.zero_()
