"""Ask about the captures that a collection keeps, and read the answers."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path

from oakgall.collection import inks as store
from oakgall.collection.database import connect, snapshot, transaction
from oakgall.collection.inks import InkResult as InkResult
from oakgall.errors import UsageError
from oakgall.records.captures import Region
from oakgall.records.inks import InkMethod, Unit
from oakgall.records.kept_captures import KeptCapture, ResultEntry
from oakgall.workflows.inks.compare import compare_inks
from oakgall.workflows.inks.for_workbench.kept import kept_capture
from oakgall.workflows.inks.for_workbench.showing import check_online
from oakgall.workflows.inks.ink_type import type_inks
from oakgall.workflows.inks.output.keeping import keep
from oakgall.workflows.inks.survey import survey_inks
from oakgall.workflows.progress import Progress, silent


class Question(StrEnum):
    SURVEY = "survey"
    TYPE = "type"
    REGIONS = "regions"  # compare them
    LEAVES = "leaves"  # compare whole captures


def ask(
    question: Question,
    numbers: Sequence[int],
    *,
    method: InkMethod = InkMethod.AUTO,
    collection: Path,
    progress: Progress = silent,
) -> str:
    """Answer a question about kept captures and their drawn regions. Keep the result, and return its key."""
    kept = [kept_capture(number, collection=collection) for number in dict.fromkeys(numbers)]
    for one in kept:
        check_online(one)
    captures, regions = [one.capture for one in kept], _regions(kept)
    result: InkResult
    if question is Question.SURVEY:
        result = survey_inks(captures, progress=progress)
    elif question is Question.TYPE:
        result = type_inks(captures, regions=_regions(kept, or_whole=True), progress=progress)
    elif question is Question.LEAVES:
        result = compare_inks(captures, by=Unit.CAPTURE, method=method, progress=progress)
    elif len(regions) < 2:
        raise UsageError("A comparison takes two regions or more. Draw one round each passage.")
    else:
        result = compare_inks(captures, regions=regions, method=method, progress=progress)
    progress("Keeping the result", 0, 0)
    return keep(collection, result)


def _regions(kept: Sequence[KeptCapture], or_whole: bool = False) -> list[Region]:
    regions = []
    for one in kept:
        name = one.capture.name
        own = [Region(drawn.name, name, drawn.box) for drawn in one.regions]
        regions += own or ([Region(name, name, one.outline.box)] if or_whole else [])
    return regions


def ink_results(*, collection: Path) -> list[ResultEntry]:
    """List the results, newest first: those of the commands too."""
    with connect(collection) as connection, snapshot(connection):
        return store.list_results(connection)


def ink_result(key: str, *, collection: Path) -> InkResult:
    with connect(collection) as connection, snapshot(connection):
        return store.read_result(connection, key)


def remove_result(key: str, *, collection: Path) -> None:
    with connect(collection) as connection, transaction(connection):
        store.delete_result(connection, key)
