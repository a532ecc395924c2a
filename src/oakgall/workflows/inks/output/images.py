"""Write images that say what made them, so that only such an image is ever replaced."""

from pathlib import Path

import tifffile
from PIL import Image, PngImagePlugin

from oakgall.errors import UsageError
from oakgall.records.arrays import Array

MAKER_WITHIN = 4096  # bytes: both formats are written with their notes before their pixels


def check_replaceable(file: Path, maker: str) -> None:
    if not file.exists():
        return
    with file.open("rb") as opened:
        head = opened.read(MAKER_WITHIN)
    if head and maker.encode() not in head:
        raise UsageError(f"{file} is already there, and `{maker}` did not make it. Write somewhere else.")


def write_image(file: Path, pixels: Array, maker: str) -> None:
    """Write RGB, grey or one-bit pixels without loss, as PNG or TIFF by the file's ending."""
    if file.suffix.lower() == ".png":
        notes = PngImagePlugin.PngInfo()
        notes.add_text("Software", maker)
        Image.fromarray(pixels).save(file, pnginfo=notes, compress_level=1)
    else:
        photometric = "rgb" if pixels.ndim == 3 else "minisblack"
        tifffile.imwrite(file, pixels, photometric=photometric, software=maker, metadata=None)
