"""The pairwise geometric histogram of a layer's axes (section 6 of the paper; Huet and Hancock, 1999)."""

import numpy as np

from oakgall.ornaments.lettrine.bins import grid_shares
from oakgall.records.arrays import Array, Floats
from oakgall.records.lettrine import Axes

ANGLE_BINS, POSITION_BINS = 8, 4  # 18 x 10 moved the mAP by 0.02 or less, either way
NEIGHBOURS = 12  # axes that each is paired with; 6 did no better
PARALLEL = 1e-6  # the sine of an angle that is rounding error


def cast_votes(axes: Axes, *, by_elongation: bool = True) -> Floats:
    """Return each axis's votes with its nearest neighbours, as axes x angle bins x position bins.

    A pair weighs the geometric mean of its lengths, so that a stroke counts about the same when it
    breaks, times both elongations, as a round component's axis points anywhere.
    """
    from scipy.spatial import KDTree  # here, so that the default search does not wait for SciPy

    count = min(NEIGHBOURS, len(axes) - 1)
    if count < 1:
        return np.zeros((len(axes), ANGLE_BINS, POSITION_BINS))
    nearest = KDTree(axes.centres).query(axes.centres, count + 1)[1][:, 1:]
    angle, position = relate(axes, np.repeat(np.arange(len(axes)), count), nearest.ravel())
    cells = grid_shares(angle / np.pi, position, ANGLE_BINS, POSITION_BINS)
    weight = np.sqrt(axes.lengths) * (axes.elongations if by_elongation else 1)
    pairs = (weight[:, None] * weight[nearest]).astype(np.float32)
    votes = pairs[:, None, :] @ cells.reshape(len(axes), count, -1)
    return votes.reshape(len(axes), ANGLE_BINS, POSITION_BINS)


def relate(axes: Axes, ab: Array, cd: Array) -> tuple[Floats, Floats]:
    """Return the angle, from 0 to pi, and the relative position, from 0 to 1, of these pairs of axes.

    Both axes point away from i, where their lines cross. The position is 1 / (1/2 + D_ib / D_ab), where b
    is the end of ab that is further from i. Parallel axes have 0 for both.
    """
    first, second = axes.directions[ab], axes.directions[cd]
    between = axes.centres[cd] - axes.centres[ab]
    sine = _cross(first, second)
    crossing = np.abs(sine) > PARALLEL
    # How far i lies from each centre, along that axis.
    on_first, on_second = (_cross(between, other) / np.where(crossing, sine, 1) for other in (second, first))
    cosine = (first * second).sum(axis=1) * np.where(on_first * on_second < 0, -1, 1)
    to_far_end = np.abs(on_first) + axes.lengths[ab] / 2
    return crossing * np.arccos(np.clip(cosine, -1, 1)), crossing / (0.5 + to_far_end / axes.lengths[ab])


def _cross(a: Floats, b: Floats) -> Floats:
    return a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]
