"""Compare inks by texture: the method of Licata, Psarrou and Kokla (ICDAR 2009)."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from oakgall.errors import InputError, UsageError
from oakgall.inks.evaluation import evaluate_comparison, known_inks
from oakgall.inks.texture.compare import VERSION, compare_textures
from oakgall.inks.texture.samples import InkSample
from oakgall.records.captures import Capture, Region
from oakgall.records.inks import InkComparison, InkMethod, Unit
from oakgall.records.texture import TextureEvidence
from oakgall.workflows.inks.methods.sampling import Sampled, sample_captures
from oakgall.workflows.progress import Progress, silent

SEED = 0


def compare_by_texture(
    captures: Sequence[Capture],
    regions: Sequence[Region] | None,
    by: Unit,
    *,
    clusters: int | None = None,
    band: float | None = None,
    colour: bool = False,
    figures: Path | str | None = None,
    progress: Progress = silent,
) -> InkComparison:
    """Read the captures and compare every pair of the regions, or of the captures.

    By capture, the regions are each page's segments; with no regions, segments are found. `figures` names
    a folder for the paper's figures and tables.
    """
    folder = None if figures is None else _make_folder(Path(figures))
    sampled = sample_captures(captures, regions, progress)
    return compare_sampled(
        sampled, by, clusters=clusters, band=band, colour=colour, folder=folder, progress=progress
    )


def compare_sampled(
    sampled: Sampled,
    by: Unit,
    *,
    clusters: int | None = None,
    band: float | None = None,
    colour: bool = False,
    folder: Path | None = None,
    progress: Progress = silent,
) -> InkComparison:
    """Compare what has been read already. Reading takes longest, and serves for any settings."""
    result = compare_textures(
        _units(sampled, by),
        by,
        np.random.default_rng(SEED),
        clusters=clusters,
        wavelength=band,
        colour=colour,
        both_lights=folder is not None,
    )
    comparison = InkComparison(
        InkMethod.TEXTURE,
        VERSION,
        by,
        result.evidence.settings,
        captures=sampled.captures,
        regions=tuple(sample.region for sample in sampled.samples),
        profiles=result.profiles,
        pairs=result.pairs,
        failures=sampled.failures,
    )
    if folder is not None:
        progress("Drawing figures", 0, 1)
        _write_figures(folder, comparison, result.evidence)
        progress("Drawing figures", 1, 1)
    return comparison


def _make_folder(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(
            f"{folder} cannot be a folder for the figures: {error.strerror}. Name another."
        ) from error
    return folder


def _units(sampled: Sampled, by: Unit) -> dict[str, list[InkSample]]:
    """Return the samples of each thing to compare, in the table's order, less what could not be read."""
    units: dict[str, list[InkSample]] = {one.name: [] for one in sampled.captures if by is Unit.CAPTURE}
    for sample in sampled.samples:
        owner = sample.region.capture if by is Unit.CAPTURE else sample.region.name
        units.setdefault(owner, []).append(sample)
    if len(units) < 2:
        causes = [failure.cause for failure in sampled.failures]
        raise InputError("\n".join([*causes, f"That leaves fewer than two {by}s to compare."]))
    if not sampled.samples:
        raise InputError("No writing was found on any page. Mark some regions of it.")
    return units


def _write_figures(folder: Path, comparison: InkComparison, evidence: TextureEvidence) -> None:
    from oakgall.reports.figures.texture.folder import write_outputs

    has_inks = len(set(known_inks(comparison.regions, comparison.by).values())) > 1
    write_outputs(folder, comparison, evidence, evaluate_comparison(comparison) if has_inks else None)
