"""The pixels of an image or a canvas: any part of it, at any scale, stitched from what its server gives."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from oakgall.errors import InputError
from oakgall.geometry import Box
from oakgall.sources.iiif import Canvas, WebImage
from oakgall.sources.iiif.errors import ForbiddenError, NotOfferedError, WithheldError
from oakgall.sources.iiif.presentation import naming_faults, part_of, printable
from oakgall.sources.iiif.service import MIN_PIECE_SIDE, Piece, Service, parse_service
from oakgall.sources.iiif.web import Web
from oakgall.sources.images.formats import MAX_PIXELS
from oakgall.vision.arrays import Array

# -- The pixels of one image: any part of it, at any scale, stitched from what its server will give.


class _WrongSizeError(InputError):
    """A picture is not the size that was asked for, so nothing can be measured in it."""

    def __init__(self, message: str, longer_side: int) -> None:
        super().__init__(message)
        self.longer_side = longer_side


class OpenImage:
    """An image as its manifest shows it, cut and turned. Boxes are in those pixels, at full size."""

    def __init__(self, image: WebImage, web: Web, grey: bool = False, lossless: bool = False) -> None:
        self._image, self._web, self._grey, self._lossless = image, web, grey, lossless
        self._last: tuple[str, Array] | None = None  # a whole picture is cut many times over
        self._answering = ""  # that address of its service which last gave a picture
        self._service = self._find_service()
        self.lacks_service = bool(image.service) and not self._service
        stored = self._service.whole if self._service else _bounds(self._ready_made())
        check_size(image.source, stored)
        with naming_faults(image.source):
            self._shown = part_of(image.region, stored.width, stored.height).intersection(stored)
            turns, rest = divmod(float(image.rotation.removeprefix("!")) % 360, 90)
            self._turns, self._mirrored = int(turns), image.rotation.startswith("!")
        if rest or not self._shown.area:
            raise InputError(
                f"{image.source} is shown as the region {printable(image.region)}, turned by "
                f"{printable(image.rotation)} degrees. Only quarter turns of a part of the image are read."
            )
        sides = self._shown.width, self._shown.height
        self.whole = Box(0, 0, *(sides[::-1] if self._turns % 2 else sides))

    @property
    def detail(self) -> float:
        """The share of its width in pixels that its server will really give."""
        return self._service.finest / self._service.whole.width if self._service else 1

    def read(self, box: Box, reduction: float = 1) -> Array:
        """Return a box, reduced by no more than this factor."""
        stored = self._as_stored(box)
        service = self._service
        pixels = self._served(service, stored, reduction) if service else self._ready_made()[stored.slices]
        return np.ascontiguousarray(np.rot90(pixels[:, ::-1] if self._mirrored else pixels, -self._turns))

    def _find_service(self) -> Service | None:
        image = self._image
        if not image.service:
            return None
        parse = partial(parse_service, address=image.service)
        try:
            document = self._web.document(f"{image.service}/info.json", image.private, parse)
        except NotOfferedError:
            if not image.address:
                raise
            return None
        # A public server's `id` must not lead into the user's own network.
        self._image = replace(image, private=document.private)
        return parse(document)

    def _as_stored(self, box: Box) -> Box:
        width, height = self.whole.width, self.whole.height
        for _ in range(self._turns):  # undo a quarter turn clockwise
            box, width, height = Box(box.y, width - box.right, box.height, box.width), height, width
        x = width - box.right if self._mirrored else box.x
        return Box(self._shown.x + x, self._shown.y + box.y, box.width, box.height)

    def _served(self, service: Service, box: Box, reduction: float) -> Array:
        """Stitch a box, and ask for smaller pieces for as long as the server balks at their size."""
        while True:
            with naming_faults(service.addresses[0]):
                pieces = service.pieces(box, reduction)
            first = pieces[0]
            across, down = first.size.width / first.region.width, first.size.height / first.region.height
            try:
                parts = ((piece.region.scaled(across, down), self._piece(service, piece)) for piece in pieces)
                return stitch(box.scaled(across, down), parts)
            except (NotOfferedError, ForbiddenError, _WrongSizeError) as error:
                asked = max(first.size.width, first.size.height)
                if not service.cuts or asked <= MIN_PIECE_SIDE:
                    if isinstance(error, ForbiddenError):
                        raise
                    raise InputError(str(error)) from error
                if isinstance(error, ForbiddenError):  # a page that is withheld is so in any size
                    self._piece(service, service.within(MIN_PIECE_SIDE).pieces(first.region, 1 / across)[0])
                given = error.longer_side if isinstance(error, _WrongSizeError) else 0
                side = given if MIN_PIECE_SIDE <= given < asked else max(asked // 2, MIN_PIECE_SIDE)
                service = self._service = service.within(side)

    def _piece(self, service: Service, piece: Piece) -> Array:
        """If no address and no spelling gives it, the first address has the last word."""
        errors: dict[str, InputError] = {}
        for address in [self._answering] if self._answering else service.addresses:
            for spelling in service.spellings(piece, self._lossless):
                try:
                    pixels, self._answering = self._picture(address + spelling, piece), address
                    return pixels
                except InputError as error:
                    errors[address] = error
                    if not isinstance(error, NotOfferedError):
                        break
            if isinstance(errors[address], _WrongSizeError | WithheldError):  # it is there, and has answered
                raise errors[address]
        raise next(iter(errors.values()))

    def _ready_made(self) -> Array:
        return self._picture(self._image.address, None)

    def _picture(self, address: str, piece: Piece | None) -> Array:
        if not self._last or self._last[0] != address:
            side = max(piece.size.width, piece.size.height) if piece else math.inf
            check = partial(_measure, address, piece)
            self._last = address, self._web.picture(address, self._image.private, self._grey, side, check)
        return self._last[1]


def _measure(address: str, piece: Piece | None, pixels: Array) -> None:
    if piece is None:
        return
    size, (rows, columns) = piece.size, pixels.shape[:2]
    # A server works the height out from the width, which was itself rounded.
    if (
        abs(columns - size.width) > 1
        or abs(rows - size.height) > 1 + piece.region.height / piece.region.width
    ):
        raise _WrongSizeError(
            f"{address} came back as {columns} x {rows} pixels, where {size.width} x {size.height} "
            "were asked for. The server squeezes or withholds the image: tell the library.",
            max(rows, columns),
        )


def check_size(source: str, whole: Box) -> None:
    if whole.area > MAX_PIXELS:
        raise InputError(
            f"{source} is too large: {whole.width} x {whole.height} pixels, where the limit is "
            f"{MAX_PIXELS // 10**6} megapixels. Download a smaller copy, or parts of it, and add those."
        )


def _bounds(pixels: Array) -> Box:
    return Box(0, 0, pixels.shape[1], pixels.shape[0])


# -- The pixels of a page: its canvas with every image in place, at the resolution of the main one.


def fetch_image(image: WebImage, web: Web) -> Array:
    """Return a whole image at full size and in its own colours, without loss if its server offers that."""
    opened = OpenImage(image, web, lossless=True)
    return opened.read(opened.whole)


class CanvasImage:
    """A canvas that has an image. Of each choice it shows the default."""

    def __init__(self, canvas: Canvas, web: Web, grey: bool = False) -> None:
        main, sheet = canvas.main, Box(0, 0, canvas.width, canvas.height)
        image = OpenImage(main.choices[0], web, grey)
        self.whole, self._canvas, self._main = image.whole, canvas, image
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

    def refuse_stand_in(self) -> None:
        """Raise an InputError if the server has the page, but gives only a thumbnail of it."""
        side = max(self.whole.width, self.whole.height)
        given = round(side * self._main.detail)
        if (self._main.lacks_service or given < side) and self._canvas.is_small_copy(given):
            raise InputError(
                f"{self._canvas.choices[0].source} gives only a small copy of page {self._canvas.label}, "
                f"{given} pixels on its longer side. Try again later, or tell the library."
            )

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


# -- Put pictures together on one sheet.


def stitch(box: Box, parts: Iterable[tuple[Box, Array]]) -> Array:
    """Return a box of the picture that these parts make, each stretched to its place. The rest is white."""
    box = Box(box.x, box.y, max(1, box.width), max(1, box.height))
    sheet = np.full((box.height, box.width), 255, np.uint8)
    for place, pixels in parts:
        seen = place.intersection(box)
        if seen.area:
            sheet, part = _alike(sheet, _resized(pixels, place)[relative(seen, place).slices])
            sheet[relative(seen, box).slices] = part
    return sheet


def _alike(*pictures: Array) -> Iterator[Array]:
    """Yield pictures in the greatest depth among them, and in colour if any is."""
    for picture in pictures:
        if picture.ndim < max(other.ndim for other in pictures):
            picture = np.repeat(picture[..., None], 3, axis=2)
        shallow = picture.itemsize < max(other.itemsize for other in pictures)
        yield picture.astype(np.uint16) * 257 if shallow else picture


def _resized(pixels: Array, place: Box) -> Array:
    if pixels.shape[:2] == (place.height, place.width):
        return pixels
    method = cv2.INTER_AREA if pixels.shape[1] > place.width else cv2.INTER_CUBIC
    return cv2.resize(pixels, (place.width, place.height), interpolation=method)


def relative(box: Box, frame: Box) -> Box:
    return Box(box.x - frame.x, box.y - frame.y, box.width, box.height)
