"""Count how often a survey splits one ink, and how often it finds a few added words, on synthetic leaves.

Each leaf has up to five stains and two hands, the second with 50% to 130% as much ink. It is surveyed as
an 8-bit JPEG colour scan alone, and again with a band at 940 nm.
"""

import argparse
from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from oakgall.geometry import Box
from oakgall.inks.survey.leaf import survey_leaf
from oakgall.inks.survey.working_copy import working_copy
from oakgall.specimens.manuscripts import (
    BISTRE,
    CARBON,
    IRON_GALL,
    PALE_IRON_GALL,
    SEPIA,
    Material,
    Passage,
    colour_scan,
    photograph,
    write_leaf,
)
from oakgall.specimens.scribe import Hand
from oakgall.vision.light import Light
from oakgall.vision.stack import Stack, planes_of

INKS = (IRON_GALL, PALE_IRON_GALL, SEPIA, BISTRE, CARBON)
UPPER, LOWER, NOTE = Box(60, 50, 780, 440), Box(60, 490, 780, 400), Box(300, 920, 300, 62)
JPEG_QUALITY = 85


def captures(text: Material, note: Material, rng: Generator) -> tuple[Stack, Stack]:
    scribe = Hand.random(rng)
    passages = [
        Passage("text", UPPER, text, scribe),
        Passage("second hand", LOWER, text, Hand.random(rng, 16, cursive=True)),
        Passage("note", NOTE, note, scribe),
    ]
    leaf = write_leaf(900, 1040, passages, rng, stains=int(rng.integers(6)))
    upper, lower, added = leaf.amounts
    leaf = replace(leaf, amounts=(upper, lower * rng.uniform(0.5, 1.3), added))
    scan = (colour_scan(leaf, rng)[..., ::-1] >> 8).astype(np.uint8)
    jpeg = cv2.imencode(".jpg", scan, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1]
    colour = planes_of(np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))[..., ::-1], Light())
    infrared = planes_of(photograph(leaf, 940, rng), Light(940), 1)
    return Stack("colour", colour), Stack("colour and 940 nm", colour + infrared)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=2, help="each has one leaf for every pair of inks")
    rounds = parser.parse_args().rounds
    rng = np.random.default_rng(2009)
    split: Counter[str] = Counter()
    found: Counter[str] = Counter()
    for text, note in [(a, b) for a in INKS for b in INKS] * rounds:
        for stack in captures(text, note, rng):
            others = [box for group in survey_leaf(working_copy(stack)).groups[1:] for box in group.passages]
            true = [note is not text and 2 * box.intersection(NOTE).area > box.area for box in others]
            split[stack.name] += not all(true)
            found[stack.name] += any(true)
    leaves = rounds * len(INKS) ** 2
    for name in split:
        added = leaves - rounds * len(INKS)
        print(
            f"{name}: one ink split on {split[name]} of {leaves} leaves; {found[name]} of {added} notes found"
        )


if __name__ == "__main__":
    main()
