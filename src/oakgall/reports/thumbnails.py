"""Impressions' pictures for a page that must still open when there are thousands of them."""

import base64
import io
import math
from collections.abc import Mapping, Sequence
from typing import Protocol

from PIL import Image, ImageOps

from oakgall.vision.arrays import Grey

# Sizes are the square root of a picture's area, in pixels. Real ornaments take about 0.3 bytes a
# pixel at this quality, so the budget keeps the pictures near 30 MB once they are written as text.
PIXEL_BUDGET = 75_000_000
MAX_THUMBNAIL_SIZE = 384
MIN_THUMBNAIL_SIZE = 96  # below this, one initial looks like another
MAX_PICTURES = PIXEL_BUDGET // MIN_THUMBNAIL_SIZE**2
_QUALITY = 70


class Numbered(Protocol):
    """An impression, of which only the number matters here."""

    @property
    def id(self) -> int: ...


class Thumbnails:
    """Chooses which impressions are pictured and how finely, and fetches each as it is written."""

    def __init__(
        self, jpegs: Mapping[int, bytes], impressions: Sequence[Numbered], reused: Sequence[Numbered]
    ) -> None:
        ids = list(dict.fromkeys(impression.id for impression in (*reused, *impressions)))
        self._jpegs = jpegs
        self._chosen = frozenset(ids[:MAX_PICTURES])
        self.left_out = len(ids) - len(self._chosen)
        self.size = min(MAX_THUMBNAIL_SIZE, math.isqrt(PIXEL_BUDGET // max(1, len(self._chosen))))
        self.reused = frozenset(impression.id for impression in reused) & self._chosen

    def address(self, impression_id: int) -> str | None:
        jpeg = self._jpegs.get(impression_id) if impression_id in self._chosen else None
        return None if jpeg is None else data_address(jpeg, self.size)


def data_address(jpeg: bytes, size: int) -> str:
    """Return a picture ready to embed: no larger than `size`, and with its contrast raised."""
    return jpeg_address(plate(jpeg, size))


def jpeg_address(jpeg: bytes) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode("ascii")


def plate(jpeg: bytes, size: int) -> bytes:
    with Image.open(io.BytesIO(jpeg)) as image:
        scale = size / math.sqrt(image.width * image.height)
        image.thumbnail((math.ceil(image.width * scale), math.ceil(image.height * scale)), reducing_gap=1)
        # Dull paper hides the likeness of two impressions, and a narrow band can be nearly black.
        stretched = ImageOps.autocontrast(image, cutoff=(0.1, 1), preserve_tone=True)
    saved = io.BytesIO()
    stretched.save(saved, "JPEG", quality=_QUALITY, optimize=True)
    return saved.getvalue()


def grey_jpeg(grey: Grey) -> bytes:
    """Return a picture for a close look. Stretched tones keep two from flashing when they alternate."""
    return fine_jpeg(ImageOps.autocontrast(Image.fromarray(grey), cutoff=(0.5, 1)))


def fine_jpeg(image: Image.Image) -> bytes:
    saved = io.BytesIO()
    image.save(saved, "JPEG", quality=90, subsampling=0)
    return saved.getvalue()
