"""What every figure shares: a blank sheet, the colours, and saving."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.text import Text

from oakgall.errors import UsageError

ENDINGS = (".png", ".svg", ".pdf")
DPI = 300
TEXT_WIDTH = 6.7  # inches, of an A4 page
MARK = "oakgall figure"  # in each file's metadata
MARK_WITHIN = 2**20  # bytes of the start, or in a PDF of the end

# Okabe and Ito's colours, which stay apart under every common colour blindness.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY = "#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY)
MARKERS = "os^Dv"  # keep curves apart in grey. Five against six colours gives 30 curves a pair each


def new_figure(width: float, height: float) -> Figure:
    """Return a blank figure, measured in inches. Without pyplot it needs no display and shares no state."""
    return Figure(figsize=(width, height), layout="constrained", facecolor="white")


def check_figure_path(path: Path) -> None:
    """Refuse a name that no figure can be saved under. Call it before long work."""
    if path.suffix.lower() not in ENDINGS:
        raise UsageError(f"{path} does not name a kind of figure. End it with {', '.join(ENDINGS)}.")
    if not path.parent.is_dir():
        raise UsageError(f"{path} cannot be written, as there is no folder {path.parent}. Make it first.")
    if path.exists() and not _is_replaceable(path):
        raise UsageError(
            f"{path} is already there, and oakgall did not draw it. Give the figure another name."
        )


def save_figure(figure: Figure, path: Path) -> None:
    """Write the figure in the format that its ending names, with all its text as it was given."""
    check_figure_path(path)
    for text in figure.findobj(Text):
        text.set_parse_math(False)  # a file's name may hold dollar signs
    figure.savefig(path, dpi=DPI, metadata={"Creator": MARK})


def _is_replaceable(path: Path) -> bool:
    """Scans have the same endings as figures, and must never be written over."""
    with path.open("rb") as file:
        ends = file.read(MARK_WITHIN)
        if path.suffix.lower() == ".pdf":
            file.seek(max(0, path.stat().st_size - MARK_WITHIN))
            ends = file.read()
    return not ends or MARK.encode() in ends
