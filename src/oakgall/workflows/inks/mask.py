"""Write the strokes of a capture as a picture, black on white."""

from dataclasses import dataclass, field
from pathlib import Path

from oakgall.errors import UsageError
from oakgall.inks.mask import find_writing
from oakgall.records.arrays import Mask
from oakgall.records.books import Failure
from oakgall.records.captures import CaptureOptions
from oakgall.workflows.inks.output.guards import protect_sources
from oakgall.workflows.inks.output.images import check_replaceable, write_image
from oakgall.workflows.inks.reading.finding import Named, find_capture
from oakgall.workflows.inks.reading.loading import load_stack
from oakgall.workflows.paths import Location

ENDINGS = (".png", ".tif", ".tiff")
MAKER = "oakgall ink mask"


@dataclass(frozen=True, slots=True, eq=False)
class InkMask:
    """Where a capture is written on."""

    capture: str
    ink: Mask = field(repr=False)  # in the pixels of the capture's first band
    stroke_width: float  # pixels
    bands: tuple[str, ...]  # those in which the strokes were found
    failures: tuple[Failure, ...]


def mask_ink(
    capture: Named | None = None,
    options: CaptureOptions | None = None,
    *,
    output: Location | None = None,
) -> InkMask:
    """Find the writing of one capture, without stains, show-through or backing.

    `output` names a PNG or TIFF file for it, black on white. Only a mask that oakgall wrote is replaced.
    """
    found = find_capture(capture, options)
    if output:
        protect_sources([Path(output)], found)
        _check_output(Path(output))
    stack = load_stack(found)
    writing = find_writing(stack)
    if output:
        write_image(Path(output), ~writing.ink, MAKER)
    bands = tuple(plane.name for plane in writing.planes)
    return InkMask(found.name, writing.ink, writing.stroke_width, bands, stack.failures)


def _check_output(path: Path) -> None:
    if path.suffix.lower() not in ENDINGS:
        raise UsageError(f"{path} would not keep a mask exactly. End it with {', '.join(ENDINGS)}.")
    if not path.parent.is_dir():
        raise UsageError(f"{path} cannot be written, as there is no folder {path.parent}. Make it first.")
    check_replaceable(path, MAKER)
