"""Synthetic pages that each put one difficulty to the detector. None of them is trained on.

Every page has an initial too, so that a detector that finds nothing does not pass.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import cv2
import numpy as np
from numpy.random import Generator

from oakgall.geometry import Box
from oakgall.specimens.chance import pick
from oakgall.specimens.printed.cutting import cut_block
from oakgall.specimens.printed.designs import draw_design
from oakgall.vision.arrays import Grey
from oakgall.vision.detection import Kind
from training.detector import clutter, lettering
from training.detector.blocks import in_a_row
from training.detector.labelled import Label
from training.detector.music import music, music_on_thin_paper
from training.detector.sheet import Sheet, as_block, blank

WIDTH, HEIGHT = 420, 624  # pixels: a page at the network's scale
STAGE = Box(40, 250, 340, 250)  # where the difficulty is set


def woodcut(rng: Generator, kind: Kind, height: float, figure: bool = False) -> Sheet:
    face = cut_block(draw_design(kind, rng, figure=figure), rng).face
    sheet = as_block(255 - face, kind)
    return sheet.scaled(height / len(face), height / len(face))


def figures(rng: Generator, least_gap: int = 2, most_gap: int = 14) -> Sheet:
    heights = rng.uniform(110, 170) * rng.uniform(0.9, 1.1, rng.integers(2, 4))
    row = [woodcut(rng, Kind.ILLUSTRATION, height, figure=True) for height in heights]
    return in_a_row(rng, row, least_gap, most_gap)


def framed_pictures(rng: Generator) -> Sheet:
    height = rng.uniform(85, 115)
    return in_a_row(rng, [woodcut(rng, Kind.ILLUSTRATION, height) for _ in range(2)], 2, 8)


def picture_with_gaps(rng: Generator) -> Sheet:
    """Return figures well apart that only a line of ground, or a frame, makes one picture."""
    scene = figures(rng, 8, 30)
    right, bottom = scene.box.right - 1, scene.box.bottom - 1
    if rng.random() < 0.5:
        cv2.rectangle(scene.picture, (0, 0), (right, bottom), 20, 2)
    else:
        for y in range(bottom - 7, bottom, 3):
            cv2.line(scene.picture, (0, y), (right, y + int(rng.integers(-2, 3))), 30, 1, cv2.LINE_AA)
    return as_block(scene.picture, Kind.ILLUSTRATION)


def show_through(rng: Generator) -> Sheet:
    behind = woodcut(rng, pick(rng, [Kind.INITIAL, Kind.ILLUSTRATION]), rng.uniform(70, 180)).mirrored()
    return Sheet(cv2.GaussianBlur(behind.picture, (0, 0), 1), []).inked(rng.uniform(0.1, 0.25))


def on_stage(draw: Callable[[Generator], Sheet], rng: Generator, page: Sheet) -> None:
    item = draw(rng)
    scale = min(1, STAGE.width / item.box.width, STAGE.height / item.box.height)
    item = item.scaled(scale, scale)
    x, y = STAGE.x + int(rng.integers(STAGE.width - item.box.width + 1)), STAGE.y
    page.erase(Box(0, y - 6, WIDTH, item.box.height + 12), 255)
    page.stamp(item, x, y)


def page_edges(rng: Generator, page: Sheet) -> None:
    edge = clutter.book_edge(rng)
    edge = edge if edge.box.height > edge.box.width else edge.transposed()
    page.stamp(edge.scaled(min(1, 38 / edge.box.width), HEIGHT / edge.box.height), STAGE.right + 2, 0)


def facing_page(rng: Generator, page: Sheet) -> None:
    picture = woodcut(rng, Kind.ILLUSTRATION, rng.uniform(120, 220)).picture
    page.stamp(Sheet(picture, []), WIDTH - int(rng.integers(10, 32)), int(rng.integers(40, 380)))


TRIALS: dict[str, Callable[[Generator, Sheet], None]] = {
    "figures side by side": partial(on_stage, figures),
    "frames side by side": partial(on_stage, framed_pictures),
    "picture with gaps": partial(on_stage, picture_with_gaps),
    "plain capital": partial(on_stage, lambda rng: lettering.plain_capital(rng).scaled(0.6, 0.6)),
    "ornamented type": partial(on_stage, lambda rng: lettering.display_type(rng, 7).scaled(0.45, 0.45)),
    "music": partial(on_stage, music),
    "staves, show-through": partial(on_stage, music_on_thin_paper),
    "table": partial(on_stage, lettering.table),
    "library stamp": partial(on_stage, clutter.library_stamp),
    "show-through": partial(on_stage, show_through),
    "page edges": page_edges,
    "facing page": facing_page,
}


def page_of_text(rng: Generator) -> Sheet:
    page, size = blank(2 * WIDTH, 2 * HEIGHT), int(rng.integers(20, 30))
    lines = [lettering.text_line(rng, 2 * STAGE.width, size) for _ in range(6)]
    for y in range(110, 2 * HEIGHT - 130, round(1.2 * size)):
        page.stamp(pick(rng, lines), 2 * STAGE.x, y)
    page, initial = page.scaled(0.5, 0.5), woodcut(rng, Kind.INITIAL, rng.uniform(40, 90))
    place = replace(initial.box, x=STAGE.x, y=int(rng.integers(55, 140)))
    page.erase(place.grown(4, 4), 255)
    page.stamp(initial, place.x, place.y)
    return page


def trial_pages(name: str, count: int, seed: int) -> Iterator[tuple[Grey, tuple[Label, ...]]]:
    """Yield the pages of one of TRIALS, each with its labels."""
    rng = np.random.default_rng([seed, list(TRIALS).index(name)])
    for _ in range(count):
        page = page_of_text(rng)
        TRIALS[name](rng, page)
        grey = cv2.GaussianBlur(page.inked(rng.uniform(0.75, 0.95)).picture, (0, 0), 0.5)
        grey = grey * rng.uniform(0.7, 0.95) + rng.normal(0, 2, grey.shape)
        yield grey.clip(0, 255).astype(np.uint8), tuple(page.labels)
