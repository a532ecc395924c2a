import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import oakgall
from oakgall.curation import dropped
from oakgall.curation.dropped import DROPPED, is_as_dropped, keep_dropped
from oakgall.paths import CACHE
from oakgall.specimens.printed.library import make_library

COPY = """bytes => navigator.clipboard.write(
    [new ClipboardItem({ "image/png": new Blob([new Uint8Array(bytes)], { type: "image/png" }) })]
)"""


@pytest.fixture(scope="module")
def shelf(tmp_path_factory, printed):
    """Impressions 1 and 2 are of one block and 3 of another, with their scans gone. Then comes a page."""
    folder = tmp_path_factory.mktemp("search")
    for name in ("crops", "book"):
        (folder / name).mkdir()
    for name, (block, pull) in {"a": (1, 0), "b": (1, 1), "c": (2, 0)}.items():
        Image.fromarray(printed(block, pull)).save(folder / "crops" / f"{name}.png")
    Image.fromarray(printed(1, 2)).save(folder / "query.png")
    Image.fromarray(np.hstack([printed(3)[:190, :190], printed(1, 2)[:190, :190]])).save(folder / "two.png")
    (book,) = make_library(np.random.default_rng(0), printers=1, books_each=1, pages_each=2)
    Image.fromarray(book.pages[1].image).save(folder / "book" / "leaf.jpg", quality=92)
    oakgall.add(folder / "crops", collection=folder / "c", crops=True, jobs=1)
    oakgall.add(folder / "book", collection=folder / "c", jobs=1)
    oakgall.decide(collection=folder / "c").label("crops", "b", "<script>")
    shutil.rmtree(folder / "crops")
    return folder


def same_block(page):
    """Return the numbers of the results that are from the same block, once the search is over."""
    page.wait_for_selector("#found > section")
    links = page.locator(".result:has([data-verdict='same block']) .mount").all()
    return sorted(int(link.get_attribute("href").rpartition("=")[2]) for link in links)


@pytest.mark.parametrize("way", ["drop", "paste", "choose"])
def test_a_picture_finds_its_block(visit, click, drag, shelf, way):
    page = visit(shelf / "c")
    click(page, "Search")
    if way == "choose":
        page.set_input_files("input[type=file]", shelf / "query.png")
    elif way == "drop":
        drag(page, "#drop", shelf / "query.png")
    else:
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.evaluate(COPY, list((shelf / "query.png").read_bytes()))
        page.keyboard.press("ControlOrMeta+V")
    assert same_block(page) == [1, 2]
    expect(page.locator("h1")).to_have_text("image.png" if way == "paste" else "query.png")


def test_a_whole_page_gives_the_commands_matches_and_each_opens(visit, click, drag, shelf):
    leaf = shelf / "book" / "leaf.jpg"
    matches = oakgall.search(leaf, collection=shelf / "c").matches
    page = visit(shelf / "c")
    click(page, "Search")
    drag(page, "#drop", leaf)
    assert (
        same_block(page)
        == sorted(one.impression.id for one in matches if one.judgement.verdict == "same block")
        != []
    )
    expect(page.get_by_role("button", name="Every ornament")).to_have_attribute("aria-pressed", "true")
    page.locator(".result .mount").first.click()
    page.wait_for_selector("#finding [data-verdict='same block']")


def test_an_impression_is_searched_for_without_its_scan_by_every_method(visit, shelf):
    page = visit(shelf / "c", "/search?impression=1")
    assert same_block(page) == [2]
    expect(page.locator(".result").first).to_contain_text("crops, <script>")
    for method in ("mst", "pgh"):
        with page.expect_event("load"):
            page.select_option("#method", method)
        assert same_block(page) == [2]
        expect(page.locator(".result").first).to_contain_text("likeness")
    page.get_by_label("Compare with no. 2").click()
    page.wait_for_selector("#finding [data-verdict='same block']")


def test_a_box_on_a_dropped_picture_shows_the_part_that_matched(visit, shelf):
    page = visit(shelf / "c", "/search")
    page.set_input_files("input[type=file]", shelf / "two.png")
    page.wait_for_selector("#found > section")
    page.get_by_role("button", name="Draw a box").click()
    sheet = page.locator(".sheet").bounding_box()
    middle = sheet["y"] + sheet["height"] / 2
    page.mouse.move(sheet["x"] + 0.52 * sheet["width"], middle - 0.23 * sheet["width"])
    page.mouse.down()
    page.mouse.move(sheet["x"] + 0.82 * sheet["width"], middle + 0.23 * sheet["width"])
    page.mouse.up()
    with page.expect_navigation(url="**box=*"):
        page.keyboard.press("Enter")
    assert same_block(page) == [1, 2]
    frame, part = (
        page.locator(f".result {selector}").first.bounding_box() for selector in (".frame", ".outline")
    )
    assert part["x"] - frame["x"] < 0.2 * frame["width"]
    assert 0.4 < part["width"] / frame["width"] < 0.75


def test_every_ornament_on_a_dropped_page_and_a_box_on_a_stored_one(visit, shelf):
    on_page = oakgall.impressions(collection=shelf / "c", book="book")
    page = visit(shelf / "c", "/search")
    page.set_input_files("input[type=file]", shelf / "book" / "leaf.jpg")
    page.wait_for_selector("#found > section")
    with page.expect_navigation(url="**every=true"):
        page.get_by_role("button", name="Every ornament").click()
    assert same_block(page) == [impression.id for impression in on_page]
    expect(page.locator("#query .outline")).to_have_count(len(on_page))

    page.goto(f"/search?page=4&box={on_page[0].box}")
    assert same_block(page) == [on_page[0].id]
    expect(page.locator(".result").first).to_contain_text("the one in your box")


def test_an_empty_collection_says_what_to_do(visit, shelf, collection):
    page = visit(collection, "/search")
    page.set_input_files("input[type=file]", shelf / "query.png")
    page.get_by_role("link", name="Add books").wait_for()


@pytest.mark.slow
def test_what_is_no_picture_is_refused_by_its_name(client, shelf):
    http = client(shelf / "c")
    before = set((shelf / "c" / CACHE / DROPPED).glob("*"))
    refusal = http.post("/api/pictures", params={"name": "notes.txt"}, content=b"words")
    assert refusal.json()["detail"].startswith("notes.txt is not a JPEG")
    assert set((shelf / "c" / CACHE / DROPPED).glob("*")) == before
    assert "names no picture" in http.get("/api/pictures/query.png").text
    assert "Drop it again" in http.get(f"/search?picture=file-{'0' * 20}").text
    assert "cannot be opened" in http.get("/search?page=1&box=0,0,90,90").text
    assert "off its page" in http.get("/search?page=4&box=9000,0,90,90").text


@pytest.mark.slow
def test_only_the_latest_dropped_pictures_are_kept(shelf, tmp_path, monkeypatch):
    content = (shelf / "query.png").read_bytes()
    monkeypatch.setattr(dropped, "KEPT_BYTES", 2.5 * len(content))
    for name in "abc":
        keep_dropped(tmp_path, name, content)
    assert len(list((tmp_path / CACHE / DROPPED).iterdir())) == 2


def test_a_dropped_picture_is_first_decoded_outside_the_server(shelf, tmp_path, monkeypatch):
    monkeypatch.setattr(dropped, "query_from_image", lambda _: pytest.fail("decoded in the server"))
    key = keep_dropped(tmp_path, "query.png", (shelf / "query.png").read_bytes())
    assert is_as_dropped(tmp_path / CACHE / DROPPED / key)
