"""How inks, parchment and stains reflect light from 400 to 1700 nm."""

from dataclasses import dataclass

import numpy as np

_WAVELENGTHS = (400, 460, 550, 620, 700, 850, 940, 1100, 1300, 1700)  # nm


@dataclass(frozen=True, slots=True)
class Material:
    name: str
    reflectances: tuple[float, ...]  # of an ordinary stroke, at each of the wavelengths above
    grain: float = 0.0  # how unevenly it lies: a pigment clumps, and a dye soaks in

    def reflectance(self, wavelength: float) -> float:
        return float(np.interp(wavelength, _WAVELENGTHS, self.reflectances))

    def density(self, wavelength: float) -> float:
        """Return the optical density, ln(parchment / material), of an ordinary stroke."""
        return max(0.0, float(np.log(PARCHMENT.reflectance(wavelength) / self.reflectance(wavelength))))


# Invented curves, of the shapes that the literature reports for each kind.
PARCHMENT = Material("parchment", (0.30, 0.43, 0.62, 0.72, 0.77, 0.81, 0.82, 0.82, 0.82, 0.80))
STAIN = Material("stain", (0.15, 0.25, 0.44, 0.57, 0.67, 0.77, 0.80, 0.81, 0.82, 0.80))

IRON_GALL = Material("iron-gall", (0.03, 0.04, 0.07, 0.11, 0.15, 0.29, 0.43, 0.63, 0.79, 0.79), 0.08)
PALE_IRON_GALL = Material(
    "pale iron-gall", (0.05, 0.08, 0.16, 0.25, 0.38, 0.62, 0.73, 0.80, 0.82, 0.80), 0.06
)
SEPIA = Material("sepia", (0.03, 0.04, 0.07, 0.11, 0.13, 0.16, 0.19, 0.25, 0.40, 0.58), 0.12)
BISTRE = Material("bistre", (0.06, 0.08, 0.14, 0.18, 0.20, 0.23, 0.25, 0.26, 0.27, 0.28), 0.18)
CARBON = Material("carbon", (0.03, 0.04, 0.05, 0.05, 0.06, 0.06, 0.06, 0.06, 0.06, 0.06), 0.22)
VERMILION = Material("vermilion", (0.04, 0.04, 0.07, 0.52, 0.71, 0.79, 0.81, 0.82, 0.82, 0.80), 0.12)

INKS = (IRON_GALL, PALE_IRON_GALL, SEPIA, BISTRE, CARBON, VERMILION)
