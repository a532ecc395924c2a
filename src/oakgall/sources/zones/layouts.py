"""What an ALTO or PAGE file says of its page."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from oakgall.errors import InputError
from oakgall.files import read_file, size_of
from oakgall.sources.zones import Span, Zone, Zoning
from oakgall.vision.detection import Kind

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
    span: Span | None = None
    stage: tuple[bool, int] = (True, 0)  # whether it has any region, and the steps of OCR-D that made it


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


# -- ALTO, versions 1.4 to 4. Its unit matters only where the page has no size.

_PER_INCH = {"pixel": 0, "mm10": 254, "inch1200": 1200}
_BLOCKS = ("TextBlock", "Illustration", "GraphicalElement", "ComposedBlock")


def read_alto(root: Element) -> Layout:
    pages = root.findall(".//{*}Page")
    if len(pages) != 1:
        raise ValueError(f"it describes {len(pages)} pages, and should describe one")
    labels = {tag.get("ID"): tag.get("LABEL", "") for tag in root.iterfind("{*}Tags/*")}
    image = root.findtext(".//{*}sourceImageInformation/{*}fileName", "")
    outlines = tuple(_outlines(pages[0], labels))
    if pages[0].get("WIDTH") and pages[0].get("HEIGHT"):
        return Layout(image, number(pages[0].get("WIDTH")), number(pages[0].get("HEIGHT")), outlines)
    spaces = [_alto_points(space) for space in pages[0]]  # the print space and the margins
    points = [point for marked in (*spaces, *(outline.points for outline in outlines)) for point in marked]
    width, height = (max([1, *(point[axis] for point in points)]) for axis in (0, 1))
    unit = root.findtext(".//{*}MeasurementUnit", "pixel").strip()
    span = Span(width, _PER_INCH[unit], may_be_whole=any((0, 0) in space for space in spaces))
    return Layout(image, width, height, outlines, span)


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
    steps = root.findall("{*}Metadata/{*}MetadataItem[@type='processingStep']")
    stage = any(child.tag.endswith("Region") for child in page), len(steps)
    return Layout(page.get("imageFilename", ""), *size, tuple(outlines), stage=stage)


def _page_points(region: Element) -> tuple[tuple[float, float], ...]:
    listed = tuple(
        (number(element.get("x")), number(element.get("y")))
        for element in region.iterfind("{*}Coords/{*}Point")
    )
    coords = region.find("{*}Coords")
    return listed if coords is None or listed else points_in(coords.get("points", ""))


# -- Read either, with its zones as shares of the page.

MAX_BYTES = 100_000_000  # a page marked down to its glyphs takes about 2 MB
MAX_ASPECT_RATIO = 1000  # times its other side; a long scroll is about 100
_READERS = {"alto": read_alto, "PcGts": read_page_xml}


def read_layout(file: Path) -> Layout | None:
    """Return what an ALTO or PAGE file says, or None for any other XML."""
    try:
        if size_of(file) > MAX_BYTES:
            raise InputError(
                f"{file} is over {MAX_BYTES // 10**6} MB, which no page's layout is. Move it away."
            )
        root = ElementTree.fromstring(read_file(file))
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


def zoning_of(layout: Layout) -> Zoning:
    zones = dict.fromkeys(_zone(outline, layout) for outline in layout.outlines)
    in_order = tuple(sorted(zones, key=lambda zone: (zone.top, zone.left)))
    return Zoning(zones=in_order, shape=layout.width / layout.height, span=layout.span)


def _zone(outline: Outline, layout: Layout) -> Zone:
    xs, ys = zip(*outline.points, strict=True)
    edges = min(xs) / layout.width, min(ys) / layout.height, max(xs) / layout.width, max(ys) / layout.height
    left, top, right, bottom = (min(max(edge, 0), 1) for edge in edges)
    return Zone(left, top, right, bottom, outline.kind)
