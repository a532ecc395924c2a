import csv
import io
import re
import shutil
import time

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image
from playwright.sync_api import expect

import oakgall
from oakgall.curation.decide.leaves import draw_region
from oakgall.errors import UsageError
from oakgall.geometry import Box, Region
from oakgall.inks.bringing import bring_captures
from oakgall.inks.leaves import kept_capture
from oakgall.specimens.saving import write_specimen_manuscript

TEXT, GLOSS = Box(90, 165, 640, 520), Box(765, 250, 230, 290)
WIDTH, HEIGHT = 1050, 1400
MARKUP = "<script>"


@pytest.fixture(scope="module")
def manuscript(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manuscript")
    write_specimen_manuscript(folder, np.random.default_rng(0))
    return folder


@pytest.fixture
def small(manuscript, tmp_path):
    """A folder of bands of a corner of the first leaf."""
    (folder := tmp_path / "corner").mkdir()
    for name in ("f1r_colour.tif", "f1r_940nm.tif"):
        tifffile.imwrite(folder / name, tifffile.imread(manuscript / name)[200:600, 500:1000])
    return folder


@pytest.fixture
def collection(tmp_path):
    return tmp_path / "collection"


def finish(http, path, **body):
    job = http.post(f"/api/inks/{path}", json=body).raise_for_status().json()
    while job["state"] == "running":
        time.sleep(0.02)
        job = http.get(f"/api/jobs/{job['number']}").json()
    return job


def press(page, name):
    page.get_by_role("button", name=name).click()


def download(page, name):
    page.wait_for_load_state()  # until its figures are in, the links move
    with page.expect_download() as saved:
        page.get_by_role("link", name=name).last.click()
    return saved.value.path().read_bytes()


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def draw(page, box, name):
    """The whole leaf is in view, as tall as the viewer and in its middle."""
    view = page.locator("#viewer").bounding_box()
    scale = view["height"] / HEIGHT
    left = view["x"] + (view["width"] - scale * WIDTH) / 2
    press(page, "Draw a region")
    page.mouse.move(left + scale * box.x, view["y"] + scale * box.y)
    page.mouse.down()
    page.mouse.move(left + scale * box.right, view["y"] + scale * box.bottom)
    page.mouse.up()
    expect(page.locator("#regions li:last-child input")).to_be_focused()
    page.keyboard.type(f"{name}\n")
    expect(page.locator(".outline").last).to_have_text(name)


def test_find_later_additions_on_a_leaf(visit, manuscript, collection):
    page = visit(collection, "/inks")
    page.get_by_role("link", name="Bring a leaf").click()
    page.wait_for_selector("#scans.drop")
    page.set_input_files("#scans input", manuscript / "f1r_colour.tif")
    page.get_by_label("Name, if").fill(MARKUP)
    press(page, "Bring")
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    expect(page.locator("#bands [aria-pressed=true]")).to_have_text("colour")
    expect(page.get_by_role("button", name="See what fades")).to_be_disabled()
    press(page, "Map the inks")
    page.wait_for_selector("#groups")

    passages = rows_of(download(page, "passages.csv"))
    boxes = [
        (Box(*(int(row[side]) for side in ("x", "y", "width", "height"))), row["group"]) for row in passages
    ]
    gloss = max(boxes, key=lambda drawn: drawn[0].overlap(GLOSS))[1]
    assert gloss not in {group for box, group in boxes if box.intersection(TEXT).area > box.area / 2} | {""}
    page.wait_for_selector(".outline")
    press(page, f"next passage of group {gloss}")
    expect(page.locator(".outline.chosen")).to_have_text(gloss)
    page.keyboard.press("m")
    expect(page).to_have_url(re.compile("mode=photograph"))
    assert download(page, "map.pdf").startswith(b"%PDF")
    assert "Survey 1" in oakgall.report(collection / "report.html", collection=collection).read_text("utf-8")


def test_tell_iron_gall_from_carbon(visit, manuscript, collection):
    page = visit(collection, "/inks/new?form=pair")
    page.wait_for_selector("#infrared.drop")
    page.set_input_files("#visible input", manuscript / "f1r_colour.tif")
    page.set_input_files("#infrared input", manuscript / "f1r_940nm.tif")
    press(page, "Bring")
    expect(page.locator("#bands [aria-pressed=true]")).to_have_text("colour")
    draw(page, TEXT, "text")
    draw(page, GLOSS, MARKUP)
    assert kept_capture(1, collection=collection).regions[1].box.overlap(GLOSS) > 0.9

    press(page, "See what fades")
    text, gloss = (page.locator("#types li").nth(at) for at in (0, 1))
    expect(text.locator(".seen")).to_have_text(re.compile("^fades"))
    expect(text.locator("p")).to_contain_text("iron-gall")
    expect(gloss.locator("b")).to_have_text(MARKUP)
    expect(gloss.locator(".seen")).to_have_text("stays dark")
    expect(gloss.locator("p")).to_contain_text("carbon")
    page.wait_for_load_state()
    assert page.locator("#curves").evaluate("image => image.naturalWidth")

    page.get_by_role("link", name="Bands and regions").click()
    press(page, "Compare the regions")
    expect(page.locator("#verdicts .verdict")).to_have_text("different")
    expect(page.locator("#verdicts")).to_contain_text("90% interval")
    expect(page.locator(".matrix")).to_contain_text("≠")
    assert [row["verdict"] for row in rows_of(download(page, "verdicts.csv"))] == ["different"]
    page.goto("/inks")
    expect(page.locator("#results tbody tr")).to_have_count(2)


def test_follow_one_ink_and_picture_each_alone(visit, manuscript, collection):
    with oakgall.serve(collection=collection, port=0):
        bring_captures([manuscript / "f1r_colour.tif"], collection=collection)
    page = visit(collection, "/inks/captures/1")
    expect(page.locator("#bands [aria-pressed=true]")).to_have_text("colour")
    expect(page.get_by_role("button", name="Where else is its ink?")).to_be_disabled()
    draw(page, GLOSS, "gloss")
    press(page, "Where else is its ink?")
    page.wait_for_selector("#groups")
    tops = [int(row["y"]) for row in rows_of(download(page, "passages.csv")) if row["group"] == "1"]
    assert max(tops) > GLOSS.bottom  # the second gloss

    for button, picture in (("Show each ink alone", "2-group.png"), ("Bring out faded", "independent-1.tif")):
        page.goto("/inks/captures/1")
        expect(page.locator("#regions li")).to_have_count(1)
        press(page, button)
        page.wait_for_selector(".made")
        assert Image.open(io.BytesIO(download(page, picture))).size == (WIDTH, HEIGHT)


def test_bands_and_regions_work_from_the_keyboard_and_outlast_a_restart(visit, small, collection):
    with oakgall.serve(collection=collection, port=0):
        bring_captures([small], collection=collection)
    page = visit(collection, "/inks/captures/1")
    expect(page.locator("#bands [aria-pressed=true]")).to_have_text("colour")
    for key in ("d", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#regions input")).to_be_focused()
    page.keyboard.type("gloss\n")
    expect(page.locator(".outline")).to_have_text("gloss")
    (drawn,) = kept_capture(1, collection=collection).regions

    press(page, "Zoom in")
    page.wait_for_function("() => document.querySelector('.outline').offsetWidth > 188")
    page.keyboard.press("p")
    expect(page).to_have_url(re.compile("band=3"))
    expect(page.locator("#bands [aria-pressed=true]")).to_have_text("false colour")
    assert page.locator(".outline").bounding_box()["width"] == pytest.approx(1.6 * 120, rel=0.1)

    page.get_by_role("button", name="Adjust").press("Enter")
    for key in ("ArrowRight", "Shift+ArrowDown", "Enter"):
        page.keyboard.press(key)
    page.get_by_role("button", name="Delete").press("Enter")
    expect(page.locator("#regions li")).to_have_count(0)
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.keyboard.press("u")
    expect(page.locator("#regions li")).to_have_count(1)
    (moved,) = kept_capture(1, collection=collection).regions
    assert moved.box.x > drawn.box.x
    assert moved.box.height > drawn.box.height

    small.rename(small.with_name("elsewhere"))
    again = visit(collection, "/inks/captures/1")
    expect(again.locator("#regions input")).to_have_value("gloss")
    expect(again.locator("#offline")).to_contain_text("is offline")


def test_dropped_bands_and_a_dropped_table_become_captures(visit, small, collection):
    page = visit(collection, "/inks/new?form=bands")
    page.wait_for_selector("#bands.drop")
    page.set_input_files("#bands input", sorted(small.iterdir()))
    press(page, "Bring")
    expect(page.get_by_role("heading", level=1)).to_have_text("f1r")

    (small / "bands.csv").write_text("capture,file,wavelength_nm\na,f1r_colour.tif,\nb,f1r_940nm.tif,940\n")
    page.goto("/inks/new?form=table")
    page.set_input_files("#table input", sorted(small.iterdir()))
    press(page, "Bring")
    expect(page.locator("[name=capture]:checked")).to_have_count(2)
    expect(page.get_by_role("button", name="Compare whole leaves")).to_be_enabled()


@pytest.mark.slow
def test_moved_files_find_their_regions_again(client, small, collection):
    http = client(collection)
    assert finish(http, "captures", form="bands", paths=[str(small)])["result"]["numbers"] == [1]
    draw_region(1, Box(10, 10, 200, 200), "text", collection=collection)
    moved = small.rename(small.with_name("moved"))
    assert "offline" in finish(http, "results", question="survey", captures=[1])["error"]
    assert http.get("/api/inks/captures/1/bands/0/0/0/0").status_code == 200

    assert finish(http, "captures", form="bands", paths=[str(moved)])["result"]["numbers"] == [1]
    assert http.get("/api/inks/captures/1/bands/2").json() == {"problem": ""}
    assert [region.name for region in kept_capture(1, collection=collection).regions] == ["text"]

    other = shutil.copytree(moved, small)
    for file in other.iterdir():
        tifffile.imwrite(file, tifffile.imread(file)[::-1])
    assert finish(http, "captures", form="bands", paths=[str(other)])["result"]["numbers"] == [2]
    assert kept_capture(2, collection=collection).capture.name == "corner (2)"


def test_a_cube_is_a_capture_and_its_tiles_show_each_band(client, small, collection, tmp_path):
    colour, infrared = (tifffile.imread(small / f"f1r_{name}.tif") for name in ("colour", "940nm"))
    (folder := tmp_path / "cube").mkdir()
    np.stack([colour[..., 2], colour[..., 0], infrared]).astype("<u2").tofile(folder / "f1r.raw")
    (folder / "f1r.hdr").write_text(
        "ENVI\nsamples = 500\nlines = 400\nbands = 3\ndata type = 12\ninterleave = bsq\nbyte order = 0\n"
        "wavelength = {460, 610, 940}\n"
    )
    http = client(collection)
    assert finish(http, "captures", form="scans", paths=[str(folder)])["result"]["numbers"] == [1]
    shown = http.get("/api/inks/captures").json()[0]["outline"]["shown"]
    assert [band["name"] for band in shown] == ["460 nm", "610 nm", "940 nm", "false colour"]
    tiles = (http.get(f"/api/inks/captures/1/bands/{band}/0/0/0").content for band in (1, 3))
    blue, faded = (
        cv2.imdecode(np.frombuffer(tile, np.uint8), cv2.IMREAD_GRAYSCALE)[:, :220] for tile in tiles
    )
    assert np.quantile(faded, 0.02) > np.quantile(blue, 0.02) + 20
    assert http.get("/api/inks/captures/1/bands/5/0/0/0").status_code == 400


def test_a_page_is_brought_only_when_asked(visit, small, collection):
    (small / "f1r_940nm.tif").unlink()
    oakgall.add([small], collection=collection, jobs=1)
    page = visit(collection, "/inks?page=1")
    with pytest.raises(UsageError):
        kept_capture(1, collection=collection)
    press(page, "Study its inks")
    expect(page.locator("#bands [aria-pressed=true]")).to_have_text("colour")
    assert kept_capture(1, collection=collection).capture.book == "corner"
    page.goto("/inks?page=1")
    expect(page).to_have_url(re.compile("/inks/captures/1"))


@pytest.mark.slow
def test_a_band_that_does_not_line_up_is_explained(client, manuscript, small, collection):
    tifffile.imwrite(
        small / "f1r_940nm.tif", tifffile.imread(manuscript / "f2r_940nm.tif")[730:1130, 130:630]
    )
    http = client(collection)
    finish(http, "captures", form="bands", paths=[str(small)])
    assert "say that they are aligned" in http.get("/inks/captures/1").text
    assert finish(http, "captures/1/reading", aligned=True)["result"]["numbers"] == [1]
    assert kept_capture(1, collection=collection).outline.has_infrared


@pytest.mark.slow
def test_bad_regions_are_refused_and_results_keep_their_address(client, small, collection):
    http = client(collection)
    finish(http, "captures", form="bands", paths=[str(small)])
    regions, box = "/api/inks/captures/1/regions", {"x": 260, "y": 40, "width": 900, "height": 300}
    assert http.post(regions, json={"box": box, "name": "=gloss"}).json()["box"]["width"] == 240
    assert "already has" in http.post(regions, json={"box": box, "name": "=gloss"}).text
    assert "outside" in http.post(regions, json={"box": box | {"x": 500}}).text
    assert "deleted" in http.put(f"{regions}/9", json={"box": box}).text
    assert "two regions" in finish(http, "results", question="regions", captures=[1])["error"]

    first, second = (finish(http, "results", question="type", captures=[1])["result"] for _ in range(2))
    assert first == second
    address = f"/api/inks/results/{first['key']}"
    assert http.get(address).json()["types"][0]["seen"] == "stays dark"
    assert rows_of(http.get(f"{address}/files/regions.csv").content)[0]["name"] == "'=gloss"
    assert http.get(f"{address}/files/oakgall.sqlite").status_code == 400
    http.delete("/api/inks/captures/1")
    assert http.get(f"/inks/results/{first['key']}").status_code == 200
    http.delete(address)
    assert http.get("/api/inks/results").json() == []


def test_regions_as_records_give_what_a_table_gives(small, tmp_path):
    regions = [
        Region("text", "corner", Box(0, 0, 230, 400)),
        Region("gloss", "corner", Box(260, 40, 240, 300)),
    ]
    table = tmp_path / "regions.csv"
    table.write_text(
        "name,x,y,width,height\n" + "".join(f"{region.name},{region.box}\n" for region in regions)
    )
    by_records, by_table = (oakgall.compare_inks([small], regions=given).pairs for given in (regions, table))
    assert by_records == by_table
    for wrong in ([], [regions[0]] * 2, [Region("text", "another", TEXT)]):
        with pytest.raises(UsageError):
            oakgall.type_inks([small], regions=wrong)


@pytest.mark.slow
def test_the_result_on_an_infrared_pair_is_served_as_json(client, collection, small):
    http = client(collection)
    finish(http, "captures", form="pair", paths=[str(small / "f1r_colour.tif"), str(small / "f1r_940nm.tif")])
    key = finish(http, "results", question="type", captures=[1])["result"]["key"]
    assert http.get(f"/api/inks/results/{key}").raise_for_status().json()["types"]
