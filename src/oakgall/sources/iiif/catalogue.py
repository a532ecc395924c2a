"""A manifest as a book: its name, its catalogue data and its pages."""

import hashlib
import re
import textwrap
from collections import Counter

from oakgall.records.books import Book, Scan
from oakgall.records.iiif import Canvas
from oakgall.sources.iiif.presentation import Manifest
from oakgall.sources.paths import as_typed

NAME_LENGTH = 48  # characters; titles run to hundreds, and a name has to be typed
# Only labels that can mean nothing else: a "Location" or a "Creator" may be anything. An edition in a
# collection says which books are copies of one another, which a manifest's "2nd ed." does not.
_LABELS = {
    "title": "title|titre|titel|titolo|título",
    "printer": "printer|imprimeur|drucker|stampatore|impresor",
    "publisher": "publisher|éditeur|verlag|verleger|editore",
    "place": "place|place of (publication|origin|printing)|lieu d'édition|erscheinungsort|druckort",
    "date": "date|date statement|date of (publication|origin)|publication date|date d'édition"
    "|erscheinungsjahr",
    "shelfmark": "shelf ?mark|call number|cote|signatur|segnatura|signatura",
}


def book_of(manifest: Manifest) -> Book:
    """Return what the library says of a book. What has no column of its own is kept under its label."""
    details: dict[str, str] = {}
    other = {"rights": manifest.rights, "attribution": manifest.attribution, "manifest": manifest.source}
    for label, value in manifest.metadata.items():
        bare = label.casefold().removesuffix(" (english)").rstrip(" :")
        column = next((name for name, labels in _LABELS.items() if re.fullmatch(labels, bare)), None)
        if column and column not in details:
            details[column] = value
        else:
            key = bare if bare in other else label
            other[key] = "; ".join(filter(None, dict.fromkeys([other.get(key), value])))
    if details.setdefault("title", manifest.label) != manifest.label:
        other.setdefault("label", manifest.label)
    return Book(_name(manifest), **details, other={key: text for key, text in other.items() if text})


def scans_of(manifest: Manifest) -> list[Scan]:
    """Return the canvases that have an image. A label that is not unique gets its canvas's number."""
    uses = Counter(canvas.label for canvas in manifest.canvases)
    scans = []
    for number, canvas in enumerate(manifest.canvases, 1):
        if canvas.paintings:
            label = canvas.label if uses[canvas.label] == 1 else f"{canvas.label} [{number}]"
            label = label if canvas.label else str(number)
            scans.append(Scan(canvas.choices[0].source, label, _digest(canvas), 1, canvas))
    return scans


def _name(manifest: Manifest) -> str:
    label = as_typed(manifest.label)
    return next(iter(textwrap.wrap(label, NAME_LENGTH)), "").strip(" ,;:/-") or "untitled"


def _digest(canvas: Canvas) -> str:
    """Return what stands for a page's content: which images it shows, and how."""
    shown = [
        f"{image.source.partition('://')[2]} {image.region} {image.rotation} {painting.place}"
        for painting in canvas.paintings
        for image in painting.choices[:1]
    ]
    return hashlib.sha256(f"{canvas.width} {canvas.height} {shown}".encode()).hexdigest()
