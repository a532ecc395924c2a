"""Books on IIIF servers: Presentation API 2 and 3, over Image API 1.1, 2 and 3.

Here is what a manifest says about a page. `manifests` finds books, and `images` gives their pixels. Only
`web` asks a server, by way of `transfer`, which is not imported until something has to be fetched.
"""

import re
from dataclasses import dataclass

from oakgall.geometry import Box

SMALL_COPY = 800  # px. A canvas has units of its own, so a larger picture is taken whatever they are


def is_address(source: object) -> bool:
    """Say whether a source is a web address, and so no file."""
    return isinstance(source, str) and bool(re.match(r"(?i)https?://", source))


@dataclass(frozen=True, slots=True)
class WebImage:
    """One image that a manifest names."""

    address: str  # of a ready-made picture, which may be a small copy
    service: str = ""  # of its Image API service, if it has one
    label: str = ""
    region: str = "full"  # the part that is shown, and then its rotation, in the Image API's words
    rotation: str = "0"
    private: bool = False  # named by a server on the user's own network, so it may be there too

    @property
    def source(self) -> str:
        return self.service or self.address


@dataclass(frozen=True, slots=True)
class Painting:
    """An image in its place on a canvas, or a choice between images, the default first."""

    place: Box
    choices: tuple[WebImage, ...]


@dataclass(frozen=True, slots=True)
class Canvas:
    """A page as a manifest has it, in units of its own."""

    id: str
    label: str
    width: int
    height: int
    paintings: tuple[Painting, ...]  # from the bottom up
    manifest: str = ""  # its manifest's identifier

    @property
    def main(self) -> Painting:
        return max(self.paintings, key=lambda painting: painting.place.area)

    @property
    def choices(self) -> tuple[WebImage, ...]:
        """The views of the page itself, such as its bands. There are none if it has no image."""
        return self.main.choices if self.paintings else ()

    def is_small_copy(self, longer_side: int) -> bool:
        return longer_side < min(SMALL_COPY, max(self.width, self.height) / 2)
