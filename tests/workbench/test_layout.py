"""What is shown can be read: in a narrow window, and in the network."""

import re
from itertools import combinations

import pytest
from playwright.sync_api import expect

import oakgall
from oakgall.geometry import Box
from oakgall.reports.tables import save_csv

# Cytoscape keeps its graph on the element that holds it.
NAMES = """graph => graph._cyreg.cy.nodes().map(node => {
    const { x1, y1, w, h } = node.renderedBoundingBox();
    return [x1, y1, w, h, parseFloat(node.renderedStyle("font-size"))];
})"""


def overlapping(boxes):
    return [(a, b) for a, b in combinations(boxes, 2) if a.intersection(b).area > min(a.area, b.area) / 50]


@pytest.mark.parametrize("width", [680, 400])
def test_panels_stack_in_a_narrow_window(visit, click, demo, width):
    page = visit(demo / "collection")
    page.set_viewport_size({"width": width, "height": 768})
    steps = (
        "Blocks",
        re.compile("^Block 1"),
        re.compile("^Impression"),
        "Its inks",
        "Study its inks",
        "Blocks",
        re.compile("^Block 1"),
        "Search for its like",
        re.compile("^Compare with"),
        "Review",
        "Answers",
        "Show the network",
        "Books",
        "Add",
    )
    for step in steps:
        click(page, step)
        if step == "Study its inks":
            page.wait_for_selector("#bands [aria-pressed=true]")
        panels = page.locator("main.stage > *").evaluate_all(
            "all => all.map(one => one.getBoundingClientRect().toJSON())"
        )
        assert all(panel["width"] > width - 20 for panel in panels if panel["height"]), step
        assert not overlapping(
            [Box(*(round(panel[side]) for side in ("x", "y", "width", "height"))) for panel in panels]
        ), step
        assert page.evaluate("document.documentElement.scrollWidth") <= width, step


def test_the_network_shows_shops_and_then_books_whose_names_can_be_read(
    visit, click, collection, crop_book, tmp_path
):
    names = [f"Histoire de Melusine, {number}" for number in range(32)]
    books = [crop_book(name, a=(at % 4, at), b=(4 + at % 3, at)) for at, name in enumerate(names)]
    rows = [(name, f"Shop {at % 4}", 1500 + at) for at, name in enumerate(names)]
    save_csv(("book", "printer", "date"), rows, tmp_path / "books.csv")
    oakgall.add(books, collection=collection, crops=True, metadata=tmp_path / "books.csv")
    page = visit(collection)
    click(page, "Answers", "Show the network")

    def shown():
        page.wait_for_selector("#graph[aria-busy=false]")
        return page.locator("#graph").evaluate(NAMES)

    assert len(shown()) == 4
    click(page, "Show books of Shop 1")
    assert len(shown()) == 3 + 8
    click(page, "Show shops only", "Show all books")
    nodes = shown()
    assert len(nodes) == 32
    assert not overlapping([Box(*map(round, node[:4])) for node in nodes])
    assert min(node[4] for node in nodes) >= 11
    x, y, width, height, _ = nodes[0]
    page.locator("#graph").click(position={"x": x + width / 2, "y": y + height / 2})
    expect(page.locator("#chosen b a")).to_contain_text("Histoire")
    page.get_by_label("To", exact=True).fill("1509")
    page.keyboard.press("Tab")
    assert len(shown()) == 10
