"""Find the marks of damage on a block: places that print in some of its impressions and not in others."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial, reduce
from itertools import pairwise
from typing import Any, TypeAlias

import cv2
import numpy as np

from oakgall.geometry import Box
from oakgall.vision.arrays import Array, Floats, Grey, Mask
from oakgall.vision.matching.descriptors import extract_features
from oakgall.vision.matching.measures import ink_of
from oakgall.vision.matching.picture import Picture, blurred
from oakgall.vision.matching.registration import align
from oakgall.vision.matching.shortlist import place_on
from oakgall.vision.matching.verdict import cuts_coincide
from oakgall.vision.matching.verify import verify

# -- Lay all the impressions of a block on one of them.

SIZE = 256  # px, of the common grid: a crack of a hundredth of the block is between two and three wide
FRAMES_TRIED = 3  # a fixed number, so that the cost stays linear
MAX_IMPRESSIONS = 0.8  # of the impressions: a frame that takes so many is good enough
BATCH = 32  # impressions that are worked on at once: about a second's work

MapFunction: TypeAlias = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


@dataclass(frozen=True, slots=True)
class RegisteredImpressions:
    """Impressions on one grid. Each array runs over them first."""

    numbers: tuple[int, ...]
    greys: tuple[Grey, ...]
    ink: Floats  # from 0, paper, to 1
    inside: Mask  # where each shows the ornament
    grain: Array  # how many pixels of the grid one pixel of each scan covers, from 1


@dataclass(frozen=True, slots=True)
class _Laid:
    grey: Grey
    inside: Mask
    resolution: float


def stack_impressions(
    jpegs: Mapping[int, bytes], map_over: MapFunction = map
) -> RegisteredImpressions | None:
    """Return the impressions whose cuts coincide with those of one among them, or None if no two do.

    `each` maps the work over batches of them.
    """
    best: dict[int, _Laid] = {}
    for frame in _frames(jpegs):
        best = max(best, _lay_on(frame, jpegs, map_over), key=len)
        if len(best) >= MAX_IMPRESSIONS * len(jpegs):
            break
    if len(best) < 2:
        return None
    numbers = sorted(best)
    laid = [best[number] for number in numbers]
    inside = np.array([impression.inside for impression in laid])
    ink = np.empty(inside.shape, np.float32)
    for place, registered in enumerate(laid):
        ink[place] = ink_of(registered.grey, registered.inside)
    grain = np.array([max(1, SIZE / impression.resolution) for impression in laid])
    return RegisteredImpressions(
        tuple(numbers), tuple(impression.grey for impression in laid), ink, inside, grain
    )


def _frames(jpegs: Mapping[int, bytes]) -> list[int]:
    """Return the most ordinary pictures: one that is cut short, turned or clogged makes a poor frame."""
    pictures = map(Picture.decode, jpegs.values())
    seen = [(cv2.resize(picture.at(32), (24, 24)).ravel(), min(picture.size, SIZE)) for picture in pictures]
    looks, sharpness = np.array([look for look, _ in seen], np.float32), np.array([size for _, size in seen])
    looks -= looks.mean(axis=1, keepdims=True)
    looks /= np.linalg.norm(looks, axis=1, keepdims=True) + 1e-6
    numbers = list(jpegs)
    return [numbers[index] for index in np.argsort(-(looks @ looks.mean(axis=0)) * sharpness)[:FRAMES_TRIED]]


def _lay_on(frame: int, jpegs: Mapping[int, bytes], map_over: MapFunction) -> dict[int, _Laid]:
    others = [(number, jpeg) for number, jpeg in jpegs.items() if number != frame]
    batches = (dict(others[start : start + BATCH]) for start in range(0, len(others), BATCH))
    laid: dict[int, _Laid] = {}
    for part in map_over(partial(_lay_batch, jpegs[frame]), batches):
        laid |= part
    if laid:
        fixed, inside = (
            Picture.decode(jpegs[frame]),
            reduce(np.logical_or, (impression.inside for impression in laid.values())),
        )
        laid[frame] = _Laid(fixed.at(SIZE), inside, fixed.size)
    return laid


def _lay_batch(frame: bytes, jpegs: Mapping[int, bytes]) -> dict[int, _Laid]:
    fixed = Picture.decode(frame)
    features = extract_features(fixed)
    laid = {}
    for number, jpeg in jpegs.items():
        picture = Picture.decode(jpeg)
        found = verify(fixed, picture, place_on(features, extract_features(picture))).perfected()
        fit = found.registration
        if fit and fit.frame is fixed and not fit.warp.mirrored and cuts_coincide(found.judgement.agreement):
            aligned = align(fit, SIZE, found.agreeing)
            laid[number] = _Laid(aligned.other, aligned.inside, picture.size * fit.warp.scale)
    return laid


# -- Find the places where one impression departs from the usual one.

EVEN_OVER = 41  # px of the grid, over which the inking is taken to be even
DEPARTURE = 0.35  # of full ink
GAP = 13  # px; a crack shows only where it crosses a line, and pieces this close are taken together
MIN_AREA = 6  # px
MAX_PER_IMPRESSION = 12  # in each direction; one with more is poorly printed
STRIP = 16  # rows that are sorted at once, since thousands of impressions leave no room for a copy


@dataclass(frozen=True, slots=True)
class Suspect:
    pixels: Array  # their places in the flattened grid
    impression: int  # its place in the stack
    lacks_ink: bool  # or has more than is usual, as before a loss that most impressions show
    strength: float


def find_suspects(stack: RegisteredImpressions) -> list[Suspect]:
    """Return the departures, the strongest first."""
    strips = [slice(top, top + STRIP) for top in range(0, stack.ink.shape[1], STRIP)]
    lighter, heavier = np.hstack([_middle(stack.ink[:, rows], stack.inside[:, rows]) for rows in strips])
    suspects: list[Suspect] = []
    for index, (ink, inside) in enumerate(zip(stack.ink, stack.inside, strict=True)):
        for usual, sign in ((heavier, 1), (lighter, -1)):
            departure = sign * (_inked_like(usual, ink, inside) - ink)
            departure = np.minimum(departure, sign * (usual - ink)) * inside
            found = [
                Suspect(pixels, index, sign > 0, float((departure.flat[pixels] ** 3).sum()))
                for pixels in patches(departure > DEPARTURE)
            ]
            suspects += sorted(found, key=lambda suspect: -suspect.strength)[:MAX_PER_IMPRESSION]
    return sorted(suspects, key=lambda suspect: -suspect.strength)


def _middle(ink: Floats, inside: Mask) -> Floats:
    """Return each pixel's two middle values. Where half are damaged, they are the two states."""
    ranked = np.sort(np.where(inside, ink, 2), axis=0)
    count = inside.sum(axis=0)
    return np.take_along_axis(ranked, np.array([(count - 1) // 2, count // 2]), 0) % 2


def patches(where: Mask) -> Iterator[Array]:
    """Yield the pixels of each group of nearby pieces. Slivers along the edge of a line are no pieces."""
    solid = cv2.morphologyEx(where.astype(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    solid = cv2.dilate(solid, np.ones((2, 2), np.uint8), anchor=(0, 0)) & where
    _, labels = cv2.connectedComponents(cv2.dilate(solid, disc(GAP // 2)))
    pixels = np.flatnonzero(solid)
    groups = labels.flat[pixels]
    for group in np.flatnonzero(np.bincount(groups) >= MIN_AREA):
        yield pixels[groups == group]


def disc(radius: int) -> Array:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)


def _inked_like(usual: Floats, ink: Floats, inside: Mask) -> Floats:
    """Return the usual picture with as much ink in each neighbourhood as this one has."""

    def nearby(image: Floats) -> Floats:
        return cv2.blur(image * inside, (EVEN_OVER, EVEN_OVER))

    near_wood = blurred(usual, 1.5)
    return usual + near_wood * nearby(ink - usual) / (nearby(near_wood) + 0.02)


# -- Read one place in every impression: lost, whole, or not to be told.
# Each impression is fitted, all round the place, from the whole state and from the damaged one. The fits
# say what its own inking would have made of either, and their errors say how much it drops or blots by
# chance.

AROUND = 26  # px of the grid: the surroundings that show how a place was inked
RIM = 2  # px round a loss, which belong to neither it nor its surroundings
BESIDE = 7  # px; wood this close must print in full, for ink fails by degrees and wood breaks off short
MIN_CONTRAST = 0.33  # of full ink, between what was printed and the state that it rules out
MIN_CLARITY = 4.0  # times the chance departures in the surroundings
MAX_LEFT = 0.4  # of the expected ink, in a place that is lost
OTHER_AGE = 0.7  # of the way from lost to whole, by which two pieces differ in some impression
MIN_BESIDE = 0.75  # of the expected ink
MAX_FITTED = 100  # impressions at once, since a fit makes several copies of each


@dataclass(frozen=True, slots=True)
class SuspectReading:
    pixels: Array  # their places in the flattened grid
    damaged: Mask  # for each impression
    whole: Mask
    shown: Mask  # the picture takes in the place
    clarity: Floats  # how firmly each rules out the other state


@dataclass(frozen=True, slots=True)
class _Fit:
    expected: Floats  # for each impression, the ink that this state would have left in the place
    chance: Floats  # the usual size of the fit's errors
    beside: Floats  # the share of the expected ink that the wood next to the place has


def read_suspect(stack: RegisteredImpressions, suspect: Suspect) -> SuspectReading | None:
    """Return what each impression shows at the place, unless they do not fall into two states."""
    shape = stack.ink.shape[1:]
    window = box_of(suspect.pixels, shape).grown(AROUND, AROUND).intersection(Box(0, 0, *shape[::-1]))
    rows, columns = window.slices
    ink, inside = stack.ink[:, rows, columns], stack.inside[:, rows, columns]
    place = seed = _of_one_age(ink, mask_of(suspect.pixels, shape)[rows, columns])
    damaged, whole = _divide(ink[:, place].mean(axis=1), inside[:, place].mean(axis=1) > 0.9, suspect)
    for _ in range(2):
        if not (damaged.any() and whole.any()):
            return None
        before, after = (mean_ink(ink, inside, group) for group in (whole, damaged))
        shared = inside[whole].any(axis=0) & inside[damaged].any(axis=0)
        lost = (before - after > DEPARTURE) & shared & within(place, BESIDE)
        if not (pieces := list(patches(lost))):
            return None
        place = _of_one_age(ink, mask_of(max(pieces, key=len), place.shape), seed)
        damaged, whole, clarity = _read(ink, inside & shared, place, before, after)
    if not (damaged.any() and whole.any()):
        return None
    shown = inside[:, place].mean(axis=1) > 0.9
    y, x = np.nonzero(place)
    return SuspectReading((y + window.y) * shape[1] + x + window.x, damaged, whole, shown, clarity)


def box_of(pixels: Array, shape: tuple[int, ...]) -> Box:
    y, x = np.divmod(pixels, shape[1])
    return Box.from_edges(x.min(), y.min(), x.max() + 1, y.max() + 1)


def mask_of(pixels: Array, shape: tuple[int, ...]) -> Mask:
    mask = np.zeros(shape, bool)
    mask.flat[pixels] = True
    return mask


def _of_one_age(ink: Floats, place: Mask, seed: Mask | None = None) -> Mask:
    """Return the largest piece of a place, or of its seed, with all that are lost in the same impressions."""
    count, labels = cv2.connectedComponents(place.astype(np.uint8))
    filled = np.array([ink[:, labels == label].mean(axis=1) for label in range(1, count)])
    filled -= filled.min(axis=1, keepdims=True)
    filled /= filled.max(axis=1, keepdims=True) + 1e-6
    chief = np.bincount(labels[place if seed is None else place & seed], minlength=count)[1:].argmax()
    return np.isin(labels, 1 + np.flatnonzero(np.abs(filled - filled[chief]).max(axis=1) < OTHER_AGE))


def _divide(filled: Floats, shown: Mask, suspect: Suspect) -> tuple[Mask, Mask]:
    """Return the impressions that look damaged and whole at first sight: like the suspect, or far from it."""
    away = (filled - filled[suspect.impression]) * (1 if suspect.lacks_ink else -1)
    like, unlike = shown & (away < DEPARTURE / 2), shown & (away > DEPARTURE)
    return (like, unlike) if suspect.lacks_ink else (unlike, like)


def mean_ink(ink: Floats, inside: Mask, group: Mask) -> Floats:
    shown = inside & group[:, None, None]
    return (ink.sum(axis=0, where=shown) / np.maximum(shown.sum(axis=0), 1)).astype(np.float32)


def within(place: Mask, reach: int) -> Mask:
    return cv2.distanceTransform((~place).astype(np.uint8), cv2.DIST_L2, 3) <= reach


def _read(ink: Floats, inside: Mask, place: Mask, before: Floats, after: Floats) -> tuple[Mask, Mask, Floats]:
    filled = ink[:, place].mean(axis=1)
    as_whole, as_damaged = (_fit(ink, inside, place, state) for state in (before, after))
    missing, extra = as_whole.expected - filled, filled - as_damaged.expected
    lost, printed = missing / as_whole.chance, extra / as_damaged.chance
    shown = inside[:, place].mean(axis=1) > 0.9
    damaged = shown & (missing > MIN_CONTRAST) & (lost > MIN_CLARITY) & (extra < missing / 2)
    damaged &= (filled < MAX_LEFT * as_whole.expected) & (as_whole.beside > MIN_BESIDE)
    whole = shown & (extra > MIN_CONTRAST) & (printed > MIN_CLARITY) & (missing < extra / 2)
    return damaged, whole, np.where(damaged, lost, printed)


def _fit(ink: Floats, inside: Mask, place: Mask, state: Floats) -> _Fit:
    batches = (slice(start, start + MAX_FITTED) for start in range(0, len(ink), MAX_FITTED))
    return _Fit(*np.hstack([_regress(ink[batch], inside[batch], place, state) for batch in batches]))


def _regress(ink: Floats, inside: Mask, place: Mask, state: Floats) -> Floats:
    """Regress each impression on the state, whose blurred forms let lines swell, thin and run together."""
    soft, softer = blurred(state, 1.2), blurred(state, 2.5)
    terms = np.stack([np.ones_like(state), state, state**2, soft, soft**2, softer], axis=-1)
    around = within(place, AROUND) & ~within(place, RIM)
    weights = inside[:, around].astype(np.float32)
    known = terms[around]
    normal = (weights @ (known[:, :, None] * known[:, None]).reshape(-1, 36)).reshape(-1, 6, 6)
    pull = (weights * ink[:, around]) @ known
    solution = np.linalg.solve(normal + 0.3 * np.eye(6), pull[..., None])[..., 0].astype(np.float32)
    fitted = np.clip(np.tensordot(solution, terms, (1, 2)), 0, 1)
    errors = np.array([blurred(residual, 1.0) for residual in (ink - fitted) * (inside & around)])
    weights *= softer[around] > 0.15  # blank paper is always right, and would hide how wrong the lines are
    chance = np.sqrt((errors[:, around] ** 2 * weights).sum(axis=1) / (weights.sum(axis=1) + 1))
    wood = around & within(place, BESIDE) & (state > 0.5)
    beside = ink[:, wood].sum(axis=1) / (fitted[:, wood].sum(axis=1) + 1)
    return np.array([fitted[:, place].mean(axis=1), chance + 0.02, beside])


class Shape(StrEnum):
    """What a loss looks like, which does not prove its cause."""

    CRACK = "crack"
    BREAK = "break"  # in the outline
    HOLE = "hole"


@dataclass(frozen=True, slots=True)
class Mark:
    """A place that prints in some impressions and not in others. In the rest it cannot be read."""

    number: int  # from 1, within one result
    shape: Shape
    box: Box = field(repr=False)  # in the registered pictures
    damaged: frozenset[int] = field(repr=False)  # the numbers of the impressions that show the loss
    whole: frozenset[int] = field(repr=False)  # and of those in which the place prints
    stark: bool = field(default=False, repr=False)  # far clearer than anything that inking does
    # It lies on a straight line that is blank from edge to edge
    creaselike: bool = field(default=False, repr=False)
    gap: bool = field(default=False, repr=False)  # what is lost belongs to the design, and is no blot

    def __str__(self) -> str:
        return f"{self.shape} {self.number}"


# -- Where a loss lies in the block, and what it looks like.

MIN_LIKENESS = 0.65  # correlation. It parts the captions from the cuts in two editions of one real book
OUTLINE = 0.04 * SIZE  # px; a loss within this of the block's edge is in its outline
BLANKED = 0.7  # of the wood along a line: a crease takes all, and a crack ends within the block
ENCLOSED = 0.7  # of the rim of a loss
SHORT = 0.1 * SIZE  # px
MIN_CROSSED = 8  # px of wood along the line, beyond the loss itself


def depth_in_block(stack: RegisteredImpressions) -> Floats:
    """Return how far each pixel lies within the hull of what always prints. Beyond it is other matter."""
    printed = ((stack.ink > 0.4) & stack.inside).sum(axis=0) / np.maximum(stack.inside.sum(axis=0), 2)
    # Two captions cross here and there, but only the block's own lines lie on one another all round.
    always = (printed > 0.75) & (_likeness(stack) > MIN_LIKENESS)
    always = cv2.morphologyEx(always.view(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    hull = np.zeros(always.shape, np.uint8)
    if always.any():
        cv2.fillConvexPoly(hull, cv2.convexHull(cv2.findNonZero(always)), 1)
    return cv2.distanceTransform(np.pad(hull, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]


def shape_of(pixels: Array, depth: Floats) -> Shape:
    width, length = sorted(cv2.minAreaRect(_points(pixels, depth.shape))[1])
    deep = depth.flat[pixels]
    if length > max(4 * width, 0.08 * SIZE) and deep.max() > OUTLINE:
        return Shape.CRACK
    return Shape.BREAK if deep.min() < OUTLINE / 2 else Shape.HOLE


def is_creaselike(stack: RegisteredImpressions, reading: SuspectReading) -> bool:
    """Tell whether some straight line through the loss is blank from one edge of the picture to the other."""
    before, after = (mean_ink(stack.ink, stack.inside, side) for side in (reading.whole, reading.damaged))
    wood = ((before > 0.6) & stack.inside[reading.damaged].any(axis=0)).astype(np.float32)
    wood.flat[reading.pixels] = 0
    lost = wood * (cv2.erode(after, np.ones((2, 2), np.uint8)) < 0.35)
    x, y = _points(reading.pixels, wood.shape).mean(axis=0).tolist()
    reach = max(wood.shape)
    # In polar form a line through the centre is two rows, half a turn apart.
    crossed, blank = (
        cv2.warpPolar(area, (reach, 720), (x, y), reach, cv2.WARP_FILL_OUTLIERS)
        .reshape(2, 360, -1)
        .sum(axis=(0, 2))
        for area in (wood, lost)
    )
    return bool(((crossed >= MIN_CROSSED) & (blank > BLANKED * crossed)).any())


def is_gap(stack: RegisteredImpressions, reading: SuspectReading) -> bool:
    """Tell whether the lost ink belongs to the design, as a blot or a pen stroke on one sheet would not.

    It does if wood remains nearly all round it, or if it is a short piece of a line that runs on both ways.
    """
    before, after = (
        mean_ink(stack.ink, stack.inside, side) > 0.5 for side in (reading.whole, reading.damaged)
    )
    place = mask_of(reading.pixels, before.shape)
    rim = within(place, 3) & ~within(place, 1)
    if after[rim].mean() > ENCLOSED:
        return True
    ends = cv2.connectedComponents((after & before & rim).view(np.uint8))[0] - 1
    thickness = cv2.distanceTransform(before.view(np.uint8), cv2.DIST_L2, 3)
    beyond = thickness[within(place, 12) & ~within(place, 3)].max(initial=0)
    return (
        ends > 1
        and bool(thickness[place].max() <= beyond)
        and box_of(reading.pixels, place.shape).size < SHORT
    )


def _points(pixels: Array, shape: tuple[int, ...]) -> Floats:
    return np.column_stack(np.divmod(pixels, shape[1])[::-1]).astype(np.float32)


def _likeness(stack: RegisteredImpressions) -> Floats:
    """Return the share of each neighbourhood's pattern that one impression has in common with the next."""
    shared, energy = np.zeros((2, *stack.ink.shape[1:]), np.float32)
    details = ((ink - blurred(ink, 3)) * inside for ink, inside in zip(stack.ink, stack.inside, strict=True))
    for a, b in pairwise(details):
        shared += blurred(a * b, 5)
        energy += np.sqrt(blurred(a * a, 5) * blurred(b * b, 5))
    return shared / (energy + 1e-4)


# -- Find the places that print in some impressions of a block and not in others.

MAX_READ = 80  # places, however many impressions there are, so that the cost stays linear
TRIES = 2  # at one place, each from another impression
# In real chapbooks and partbooks about 250 places came and went with the ink. Most were tiny, and nine in ten
# were less clear than 6.2. A loss that is no clearer is told from them by being legible in nearly all.
MIN_SCANNED = 12  # px of the scan itself
STARK = 7.0  # times the chance departures, on both sides
LEGIBLE = 0.85  # of the impressions that show the place


@dataclass(frozen=True, slots=True)
class _Claim:
    """A place that has been read. A crease in one impression may lie over a break in others."""

    reading: SuspectReading
    area: Mask

    def explains(self, suspect: Suspect) -> bool:
        damaged, whole = self.reading.damaged, self.reading.whole
        if suspect.lacks_ink:
            return bool(damaged[suspect.impression])
        return bool(whole[suspect.impression] and damaged.sum() >= whole.sum())

    def repeats(self, other: SuspectReading) -> bool:
        ours, theirs = self.reading.damaged, other.damaged
        return bool(
            self.area.flat[other.pixels].mean() > 0.5 and (ours & theirs).sum() > (ours | theirs).sum() / 2
        )


def examine_pictures(
    jpegs: Mapping[int, bytes], map_over: MapFunction = map
) -> tuple[list[Mark], dict[int, Grey]]:
    """Return the marks on a block, and the impressions that could be laid on one grid, as they lie there."""
    if len(jpegs) < 2 or not (stack := stack_impressions(jpegs, map_over)):
        return [], {}
    return find_marks(stack), dict(zip(stack.numbers, stack.greys, strict=True))


def find_marks(stack: RegisteredImpressions) -> list[Mark]:
    """Return the marks from the top down, whether or not they will prove to last."""
    depth, numbers = depth_in_block(stack), np.array(stack.numbers)
    marks: list[Mark] = []
    for reading in sorted(_readings(stack), key=lambda read: read.pixels.min()):
        resolved = len(reading.pixels) >= MIN_SCANNED * stack.grain**2
        damaged, whole = (
            frozenset(numbers[side & resolved].tolist()) for side in (reading.damaged, reading.whole)
        )
        if not (damaged and whole) or (depth.flat[reading.pixels] > 0).mean() <= 0.5:
            continue
        stark = all(np.median(reading.clarity[side]) >= STARK for side in (reading.damaged, reading.whole))
        legible = (reading.damaged | reading.whole).sum() >= LEGIBLE * reading.shown.sum()
        if stark or (legible and min(len(damaged), len(whole)) > 1):
            shape, box = shape_of(reading.pixels, depth), box_of(reading.pixels, depth.shape)
            marks.append(
                Mark(
                    len(marks) + 1,
                    shape,
                    box,
                    damaged,
                    whole,
                    stark,
                    is_creaselike(stack, reading),
                    is_gap(stack, reading),
                )
            )
    return marks


def _readings(stack: RegisteredImpressions) -> list[SuspectReading]:
    shape = stack.ink.shape[1:]
    failures = np.zeros(shape, np.uint8)
    claims: list[_Claim] = []
    left = MAX_READ
    for suspect in find_suspects(stack):
        rest = suspect.pixels[failures.flat[suspect.pixels] < TRIES]
        for claim in claims:
            if claim.explains(suspect):
                rest = rest[~claim.area.flat[rest]]
        if len(rest) < max(MIN_AREA, len(suspect.pixels) / 4):
            continue
        reading = read_suspect(stack, replace(suspect, pixels=rest))
        if reading and not any(claim.repeats(reading) for claim in claims):
            claims.append(_Claim(reading, within(mask_of(reading.pixels, shape), 3)))
        else:
            failures.flat[rest] += 1
        if not (left := left - 1):
            break
    return [claim.reading for claim in claims]
