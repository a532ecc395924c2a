"""Choose the one band in which texture is measured."""

from collections.abc import Sequence

from oakgall.errors import InputError, UsageError
from oakgall.inks.samples import InkSample
from oakgall.records.captures import Light

BROADBAND_NM = 550.0  # where an ordinary scan stands among narrow bands: the eye's peak
LEAST_SHOWING = 0.9  # share of a page's segments: one rubric should not keep a whole page out of the infrared


def choose_band(units: Sequence[Sequence[InkSample]], wavelength: float | None = None) -> Light:
    """Return the band at `wavelength`, or else the longest at which all the writing still shows.

    `units` has each region's or page's samples. If no band shows them all, one that shows the most is taken.
    """
    samples = [sample for unit in units for sample in unit]
    lights = {sample.region.capture: list(sample.greys) for sample in samples}
    shared = [light for light in samples[0].greys if all(light in own for own in lights.values())]
    held = "; ".join(f"{capture} has {', '.join(map(str, own))}" for capture, own in lights.items())
    if wavelength is not None:
        if Light(wavelength) not in shared:
            raise UsageError(f"Not every capture has a band at {wavelength:g} nm: {held}. Choose another.")
        return Light(wavelength)
    if not shared:
        raise InputError(
            f"The captures have no band in common: {held}. "
            "Textures in different lights cannot be compared, so leave out the captures that differ."
        )

    def merit(light: Light) -> tuple[int, float]:
        return sum(_shows(unit, light) for unit in units), light.wavelength or BROADBAND_NM

    return max(shared, key=merit)


def _shows(unit: Sequence[InkSample], light: Light) -> bool:
    showing = [sample.visibility[light].shows for sample in unit if sample.has_writing]
    return sum(showing) >= LEAST_SHOWING * len(showing)
