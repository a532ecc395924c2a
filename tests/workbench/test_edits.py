"""Each edit is made once, and none is lost."""

import re

import pytest
from PIL import Image
from playwright.sync_api import expect

import oakgall
from oakgall.curation.decide.leaves import draw_region
from oakgall.geometry import Box
from oakgall.inks.bringing import bring_captures
from oakgall.inks.leaves import kept_capture


@pytest.fixture
def book(collection, crop_book):
    oakgall.add(crop_book("Hours", a=(1, 0), b=(1, 1), c=(2, 0)), collection=collection, crops=True, jobs=1)


@pytest.fixture
def leaf(visit, click, collection, printed, tmp_path):
    """The view of a leaf with three regions."""
    page = visit(collection, expected=["Failed to load resource"])
    Image.fromarray(printed(1)).save(tmp_path / "f1r.png")
    bring_captures([tmp_path / "f1r.png"], collection=collection)
    for place, name in enumerate("abc"):
        draw_region(1, Box(20, 20 + 50 * place, 100, 40), name, collection=collection)
    click(page, "Inks", "f1r")
    expect(page.locator("#regions li")).to_have_count(3)
    return page


def regions(collection):
    return {region.name: region.box for region in kept_capture(1, collection=collection).regions}


def test_a_double_click_makes_one_decision(visit, click, collection, book):
    page = visit(collection)
    click(page, "Blocks", re.compile("Block 1"))
    for tick in page.locator(".gallery input").all():
        tick.check()
    click(page, "Compare two ticked")
    button = page.get_by_role("button", name="Not the same")
    button.dblclick()
    expect(button).to_be_disabled()
    page.get_by_role("button", name="Undo").dblclick()
    expect(button).to_be_enabled()
    assert [said.action for said in oakgall.decisions(collection=collection)] == ["not the same", "undo"]


def test_a_typed_note_is_kept_when_blocks_are_joined(visit, click, collection, book):
    oakgall.decide(collection=collection).name(3, "Theirs")
    page = visit(collection)
    click(page, "Blocks", re.compile("Block 1"))
    page.get_by_label("Note").fill("Cracked by 1540")
    page.get_by_label("Name").fill("Ours")
    page.get_by_label("Its number").fill("3")
    click(page, "Look", "Join them")
    expect(page.locator(".gallery figure")).to_have_count(3)
    expect(page.get_by_label("Note")).to_have_value("Cracked by 1540")
    expect(page.locator("aside .warning")).to_contain_text("“Theirs” clashes with “Ours”")


def test_a_slow_double_click_deletes_one_region(leaf, collection):
    leaf.get_by_role("button", name="Delete").first.click()
    expect(leaf.locator("#regions li")).to_have_count(2)
    leaf.mouse.down(click_count=2)
    leaf.mouse.up(click_count=2)
    leaf.locator("#regions input").last.fill("last")
    leaf.keyboard.press("Enter")
    expect(leaf.locator(".outline").last).to_have_text("last")
    assert list(regions(collection)) == ["b", "last"]


def test_a_move_that_cannot_be_saved_is_said_and_kept(leaf, collection):
    before = regions(collection)["a"]
    leaf.context.set_offline(True)
    leaf.get_by_role("button", name="Adjust").first.click()
    leaf.keyboard.press("ArrowRight")
    expect(leaf.get_by_role("alert")).to_contain_text("Not saved. The workbench has stopped.")
    leaf.context.set_offline(False)
    leaf.get_by_role("button", name="Try again").click()
    expect(leaf.get_by_role("alert")).to_have_count(0)
    assert regions(collection)["a"].x > before.x


def test_a_name_that_is_taken_is_said_and_stays_to_be_mended(leaf, click):
    name = leaf.locator("#regions input").first
    name.fill("b")
    leaf.keyboard.press("Enter")
    expect(leaf.get_by_role("alert")).to_contain_text("already has a region named 'b'")
    expect(name).to_have_value("b")
    click(leaf, "Compare the regions")
    expect(leaf.locator("#notice")).to_contain_text("A region is not saved")
