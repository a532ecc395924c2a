"""Make a launcher that opens a collection's workbench with a double click."""

import re
import shlex
import sys
from pathlib import Path

import platformdirs

from oakgall.errors import UsageError
from oakgall.paths import DEFAULT_COLLECTION, Location


def shortcut(folder: Location | None = None, *, collection: Location = DEFAULT_COLLECTION) -> Path:
    """Write the launcher in a folder, by default the desktop, and return its path."""
    target = Path(collection).absolute()
    # IDLE runs under pythonw.exe, which would leave the workbench no window to be stopped by.
    python = re.sub(r"(?i)pythonw\.exe$", "python.exe", sys.executable)
    ending, text = launcher([python, "-m", "oakgall", "serve", "-c", str(target)], sys.platform)
    place = Path(folder) if folder else platformdirs.user_desktop_path()
    if not place.is_dir():
        raise UsageError(f"There is no folder {place}. Name one to put the launcher in.")
    path = place / f"{target.name if 'oakgall' in target.name else f'oakgall {target.name}'}{ending}"
    if path.exists() and path.read_bytes() != text.encode():
        raise UsageError(
            f"{path} is already there and opens something else. Remove it, or name another folder."
        )
    path.write_bytes(text.encode())
    path.chmod(0o700)
    return path


def launcher(command: list[str], platform: str) -> tuple[str, str]:
    """Return the ending and text of a file that runs a command in a window, whose closing stops it."""
    if not all(word.isprintable() for word in command):
        raise UsageError("A launcher cannot name a folder with a line break or the like in it. Rename it.")
    if platform == "win32":
        line = " ".join('"{}"'.format(word.replace("%", "%%")) for word in command)
        return ".cmd", f"@echo off\r\nchcp 65001 >nul\r\n{line}\r\nif errorlevel 1 pause\r\n"
    if platform == "darwin":
        return ".command", f"#!/bin/sh\nexec {shlex.join(command)}\n"
    # The Desktop Entry specification unescapes twice: once as a string, and once as a quoted argument.
    quoted = (
        re.sub(r'(["`$\\])', r"\\\1", word).replace("\\", "\\\\").replace("%", "%%") for word in command
    )
    line = " ".join(f'"{word}"' for word in quoted)
    return ".desktop", f"[Desktop Entry]\nType=Application\nName=oakgall\nTerminal=true\nExec={line}\n"
