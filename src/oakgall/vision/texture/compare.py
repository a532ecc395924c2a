"""What the texture method worked with, and what it measured on the way to its similarities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from oakgall.errors import UsageError
from oakgall.geometry import Box, Region
from oakgall.vision.arrays import Floats, Mask
from oakgall.vision.ink_verdicts import InkPair, InkVerdict, Unit
from oakgall.vision.light import Light
from oakgall.vision.texture.features import (
    FEATURE_NAMES,
    choose_side,
    inked_windows,
    measure_windows,
    shared_colours,
    standardise,
    weigh_colour,
)
from oakgall.vision.texture.mixture import fit_mixture, label_shares, segment_label, similarity
from oakgall.vision.texture.samples import InkSample, choose_band, visible_and_infrared

if TYPE_CHECKING:
    from oakgall.vision.arrays import Array


TEXTURE_VERSION = 2

NO_VERDICT = "Texture follows the pen and the hand as well as the ink, so its similarity is not a verdict."
ONE_CLUSTER = "All the windows fall in one cluster, so every similarity is 1 and says nothing about the ink."


@dataclass(frozen=True, slots=True)
class TextureSettings:
    """Similarities mean something only beside these."""

    band: Light
    window: int  # the side, in pixels
    levels: int  # of grey
    clusters: int  # K; 0 if there was no writing to measure
    clusters_fixed: bool = False  # by the user, and not by description length
    colour: bool = False  # whether the ink's visible colour was added to the features

    def __str__(self) -> str:
        band = f"{self.band} with colour" if self.colour else self.band
        return f"band {band}, window {self.window} px, {self.levels} grey levels, K = {self.clusters}"


@dataclass(frozen=True, slots=True)
class InkProfile:
    """How the writing of one region or capture divides among the clusters."""

    name: str
    windows: int  # how many were measured
    shares: tuple[float, ...]  # one for each cluster, summing to 1; empty if nothing could be measured
    cause: str = ""  # why nothing could be measured


@dataclass(frozen=True, slots=True, eq=False)
class Segment:
    """A region's windows. Each array has a row for each of them."""

    region: Region
    owner: str  # the region or capture that it counts for
    windows: tuple[Box, ...]  # in the capture's pixels
    features: Mapping[Light, "Floats"]  # before scaling
    posteriors: "Floats"  # a column for each cluster
    label: int  # the cluster with the most votes

    @property
    def window_labels(self) -> "Array":
        return self.posteriors.argmax(axis=1)

    @property
    def votes(self) -> "Floats":
        """Each cluster's sum of posteriors."""
        return self.posteriors.sum(axis=0)


@dataclass(frozen=True, slots=True)
class TextureEvidence:
    """What the paper's figures are drawn from."""

    settings: TextureSettings
    feature_names: tuple[str, ...]
    bands: tuple[Light, ...]  # in which features were measured, visible first. Only one was clustered
    segments: tuple[Segment, ...]  # those that have windows


@dataclass(frozen=True, slots=True)
class TextureResult:
    evidence: TextureEvidence
    profiles: tuple[InkProfile, ...]
    pairs: tuple[InkPair, ...]


def compare_textures(
    units: Mapping[str, Sequence[InkSample]],
    by: Unit,
    rng: np.random.Generator,
    *,
    clusters: int | None = None,
    wavelength: float | None = None,
    colour: bool = False,
    both_lights: bool = False,
) -> TextureResult:
    """Compare every pair of `units`: pages with their segments, or regions with one sample each.

    With `both_lights`, the evidence has the features in a visible and in an infrared band, where both exist.
    """
    # In order of place, so that neither the names nor the order of a table's rows can sway the mixture.
    samples = sorted((sample for unit in units.values() for sample in unit), key=_place)
    band = choose_band(list(units.values()), wavelength)
    bands = visible_and_infrared(list(units.values()), band) if both_lights else (band,)
    colours = shared_colours(samples) if colour else []
    shown = [sample for sample in samples if sample.shows(band)]
    side, windows = _lay_windows(shown, by, band)
    features = {light: measure_windows(shown, windows, light, side, colours) for light in bands}
    posteriors = _cluster(features[band], clusters, rng)
    count = posteriors[0].shape[1] if posteriors else 0
    settings = TextureSettings(band, side, side, count, clusters_fixed=clusters is not None, colour=colour)

    segments: dict[str, list[Segment]] = {name: [] for name in units}
    for at, sample in enumerate(shown):
        if windows[at]:
            own = {light: features[light][at] for light in bands}
            segments[_owner(sample, by)].append(_segment(sample, by, windows[at], own, posteriors[at]))
    profiles = tuple(_profile(name, units[name], segments[name], by, settings) for name in units)
    names = (*FEATURE_NAMES, *(f"density_share_{name.replace(' ', '')}" for name in colours))
    evidence = TextureEvidence(
        settings, names, bands, tuple(segment for own in segments.values() for segment in own)
    )
    return TextureResult(evidence, profiles, tuple(_pair(*two) for two in combinations(profiles, 2)))


def _place(sample: InkSample) -> tuple[str, int, int, int, int]:
    box = sample.region.box
    return sample.region.capture, box.y, box.x, box.height, box.width


def _owner(sample: InkSample, by: Unit) -> str:
    return sample.region.capture if by is Unit.CAPTURE else sample.region.name


def _lay_windows(samples: Sequence[InkSample], by: Unit, band: Light) -> tuple[int, list[list[Box]]]:
    """Return the one side that all windows have, and each sample's windows."""
    masks = [sample.measurable(band) for sample in samples]
    owned: dict[str, list[Mask]] = {}
    for sample, mask in zip(samples, masks, strict=True):
        owned.setdefault(_owner(sample, by), []).append(mask)
    side = choose_side(list(owned.values()))
    return side, [inked_windows(mask, side) for mask in masks]


def _segment(
    sample: InkSample, by: Unit, windows: Sequence[Box], features: Mapping[Light, Floats], posteriors: Floats
) -> Segment:
    corner = sample.region.box
    placed = tuple(replace(box, x=corner.x + box.x, y=corner.y + box.y) for box in windows)
    return Segment(sample.region, _owner(sample, by), placed, features, posteriors, segment_label(posteriors))


def _cluster(features: Sequence[Floats], clusters: int | None, rng: np.random.Generator) -> list[Floats]:
    """Fit one mixture to every sample's windows, and return each sample's posteriors."""
    if not any(map(len, features)):
        return [np.empty((0, 0)) for _ in features]
    windows = np.concatenate(features)
    if clusters is not None and clusters > len(windows):
        raise UsageError(f"{len(windows)} windows cannot fill {clusters} clusters. Ask for fewer.")
    points = standardise(weigh_colour(windows))
    posteriors, _ = fit_mixture(points, rng, clusters).explain(points)
    return np.split(posteriors, np.cumsum([len(rows) for rows in features])[:-1])


def _profile(
    name: str, samples: Sequence[InkSample], segments: Sequence[Segment], by: Unit, settings: TextureSettings
) -> InkProfile:
    if not segments:
        return InkProfile(name, 0, (), _why_unmeasured(name, samples, settings.band))
    # Between regions each window stands for a segment: with one label a region, all would score 0 or 1.
    labels = (
        [segment.label for segment in segments] if by is Unit.CAPTURE else segments[0].window_labels.tolist()
    )
    windows = sum(len(segment.windows) for segment in segments)
    return InkProfile(name, windows, label_shares(labels, settings.clusters))


def _why_unmeasured(name: str, samples: Sequence[InkSample], band: Light) -> str:
    if not any(sample.has_writing for sample in samples):
        return f"No dark writing was found in {name}."
    if all(sample.visibility[band].clipped for sample in samples if sample.has_writing):
        return f"Most of the writing of {name} is clipped in the {band} band, or lies outside it."
    if not any(sample.shows(band) for sample in samples):
        return f"The writing of {name} does not show in the {band} band: it fades, or is out of register."
    return f"There is too little writing in {name} to fill a window."


def _pair(a: InkProfile, b: InkProfile) -> InkPair:
    if a.cause or b.cause:
        return InkPair(a.name, b.name, None, InkVerdict.INCONCLUSIVE, f"{a.cause} {b.cause}".strip())
    reason = ONE_CLUSTER if len(a.shares) == 1 else NO_VERDICT
    return InkPair(a.name, b.name, similarity(a.shares, b.shares), InkVerdict.INCONCLUSIVE, reason)
