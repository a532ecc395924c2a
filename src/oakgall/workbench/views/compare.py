"""Lay two pictures out for the eye: as they are, and one on the other."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query, Request, Response
from PIL import Image

from oakgall.curation.review import standings
from oakgall.geometry import Box
from oakgall.ornaments.compare import compare_pictures, shaded, two_colours
from oakgall.ornaments.layers import layers_of
from oakgall.ornaments.queries import QueryImage, locate, read_sharp, refuse_pages
from oakgall.reports.thumbnails import fine_jpeg, grey_jpeg, jpeg_address
from oakgall.vision.arrays import Floats, Grey
from oakgall.vision.matching.overlay import Overlay, agreeing_part, lay_beside, lay_over, with_pictures
from oakgall.vision.matching.picture import Picture
from oakgall.vision.matching.verdict import Judgement
from oakgall.vision.matching.verify import Verification, verify_pair
from oakgall.workbench.parameters import About, resolve
from oakgall.workbench.responses import BenchGiven, FigureFormat, figure_response, render

pages, api = APIRouter(), APIRouter(tags=["Compare"])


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


@dataclass(frozen=True, slots=True)
class Side:
    """One of the two. The images, here and below, are `data:` addresses."""

    about: About
    part: Box | None  # what agrees, in the pixels of its file or page, unless that is all of it or none
    printed: str
    aligned: str | None
    is_moved: bool  # to lie on the other
    is_reduced: bool  # its scan has more pixels, but is not at hand

    @classmethod
    def of(cls, about: About, slide: Slide) -> "Side":
        aligned = None if slide.aligned is None else jpeg_address(grey_jpeg(slide.aligned))
        return cls(
            about, slide.part, jpeg_address(grey_jpeg(slide.grey)), aligned, slide.is_moved, slide.is_reduced
        )


@dataclass(frozen=True, slots=True)
class Compared:
    judgement: Judgement
    standing: str  # what the collection already holds about the two
    a: Side
    b: Side
    overlay: str | None  # None if they could not be laid on one another
    disagreement: str | None


def lay_out_lightbox(a: QueryImage, b: QueryImage) -> Lightbox:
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


def _slide(pictured: QueryImage, working: Picture, found: Verification) -> Slide:
    sharp = read_sharp(pictured)
    part = locate(agreeing_part(found, working), pictured.shown)
    return Slide(working.grey if sharp is None else sharp, sharp is None, part)


@pages.get("/compare")
def compare_page(request: Request, bench: BenchGiven, a: str = "", b: str = "") -> Response:
    sides = [About.of(one, resolve(bench.folder, one)) if one else None for one in (a, b)]
    return render(request, "match/compare.html" if a and b else "match/choose.html", sides=sides)


@pages.get("/compare/layers")
def layers_page(
    request: Request, bench: BenchGiven, picture: Annotated[list[str], Query(max_length=2)]
) -> Response:
    sides = [About.of(one, resolve(bench.folder, one)) for one in picture]
    return render(request, "match/layers.html", sides=sides)


@api.get("/compare")
def read_comparison(a: str, b: str, bench: BenchGiven) -> Compared:
    """Give the verdict on two pictures, with images of both aligned and of their overlay."""
    first, second = resolve(bench.folder, a), resolve(bench.folder, b)
    lightbox, standing = lay_out_lightbox(first, second), ""
    if first.impression and second.impression:
        standing = standings(first.impression.id, collection=bench.folder).get(second.impression.block, "")
    return Compared(
        lightbox.judgement,
        standing,
        Side.of(About.of(a, first), lightbox.a),
        Side.of(About.of(b, second), lightbox.b),
        jpeg_address(overlay_jpeg(lightbox.overlay)) if lightbox.overlay else None,
        jpeg_address(disagreement_jpeg(lightbox.overlay)) if lightbox.overlay else None,
    )


@api.get("/compare/figure", response_class=Response)
def read_comparison_figure(a: str, b: str, bench: BenchGiven, format: FigureFormat = "png") -> Response:
    """Give the figure to print: both pictures, their overlay and where they disagree, as PNG, SVG or PDF."""
    first, second = resolve(bench.folder, a), resolve(bench.folder, b)
    return figure_response(
        bench, f"comparison.{format}", lambda path: compare_pictures(first, second, figure=path)
    )


@api.get("/pictures/{picture}/layers", response_class=Response)
def read_layers_figure(picture: str, bench: BenchGiven, format: FigureFormat = "png") -> Response:
    """Give the figure of a picture's layers, trees, axes and histograms, as PNG, SVG or PDF."""
    pictured = resolve(bench.folder, picture)
    return figure_response(bench, f"layers.{format}", lambda path: layers_of(pictured, path))


def overlay_jpeg(overlay: Overlay) -> bytes:
    return _jpeg(two_colours(overlay))


def disagreement_jpeg(overlay: Overlay) -> bytes:
    return _jpeg(shaded(overlay))


def _jpeg(colours: Floats) -> bytes:
    return fine_jpeg(Image.fromarray(np.rint(255 * colours).astype(np.uint8)))
