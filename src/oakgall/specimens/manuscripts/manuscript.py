"""A small manuscript with a history: a gloss that was added, and a leaf that was replaced."""

from numpy.random import Generator

from oakgall.geometry import Box
from oakgall.specimens.manuscripts.inks import CARBON, IRON_GALL, SEPIA, VERMILION
from oakgall.specimens.manuscripts.leaf import Leaf, Passage, write_leaf
from oakgall.specimens.manuscripts.scribe import Hand

WIDTH, HEIGHT = 1050, 1400  # pixels

_RUBRIC = Box(90, 95, 640, 62)
_UPPER, _LOWER = Box(90, 155, 640, 540), Box(90, 695, 640, 540)
_GLOSSES = Box(765, 250, 230, 290), Box(765, 800, 230, 290)


def make_manuscript(rng: Generator) -> dict[str, Leaf]:
    """Return two leaves by name.

    f1r is in iron-gall under a red heading, and a later reader has glossed it in carbon. f2r was
    supplied in sepia, which matches the iron-gall to the eye but stays dark in the near infrared.
    """
    scribe, supplier, reader = Hand.random(rng), Hand.random(rng), Hand.random(rng, 14, cursive=True)
    first = [
        Passage("rubric", _RUBRIC, VERMILION, scribe),
        Passage("upper text", _UPPER, IRON_GALL, scribe),
        Passage("lower text", _LOWER, IRON_GALL, scribe),
        Passage("upper gloss", _GLOSSES[0], CARBON, reader),
        Passage("lower gloss", _GLOSSES[1], CARBON, reader),
    ]
    second = [
        Passage("rubric", _RUBRIC, VERMILION, supplier),
        Passage("upper text", _UPPER, SEPIA, supplier),
        Passage("lower text", _LOWER, SEPIA, supplier),
    ]
    return {"f1r": write_leaf(WIDTH, HEIGHT, first, rng), "f2r": write_leaf(WIDTH, HEIGHT, second, rng)}
