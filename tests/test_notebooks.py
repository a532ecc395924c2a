"""The library takes what a notebook has at hand, and its results show themselves."""

import dataclasses
import inspect
import io
import typing

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import oakgall
from oakgall.collection import Collection
from oakgall.collection.ink_results import read_results
from oakgall.specimens.manuscripts import colour_scan, make_manuscript, photograph
from oakgall.specimens.printed.library import make_library


@pytest.fixture(scope="module")
def shop(tmp_path_factory, printed):
    """Impressions 1 and 3 are from one block, and 2 is from another."""
    root = tmp_path_factory.mktemp("notebook")
    for name, crop in {"a/1.png": (1, 0), "a/2.png": (2, 0), "b/1.png": (1, 1)}.items():
        (root / name).parent.mkdir(exist_ok=True)
        Image.fromarray(printed(*crop)).save(root / name)
    oakgall.add([root / "a", root / "b"], collection=root / "c", crops=True, jobs=1)
    return root / "c"


@pytest.fixture(scope="module")
def leaf():
    """A colour scan, an infrared photograph, and the boxes of the text and of a gloss in another ink."""
    rng = np.random.default_rng(1)
    written = make_manuscript(rng)["f1r"]
    boxes = {passage.name: passage.box for passage in written.passages}
    text, gloss = (next(box for name, box in boxes.items() if word in name) for word in ("text", "gloss"))
    return colour_scan(written, rng), photograph(written, 940, rng), [text, gloss]


FORMS = {
    "array": lambda grey: grey,
    "rgb": lambda grey: np.dstack([grey] * 3),
    "rgba": lambda grey: np.dstack([grey] * 3 + [np.full_like(grey, 255)]),
    "floats": lambda grey: grey / 255,
    "int64": lambda grey: grey.astype(np.int64),
    "uint16": lambda grey: grey.astype(np.uint16) * 257,
    "columns first": np.asfortranarray,
    "PIL": Image.fromarray,
    "PIL palette": lambda grey: Image.fromarray(grey).convert("P"),
}


@pytest.mark.parametrize("form", FORMS)
def test_an_image_in_memory_gives_the_verdict_of_its_file(form, shop, printed):
    by_file = oakgall.compare(shop.parent / "a/1.png", shop.parent / "b/1.png")
    found = oakgall.compare(FORMS[form](printed(1, 0)), FORMS[form](printed(1, 1)))
    assert (found.verdict, found.judgement.score) == ("same block", by_file.judgement.score)


def test_a_pil_image_is_turned_upright_as_its_file_is(printed):
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(printed(1)[:150])).save(file, "PNG", exif=exif)
    assert np.array_equal(oakgall.layers(Image.open(file)).picture, oakgall.layers(printed(1)[:150]).picture)


@pytest.mark.parametrize(
    "array", [np.zeros(9), np.zeros((3, 90, 90)), np.zeros((0, 0)), np.full((90, 90), -1)]
)
def test_an_array_that_is_no_image_is_refused(array, printed):
    with pytest.raises(oakgall.InputError, match="second image"):
        oakgall.compare(printed(1), array)


def test_search_takes_arrays_records_and_numbers(shop, printed):
    def best(images):
        matches = oakgall.search(images, collection=shop, top=1).matches
        return [(match.query, match.impression.id) for match in matches]

    first = oakgall.impressions(collection=shop)[0]
    assert best(printed(2, 5)) == [("image", 2)]
    assert best([printed(2, 5), Image.fromarray(printed(2, 6))]) == [("image 1", 2), ("image 2", 2)]
    assert best(first) == best(np.int64(1)) == best(np.array([1])) == [("no. 1, a, 1", 3)]
    assert best(oakgall.pages(collection=shop)[1]) == [("a, 2", 2)]


@pytest.mark.slow
def test_a_record_is_its_own_ornament_whichever_collection_is_named(shop, crop_book, collection):
    oakgall.add(crop_book("other", a=(5, 0), b=(6, 0), c=(7, 0)), collection=collection, crops=True, jobs=1)
    first, second, third = oakgall.impressions(collection=shop)
    for named in (shop, collection, collection / "nowhere"):
        assert oakgall.compare(first, third, collection=named).verdict == "same block"
        assert oakgall.compare(first, second, collection=named).verdict == "different"
    match = oakgall.search(third, collection=shop).matches[0]
    assert oakgall.compare(match, third, collection=shop).verdict == "same block"
    assert oakgall.layers(oakgall.blocks(collection=shop)[1], collection=shop).name == "no. 2, a, 2"


def test_numpy_integers_are_numbers(crop_book, collection):
    oakgall.add(crop_book("book", a=(1, 0), b=(1, 1), c=(2, 0)), collection=collection, crops=True, jobs=1)
    first, second, third = np.array([1, 2, 3])
    assert oakgall.wear(second, collection=collection).block.number == 1
    assert len(oakgall.impressions(collection=collection, block=first)) == 2
    say = oakgall.decide(collection=collection, author="AB")
    say.split(second)
    say.name(third, "Rose")
    say.move_box(third, oakgall.Box(*np.array([5, 5, 150, 150], np.uint8)))
    say.undo(np.int32(say.join(first, third).number))
    blocks = oakgall.blocks(collection=collection)
    assert [(block.number, block.name) for block in blocks] == [(1, ""), (2, ""), (3, "Rose")]
    with pytest.raises(oakgall.UsageError, match=r"1\.5 is not a whole number"):
        oakgall.wear(1.5, collection=collection)


@pytest.mark.slow
def test_the_detector_takes_any_image(tmp_path):
    (book,) = make_library(np.random.default_rng(1), printers=1, books_each=1, pages_each=2)
    page = Image.fromarray(book.pages[1].image)
    page.save(tmp_path / "page.png")
    found = oakgall.detect_ornaments(np.asarray(page))
    assert found == oakgall.detect_ornaments(page)
    assert len(found) == len(oakgall.detect_ornaments(tmp_path / "page.png")) == len(book.pages[1].ornaments)
    assert oakgall.classify_crop(np.asarray(page)[found[0].box.grown(4, 4).slices]) == found[0].kind


@pytest.mark.slow
def test_inks_are_read_from_arrays(leaf):
    colour, infrared, boxes = leaf
    (pair,) = oakgall.compare_inks({"visible": colour, 940: infrared}, regions=boxes).pairs
    assert (pair.a, pair.b, pair.verdict) == ("region 1", "region 2", "different")
    options = oakgall.CaptureOptions(visible=colour, infrared=Image.fromarray(infrared))
    text, gloss = oakgall.type_inks(options=options, regions=boxes).types
    assert "fades" in text.seen
    assert gloss.seen == "stays dark"
    assert oakgall.mask_ink(colour).ink.shape == colour.shape[:2]
    with pytest.raises(oakgall.UsageError, match="'x-ray' names no light"):
        oakgall.mask_ink({"x-ray": colour})


@pytest.mark.slow
def test_surveys_of_two_arrays_are_both_kept_and_give_regions(leaf, shop):
    colour, infrared, _ = leaf
    capture = {"visible": colour, 940: infrared}
    survey = oakgall.survey_inks(capture, collection=shop)
    oakgall.survey_inks({light: image[:, ::-1] for light, image in capture.items()}, collection=shop)
    with Collection(shop).open() as opened:
        kept = read_results(opened, oakgall.InkSurvey)
    assert (len(kept), kept[0]) == (2, survey)
    passages = [next(passage for passage in survey.passages if passage.group == group) for group in (1, 2)]
    assert oakgall.compare_inks(capture, regions=passages).pairs[0].verdict == "different"


@pytest.fixture(scope="module")
def figured(shop, leaf):
    """One result of each kind that has a figure, with a column that its rows must have."""
    colour, infrared, (text, gloss) = leaf
    capture, labels = {"visible": colour, 940: infrared}, shop.parent / "labels.csv"
    labels.write_text("impression,block\n1,x\n2,y\n3,x\n")
    regions = [
        oakgall.Region(
            f"{ink} {half}", "image", dataclasses.replace(box, y=top, height=box.height // 2), {"ink": ink}
        )
        for ink, box in (("text", text), ("gloss", gloss))
        for half, top in enumerate((box.y, box.y + box.height // 2))
    ]
    evaluation = oakgall.evaluate(labels, collection=shop, methods="auto", jobs=1)
    return [
        (oakgall.compare(1, 3, collection=shop), "verdict"),
        (oakgall.layers(1, collection=shop), "tree_length"),
        (evaluation, "map"),
        (evaluation[0], "map"),
        (oakgall.wear(1, collection=shop), None),
        (oakgall.wear_of_book("a", collection=shop), None),
        (oakgall.compare_inks(capture, regions=regions), "difference"),
        (oakgall.compare_inks(capture, regions=regions, method="texture"), "clusters"),
        (oakgall.evaluate_inks(capture, regions=regions), "(matrix)"),
        (oakgall.type_inks(capture), "seen"),
        (oakgall.survey_inks(capture), "group"),
        (oakgall.mask_ink(capture), "stroke_width"),
    ]


@pytest.mark.slow
def test_every_result_with_a_figure_plots_shows_itself_and_gives_rows(figured):
    for result, column in figured:
        assert isinstance(result.plot(), Figure)
        assert np.ptp(np.asarray(Image.open(io.BytesIO(result._repr_png_())).convert("L"))) > 100
        assert column in oakgall.rows(result)[0] if column else oakgall.rows(result) == []
    assert figured[0][0].plot()._repr_png_().startswith(b"\x89PNG")


def test_rows_takes_the_other_results(crop_book, collection, tmp_path):
    added = oakgall.add(crop_book("book", a=(1, 0), b=(2, 0)), collection=collection, crops=True, jobs=1)
    oakgall.describe(oakgall.Book("book", printer="Petit"), collection=collection)
    say = oakgall.decide(collection=collection, author="AB")
    joined, _ = say.join(1, 2), say.not_same(1, 2)
    assert oakgall.rows(added)[0]["books"] == "book"
    assert oakgall.rows(joined)[0]["about"] == "1 and 2"
    assert [row["action"] for row in oakgall.rows(oakgall.decisions(collection=collection))] == [
        "describe",
        "join",
        "not the same",
    ]
    assert "decision 2" in oakgall.rows(oakgall.contradictions(collection=collection))[0]["overruled"]
    assert oakgall.rows(oakgall.printers(collection=collection)) == [{"printer": "Petit", "books": 1}]
    assert oakgall.rows(oakgall.check(collection=collection, jobs=1))[0]["state"] == "sound"
    assert (
        "books.graphml"
        in oakgall.rows(oakgall.export(tmp_path, collection=collection, only="network"))[0]["paths"]
    )
    assert len(oakgall.rows([oakgall.compare(1, 2, collection=collection)] * 2)) == 2


def types_in(annotation):
    if inspect.isclass(annotation) and getattr(annotation, "__module__", "").startswith("oakgall."):
        yield typing.get_origin(annotation) or annotation
    for part in annotation if isinstance(annotation, list) else typing.get_args(annotation):
        yield from types_in(part)


def annotations_of(public):
    # What a module imports only for its annotations is known here instead.
    names = {name: getattr(oakgall, name) for name in oakgall.__all__} | {"np": np}
    names |= dict.fromkeys(("Figure", "NDArray"), list)
    if inspect.isfunction(public):
        yield from typing.get_type_hints(public, localns=names).values()
    elif inspect.isclass(public):
        hints = typing.get_type_hints(public, localns=names)
        yield from (hint for name, hint in hints.items() if not name.startswith("_"))
        for name, member in vars(public).items():
            if not name.startswith("_") and inspect.isfunction(method := getattr(member, "fget", member)):
                yield from annotations_of(method)


def test_every_type_in_a_public_signature_is_exported():
    exported = [getattr(oakgall, name) for name in oakgall.__all__]
    used = {kind for public in exported for hint in annotations_of(public) for kind in types_in(hint)}
    assert oakgall.Box in used
    assert sorted(f"{kind.__module__}.{kind.__name__}" for kind in used if kind not in exported) == []
