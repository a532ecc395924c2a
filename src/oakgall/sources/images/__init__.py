"""Image files of any kind, known by their content, read upright."""

from oakgall.sources.images.frames import MAX_PIXELS
from oakgall.sources.images.reading import (
    GreyImage,
    count_frames,
    frame_labels,
    is_raw,
    read_grey,
    read_image,
)

__all__ = ["MAX_PIXELS", "GreyImage", "count_frames", "frame_labels", "is_raw", "read_grey", "read_image"]
