import shutil

import pytest
from PIL import Image
from playwright.sync_api import expect

import oakgall
from oakgall.collection.decisions import Action


@pytest.fixture(scope="module")
def undecided(tmp_path_factory, printed):
    """Two pairs, each of one block, and too small for a verdict."""
    folder = tmp_path_factory.mktemp("review")
    (folder / "book").mkdir()
    for name, (block, pull) in {"a": (1, 0), "b": (1, 1), "c": (2, 0), "d": (2, 1)}.items():
        small = Image.fromarray(printed(block, pull)).resize((46, 46), Image.Resampling.LANCZOS)
        small.save(folder / "book" / f"{name}.png")
    oakgall.add(folder / "book", collection=folder / "c", crops=True, jobs=1)
    assert len(oakgall.review(collection=folder / "c")) == 2
    return folder / "c"


@pytest.fixture
def collection(undecided, tmp_path):
    return shutil.copytree(undecided, tmp_path / "mine")


def press(page, key, then):
    page.wait_for_selector(f"[aria-keyshortcuts={key}][aria-disabled=false]")
    page.keyboard.press(key.lower())
    page.get_by_text(then).wait_for()


def standing(collection):
    log = oakgall.decisions(collection=collection)
    return [
        (decision.action, decision.about)
        for decision in log
        if not decision.undone and decision.action is not Action.UNDO
    ]


def test_pairs_are_settled_from_the_keyboard_and_undone(visit, collection):
    first, second = ((pair.a.id, pair.b.id) for pair in oakgall.review(collection=collection))
    page = visit(collection, "/review")
    press(page, "K", "Pair 2 of 2")
    page.reload()
    press(page, "B", "Pair 1 of 2")
    page.locator("#pane-a [role=application]").focus()
    press(page, "S", "Pair 1 of 1")
    press(page, "N", "No pair is waiting")
    assert standing(collection) == [
        ("join", "{} and {}".format(*first)),
        ("not the same", "{} from {}".format(*second)),
    ]
    assert len(oakgall.blocks(collection=collection)) == 3

    press(page, "U", "Pair 1 of 1")
    press(page, "U", "Pair 1 of 2")
    assert page.url.endswith("a={}&b={}".format(*first))
    assert standing(collection) == []
    assert len(oakgall.blocks(collection=collection)) == 4


def test_a_second_key_does_not_rule_on_a_pair_that_is_not_yet_shown(visit, collection):
    page = visit(collection, "/review")
    page.wait_for_selector("#join[aria-disabled=false]")
    page.evaluate("""() => { for (const key of "ssn") document.body.dispatchEvent(
        new KeyboardEvent("keydown", { key, bubbles: true })) }""")
    page.get_by_text("Pair 1 of 1").wait_for()
    assert len(standing(collection)) == 1


def test_a_colleagues_decisions_are_exchanged_and_a_contradiction_undone(
    visit, undecided, collection, tmp_path
):
    theirs = shutil.copytree(undecided, tmp_path / "theirs")
    oakgall.decide(collection=theirs, author="<script>").join(1, 2)
    page = visit(theirs, "/review/decisions")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    assert download.value.suggested_filename == "theirs decisions.jsonl"

    page = visit(collection, "/compare?a=1&b=2")
    page.get_by_text("two blocks until someone decides").wait_for()
    page.get_by_role("button", name="Not the same").click()
    page.get_by_text("has decided that these are two blocks").wait_for()
    page.goto("/review/decisions")
    page.set_input_files("input[type=file]", download.value.path())
    page.locator(".clash").get_by_text("<script>").wait_for()
    page.locator(".clash").get_by_label("Undo decision 1").click()
    page.wait_for_selector(".undone")
    expect(page.locator(".clash")).to_have_count(0)
    assert standing(collection) == [("join", "1 and 2")]


@pytest.mark.slow
def test_every_decision_can_be_posted_and_is_told_in_words(client, collection):
    http = client(collection)
    box = {"x": 0, "y": 0, "width": 20, "height": 20}
    said = [
        ("join", {"a": 1, "b": 2}, "no. 1 and no. 2 are from one block."),
        ("split", {"impressions": [2]}, "no. 2 split off from no. 1."),
        ("not_same", {"a": 3, "b": 4}, "no. 3 and no. 4 are not from one block."),
        ("name", {"block": 1, "name": "{x}"}, "the block of no. 1 is named “{x}”."),
        ("letter", {"block": 1, "letter": "Q"}, "the block of no. 1 is the letter Q."),
        ("note", {"block": 1, "note": ""}, "the block of no. 1 has no note."),
        ("kind", {"block": 1, "kind": "device"}, "the block of no. 1 is of the kind “device”."),
        ("exclude", {"block": 1}, "the block of no. 1 is no evidence for a printer."),
        (
            "add_box",
            {"book": "book", "page": "a", "box": box},
            "there is an ornament, no. 5, on page a of book.",
        ),
        ("move_box", {"impression": 5, "box": box | {"x": 2}}, "no. 5 has a new box on page a of book."),
        ("delete_box", {"impression": 5}, "no. 5, on page a of book, is no ornament."),
        ("label", {"book": "book", "page": "#1", "label": "A1r"}, "page a of book is labelled “A1r”."),
        ("scale", {"book": "book", "dpi": 300}, "book was scanned at 300 pixels an inch."),
    ]
    answers = [http.post(f"/api/decisions/{action}", json=fields).json() for action, fields, _ in said]
    assert [answer["message"] for answer in answers] == [f"Recorded: {words}" for *_, words in said]
    assert answers[1]["contradictions"] == [f"This overrules decision 1: {said[0][2]}"]
    assert http.post("/api/decisions/undo", json={}).json()["message"] == f"Undone: {said[-1][2]}"
    refused = http.post("/api/decisions/printer", json={"spelling": "A", "name": "B"}).text
    assert "No book has" in refused
    assert "`oakgall" not in refused
    assert (
        "That is not a whole file of exported decisions"
        in http.post("/api/decisions/import", content=b"[]").text
    )
    assert http.get("/review/decisions").text.count("data-undo") == len(said) - 1 + 2


def test_a_pair_that_two_joins_have_settled_is_not_asked(visit, tmp_path, printed):
    (tmp_path / "book").mkdir()
    for pull in range(3):
        small = Image.fromarray(printed(1, pull)).resize((46, 46), Image.Resampling.LANCZOS)
        small.save(tmp_path / "book" / f"{pull}.png")
    oakgall.add(tmp_path / "book", collection=tmp_path / "c", crops=True, jobs=1)
    page = visit(tmp_path / "c", "/review")
    page.get_by_text("Pair 1 of 3").wait_for()
    press(page, "S", "Pair 1 of 1")
    press(page, "S", "No pair is waiting")
