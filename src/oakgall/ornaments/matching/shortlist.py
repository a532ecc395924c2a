"""Which stored pictures are worth registering against a query, and roughly how each lies on it."""

from dataclasses import dataclass

import faiss
import numpy as np

from oakgall.ornaments.matching.describe import STORED_SIZES, Description
from oakgall.ornaments.matching.projection import learned
from oakgall.ornaments.matching.vote import Candidate, Hits, tally
from oakgall.records.arrays import Array

PROBES = 4  # lists searched for each code
NEIGHBOURS = 12  # stored codes fetched for each code of the query
SYMMETRY_SLACK = 40  # bits of the outline's 512

# A stored code's label holds all that the vote needs, so that a hit costs no second look-up:
# the picture's number, then the spot's size (2 bits) and its x and y (11 bits each).
_POSITION_BITS, _SPOT_BITS = 11, 24
_STEPS_PER_SIZE = 128


@dataclass(frozen=True, slots=True)
class CodeIndex:
    """The codes of many pictures, each known by a number."""

    spots: faiss.IndexBinaryIVF
    outlines: faiss.IndexBinaryIDMap

    @classmethod
    def empty(cls, centres: Array | None = None) -> "CodeIndex":
        centres = learned().centres if centres is None else centres
        bits = learned().spot.axes.shape[1]
        lists = faiss.IndexBinaryFlat(bits)
        lists.add(centres)
        outlines = faiss.IndexBinaryFlat(learned().outline.axes.shape[1])
        return cls(faiss.IndexBinaryIVF(lists, bits, len(centres)), faiss.IndexBinaryIDMap(outlines))

    @classmethod
    def of_one(cls, description: Description) -> "CodeIndex":
        """Return an index of one picture, number 0. It has one list, so its search is exact."""
        index = cls.empty(learned().centres[:1])
        index.add(0, description)
        return index

    def add(self, number: int, description: Description) -> None:
        kept = description.spots.sizes >= min(STORED_SIZES)
        self.spots.add_with_ids(description.codes[0, kept], _labels(number, description)[kept])
        self.outlines.add_with_ids(description.outline[:1], np.array([number]))

    def shortlist(self, query: Description, count: int) -> list[Candidate]:
        """Return up to `count` pictures by their spots and as many by their outlines, likeliest first."""
        by_spots = tally(query.spots, self._hits(query), count)
        merged = {candidate.number: candidate for candidate in by_spots}
        places = {candidate.number: float(place) for place, candidate in enumerate(by_spots)}
        for place, (number, orientations) in enumerate(self._like_outlines(query, count).items()):
            known = merged.get(number, Candidate(number))
            merged[number] = Candidate(number, known.poses, tuple(orientations))
            places[number] = min(places.get(number, count), place + 0.5)
        return sorted(merged.values(), key=lambda candidate: places[candidate.number])

    def _hits(self, query: Description) -> Hits:
        self.spots.nprobe = PROBES
        distances, labels = self.spots.search(query.codes.reshape(-1, query.codes.shape[2]), NEIGHBOURS)
        code, place = np.nonzero(labels >= 0)
        labels = labels[code, place]
        orientation, spot = np.divmod(code, max(1, query.codes.shape[1]))
        steps = np.column_stack([labels >> _POSITION_BITS, labels]) & (2**_POSITION_BITS - 1)
        return Hits(
            spot=spot,
            orientation=orientation,
            number=labels >> _SPOT_BITS,
            position=(steps - 2 ** (_POSITION_BITS - 1)) / _STEPS_PER_SIZE,
            size=np.array(STORED_SIZES)[(labels >> 2 * _POSITION_BITS) & 3],
            distance=distances[code, place],
        )

    def _like_outlines(self, query: Description, count: int) -> dict[int, list[int]]:
        """Return the pictures with the nearest outlines, each with the orientations that fit it."""
        distances, numbers = self.outlines.search(query.outline, count)
        found: dict[int, list[int]] = {}
        nearest: dict[int, int] = {}
        for flat in np.argsort(distances, axis=None, kind="stable"):
            orientation, place = divmod(int(flat), count)
            number, distance = int(numbers[orientation, place]), int(distances[orientation, place])
            wanted = number >= 0 and (number in found or len(found) < count)
            # A symmetrical design fits in several orientations, and only its cuts tell which is right.
            if wanted and distance <= nearest.setdefault(number, distance) + SYMMETRY_SLACK:
                found.setdefault(number, []).append(orientation)
        return found


def _labels(number: int, description: Description) -> Array:
    middle = 2 ** (_POSITION_BITS - 1)
    steps = np.rint(description.spots.positions * _STEPS_PER_SIZE).astype(np.int64)
    x, y = (np.clip(steps, -middle, middle - 1) + middle).T
    level = np.argmax(description.spots.sizes[:, None] == STORED_SIZES, axis=1)
    return number << _SPOT_BITS | level << 2 * _POSITION_BITS | x << _POSITION_BITS | y
