import io
import re
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import oakgall
from oakgall.collection import Collection
from oakgall.curation.books import describe
from oakgall.geometry import Box
from oakgall.workbench.zoom import Pyramid, tile_response

ORNAMENT = Box(300, 400, 200, 200)


@pytest.fixture(scope="module")
def shelf(tmp_path_factory, printed):
    """Impressions 1 and 3 are of one block, and 2 and 4 of their own. Page 5 is a leaf with impression 5."""
    folder = tmp_path_factory.mktemp("browse")
    for book, crops in {"early": [(1, 0), (2, 0)], "late": [(1, 1), (3, 0)]}.items():
        (folder / "crops" / book).mkdir(parents=True)
        for place, crop in enumerate(crops):
            Image.fromarray(printed(*crop)).save(folder / "crops" / book / f"f{place}.png")
    (folder / "leaf").mkdir()
    leaf = Image.new("RGB", (1000, 1500), (235, 225, 200))
    for block, top in ((4, 400), (5, 900)):
        leaf.paste(Image.fromarray(printed(block)).resize((200, 200)), (300, top))
    leaf.save(folder / "leaf" / "a1.png")
    collection = folder / "collection"
    oakgall.add([folder / "crops", folder / "leaf"], collection=collection, crops=True, jobs=1)
    decider = oakgall.decide(collection=collection)
    decider.move_box(5, ORNAMENT)
    for block, kind in {1: "initial", 2: "initial", 4: "device", 5: "initial"}.items():
        decider.kind(block, kind)
    describe(oakgall.Book("early", "<script>", "[Étienne Dolet]", date="[ca. 1540]"), collection=collection)
    describe(oakgall.Book("late", printer="Jean de Tournes", date="1560"), collection=collection)
    return collection


@pytest.fixture
def stock(shelf, tmp_path):
    return shutil.copytree(shelf, tmp_path / "stock")


def blocks(collection):
    return {block.number: block for block in oakgall.blocks(collection=collection)}


@pytest.mark.slow
def test_lists_are_filtered_and_paged(client, stock):
    oakgall.decide(collection=stock).letter(3, "Q")
    web = client(stock)

    def listed(query):
        books, pages, found = (
            web.get(f"/api/{listing}?{query}").json() for listing in ("books", "pages", "blocks")
        )
        return (
            [book["book"]["name"] for book in books["items"]],
            [page["id"] for page in pages["items"]],
            [item["number"] for item in found["items"]],
        )

    assert listed("printer=&earliest=&kind=") == (["early", "late", "leaf"], [1, 2, 3, 4, 5], [1, 2, 4, 5])
    assert listed("printer=étienne dolet") == (["early"], [1, 2], [1, 2])
    assert listed("earliest=1544&latest=1550") == (["early"], [1, 2], [1, 2])
    assert listed("earliest=1546") == (["late"], [3, 4], [1, 4])
    assert listed("kind=device") == (["late"], [4], [4])
    assert listed("letter=q") == (["early", "late"], [1, 3], [1])
    assert listed("kind=initial&letter=none") == (["early", "leaf"], [2, 5], [2, 5])
    assert listed("text=etienne") == (["early"], [1, 2], [])
    assert listed("text=3") == ([], [], [1])
    assert listed("text=' OR 1 --{}") == ([], [], [])
    assert listed("offset=2&limit=1") == (["leaf"], [3], [4])
    assert web.get("/api/blocks?offset=9").json()["total"] == 4
    first = web.get("/api/blocks?order=books&book=late").json()["items"][0]
    assert (first["number"], first["impressions"], first["books"], first["letter"]) == (1, 2, 2, "Q")
    for address in ("/pages/99", "/blocks/99", "/impressions/99", "/books/view?book=x", f"/pages/{10**30}"):
        assert web.get(address).is_client_error


def test_tiles_show_the_part_that_they_are_named_for():
    across, down = np.meshgrid(np.arange(1025) // 5, np.arange(1300) // 6)
    pyramid = Pyramid(np.dstack([across, down, down]).astype(np.uint8))
    for place, size, corner in (((0, 1, 2), (512, 276), (102, 170)), ((1, 1, 1), (1, 138), (204, 170))):
        tile = Image.open(io.BytesIO(tile_response(pyramid, *place).body))
        assert tile.size == size
        assert tile.getpixel((0, 0))[:2] == pytest.approx(corner, abs=3)


def test_a_book_is_found_described_scaled_and_removed(visit, stock):
    page = visit(stock, "/books")
    page.get_by_label("Printer").select_option("Étienne Dolet")
    page.get_by_role("button", name="Show").click()
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_role("link", name="<script>").click()
    expect(page.locator("h1")).to_have_text("<script>")
    page.get_by_role("button", name="Edit catalogue data").click()
    page.get_by_label("Date", exact=True).fill("")
    page.get_by_label("Place", exact=True).fill("Lyon")
    with page.expect_event("load"):
        page.keyboard.press("Enter")
    expected = oakgall.Book("early", "<script>", "[Étienne Dolet]", place="Lyon")
    assert oakgall.books(collection=stock)[0] == expected
    page.get_by_role("button", name="Set scale").click()
    page.get_by_label("Pixels an inch").fill("400")
    with page.expect_event("load"):
        page.keyboard.press("Enter")
    expect(page.locator(".details")).to_contain_text("400 pixels an inch")
    page.get_by_role("button", name="Remove", exact=True).click()
    expect(page.locator("#remove")).to_contain_text("2 decisions")
    page.get_by_role("button", name="Remove the book").click()
    page.wait_for_url("**/books")
    assert list(blocks(stock)) == [1, 4, 5]


def test_boxes_are_corrected_drawn_and_deleted(visit, stock):
    page = visit(stock, "/impressions/5")
    page.get_by_role("button", name="Correct box").click()
    page.keyboard.press("Shift+ArrowRight")
    with page.expect_event("load"):
        page.keyboard.press("Enter")
    box = blocks(stock)[5].impressions[0].box
    assert (box.x, box.y, box.height) == (300, 400, 200)
    assert box.width > 200

    page.goto("/pages/5")
    page.get_by_role("button", name="Draw a box").click()
    seen = page.locator(".outline").bounding_box()
    top = seen["y"] + 2.5 * seen["height"]
    page.mouse.move(seen["x"], top)
    page.mouse.down()
    page.mouse.move(seen["x"] + seen["height"], top + seen["height"], steps=2)
    page.mouse.up()
    page.wait_for_url(re.compile("box="))
    page.reload()
    with page.expect_event("load"):
        page.get_by_role("button", name="Add as an ornament").click()
    assert blocks(stock)[6].impressions[0].box.overlap(Box(300, 900, 200, 200)) > 0.9
    with page.expect_event("load"):
        page.get_by_role("button", name="Delete").click()
    assert 6 not in blocks(stock)
    page.get_by_label("Signature").fill("A1r")
    page.keyboard.press("Enter")
    page.locator("h1", has_text="A1r").wait_for()

    page.locator("#draw:enabled").wait_for()
    for key in ("b", "Enter", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    with page.expect_request(re.compile(r"/search\?page=5&box=\d+,\d+,\d+,\d+$")):
        page.keyboard.press("Enter")


def test_a_block_is_described_split_and_joined(visit, stock):
    page = visit(stock, "/blocks/3")
    expect(page.locator("#block")).to_contain_text("Number 3 now belongs to this block")
    page.get_by_label("Name").fill("<b>Heron</b>")
    page.get_by_label("Note").fill("Cracked")
    page.get_by_label("Kind").select_option("tailpiece")
    page.get_by_label("No evidence").check()
    with page.expect_event("load"):
        page.get_by_role("button", name="Save").click()
    expect(page.locator("h1")).to_have_text("Block 1: <b>Heron</b>")
    block = blocks(stock)[1]
    assert (block.note, block.kind, block.excluded) == ("Cracked", "tailpiece", True)
    page.get_by_label("No evidence").uncheck()
    with page.expect_event("load"):
        page.get_by_role("button", name="Save").click()
    assert not blocks(stock)[1].excluded
    page.get_by_role("checkbox", name="Impression 3").check()
    with page.expect_event("load"):
        page.get_by_role("button", name="Split off").click()
    assert list(blocks(stock)) == [1, 2, 3, 4, 5]
    page.get_by_label("Its number").fill("4")
    page.keyboard.press("Enter")
    with page.expect_event("load"):
        page.get_by_role("button", name="Join them").click()
    assert [impression.id for impression in blocks(stock)[1].impressions] == [1, 4]


def test_initials_get_their_letters_from_the_keyboard(visit, stock):
    page = visit(stock, "/blocks/letters")
    page.keyboard.type("q x")
    page.keyboard.press("Backspace")
    page.keyboard.insert_text("ω")
    with page.expect_event("load"):
        page.keyboard.press("Enter")
    assert {number: block.letter for number, block in blocks(stock).items()} == {1: "Q", 2: "", 4: "", 5: "Ω"}


def test_a_scan_that_has_gone_is_explained(visit, stock, shelf):
    away = (shelf.parent / "leaf").rename(shelf.parent / "away")
    try:
        page = visit(stock, "/books/pages")
        expect(page.get_by_alt_text("Impression 5")).to_be_visible()
        page.goto("/pages/5")
        page.get_by_text("a1.png cannot be opened").wait_for()
        expect(page.get_by_role("button", name="Draw a box")).to_be_disabled()
    finally:
        away.rename(shelf.parent / "leaf")


@pytest.mark.slow
def test_a_box_that_is_drawn_while_books_are_added_is_matched_with_them(stock, shelf, monkeypatch):
    monkeypatch.setattr("oakgall.collection.database.PICTURES_LOCK_TIMEOUT_S", 0)
    decider = oakgall.decide(collection=stock)

    def draw_once(step, done, total):
        if not done and step == "Reading files":
            decider.add_box("leaf", "#1", Box(280, 380, 300, 300))

    oakgall.add(shelf.parent / "leaf", collection=stock, jobs=1, progress=draw_once)
    assert [impression.id for impression in blocks(stock)[5].impressions] == [5, 6]
    with Collection(stock).sole_job() as hold_pictures:
        hold_pictures()
        with pytest.raises(oakgall.CollectionError, match="being matched"):
            decider.delete_box(6)
