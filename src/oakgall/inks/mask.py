"""Write the strokes of a capture as a picture, black on white."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from oakgall.errors import Failure
from oakgall.inks.images import check_exact_image, write_image
from oakgall.paths import Location
from oakgall.reports.figures import TEXT_WIDTH, Plotted, new_figure
from oakgall.reports.tables import Table
from oakgall.sources.captures import CaptureOptions
from oakgall.sources.captures.finding import CaptureLike, find_capture
from oakgall.sources.captures.loading import load_stack
from oakgall.vision.arrays import Mask
from oakgall.vision.mask import find_writing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAKER = "oakgall ink mask"


@dataclass(frozen=True, slots=True, eq=False)
class InkMask(Plotted):
    """Where a capture is written on."""

    capture: str
    ink: Mask = field(repr=False)  # in the pixels of the capture's first band
    stroke_width: float  # pixels
    bands: tuple[str, ...]  # those in which the strokes were found
    failures: tuple[Failure, ...]

    def table(self) -> Table:
        row = (
            self.capture,
            round(float(self.ink.mean()), 4),
            round(self.stroke_width, 1),
            "; ".join(self.bands),
        )
        return Table(("capture", "ink_share", "stroke_width", "bands"), [row])

    def _draw(self) -> "Figure":
        height, width = self.ink.shape
        figure = new_figure(TEXT_WIDTH, 0.4 + TEXT_WIDTH * min(height / width, 1.5))
        panel = figure.subplots()
        panel.imshow(self.ink.view("uint8"), cmap="Greys", vmin=0, vmax=1)
        panel.set_title(f"{self.capture}: the writing in {', '.join(self.bands)}", fontsize=9)
        panel.tick_params(labelsize=7)
        return figure


def mask_ink(
    capture: CaptureLike | None = None,
    options: CaptureOptions | None = None,
    *,
    output: Location | None = None,
) -> InkMask:
    """Find the writing of one capture, without stains, show-through or backing.

    `output` names a PNG or TIFF file for it, black on white. Only a mask that oakgall wrote is replaced.
    """
    found = find_capture(capture, options)
    if output:
        check_exact_image(Path(output), found, MAKER)
    stack = load_stack(found)
    writing = find_writing(stack)
    if output:
        write_image(Path(output), ~writing.ink, MAKER)
    bands = tuple(plane.name for plane in writing.planes)
    return InkMask(found.name, writing.ink, writing.stroke_width, bands, stack.failures)
