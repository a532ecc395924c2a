import json

import cv2
import numpy as np
import pytest

import oakgall
from oakgall.errors import InputError
from oakgall.geometry import Box
from oakgall.sources.iiif.images import CanvasImage, fetch_image
from oakgall.sources.iiif.manifests import read_manifest

SERVICES = {
    "1.1": {"version": 1},
    "2": {},
    "3": {"version": 3},
    "maxArea": {"limits": {"maxArea": 200 * 200}},
    "maxWidth": {"version": 3, "limits": {"maxWidth": 300}, "sizes": [(701, 933)]},
    "level 0 tiles, 2": {"level": 0, "tile": 256},
    "level 0 tiles, 3": {"version": 3, "level": 0, "tile": 128, "sizes": [(176, 234), (176, 234)]},
    "level 0 sizes": {"level": 0, "sizes": [(88, 117), (351, 467)]},
    "level 0 whole": {"version": 3, "level": 0},
    "hidden limit": {"hidden_limit": 300},
    "forbids": {"hidden_limit": 300, "balks": "403"},
    "squeezes": {"hidden_limit": 300, "balks": "squeezes"},
    "shrinks": {"hidden_limit": 300, "balks": "shrinks"},
}
BOX = Box(203, 251, 411, 377)


def error(found, expected):
    assert found.shape == expected.shape
    return np.abs(found.astype(int) - expected).mean()


@pytest.fixture
def canvas_of(library, web):
    def read(canvas):
        return read_manifest(library.manifest("book", [canvas]), web).canvases[0]

    return read


@pytest.mark.parametrize("options", SERVICES.values(), ids=SERVICES)
def test_every_kind_of_service_gives_the_same_pixels(library, web, canvas_of, picture, options):
    page = CanvasImage(canvas_of(library.canvas("1", library.image("/a", picture, **options))), web)
    assert page.whole == Box(0, 0, 701, 933)
    assert error(page.read(BOX), picture[BOX.slices]) < 3.5 < error(picture[2:], picture[:-2])
    assert error(page.read(page.whole), picture) < 3.5
    small = page.read(page.whole, 2.2)
    assert error(small, cv2.resize(picture, (319, 424), interpolation=cv2.INTER_AREA)) < 7


@pytest.mark.parametrize("name", ["maxArea", "maxWidth", "level 0 tiles, 2", "level 0 tiles, 3"])
def test_declared_limits_are_never_broken(library, web, canvas_of, picture, name):
    page = CanvasImage(canvas_of(library.canvas("1", library.image("/a", picture, **SERVICES[name]))), web)
    page.read(page.whole, 2.2), page.read(BOX)
    assert {library.answer(path)[0] for path in list(library.asked)} == {200}


@pytest.mark.parametrize(
    ("written", "sent"), [("/a%2fb", "/a%2fb"), ("/s.fcgi?IIIF=/a.jp2",) * 2, ("/Château", "/Ch%C3%A2teau")]
)
def test_identifiers_are_sent_as_they_were_written(library, web, canvas_of, picture, written, sent):
    body = library.image(sent, picture) | {"service": {"@id": library.address + written}}
    assert error(fetch_image(canvas_of(library.canvas("1", body)).choices[0], web), picture) < 3.5


@pytest.mark.parametrize("rotation", ["0", "90", "180", "270", "!0", "!90"])
def test_a_part_of_an_image_is_shown_turned(library, web, canvas_of, picture, rotation):
    selector = {"type": "ImageApiSelector", "region": "10,20,650,800", "rotation": rotation}
    body = {"type": "SpecificResource", "source": library.image("/a", picture), "selector": selector}
    part = picture[20:820, 10:660]
    shown = np.rot90(part[:, ::-1] if "!" in rotation else part, -int(rotation.strip("!")) // 90)
    page = CanvasImage(canvas_of(library.canvas("1", body)), web)
    assert error(page.read(BOX), shown[BOX.slices]) < 3.5


def test_a_cutting_is_put_in_its_place(library, web, canvas_of, picture):
    canvas = library.canvas("1", library.image("/leaf", picture), 1402, 1866)
    cutting = {"id": library.put("/cutting.png", np.zeros((50, 40), np.uint8)), "type": "Image"}
    canvas["items"][0]["items"].append({"body": cutting, "target": canvas["id"] + "#xywh=500,600,200,300"})
    expected = picture.copy()
    expected[300:450, 250:350] = 0
    assert error(CanvasImage(canvas_of(canvas), web).read(BOX), expected[BOX.slices]) < 3.5


def test_choices_keep_their_labels_and_come_without_loss(library, web, canvas_of, picture):
    deep = picture[..., 0].astype(np.uint16) * 255
    choices = [
        library.image("/a", picture, level=2) | {"label": {"en": ["Visible"]}},
        {"id": library.put("/b.png", deep), "type": "Image", "label": {"none": ["940 nm"]}},
    ]
    visible, infrared = canvas_of(library.canvas("1", {"type": "Choice", "items": choices})).choices
    assert (visible.label, infrared.label) == ("Visible", "940 nm")
    assert np.array_equal(fetch_image(visible, web), picture)
    assert np.array_equal(fetch_image(infrared, web), deep)


def test_a_picture_of_the_wrong_size_is_neither_measured_nor_kept(library, web, canvas_of, picture):
    body = library.image("/a", picture, hidden_limit=100, balks="squeezes")
    (image,) = canvas_of(library.canvas("1", body)).choices
    with pytest.raises(InputError, match="came back as 100 x 100"):
        fetch_image(image, web)
    assert not list((web.folder / "pictures").iterdir())


def test_an_image_past_the_pixel_limit_is_refused_unfetched(library, web, canvas_of, picture):
    canvas = canvas_of(library.canvas("1", library.image("/a", picture)))
    library.put("/a/info.json", {"width": 90_000, "height": 90_000, "profile": "level1"})
    with pytest.raises(InputError, match="limit is 1000 megapixels"):
        CanvasImage(canvas, web)
    assert library.asked[-1] == "/a/info.json"


PAGE = np.full((900, 600), 200, np.uint8)


@pytest.mark.parametrize("way", ["redirect", "id", "wrong id"])
def test_pictures_are_asked_for_where_info_json_says(library, canvas_of, web, way):
    library.image("/new", PAGE)
    named, info = "/new" if way == "wrong id" else "/old", library.services["/new"].info()
    said = {"@id": library.address + ("/inner" if way == "wrong id" else "/new")}
    answer = (
        (302, {"Location": "/new/info.json"}, b"")
        if way == "redirect"
        else (200, {}, json.dumps(info | said).encode())
    )
    library.interfere = lambda path: answer if path == f"{named}/info.json" else None
    body = {"id": f"{library.address}/missing.jpg", "service": [{"@id": library.address + named}]}
    image = CanvasImage(canvas_of(library.canvas("1", body)), web)
    assert error(image.read(image.whole), PAGE) < 2


def test_a_small_copy_is_named(library, collection):
    dead = {"id": library.put("/thumb.png", PAGE[::5, ::5]), "service": [{"@id": f"{library.address}/gone"}]}
    limited = library.image("/limited", PAGE, level=0, sizes=[(100, 150)], limits={"maxWidth": 200})
    small = library.image("/small", PAGE[::5, ::5])
    canvases = [library.canvas(name, body) for name, body in zip("abc", (dead, limited, small), strict=True)]
    added = oakgall.add(library.manifest("book", canvases), collection=collection, jobs=1)
    assert ["small copy of page" in failure.cause for failure in added.failures] == [True, True]
    assert "small copy of 1 page" in added.notes[0]
