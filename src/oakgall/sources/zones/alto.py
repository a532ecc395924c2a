"""ALTO, versions 1.4 to 4. Everything is scaled by the page's size, so its unit does not matter."""

from xml.etree.ElementTree import Element

from oakgall.sources.zones.layout import Layout, Outline, number, outline_of, points_in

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
                _points(block), " ".join([*tags, block.get("TYPE", "")]), name == "Illustration"
            )
    return found


def _points(block: Element) -> tuple[tuple[float, float], ...]:
    sides = [block.get(name) for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT")]
    if all(sides):
        x, y, width, height = map(number, sides)
        return (x, y), (x + width, y + height)
    polygon = block.find("{*}Shape/{*}Polygon")
    return () if polygon is None else points_in(polygon.get("POINTS", ""))
