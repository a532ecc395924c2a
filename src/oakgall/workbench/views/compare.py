"""Lay two pictures out for the eye: as they are, and one on the other."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query, Request, Response
from PIL import Image

import oakgall
from oakgall.curation.review import standings
from oakgall.geometry import Box
from oakgall.ornaments.compare import Slide, lay_out_lightbox, shaded, two_colours
from oakgall.reports.figures import FigureFormat
from oakgall.reports.thumbnails import fine_jpeg, grey_jpeg, jpeg_address
from oakgall.vision.arrays import Floats
from oakgall.vision.matching.overlay import Overlay
from oakgall.vision.matching.verdict import Judgement
from oakgall.workbench.parameters import About, resolve
from oakgall.workbench.responses import BenchGiven, figure_response, render

pages, api = APIRouter(), APIRouter(tags=["Compare"])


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


@pages.get("/compare")
def compare_page(request: Request, bench: BenchGiven, a: str = "", b: str = "") -> Response:
    sides = [
        About.of(reference, resolve(bench.folder, reference)) if reference else None for reference in (a, b)
    ]
    return render(request, "match/compare.html" if a and b else "match/choose.html", sides=sides)


@pages.get("/compare/layers")
def layers_page(
    request: Request, bench: BenchGiven, picture: Annotated[list[str], Query(max_length=2)]
) -> Response:
    sides = [About.of(reference, resolve(bench.folder, reference)) for reference in picture]
    return render(request, "match/layers.html", sides=sides)


@api.get("/compare")
def read_comparison(a: str, b: str, bench: BenchGiven) -> Compared:
    """Give the verdict on two pictures, with images of both aligned and of their overlay."""
    first, second = resolve(bench.folder, a), resolve(bench.folder, b)
    lightbox, standing = lay_out_lightbox(oakgall.compare(first, second)), ""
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
def read_comparison_figure(
    a: str, b: str, bench: BenchGiven, format: FigureFormat = FigureFormat.PNG
) -> Response:
    """Give the figure to print: both pictures, their overlay and where they disagree, as PNG, SVG or PDF."""
    first, second = resolve(bench.folder, a), resolve(bench.folder, b)
    return figure_response(
        bench,
        f"{first.name} and {second.name}",
        f"comparison.{format}",
        lambda path: oakgall.compare(first, second, figure=path),
    )


@api.get("/pictures/{picture}/layers", response_class=Response)
def read_layers_figure(picture: str, bench: BenchGiven, format: FigureFormat = FigureFormat.PNG) -> Response:
    """Give the figure of a picture's layers, trees, axes and histograms, as PNG, SVG or PDF."""
    query = resolve(bench.folder, picture)
    return figure_response(
        bench, query.name, f"layers.{format}", lambda path: oakgall.layers(query, figure=path)
    )


def overlay_jpeg(overlay: Overlay) -> bytes:
    return _jpeg(two_colours(overlay))


def disagreement_jpeg(overlay: Overlay) -> bytes:
    return _jpeg(shaded(overlay))


def _jpeg(colours: Floats) -> bytes:
    return fine_jpeg(Image.fromarray(np.rint(255 * colours).astype(np.uint8)))
