import zipfile

import pytest
from playwright.sync_api import expect

import oakgall


@pytest.fixture
def shop(demo, tmp_path):
    """The demo's collection, with markup in a title."""
    collection = demo / "collection"
    unsigned = next(book.name for book in oakgall.books(collection=collection) if not book.printer)
    (tmp_path / "books.csv").write_text(f"book,title\n{unsigned},<script>alert(1)</script>\n", "utf-8")
    oakgall.add([], collection=collection, metadata=tmp_path / "books.csv")
    return collection, unsigned


def test_name_the_printer_of_an_unsigned_book(visit, shop):
    collection, unsigned = shop
    best = oakgall.attribute(unsigned, collection=collection).candidates[0]
    page = visit(collection, "/answers")
    page.get_by_label("Book to attribute").fill(unsigned[2:].upper())
    page.get_by_role("button", name="Find the printer").click()
    text = page.frame_locator("iframe").locator("body")
    expect(text).to_contain_text("<script>alert(1)</script>")
    expect(text).to_contain_text(best.printer)
    assert best.finding == "likely"
    with page.expect_download() as saved:
        page.get_by_role("link", name="Download").click()
    assert saved.value.path().read_text("utf-8").count("data:image/jpeg") >= 2 * len(best.blocks)


def test_put_undated_editions_in_order(visit, shop):
    collection, unsigned = shop
    page = visit(collection, "/answers")
    expect(page.get_by_label("Book to place")).to_have_value(unsigned)
    page.get_by_role("button", name="Find the order").click()
    expect(page.locator(".wear p").first).to_contain_text("after")
    page.locator("tbody tr").first.locator("td").nth(2).get_by_role("link").click()
    expect(page.locator("h1")).to_contain_text("Wear of block")
    assert page.locator(".wear img").evaluate("image => image.decode().then(() => image.naturalWidth)") > 1000


def test_the_catalogue_and_the_exports(visit, shop):
    collection, _ = shop
    page = visit(collection, "/answers")
    for name, member in (("Tables", "tables.xlsx"), ("Crops", "crops/1.png")):
        with page.expect_download() as saved:
            page.get_by_role("button", name=name).click()
        assert member in zipfile.ZipFile(saved.value.path()).namelist()
        assert saved.value.suggested_filename == f"collection {name.lower()}.zip"
    page.get_by_role("button", name="Show the catalogue").click()
    expect(page.frame_locator("iframe").locator("h1")).to_contain_text("The blocks of")


def test_the_api_gives_the_commands_rows_and_names_what_is_wrong(client, shop):
    collection, unsigned = shop
    api = client(collection)
    assert api.get("/api/attribution", params={"book": unsigned}).json()[0]["finding"] == "likely"
    assert api.get("/api/wear", params={"book": unsigned}).json()["steps"]
    refused = api.get("/api/wear", params={"block": 9999})
    assert (refused.status_code, "no block 9999" in refused.json()["detail"]) == (400, True)


def test_a_block_that_gives_no_order_has_no_empty_figure(client, shop):
    collection, _ = shop
    fleuron = next(block for block in oakgall.blocks(collection=collection) if block.kind == "fleuron")
    page = client(collection).get("/answers/wear", params={"block": fleuron.number}).text
    assert "gives no order" in page
    assert "wear.png" not in page


def test_draw_a_mark_then_reject_it(visit, shop):
    collection, _ = shop
    block = next(
        wear.block for wear in oakgall.wear_of_collection(collection=collection).blocks if wear.steps
    )
    page = visit(collection, f"/blocks/{block.number}")
    page.get_by_role("link", name="Look for damage").click()
    expect(page.locator("#caption")).to_contain_text("1 of")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#caption")).to_contain_text("2 of")
    table = page.locator("#table").bounding_box()
    page.mouse.move(x := table["x"] + table["width"] / 2, y := table["y"] + table["height"] / 2)
    page.mouse.down()
    page.mouse.move(x + 30, y + 30)
    page.mouse.up()
    page.get_by_label("Whole").first.check()
    page.get_by_label("Lost").last.check()
    page.get_by_role("button", name="Confirm as below").dblclick()
    page.get_by_role("button", name="(confirmed)").click()
    page.get_by_role("button", name="It is no damage").click()
    expect(page.locator(".decided li")).to_have_count(2)
    assert [(said.action, said.state) for said in oakgall.decisions(collection=collection)] == [
        ("mark", "replaced by 2"),
        ("no mark", "stands"),
    ]


def test_see_a_books_twin_and_overrule_it(visit, twins_shelf):
    page = visit(twins_shelf)
    page.get_by_role("link", name="first", exact=True).click()
    expect(page.locator("#twins")).to_have_text("reissue: 1 page from one setting, with another printer")
    page.get_by_role("link", name="Other copies").click()
    expect(page.locator("main")).to_contain_text("false imprint")
    assert (
        page.locator(".twins img").evaluate("image => image.decode().then(() => image.naturalWidth)") > 1000
    )
    page.get_by_role("button", name="Count them as two editions").click()
    expect(page.locator(".twins")).to_contain_text("by a decision")


def test_a_books_own_page_has_its_leads_and_its_place(visit, click, shop):
    collection, unsigned = shop
    page = visit(collection)
    click(page, "<script>alert(1)</script>")
    expect(page.locator("#leads b").first).to_have_text(
        oakgall.attribute(unsigned, collection=collection).candidates[0].printer
    )
    expect(page.locator("#order")).to_contain_text(
        oakgall.wear_of_book(unsigned, collection=collection).bounds[1:]
    )


def test_the_whole_collection_is_attributed_and_ordered(visit, click, shop):
    collection, unsigned = shop
    page = visit(collection)
    click(page, "Answers", "Every book that names no printer")
    expect(page.locator("tbody tr", has_text=unsigned)).to_contain_text("likely")
    click(page, "Tick those shown", "Judge the ticked as one shop's")
    expect(page.frame_locator("iframe").locator("h1")).to_contain_text("Who printed")
    click(page, "Answers", "The order of all the books", "Examine every block")
    expect(page.locator("tbody tr")).to_have_count(
        len(list(oakgall.wear_of_collection(collection=collection).orderings()))
    )
