"""Maps of strokes: the pixels that a result measured, each with its group, drawn beside the photograph."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import cv2
import numpy as np

from oakgall.geometry import Box, Region
from oakgall.reports.figures import PALETTE, TEXT_WIDTH, new_figure
from oakgall.sources.captures import CapturePicture
from oakgall.vision.arrays import Array, Grey, Mask

if TYPE_CHECKING:
    from matplotlib.figure import Figure, SubFigure

BLANK, UNASSIGNED = 0, 255  # in a map of strokes; any other value is a group's number
MAP_PIXELS = 3_000_000
MAX_LEAVES = 12  # more would be too small to read
DOUBTFUL, FURTHER = "#9a9a9a", "#000000"  # strokes of no group, and of groups beyond the palette
PAGE_STRENGTH = 0.25  # of the photograph behind the strokes


@dataclass(frozen=True, slots=True)
class ShownLeaf:
    picture: CapturePicture
    strokes: bytes
    title: str
    boxes: Sequence[tuple[Box, str]] = ()  # to be outlined, each in its colour


def map_size(whole: Box) -> tuple[int, int]:
    scale = min(1, math.sqrt(MAP_PIXELS / whole.area))
    return math.ceil(whole.width * scale), math.ceil(whole.height * scale)


def as_map(strokes: Grey) -> bytes:
    """Return a reduced PNG of the numbered strokes."""
    size = map_size(Box(0, 0, *strokes.shape[::-1]))
    return cv2.imencode(".png", cv2.resize(strokes, size, interpolation=cv2.INTER_NEAREST_EXACT))[1].tobytes()


def from_map(strokes: bytes) -> Grey:
    return np.asarray(cv2.imdecode(np.frombuffer(strokes, np.uint8), cv2.IMREAD_GRAYSCALE))


def map_of_parts(whole: Box, parts: Sequence[tuple[Box, Mask]]) -> bytes:
    """Return the map on which the strokes of these parts of a capture are group 1."""
    width, height = map_size(whole)
    strokes = np.zeros((height, width), np.uint8)
    for box, ink in parts:
        if (there := box.scaled(width / whole.width, height / whole.height)).area:
            size = there.width, there.height
            strokes[there.slices] |= cv2.resize(
                ink.astype(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT
            )
    return as_map(strokes)


def colour_of(group: int) -> str:
    if group in (BLANK, UNASSIGNED):
        return DOUBTFUL
    return PALETTE[group - 1] if group <= len(PALETTE) else FURTHER


def coloured_strokes(mapped: bytes, picture: CapturePicture) -> Array:
    """Return the map in RGB: the strokes in their groups' colours, over a faint photograph."""
    from matplotlib.colors import to_rgb

    strokes = from_map(mapped)
    page = np.asarray(cv2.imdecode(np.frombuffer(picture.jpeg, np.uint8), cv2.IMREAD_GRAYSCALE))
    gain = 255 * PAGE_STRENGTH / max(float(np.percentile(page, 90)), 1)
    faint = cv2.convertScaleAbs(page, alpha=gain, beta=250 * (1 - PAGE_STRENGTH))
    image = cv2.cvtColor(cv2.resize(faint, strokes.shape[::-1]), cv2.COLOR_GRAY2RGB)
    colours = [colour_of(number) for number in range(256)]
    written = strokes != BLANK
    image[written] = (255 * np.array([to_rgb(colour) for colour in colours]))[strokes[written]]
    return image


def height_of(leaves: Sequence[ShownLeaf]) -> float:
    """Return the inches that `draw_leaves` needs."""
    rows, columns = _grid(len(leaves))
    tallest = min(1.6, max(leaf.picture.height / leaf.picture.width for leaf in leaves))
    return rows * (tallest * TEXT_WIDTH / columns + 0.3)


def draw_leaves(part: "Figure | SubFigure", leaves: Sequence[ShownLeaf]) -> None:
    """Draw each photograph with its map beside it."""
    from matplotlib.patches import Rectangle

    panels = part.subplots(*_grid(len(leaves)), squeeze=False).reshape(-1, 2)
    for panel in panels.ravel():
        panel.set_axis_off()
    for (original, mapped), leaf in zip(panels, leaves, strict=False):
        photograph = cv2.imdecode(np.frombuffer(leaf.picture.jpeg, np.uint8), cv2.IMREAD_COLOR)
        images = (
            cv2.cvtColor(np.asarray(photograph), cv2.COLOR_BGR2RGB),
            coloured_strokes(leaf.strokes, leaf.picture),
        )
        scale = 0.5 if len(leaves) > 2 else 1  # a panel is then some 600 dots wide, and all are held at once
        for panel, image in zip((original, mapped), images, strict=True):
            small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            panel.imshow(small, extent=(0, leaf.picture.width, leaf.picture.height, 0))
        for box, colour in leaf.boxes:
            mapped.add_patch(
                Rectangle((box.x, box.y), box.width, box.height, fill=False, color=colour, lw=0.5)
            )
        original.set_title(textwrap.fill(leaf.picture.name, 30), fontsize=8)
        mapped.set_title(leaf.title, fontsize=8)


def draw_measured(
    pictures: Sequence[CapturePicture], strokes: Sequence[bytes], regions: Sequence[Region]
) -> "Figure":
    leaves = [
        ShownLeaf(
            picture,
            own,
            "What was measured",
            [(r.box, FURTHER) for r in regions if r.capture == picture.name],
        )
        for picture, own in zip(pictures[:MAX_LEAVES], strokes, strict=False)
    ]
    figure = new_figure(TEXT_WIDTH, height_of(leaves) + 0.3)
    draw_leaves(figure, leaves)
    if len(leaves) < len(pictures):
        figure.supxlabel(f"The first {len(leaves)} of {len(pictures)} captures.", fontsize=7)
    return figure


def _grid(count: int) -> tuple[int, int]:
    pairs = 1 if count < 3 else 2
    return math.ceil(count / pairs), 2 * pairs
