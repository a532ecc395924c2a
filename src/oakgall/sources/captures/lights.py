"""Wavelengths as people write them, in a cell or in a file's name."""

import math
import re
import unicodedata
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
    """Return the light that a file's name states with `nm`, such as `f1r_940nm` or `f1r_850-nm`."""
    found = _NAMED.findall(name.casefold())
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
