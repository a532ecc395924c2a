"""Choose the one band in which texture is measured."""

from collections.abc import Sequence

from oakgall.errors import InputError, UsageError
from oakgall.inks.texture.samples import InkSample
from oakgall.records.captures import MID_VISIBLE, Light

LEAST_SHOWING = 0.9  # share of a page's segments: one rubric should not keep a whole page out of the infrared

Units = Sequence[Sequence[InkSample]]  # each region's or page's samples


def choose_band(units: Units, wavelength: float | None = None) -> Light:
    """Return the band at `wavelength`, or else the longest at which all the writing still shows.

    If no band shows it all, one that shows the most is taken.
    """
    shared = _shared(units)
    lights = {sample.region.capture: sample.greys for unit in units for sample in unit}
    held = "; ".join(f"{capture} has {', '.join(map(str, own))}" for capture, own in lights.items())
    if wavelength is not None:
        named = [light for light in shared if light.wavelength == wavelength]
        if not named:
            raise UsageError(f"Not every capture has a band at {wavelength:g} nm: {held}. Choose another.")
        return min(named, key=lambda light: light.nominal)  # 850 nm before a filter that starts there
    if not shared:
        raise InputError(
            f"The captures have no band in common: {held}. "
            "Textures in different lights cannot be compared, so leave out the captures that differ."
        )
    return max(shared, key=lambda light: (_showing(units, light), light.nominal))


def visible_and_infrared(units: Units, band: Light) -> tuple[Light, ...]:
    """Return `band` and, if the captures share one, a band of the other kind to set against it."""
    others = [light for light in _shared(units) if light.infrared != band.infrared]
    if not others:
        return (band,)
    if band.infrared:
        visible = max(others, key=lambda light: (_showing(units, light), -abs(light.nominal - MID_VISIBLE)))
        return visible, band
    return band, max(others, key=lambda light: (_showing(units, light), light.nominal))


def _shared(units: Units) -> list[Light]:
    samples = [sample for unit in units for sample in unit]
    return [light for light in samples[0].greys if all(light in sample.greys for sample in samples)]


def _showing(units: Units, light: Light) -> int:
    return sum(_shows(unit, light) for unit in units)


def _shows(unit: Sequence[InkSample], light: Light) -> bool:
    showing = [sample.shows(light) for sample in unit if sample.has_writing]
    return sum(showing) >= LEAST_SHOWING * len(showing)
