"""A user's table of which impressions come from one block."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from oakgall.records.ornaments import Impression
from oakgall.sources.paths import as_typed
from oakgall.sources.tables import Row, read_table

_ALIASES = {"label": "block", "id": "impression", "filename": "file", "file name": "file"}


def read_labels(path: Path, impressions: Sequence[Impression]) -> dict[int, str]:
    """Return the label of each impression that the table gives one, by number."""
    numbers = {impression.id for impression in impressions}
    by_name = defaultdict(list)
    for impression in impressions:
        by_name[_parts(impression.page.source)[-1:]].append(impression)
    labels: dict[int, str] = {}
    for row in read_table(path, ["block"], _ALIASES):
        if label := row.text("block"):
            number = _by_number(row, numbers) if row.text("impression") else _by_file(row, by_name)
            if labels.setdefault(number, label) != label:
                raise row.error(
                    f"impression {number} is already labelled '{labels[number]}'. Keep one label."
                )
    return dict(sorted(labels.items()))


def _by_number(row: Row, numbers: set[int]) -> int:
    number = row.number("impression")
    if number not in numbers:
        raise row.error(
            f"the collection has no impression {row.text('impression')}. `oakgall impressions` lists them."
        )
    return int(number)


def _by_file(row: Row, by_name: Mapping[tuple[str, ...], list[Impression]]) -> int:
    """Return the impression in the file at that path from the table or, failing that, whose path ends so."""
    file = row.text("file").replace("\\", "/")  # as typed on Windows
    ending = _parts(file)
    if not ending:
        raise row.error("no impression is named. Give its number under `impression`, or its `file`.")
    named, whole = by_name.get(ending[-1:], []), _parts(str((row.path.parent / file).resolve()))
    found = [one for one in named if _parts(one.page.source) == whole] or [
        one for one in named if _parts(one.page.source)[-len(ending) :] == ending
    ]
    if not found:
        raise row.error(f"the collection has no impression from '{file}'. Add the file, or remove the row.")
    if len(found) > 1:
        raise row.error(
            f"'{file}' fits {len(found)} impressions, such as {found[0].id} and {found[1].id}. "
            "Give more of its path, or the number under `impression`."
        )
    return found[0].id


def _parts(path: str) -> tuple[str, ...]:
    return Path(as_typed(path)).parts
