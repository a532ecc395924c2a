"""PAGE XML, from the 2010 schema on."""

import re
from xml.etree.ElementTree import Element

from oakgall.sources.zones.layout import Layout, number, outline_of, points_in

_PICTURES = ("GraphicRegion", "ImageRegion", "LineDrawingRegion")


def read_page(root: Element) -> Layout:
    page = root.find("{*}Page")
    if page is None:
        raise ValueError("it has no Page")
    outlines = []
    for region in page.iter():
        if (name := region.tag.rpartition("}")[2]).endswith("Region"):
            custom = re.search(r"structure\s*\{[^}]*?type:([^;}]*)", region.get("custom", ""))
            label = custom[1] if custom else region.get("type", "")
            outlines += outline_of(_points(region), label, name in _PICTURES)
    size = number(page.get("imageWidth")), number(page.get("imageHeight"))
    return Layout(page.get("imageFilename", ""), *size, tuple(outlines))


def _points(region: Element) -> tuple[tuple[float, float], ...]:
    listed = tuple(
        (number(one.get("x")), number(one.get("y"))) for one in region.iterfind("{*}Coords/{*}Point")
    )
    coords = region.find("{*}Coords")
    return listed if coords is None or listed else points_in(coords.get("points", ""))
