from datetime import UTC, datetime

import pytest
from PIL import Image
from playwright.sync_api import expect

import oakgall


@pytest.fixture
def crops(tmp_path, printed, collection):
    (tmp_path / "book").mkdir()
    for block in (1, 2):
        Image.fromarray(printed(block, 0)).save(tmp_path / "book" / f"{block}.png")
    oakgall.add(tmp_path / "book", collection=collection, crops=True, jobs=1)
    return tmp_path / "book"


def test_a_check_names_a_missing_scan(visit, click, collection, crops):
    started = datetime.now(UTC).replace(microsecond=0)
    page = visit(collection, "/check")
    page.get_by_role("button", name="Check now").click()
    expect(page.locator("h2")).to_contain_text("The collection was sound when it was checked")
    (crops / "2.png").unlink()
    click(page, "Books", "Check")
    checked = datetime.fromisoformat(page.locator("h2 time").get_attribute("datetime"))
    assert started <= checked <= datetime.now(UTC)
    page.get_by_role("button", name="Check again").click()
    expect(page.locator("#observations")).to_contain_text("book lacks 1 file")
    expect(page.get_by_role("button", name="Rebuild")).to_have_count(0)


def test_a_damaged_collection_opens_and_is_rebuilt_without_a_terminal(client, visit, collection, crops):
    oakgall.decide(collection=collection).name(1, "The great initial")
    (database,) = collection.glob("*.sqlite")
    with database.open("r+b") as file:
        file.write(bytes(16))
    refused = client(collection).get("/books").text
    assert "Check the collection" in refused
    assert "`oakgall" not in refused
    page = visit(collection, "/check")
    page.get_by_role("button", name="Check now").click()
    page.get_by_role("button", name="Rebuild the database").click()
    expect(page.locator("#observations")).to_contain_text("has been rebuilt")
    assert oakgall.blocks(collection=collection)[0].name == "The great initial"
