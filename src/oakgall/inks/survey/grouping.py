"""Keep the clusters of a leaf that the spectrum method tells apart, and look for small additions."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from oakgall.inks.spectrum.sample import Sample
from oakgall.inks.spectrum.verdict import DIFFERENT_FROM, judge
from oakgall.inks.survey.assignment import Spread
from oakgall.inks.survey.candidates import LEAST_TILES, candidates
from oakgall.inks.survey.field import Field
from oakgall.inks.survey.impostors import is_overwritten, shades_into
from oakgall.records.arrays import Array
from oakgall.records.inks import InkPair, InkVerdict

# A survey picks the oddest of hundreds of places, where a verdict judges one. So the interval must clear the
# verdict's bound by SEARCH_MARGIN / sqrt(tiles) of itself: the fewer the tiles, the more places there were.
# Rubbed words of one ink reached 2.8 deviations on BnF fr. 844, and whole corrections in BIS 193 had 2.9.
SEARCH_MARGIN = 4.0
MOST_TILES = 1000  # of a group are judged and kept, in whole words; more would change no verdict
MOST_ADDITIONS = 16  # patches that are tried on one leaf, the largest first
STRAY_FROM = 2.0  # deviations of a group's tiles


@dataclass(frozen=True, slots=True, eq=False)
class Cluster:
    rows: Array  # of the field
    sample: Sample
    extent: int  # the tiles of its largest patch: odd words picked from all over a page do not add up


def find_groups(field: Field, capture: str) -> list[Cluster]:
    """Return the groups of one leaf, the largest first. Each two are clearly different."""
    proposed = candidates(field)
    pure = [rows for rows in proposed if not is_overwritten(field, rows, proposed)]
    groups = _settled([_cluster(field, rows, capture) for rows in pure], field)
    if groups and (additions := _additions(field, groups)):
        taken = np.concatenate([patch.rows for patch in additions])
        remains = (np.setdiff1d(group.rows, taken) for group in groups)
        left = [_cluster(field, rows, capture) for rows in remains if len(rows) >= LEAST_TILES]
        groups = _settled(left + additions, field)
    kept = groups[:1]
    for group in groups[1:]:
        if not any(shades_into(field, group.rows, larger.rows) for larger in kept):
            kept.append(group)
    return kept


def _additions(field: Field, groups: list[Cluster]) -> list[Cluster]:
    """Return the patches that fit no group. A few words make no peak beside a page of text."""
    strays = field.sound.copy()
    for group in groups:
        strays &= Spread.of(field.own[group.rows]).distance(field.local) > STRAY_FROM
    patches = (_cluster(field, rows, groups[0].sample.capture) for rows in _largest_patches(field, strays))
    return [
        patch
        for patch in patches
        if not is_overwritten(field, patch.rows, [group.rows for group in groups])
        and all(_clear(patch, group, judge(patch.sample, group.sample)) for group in groups)
    ]


def clearly_different(pair: InkPair, tiles: int) -> bool:
    """Say whether a difference stands although it was searched for. `tiles` is the smaller side's count."""
    bound = DIFFERENT_FROM * (1 + SEARCH_MARGIN / math.sqrt(tiles))
    return pair.verdict is InkVerdict.DIFFERENT and pair.low is not None and pair.low > bound


def _clear(a: Cluster, b: Cluster, pair: InkPair) -> bool:
    return clearly_different(pair, min(a.extent, b.extent))


def sample_of(field: Field, rows: Array, capture: str) -> Sample:
    words = field.tiles.words[rows]
    kept = np.random.default_rng(0).random(words.max() + 1)[words] < MOST_TILES / len(rows)
    return Sample(capture, capture, field.tiles.take(rows[kept]))


def _cluster(field: Field, rows: Array, capture: str) -> Cluster:
    extent = int(np.bincount(field.patches(field.chosen(rows))[rows]).max())
    return Cluster(rows, sample_of(field, rows, capture), extent)


def _largest_patches(field: Field, strays: Array) -> list[Array]:
    patches = field.patches(strays)
    sizes = np.bincount(patches[strays])
    largest = np.argsort(-sizes, kind="stable")[:MOST_ADDITIONS]
    return [np.flatnonzero(patches == patch) for patch in largest if sizes[patch] >= LEAST_TILES]


def _settled(clusters: list[Cluster], field: Field) -> list[Cluster]:
    """Take the nearest two that are not clearly different. Join them if alike; if in doubt, give one up."""
    clusters = [one for one in clusters if not one.sample.lack]
    pairs: dict[tuple[Cluster, Cluster], InkPair] = {}
    while True:
        pairs = {
            (a, b): pairs.get((a, b)) or judge(a.sample, b.sample)
            for a, b in itertools.combinations(clusters, 2)
        }
        unclear = {both: pair.difference or 0 for both, pair in pairs.items() if not _clear(*both, pair)}
        if not unclear:
            return sorted(clusters, key=lambda one: -len(one.rows))
        a, b = min(unclear, key=unclear.__getitem__)
        if unclear[a, b] < DIFFERENT_FROM:
            joined = _cluster(field, np.concatenate([a.rows, b.rows]), a.sample.capture)
            clusters = [*(one for one in clusters if one not in (a, b)), joined]
        else:
            clusters.remove(min(a, b, key=lambda one: _worth(one, clusters, unclear)))


def _worth(one: Cluster, clusters: list[Cluster], unclear: dict[tuple[Cluster, Cluster], float]) -> float:
    """Weigh what can be kept along with a cluster. One ink written over another resembles both, and loses."""
    beside = (other for other in clusters if (one, other) not in unclear and (other, one) not in unclear)
    return sum(math.sqrt(len(other.rows)) for other in beside)
