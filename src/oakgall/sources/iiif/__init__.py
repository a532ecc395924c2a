"""Books on IIIF servers: Presentation API 2 and 3, over Image API 1.1, 2 and 3."""

from oakgall.sources.iiif.canvases import CanvasImage, fetch_image
from oakgall.sources.iiif.catalogue import book_of, scans_of
from oakgall.sources.iiif.errors import ServerError
from oakgall.sources.iiif.finding import find_manifests, names_manifest, read_manifest
from oakgall.sources.iiif.presentation import Manifest
from oakgall.sources.iiif.web import Web

__all__ = [
    "CanvasImage",
    "Manifest",
    "ServerError",
    "Web",
    "book_of",
    "fetch_image",
    "find_manifests",
    "names_manifest",
    "read_manifest",
    "scans_of",
]
