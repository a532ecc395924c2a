"""The network, and its export for OpenCV."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from oakgall.vision.damage.network import PLANES
from training.detector.network import Residual, convolution, export_onnx


class Stacks:
    """Which impressions of a training batch belong together, given how many each stack has."""

    def __init__(self, counts: Tensor) -> None:
        self.owners = torch.repeat_interleave(counts)
        self.shares = (self.owners == torch.arange(len(counts))[:, None]) / counts[:, None]


def pooled(features: Tensor, stacks: Stacks | None) -> Tensor:
    """Return the mean of each feature over a stack's impressions. Outside training, a batch is one stack."""
    if stacks is None:
        return features.mean(0, keepdim=True)
    return torch.tensordot(stacks.shares, features.permute(0, 2, 3, 1), 1).permute(0, 3, 1, 2)


class Conferring(nn.Module):
    """Tells each impression what the others show in the same place."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.told = nn.Conv2d(channels, channels, 1, bias=False)
        self.compare = convolution(channels, channels)

    def forward(self, features: Tensor, stacks: Stacks | None) -> Tensor:
        told = self.told(pooled(features, stacks))
        if stacks is not None:
            told = told.permute(0, 2, 3, 1)[stacks.owners].permute(0, 3, 1, 2)
        return features + self.compare(features - told)


class DamageReader(nn.Module):
    """A U-Net that reads the impressions of a block side by side, in any number and any order.

    It gives one plane for each stack, and then one for each impression: see `vision.damage.network.Reading`.
    """

    def __init__(self) -> None:
        super().__init__()
        self.fine, self.fine_conferring = convolution(PLANES, 16, stride=2, side=4), Conferring(16)
        self.middle, self.middle_conferring = convolution(16, 32, stride=2), Conferring(32)
        self.coarse = nn.Sequential(convolution(32, 32, stride=2), Residual(32, 2))
        self.coarse_conferring, self.merge = Conferring(32), convolution(32, 16)
        self.last_conferring, self.lost = Conferring(16), nn.Conv2d(16, 1, 1)
        self.mark = nn.Sequential(
            convolution(48, 16, side=1), Residual(16, 2), nn.Conv2d(16, 1, 3, padding=1)
        )

    def forward(self, planes: Tensor, stacks: Stacks | None = None) -> Tensor:
        fine = self.fine_conferring(self.fine(planes), stacks)
        middle = self.middle_conferring(self.middle(fine), stacks)
        coarse = self.coarse_conferring(self.coarse(middle), stacks)
        context = self.merge(middle + interpolate(coarse, scale_factor=2.0))
        features = self.last_conferring(fine + interpolate(context, scale_factor=2.0), stacks)
        lost = self.lost(features)
        # How far the impressions that look damaged differ from the rest, and how much all vary.
        mean, lean = pooled(features, stacks), torch.tanh(lost / 2)
        contrast = pooled(features * lean, stacks) - mean * pooled(lean, stacks)
        spread = torch.sqrt(pooled(features * features, stacks) - mean * mean + 0.01)
        return torch.cat([self.mark(torch.cat([mean, contrast, spread], 1)), lost])


def export(reader: DamageReader, file: Path) -> None:
    export_onnx(reader, torch.zeros(3, PLANES, 64, 64), file)
