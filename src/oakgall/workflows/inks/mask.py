"""Write the strokes of a capture as a picture, black on white."""

from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image

from oakgall.errors import UsageError
from oakgall.inks.mask import find_writing
from oakgall.records.arrays import Mask
from oakgall.records.books import Failure
from oakgall.records.captures import CaptureOptions
from oakgall.workflows.inks.output.guards import protect_sources
from oakgall.workflows.inks.reading.finding import find_captures
from oakgall.workflows.inks.reading.loading import load_stack

ENDINGS = (".png", ".tif", ".tiff")


@dataclass(frozen=True, slots=True, eq=False)
class InkMask:
    capture: str
    ink: Mask = field(repr=False)  # in the pixels of the capture's first band
    stroke_width: float  # pixels
    bands: tuple[str, ...]  # those in which the strokes were found
    failures: tuple[Failure, ...]


def mask_ink(
    capture: Path | str | None = None,
    options: CaptureOptions | None = None,
    *,
    output: Path | str | None = None,
) -> InkMask:
    """Find the writing, without stains, show-through or backing, and write it to `output` if given."""
    first, *others = find_captures([capture] if capture else [], options or CaptureOptions())
    if others:
        raise UsageError(f"Name one capture to mask, such as {first.name}.")
    if output:
        protect_sources([output], [first])
        _check_output(Path(output))
    stack = load_stack(first)
    writing = find_writing(stack)
    if output:
        Image.fromarray(~writing.ink).save(output, compression="group4")
    bands = tuple(plane.name for plane in writing.planes)
    return InkMask(first.name, writing.ink, writing.stroke_width, bands, stack.failures)


def _check_output(path: Path) -> None:
    if path.suffix.lower() not in ENDINGS:
        raise UsageError(f"{path} would not keep a mask exactly. End it with {', '.join(ENDINGS)}.")
    if not path.parent.is_dir():
        raise UsageError(f"{path} cannot be written, as there is no folder {path.parent}. Make it first.")
    if path.exists() and path.stat().st_size and not _is_a_mask(path):
        raise UsageError(f"{path} exists and is not a mask. It may be a photograph: write to another file.")


def _is_a_mask(path: Path) -> bool:
    try:
        with Image.open(path) as image:
            return image.mode == "1"
    except OSError:
        return False
