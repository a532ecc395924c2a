"""Which image each layout file belongs to. Every volume of a library has its own `0001.jpg`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path, PureWindowsPath

from oakgall.errors import Failure, InputError
from oakgall.paths import PICTURE_SUFFIX, absolute, as_typed
from oakgall.sources.zones import Zoning
from oakgall.sources.zones.layouts import Layout, read_layout, zoning_of

# A folder so named holds the layouts of the images in a folder beside it.
_LAYOUTS = re.compile(r"alto\d?|page(xml)?|xml|ocr|gt|fulltext|layouts?|zones|OCR-D-.+", re.IGNORECASE)


def find_zones(images: Sequence[Path], met: Iterable[Path] = ()) -> tuple[dict[Path, Zoning], list[Failure]]:
    """Return the marks of the images that have a layout file, and the files that failed.

    Those files are the ones already `met`, and any round the images' folders. The nearest to an image wins.
    """
    finder, failures = _Finder(images), []
    found: dict[Path, list[tuple[tuple[int, bool, int], Zoning, Path]]] = defaultdict(list)
    for file in sorted({*met, *(file for folder in finder.offered for file in _around(folder))}):
        try:
            if layout := read_layout(file):
                for nearness, image in finder.images_of(file, layout):
                    found[image].append(((nearness, *layout.stage), zoning_of(layout), file))
        except InputError as error:
            failures.append(Failure(str(file), str(error)))
    zonings = {}
    for image in filter(found.__contains__, images):
        best = max(rank for rank, _, _ in found[image])
        versions = {zoning: file for rank, zoning, file in found[image] if rank == best}
        if len(versions) > 1:
            files = " and ".join(map(str, versions.values()))
            failures.append(Failure(str(image), f"{files} mark {image} differently. Keep one of them."))
        else:
            (zonings[image],) = versions
    return zonings, failures


def _around(folder: Path) -> Iterator[Path]:
    beside = [other for other in _entries(folder.parent) if _LAYOUTS.fullmatch(other.name)]
    for place in (folder, *filter(Path.is_dir, _entries(folder)), folder.parent, *beside):
        yield from (file for file in _entries(place) if file.suffix.lower() == ".xml")


def _entries(folder: Path) -> list[Path]:
    with suppress(OSError):
        return [entry for entry in folder.iterdir() if not entry.name.startswith(".")]
    return []


class _Finder:
    def __init__(self, images: Sequence[Path]) -> None:
        self.offered: dict[Path, dict[str, list[Path]]] = {}
        for image in images:
            self.offered.setdefault(image.parent, {}).setdefault(_key(image.stem), []).append(image)
        self._stems, self._within = cache(self._list_stems), cache(self._list_folders)

    def images_of(self, file: Path, layout: Layout) -> list[tuple[int, Path]]:
        """Go by the file's own name first: files get renamed in pairs, and the name inside stays."""
        named = PureWindowsPath(layout.image.strip())
        keys = [_key(name) for name in (file.stem, Path(file.stem).stem, named.stem)]
        for distance, (ring, names) in enumerate(self._rings(file.parent, named, keys)):
            for key in names:
                folders = [folder for folder in ring if key in self._stems(folder)]
                if (
                    len(folders) > 1
                    and len(told := [at for at in folders if at.name == named.parent.name]) == 1
                ):
                    folders = told
                if len(folders) > 1 and not self.offered.keys().isdisjoint(folders):
                    raise InputError(
                        f"{file} may mark a page in {folders[0]} or in {folders[1]}. Put it beside its image."
                    )
                if folders:
                    return [(-distance, image) for image in self.offered.get(folders[0], {}).get(key, ())]
        return []

    def _rings(
        self, folder: Path, named: PureWindowsPath, keys: list[str]
    ) -> Iterator[tuple[list[Path], list[str]]]:
        """Yield the folders in which the image may be, the likeliest first, and its names there."""
        yield [folder], keys[:2]
        for base in (folder, folder.parent):  # OCR-D gives a path from the workspace
            yield [absolute(base.joinpath(*named.parent.parts))] if named.parent.name else [], keys[2:]
        yield [folder], keys[2:]
        if self._stems(folder) and not _LAYOUTS.fullmatch(folder.name):  # a volume, which lacks this page
            return
        yield [folder.parent], keys
        yield self._within(folder), keys
        if _LAYOUTS.fullmatch(folder.name):
            yield [at for at in self._within(folder.parent) if at in self.offered or not _is_step(at)], keys
        if _LAYOUTS.fullmatch(folder.parent.name):  # alto/vol1 beside images/vol1
            yield [tree / folder.name for tree in self._within(folder.parent.parent)], keys

    def _list_stems(self, folder: Path) -> set[str]:
        """Count the images that were not offered too, or their layouts would go to a namesake."""
        present = (file for file in _entries(folder) if PICTURE_SUFFIX.fullmatch(file.suffix))
        return {*self.offered.get(folder, ()), *(_key(file.stem) for file in present)}

    def _list_folders(self, folder: Path) -> list[Path]:
        packed = (at for at in self.offered if at.parent == folder)
        return sorted({*filter(Path.is_dir, _entries(folder)), *packed})


def _is_step(folder: Path) -> bool:
    return folder.name.upper().startswith(("OCR-D-", "THUMB"))


def _key(stem: str) -> str:
    return as_typed(stem).casefold()
