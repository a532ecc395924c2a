"""Ornaments that someone has already marked, in ALTO or PAGE files beside the images."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from oakgall.errors import Failure, InputError
from oakgall.paths import as_typed
from oakgall.vision.detection import Kind


@dataclass(frozen=True, slots=True)
class Zone:
    """A marked ornament, with its edges as shares of the page's width and height."""

    left: float
    top: float
    right: float
    bottom: float
    kind: Kind | None = None  # None if its label does not say


@dataclass(frozen=True, slots=True)
class Zoning:
    is_crop: bool = False  # the whole image is one ornament
    zones: tuple[Zone, ...] = ()
    shape: float = 1.0  # the width over the height of the page on which the zones were drawn


WHOLE_IMAGE = Zoning(is_crop=True)


# -- What both formats say about a page, and what their labels mean.

# SegmOnto's zones and subtypes, and the words of PAGE, Transkribus and library ALTO. The first fit holds.
_LABELS: dict[str, Kind | None] = {
    r"dropcap(?!itals?line)|initial|lettrine": Kind.INITIAL,
    r"headpiece|bandeau": Kind.HEADPIECE,
    r"tailpiece|culdelampe": Kind.TAILPIECE,
    r"device|printersmark|logo": Kind.DEVICE,
    r"fleuron": Kind.FLEURON,
    r"illustration|woodcut|figurezone": Kind.ILLUSTRATION,
    r"graphiczone|decoration|ornament|vignette": None,
}
_OTHER_THINGS = re.compile(
    r"stamp|seal|artefact|damage|signature|barcode|handwritten|punchhole|music|table|caption|head$|desc"
)


@dataclass(frozen=True, slots=True)
class Outline:
    """A marked ornament, in the file's own units."""

    points: tuple[tuple[float, float], ...]
    kind: Kind | None


@dataclass(frozen=True, slots=True)
class Layout:
    image: str  # as the file names it, which may be a path on another computer
    width: float
    height: float
    outlines: tuple[Outline, ...]


def outline_of(points: tuple[tuple[float, float], ...], label: str, is_picture: bool) -> list[Outline]:
    """Return the zone if it is an ornament, by its label or else by its element being a picture."""
    word = re.sub(r"[^a-z]", "", label.casefold())
    if not points or _OTHER_THINGS.search(word):
        return []
    for pattern, kind in _LABELS.items():
        if re.search(pattern, word):
            return [Outline(points, kind)]
    return [Outline(points, None)] if is_picture else []


def number(text: str | None) -> float:
    value = float(text or "nan")
    if not math.isfinite(value):
        raise ValueError(f"a size or position is {text or 'missing'}")
    return value


def points_in(text: str) -> tuple[tuple[float, float], ...]:
    """Read `x,y x,y` or `x y x y`."""
    values = [number(word) for word in re.findall(r"[^\s,()]+", text)]
    if len(values) % 2:
        raise ValueError("an outline has an odd number of coordinates")
    return tuple(zip(values[::2], values[1::2], strict=True))


# -- ALTO, versions 1.4 to 4. Everything is scaled by the page's size, so its unit does not matter.

_BLOCKS = ("TextBlock", "Illustration", "GraphicalElement", "ComposedBlock")


def read_alto(root: Element) -> Layout:
    pages = root.findall(".//{*}Page")
    if len(pages) != 1:
        raise ValueError(f"it describes {len(pages)} pages, and should describe one")
    labels = {tag.get("ID"): tag.get("LABEL", "") for tag in root.iterfind("{*}Tags/*")}
    image = root.findtext(".//{*}sourceImageInformation/{*}fileName", "")
    outlines = tuple(_outlines(pages[0], labels))
    return Layout(image, number(pages[0].get("WIDTH")), number(pages[0].get("HEIGHT")), outlines)


def _outlines(page: Element, labels: dict[str | None, str]) -> list[Outline]:
    found = []
    for block in page.iter():
        if (name := block.tag.rpartition("}")[2]) in _BLOCKS:
            tags = [labels.get(reference, "") for reference in block.get("TAGREFS", "").split()]
            # An unlabelled GraphicalElement is a rule between blocks, by ALTO's own definition.
            found += outline_of(
                _alto_points(block), " ".join([*tags, block.get("TYPE", "")]), name == "Illustration"
            )
    return found


def _alto_points(block: Element) -> tuple[tuple[float, float], ...]:
    sides = [block.get(name) for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT")]
    if all(sides):
        x, y, width, height = map(number, sides)
        return (x, y), (x + width, y + height)
    polygon = block.find("{*}Shape/{*}Polygon")
    return () if polygon is None else points_in(polygon.get("POINTS", ""))


# -- PAGE XML, from the 2010 schema on.

_PICTURES = ("GraphicRegion", "ImageRegion", "LineDrawingRegion")


def read_page_xml(root: Element) -> Layout:
    page = root.find("{*}Page")
    if page is None:
        raise ValueError("it has no Page")
    outlines = []
    for region in page.iter():
        if (name := region.tag.rpartition("}")[2]).endswith("Region"):
            custom = re.search(r"structure\s*\{[^}]*?type:([^;}]*)", region.get("custom", ""))
            label = custom[1] if custom else region.get("type", "")
            outlines += outline_of(_page_points(region), label, name in _PICTURES)
    size = number(page.get("imageWidth")), number(page.get("imageHeight"))
    return Layout(page.get("imageFilename", ""), *size, tuple(outlines))


def _page_points(region: Element) -> tuple[tuple[float, float], ...]:
    listed = tuple(
        (number(element.get("x")), number(element.get("y")))
        for element in region.iterfind("{*}Coords/{*}Point")
    )
    coords = region.find("{*}Coords")
    return listed if coords is None or listed else points_in(coords.get("points", ""))


# -- Find the layout file of each image, and read its zones as shares of the page.

MAX_BYTES = 100_000_000  # a page marked down to its glyphs takes about 2 MB
MAX_ASPECT_RATIO = 1000  # times its other side; a long scroll is about 100
_READERS = {"alto": read_alto, "PcGts": read_page_xml}


def find_zones(images: Sequence[Path]) -> tuple[dict[Path, Zoning], list[Failure]]:
    """Return the marks of those images of one folder that have a layout file, and the files that failed.

    The nearest files win: those in the folder, then in a folder within it, then in the one above.
    """
    folder, stems = images[0].parent, {_key(image.stem): image for image in images}
    zoning: dict[Path, Zoning] = {}
    failures: list[Failure] = []
    for place, pattern in ((folder, "*"), (folder, "*/*"), (folder.parent, "*")):
        if len(zoning) == len(stems):
            break
        found, unread = _versions(sorted(place.glob(f"{pattern}.[xX][mM][lL]")), stems)
        failures += unread
        for image, versions in found.items():
            if image in zoning:
                continue
            if len(versions) > 1:
                files = " and ".join(map(str, versions.values()))
                failures.append(Failure(str(image), f"{files} mark {image} differently. Keep one of them."))
            else:
                (zoning[image],) = versions
    return zoning, failures


def _versions(
    files: Iterable[Path], stems: dict[str, Path]
) -> tuple[dict[Path, dict[Zoning, Path]], list[Failure]]:
    """Return each image's differing marks, with a file that gives them, and the files that failed."""
    found: dict[Path, dict[Zoning, Path]] = defaultdict(dict)
    failures = []
    for file in files:
        try:
            layout = None if file.name.startswith(".") else read_layout(file)
        except InputError as error:
            failures.append(Failure(str(file), str(error)))
            continue
        if layout and (image := _image_of(file, layout, stems)):
            found[image][_zoning(layout)] = file
    return found, failures


def read_layout(file: Path) -> Layout | None:
    """Return what an ALTO or PAGE file says, or None for any other XML."""
    try:
        if file.stat().st_size > MAX_BYTES:
            raise InputError(
                f"{file} is over {MAX_BYTES // 10**6} MB, which no page's layout is. Move it away."
            )
        root = ElementTree.fromstring(file.read_bytes())
        reader = _READERS.get(root.tag.rpartition("}")[2])
        layout = reader(root) if reader else None
    except DefusedXmlException as error:
        raise InputError(
            f"{file} declares XML entities, which are never expanded. Export it again."
        ) from error
    except (OSError, ParseError, LookupError, ValueError) as error:
        raise InputError(f"{file} cannot be read as ALTO or PAGE: {error}. Export it again.") from error
    if layout and min(layout.width, layout.height) <= 0:
        raise InputError(f"{file} gives its page no size, so its zones cannot be placed. Export it again.")
    if layout and not 1 / MAX_ASPECT_RATIO < layout.width / layout.height < MAX_ASPECT_RATIO:
        raise InputError(
            f"{file} gives its page as {layout.width:g} x {layout.height:g}, a shape that no page has. "
            "Export it again."
        )
    return layout


def _image_of(file: Path, layout: Layout, stems: dict[str, Path]) -> Path | None:
    """Go by the file's own name first: files get renamed in pairs, and the name inside stays as it was."""
    names = (file.stem, Path(file.stem).stem, PureWindowsPath(layout.image.strip()).stem)
    return next((stems[key] for key in map(_key, names) if key in stems), None)


def _key(stem: str) -> str:
    return as_typed(stem).casefold()


def _zoning(layout: Layout) -> Zoning:
    zones = dict.fromkeys(_zone(outline, layout) for outline in layout.outlines)
    return Zoning(
        zones=tuple(sorted(zones, key=lambda zone: (zone.top, zone.left))), shape=layout.width / layout.height
    )


def _zone(outline: Outline, layout: Layout) -> Zone:
    xs, ys = zip(*outline.points, strict=True)
    edges = min(xs) / layout.width, min(ys) / layout.height, max(xs) / layout.width, max(ys) / layout.height
    left, top, right, bottom = (min(max(edge, 0), 1) for edge in edges)
    return Zone(left, top, right, bottom, outline.kind)
