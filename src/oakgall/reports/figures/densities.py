"""The curves behind a verdict on inks: density by wavelength, as measured and for one amount of ink."""

from collections.abc import Sequence
from itertools import cycle

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from oakgall.records.captures import INFRARED_FROM
from oakgall.records.inks import InkCurve
from oakgall.reports.figures.sheet import MARKERS, PALETTE, new_figure

MOST_CURVES = len(MARKERS) * len(PALETTE)


def draw_densities(curves: Sequence[InkCurve], notes: Sequence[str] = ()) -> Figure:
    """Draw the first 30 curves. Each one's note, if any, follows its name in the legend."""
    shown = curves[:MOST_CURVES]
    figure = new_figure(9, 4 + 0.1 * len(shown))
    measured, shaped = figure.subplots(1, 2)
    labels = []
    for at, (curve, colour, marker) in enumerate(zip(shown, cycle(PALETTE), cycle(MARKERS))):
        _draw(measured, shaped, curve, colour, marker)
        note = notes[at] if notes else "" if curve.bands else "not measured"
        labels.append(f"{curve.name}: {note}" if note else curve.name)
    measured.set(
        title="As measured, by the likeliest tone curve", ylabel="Optical density, ln(support / ink)"
    )
    shaped.set(title="For one amount of ink", ylabel="Share of density (shaded: the middle 80%)")
    bands = [band for curve in shown for band in curve.bands]
    hint = "; hollow points are fluorescence" if any(band.fluorescence for band in bands) else ""
    for panel in (measured, shaped):
        panel.set_xlabel(f"Wavelength (nm){hint}")
        panel.grid(color="0.9")
        left, right = panel.get_xlim()
        if right > INFRARED_FROM:
            panel.axvspan(max(left, INFRARED_FROM), right, color="0.95", zorder=0)
            panel.set_xlim(left, right)
    measured.set_ylim(bottom=min(0, measured.get_ylim()[0]))
    title = f"The first {len(shown)} of {len(curves)}" if len(shown) < len(curves) else None
    handles = measured.lines[::2]
    figure.legend(
        handles, labels, loc="outside lower center", ncols=2, frameon=False, fontsize="small", title=title
    )
    return figure


def _draw(measured: Axes, shaped: Axes, curve: InkCurve, colour: str, marker: str) -> None:
    """Fluorescence is not reflectance, so its points stand alone."""
    for fluorescence in (False, True):
        bands = [band for band in curve.bands if band.fluorescence is fluorescence]
        x = [band.wavelength for band in bands]
        line, face = ("none", "white") if fluorescence else ("-", colour)
        for panel, y in ((measured, [b.density for b in bands]), (shaped, [b.share for b in bands])):
            panel.plot(x, y, color=colour, marker=marker, markersize=4, linestyle=line, markerfacecolor=face)
        low, high = [band.low for band in bands], [band.high for band in bands]
        if fluorescence:
            shaped.vlines(x, low, high, color=colour, alpha=0.3)
        else:
            shaped.fill_between(x, low, high, color=colour, alpha=0.13, linewidth=0)
