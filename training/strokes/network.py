"""The network, and its export for OpenCV."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from oakgall.vision.strokes import PLANES
from training.detector.network import Residual, convolution, export_onnx


class StrokeFinder(nn.Module):
    """A U-Net that works at half size and less. For each cell of two by two pixels, it gives four logits."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = convolution(PLANES, 16, stride=2, side=4)
        self.middle = nn.Sequential(convolution(16, 24, stride=2), Residual(24, 1))
        self.coarse = nn.Sequential(convolution(24, 32, stride=2), Residual(32, 1))
        self.wide = nn.Sequential(convolution(32, 32, stride=2), Residual(32, 1), Residual(32, 2))
        self.to_middle, self.to_fine = convolution(32, 24), convolution(24, 16)
        self.head = nn.Sequential(Residual(16, 1), nn.Conv2d(16, 4, 1))

    def forward(self, planes: Tensor) -> Tensor:
        fine = self.fine(planes)
        middle = self.middle(fine)
        coarse = self.coarse(middle)
        context = self.to_middle(coarse + interpolate(self.wide(coarse), scale_factor=2.0))
        context = self.to_fine(middle + interpolate(context, scale_factor=2.0))
        return self.head(fine + interpolate(context, scale_factor=2.0))


def export(finder: StrokeFinder, file: Path) -> None:
    export_onnx(finder, torch.zeros(1, PLANES, 64, 64), file)
