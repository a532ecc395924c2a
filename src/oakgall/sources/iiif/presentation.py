"""Manifests and collections of Presentation API 2 and 3, read into one form."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from html.parser import HTMLParser
from typing import Any, TypeAlias

from oakgall.errors import InputError
from oakgall.geometry import Box
from oakgall.sources.iiif import Canvas, Painting, WebImage

# -- The many ways in which IIIF documents write a list, an identifier and a text.

Json: TypeAlias = Any

# The tags that the specification allows, and those that libraries add. "<1r>" is a label, and stays one.
_MARKUP = re.compile(r"(?i)</?(a|b|br|div|em|i|img|li|p|small|span|strong|sub|sup|ul)(\s[^<>]*)?/?>")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


@contextmanager
def naming_faults(source: str) -> Iterator[None]:
    """Report a document whose parts are missing, or of the wrong type."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError, ArithmeticError, RecursionError) as error:
        fault = f"it lacks {error}" if isinstance(error, KeyError) else printable(str(error))
        raise InputError(f"{source} is not valid IIIF ({fault}). Tell whoever published it.") from error


def listed(value: Json) -> list[Json]:
    return value if isinstance(value, list) else [] if value is None else [value]


def identifier(node: Json) -> str:
    found = node if isinstance(node, str) else node.get("id") or node.get("@id") or ""
    return _UNPRINTABLE.sub("", found).strip()


def type_of(node: Json) -> str:
    """Return a type in lower case, without its prefix: `sc:Canvas` and `Canvas` are both `canvas`."""
    found = listed(node.get("type") or node.get("@type")) if isinstance(node, dict) else []
    return str(found[0]).rpartition(":")[2].lower() if found else ""


def text(value: Json) -> str:
    """Return a label or value as one line of plain text, in English if there is a choice."""
    by_language: dict[str, list[str]] = {}
    for language, words in _in_languages(value):
        by_language.setdefault(language.partition("-")[0], []).append(_plain(words))
    neutral = by_language.pop("none", [])
    chosen = by_language.get("en") or by_language.get("eng") or next(iter(by_language.values()), [])
    return "; ".join(filter(None, dict.fromkeys([*chosen, *neutral])))


def printable(words: str) -> str:
    """Return a stranger's words without the codes that would steer a terminal."""
    return " ".join(_UNPRINTABLE.sub(" ", words).split())


def _in_languages(value: Json) -> Iterator[tuple[str, str]]:
    for entry in listed(value):
        if not isinstance(entry, dict):
            yield "none", "" if entry is None else str(entry)
        elif "@value" in entry:
            yield entry.get("@language") or "none", str(entry["@value"])
        elif "@id" in entry:
            yield "none", identifier(entry)
        else:
            yield from (
                (language, str(words)) for language, texts in entry.items() for words in listed(texts)
            )


def _plain(words: str) -> str:
    if _MARKUP.search(words):
        reader = _TextOfHtml()
        reader.feed(words.replace("<![", "&lt;!["))  # on most of which the parser fails an assertion
        reader.close()
        words = "".join(reader.parts)
    return printable(words)


class _TextOfHtml(HTMLParser):
    """Keeps the words, and each link's address after them, since it may be that of a licence."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._link = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a":
            self._link = dict(attrs).get("href") or ""
        elif tag in ("br", "div", "li", "p"):
            self.parts.append(" ")

    def handle_endtag(self, tag: str) -> None:
        if tag == "a" and self._link and self.parts[-1:] != [self._link]:
            self.parts.append(f" ({self._link})")

    def handle_data(self, data: str) -> None:
        self.parts.append(data)


@dataclass(frozen=True, slots=True)
class JsonDocument:
    """JSON as it was read from a file or an address."""

    source: str
    content: Json
    private: bool = False  # it came from a server on the user's own network
    reached: str = ""  # the address that gave it, after any redirects


@dataclass(frozen=True, slots=True)
class Manifest:
    source: str  # the address or file that it was read from
    id: str
    label: str
    canvases: tuple[Canvas, ...]  # of the first sequence
    rights: str
    attribution: str
    metadata: Mapping[str, str] = field(hash=False)


@dataclass(frozen=True, slots=True)
class ManifestCollection:
    members: tuple[str, ...]  # the addresses of manifests and collections
    subcollections: frozenset[str]  # those members that are collections
    next_page: str  # where a paged collection goes on
    total: int  # as it claims, or 0


def parse(document: JsonDocument) -> Manifest | ManifestCollection:
    content, kind = document.content, type_of(document.content)
    with naming_faults(document.source):
        if kind == "collection":
            return _collection(content)
        if kind == "manifest":
            return _manifest(document)
    one_image = isinstance(content, dict) and "profile" in content and "width" in content
    raise InputError(
        f"{document.source} {'describes one image, and ' if one_image else ''}is not a IIIF manifest or "
        "collection. Give the manifest's address, which libraries put behind a IIIF logo."
    )


def part_of(words: str, width: int, height: int) -> Box:
    """Return the box that an Image API region or an `xywh` fragment names, in a whole of this size."""
    if words == "full":
        return Box(0, 0, width, height)
    if words == "square":
        side = min(width, height)
        return Box((width - side) // 2, (height - side) // 2, side, side)
    unit, _, numbers = words.rpartition(":")
    x, y, across, down = map(float, numbers.split(","))
    unit_x, unit_y = (width / 100, height / 100) if unit in ("pct", "percent") else (1, 1)
    return Box.from_edges(x * unit_x, y * unit_y, (x + across) * unit_x, (y + down) * unit_y)


def _collection(node: Json) -> ManifestCollection:
    collections = listed(node.get("collections"))
    members = listed(node.get("items") or node.get("members")) or collections + listed(node.get("manifests"))
    return ManifestCollection(
        tuple(map(identifier, members)),
        frozenset(
            map(identifier, collections + [member for member in members if type_of(member) == "collection"])
        ),
        identifier(node.get("next") or ("" if members else node.get("first")) or ""),
        int(node.get("total") or 0),
    )


def _manifest(document: JsonDocument) -> Manifest:
    node = document.content
    sequences = listed(node.get("sequences"))
    canvases = listed(sequences[0].get("canvases") if sequences else node.get("items"))
    metadata: dict[str, list[str]] = {}
    for entry in listed(node.get("metadata")):
        if isinstance(entry, dict) and (value := text(entry.get("value"))):
            metadata.setdefault(text(entry.get("label")) or "note", []).append(value)
    credits = [node.get("attribution")]
    credits += [statement.get("value") for statement in listed(node.get("requiredStatement"))]
    credits += [provider.get("label") for provider in listed(node.get("provider"))]
    return Manifest(
        document.source,
        identifier(node),
        text(node.get("label")),
        tuple(_canvas(canvas, document) for canvas in canvases),
        text(node.get("rights") or node.get("license")),
        "; ".join(filter(None, dict.fromkeys(map(text, credits)))),
        {label: "; ".join(values) for label, values in metadata.items()},
    )


def _canvas(node: Json, document: JsonDocument) -> Canvas:
    # A canvas of sound has no size.
    width, height = (max(0, round(float(node.get(side) or 0))) for side in ("width", "height"))
    annotations = listed(node.get("images")) + [
        annotation for page in listed(node.get("items")) for annotation in listed(page.get("items"))
    ]
    paintings = []
    for annotation in annotations:
        place = part_of(_region(annotation.get("target") or annotation.get("on") or ""), width, height)
        for body in listed(annotation.get("body") or annotation.get("resource")):
            if choices := tuple(_images(body, document.private)):
                paintings.append(Painting(place, choices))
    label = text(node.get("label"))
    return Canvas(identifier(node), label, width, height, tuple(paintings), identifier(document.content))


def _images(body: Json, private: bool) -> Iterator[WebImage]:
    """Yield the image that a body is, or each that it offers."""
    if not isinstance(body, dict):  # such as `rdf:nil`, the choice of nothing
        return
    kind, label = type_of(body), text(body.get("label"))
    if kind == "choice":
        for option in listed(body.get("default")) + listed(body.get("item") or body.get("items")):
            yield from _images(option, private)
    elif kind == "specificresource":
        rotation = next(
            (str(selector["rotation"]) for selector in _selectors(body) if "rotation" in selector), "0"
        )
        for image in _images(body.get("source") or body.get("full"), private):
            yield replace(image, label=label or image.label, region=_region(body), rotation=rotation)
    elif kind in ("image", ""):
        image = WebImage(identifier(body).partition("#")[0], _service(body), label, private=private)
        if image.source:  # a fragment is in the pixels of the ready-made picture, not of the service
            region = _region(body)
            yield image if region == "full" else replace(image, service="", region=region)


def _selectors(node: Json) -> list[Json]:
    return listed(node.get("selector")) if isinstance(node, dict) else []


def _region(node: Json) -> str:
    """Return the part that a target or a body selects."""
    node = listed(node)[0]
    for selector in _selectors(node):
        if "region" in selector:
            return str(selector["region"])
    for words in [*(str(selector.get("value")) for selector in _selectors(node)), identifier(node)]:
        if found := re.search(r"(?:^|[#&])xywh=([^&]+)", words):
            return found[1]
    return "full"


def _service(image: Json) -> str:
    """Return the address of the most able image service, passing over those for logging in and the like."""
    offered = []
    for service in listed(image.get("service")):
        about = "" if isinstance(service, str) else text([service.get("profile"), type_of(service)])
        if not about or re.search(r"level[012]|imageservice|api/image/", about):
            offered.append(("level0" in about, identifier(service)))
    address = min(offered, key=lambda offer: offer[0], default=(False, ""))[1]
    return address.removesuffix("/info.json").rstrip("/")
