"""What every figure shares: a blank sheet, the colours, showing and saving."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from oakgall.errors import UsageError
from oakgall.paths import Location

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DPI, SCREEN_DPI = 300, 110
TEXT_WIDTH = 6.7  # inches, of an A4 page
A4 = (210 / 25.4, 297 / 25.4)
CREATOR = "oakgall figure"  # in each file's metadata
CREATOR_WITHIN = 2**20  # bytes of the start, or in a PDF of the end

# Okabe and Ito's colours, which stay apart under every common colour blindness.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY = "#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY)
MARKERS = "os^Dv"  # keep curves apart in grey. Five against six colours gives 30 curves a pair each


class FigureFormat(StrEnum):
    """The kinds of file in which a figure can be saved."""

    PNG = "png"
    SVG = "svg"
    PDF = "pdf"


ENDINGS = tuple(f".{kind}" for kind in FigureFormat)


class Plotted:
    """A result that has a figure."""

    __slots__ = ()

    def plot(self) -> "Figure":
        """Return the result's figure, which can be changed, and saved with `savefig`."""
        return _with_plain_text(self._draw())

    def _draw(self) -> "Figure":
        raise NotImplementedError

    def _pages(self) -> Iterable["Figure"]:
        """Return what a PDF shows."""
        return [self._draw()]

    def _repr_png_(self) -> bytes:
        """Jupyter shows this."""
        return _screen_png(self.plot())


def new_figure(width: float, height: float) -> "Figure":
    """Return a blank figure, measured in inches. Without pyplot it needs no display and shares no state."""
    from matplotlib.figure import Figure  # which takes longer to load than most answers take to reach

    figure = Figure(figsize=(width, height), layout="constrained", facecolor="white")
    # Jupyter shows a figure by itself only once pyplot has been used.
    figure._repr_png_ = partial(_screen_png, figure)  # type: ignore[attr-defined]
    return figure


def check_figure_path(figure: Location | None) -> None:
    """Refuse a name that no figure can be saved under, if one is given. Call it before long work."""
    if figure is None:
        return
    path = Path(figure)
    if path.suffix.lower() not in ENDINGS:
        raise UsageError(f"{path} does not name a kind of figure. End it with {', '.join(ENDINGS)}.")
    if not path.parent.is_dir():
        raise UsageError(f"{path} cannot be written, as there is no folder {path.parent}. Make it first.")
    if path.exists() and not _is_replaceable(path):
        raise UsageError(
            f"{path} is already there, and oakgall did not draw it. Give the figure another name."
        )


def save_plot(result: Plotted, figure: Location | None) -> None:
    """Write a result's figure, if a file is named for it."""
    if figure is None:
        return
    if Path(figure).suffix.lower() != ".pdf":
        save_figure(result._draw(), Path(figure))
        return
    from matplotlib.backends.backend_pdf import PdfPages

    check_figure_path(figure)
    with _quiet_about_glyphs(), PdfPages(Path(figure), metadata={"Creator": CREATOR}) as pdf:
        for page in result._pages():
            _laid_out(page).savefig(pdf, format="pdf", dpi=DPI)


def save_figure(figure: "Figure", path: Path) -> None:
    """Write the figure in the format that its ending names, with all its text as it was given."""
    check_figure_path(path)
    with _quiet_about_glyphs():
        quickly: dict[str, Any] = (
            {"pil_kwargs": {"compress_level": 1}} if path.suffix.lower() == ".png" else {}
        )
        _laid_out(figure).savefig(path, dpi=DPI, metadata={"Creator": CREATOR}, **quickly)


def _laid_out(figure: "Figure") -> "Figure":
    """Left to itself, Matplotlib would resample every picture once more, only to find where it lies."""
    if (engine := _with_plain_text(figure).get_layout_engine()) and figure.axes:
        engine.execute(figure)
        figure.set_layout_engine(None)
    return figure


@contextmanager
def _quiet_about_glyphs() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def _with_plain_text(figure: "Figure") -> "Figure":
    from matplotlib.text import Text

    from oakgall.reports.fonts import find_letters

    for text in figure.findobj(Text):
        text.set_parse_math(False)  # a file's name may hold dollar signs
        find_letters(text)
    return figure


def _screen_png(figure: "Figure") -> bytes:
    figure.savefig(png := io.BytesIO(), format="png", dpi=SCREEN_DPI)
    return png.getvalue()


def _is_replaceable(path: Path) -> bool:
    """Scans have the same endings as figures, and must never be written over."""
    with path.open("rb") as file:
        ends = file.read(CREATOR_WITHIN)
        if path.suffix.lower() == ".pdf":
            file.seek(max(0, path.stat().st_size - CREATOR_WITHIN))
            ends = file.read()
    return not ends or CREATOR.encode() in ends
