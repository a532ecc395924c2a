"""The light that a band records."""

import math
from dataclasses import dataclass

INFRARED_FROM = 700  # nm
SILICON_LIMIT = 1000  # nm: an ordinary sensor records little beyond it, whatever the filter passes
MID_VISIBLE = 550  # nm


@dataclass(frozen=True, slots=True)
class Light:
    """What a band records. Bands of two captures are comparable when their lights are equal."""

    wavelength: float | None = None  # in nm, or where a range starts; None is broadband visible light
    fluorescence: bool = False
    up_to: float | None = None  # where a range ends: infinity for a long-pass filter
    stated: bool = True  # False if all that is known is "infrared"

    def __str__(self) -> str:
        if self.wavelength is None:
            return "fluorescence" if self.fluorescence else "broadband"
        if not self.stated:
            return "infrared"
        end = "" if self.up_to is None else "-" if math.isinf(self.up_to) else f"-{self.up_to:g}"
        return f"{self.wavelength:g}{end} nm" + (" fluorescence" if self.fluorescence else "")

    @property
    def nominal(self) -> float:
        """One wavelength that stands for the band, in nm: the middle of what a camera sees of a range."""
        if self.wavelength is None:
            return MID_VISIBLE
        if self.up_to is None:
            return self.wavelength
        end = max(self.wavelength, SILICON_LIMIT) if math.isinf(self.up_to) else self.up_to
        return (self.wavelength + end) / 2

    @property
    def infrared(self) -> bool:
        """Whether this is reflected light with nothing visible in it."""
        start = self.wavelength or 0
        return not self.fluorescence and start >= INFRARED_FROM and self.nominal > INFRARED_FROM


SOME_INFRARED = Light(INFRARED_FROM, up_to=math.inf, stated=False)
