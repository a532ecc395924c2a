"""Copies of the search index on a cluster's workers, which cannot see the collection.

Each worker is sent only the codes that it lacks, and merges them itself. A replica is known by the last piece
that it took, and takes only the piece that follows. So one that is repeated or goes astray spoils nothing.
"""

import json
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from uuid import uuid4

from filelock import FileLock

from oakgall.collection.index import GROWTH, IndexFile, open_index_file, write_index_file
from oakgall.errors import InputError
from oakgall.files import atomic_write
from oakgall.parallel import Workers
from oakgall.parallel.worker import scratch_folder
from oakgall.vision.matching.shortlist import Codes, InvertedFile

PIECE_ROWS = 200_000  # of keypoints, which is 6 MB


@dataclass(frozen=True, slots=True)
class Replica:
    """What a worker needs, besides its files, to answer as the index itself would."""

    job: str
    index: InvertedFile  # without its codes

    def open(self) -> InvertedFile:
        folder = _folder(self.job)
        state, files = _read_state(folder)
        parts = [codes for file in files if (codes := open_index_file(folder, file, thorough=False))]
        if state != str(self.index.last) or len(parts) < len(files):
            raise InputError("This worker's copy of the search index is not up to date.")
        return replace(self.index, parts=tuple(parts))


@dataclass(frozen=True, slots=True)
class _Piece:
    job: str
    follows: str  # the state of a replica that can take it. Any can take one that follows "0"
    state: str
    codes: Codes


class Replicas:
    """Those of one `add`."""

    def __init__(self, workers: Workers) -> None:
        self._workers, self._job = workers, uuid4().hex
        self._reached: dict[str, int] = {}  # the last picture, by worker

    def update(self, index: InvertedFile) -> Replica:
        behind = defaultdict(list)
        for member in self._workers.members():
            behind[self._reached.pop(member, 0)].append(member)
        for after, members in behind.items():
            for piece in self._pieces(index, after):
                members = self._workers.tell(members, _take, piece)
            self._reached |= dict.fromkeys(members, index.last)
        return Replica(self._job, replace(index, parts=()))

    def discard(self) -> None:
        self._workers.tell(self._workers.members(), _discard, self._job)

    def _pieces(self, index: InvertedFile, after: int) -> Iterator[_Piece]:
        parts = [part for part in index.parts if part.last > after]
        stretches = [
            (part, slice(start, start + PIECE_ROWS))
            for part in parts
            for start in range(0, max(len(part.keypoints), len(part.outlines)), PIECE_ROWS)
        ]
        state = str(after)
        for number, (part, rows) in enumerate(stretches, 1):
            follows, state = (
                state,
                f"{after} {index.last} {number}" if number < len(stretches) else str(index.last),
            )
            yield _Piece(self._job, follows, state, part.after(after, rows))


def _take(piece: _Piece) -> None:
    (folder := _folder(piece.job)).mkdir(exist_ok=True)
    with FileLock(folder / "lock"):
        state, files = _read_state(folder)
        if state == piece.state:
            return
        if piece.follows not in ("0", state):
            raise InputError("This worker has missed a piece of the search index.")
        kept = [] if piece.follows == "0" else list(files)
        parts = [piece.codes] if piece.codes.size else []
        while kept and parts and kept[-1].size <= GROWTH * sum(part.size for part in parts):
            if not (codes := open_index_file(folder, kept.pop(), thorough=False)):
                raise InputError("This worker's copy of the search index is damaged.")
            parts.append(codes)
        kept += [write_index_file(folder, 0, 0, 0, parts)] if parts else []
        with atomic_write(folder / "state.json") as draft:
            draft.write_text(json.dumps([piece.state, [file.name for file in kept]]))
        for file in set(files) - set(kept):
            with suppress(OSError):  # on Windows, while it is mapped
                (folder / file.name).unlink()


def _discard(job: str) -> None:
    shutil.rmtree(_folder(job), ignore_errors=True)


def _folder(job: str) -> Path:
    return Path(scratch_folder(), f"oakgall-index-{job}")


def _read_state(folder: Path) -> tuple[str, list[IndexFile]]:
    try:
        state, names = json.loads((folder / "state.json").read_text())
    except FileNotFoundError:
        return "", []
    return state, [file for name in names if (file := IndexFile.named(name))]
