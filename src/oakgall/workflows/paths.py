"""The paths that library calls accept, and those that they refuse."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from oakgall.errors import UsageError

Location: TypeAlias = str | PathLike[str]

DEFAULT_COLLECTION = Path("oakgall-collection")
DEFAULT_DEMO = Path("oakgall-demo")
DEFAULT_EXPORT = Path("oakgall-export")
DEFAULT_REPORT = Path("oakgall-report.html")


def as_paths(given: Location | Iterable[Location]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | PathLike) else [Path(one) for one in given]


def refuse_to_overwrite(output: Location, inputs: Iterable[Location]) -> None:
    """Raise an error if writing the output would destroy one of the inputs, under whatever name."""
    if Path(output).exists() and any(Path(one).exists() and Path(one).samefile(output) for one in inputs):
        raise UsageError(f"{output} is one of the files being read. Give the result another name.")
