"""Image files of any kind, known by their content, read upright."""

from oakgall.sources.images.reading import count_frames, read_grey, read_image

__all__ = ["count_frames", "read_grey", "read_image"]
