"""The pixels of a page: its canvas with every image in place, at the resolution of the main one."""

from collections.abc import Iterator

from oakgall.errors import InputError
from oakgall.geometry import Box
from oakgall.records.arrays import Array
from oakgall.records.iiif import Canvas, WebImage
from oakgall.sources.iiif.images import OpenImage, check_size
from oakgall.sources.iiif.stitching import relative, stitch
from oakgall.sources.iiif.web import Web


def fetch_image(image: WebImage, web: Web) -> Array:
    """Return a whole image at full size and in its own colours, without loss if its server offers that."""
    opened = OpenImage(image, web, lossless=True)
    return opened.read(opened.whole)


class CanvasImage:
    """A canvas that has an image. Of each choice it shows the default."""

    def __init__(self, canvas: Canvas, web: Web, grey: bool = False) -> None:
        main, sheet = canvas.main, Box(0, 0, canvas.width, canvas.height)
        image = OpenImage(main.choices[0], web, grey)
        self.whole = image.whole
        self._layers = [(image.whole, image)]
        if not main.place.area or not sheet.area:
            return
        across, down = image.whole.width / main.place.width, image.whole.height / main.place.height
        self.whole = sheet.scaled(across, down)
        check_size(canvas.id, self.whole)
        if not self.whole.area:
            raise InputError(f"{canvas.id} is too small to show its image. Tell the library.")
        # Of images that fill the same place, the first is taken, as viewers take it.
        by_place: dict[Box, OpenImage] = {}
        for painting in canvas.paintings:
            if painting.place not in by_place:
                by_place[painting.place] = (
                    image if painting is main else OpenImage(painting.choices[0], web, grey)
                )
        self._layers = [(place.scaled(across, down), shown) for place, shown in by_place.items()]

    def read(self, box: Box, reduction: float = 1) -> Array:
        """Return a box that lies within the page, reduced by about this factor."""
        return stitch(box.scaled(1 / reduction, 1 / reduction), self._parts(box, reduction))

    def _parts(self, box: Box, reduction: float) -> Iterator[tuple[Box, Array]]:
        for place, image in self._layers:
            seen = place.intersection(box)
            if not seen.area:
                continue
            across, down = image.whole.width / place.width, image.whole.height / place.height
            part = relative(seen, place).scaled(across, down).intersection(image.whole)
            if part.area:
                pixels = image.read(part, max(1, reduction * min(across, down)))
                yield seen.scaled(1 / reduction, 1 / reduction), pixels
