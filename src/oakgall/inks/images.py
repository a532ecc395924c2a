"""Write images that say what made them, and never over what the user brought."""

from collections.abc import Iterable
from pathlib import Path

import tifffile
from PIL import Image, PngImagePlugin

from oakgall.errors import UsageError
from oakgall.paths import refuse_to_overwrite
from oakgall.sources.captures import Capture
from oakgall.sources.envi import header_of
from oakgall.vision.arrays import Array

MAKER_WITHIN = 4096  # bytes: both formats are written with their notes before their pixels


def protect_sources(outputs: Iterable[Path], capture: Capture) -> None:
    """Refuse an output that is one of the capture's own files, under any name."""
    bands = (*capture.bands, *capture.left_out)
    files = [Path(file) for band in bands for file in (band.source, band.white, band.dark) if file]
    headers = list(filter(None, map(header_of, files)))
    for output in outputs:
        refuse_to_overwrite(output, files + headers)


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
