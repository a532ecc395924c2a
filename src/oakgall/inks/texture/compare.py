"""Run the texture method's steps on sampled inks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from oakgall.errors import UsageError
from oakgall.inks.samples import InkSample
from oakgall.inks.texture.band import choose_band
from oakgall.inks.texture.features import FEATURE_NAMES, describe_window, standardise
from oakgall.inks.texture.mixture import fit_mixture
from oakgall.inks.texture.voting import label_shares, segment_label, similarity
from oakgall.inks.texture.windows import choose_side, inked_windows, quantise
from oakgall.records.arrays import Floats, Grey, Mask
from oakgall.records.captures import Light
from oakgall.records.inks import InkPair, InkProfile, InkVerdict, TextureSettings, Unit

VERSION = 1

NO_VERDICT = "Texture follows the pen and the hand as well as the ink, so its similarity is not a verdict."
ONE_CLUSTER = "All the windows fall in one cluster, so every similarity is 1 and says nothing about the ink."


@dataclass(frozen=True, slots=True)
class TextureResult:
    settings: TextureSettings
    profiles: tuple[InkProfile, ...]
    pairs: tuple[InkPair, ...]


def compare_textures(
    units: Mapping[str, Sequence[InkSample]],
    by: Unit,
    rng: np.random.Generator,
    *,
    clusters: int | None = None,
    wavelength: float | None = None,
) -> TextureResult:
    """Compare every pair of `units`: pages with their segments, or regions with one sample each."""
    # In order of place, so that neither the names nor the order of a table's rows can sway the mixture.
    samples = sorted((sample for unit in units.values() for sample in unit), key=_place)
    band = choose_band(list(units.values()), wavelength)
    shown = [sample for sample in samples if sample.has_writing and sample.visibility[band].shows]
    masks: dict[str, list[Mask]] = {}
    for sample in shown:
        masks.setdefault(_owner(sample, by), []).append(sample.ink)
    side = choose_side(list(masks.values()))
    levels = quantise([sample.greys[band] for sample in shown], side)
    features = [_describe(sample.ink, greys, side) for sample, greys in zip(shown, levels, strict=True)]
    posteriors = _cluster(features, clusters, rng)
    count = posteriors[0].shape[1] if posteriors else 0
    settings = TextureSettings(band, side, levels=side, clusters=count, clusters_fixed=clusters is not None)

    segments: dict[str, list[Floats]] = {name: [] for name in units}
    for sample, windows in zip(shown, posteriors, strict=True):
        if len(windows):
            # Between regions each window is a segment: with one label a region, all would score 0 or 1.
            segments[_owner(sample, by)].extend([windows] if by is Unit.CAPTURE else windows[:, None])
    profiles = tuple(_profile(name, units[name], segments[name], settings) for name in units)
    return TextureResult(settings, profiles, tuple(_pair(*two) for two in combinations(profiles, 2)))


def _place(sample: InkSample) -> tuple[str, int, int, int, int]:
    box = sample.region.box
    return sample.region.capture, box.y, box.x, box.height, box.width


def _owner(sample: InkSample, by: Unit) -> str:
    return sample.region.capture if by is Unit.CAPTURE else sample.region.name


def _describe(ink: Mask, greys: Grey, side: int) -> Floats:
    """Return a row of features for each window of one sample."""
    image = np.zeros(ink.shape, np.uint8)
    image[ink] = greys
    rows = [describe_window(image[box.slices], ink[box.slices], side) for box in inked_windows(ink, side)]
    return np.reshape(rows, (-1, len(FEATURE_NAMES)))


def _cluster(features: Sequence[Floats], clusters: int | None, rng: np.random.Generator) -> list[Floats]:
    """Fit one mixture to every sample's windows, and return each sample's posteriors."""
    if not any(map(len, features)):
        return [np.empty((0, 0)) for _ in features]
    windows = np.concatenate(features)
    if clusters is not None and clusters > len(windows):
        raise UsageError(f"{len(windows)} windows cannot fill {clusters} clusters. Ask for fewer.")
    points = standardise(windows)
    posteriors, _ = fit_mixture(points, rng, clusters).explain(points)
    return np.split(posteriors, np.cumsum([len(rows) for rows in features])[:-1])


def _profile(
    name: str, samples: Sequence[InkSample], segments: Sequence[Floats], settings: TextureSettings
) -> InkProfile:
    if not segments:
        return InkProfile(name, 0, (), _why_unmeasured(name, samples, settings.band))
    shares = label_shares([segment_label(windows) for windows in segments], settings.clusters)
    return InkProfile(name, sum(map(len, segments)), shares)


def _why_unmeasured(name: str, samples: Sequence[InkSample], band: Light) -> str:
    if not any(sample.has_writing for sample in samples):
        return f"No dark writing was found in {name}."
    if not any(sample.visibility[band].shows for sample in samples):
        return f"The writing of {name} does not show in the {band} band: it fades, or is out of register."
    return f"There is too little writing in {name} to fill a window."


def _pair(a: InkProfile, b: InkProfile) -> InkPair:
    if a.cause or b.cause:
        return InkPair(a.name, b.name, None, InkVerdict.INCONCLUSIVE, f"{a.cause} {b.cause}".strip())
    reason = ONE_CLUSTER if len(a.shares) == 1 else NO_VERDICT
    return InkPair(a.name, b.name, similarity(a.shares, b.shares), InkVerdict.INCONCLUSIVE, reason)
