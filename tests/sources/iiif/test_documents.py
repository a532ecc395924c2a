import csv
import json
import re

import numpy as np
import pytest

from oakgall.errors import Failure
from oakgall.geometry import Box
from oakgall.sources.iiif.images import CanvasImage
from oakgall.sources.iiif.manifests import book_of, find_manifests, read_manifest, scans_of
from oakgall.sources.iiif.presentation import JsonDocument, parse, text
from oakgall.sources.iiif.service import parse_service


@pytest.fixture
def documents(real_data):
    return real_data / "formats" / "iiif"


def summary(document, kind):
    if kind == "image information":
        whole = parse_service(document, "").whole
        return ["", "", "", "", whole.width, whole.height]
    found = parse(document)
    if kind == "collection":
        return [len(found.members), "", "", "", "", ""]
    canvases = found.canvases
    return [
        len(canvases),
        sum(not canvas.paintings for canvas in canvases),
        sum(len(canvas.choices) > 1 for canvas in canvases),
        sum(len(canvas.paintings) > 1 for canvas in canvases),
        canvases[0].width,
        canvases[0].height,
    ]


def test_real_documents_are_read_as_expected(documents):
    _, *rows = csv.reader((documents / "expected.csv").read_text("utf-8").splitlines())
    assert len(rows) == len(list(documents.glob("*.json")))
    for file, kind, *expected in rows:
        document = JsonDocument(file, json.loads((documents / file).read_bytes()))
        assert list(map(str, summary(document, kind))) == expected, file


def test_real_services_are_asked_within_their_limits(documents):
    for path in documents.glob("info_*.json"):
        service = parse_service(JsonDocument(path.name, json.loads(path.read_bytes())), "")
        assert (service.version, service.cuts) == (int(path.name[6]), "level0" not in path.name)
        for reduction in (1, 7.3):
            pieces = service.pieces(service.whole, reduction)
            assert all(service.allows(piece.size) for piece in pieces), path.name
            assert sum(piece.region.area for piece in pieces) == service.whole.area


def test_real_manifests_give_their_first_page_once_rewritten_to_loopback(documents, library, web):
    for path in [path for path in documents.glob("v*.json") if "collection" not in path.name]:
        rewritten = re.sub(r'"https?://', f'"{library.address}/{path.stem}/', path.read_text("utf-8"))
        canvas = scans_of(read_manifest(library.put(f"/{path.name}", rewritten.encode()), web))[0].canvas
        pixels = np.full((4999, 3536) if "region" in path.name else (300, 200), 90, np.uint8)
        for image in (painting.choices[0] for painting in canvas.paintings):
            sent = image.source.removeprefix(library.address).replace("â", "%C3%A2")
            (library.image if image.service else library.put)(sent, pixels)
        page = CanvasImage(canvas, web)
        assert np.abs(page.read(Box(0, 0, 150, 150)).astype(int) - 90).max() < 2, path.name


def test_real_catalogue_data_and_rights_are_kept(documents, web):
    gallica = book_of(read_manifest(documents / "v2_gallica.json", web))
    assert (gallica.date, gallica.other["attribution"]) == ("1300-1400", "Bibliothèque nationale de France")
    assert gallica.title.startswith("Vincent de Beauvais")
    bodleian = book_of(read_manifest(documents / "v3_bodleian.json", web))
    assert bodleian.shelfmark == "Bodleian Library LP 44"
    assert "CC-BY-NC 4.0 (https://creativecommons.org/licenses/by-nc" in bodleian.other["attribution"]


@pytest.mark.parametrize(
    ("value", "plain"),
    [
        (["a", {"@value": "b"}, "a"], "a; b"),
        ([{"@language": "de", "@value": "Titel"}, {"@language": "en-GB", "@value": "Title"}], "Title"),
        ({"fr": ["un", "deux"], "none": [3]}, "un; deux; 3"),
        ("<p>A &amp; B</p><p><a href='http://x.test'>terms</a></p>", "A & B terms (http://x.test)"),
        ("<1r>", "<1r>"),
        ("a\x1b[2J\ud800\nb", "a [2J b"),
    ],
)
def test_texts_become_one_plain_line(value, plain):
    assert text(value) == plain


@pytest.mark.parametrize(
    "content",
    [[], {}, {"type": "Manifest", "items": [3]}, {"type": "Manifest", "items": [{"width": "wide"}]}],
)
def test_json_that_is_no_manifest_is_named(library, web, content):
    (failure,) = find_manifests(library.put("/a", content), web)
    assert re.match(rf"{library.address}/a is not (a|valid) IIIF", failure.cause)


def collection(library, name, members, **more):
    items = [{"id": address, "type": "Collection" if "/c" in address else "Manifest"} for address in members]
    return library.put(f"/{name}", {"type": "Collection", "items": items} | more)


def labels(found):
    return [failure.cause if isinstance(failure, Failure) else failure.label for failure in found]


def test_a_small_collection_is_followed_in_order_and_never_in_circles(library, web):
    books = [library.manifest(f"m{number}", []) for number in range(3)]
    inner = collection(library, "c2", [books[1], f"{library.address}/c1", books[0]])
    top = collection(library, "c1", [books[0], inner, f"{library.address}/gone", books[2]])
    found = labels(find_manifests(top, web))
    assert found[:2] + found[3:] == ["m0", "m1", "m2"]
    assert "gone was not found" in found[2]


def test_a_large_or_paged_collection_is_followed_only_when_asked(library, web):
    books = [library.manifest(f"m{number}", []) for number in range(26)]
    page = collection(library, "c2", books[:2], next=collection(library, "c3", books[2:]))
    for top, size in [
        (collection(library, "c0", books), "more than 25 books"),
        (collection(library, "c1", [], first=page, total=3074231), "3,074,231 members"),
    ]:
        library.asked.clear()
        (cause,) = labels(find_manifests(top, web))
        assert re.search(f"{size}.*how many to take first", cause)
        assert len(library.asked) == 1
        assert labels(find_manifests(top, web, first=3)) == ["m0", "m1", "m2"]
