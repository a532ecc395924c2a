"""Say whether two samples of writing are in different inks, and why."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from oakgall.inks.spectrum.difference import Difference, Summary, difference
from oakgall.inks.spectrum.sample import Sample
from oakgall.inks.spectrum.shapes import Tone, tones_of
from oakgall.records.inks import InkPair, InkVerdict

VERSION = 1

# In deviations of one ink. benchmarks/inks.py measures the first with each manuscript left out.
DIFFERENT_FROM = 1.75  # the intervals of real pairs in one ink began at up to 1.68
ALIKE_UP_TO = 1.5  # a difference that one ink commonly shows. At 1.75, twice as many pairs were missed
ALIKE_INTERVAL_END = 2.5  # an interval that reaches further is too wide to call anything indistinguishable
BEYOND_AMOUNT = 1.0  # what must be left when the amount of ink, after a stain, has explained all it can

MOST_AMOUNTS = 1.4  # times as dense. One ink's regions seldom differ more; two inks of one colour often do
MOST_SPREAD = 0.2  # of shape, about 11 degrees: further than most dark inks lie apart in a colour scan


def judge(a: Sample, b: Sample, limit: float = DIFFERENT_FROM) -> InkPair:
    """Compare two samples, using nothing but themselves. A verdict holds under every tone curve."""
    axes = tuple(name for name in a.tiles.measured if name in b.tiles.measured)
    if cause := a.lack or b.lack or _incomparable(a, b, axes):
        return InkPair(a.name, b.name, None, InkVerdict.INCONCLUSIVE, cause)
    one_capture = a.capture == b.capture
    tones = tones_of(a.tiles, b.tiles)
    readings = _readings(a, b, axes, tones)
    found = [difference(a.summary(axes, one), b.summary(axes, other), one_capture) for one, other in readings]
    size = float(np.mean([one.size for one in found[: len(tones)]]))
    low, high = min(one.low for one in found), max(one.high for one in found)

    plain = a.summary(axes, Tone.LINEAR), b.summary(axes, Tone.LINEAR)
    if low > limit:
        verdict, reason = _apart(a, b, plain, found)
    elif high < ALIKE_INTERVAL_END and size < ALIKE_UP_TO:
        verdict, reason = _alike(a, b, plain, max(one.amounts for one in found[: len(tones)]))
    else:
        verdict, reason = InkVerdict.INCONCLUSIVE, _undecided(found, limit)
    return InkPair(a.name, b.name, 1 / (1 + (size / DIFFERENT_FROM) ** 2), verdict, reason, size, low, high)


def _readings(a: Sample, b: Sample, axes: Sequence[str], tones: Sequence[Tone]) -> list[tuple[Tone, Tone]]:
    """Return the tone curves to try for each. Those that the two share come first.

    Two captures need not share one. If their files are of different kinds, nor need their bands agree.
    """
    shared = list(zip(tones, tones, strict=True))
    if a.capture == b.capture:
        return shared
    kinds = {
        frozenset((x.name, x.deep, x.linear) for x in one.tiles.axes if x.name in axes) for one in (a, b)
    }
    return shared + [pair for pair in permutations(tones, 2) if len(kinds) > 1 or Tone.SRGB_SCAN not in pair]


def _incomparable(a: Sample, b: Sample, axes: Sequence[str]) -> str:
    reflected = [axis for axis in a.tiles.axes if axis.name in axes and not axis.light.fluorescence]
    if len(axes) > 1 and reflected:
        return ""
    if clipped := dict.fromkeys(a.clipped + b.clipped):
        return f"Too few bands are left, as these are clipped to black or white: {', '.join(clipped)}."
    if a.tiles.measured == b.tiles.measured:
        return "One band shows how much ink there is, not which. Add a colour or an infrared image."
    has = "; ".join(f"{one.capture} has {', '.join(one.tiles.measured)}" for one in (a, b))
    return f"The captures cannot be compared, as they share too few bands: {has}."


def _apart(
    a: Sample, b: Sample, plain: tuple[Summary, Summary], found: Sequence[Difference]
) -> tuple[InkVerdict, str]:
    if min(one.beyond_support for one in found) < ALIKE_UP_TO:
        return InkVerdict.INCONCLUSIVE, (
            "The difference follows the colour of the support, so a stain could explain it. "
            "Compare writing on support of one colour."
        )
    if min(one.beyond_amount for one in found) < BEYOND_AMOUNT:
        return InkVerdict.INCONCLUSIVE, (
            "One ink can differ so between thick and thin. Compare strokes of like darkness."
        )
    apart = plain[0].shape - plain[1].shape
    at = int(np.argmax(np.abs(apart)))
    darker, paler = (a, b) if apart[at] > 0 else (b, a)
    band, against = (plain[0].axes[one].name for one in (at, int(np.argmin(apart * apart[at]))))
    proviso = "" if a.capture == b.capture else ", if both captures were made and processed alike"
    return InkVerdict.DIFFERENT, (
        f"In the {band} band, measured against the {against}, {darker.name} is darker than {paler.name} "
        f"by more than one ink's variation, a stain or thickness explains{proviso}."
    )


def _alike(a: Sample, b: Sample, plain: tuple[Summary, Summary], amounts: float) -> tuple[InkVerdict, str]:
    for sample, summary in zip((a, b), plain, strict=True):
        if np.trace(summary.scatter) > MOST_SPREAD**2:
            return InkVerdict.INCONCLUSIVE, (
                f"{sample.name} varies too much to compare. It may hold two inks, or be damaged."
            )
    if amounts > MOST_AMOUNTS:
        return InkVerdict.INCONCLUSIVE, (
            f"The curves agree, but one is {amounts:.1f} times as dense: more of one ink, or another like it."
        )
    axes = plain[0].axes
    bands = ", ".join(axis.name for axis in axes) if len(axes) <= 5 else f"{len(axes)} bands"
    untried = "" if any(axis.light.infrared for axis in axes) else ", though infrared might part them"
    return InkVerdict.INDISTINGUISHABLE, f"They differ no more than one ink varies in {bands}{untried}."


def _undecided(found: Sequence[Difference], limit: float) -> str:
    if any(one.low > limit for one in found):
        return "The verdict depends on the tone curve, which is unknown. Camera raw might decide it."
    return "The interval fits one ink as well as two. More writing or more bands might decide."
