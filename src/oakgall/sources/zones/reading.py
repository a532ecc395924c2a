"""Find the layout file of each image, and read its zones as shares of the page."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path, PureWindowsPath
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException, ElementTree

from oakgall.errors import InputError
from oakgall.records.books import Failure
from oakgall.records.marks import Marks, Zone
from oakgall.sources.paths import as_typed
from oakgall.sources.zones.alto import read_alto
from oakgall.sources.zones.layout import Layout, Outline
from oakgall.sources.zones.page import read_page

MAX_BYTES = 100_000_000  # a page marked down to its glyphs takes about 2 MB
LONGEST_PAGE = 1000  # times its other side; a long scroll is about 100
_READERS = {"alto": read_alto, "PcGts": read_page}


def find_zones(images: Sequence[Path]) -> tuple[dict[Path, Marks], list[Failure]]:
    """Return the marks of those images of one folder that have a layout file, and the files that failed.

    The nearest files win: those in the folder, then in a folder within it, then in the one above.
    """
    folder, stems = images[0].parent, {_key(image.stem): image for image in images}
    marks: dict[Path, Marks] = {}
    failures: list[Failure] = []
    for place, pattern in ((folder, "*"), (folder, "*/*"), (folder.parent, "*")):
        if len(marks) == len(stems):
            break
        found, unread = _versions(sorted(place.glob(f"{pattern}.[xX][mM][lL]")), stems)
        failures += unread
        for image, versions in found.items():
            if image in marks:
                continue
            if len(versions) > 1:
                files = " and ".join(map(str, versions.values()))
                failures.append(Failure(str(image), f"{files} mark {image} differently. Keep one of them."))
            else:
                (marks[image],) = versions
    return marks, failures


def _versions(
    files: Iterable[Path], stems: dict[str, Path]
) -> tuple[dict[Path, dict[Marks, Path]], list[Failure]]:
    """Return each image's differing marks, with a file that gives them, and the files that failed."""
    found: dict[Path, dict[Marks, Path]] = defaultdict(dict)
    failures = []
    for file in files:
        try:
            layout = None if file.name.startswith(".") else read_layout(file)
        except InputError as error:
            failures.append(Failure(str(file), str(error)))
            continue
        if layout and (image := _image_of(file, layout, stems)):
            found[image][_marks(layout)] = file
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
    if layout and not 1 / LONGEST_PAGE < layout.width / layout.height < LONGEST_PAGE:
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


def _marks(layout: Layout) -> Marks:
    zones = dict.fromkeys(_zone(outline, layout) for outline in layout.outlines)
    return Marks(
        zones=tuple(sorted(zones, key=lambda zone: (zone.top, zone.left))), shape=layout.width / layout.height
    )


def _zone(outline: Outline, layout: Layout) -> Zone:
    xs, ys = zip(*outline.points, strict=True)
    edges = min(xs) / layout.width, min(ys) / layout.height, max(xs) / layout.width, max(ys) / layout.height
    left, top, right, bottom = (min(max(edge, 0), 1) for edge in edges)
    return Zone(left, top, right, bottom, outline.kind)
