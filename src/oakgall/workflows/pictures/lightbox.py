"""Lay two pictures out for the eye: as they are, and one on the other."""

from dataclasses import dataclass, replace

from oakgall.geometry import Box
from oakgall.ornaments.matching.overlay import agreeing_part, lay_beside, lay_over, with_pictures
from oakgall.ornaments.matching.picture import Picture
from oakgall.ornaments.matching.verify import Verification, verify_pair
from oakgall.records.arrays import Grey
from oakgall.records.ornaments import Judgement
from oakgall.records.overlay import Overlay
from oakgall.workflows.pictures.pictured import Pictured, locate, read_sharp, refuse_pages


@dataclass(frozen=True, slots=True, eq=False)
class Slide:
    """One of the two pictures."""

    grey: Grey
    is_reduced: bool  # its scan has more pixels, but is not at hand
    part: Box | None  # what agrees, in the pixels of its file or page, unless that is all of it or none
    aligned: Grey | None = None
    is_moved: bool = False  # turned, scaled and bent to lie on the other


@dataclass(frozen=True, slots=True, eq=False)
class Lightbox:
    judgement: Judgement
    a: Slide
    b: Slide
    overlay: Overlay | None  # None if the two could not be laid on one another


def lay_out(a: Pictured, b: Pictured) -> Lightbox:
    """The verdict is that of `compare`, on the working pictures. What is shown is cut from the scans."""
    refuse_pages(a, b)
    first, second = Picture.decode(a.jpeg), Picture.decode(b.jpeg)
    found = verify_pair(first, second, wholes=bool(a.impression and b.impression))
    one, other = _slide(a, first, found), _slide(b, second, found)
    if found.registration is None:
        return Lightbox(found.judgement, one, other, None)
    sharp = Picture(one.grey)
    registration = with_pictures(found.registration, first, sharp, Picture(other.grey))
    aligned_a, aligned_b = lay_beside(registration, sharp)
    return Lightbox(
        found.judgement,
        replace(one, aligned=aligned_a, is_moved=registration.other is sharp),
        replace(other, aligned=aligned_b, is_moved=registration.frame is sharp),
        lay_over(registration, sharp),
    )


def _slide(pictured: Pictured, working: Picture, found: Verification) -> Slide:
    sharp = read_sharp(pictured)
    part = locate(agreeing_part(found, working), pictured.shown)
    return Slide(working.grey if sharp is None else sharp, sharp is None, part)
