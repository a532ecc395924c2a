import base64
import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import oakgall

READY = "#lightbox[aria-busy=false]"
VIEWS = """() => [...document.querySelectorAll(".viewer-canvas")].map((one) => {
    const { viewport } = OpenSeadragon.getViewer(one);
    return [viewport.getZoom(true) / viewport.getHomeZoom(), viewport.getCenter(true).x];
})"""


@pytest.fixture(scope="module")
def pictures(tmp_path_factory, printed):
    folder = tmp_path_factory.mktemp("compare")
    made = {"block": printed(1, 0, 300), "again": printed(1, 1, 300), "recut": printed(1, 1, 300, cutter=1)}
    for name, grey in made.items():
        Image.fromarray(grey).save(folder / f"{name}.png")
    return folder


def decoded(address):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))), float)


def test_tell_a_block_from_a_recut_copy(visit, collection, pictures):
    page = visit(collection, "/compare")
    page.set_input_files("[data-side=a] input[type=file]", pictures / "block.png")
    page.wait_for_selector(".landing img")
    page.set_input_files("[data-side=b] input[type=file]", pictures / "recut.png")
    page.wait_for_selector(READY)
    expect(page.locator("#finding .verdict")).to_have_text("copy")
    with page.expect_download() as download:
        page.get_by_role("link", name="PNG").click()
    assert download.value.suggested_filename.endswith(".png comparison.png")
    figure = np.asarray(Image.open(download.value.path()).convert("RGB"), int)
    blueness = figure[..., 2] - figure[..., 0]
    assert min((blueness > 100).mean(), (blueness < -100).mean()) > 0.002

    page.get_by_role("link", name="Change B").click()
    page.set_input_files("[data-side=b] input[type=file]", pictures / "again.png")
    page.wait_for_selector("#finding [data-verdict='same block']")


def test_every_mode_keeps_one_zoom_and_has_an_address(visit, collection, pictures):
    page = visit(collection, "/compare")
    page.set_input_files("[data-side=a] input[type=file]", [pictures / "block.png", pictures / "again.png"])
    page.wait_for_selector(READY)
    page.locator("#pane-b").get_by_label("Zoom in").click()
    page.wait_for_function(f"() => ({VIEWS})().every(([zoom]) => Math.abs(zoom - 1.6) < 0.001)")
    page.locator("#pane-a [role=application]").press("ArrowRight")
    page.wait_for_function(f"() => ({VIEWS})().every(([, x]) => x > 0.52)")

    page.keyboard.press("2")
    for opacity in "01":
        page.wait_for_function(
            f"() => getComputedStyle(document.getElementById('pane-b')).opacity == {opacity}"
        )
    in_step = "([a, b]) => a[0] > 1.1 && a.every((x, i) => Math.abs(x - b[i]) < 1e-6)"
    page.wait_for_function(f"() => ({in_step})(({VIEWS})())")
    page.keyboard.press("3")
    page.get_by_label("Where A ends").fill("25")
    expect(page.locator("#pane-b")).to_have_css("clip-path", "inset(0px 0px 0px 25%)")
    page.keyboard.press("4")
    page.wait_for_url("**mode=overlay")
    page.reload()
    page.wait_for_selector(READY)
    expect(page.get_by_role("button", name="Overlay")).to_have_attribute("aria-pressed", "true")


def test_the_layers_are_drawn(visit, collection, pictures):
    oakgall.add(pictures, collection=collection, crops=True, jobs=1)
    page = visit(collection, "/compare/layers?picture=1")
    assert page.locator(".layers img").evaluate("(image) => image.naturalWidth") > 2000


@pytest.mark.slow
def test_pictures_are_aligned_from_the_scans_while_those_are_unchanged(client, collection, tmp_path, printed):
    (tmp_path / "book").mkdir()
    Image.fromarray(printed(1, 0, 600)).save(tmp_path / "book" / "a.png")
    Image.fromarray(np.rot90(printed(1, 1, 600))).save(tmp_path / "book" / "b.png")
    oakgall.add(tmp_path / "book", collection=collection, crops=True, jobs=1)
    http = client(collection)

    found = http.get("/api/compare?a=1&b=2").json()
    a, b = (decoded(found[side]["aligned"]) for side in "ab")
    assert found["standing"] == "The collection has both in block 1."
    assert a.size > 550**2
    assert np.corrcoef(a.ravel(), b.ravel())[0, 1] > 0.7

    (tmp_path / "book" / "a.png").unlink()
    Image.fromarray(printed(2, 0, 600)).save(tmp_path / "book" / "b.png")
    offline = http.get("/api/compare?a=1&b=2").json()
    assert offline["judgement"] == found["judgement"]
    assert [answer[side]["is_reduced"] for answer in (found, offline) for side in "ab"] == [
        False,
        False,
        True,
        True,
    ]
