"""Serve a picture as the tiles that viewer.js asks for, at ADDRESS/{halvings}/{column}/{row}."""

import io
import math
from typing import Protocol

from fastapi import HTTPException, Response
from PIL import Image

from oakgall.geometry import Box
from oakgall.records.arrays import Array

TILE = 512  # px, as in viewer.js
MOST_HALVINGS = 20


class Zoomable(Protocol):
    """Such as a `Pyramid` of 8-bit grey or RGB."""

    whole: Box

    def read(self, box: Box, reduction: float = 1) -> Array: ...


def tile_response(picture: Zoomable, halvings: int, column: int, row: int) -> Response:
    reduction = 2 ** min(max(halvings, 0), MOST_HALVINGS)
    side = TILE * reduction
    if not (0 <= column * side < picture.whole.width and 0 <= row * side < picture.whole.height):
        raise HTTPException(404, "That tile lies outside the picture.")
    box = Box(column * side, row * side, side, side).intersection(picture.whole)
    size = math.ceil(box.width / reduction), math.ceil(box.height / reduction)
    saved = io.BytesIO()
    tile = Image.fromarray(picture.read(box, reduction)).resize(size, Image.Resampling.LANCZOS)
    tile.save(saved, "JPEG", quality=90, subsampling=0)
    return jpeg_response(saved.getvalue())


def jpeg_response(jpeg: bytes) -> Response:
    """A box can be moved and a scan replaced, so the browser must always ask again."""
    return Response(jpeg, media_type="image/jpeg", headers={"Cache-Control": "no-cache"})
