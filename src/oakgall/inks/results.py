"""What the ink results share: a place in a collection, and their curves as tables and figures."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import astuple
from functools import partial
from itertools import cycle
from typing import TYPE_CHECKING, ClassVar

from oakgall.collection import Collection
from oakgall.geometry import Region
from oakgall.inks.maps import draw_measured
from oakgall.paths import Location
from oakgall.reports.figures import MARKERS, PALETTE, Plotted, new_figure
from oakgall.reports.tables import Table
from oakgall.sources.captures import CapturePicture
from oakgall.vision.ink_verdicts import InkMethod, InkPair
from oakgall.vision.light import INFRARED_FROM
from oakgall.vision.spectrum.verdict import InkCurve
from oakgall.vision.texture.compare import TextureSettings

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from oakgall.collection.ink_results import AskedLeaf


_PAIR = ("a", "b", "similarity", "verdict", "method")
_SPECTRUM = (*_PAIR, "difference", "low", "high", "reason")
_TEXTURE = (*_PAIR, "band", "window", "levels", "clusters", "cause")
PROVENANCE = ("file", "checksum", "version")
BOX_COLUMNS = ("x", "y", "width", "height")

MAX_CURVES = len(MARKERS) * len(PALETTE)


class InkResult(Plotted):
    """An answer about inks that a collection can keep. Each question has a frozen dataclass of this kind."""

    __slots__ = ()
    KIND: ClassVar[str]  # as it is stored
    captures: tuple[CapturePicture, ...]

    @property
    def measured(self) -> tuple[bytes, ...]:
        """For each capture, a reduced grey PNG in which the pixels that were measured are not 0."""
        raise NotImplementedError

    def question(self) -> list[object]:
        """Return what was asked of the captures. A kept answer gives way to a later one to the same."""
        raise NotImplementedError

    def tables(self) -> dict[str, Table]:
        """Return each table that can be saved, by name."""
        raise NotImplementedError

    def figures(self) -> dict[str, Callable[[], "Figure"]]:
        """Return what draws each figure that can be saved, by name."""
        raise NotImplementedError


def places_of(regions: Iterable[Region]) -> list[object]:
    """Return where regions lie, whatever their names and their order."""
    return [*sorted((region.capture, str(region.box), region.polygon) for region in regions)]


def sources_of(captures: Iterable[CapturePicture]) -> dict[str, tuple[str, str]]:
    """Return each capture's files and their SHA-256 checksums, by its name."""

    def listed(capture: CapturePicture) -> tuple[str, str]:
        files = dict(zip((band.source for band in capture.bands), capture.checksums, strict=False))
        return "; ".join(files), "; ".join(files.values())

    return {capture.name: listed(capture) for capture in captures}


def measured_figure(result: InkResult, regions: Sequence[Region]) -> dict[str, Callable[[], "Figure"]]:
    """A result of release 0.1.0 has none."""
    return (
        {"measured": partial(draw_measured, result.captures, result.measured, regions)}
        if result.measured
        else {}
    )


def curves_figure(curves: Sequence[InkCurve], notes: Sequence[str] = ()) -> dict[str, Callable[[], "Figure"]]:
    return {"curves": partial(draw_densities, curves, notes)} if any(curve.bands for curve in curves) else {}


def keep(
    collection: Location | None, result: InkResult, leaves: "Mapping[str, AskedLeaf] | None" = None
) -> str:
    """Store the result if the collection exists, in place of an earlier answer to the same question.

    `leaves` has the kept captures that were asked about, by name. Return its key there, which is empty
    if it was not stored, as in a read-only collection.
    """
    if collection is None or not Collection(collection).exists or Collection(collection).is_read_only:
        return ""
    from oakgall.collection.ink_results import keep_result

    digests = {
        band.source: checksum
        for capture in result.captures
        for band, checksum in zip(capture.bands, capture.checksums, strict=True)
    }
    with Collection(collection).changing() as opened:
        return keep_result(opened, result, digests, leaves or {})


def pairs_table(pairs: Iterable[InkPair], settings: TextureSettings | None = None) -> Table:
    """Return pairs that were judged by spectrum or, given its settings, by texture."""
    if settings is None:
        return Table(_SPECTRUM, [_spectrum_row(pair) for pair in pairs])
    return Table(_TEXTURE, [_texture_row(pair, settings) for pair in pairs])


def regions_table(regions: Iterable[Region]) -> Table:
    """The commands read this table back."""
    rows = [
        (region.name, region.capture, *astuple(region.box), " ".join(f"{x},{y}" for x, y in region.polygon))
        for region in regions
    ]
    return Table(("name", "capture", *BOX_COLUMNS, "polygon"), rows)


def curves_table(curves: Iterable[InkCurve]) -> Table:
    rows = [
        (
            curve.name,
            band.band,
            band.wavelength,
            *(round(v, 4) for v in (band.density, band.share, band.low, band.high)),
        )
        for curve in curves
        for band in curve.bands
    ]
    return Table(("name", "band", "wavelength_nm", "density", "share", "low", "high"), rows)


def _opening(pair: InkPair, method: InkMethod) -> tuple[object, ...]:
    similarity = None if pair.similarity is None else round(pair.similarity, 3)
    return pair.a, pair.b, similarity, pair.verdict.value, method.value


def _spectrum_row(pair: InkPair) -> tuple[object, ...]:
    interval = (
        None if bound is None else round(bound, 2) for bound in (pair.difference, pair.low, pair.high)
    )
    return *_opening(pair, InkMethod.SPECTRUM), *interval, pair.reason


def _texture_row(pair: InkPair, used: TextureSettings) -> tuple[object, ...]:
    cause = pair.reason if pair.similarity is None else None
    return *_opening(pair, InkMethod.TEXTURE), str(used.band), used.window, used.levels, used.clusters, cause


def draw_densities(curves: Sequence[InkCurve], notes: Sequence[str] = ()) -> "Figure":
    """Draw the first 30 curves. Each one's note, if any, follows its name in the legend."""
    shown = curves[:MAX_CURVES]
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


def _draw(measured: "Axes", shaped: "Axes", curve: InkCurve, colour: str, marker: str) -> None:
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
