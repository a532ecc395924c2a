"""Give each tile to the group that it and its neighbours fit, or to none."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from oakgall.inks.survey.field import Field
from oakgall.records.arrays import Array, Floats

NONE = -1
# In deviations of a group's tiles, beyond the distance of its median tile.
OWN_REACH, LOCAL_REACH = 2.5, 1.2
CLEAR_LEAD = 1.0  # by which the neighbourhood is nearer its group than any other
LEAST_AGREEING = 0.4  # share of a tile's neighbours that must have its group
PRIOR_TILES = 10  # a small group's spread leans on that of all neighbouring tiles, as if on so many more


@dataclass(frozen=True, slots=True, eq=False)
class Spread:
    """Where the tiles of one group lie in the field, and how widely."""

    centre: Floats
    whitening: Floats

    @classmethod
    def of(cls, points: Floats) -> "Spread":
        centre = np.median(points, axis=0)
        lengths = np.linalg.norm(points - centre, axis=1)
        errors = (points - centre)[lengths <= 2.5 * np.median(lengths)]
        scatter = (errors.T @ errors + PRIOR_TILES * np.eye(len(centre))) / (len(errors) + PRIOR_TILES)
        variances, axes = np.linalg.eigh(scatter)
        return cls(centre, axes / np.sqrt(np.maximum(variances, 0.25)))

    def distance(self, points: Floats) -> Floats:
        return np.asarray(np.linalg.norm((points - self.centre) @ self.whitening, axis=1))


def assign(field: Field, groups: Sequence[Array]) -> Array:
    """Return the index of each tile's group, or NONE, given the rows that founded each group."""
    spreads = [Spread.of(field.own[rows]) for rows in groups]
    own = np.column_stack([spread.distance(field.own) for spread in spreads])
    local = np.column_stack([spread.distance(field.local) for spread in spreads])
    usual = np.array([np.median(own[rows, at]) for at, rows in enumerate(groups)])

    # Who is nearest is settled in the field's own units, or a motley group would draw in its neighbours.
    centres = np.array([spread.centre for spread in spreads])
    to_own, to_local = (np.linalg.norm(one[:, None] - centres, axis=2) for one in (field.own, field.local))
    rows, best = np.arange(len(own)), np.argmin(to_local, axis=1)
    fits = (own[rows, best] < usual[best] + OWN_REACH) & (local[rows, best] < usual[best] + LOCAL_REACH)
    fits &= to_own[rows, best] < to_own.min(axis=1) + CLEAR_LEAD
    if len(groups) > 1:
        fits &= np.partition(to_local, 1, axis=1)[:, 1] > to_local[rows, best] + CLEAR_LEAD
    labels = np.where(fits, best, NONE)

    present = field.neighbours >= 0
    agreeing = present & field.sound[field.neighbours] & (labels[field.neighbours] == labels[:, None])
    return np.where(agreeing.sum(axis=1) >= LEAST_AGREEING * present.sum(axis=1), labels, NONE)
