import csv
import math

from oakgall.vision.spectrum.fading import Colour, Seen, kinds_that_fit, seen_between

PARCHMENT_IN_GREEN, PARCHMENT_IN_INFRARED = 0.75, 0.85


def test_no_reference_ink_is_ruled_out_at_any_wavelength(real_data):
    with (real_data / "inks" / "hyperdoc_spectra" / "spectra.csv").open(encoding="utf-8") as file:
        spectra = {float(row.pop("wavelength_nm")): row for row in csv.DictReader(file)}
    names = {"sepia": "sepia", "iron_gall": "iron-gall", "bistre": "bistre"}
    for wavelength in (nm for nm in spectra if nm > 700):
        for ink, reflectance in spectra[wavelength].items():
            visible = math.log(PARCHMENT_IN_GREEN / float(spectra[550][ink]))
            left = math.log(PARCHMENT_IN_INFRARED / float(reflectance)) / visible
            fits = kinds_that_fit(seen_between(left, left), wavelength, Colour.DARK)
            own = [fit for fit in fits if names.get(ink, "lampblack") in fit and "mixed" not in fit]
            assert own, (ink, wavelength)


def test_what_fades_may_have_only_partly_faded_in_the_nearest_infrared():
    assert "a dye" in kinds_that_fit(Seen.PARTLY_FADES, 780, Colour.BLUE)
    assert "a dye" not in kinds_that_fit(Seen.PARTLY_FADES, 940, Colour.BLUE)
