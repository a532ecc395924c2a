"""Never write over what the user brought."""

from collections.abc import Iterable
from pathlib import Path

from oakgall.errors import UsageError
from oakgall.records.captures import Capture
from oakgall.sources.envi import header_of


def protect_sources(outputs: Iterable[Path | str | None], captures: Iterable[Capture]) -> None:
    """Refuse an output that is one of the captures' own files, under any name."""
    bands = [band for capture in captures for band in (*capture.bands, *capture.left_out)]
    sources = [Path(file) for band in bands for file in (band.source, band.white, band.dark) if file]
    sources += filter(None, list(map(header_of, sources)))
    for output in (Path(one) for one in outputs if one and Path(one).exists()):
        if any(source.exists() and source.samefile(output) for source in sources):
            raise UsageError(f"{output} is one of the source images. Write to another file.")
