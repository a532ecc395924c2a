"""The kinds of ink that would behave as some writing was seen to.

The lists rest on the reference spectra of the University of Granada's HyperDoc project. A kind that is left
out is ruled out, so a list errs on the long side.
"""

from enum import StrEnum

from oakgall.inks.spectrum.sample import Sample
from oakgall.inks.spectrum.shapes import Tone
from oakgall.inks.spectrum.tiles import nearest_axis
from oakgall.records.ink_types import Seen

BLUE, GREEN, RED = 460, 530, 620  # nm
NEAR = 60  # nm: how far from a colour a band may lie and stand for it
RED_FROM = 1.7  # times as dense in green as in red. Brown specimens reach 1.3, and vermilion 6
BLUE_FROM = 1.25  # times as dense in green or red as in blue. Brown and black inks are densest in blue
NEAR_INFRARED, FAR_INFRARED = 900, 1300  # nm: iron-gall may not fade before the one, and is gone by the other
SEPIA_FADES_FROM = 1000  # nm. The reference keeps 0.8 of its density there, 0.4 at 1300 nm and 0.3 at 1400

_DYE, _MIXTURE = "a dye", "carbon mixed with iron-gall or plant ink"


class Colour(StrEnum):
    DARK = "brown or black"
    RED = "red"
    BLUE = "blue or violet"
    UNKNOWN = "unknown"  # no bands can show it


def colour_of(sample: Sample) -> Colour:
    blue, green, red = (nearest_axis(sample.tiles.axes, one, NEAR) for one in (BLUE, GREEN, RED))
    if red is None or green is None:
        return Colour.UNKNOWN
    density = sample.summary(sample.tiles.measured, Tone.SRGB).shape
    if density[green] > RED_FROM * density[red]:
        return Colour.RED
    if density[red] > BLUE_FROM * density[green]:
        return Colour.BLUE
    if blue is not None and max(density[green], density[red]) > BLUE_FROM * density[blue]:
        return Colour.BLUE
    return Colour.DARK


def kinds_that_fit(seen: Seen, wavelength: float, colour: Colour) -> tuple[str, ...]:
    """Return the kinds of ink, given the wavelength in nm of the infrared band that was judged."""
    fading, staying = _fading(wavelength, colour), _staying(wavelength, colour)
    partly = _partly_fading(wavelength, colour)
    if wavelength < NEAR_INFRARED:  # whatever fades may be only on its way here
        partly += fading
    lists = {
        Seen.FADES: fading,
        Seen.FADES_OR_PARTLY: fading + partly,
        Seen.PARTLY_FADES: partly,
        Seen.PARTLY_OR_STAYS: partly + staying,
        Seen.STAYS_DARK: staying,
    }
    return tuple(dict.fromkeys(lists.get(seen, ())))


def _fading(wavelength: float, colour: Colour) -> list[str]:
    if colour is Colour.RED:
        return ["a red pigment, such as vermilion or red lead", _DYE]
    if colour is Colour.BLUE:
        return [_DYE, "a blue pigment", "blue-black ink, which is iron-gall with a dye"]
    kinds = ["iron-gall", "plant (tannin) ink", _DYE]
    if wavelength >= FAR_INFRARED:
        kinds.append("sepia")
    if colour is Colour.UNKNOWN:
        kinds.append("a coloured pigment")
    return kinds


def _partly_fading(wavelength: float, colour: Colour) -> list[str]:
    if colour is Colour.RED:
        return _staying(wavelength, colour)
    kinds = ["iron-gall"] if wavelength < FAR_INFRARED else []
    if wavelength > SEPIA_FADES_FROM:
        kinds.append("sepia")
    kinds += ["bistre", _MIXTURE]  # the reference bistre keeps 0.74 at 950 nm
    if colour is Colour.BLUE:
        kinds.append("a blue pigment")
    return kinds


def _staying(wavelength: float, colour: Colour) -> list[str]:
    if colour is Colour.RED:
        return ["red earth", "a red mixed with carbon"]
    kinds = ["carbon (lampblack or bistre)", "pencil", _MIXTURE]
    if wavelength < FAR_INFRARED:
        kinds += ["sepia", "iron-gall" if wavelength < NEAR_INFRARED else "heavy iron-gall"]
    if colour is Colour.BLUE:
        kinds.append("a blue pigment")
    return kinds
