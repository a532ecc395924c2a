"""Compare the inks of regions, or of whole pages."""

from pathlib import Path

from oakgall.collection import database
from oakgall.collection.inks import keep_comparison
from oakgall.errors import InputError, UsageError
from oakgall.records.inks import InkComparison, InkMethod, Unit
from oakgall.sources.captures import read_captures
from oakgall.sources.regions import read_regions
from oakgall.workflows.inks.texture import compare_by_texture
from oakgall.workflows.progress import Progress, silent

MOST_COMPARED = 1000  # regions or captures: half a million pairs
MOST_CLUSTERS = 100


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

    comparison = compare_by_texture(captures, marked, by, clusters=clusters, band=band, progress=progress)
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
