"""Compare the inks of regions, or of whole pages."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from oakgall.collection import database
from oakgall.collection.inks import keep_comparison
from oakgall.errors import InputError, UsageError
from oakgall.inks.samples import InkSample
from oakgall.inks.texture.compare import VERSION, compare_textures
from oakgall.records.captures import Capture, Region
from oakgall.records.inks import InkComparison, InkMethod, Unit
from oakgall.sources.captures import read_captures
from oakgall.sources.regions import read_regions
from oakgall.workflows.inks.sampling import SampledCapture, sample_capture
from oakgall.workflows.progress import Progress, counted, silent

MOST_COMPARED = 1000  # regions or captures: half a million pairs
MOST_CLUSTERS = 100
MOST_READERS = 4  # each holds one full-size band: 600 MB for 100 MP of 16-bit colour
SEED = 0


def compare_inks(
    bands: Path | str,
    regions: Path | str | None = None,
    *,
    method: InkMethod | str = InkMethod.AUTO,
    by: Unit | str = Unit.REGION,
    clusters: int | None = None,
    band: float | None = None,
    collection: Path | None = None,
    progress: Progress = silent,
) -> InkComparison:
    """Compare every pair of the regions, or of the captures, that the two tables list.

    By capture, the regions are each page's segments; with no regions, segments are found. `clusters`
    fixes K, and `band` the wavelength in nm. If `collection` exists, the comparison is kept in it.
    """
    _check_options(method, by, clusters, regions is not None)
    by = Unit(by)
    captures = read_captures(Path(bands))
    marked = None
    if regions is not None:
        marked = read_regions(Path(regions), [capture.name for capture in captures])
        captures = [capture for capture in captures if any(capture.name == one.capture for one in marked)]
    count = len(marked or ()) if by is Unit.REGION else len(captures)
    if not 2 <= count <= MOST_COMPARED:
        raise InputError(
            f"A comparison takes 2 to {MOST_COMPARED} {by}s, and {regions or bands} has {count}."
        )

    sampled = _sample(captures, marked, progress)
    units = _units(sampled, marked, by)
    result = compare_textures(units, by, np.random.default_rng(SEED), clusters=clusters, wavelength=band)
    comparison = InkComparison(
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
    if collection is not None and database.exists(collection):
        with database.connect(collection) as connection, database.transaction(connection):
            keep_comparison(connection, comparison)
    return comparison


def _check_options(method: str, by: str, clusters: int | None, has_regions: bool) -> None:
    for name, value, choices in (("method", method, list(InkMethod)), ("by", by, list(Unit))):
        if value not in choices:
            raise UsageError(f"'{value}' is no choice for {name}. Use {' or '.join(choices)}.")
    if by == Unit.REGION and not has_regions:
        raise UsageError("Give a table of regions with --regions, or compare whole pages with --by capture.")
    if clusters is not None and not 1 <= clusters <= MOST_CLUSTERS:
        raise UsageError(f"The number of clusters must be from 1 to {MOST_CLUSTERS}, not {clusters}.")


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
