"""The paths that library calls accept."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TypeAlias

Location: TypeAlias = str | PathLike[str]

DEFAULT_COLLECTION = Path("oakgall-collection")
DEFAULT_DEMO = Path("oakgall-demo")
DEFAULT_REPORT = Path("oakgall-report.html")


def as_paths(given: Location | Iterable[Location]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | PathLike) else [Path(one) for one in given]
