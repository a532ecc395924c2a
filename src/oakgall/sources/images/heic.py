"""A phone's HEIC, through libheif."""

from pathlib import Path

import numpy as np
import pi_heif

from oakgall.files import read_file
from oakgall.sources.images.formats import DecodeRequest, Frame, check_size
from oakgall.sources.images.tones import to_srgb, without_alpha


def decode(path: Path, request: DecodeRequest) -> Frame:
    """Return the file's main picture. libheif turns it upright, so its Exif orientation must not be used."""
    file = pi_heif.open_heif(read_file(path), convert_hdr_to_8bit=False)
    check_size(*file.size)
    pixels = without_alpha(np.array(file))
    return Frame(to_srgb(pixels, request.profile(file.info.get("icc_profile"))), *file.size)
