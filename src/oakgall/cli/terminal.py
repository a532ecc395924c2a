"""Make arguments and standard streams on Windows what they are elsewhere."""

import glob
import io
import os
import sys
from pathlib import Path


def prepare_streams() -> None:
    """Write UTF-8 to files and pipes, where Windows would use a code page that lacks most names' letters."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # as under pythonw.exe
            setattr(sys, name, Path(os.devnull).open(mode, encoding="utf-8"))  # noqa: SIM115 (open for good)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


def expand_wildcards(arguments: list[str]) -> list[str]:
    """Expand `~`, `*` and `?`, which the shells of Windows leave to the program.

    Typer would expand brackets and `$NAME` too, and so take the folder `Tome 1` for `Tome [1]`.
    """
    return [name for argument in arguments for name in _matches(argument) or [argument]]


def _matches(argument: str) -> list[str]:
    pattern = os.path.expanduser(argument) if argument.startswith(("~/", "~\\")) else argument  # noqa: PTH111
    if "*" not in pattern and "?" not in pattern:
        return [pattern]
    return sorted(glob.glob(pattern.replace("[", "[[]")))  # noqa: PTH207 (the pattern may be absolute)
