"""Designs for ornaments: drawings that are not yet cut."""

from string import ascii_uppercase

from numpy.random import Generator

from oakgall.errors import UsageError
from oakgall.specimens.chance import pick
from oakgall.specimens.latin import INITIALS
from oakgall.specimens.printed.designs.decoration import (
    draw_fleuron,
    draw_headpiece,
    draw_initial,
    draw_tailpiece,
)
from oakgall.specimens.printed.designs.drawing import Design
from oakgall.specimens.printed.designs.scenes import draw_device, draw_figure, draw_scene
from oakgall.vision.detection import Kind

_DESIGNERS = {
    Kind.HEADPIECE: draw_headpiece,
    Kind.TAILPIECE: draw_tailpiece,
    Kind.DEVICE: draw_device,
    Kind.ILLUSTRATION: draw_scene,
    Kind.FLEURON: draw_fleuron,
}


def draw_design(kind: Kind, rng: Generator, letter: str | None = None, *, figure: bool = False) -> Design:
    """Return a new design.

    An initial shows `letter`, or one chosen at random. An illustration is a framed scene, or with `figure`
    one unframed person. Other kinds ignore both.
    """
    kind = Kind(kind)
    name = f"{kind}-{rng.bytes(6).hex()}"
    if kind is Kind.ILLUSTRATION and figure:
        return Design(name, kind, "", draw_figure(rng))
    if kind is not Kind.INITIAL:
        return Design(name, kind, "", _DESIGNERS[kind](rng))
    if letter is None:
        letter = pick(rng, INITIALS)
    if letter not in set(ascii_uppercase):
        raise UsageError(f"A specimen initial cannot show {letter!r}. Give one capital from A to Z.")
    return Design(name, kind, letter, draw_initial(letter, rng))
