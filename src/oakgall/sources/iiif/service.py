"""What an Image API service offers, and the requests that bring a part of its image."""

import math
import re
from dataclasses import dataclass, replace

from oakgall.geometry import Box
from oakgall.sources.iiif import is_address
from oakgall.sources.iiif.presentation import Json, JsonDocument, listed, naming_faults

UNLIMITED = 2**62
MAX_TILE_SIDE = 2048  # px; where a region must be split, pieces of this side are quick to make anywhere
MIN_PIECE_SIDE = 256  # px; a server that cannot give this much is broken, and has no hidden limit
MAX_TILES = 100_000  # for one picture; the largest that is read takes 61,000 of 128 px
REQUEST_COST = 1_000_000  # px that arrive in about the time for which the usual pace holds up a request


@dataclass(frozen=True, slots=True)
class Size:
    width: int
    height: int


@dataclass(frozen=True, slots=True)
class Tiling:
    tile: Size
    factor: int


@dataclass(frozen=True, slots=True)
class Piece:
    """One request: a region of the full image, and the size in which it should come back."""

    region: Box
    size: Size


@dataclass(frozen=True, slots=True)
class Service:
    addresses: tuple[str, ...]  # at which it may answer, the likeliest first
    version: int  # 1, 2 or 3
    whole: Box
    cuts: bool  # it makes any region in any size. Otherwise it is level 0: files made beforehand
    largest: Size
    max_area: int
    sizes: tuple[Size, ...]
    tilings: tuple[Tiling, ...]
    lossless: str  # the extension of such a format, if it offers one

    def allows(self, size: Size) -> bool:
        fits = size.width <= self.largest.width and size.height <= self.largest.height
        return fits and size.width * size.height <= self.max_area

    @property
    def finest(self) -> int:
        """The width in pixels of the most that it gives of the whole image."""
        if self.cuts or self.allows(Size(self.whole.width, self.whole.height)):
            return self.whole.width
        tiled = (self.whole.width // tiling.factor for tiling in self.tilings)
        return max([0, *tiled, *(size.width for size in self.sizes if self.allows(size))])

    def within(self, side: int) -> "Service":
        """Return the service with a limit that it did not declare."""
        return replace(self, largest=Size(min(side, self.largest.width), min(side, self.largest.height)))

    def pieces(self, box: Box, reduction: float) -> list[Piece]:
        """Return pieces at one scale that cover a box, reduced no more than this if the service can."""
        if not self.cuts:
            return self._ready_made(box, reduction)
        single = _piece(box, reduction)
        if self.allows(single.size):
            return [single]
        # One less than the limit when reducing, since a server works out the height by its own rounding.
        side = min(self.largest.width, self.largest.height, math.isqrt(self.max_area), MAX_TILE_SIDE)
        factor = math.floor(reduction)
        side = max(1, side - (factor > 1))
        return _tiles(Tiling(Size(side, side), factor), box, box)

    def spellings(self, piece: Piece, lossless: bool = False) -> list[str]:
        """Return what follows the service's address in a piece's, and any other spelling to try."""
        region = "full" if piece.region == self.whole else str(piece.region)
        sizes = [f"{piece.size.width}," + (str(piece.size.height) if self.version == 3 else "")]
        if piece.size == Size(piece.region.width, piece.region.height):
            unscaled = "max" if self.version == 3 else "full"
            sizes.insert(0 if self.cuts or region == "full" else 1, unscaled)
        quality = "native" if self.version == 1 else "default"
        extensions = [self.lossless, "jpg"] if lossless and self.cuts and self.lossless else ["jpg"]
        return [
            f"/{region}/{size}/0/{quality}.{extension}"
            for size in (sizes[:1] if self.cuts else sizes)
            for extension in extensions
        ]

    def _ready_made(self, box: Box, reduction: float) -> list[Piece]:
        sizes = [*self.sizes, Size(self.whole.width, self.whole.height)]
        offers = [[Piece(self.whole, size)] for size in sizes if self.allows(size)]
        # A static copy with tiles often lacks the whole image, even where it lists that size.
        if self.tilings:
            offers = [offer for offer in offers if offer[0].size.width < self.whole.width]
            factors = [tiling.factor for tiling in self.tilings if tiling.factor <= reduction]
            if not factors and self.allows(sizes[-1]):
                return [Piece(self.whole, sizes[-1])]
            factor = max(factors, default=min(tiling.factor for tiling in self.tilings))
            offers.append(
                _tiles(next(tiling for tiling in self.tilings if tiling.factor == factor), self.whole, box)
            )
        if not offers:
            raise ValueError("it offers no size within its own limits")
        fine = [offer for offer in offers if _reduction(offer[0]) <= reduction]
        if not fine:
            return min(offers, key=lambda offer: _reduction(offer[0]))
        return min(fine, key=_cost)


def parse_service(document: JsonDocument, address: str) -> Service:
    """Read an `info.json`. The version is the service's own, whatever that of the manifest."""
    with naming_faults(document.source):
        info = document.content
        profiles = listed(info.get("profile"))
        details = {
            key: value for profile in profiles if isinstance(profile, dict) for key, value in profile.items()
        }
        details |= info
        features = {*listed(details.get("supports")), *listed(details.get("extraFeatures"))}
        stated = re.search(r"level([012])", str(profiles))
        level = int(stated[1]) if stated else 0
        formats = [*listed(details.get("formats")), *listed(details.get("extraFormats"))]
        if level == 2:  # which must offer PNG, and so need not list it
            formats.append("png")
        widest = int(details.get("maxWidth") or UNLIMITED)
        size = _size(info["width"], info["height"])
        return Service(
            addresses=_addresses(document, address),
            version=_version(info),
            whole=Box(0, 0, size.width, size.height),
            cuts=level > 0 or {"regionByPx", "sizeByW"} <= features,
            largest=_size(widest, details.get("maxHeight") or widest),
            max_area=max(1, int(details.get("maxArea") or UNLIMITED)),
            sizes=tuple(_size(entry["width"], entry["height"]) for entry in listed(info.get("sizes"))),
            tilings=_tilings(info),
            lossless=next((extension for extension in ("png", "tif") if extension in formats), ""),
        )


def _addresses(document: JsonDocument, asked: str) -> tuple[str, ...]:
    """The `id` is the base (Image API 3.0, 5.2). Behind a proxy it may name an inner host."""
    reached = (
        document.reached.removesuffix("/info.json") if document.reached.endswith("/info.json") else asked
    )
    own = str(document.content.get("id") or document.content.get("@id") or "")
    own = own.removesuffix("/info.json").rstrip("/") if is_address(own) else reached
    is_same_server = own.split("/")[:3] == reached.split("/")[:3]
    return tuple(dict.fromkeys((own, reached, asked) if is_same_server else (reached, own, asked)))


def _version(info: Json) -> int:
    about = str([info.get("@context"), info.get("type"), info.get("profile")])
    if re.search(r"api/image/3|ImageService3|'level[012]'", about):
        return 3
    return 1 if re.search(r"library\.stanford\.edu/iiif|api/image/1", about) else 2


def _tilings(info: Json) -> tuple[Tiling, ...]:
    tiles = listed(info.get("tiles"))
    if info.get("tile_width"):  # as version 1.1 has it
        factors = info.get("scale_factors")
        tiles = [{"width": info["tile_width"], "height": info.get("tile_height"), "scaleFactors": factors}]
    return tuple(
        Tiling(_size(tile["width"], tile.get("height") or tile["width"]), int(factor))
        for tile in tiles
        for factor in listed(tile.get("scaleFactors") or 1)
        if int(factor) >= 1
    )


def _size(width: Json, height: Json) -> Size:
    if min(int(width), int(height)) < 1:
        raise ValueError(f"it gives a size of {width} x {height}")
    return Size(int(width), int(height))


def _piece(region: Box, reduction: float) -> Piece:
    return Piece(region, Size(math.ceil(region.width / reduction), math.ceil(region.height / reduction)))


def _tiles(tiling: Tiling, grid: Box, box: Box) -> list[Piece]:
    """Return the tiles of a grid that touch a box. Those at the grid's edges are narrower."""
    across, down = tiling.tile.width * tiling.factor, tiling.tile.height * tiling.factor
    columns = range(box.x - (box.x - grid.x) % across, box.right, across)
    rows = range(box.y - (box.y - grid.y) % down, box.bottom, down)
    if len(columns) * len(rows) > MAX_TILES:
        raise ValueError(f"one picture would take more than {MAX_TILES} tiles")
    return [_piece(Box(x, y, across, down).intersection(grid), tiling.factor) for y in rows for x in columns]


def _reduction(piece: Piece) -> float:
    return piece.region.width / piece.size.width


def _cost(pieces: list[Piece]) -> int:
    return sum(REQUEST_COST + piece.size.width * piece.size.height for piece in pieces)
