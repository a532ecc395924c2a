"""What both formats say about a page, and what their labels mean."""

import math
import re
from dataclasses import dataclass

from oakgall.records.ornaments import Kind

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
    values = [number(one) for one in re.findall(r"[^\s,()]+", text)]
    if len(values) % 2:
        raise ValueError("an outline has an odd number of coordinates")
    return tuple(zip(values[::2], values[1::2], strict=True))
