import io
import threading

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import oakgall
from oakgall.curation.add import analyse
from oakgall.parallel import Workers, _done_here
from oakgall.specimens.printed.library import make_library
from oakgall.specimens.saving import write_specimen_books


@pytest.fixture(autouse=True)
def _in_this_process(monkeypatch):
    monkeypatch.setattr(Workers, "_submit", lambda _, work, task: _done_here(work, task))


def pick(page, button, folder, file=None):
    page.get_by_role("button", name=button).click()
    page.get_by_label("Folder", exact=True).fill(str(folder))
    page.keyboard.press("Enter")
    page.locator(".picker nav").get_by_text(folder.name, exact=True).wait_for()
    page.get_by_role("button", name=file or "Choose this folder").click()


def add(page):
    page.get_by_role("button", name="Add to the collection").click()
    page.locator("#chosen li").first.wait_for(state="detached")
    return page.locator("#outcome")


def test_cataloguing_a_printers_stock_keeps_numbers_and_corrections(visit, drag, collection, tmp_path):
    library = make_library(np.random.default_rng(3), printers=1, books_each=2, pages_each=2)
    table = write_specimen_books(tmp_path / "scans", library)
    first, second = (tmp_path / "scans" / specimen.book.name for specimen in library)
    (first / "p009.jpg").write_bytes(b"not a picture")
    page = visit(collection)
    page.get_by_role("link", name="Add books").click()
    pick(page, "Choose a folder or PDF", first)
    pick(page, "Catalogue table", table.parent, "books.csv")
    outcome = add(page)
    for said in ("Read 2 pages", "p009.jpg", "1 book that the collection lacks"):
        expect(outcome).to_contain_text(said)
    initial = next(block for block in oakgall.blocks(collection=collection) if block.kind == "initial")
    page.goto(f"/blocks/{initial.number}")
    page.get_by_label("Name").fill("The great initial")
    with page.expect_event("load"):
        page.keyboard.press("Enter")
    page.goto("/impressions/1")
    with page.expect_event("load"):
        page.get_by_role("button", name="Delete").click()
    before = oakgall.impressions(collection=collection)

    page.goto("/add")
    drag(page, "#drop", second)
    pick(page, "Choose a folder or PDF", first)
    page.locator("input[type=file]").set_input_files(table)
    expect(add(page)).to_contain_text("Read 2 pages")
    assert oakgall.impressions(collection=collection, book=first.name) == before
    assert 1 not in [impression.id for impression in before]
    page.goto("/blocks")
    page.get_by_label("Printer").select_option(library[0].book.printer)
    page.get_by_label("Find").fill("great")
    page.keyboard.press("Enter")
    expect(page.locator("figure")).to_have_count(1)
    expect(page.locator("figure")).to_contain_text(f"Block {initial.number}: The great initial")
    expect(page.locator("figure")).to_contain_text("in 2 books")


def test_adding_can_be_left_cancelled_and_carried_on(visit, collection, printed, tmp_path, monkeypatch):
    go_on, original = threading.Event(), analyse.analyse_page
    monkeypatch.setattr(analyse, "analyse_page", lambda entry, web: go_on.wait(90) and original(entry, web))
    crop = Image.fromarray(printed(1))
    crop.save(tmp_path / "a.png")
    crop.save(tmp_path / "Hours.pdf", save_all=True, append_images=[crop.rotate(90)])
    page = visit(collection, "/add")
    page.locator("input[type=file]").set_input_files([tmp_path / "a.png", tmp_path / "Hours.pdf"])
    page.get_by_label("Name of their book").fill("Loose")
    page.get_by_label("Each image is").select_option("crops")
    page.get_by_role("button", name="Add to the collection").click()
    page.get_by_text("0 of 3").wait_for()
    page.get_by_role("link", name="browse").click()
    expect(page.locator("#unfinished")).to_contain_text("Hours")
    page.get_by_role("link", name="Adding books").click()
    page.get_by_role("button", name="Cancel").click()
    page.get_by_text("Stopping").wait_for()
    go_on.set()
    page.get_by_role("button", name="Carry on").click()
    page.get_by_role("link", name="See the blocks").wait_for()
    assert [impression.page.book for impression in oakgall.impressions(collection=collection)] == [
        "Loose",
        "Hours",
        "Hours",
    ]


def test_an_upload_stays_in_its_folder_and_replaces_nothing(client, collection):
    web = client(collection)
    batch = web.post("/api/uploads").json()["batch"]
    folder = collection / "uploads" / str(batch)

    def put(name, content=b"first"):
        return web.put(f"/api/uploads/{batch}", params={"name": name}, content=io.BytesIO(content))

    kept = {
        "../../up.jpg": ".%2E/.%2E/up.jpg",
        "/root.jpg": "_/root.jpg",
        "C:\\a.jpg": "C%3A%5Ca.jpg",
        "nul.jpg": "_nul.jpg",
    }
    for name, path in kept.items():
        assert put(name).json()["path"] == str(folder / path)
    assert "Rename one" in put("nul.jpg", b"second").text
    assert (folder / "_nul.jpg").read_bytes() == b"first"
    assert "too long" in put("a" * 300).text
    listing = web.get("/api/folders", params={"path": str(folder)}).json()
    assert [folder["name"] for folder in listing["folders"]] == ["_"]


def test_a_pasted_path_is_the_one_that_is_chosen(visit, collection, tmp_path):
    (tmp_path / "scans").mkdir()
    page = visit(collection, "/add")
    page.get_by_role("button", name="Choose a folder or PDF").click()
    page.get_by_label("Folder", exact=True).fill(f'"{tmp_path / "scans"}"')
    page.get_by_role("button", name="Choose this folder").click()
    expect(page.locator("#chosen span")).to_have_text(str(tmp_path / "scans"))


def drop_loose(page, drag, name, *files):
    drag(page, "#drop", *files)
    page.get_by_label("Name of their book").fill(name)
    page.get_by_label("Each image is").select_option("crops")


def test_a_dropped_book_has_the_name_that_was_typed_and_can_be_renamed(
    visit, drag, click, collection, crop_book
):
    name = "Who? Anon: 1582 a/b."
    page = visit(collection)
    click(page, "Add")
    drop_loose(page, drag, name, crop_book("loose", a=(1, 0)) / "a.png")
    add(page)
    click(page, name, "Rename")
    page.get_by_label("Its name").fill("Heures")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Heures")
    assert [book.name for book in oakgall.books(collection=collection)] == ["Heures"]
    click(page, "Undo decision 1")
    expect(page.locator("h1")).to_have_text(name)


def test_a_mended_page_dropped_under_its_books_name_joins_it(visit, drag, click, collection, crop_book):
    whole = crop_book("Hours", p1=(1, 0), p2=(2, 0), p3=(3, 0))
    mended = (whole / "p2.png").rename(whole.parent / "p2.png")
    (whole / "p2.png").write_bytes(b"broken")
    page = visit(collection)
    click(page, "Add")
    drag(page, "#drop", whole)
    page.get_by_label("Each image is").select_option("crops")
    expect(add(page)).to_contain_text("1 could not be used")
    drop_loose(page, drag, "Hours", mended)
    expect(add(page)).to_contain_text("Recognised Hours. Its pages: 1 added.")
    pages = oakgall.pages(collection=collection)
    assert [(page.book, page.label) for page in pages] == [("Hours", f"p{number}") for number in (1, 2, 3)]


def test_a_folder_with_a_books_name_does_not_join_it_unasked(visit, drag, click, collection, crop_book):
    oakgall.add(crop_book("first/scans", a=(1, 0)), collection=collection, crops=True)
    page = visit(collection)
    click(page, "Add")
    drag(page, "#drop", crop_book("second/scans", a=(2, 0)))
    click(page, "Add to the collection")
    expect(page.get_by_label("A book has this name")).to_be_focused()
    page.get_by_label("A book has this name").select_option("tell")
    add(page)
    assert [book.name for book in oakgall.books(collection=collection)] == ["scans", "scans (2)"]


@pytest.mark.parametrize("way", ["drop", "pick"])
def test_a_folder_brings_its_table(visit, drag, click, collection, crop_book, way):
    shop = crop_book("shop/Hours", a=(1, 0)).parent
    (shop / "Books.csv").write_text("book,printer,date\nHours,Kerver,1502\n")
    page = visit(collection)
    click(page, "Add")
    drag(page, "#drop", shop) if way == "drop" else pick(page, "Choose a folder or PDF", shop)
    expect(page.locator("#chosen")).to_contain_text("catalogue table")
    add(page)
    assert [(book.printer, book.date) for book in oakgall.books(collection=collection)] == [
        ("Kerver", "1502")
    ]
