"""Never write over what the user brought."""

from collections.abc import Iterable
from pathlib import Path

from oakgall.records.captures import Capture
from oakgall.sources.envi import header_of
from oakgall.workflows.paths import refuse_to_overwrite


def protect_sources(outputs: Iterable[Path], capture: Capture) -> None:
    """Refuse an output that is one of the capture's own files, under any name."""
    bands = (*capture.bands, *capture.left_out)
    files = [Path(file) for band in bands for file in (band.source, band.white, band.dark) if file]
    headers = list(filter(None, map(header_of, files)))
    for output in outputs:
        refuse_to_overwrite(output, files + headers)
