"""How leaves come to be in Inks, and what is kept of the questions about them."""

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image
from playwright.sync_api import expect

import oakgall
from oakgall.curation.decide.leaves import draw_region
from oakgall.geometry import Box
from oakgall.inks.bringing import bring_captures
from oakgall.inks.leaves import capture_picture, kept_captures
from oakgall.sources.captures import CaptureOptions
from oakgall.specimens.saving import write_specimen_manuscript


@pytest.fixture(scope="module")
def writing(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manuscript")
    write_specimen_manuscript(folder, np.random.default_rng(0))
    image = tifffile.imread(folder / "f1r_colour.tif")[150:700, 80:1000]
    return (image >> 8 * (image.itemsize - 1)).astype(np.uint8)


@pytest.fixture
def bands(writing, tmp_path):
    """Its writing is clearest at 550 nm."""
    (folder := tmp_path / "Add 17" / "0").mkdir(parents=True)
    grey, chance = cv2.cvtColor(writing, cv2.COLOR_RGB2GRAY).astype(float), np.random.default_rng(0)
    for name, strength in {"450nm": 0.4, "550nm": 1, "650nm": 0.5, "650nm_pca": 1}.items():
        band = 200 + strength * (grey - grey.max()) * 0.8 + chance.normal(0, 2, grey.shape)
        Image.fromarray(band.clip(1, 254).astype(np.uint8)).save(folder / f"{name}.png")
    return folder


@pytest.fixture
def pdf(writing, tmp_path):
    pages = [Image.new("RGB", writing.shape[1::-1], "white")] * 5
    pages[1] = Image.fromarray(writing)
    pages[0].save(tmp_path / "Will.pdf", save_all=True, append_images=pages[1:])
    return tmp_path / "Will.pdf"


def is_written_on(collection):
    return cv2.imdecode(np.frombuffer(capture_picture(1, collection=collection), np.uint8), 0).std() > 10


def test_a_page_of_a_book_leads_to_its_inks(visit, click, collection, pdf):
    oakgall.add(pdf, collection=collection, jobs=1)
    page = visit(collection)
    click(page, "Will")
    page.locator(".leaves figure > a").nth(1).click()
    click(page, "Its inks", "Study its inks")
    page.get_by_role("button", name="Map the inks").wait_for()
    assert is_written_on(collection)
    oakgall.rename("Will", "Testament", collection=collection)
    assert kept_captures(collection=collection)[0].capture.book == "Testament"


def test_a_page_of_a_dropped_pdf_is_a_leaf(visit, click, drag, collection, pdf):
    page = visit(collection)
    click(page, "Inks", "Bring a leaf")
    drag(page, "#scans", pdf)
    click(page, "Bring")
    expect(page.locator("#notice")).to_contain_text("Will has 5 pages")
    page.get_by_label("Pages of the PDF").fill("2")
    click(page, "Bring")
    expect(page.locator("h1")).to_have_text("Will, page 2")
    assert is_written_on(collection)


def test_a_folder_of_bands_is_one_leaf_by_default_and_opens_where_it_is_clearest(
    visit, click, drag, collection, bands
):
    page = visit(collection)
    click(page, "Inks", "Bring a leaf")
    drag(page, "#scans", bands.parent)
    click(page, "Bring")
    expect(page.locator("h1")).to_have_text("Add 17 0")
    expect(page.locator("#bands [aria-pressed=true]")).to_have_text("550 nm")
    expect(page.locator("#images")).to_contain_text("Left out: 650nm_pca.png")
    page.once("dialog", lambda dialog: dialog.accept("f. 3r"))
    click(page, "Rename…")
    expect(page.locator("h1")).to_have_text("f. 3r")


def test_a_leaf_names_its_frames_and_several_are_removed_at_once(
    visit, click, collection, bands, writing, tmp_path
):
    page = visit(collection)
    Image.new("L", writing.shape[1::-1], 230).save(tmp_path / "card.png")
    for band in ("450nm.png", "550nm.png"):
        bring_captures([bands / band], CaptureOptions(white=tmp_path / "card.png"), collection=collection)
    click(page, "Inks", "Add 17 0 450nm")
    expect(page.locator("#images")).to_contain_text("450 nm: 450nm.png; white frame card.png")
    click(page, "Inks")
    page.get_by_label("Tick all").check()
    page.once("dialog", lambda dialog: dialog.accept())
    click(page, "Remove…")
    expect(page.locator("#notice")).to_have_text("Removed 2 leaves.")
    assert kept_captures(collection=collection) == []


def test_a_result_is_stale_once_its_region_has_moved(visit, click, collection, writing, tmp_path):
    page = visit(collection)
    Image.fromarray(writing).save(tmp_path / "f1r.png")
    bring_captures([tmp_path / "f1r.png"], collection=collection)
    draw_region(1, Box(10, 10, 600, 250), "top", collection=collection)
    draw_region(1, Box(10, 270, 600, 250), "foot", collection=collection)
    click(page, "Inks", "f1r", "Compare the regions", "Bands and regions", "Adjust")
    page.keyboard.press("ArrowRight")
    click(page, "Compare the regions")
    expect(page.locator("#made")).to_contain_text("spectrum, version")
    with page.expect_download() as saved:
        click(page, "verdicts.csv")
    assert saved.value.suggested_filename == "f1r verdicts.csv"
    click(page, "Inks")
    rows = page.locator("#results tbody tr")
    expect(rows.locator("time")).to_have_count(2)
    assert ["stale" in row for row in rows.all_inner_texts()] == [False, True]
    report = oakgall.report(tmp_path / "report.html", collection=collection).read_text("utf-8")
    assert ("Comparison 1" in report, "Comparison 2" in report, "Left out as stale" in report) == (
        True,
        False,
        True,
    )
