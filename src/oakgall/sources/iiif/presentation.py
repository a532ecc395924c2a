"""Manifests and collections of Presentation API 2 and 3, read into one form."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from oakgall.errors import InputError
from oakgall.geometry import Box
from oakgall.records.iiif import Canvas, Painting, WebImage
from oakgall.sources.iiif.values import Json, identifier, listed, naming_faults, text, type_of


@dataclass(frozen=True, slots=True)
class Document:
    """JSON as it was read from a file or an address."""

    source: str
    content: Json
    private: bool = False  # it came from a server on the user's own network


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
class Collection:
    members: tuple[str, ...]  # the addresses of manifests and collections
    subcollections: frozenset[str]  # those members that are collections
    next_page: str  # where a paged collection goes on
    total: int  # as it claims, or 0


def parse(document: Document) -> Manifest | Collection:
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


def _collection(node: Json) -> Collection:
    collections = listed(node.get("collections"))
    members = listed(node.get("items") or node.get("members")) or collections + listed(node.get("manifests"))
    return Collection(
        tuple(map(identifier, members)),
        frozenset(map(identifier, collections + [one for one in members if type_of(one) == "collection"])),
        identifier(node.get("next") or ("" if members else node.get("first")) or ""),
        int(node.get("total") or 0),
    )


def _manifest(document: Document) -> Manifest:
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


def _canvas(node: Json, document: Document) -> Canvas:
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
        rotation = next((str(one["rotation"]) for one in _selectors(body) if "rotation" in one), "0")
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
    address = min(offered, key=lambda one: one[0], default=(False, ""))[1]
    return address.removesuffix("/info.json").rstrip("/")
