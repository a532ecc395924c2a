"""Lay one photograph of a flat page on another: guess roughly, match tiles, and fit what they agree on."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from oakgall.vision.arrays import Array, Floats
from oakgall.vision.illumination import DEVIATION_PER_MAD
from oakgall.vision.stack import Placement, Plane

# -- Where one image lies on another. A matrix here is 3 x 3, and takes pixel centres to pixel centres.

BEND_DEGREE = 3  # the lowest that describes a lens's barrel or pincushion
BEND_RIDGE = 1e-3  # keeps the polynomial tame between tiles
MESH = 16  # pixels between the points at which a warp is worked out exactly
STRIP = 32 * MESH  # rows resampled at once


def moved(points: Floats, matrix: Floats) -> Floats:
    return cv2.perspectiveTransform(np.asarray(points, np.float64)[None], matrix)[0]


def shift(x: float, y: float) -> Floats:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], np.float64)


def scaling(factor: float) -> Floats:
    """Return the matrix of a resize, which keeps the corner of the first pixel in place."""
    return shift(-0.5, -0.5) @ np.diag([factor, factor, 1]) @ shift(0.5, 0.5)


@dataclass(frozen=True, slots=True, eq=False)
class Bend:
    """A smooth displacement, as from a lens or a leaf that curls. It grows no further beyond its data."""

    centre: Floats
    reach: Floats
    weights: Floats

    @classmethod
    def through(cls, points: Floats, displacements: Floats) -> "Bend":
        low, high = points.min(axis=0), points.max(axis=0)
        flat = cls((low + high) / 2, 0.6 * (high - low) + 1, np.empty(0))
        terms = flat._terms(points)
        normal = terms.T @ terms + BEND_RIDGE * np.eye(terms.shape[1])
        return replace(flat, weights=np.linalg.solve(normal, terms.T @ displacements))

    def at(self, points: Floats) -> Floats:
        return self._terms(points) @ self.weights

    def _terms(self, points: Floats) -> Floats:
        x, y = np.clip((points - self.centre) / self.reach, -1, 1).T
        powers = ((a, b) for a in range(BEND_DEGREE + 1) for b in range(BEND_DEGREE + 1 - a))
        return np.column_stack([x**a * y**b for a, b in powers])


@dataclass(frozen=True, slots=True, eq=False)
class Warp:
    """From the moving image to the fixed one: the bend, if any, and then the matrix."""

    matrix: Floats
    bend: Bend | None = None

    @property
    def scale(self) -> float:
        return math.sqrt(abs(np.linalg.det(self.matrix[:2, :2] / self.matrix[2, 2])))

    def forward(self, points: Floats) -> Floats:
        return moved(points + self.bend.at(points) if self.bend else points, self.matrix)

    def backward(self, points: Floats) -> Floats:
        found = bent = moved(points, np.linalg.inv(self.matrix))
        for _ in range(3):  # a bend is gentle, so each round gains a digit or more
            found = bent - self.bend.at(found) if self.bend else bent
        return found

    def near(self, point: Floats) -> Floats:
        """Return a matrix that does what the warp does around one point."""
        return self.matrix @ shift(*self.bend.at(point[None])[0]) if self.bend else self.matrix

    def between(self, moving: float, fixed: float) -> "Warp":
        """Return the same warp for the two images resized by these factors."""
        bend = self.bend and Bend(
            (self.bend.centre + 0.5) * moving - 0.5, self.bend.reach * moving, self.bend.weights * moving
        )
        return Warp(scaling(fixed) @ self.matrix @ scaling(1 / moving), bend)

    def resample(self, image: Array, width: int, height: int, interpolation: int) -> Array:
        """Return the moving image on the fixed grid, with its edge repeated where it does not reach."""
        result = np.empty((height, width), image.dtype)
        across = (np.arange(-1, width // MESH + 2) + 0.5) * MESH - 0.5
        for top in range(0, height, STRIP):
            down = top + (np.arange(-1, STRIP // MESH + 1) + 0.5) * MESH - 0.5
            mesh = np.dstack(np.meshgrid(across, down))
            coarse = self.backward(mesh.reshape(-1, 2)).reshape(mesh.shape).astype(np.float32)
            rows = min(STRIP, height - top)
            fine = cv2.resize(coarse, None, None, MESH, MESH)[MESH : MESH + rows, MESH : MESH + width]
            result[top : top + rows] = cv2.remap(image, fine, None, interpolation, None, cv2.BORDER_REPLICATE)
        return result


# -- Find where small tiles of one image lie in another, to a fraction of a pixel.

TILE = 96  # pixels a side, at most
REACH = 16  # pixels: how far from its expected place a tile is looked for
SAMPLE_SIZE = 400  # pixels, as the square root of the area, at which tiles are chosen
# A tile may pass these by chance. It is the agreement of many that refuses a wrong page.
MIN_CORRELATION = 0.2
MAX_RIVAL = 0.7  # the best match elsewhere, over the best. Rulings and JPEG blocks match in many places
PEAK_RADIUS = 4  # pixels
MARK_CONTRAST = 0.06  # of the paper's brightness. Ink that has faded in infrared leaves .02 to .07
MARK_NOISE = 6  # standard deviations
MARKED_SHARE = 0.0005  # of a page: about one word


@dataclass(frozen=True, slots=True, eq=False)
class Matches:
    moving: Floats  # n x 2: the centres of the tiles that were found
    fixed: Floats  # and where they were found
    tried: int  # tiles that fall inside the fixed image


def relief(image: Array) -> Floats:
    """Return fine detail at even strength, so that a faded stroke counts as much as a black one."""
    values = image.astype(np.float32)
    detail = cv2.GaussianBlur(values, (0, 0), 1) - cv2.blur(cv2.blur(values, (7, 7)), (7, 7))
    energy = cv2.blur(detail * detail, (21, 21))
    return detail / np.sqrt(energy + 0.1 * energy.mean() + 1e-3)


def is_blank(image: Array) -> bool:
    """Say whether an image has no marks that could be put in the wrong place."""
    scale = min(1, 3 * SAMPLE_SIZE / math.sqrt(image.size))
    small = cv2.resize(image, None, None, scale, scale, cv2.INTER_AREA).astype(np.float32) + 1
    darkness = 1 - cv2.GaussianBlur(small, (0, 0), 1) / cv2.blur(small, (31, 31))
    noise = DEVIATION_PER_MAD * float(np.median(np.abs(darkness)))
    return noise < MARK_CONTRAST and np.mean(darkness > max(MARK_CONTRAST, MARK_NOISE * noise)) < MARKED_SHARE


def match_tiles(fixed: Array, moving: Array, warp: Warp, across: int) -> Matches:
    """Look for the busiest tile of each cell of a grid near where `warp` puts it."""
    side = min(TILE, max(min(moving.shape) // 4, 24))
    wide = side + 2 * REACH
    centres, found, tried = [], [], 0
    for x, y in _busiest(moving, side, across):
        centre = np.array([[x, y]]) + (side - 1) / 2
        matrix = warp.near(centre[0])
        inner = moved(centre + side / 4 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]), matrix)
        if (inner < 0).any() or (inner >= fixed.shape[::-1]).any():
            continue
        tried += 1
        around = _window(fixed, matrix @ shift(x - REACH, y - REACH), wide)
        scores = cv2.matchTemplate(
            relief(around), relief(moving[y : y + side, x : x + side]), cv2.TM_CCOEFF_NORMED
        )
        if (offset := _peak(scores)) is not None:
            centres.append(centre[0])
            found.append(moved(centre + offset, matrix)[0])
    return Matches(np.reshape(centres, (-1, 2)), np.reshape(found, (-1, 2)), tried)


def _window(image: Array, matrix: Floats, side: int) -> Array:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(image, matrix, (side, side), flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _busiest(image: Array, side: int, across: int) -> list[tuple[int, int]]:
    """Return the top left corners of tiles that overlap by half at most."""
    step = max(1, round(math.sqrt(image.size) / SAMPLE_SIZE))
    sample = image[::step, ::step].astype(np.float32)
    span = max(1, side // step)
    busy = cv2.blur(np.abs(sample - cv2.blur(sample, (5, 5))), (span, span), anchor=(0, 0))
    rows, columns = (_cells(length - side, side // 2, across, step) for length in image.shape)
    corners = []
    for row in rows:
        for column in columns:
            x, y = cv2.minMaxLoc(busy[row, column])[3]
            corners.append(((column.start + x) * step, (row.start + y) * step))
    return corners


def _cells(room: int, gap: int, across: int, step: int) -> list[slice]:
    if room < 0:
        return []
    count = min(across, room // gap + 1)
    pitch = (room + gap) / count
    return [slice(int(at * pitch) // step, int((at + 1) * pitch - gap) // step + 1) for at in range(count)]


def _peak(scores: Floats) -> Floats | None:
    """Return the offset of the one clear best score, if there is one."""
    _, best, _, (x, y) = cv2.minMaxLoc(scores)
    if best < MIN_CORRELATION or not (0 < x < 2 * REACH and 0 < y < 2 * REACH):
        return None
    if cv2.circle(scores.copy(), (x, y), PEAK_RADIUS, 0, cv2.FILLED).max() > MAX_RIVAL * best:
        return None
    before, after = scores[[y, y - 1], [x - 1, x]], scores[[y, y + 1], [x + 1, x]]
    return np.array([x, y]) - REACH + (after - before) / (2 * (2 * best - before - after) + 1e-9)


# -- Rough placings of one small image on another, the cheapest first. Tiles must confirm one.

SEARCH_SIDE = 160  # pixels: the longer side at which every turn and scale is tried
SEARCH_TURNS = (0, -3, 3, -6, 6, -9, 9)  # degrees from each quarter turn
SEARCH_SCALES = tuple(1.05**step for step in range(-5, 6))  # from filling the frame
KEYPOINTS = 3000
RATIO = 0.85  # Lowe's test


def guesses(fixed: Array, moving: Array, as_framed: Floats) -> Iterator[Floats]:
    yield as_framed
    yield from _by_keypoints(fixed, moving)
    yield from _by_search(fixed, moving)


def _by_keypoints(fixed: Array, moving: Array) -> Iterator[Floats]:
    """Any turn, scale and crop, if enough of the writing shows in both."""
    sift = cv2.SIFT_create(KEYPOINTS)
    (here, described), (there, known) = (
        sift.detectAndCompute(np.clip(128 + 40 * relief(image), 0, 255).astype(np.uint8), None)
        for image in (moving, fixed)
    )
    if min(len(here), len(there)) < 4:
        return
    nearest = cv2.BFMatcher().knnMatch(described, known, k=2)
    pairs = [
        (here[a.queryIdx].pt, there[a.trainIdx].pt) for a, b in nearest if a.distance < RATIO * b.distance
    ]
    if len(pairs) < 4:
        return
    source, target = np.array(pairs, np.float32).swapaxes(0, 1).copy()
    matrix, _ = cv2.estimateAffinePartial2D(source, target, ransacReprojThreshold=5, maxIters=20_000)
    if matrix is not None and 1 / 8 < math.hypot(*matrix[0, :2]) < 8:
        yield np.vstack([matrix, [0, 0, 1]])


def _by_search(fixed: Array, moving: Array) -> Iterator[Floats]:
    """Correlate whole images, which adds up traces of ink too faint for any keypoint."""
    (target, down), (source, from_moving) = _thumbnail(fixed), _thumbnail(moving)
    side = cv2.getOptimalDFTSize(3 * SEARCH_SIDE // 2)
    spectrum = cv2.dft(cv2.warpAffine(target, np.eye(2, 3), (side, side)))
    centre, middle = ((np.array(image.shape[::-1]) - 1) / 2 for image in (source, target))
    scored = []
    for quarter, turn, scale in itertools.product(range(0, 360, 90), SEARCH_TURNS, SEARCH_SCALES):
        turned = np.vstack([cv2.getRotationMatrix2D((0, 0), quarter + turn, scale), [0, 0, 1]])
        matrix = shift(*middle) @ turned @ shift(*-centre)
        placed = cv2.warpAffine(source, matrix[:2], (side, side))
        product = cv2.mulSpectrums(spectrum, cv2.dft(placed), 0, conjB=True)
        _, best, _, place = cv2.minMaxLoc(cv2.idft(product, flags=cv2.DFT_REAL_OUTPUT))
        offset = (np.array(place) + side // 2) % side - side // 2
        scored.append((best / (cv2.norm(placed) + 1e-6), shift(*offset) @ matrix))
    for _, matrix in sorted(scored, key=lambda scoring: -scoring[0])[:3]:
        yield np.linalg.inv(down) @ matrix @ from_moving


def _thumbnail(image: Array) -> tuple[Floats, Floats]:
    scale = SEARCH_SIDE / max(image.shape)
    size = max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale))
    return relief(cv2.resize(image, size, interpolation=cv2.INTER_AREA)), scaling(scale)


# -- Fit the simplest transform that the tiles agree on, from coarse to fine.

COARSE_SIZE = 800  # pixels, as the square root of the area: images are halved until they are smaller
ALIGNED = 0.5  # pixels. Resampling blurs a band by about as much, so it is not worth doing for less
AGREEMENT = 1.5  # pixels between a tile and the fit, at the scale at which it was matched
ROUGH_ROUNDS = 2  # the first, which only have to bring more tiles within reach
MIN_TILES = 5
MIN_SHARE = 0.25  # of the tiles tried. A colour chart beside two different leaves matches, but in few
MIN_AGREEING = 0.7  # of the tiles found. Fewer means that the leaf has creased between the photographs
MAX_CREASE = 1 / 1500  # of the image's size: 3 pixels at 18 MP, a small part of a stroke
TILES_FOR_PERSPECTIVE = 12  # three times as many as determine it
TILES_FOR_BEND = 25
WORTHWHILE = 0.6  # of a simpler warp's squared error


@dataclass(frozen=True, slots=True, eq=False)
class Fit:
    """Where a moving image lies on a fixed one."""

    warp: Warp | None  # None if it is already in place
    tiles: int  # that agree
    residual: float  # their root mean square distance from the fit, in the fixed image's pixels


def register(fixed: Array, moving: Array) -> Fit | None:
    """Return where one grey image lies on another, or None unless many parts of it agree on that."""
    same_size = fixed.shape == moving.shape
    if same_size and (fit := _in_place(match_tiles(fixed, moving, Warp(np.eye(3)), across=4))):
        return fit
    targets, sources = _pyramid(fixed), _pyramid(moving)
    up, down = scaling(2 ** (len(targets) - 1)), scaling(0.5 ** (len(sources) - 1))
    as_framed = scaling(math.sqrt(targets[-1].size / sources[-1].size))
    for guess in guesses(targets[-1], sources[-1], as_framed):
        if fit := _refined(targets, sources, Warp(up @ guess @ down)):
            return replace(fit, warp=None) if same_size and _stays(fit, moving) else fit
    return None


def _in_place(matches: Matches) -> Fit | None:
    """Most bands come aligned, and a few tiles at full size show it with no pass over the whole image."""
    distances = np.linalg.norm(matches.fixed - matches.moving, axis=1)
    if len(distances) < max(2, matches.tried / 2) or np.quantile(distances, 0.8) > ALIGNED:
        return None
    near = distances[distances < AGREEMENT]
    if len(near) < len(distances) - 1:
        return None
    return Fit(None, len(near), float(np.sqrt(np.mean(near**2))))


def _stays(fit: Fit, moving: Array) -> bool:
    """Say whether the fit moves all but the edge of the image by less than can be measured."""
    points = np.dstack(np.meshgrid(*[(0.15, 0.5, 0.85)] * 2)).reshape(-1, 2) * moving.shape[::-1]
    distances = np.linalg.norm((fit.warp.forward(points) if fit.warp else points) - points, axis=1)
    return bool(distances.max() <= max(ALIGNED, fit.residual))


def _pyramid(image: Array) -> list[Array]:
    levels = [image]
    while levels[-1].size > COARSE_SIZE**2 and min(levels[-1].shape) > 1:
        levels.append(cv2.resize(levels[-1], None, None, 0.5, 0.5, cv2.INTER_AREA))
    return levels


def _refined(targets: list[Array], sources: list[Array], warp: Warp) -> Fit | None:
    """Match at ever finer scales. A band that is out of focus keeps the last fit that held."""
    best = None
    coarsest = len(sources) - 1
    levels = [coarsest] * ROUGH_ROUNDS + list(range(coarsest, -1, -1))
    for attempt, level in enumerate(levels):
        rough = attempt < ROUGH_ROUNDS
        pixel = max(2**level * warp.scale, 1)  # in the fixed image's pixels
        other = min(round(math.log2(pixel)), len(targets) - 1)
        found = match_tiles(targets[other], sources[level], warp.between(0.5**level, 0.5**other), across=7)
        enough = max(MIN_TILES, MIN_SHARE * found.tried)
        if len(found.moving) < (3 if rough else enough):
            break
        found = Matches(
            moved(found.moving, scaling(2**level)), moved(found.fixed, scaling(2**other)), found.tried
        )
        fit = _simplest(found, AGREEMENT * pixel)
        if fit is None or fit.warp is None:
            break
        warp = fit.warp
        if fit.tiles >= max(enough, MIN_AGREEING * len(found.moving)):
            best = fit
        elif not rough:
            close = best is not None and best.residual <= MAX_CREASE * math.sqrt(targets[0].size)
            return best if close else None
    return best


def _simplest(matches: Matches, tolerance: float) -> Fit | None:
    """Take a freer warp only if it fits much better, since it goes astray where there are no tiles."""
    best, least = None, math.inf
    for warp in _warps(matches, tolerance):
        distances = np.linalg.norm(warp.forward(matches.moving) - matches.fixed, axis=1)
        cost = float(np.sum(np.clip(distances, tolerance / 6, tolerance) ** 2))
        if cost < WORTHWHILE * least and (near := distances[distances < tolerance]).size:
            best, least = Fit(warp, len(near), float(np.sqrt(np.mean(near**2)))), cost
    return best


def _warps(matches: Matches, tolerance: float) -> Iterator[Warp]:
    """Yield a shift, turn and scale; then perspective; then perspective with a bend."""
    source, target = matches.moving.astype(np.float32), matches.fixed.astype(np.float32)
    similar, _ = cv2.estimateAffinePartial2D(source, target, ransacReprojThreshold=tolerance)
    if similar is None or abs(np.linalg.det(similar[:, :2])) < 1e-4:
        return
    yield Warp(np.vstack([similar, [0, 0, 1]]))
    if len(source) < TILES_FOR_PERSPECTIVE:
        return
    perspective, _ = cv2.findHomography(source, target, cv2.RANSAC, tolerance)
    if perspective is None:
        return
    yield Warp(perspective)
    displacements = moved(matches.fixed, np.linalg.inv(perspective)) - matches.moving
    kept = np.ones(len(source), np.bool_)
    for slack in (4, 2, 1, 1):  # drop the tiles that matched wrongly, the worst first
        if kept.sum() < TILES_FOR_BEND:
            return
        bent = Warp(perspective, Bend.through(matches.moving[kept], displacements[kept]))
        kept = np.linalg.norm(bent.forward(matches.moving) - matches.fixed, axis=1) < slack * tolerance
    yield bent


# -- Bring a band onto its capture's grid.

MAX_REMAP_SIDE = 32_766  # pixels: the most that OpenCV resamples


@dataclass(frozen=True, slots=True, eq=False)
class AlignedBand:
    planes: tuple[Plane, ...]
    placement: Placement


def align_band(planes: Sequence[Plane], placed: Sequence[Plane]) -> AlignedBand | None:
    """Lay one band's planes on whichever placed plane is nearest in wavelength, or return None."""
    moving = planes[len(planes) // 2]
    fixed = min(placed, key=lambda plane: abs(plane.wavelength - moving.wavelength))
    if max(*fixed.pixels.shape, *moving.pixels.shape) > MAX_REMAP_SIDE:
        return None
    fit = register(fixed.pixels, moving.pixels)
    if fit is None:
        return None
    if fit.warp is None:
        return AlignedBand(tuple(planes), Placement(tiles=fit.tiles, residual=fit.residual))
    height, width = fixed.pixels.shape
    warped = tuple(_warped(plane, fit.warp, width, height) for plane in planes)
    return AlignedBand(warped, _placement(fit, fit.warp, moving, fixed))


def cannot_be_misplaced(planes: Sequence[Plane], placed: Sequence[Plane]) -> bool:
    """Say whether a band of the grid's size, or else all that is on the grid, is bare of marks."""
    same_size = planes[0].pixels.shape == placed[0].pixels.shape
    return same_size and any(all(is_blank(plane.pixels) for plane in side) for side in (planes, placed))


def _placement(fit: Fit, warp: Warp, moving: Plane, fixed: Plane) -> Placement:
    centre, middle = ((np.array(plane.pixels.shape[::-1]) - 1) / 2 for plane in (moving, fixed))
    here, right = warp.forward(np.array([centre, centre + np.array([1, 0])]))
    (x, y), (across, down) = here - middle, right - here
    turn, scale = math.degrees(math.atan2(down, across)), math.hypot(across, down)
    return Placement(True, float(x), float(y), turn, scale, fit.tiles, fit.residual)


def _warped(plane: Plane, warp: Warp, width: int, height: int) -> Plane:
    """Resample a plane. Whatever a clipped pixel has a part in is clipped too."""
    pixels = plane.pixels
    footprint = tuple((float(x), float(y)) for x, y in warp.forward(_outline(plane)) + 0.5)
    clipped = {0: cv2.inRange(pixels, 0, 0), plane.full_scale: cv2.inRange(pixels, plane.ceiling, 65535)}
    if (scale := warp.scale) < 0.75:  # a finer band is averaged down first, or its noise would alias
        pixels = cv2.resize(pixels, None, None, scale, scale, cv2.INTER_AREA)
        clipped = {
            at: cv2.resize(pixels, None, None, scale, scale, cv2.INTER_AREA) for at, pixels in clipped.items()
        }
        warp = warp.between(scale, 1)
    pixels = warp.resample(pixels, width, height, cv2.INTER_CUBIC)
    np.clip(pixels, 1, plane.ceiling - 1, out=pixels)  # overshoot is not clipping
    for value, where in clipped.items():
        if cv2.countNonZero(where):
            pixels[warp.resample(where, width, height, cv2.INTER_LINEAR) > 0] = value
    return replace(plane, pixels=pixels, footprint=footprint)


def _outline(plane: Plane) -> Floats:
    """Return points round the plane's edge, enough to follow a bend."""
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]) * (np.array(plane.pixels.shape[::-1]) - 1)
    return np.concatenate([np.linspace(a, b, 8, endpoint=False) for a, b in itertools.pairwise(corners)])
