import json
import re
import shutil
from dataclasses import astuple, replace

import numpy as np
import pytest
from PIL import Image

import oakgall
from oakgall.collection import Collection
from oakgall.curation.export.annotations import annotation_page
from oakgall.errors import InputError
from oakgall.files import sha256_of
from oakgall.geometry import Box
from oakgall.ornaments.detection.scans import read_crop
from oakgall.sources.books import Page
from oakgall.sources.images import read_image
from oakgall.specimens.printed.library import make_library


@pytest.fixture(scope="module")
def leaves():
    (book,) = make_library(np.random.default_rng(3), printers=1, books_each=1, pages_each=7)
    return [page.image for page in book.pages]


@pytest.fixture
def add(collection, monkeypatch):
    """Add in this process, which spares starting workers."""
    from oakgall import parallel as workers

    monkeypatch.setattr(workers.Workers, "_submit", lambda _, work, task: workers._done_here(work, task))
    return lambda *sources, **options: oakgall.add(sources, **{"collection": collection} | options)


@pytest.fixture
def blank_book(library):
    def serve(name, labels, **more):
        blank = np.full((60, 40), 230, np.uint8)
        bodies = [library.image(f"/{name}/{number}", blank) for number in range(len(labels))]
        canvases = [
            library.canvas(f"{name}{number}", body) | {"label": label}
            for number, (label, body) in enumerate(zip(labels, bodies, strict=True))
        ]
        return library.manifest(name, canvases, **more)

    return serve


def labels(collection):
    return [page.label for page in oakgall.pages(collection=collection)]


@pytest.mark.slow
def test_jpegs_a_pdf_and_iiif_give_the_same_blocks(library, leaves, add, tmp_path):
    (tmp_path / "jpegs").mkdir()
    pictures = [Image.fromarray(leaf) for leaf in leaves]
    for number, picture in enumerate(pictures):
        picture.save(tmp_path / "jpegs" / f"{number}.jpg", quality=88)
    pictures[0].save(tmp_path / "book.pdf", save_all=True, append_images=pictures[1:], resolution=200)
    kinds = [{"version": 1}, {"version": 3}, {"level": 0, "tile": 512}, {"limits": {"maxArea": 512 * 512}}]
    bodies = [library.image(f"/{number}", leaf, **kinds[number % 4]) for number, leaf in enumerate(leaves)]
    address = library.manifest("book", [library.canvas(str(at), body) for at, body in enumerate(bodies)])

    found = []
    for number, source in enumerate([tmp_path / "jpegs", tmp_path / "book.pdf", address]):
        folder = tmp_path / f"collection{number}"
        assert not add(source, collection=folder).failures
        pages = oakgall.pages(collection=folder)
        found.append(
            [
                (pages.index(impression.page), impression)
                for impression in oakgall.impressions(collection=folder)
            ]
        )

    def blocks(impressions):
        """Return the blocks, with each impression under the number of its fellow among the JPEGs."""
        members = {}
        for page, impression in impressions:
            (fellow,) = [
                other for at, other in found[0] if at == page and other.box.overlap(impression.box) > 0.85
            ]
            members.setdefault(impression.block, set()).add((fellow.id, impression.kind))
        return set(map(frozenset, members.values()))

    assert sum(len(block) > 1 for block in blocks(found[0])) >= 2
    assert blocks(found[0]) == blocks(found[1]) == blocks(found[2])


@pytest.mark.slow
def test_a_book_is_fetched_once_and_then_serves_offline(library, leaves, add, collection, tmp_path):
    leaf = leaves[1]
    address = library.manifest("book", [library.canvas("<b>", library.image("/a", leaf), 500, 3000)])
    add(address)
    before, asked = oakgall.impressions(collection=collection), len(library.asked)
    impression = before[0]
    assert (impression.page.source, impression.page.width) == (f"{library.address}/a", 1000)
    assert sum(path.endswith("/full/0/default.jpg") for path in library.asked) == len(before)

    assert add(address).pages == 0
    assert oakgall.impressions(collection=collection) == before
    crop = read_crop(impression.page, impression.box, collection)
    assert np.abs(crop.astype(int) - leaf[impression.box.slices]).mean() < 3.5
    shutil.rmtree(collection / "cache")
    Image.fromarray(crop).save(tmp_path / "query.png")
    assert oakgall.search(tmp_path / "query.png", collection=collection).matches[0].impression == impression
    oakgall.report(tmp_path / "report.html", collection=collection)
    assert len(library.asked) == asked

    on_file = replace(impression, page=replace(impression.page, canvas=None))
    page = annotation_page([*before, on_file])
    assert (page["type"], len({item["id"] for item in page["items"]})) == ("AnnotationPage", len(before))
    annotation = page["items"][0]
    assert [body["value"] for body in annotation["body"]] == [impression.kind, f"block {impression.block}"]
    assert annotation["target"]["source"]["partOf"] == [{"id": address, "type": "Manifest"}]
    place = map(int, annotation["target"]["selector"]["value"].removeprefix("xywh=").split(","))
    assert list(place) == pytest.approx(np.multiply(astuple(impression.box), [0.5, 2, 0.5, 2]), abs=1)


@pytest.mark.slow
def test_the_command_lists_labels_and_rights(blank_book, run):
    metadata = [{"label": "Imprimeur", "value": "<i>Jean</i>"}, {"label": "Format", "value": "8°"}]
    address = blank_book("book", ["NP", "1r", "NP", ""], rights="http://rights.test/nc", metadata=metadata)
    done = run("add", address, "--jobs", 2, "--pace", 600)
    assert done.returncode == 0, done.stderr
    (book,) = json.loads(run("books", "--format", "json").stdout)
    assert (book["printer"], book["Format"], book["rights"]) == ("Jean", "8°", "http://rights.test/nc")
    pages = json.loads(run("pages", "--format", "json").stdout)
    assert [page["page"] for page in pages] == ["NP [1]", "1r", "NP [3]", "4"]


def test_a_server_that_shuts_its_door_is_left_alone_and_the_book_is_resumed(
    library, blank_book, add, collection
):
    names = [f"f{number}" for number in range(12)]
    address = blank_book("book", names)
    library.interfere = lambda path: (403, {}, b"<title>Just a moment") if len(library.asked) > 5 else None
    (failure,) = add(address).failures
    assert "and 9 more of the pages could not be fetched" in failure.cause
    assert "bot check" in failure.cause
    assert (len(library.asked), labels(collection)) == (8, names[:2])
    library.interfere = lambda path: None
    assert add(address).pages == 10
    assert (len(library.asked), labels(collection)) == (8 + 20, names)


def test_withheld_pages_do_not_stop_the_rest(library, blank_book, add, collection):
    address = blank_book("book", list("abcdefgh"))
    library.interfere = lambda path: (403, {}, b"") if re.match("/book/[1-6]/", path) else None
    (failure,) = add(address).failures
    assert re.search("and 5 more of the pages.*forbids access", failure.cause)
    assert labels(collection) == ["a", "h"]


@pytest.mark.slow
def test_what_one_worker_is_told_holds_for_all(library, blank_book, collection):
    address = blank_book("book", list("abcdefgh"))
    library.interfere = lambda path: (429, {"Retry-After": 7200}, b"") if "info" in path else None
    (failure, *_) = oakgall.add(address, collection=collection, jobs=2).failures
    assert "asks to be left alone" in failure.cause
    assert len(library.asked) <= 1 + 2  # the manifest, and what each worker had already sent


def test_a_missing_image_is_named_and_later_takes_its_place(library, blank_book, add, collection):
    address = blank_book("book", ["c", "b", "a"])
    service = library.services.pop("/book/1")
    (failure,) = add(address).failures
    assert (failure.source, labels(collection)) == (f"{library.address}/book/1", ["c", "a"])
    library.services["/book/1"] = service
    assert (add(address).pages, labels(collection)) == (1, ["c", "b", "a"])


def test_refreshing_takes_new_pages_and_terms_but_keeps_the_users_catalogue(
    blank_book, add, collection, tmp_path
):
    metadata = [{"label": "Date", "value": "1550"}]
    address = blank_book("book", ["a"], rights="old", metadata=metadata)
    (tmp_path / "books.csv").write_text(f"book,date\n{address},[1549?]\n")
    add(address, metadata=tmp_path / "books.csv")
    blank_book("book", ["1r", "1v"], rights="new", metadata=metadata)
    assert (add(address).pages, add(address, refresh=True).pages, labels(collection)) == (0, 1, ["1r", "1v"])
    (book,) = oakgall.books(collection=collection)
    assert (book.date, book.other["rights"]) == ("[1549?]", "new")


def test_a_manifest_file_is_known_by_its_content_and_kept_off_loopback(library, blank_book, add, tmp_path):
    blank_book("book", ["a"])
    (tmp_path / "manifest").write_bytes(library.files["/book"])
    (failure,) = add(tmp_path / "manifest").failures
    assert "is a private address" in failure.cause
    assert not library.asked


def test_a_wrong_address_or_an_empty_manifest_leaves_no_collection(library, add, collection):
    with pytest.raises(InputError, match=r"(?s)was not found.*with no images"):
        add(f"{library.address}/gone", library.manifest("empty", [library.canvas("1", None)]))
    assert not collection.exists()


def test_crops_of_a_file_keep_its_depth_and_share_one_decoding(tmp_path, monkeypatch):
    pixels, path = np.arange(6000, dtype=np.uint16).reshape(60, 100), tmp_path / "page.png"
    Image.fromarray(pixels).save(path)
    decodings, read = [], read_image
    monkeypatch.setattr(
        "oakgall.collection.scans.read_image", lambda *given: decodings.append(given) or read(*given)
    )
    page = Page("book", "page", str(path), 0, 100, 60, digest=sha256_of(path))
    with Collection(tmp_path).open(create=True):
        pass
    for box in (Box(1, 2, 30, 40), Box(50, 9, 7, 8)):
        assert np.array_equal(read_crop(page, box, tmp_path), pixels[box.slices])
    assert len(decodings) == 1
    Image.fromarray(pixels[:50]).save(path)
    with pytest.raises(InputError, match="has changed"):
        read_crop(page, box, tmp_path)
