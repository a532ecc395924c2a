"""The pictures, figures and tables of a kept ink result, as the bytes of files."""

import tempfile
from pathlib import Path

import cv2

from oakgall.collection.inks import InkResult
from oakgall.errors import UsageError
from oakgall.records.captures import CapturePicture
from oakgall.records.ink_types import InkTyping
from oakgall.records.survey import InkSurvey
from oakgall.reports.ink_listings import curves_of, tables_of
from oakgall.reports.tables import save_csv
from oakgall.workflows.inks.output.figures import write_curves, write_map


def result_files(result: InkResult) -> list[str]:
    """Name the files that can be made of a result."""
    drawn = {"map": isinstance(result, InkSurvey), "curves": any(one.bands for one in curves_of(result))}
    figures = [f"{name}.{kind}" for name, can in drawn.items() if can for kind in ("png", "svg", "pdf")]
    return [*figures, *(f"{name}.csv" for name in tables_of(result))]


def result_file(result: InkResult, name: str) -> bytes:
    if name not in (names := result_files(result)):
        raise UsageError(f"This result has no {name}. It has: {', '.join(names)}.")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        if path.suffix == ".csv":
            save_csv(*tables_of(result)[path.stem], path)
        else:
            _draw(result, path)
        return path.read_bytes()


def _draw(result: InkResult, path: Path) -> None:
    if isinstance(result, InkSurvey) and path.stem == "map":
        write_map(path, result)
    else:
        notes = [one.seen for one in result.types] if isinstance(result, InkTyping) else []
        write_curves(path, curves_of(result), notes)


def leaf_of(result: InkResult, leaf: int) -> CapturePicture:
    """Return one of a result's captures, counted from 1."""
    if not 1 <= leaf <= len(result.captures):
        raise UsageError(f"This result has no leaf {leaf}.")
    return result.captures[leaf - 1]


def leaf_map(result: InkResult, leaf: int) -> bytes:
    """Return a PNG of a surveyed leaf, with its strokes coloured by group."""
    from oakgall.reports.figures.survey import coloured_strokes

    if not isinstance(result, InkSurvey):
        raise UsageError("Only a survey has maps.")
    picture = leaf_of(result, leaf)
    image = coloured_strokes(next(one for one in result.maps if one.capture == picture.name), picture)
    return cv2.imencode(".png", cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1].tobytes()
