"""Wavelengths as people write them, in a cell or in a file's name."""

import math
import re
import unicodedata
from collections.abc import Container
from dataclasses import replace

from oakgall.vision.light import INFRARED_FROM, SOME_INFRARED, Light

WAVELENGTHS = (100, 20_000)  # nm, from far ultraviolet to thermal infrared
VISIBLE_FROM = 400  # nm
INFRARED_WORDS = frozenset({"ir", "nir", "irr", "infrared"})
FLUORESCENCE_WORDS = frozenset({"uv", "uvf", "uvl", "uvif", "fluorescence", "luminescence"})
VISIBLE_WORDS = frozenset({"colour", "color", "rgb", "vis", "visible"})

_NUMBER = r"\d+(?:[.,]\d{1,2})?"
_SPAN = re.compile(rf"({_NUMBER})\s*(?:nm)?\s*(?:(-)\s*({_NUMBER})?\s*(?:nm)?)?")
_NAMED = re.compile(
    r"(?:(?<![^\W_])([3-9]\d\d|[12]\d{3})-)?(?<!\d)(\d{3,4}(?:\.\d)?)(-(?=nm))?[ _]?nm(?![a-z])"
)
# MegaVision's names have the lamps, a wavelength and a colour, as in `+MB940IR_012_F`. MB is the main bank of
# lamps, W a filter wheel, TX a light under the leaf, and R a raking one.
_MAIN_BANK = re.compile(r"\+mb(\d{3,4})[a-z]{2}(?![a-z])")
_WHEEL = re.compile(r"\+w(?:b(?:uv|rb)|b?\d{3})[a-z]")
_NO_BAND = {
    "in transmitted light": re.compile(r"\+tx\d{3}|(?<![a-z])transmi(?:tted|ssive|ssion)"),
    "in raking light": re.compile(r"\+r[a-z]\d{3}[a-z]{2}|(?<![a-z])raking(?![a-z])"),
    "a processed image": re.compile(
        r"(?<![a-z])(?:pca|ica|mnf|(?:tx)?(?:pseudo|sharpie|ratio)|pseudocolou?r|processed)(?![a-z])"
    ),
}


def why_no_band(name: str, ignored: Container[str] = ()) -> str:
    """Return what a file's name shows it to be, if that is no photograph in even, reflected light."""
    return next(
        (
            why
            for why, pattern in _NO_BAND.items()
            if any(found not in ignored for found in pattern.findall(name.casefold()))
        ),
        "",
    )


def words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", name.casefold()))


def parse_light(text: str) -> Light | None:
    """Read `940`, `940 nm`, `850-`, `850-1000` or `infrared`. Anything else gives None."""
    text = re.sub("[\u2010-\u2015\u2212]", "-", unicodedata.normalize("NFKC", text)).casefold().strip()
    if text in INFRARED_WORDS:
        return SOME_INFRARED
    if not (span := _SPAN.fullmatch(text)):
        return None
    start, dash, end = (part and part.replace(",", ".") for part in span.groups())
    light = Light(float(start), up_to=float(end or math.inf) if dash else None)
    possible = WAVELENGTHS[0] <= float(start) <= WAVELENGTHS[1] and (not end or float(end) > float(start))
    return light if possible else None


def named_light(name: str) -> Light | None:
    """Return the light that a file's name states with `nm`, such as `f1r_940nm` or `f1r_850-nm`.

    MegaVision's names are read too.
    """
    if _WHEEL.search(name.casefold()):
        return Light(fluorescence=True)
    found = _NAMED.findall(_MAIN_BANK.sub(r"_\1nm_", name.casefold()))
    if not found:
        return None
    before, last, dash = found[0]
    # In `450-940nm` the first number is more likely a leaf than the start of so odd a filter.
    ranged = before and (int(before) >= INFRARED_FROM or float(last) <= INFRARED_FROM)
    light = (parse_light(f"{before}-{last}") if ranged else None) or parse_light(last + dash)
    if light is None:
        return None
    # Under an ultraviolet lamp an ordinary camera records the glow, unless a filter keeps that out.
    lamp = light.nominal < VISIBLE_FROM and not words(name) & {"uvr", "reflected", "reflectance"}
    return replace(light, fluorescence=lamp or bool(words(name) & FLUORESCENCE_WORDS))


def labelled_light(name: str) -> Light | None:
    """Return what a name says among the names of other bands, where a word such as `ir` is enough."""
    said = words(name)
    if light := named_light(name):
        return light
    if said & FLUORESCENCE_WORDS:
        return Light(fluorescence=True)
    if said & INFRARED_WORDS:
        return SOME_INFRARED
    return Light() if said & VISIBLE_WORDS else None


def without_light(name: str) -> str:
    """Return what a name says besides its light."""
    plain = _NAMED.sub("", name.casefold())
    lights = INFRARED_WORDS | FLUORESCENCE_WORDS | VISIBLE_WORDS
    return re.sub(r"[^\W\d_]+", lambda word: "" if word[0] in lights else word[0], plain)
