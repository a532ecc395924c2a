"""PBM, PGM and PPM, which `pdfimages` and scanners' drivers write."""

from pathlib import Path

import numpy as np
from PIL.PpmImagePlugin import PpmImageFile

from oakgall.files import open_file
from oakgall.sources.images.formats import DecodeRequest, Frame, check_size


def decode(path: Path, _request: DecodeRequest) -> Frame:
    """Pillow stretches any maximum value to the full scale, and keeps 16 bits only in grey."""
    with open_file(path) as file, PpmImageFile(file) as image:
        check_size(*image.size)
        pixels = np.asarray(image.convert("L") if image.mode == "1" else image)
        return Frame(pixels.astype(np.uint16) if image.mode == "I" else pixels, *image.size)
