"""The targets, the loss and the training loop."""

import time
from collections.abc import Iterator, Sequence
from itertools import islice

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader, IterableDataset

from oakgall.vision.damage.network import CELL, input_planes
from training.damage.network import DamageReader, Stacks
from training.damage.planting import Planter
from training.damage.stacks import Stack
from training.descent import Descent

COUNTS = (2, 2, 3, 3, 3, 3, 4, 4, 4, 5, 6, 8)  # of the impressions in each stack of a batch
MISSED = 3  # the weight of a missed mark against a false one
RATE = 5e-3
# The blocks have real damage too, which nobody has labelled. So once the network knows a loss, it is not
# blamed for the unplanted ones that it is surest of: those in this share of the patches.
FORGIVEN = 1 / 20
REPORT_EVERY = 500  # steps


class Batches(IterableDataset[list[Tensor]]):
    def __init__(self, stacks: Sequence[Stack]) -> None:
        self.stacks = stacks

    def __iter__(self) -> Iterator[list[Tensor]]:
        cv2.setNumThreads(1)
        rng = np.random.default_rng(torch.initial_seed())
        planter = Planter(rng)
        # Small pictures are mostly slivers of a facing page, with no lines to break.
        areas = np.array(
            [[stack.depth.size * (len(stack.inks) >= count) for stack in self.stacks] for count in COUNTS]
        )
        while True:
            chosen = (self.stacks[rng.choice(len(own), p=own / own.sum())] for own in areas)
            patches = list(map(planter.patch, chosen, COUNTS))
            yield [
                torch.from_numpy(
                    np.concatenate([input_planes(list(p.inks), list(p.shown)) for p in patches])
                ),
                torch.from_numpy(np.array([(p.mark, p.weight) for p in patches])),
                torch.from_numpy(np.concatenate([p.lost * p.shown for p in patches])[:, None]),
            ]


def losses_on(
    reader: DamageReader, planes: Tensor, marks: Tensor, lost: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Return each patch's loss on its marks and on the rest, and the loss on the impressions' states."""
    stacks = Stacks(torch.tensor(COUNTS))
    logits = reader(planes.contiguous(memory_format=torch.channels_last), stacks)
    (mark, weight), lost = functional.avg_pool2d(marks, CELL).unbind(1), functional.avg_pool2d(lost, CELL)
    found, states = logits[: len(marks), 0], logits[len(marks) :]
    missed = (functional.softplus(-found) * mark * weight).sum((1, 2))
    false = (functional.softplus(found) * (1 - mark) * weight).sum((1, 2))
    weights = lost.abs() * weight[stacks.owners, None]
    return missed, false, (functional.softplus(-states * lost.sign()) * weights).sum() / len(planes)


def fit(reader: DamageReader, stacks: Sequence[Stack], steps: int) -> None:
    descent = Descent(reader, steps, RATE, decay=0.05, max_norm=50.0)
    recent, start, limit = torch.zeros(3), time.monotonic(), 100.0
    for step, batch in enumerate(
        islice(DataLoader(Batches(stacks), batch_size=None, num_workers=1), steps), 1
    ):
        missed, false, states = losses_on(reader, *batch)
        limit *= 1 + 0.05 * (float((false > limit).float().mean()) - FORGIVEN)  # follows that quantile
        counted = false.clamp(max=limit) if step > steps / 4 else false
        losses = torch.stack([MISSED * missed.mean(), counted.mean(), 5 * states])
        descent.step(losses.sum())
        recent += losses.detach() / REPORT_EVERY
        if step % REPORT_EVERY == 0:
            report = "missed {:.2f}, false {:.2f}, states {:.2f}".format(*recent)
            print(f"step {step}: {report}, {time.monotonic() - start:.0f} s", flush=True)
            recent.zero_()
