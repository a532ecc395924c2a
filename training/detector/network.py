"""The network, and its export for OpenCV."""

from copy import deepcopy
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from oakgall.vision.detection.network import KINDS


def convolution(inputs: int, outputs: int, stride: int = 1, dilation: int = 1, side: int = 3) -> nn.Module:
    padding = dilation * (side - 1) // 2
    layer = nn.Conv2d(inputs, outputs, side, stride, padding, dilation, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Module):
    def __init__(self, channels: int, dilation: int) -> None:
        super().__init__()
        self.change = convolution(channels, channels, dilation=dilation)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.change(features)


def texture_layers(first: int, second: int, third: int) -> nn.Module:
    """Read a page's two input planes down to a stride of 8, with so many channels after each halving."""
    return nn.Sequential(
        convolution(2, first, stride=2, side=4),
        convolution(first, second, stride=2),
        convolution(second, third, stride=2),
        Residual(third, 1),
    )


class Detector(nn.Module):
    """Texture at stride 8, shape at 16 and the surroundings at 32, summed again at stride 8.

    For each cell it gives a logit for a block's core in each of its four quarters, the same for a fleuron's,
    and then a logit for each kind.
    """

    def __init__(self) -> None:
        super().__init__()
        self.texture = texture_layers(16, 24, 48)
        self.shape = nn.Sequential(convolution(48, 64, stride=2), Residual(64, 1), Residual(64, 2))
        self.surroundings = nn.Sequential(
            convolution(64, 64, stride=2), Residual(64, 1), Residual(64, 2), Residual(64, 3)
        )
        self.merge = convolution(64, 48)
        self.head = nn.Sequential(convolution(48, 32), nn.Conv2d(32, 8 + len(KINDS), 1))

    def forward(self, planes: Tensor) -> Tensor:
        texture = self.texture(planes)
        shape = self.shape(texture)
        context = self.merge(shape + interpolate(self.surroundings(shape), scale_factor=2.0))
        return self.head(texture + interpolate(context, scale_factor=2.0))


def export(detector: Detector, file: Path) -> None:
    export_onnx(detector, torch.zeros(1, 2, 64, 64), file)


def export_onnx(network: nn.Module, example: Tensor, file: Path) -> None:
    """Write a network for inputs of any height and width and, if the example has several, any number."""
    count = {0: "count"} if len(example) > 1 else {}
    torch.onnx.export(
        deepcopy(network).cpu().eval(),
        (example,),
        file,
        input_names=["planes"],
        output_names=["logits"],
        dynamic_axes={
            "planes": {**count, 2: "height", 3: "width"},
            "logits": {**dict.fromkeys(count, "planes"), 2: "rows", 3: "columns"},
        },
        opset_version=13,
        dynamo=False,  # the tracing exporter writes the old opset that OpenCV 4.10 reads
    )
