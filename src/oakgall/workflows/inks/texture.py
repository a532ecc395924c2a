"""Compare inks by texture: the method of Licata, Psarrou and Kokla (ICDAR 2009)."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from oakgall.errors import InputError
from oakgall.inks.samples import InkSample
from oakgall.inks.texture.compare import VERSION, compare_textures
from oakgall.records.captures import Capture, Region
from oakgall.records.inks import InkComparison, InkMethod, Unit
from oakgall.workflows.inks.sampling import SampledCapture, sample_capture
from oakgall.workflows.progress import Progress, counted, silent

MOST_READERS = 4
SEED = 0


def compare_by_texture(
    captures: Sequence[Capture],
    regions: Sequence[Region] | None,
    by: Unit,
    *,
    clusters: int | None = None,
    band: float | None = None,
    progress: Progress = silent,
) -> InkComparison:
    """Read the captures and compare every pair of the regions, or of the captures.

    By capture, the regions are each page's segments; with no regions, segments are found.
    """
    sampled = _sample(captures, regions, progress)
    units = _units(sampled, regions, by)
    result = compare_textures(units, by, np.random.default_rng(SEED), clusters=clusters, wavelength=band)
    return InkComparison(
        InkMethod.TEXTURE,
        VERSION,
        by,
        result.settings,
        captures=tuple(one.picture for one in sampled if one.picture),
        regions=tuple(sample.region for samples in units.values() for sample in samples),
        profiles=result.profiles,
        pairs=result.pairs,
        failures=tuple(failure for one in sampled for failure in one.failures),
    )


def _sample(
    captures: Sequence[Capture], marked: Sequence[Region] | None, progress: Progress
) -> list[SampledCapture]:
    def sample(capture: Capture) -> SampledCapture:
        own = None if marked is None else [region for region in marked if region.capture == capture.name]
        return sample_capture(capture, own)

    # Threads are enough: decoding and filtering release the interpreter's lock.
    with ThreadPoolExecutor(min(MOST_READERS, os.cpu_count() or 1)) as pool:
        return list(counted(pool.map(sample, captures), len(captures), "Reading captures", progress))


def _units(
    sampled: Sequence[SampledCapture], marked: Sequence[Region] | None, by: Unit
) -> dict[str, Sequence[InkSample]]:
    """Return the samples of each thing to compare, in the table's order, less what could not be read."""
    units: dict[str, Sequence[InkSample]]
    if by is Unit.CAPTURE:
        units = {one.picture.name: one.samples for one in sampled if one.picture}
    else:
        named = {sample.region.name: sample for one in sampled for sample in one.samples}
        units = {region.name: [named[region.name]] for region in marked or () if region.name in named}
    if len(units) < 2:
        causes = [failure.cause for one in sampled for failure in one.failures]
        raise InputError("\n".join([*causes, f"That leaves fewer than two {by}s to compare."]))
    if not any(units.values()):
        raise InputError(
            "No writing was found on any page. Mark some in a table, and give it with --regions."
        )
    return units
