"""From what the user named to captures and regions. No pixel is read."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from oakgall.errors import InputError, UsageError
from oakgall.paths import absolute, as_typed
from oakgall.sources.books import Page
from oakgall.sources.captures import Band, Capture, CaptureOptions
from oakgall.sources.captures.bands import bands_in, read_captures, read_folder
from oakgall.sources.captures.choices import names_canvases, read_canvases
from oakgall.sources.captures.lights import (
    FLUORESCENCE_WORDS,
    labelled_light,
    named_light,
    parse_light,
    why_no_band,
    words,
)
from oakgall.sources.captures.memory import LoadedBand, band_of, capture_of_bands
from oakgall.sources.folders import images_in
from oakgall.sources.images.memory import ImageLike, image_names
from oakgall.vision.light import SOME_INFRARED, Light

CaptureLike: TypeAlias = ImageLike | Mapping[Any, ImageLike] | Page | Capture


def find_captures(
    given: CaptureLike | Sequence[CaptureLike], options: CaptureOptions | None
) -> list[Capture]:
    """Return the captures that are named. A `Capture` holds its own options, and is taken as it is."""
    names, options = as_list(given), options or CaptureOptions()
    if records := [name for name in names if isinstance(name, Capture)]:
        has_options = (
            options.visible is not None or options.infrared is not None or options != CaptureOptions()
        )
        if len({record.name for record in records}) < len(names) or has_options:
            raise UsageError("Give each Capture a name of its own, and no paths or options beside them.")
        return records
    found = _captures_named(list(map(_path_or_capture, names, image_names(len(names)))), options)
    if not options.bands:
        _refuse_loose_bands(found)
    return found


def capture_of_page(page: Page, manifest: str = "") -> Capture:
    """Return a page as a capture. A IIIF canvas brings every band that its manifest offers."""
    bands: tuple[Band, ...] = (Band(page.source, Light(), frame=page.frame),)
    if page.canvas:
        bands = read_canvases(f"{manifest or page.canvas.manifest}#{page.canvas.id or page.label}")[0].bands
    return Capture(f"{page.book}, {page.label}", bands, book=page.book, page=page.label)


def _path_or_capture(given: CaptureLike, name: str) -> Path | str | Capture:
    if isinstance(given, str | Capture):
        return given
    if isinstance(given, PathLike):
        return Path(given)
    if isinstance(given, Page):
        return capture_of_page(given)
    return capture_of_bands(given if isinstance(given, Mapping) else {None: given}, name)


def find_capture(name: CaptureLike | None, options: CaptureOptions | None) -> Capture:
    first, *others = find_captures(() if name is None else name, options)
    if others:
        raise UsageError(f"That is {len(others) + 1} captures. Name one of them, such as {first.name}.")
    return first


def as_list(given: CaptureLike | Sequence[CaptureLike]) -> Sequence[CaptureLike]:
    return given if isinstance(given, Sequence) and not isinstance(given, str) else [given]


def _refuse_loose_bands(captures: Sequence[Capture]) -> None:
    """Images that are each in another light are one page's bands. As pages, no two could be compared."""
    lights = [band.light for capture in captures for band in capture.bands]
    if len(captures) > 1 and len(captures) == len(lights) == len(set(lights)):
        first, second = captures[:2]
        raise UsageError(
            f"{first.name} and {second.name} are in different lights, but each would be taken for a page "
            "of its own. Give one page's images as a visible and infrared pair, or as a folder."
        )


def _captures_named(names: Sequence[Path | str | Capture], options: CaptureOptions) -> list[Capture]:
    """Return the captures named or, given no names, all that the options describe. No pixel is read."""
    leaving = [part.strip() for text in options.leave_out for part in _parts(str(text))]
    listed = (
        {capture.name: capture for capture in read_captures(Path(options.bands))} if options.bands else {}
    )
    found = [capture for name in dict.fromkeys(names) for capture in _named(name, listed, leaving)]
    if options.visible is not None or options.infrared is not None:
        found.append(_pair(options))
    captures = _told_apart(found or list(listed.values()))
    if not captures:
        raise UsageError("Name an image, a folder of bands, a bands table, or a visible and infrared pair.")
    if options.page and len(captures) > 1:
        raise UsageError(
            "A page's label fits one capture. For several, add a page column to the bands table."
        )
    for asked in leaving:
        _check_meant(asked, captures)
    return [_as_chosen(_without(capture, leaving), options) for capture in captures]


def _parts(text: str) -> list[str]:
    """Split `340,1100`, but not a file's name."""
    return text.split(",") if all(map(parse_light, text.split(","))) else [text]


def _named(name: Path | str | Capture, listed: dict[str, Capture], leaving: Sequence[str]) -> list[Capture]:
    if isinstance(name, Capture):
        return [name]
    if capture := listed.get(as_typed(str(name))):
        return [capture]
    return read_canvases(name) if names_canvases(name) else [_at_path(name, listed, leaving)]


def _at_path(name: Path | str, listed: dict[str, Capture], leaving: Sequence[str]) -> Capture:
    path = absolute(name)
    if path.is_dir():
        return read_folder(path, frozenset(as_typed(Path(asked).name) for asked in leaving))
    if not path.exists():
        known = f" The bands table has: {', '.join(listed)[:200]}." if listed else ""
        raise (UsageError if listed else InputError)(
            f"There is no image, folder or capture named {name}.{known}"
        )
    if named_light(path.stem):
        _refuse_unless_band(path)
    light = named_light(path.stem) or Light(fluorescence=bool(words(path.stem) & FLUORESCENCE_WORDS))
    bands = bands_in(path) or (Band(str(path), light),)
    return Capture(Path(bands[0].source).stem, bands)


def _refuse_unless_band(file: Path) -> None:
    if why := why_no_band(file.stem):
        raise UsageError(
            f"{file} is {why} by its name, so it cannot be measured. Give a band in reflected light."
        )


def _pair(options: CaptureOptions) -> Capture:
    if options.visible is None or options.infrared is None:
        raise UsageError(
            "A visible and an infrared photograph go together. Give both, or name one as a capture."
        )
    visible, infrared = (
        band_of(options.visible, Light(), "image"),
        band_of(options.infrared, SOME_INFRARED, "image"),
    )
    if Path(visible.source).resolve() == Path(infrared.source).resolve():
        raise UsageError(f"{visible.source} is given as both visible and infrared. Name two photographs.")
    for band in (visible, infrared):
        _refuse_unless_band(Path(band.source))
    bands = tuple(
        replace(band, light=named_light(Path(band.source).stem) or band.light) for band in (visible, infrared)
    )
    for band, role in zip(bands, ("visible", "infrared"), strict=True):
        if band.light.infrared != (role == "infrared") or band.light.fluorescence:
            raise UsageError(
                f"{band.source} is {band.light} by its name, so it is not the {role} photograph."
            )
    return Capture("image" if isinstance(visible, LoadedBand) else Path(visible.source).stem, bands)


def _told_apart(captures: list[Capture]) -> list[Capture]:
    """Name captures after their paths where two would have one name."""
    captures = list(dict.fromkeys(captures))
    uses = Counter(capture.name for capture in captures)
    return [
        capture if uses[capture.name] == 1 else replace(capture, name=capture.bands[0].source)
        for capture in captures
    ]


def _check_meant(asked: str, captures: list[Capture]) -> None:
    bands = [band for capture in captures for band in capture.bands]
    left_out = [band for capture in captures for band in capture.left_out]
    if not any(_is_meant(band, asked) for band in bands + left_out):
        known = ", ".join(dict.fromkeys(str(band.light) for band in bands))
        raise UsageError(f"No band to leave out matches '{asked}'. Give a file's name, or one of: {known}.")


def _is_meant(band: Band, asked: str) -> bool:
    file, light, span = Path(band.source), band.light, parse_light(asked)
    names = [as_typed(name) for name in (file.name, file.stem, str(light))]
    if as_typed(asked) in names or absolute(asked) == file:
        return True
    if span is None:
        return light.fluorescence and asked.casefold() in FLUORESCENCE_WORDS
    if span == SOME_INFRARED:
        return light.infrared
    start = span.wavelength or 0
    return light.wavelength is not None and start <= light.wavelength <= (span.up_to or start)


def _without(capture: Capture, leaving: Sequence[str]) -> Capture:
    dropped = tuple(band for band in capture.bands if any(_is_meant(band, asked) for asked in leaving))
    kept = tuple(band for band in capture.bands if band not in dropped)
    if not kept:
        raise UsageError(f"That leaves out every band of {capture.name}.")
    grid = capture.bands[0] if capture.bands[0] in dropped else None
    return replace(capture, bands=kept, left_out=capture.left_out + dropped, grid=grid)


def _as_chosen(capture: Capture, options: CaptureOptions) -> Capture:
    bands = tuple(
        replace(
            band,
            # A card does not glow as the page does, so it says nothing of fluorescence.
            white=band.white or ("" if band.light.fluorescence else _frame_for(band, options.white, "white")),
            dark=band.dark or _frame_for(band, options.dark, "dark"),
            linear=options.linear,
        )
        for band in capture.bands
    )
    book, page = options.book or capture.book, options.page or capture.page
    if page and not book:
        raise UsageError(f"{capture.name} has a page but no book. Name its book, or add a book column.")
    return replace(capture, bands=bands, book=book, page=page, aligned=options.aligned, leaf=options.leaf)


def _frame_for(band: Band, given: Path | str | None, kind: str) -> str:
    """Return the white or dark frame of a band: the one image, or the one in the folder that fits."""
    if not given:
        return ""
    if not Path(given).is_dir():
        return str(absolute(given))
    own_words, other = ({"white", "flat"}, "dark") if kind == "white" else ({"dark"}, "white")
    files = [file for file in images_in(absolute(given)) if other not in words(file.stem)]
    if Path(band.source).parent == absolute(
        given
    ):  # among the bands themselves, its name must say what it is
        files = [file for file in files if words(file.stem) & own_words]
    fitting = [file for file in files if file.name == Path(band.source).name] or [
        file for file in files if (labelled_light(file.stem) or Light()) == band.light
    ]
    if len(fitting) != 1:
        raise InputError(
            f"{given} has {len(fitting)} {kind} frames for {Path(band.source).name} ({band.light}). "
            "Give one the band's file name or its wavelength."
        )
    return str(fitting[0])
