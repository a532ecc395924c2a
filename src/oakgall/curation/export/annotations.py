"""Impressions as annotations of IIIF Presentation 3, which follow the W3C's Web Annotation model."""

import hashlib
from collections.abc import Iterable
from typing import Any

from oakgall.collection.impressions import Impression
from oakgall.geometry import Box
from oakgall.sources.iiif import Canvas, is_address

CONTEXT = "http://iiif.io/api/presentation/3/context.json"
# Identifiers must be web addresses, even before a file is published. RFC 2606 keeps this one unowned.
UNPUBLISHED = "https://oakgall.invalid/annotations"


def annotation_page(impressions: Iterable[Impression], address: str | None = None) -> dict[str, Any]:
    """Return an annotation for each impression on a IIIF canvas. `address` is where it will be published."""
    placed = [
        (impression, canvas)
        for impression in impressions
        if (canvas := impression.page.canvas) and is_address(canvas.id)
    ]
    if address is None:
        places = " ".join(f"{impression.id} {canvas.id} {impression.box}" for impression, canvas in placed)
        address = f"{UNPUBLISHED}/{hashlib.sha256(places.encode()).hexdigest()[:16]}"
    return {
        "@context": CONTEXT,
        "id": address,
        "type": "AnnotationPage",
        "items": [_annotation(impression, canvas, address) for impression, canvas in placed],
    }


def _annotation(impression: Impression, canvas: Canvas, address: str) -> dict[str, Any]:
    source: dict[str, Any] = {"id": canvas.id, "type": "Canvas"}
    if is_address(canvas.manifest):
        source["partOf"] = [{"id": canvas.manifest, "type": "Manifest"}]
    page = impression.page
    return {
        "id": f"{address}#impression-{impression.id}",
        "type": "Annotation",
        "motivation": "tagging",
        # Users' text goes only here: viewers may read a body as HTML, but never a label.
        "label": {"none": [f"Impression {impression.id}: {page.book}, {page.label}"]},
        "body": [
            {"type": "TextualBody", "purpose": "tagging", "format": "text/plain", "value": value}
            for value in (str(impression.kind), f"block {impression.block}")
        ],
        "target": {
            "type": "SpecificResource",
            "source": source,
            "selector": {
                "type": "FragmentSelector",
                "conformsTo": "http://www.w3.org/TR/media-frags/",
                "value": f"xywh={_on_canvas(impression, canvas)}",
            },
        },
    }


def _on_canvas(impression: Impression, canvas: Canvas) -> Box:
    page = impression.page
    width, height = canvas.width or page.width, canvas.height or page.height
    box = impression.box.scaled(width / page.width, height / page.height)
    return Box(min(box.x, width - 1), min(box.y, height - 1), max(1, box.width), max(1, box.height))
