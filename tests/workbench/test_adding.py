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


def drop_folder(page, folder):
    """Drag as the system does, since a script cannot make the entries of a folder."""
    zone = page.locator("#drop").bounding_box()
    place = {"x": zone["x"] + 20, "y": zone["y"] + 20}
    data = {"items": [], "files": [str(folder)], "dragOperationsMask": 1}
    session = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "data": data} | place)


def add(page):
    page.get_by_role("button", name="Add to the collection").click()
    page.locator("#chosen li").first.wait_for(state="detached")
    return page.locator("#outcome")


def test_cataloguing_a_printers_stock_keeps_numbers_and_corrections(visit, collection, tmp_path):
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
    drop_folder(page, second)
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
        "../../up.jpg": "_/_/up.jpg",
        "/root.jpg": "_/root.jpg",
        "C:\\a.jpg": "C__a.jpg",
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
