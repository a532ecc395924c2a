"""Find the ornaments on one image, with no collection."""

from oakgall.sources.images import read_grey
from oakgall.sources.images.memory import ImageLike, as_source
from oakgall.vision.detection import Detection, Kind
from oakgall.vision.detection.detector import find_ornaments, kind_of_crop


def detect_ornaments(page: ImageLike) -> list[Detection]:
    """Return the ornaments on a page, in its upright pixels and in reading order."""
    return find_ornaments(read_grey(as_source(page)).pixels)


def classify_crop(crop: ImageLike) -> Kind:
    """Return the kind of the one ornament that fills a picture but for a small margin."""
    return kind_of_crop(read_grey(as_source(crop)).pixels)
