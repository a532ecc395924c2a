"""Write images that say what made them, and never over what the user brought."""

import re
from collections.abc import Iterable
from pathlib import Path

import tifffile
from PIL import Image, PngImagePlugin

from oakgall.errors import UsageError
from oakgall.paths import Location, refuse_to_overwrite
from oakgall.sources.captures import Capture
from oakgall.sources.envi import header_of
from oakgall.vision.arrays import Array

EXACT_ENDINGS = (".png", ".tif", ".tiff")
MAKER_WITHIN = 4096  # bytes: both formats are written with their notes before their pixels


def protect_sources(outputs: Iterable[Path], capture: Capture) -> None:
    """Refuse an output that is one of the capture's own files, under any name."""
    bands = (*capture.bands, *capture.left_out)
    files = [Path(file) for band in bands for file in (band.source, band.white, band.dark) if file]
    headers = list(filter(None, map(header_of, files)))
    for output in outputs:
        refuse_to_overwrite(output, files + headers)


def check_exact_image(path: Path, capture: Capture, maker: str) -> None:
    """Refuse a name under which every pixel would not be kept, or something else would be lost."""
    protect_sources([path], capture)
    if path.suffix.lower() not in EXACT_ENDINGS:
        raise UsageError(
            f"{path} would not keep every pixel exactly. End it with {', '.join(EXACT_ENDINGS)}."
        )
    if not path.parent.is_dir():
        raise UsageError(f"{path} cannot be written, as there is no folder {path.parent}. Make it first.")
    check_replaceable(path, maker)


def folder_for(capture: Capture, output: Location | None, ending: str) -> Path:
    """Return the folder for a capture's pictures, by default named after it."""
    folder = Path(output or f"{safe_name(capture.name)}-{ending}")
    if any(Path(band.source).parent.resolve() == folder.resolve() for band in capture.bands):
        raise UsageError(f"{folder} holds the source images. Write to another folder.")
    return folder


def safe_name(name: str) -> str:
    return re.sub(r"[^\w.-]+", "_", name)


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
