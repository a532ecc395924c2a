"""Feed the ENVI, IIIF, ALTO and PAGE readers with real files whose structure has been changed at random.

A reader may give a sensible result or an OakgallError. Anything else is a finding: another exception, a
warning, a hang, a huge allocation or an absurd box. The folder holds formats/envi, formats/iiif and
ornaments/layout. IIIF servers are imitated within the process, so no socket is opened. Linux only.
"""

import argparse
import copy
import json
import math
import re
import resource
import signal
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any
from xml.etree import ElementTree

import numpy as np

from oakgall.errors import InputError, OakgallError
from oakgall.geometry import Box
from oakgall.ornaments.detection.scans import overview_reduction
from oakgall.sources.captures.bands import bands_in
from oakgall.sources.envi import read_cube, read_layers
from oakgall.sources.iiif import WebImage
from oakgall.sources.iiif.guard import web_address
from oakgall.sources.iiif.images import CanvasImage, OpenImage
from oakgall.sources.iiif.manifests import book_of, find_manifests, scans_of
from oakgall.sources.iiif.presentation import JsonDocument, Manifest
from oakgall.sources.iiif.web import Web
from oakgall.sources.zones.finding import find_zones

HANG = 2  # seconds of CPU for one case; the real files take milliseconds
MEMORY = 2**30  # bytes that a case may add
REQUESTS = 60  # after which the imitated server refuses
NUMBERS = [
    *(0, 1, -1, 2, 7, 0.5, 1e-9, 1e-320, 255, 30_000),
    *(10**6, 2**31, 2**63, 10**30, 1e308, math.nan, math.inf),
]
WORDS = [
    *("", " ", "{", "}", "{}", "=", ",", "1,2", "0,0,0,0", "-5,-5,9,9", "pct:0,0,1e9,1e9", "pct:0,0,.01,.01"),
    *("#xywh=0,0,1,1", "#xywh=0,0,99999,9", "#xywh=nan,0,1,1", "#xywh=-1e7,0,2e7,2e3", "!90", "45", "square"),
    *("<a href", "<b><![x", "<p>&#99999999999;", "\ud800", "\0"),
    *("é" * 300, "9" * 5000, " " * 30_000, "\n" * 30_000),
    *("http://[", "https://xn--/", "https://example.org:x/"),
    *("Choice", "SpecificResource", "Collection", "level0"),
]
GEOMETRY = re.compile(
    "width|height|target|on$|selector|region|rotation|max|tile|scale|size|service|next", re.I
)
Case = Callable[[Random], None]


def odd_text(rng: Random, text: str) -> str:
    """Return a text with one of its numbers changed, or something added, or another text altogether."""
    odd = str(rng.choice(NUMBERS if rng.random() < 0.6 else WORDS))
    if (numbers := list(re.finditer(r"[\d.]+", text))) and rng.random() < 0.6:
        number = rng.choice(numbers)
        return text[: number.start()] + odd + text[number.end() :]
    return rng.choice([odd, text + odd, text[: len(text) // 2]])


def mutate_json(rng: Random, document: Any) -> Any:
    """Change a few members. They are chosen by name, and those that place or size a picture most often."""
    places: dict[str, list[tuple[Any, Any]]] = {}
    waiting = [("", root := [copy.deepcopy(document)])]
    for name, node in waiting:
        for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
            places.setdefault(inner := key if isinstance(key, str) else f"{name}[]", []).append((node, key))
            waiting.append((inner, node[key]))
    names = [name for name in places for _ in range(10 if GEOMETRY.match(name) else 1)]
    for _ in range(rng.randint(1, 4)):
        (node, key), (other, its_key) = (rng.choice(places[rng.choice(names)][:6]) for _ in "ab")
        value = node[key]
        alike = rng.choice(NUMBERS) if isinstance(value, int) else odd_text(rng, str(value)[:300])
        unlike = [None, True, [], {}, [[]], [None], [value], {"id": value}, copy.deepcopy(other[its_key])]
        node[key] = alike if rng.random() < 0.6 else rng.choice(unlike)
    return root[0]


@dataclass(frozen=True)
class Imitation(Web):
    """A server that has one document of each kind at every address, and blank pictures of any size."""

    manifest: Any = None
    info: Any = None
    asked: list[str] = field(default_factory=list)

    def document(self, address, private, check):
        self._ask(address)
        check(found := JsonDocument(address, self.info if address.endswith("/info.json") else self.manifest))
        return found

    def picture(self, address, private, grey, side, check):
        self._ask(address)
        width, height = 300, 400
        if asked := re.search(r"/(full|\d+,\d+,(\d+),(\d+))/(?:(\d+),(\d*)|max|full)/0/\w+\.\w+$", address):
            whole = self.info if isinstance(self.info, dict) else {}
            across, down = int(asked[2] or whole.get("width", 1)), int(asked[3] or whole.get("height", 1))
            width = int(asked[4] or across)
            height = int(asked[5] or max(1, round(down * width / max(across, 1))))
        if not 0 < width * height < 5e7:
            raise InputError("The server will not make that.")
        check(pixels := np.zeros((height, width), np.uint8))
        return pixels

    def _ask(self, address: str) -> None:
        web_address(address)
        self.asked.append(address)
        if len(self.asked) > REQUESTS:
            raise InputError("The server has had enough.")


def look_at(image: CanvasImage | OpenImage) -> None:
    """Read a page as `add` does: the whole of it small, and a part at full size."""
    whole = image.whole
    assert 0 < whole.area <= 10**9, "an absurd page"
    assert image.read(whole, overview_reduction(whole)).size, "an empty picture"
    assert image.read(Box(whole.width // 3, whole.height // 3, 200, 200).intersection(whole)).size


def iiif_cases(data: Path, scratch: Path) -> dict[str, Case]:
    documents = {
        path.name: json.loads(path.read_bytes()) for path in sorted(data.glob("formats/iiif/*.json"))
    }
    infos, collections = (
        [document for name, document in documents.items() if word in name] for word in ("info_", "collection")
    )
    manifests = [document for document in documents.values() if document not in infos + collections]
    plain = {"width": 600, "height": 800, "profile": "level2"}

    def books(rng: Random, originals: list[Any], pages: int) -> None:
        (file := scratch / "manifest.json").write_text(json.dumps(mutate_json(rng, rng.choice(originals))))
        served = (
            documents["v3_cookbook_0001_mvm_image.json"]
            if pages
            else rng.choice(collections + manifests[-3:-1])
        )
        web = Imitation(scratch, manifest=served, info=plain)
        for found in find_manifests(file, web, rng.choice([None, 3])):
            if not isinstance(found, Manifest):
                raise InputError(found.cause)
            book, scans = book_of(found), scans_of(found)
            json.dumps(
                [book.name, book.other, [(scan.source, scan.label) for scan in scans]], ensure_ascii=False
            ).encode()
            for scan in scans[:pages]:
                look_at(CanvasImage(scan.canvas, web, grey=True))

    def service(rng: Random) -> None:
        web = Imitation(scratch, info=json.loads(json.dumps(mutate_json(rng, rng.choice(infos)))))
        look_at(OpenImage(WebImage("", "https://example.org/image"), web))

    return {
        "IIIF manifests": lambda rng: books(rng, manifests, 2),
        "IIIF collections": lambda rng: books(rng, collections, 0),
        "IIIF info.json": service,
    }


def envi_cases(data: Path, scratch: Path) -> dict[str, Case]:
    cubes = []
    for header in sorted(data.glob("formats/envi/*.hdr")):
        if not header.name.startswith("data_too"):
            cubes.append((header.read_text("latin-1").splitlines(), read_cube(header).data.read_bytes()))
    more = ["data ignore value = 0", "bbl = {1, 1, 0, 1, 1}", "wavelength units = unknown", "data type = 5"]

    def cube(rng: Random) -> None:
        lines, samples = rng.choice(cubes)
        lines = [*lines, *rng.sample(more, rng.randint(0, 1))]
        for at in rng.sample(range(len(lines)), rng.randint(0, 2)):
            name, equals, value = lines[at].rpartition("=")
            lines[at] = rng.choice(
                [name + equals + odd_text(rng, value)] * 5 + ["", odd_text(rng, lines[at])]
            )
        if rng.random() < 0.4:  # the same bytes as another type, so that the file's size still fits
            kind, size = rng.choice([(1, 1), (2, 2), (3, 4), (4, 4), (5, 8), (13, 4), (14, 8), (15, 8)])
            lines += [f"data type = {kind}", "header offset = 0", f"lines = {len(samples) // (300 * size)}"]
            filled = rng.choice([samples, rng.randbytes(len(samples)), rng.randbytes(size) * len(samples)])
            samples = filled[: len(samples) // (300 * size) * 300 * size]
        (scratch / "cube.hdr").write_text("\n".join(lines), "utf-8", "replace")
        (scratch / "cube.img").write_bytes(samples)
        read = read_cube(scratch / "cube.hdr")
        assert all(0 < wavelength < 10**6 for wavelength in read.wavelengths), "an absurd wavelength"
        bands_in(scratch / "cube.hdr")
        layers = read_layers(read, [[0], range(read.bands)])
        assert 0 < layers.gain < math.inf, "an absurd gain"

    return {"ENVI": cube}


def layout_cases(data: Path, scratch: Path) -> dict[str, Case]:
    (folder := scratch / "book").mkdir()

    def layout(rng: Random, roots: list[ElementTree.Element]) -> None:
        root = copy.deepcopy(rng.choice(roots))
        by_tag: dict[str, list[tuple[ElementTree.Element, ElementTree.Element]]] = {}
        for parent in root.iter():
            for child in parent:
                by_tag.setdefault(child.tag, []).append((parent, child))
        for _ in range(rng.randint(1, 4)):
            parent, element = rng.choice(rng.choice(list(by_tag.values())))
            name, choice = rng.choice([*element.attrib, "type"]), rng.random()
            if choice < 0.7:
                element.set(name, odd_text(rng, element.get(name, "")))
            elif choice < 0.8:
                element.attrib.pop(name, None)
            elif choice < 0.9:
                element.tag, element.text = rng.choice(list(by_tag)), odd_text(rng, element.text or "")
            else:
                parent[:] = [*parent, copy.deepcopy(element)] if choice < 0.95 else []
        (folder / "f1.xml").write_text(ElementTree.tostring(root, "unicode"), "utf-8", "replace")
        marks, failures = find_zones([folder / "f1.png"])
        if failures:
            raise InputError(failures[0].cause)
        for zoning in marks.values():
            assert 1e-6 < zoning.shape < 1e6, "an absurd page"
            assert all(0 <= z.left <= z.right <= 1 and 0 <= z.top <= z.bottom <= 1 for z in zoning.zones), (
                "a bad box"
            )

    alto, page = (
        [_pruned(path) for path in sorted(data.glob(f"ornaments/layout/{kind}/*/*.xml"))]
        for kind in ("alto", "page")
    )
    return {"ALTO": lambda rng: layout(rng, alto), "PAGE": lambda rng: layout(rng, page)}


def _pruned(path: Path) -> ElementTree.Element:
    """Leave out the lines of text, which are most of a file and which no reader looks at."""
    root = ElementTree.parse(path).getroot()
    for block in list(root.iter()):
        block[:] = [child for child in block if not child.tag.endswith("TextLine")]
    return root


def outcome_of(case: Case, seed: int) -> str:
    signal.setitimer(signal.ITIMER_PROF, HANG)
    try:
        case(Random(seed))
    except OakgallError:
        return "refused"
    except Exception as error:
        *_, where = (
            frame
            for frame in traceback.extract_tb(error.__traceback__)
            if re.search("oakgall|fuzz", frame.filename) and frame.name != "_hung"
        )
        said = str(error) if isinstance(error, AssertionError) else type(error).__name__
        return f"{said} in {Path(where.filename).name}, line {where.lineno}"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return "read"


class HangError(Exception):
    """Not a TimeoutError, which readers would take for a fault of the file."""


def _hung(*_: object) -> None:
    raise HangError


def report(name: str, case: Case, seeds: range) -> int:
    start, outcomes = time.process_time(), [outcome_of(case, seed) for seed in seeds]
    counts, spent = Counter(outcomes), time.process_time() - start
    read, refused = counts.pop("read", 0), counts.pop("refused", 0)
    print(f"{name}: {read} read, {refused} refused, {counts.total()} findings, in {spent:.0f} s of CPU")
    for finding, count in counts.items():
        print(f"  {count} x {finding}, first with seed {seeds[outcomes.index(finding)]}")
    return counts.total()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cases", type=int, default=2000, help="for each reader")
    parser.add_argument("--first", type=int, default=0, help="the first case's seed")
    options = parser.parse_args()
    signal.signal(signal.SIGPROF, _hung)
    mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (mapped + MEMORY, mapped + MEMORY))
    warnings.simplefilter("error", RuntimeWarning)
    findings = 0
    with tempfile.TemporaryDirectory() as scratch:
        for make in (envi_cases, iiif_cases, layout_cases):
            for name, case in make(options.data, Path(scratch)).items():
                findings += report(name, case, range(options.first, options.first + options.cases))
    sys.exit(bool(findings))


if __name__ == "__main__":
    main()
