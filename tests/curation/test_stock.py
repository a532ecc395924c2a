import json
import shutil
import zipfile

import pytest
from PIL import Image

import oakgall
from oakgall import Box
from oakgall.reports.tables import save_csv

SHELF = {
    "a-rival": ((1, 5), "Bell", "1520"),
    "first": ((1, 2, 3), "Ames", "1530"),
    "second": ((2, 3, 4), "Ames", "1532"),
}


@pytest.fixture(scope="module")
def shelf(tmp_path_factory, printed):
    root = tmp_path_factory.mktemp("private-folder")
    for pull, (name, (numbers, *_)) in enumerate({**SHELF, "unsigned": ((1, 2, 3),)}.items()):
        (folder := root / ("books" if name in SHELF else "mine") / name).mkdir(parents=True)
        for number in numbers:
            Image.fromarray(printed(number, pull)).save(folder / f"f{number}.png")
    rows = [(name, printer, date, "CC0", root / name) for name, (_, printer, date) in SHELF.items()]
    save_csv(("book", "printer", "date", "rights", "scans"), rows, root / "books.csv")
    oakgall.add(root / "books", collection=root / "c", crops=True, metadata=root / "books.csv", jobs=1)
    return root


@pytest.fixture
def theirs(shelf, tmp_path):
    return shutil.copytree(shelf / "c", tmp_path / "theirs")


@pytest.fixture
def share(theirs, tmp_path):
    def write(**options):
        folder = tmp_path / f"version-{len(list(tmp_path.glob('version-*')))}"
        (file,) = oakgall.export(folder, collection=theirs, only="stock", credit="A. Reader", **options).paths
        return file

    return write


def contents(collection):
    listings = (oakgall.books, oakgall.impressions, oakgall.blocks, oakgall.decisions)
    return [listing(collection=collection) for listing in listings]


def test_an_unsigned_book_is_attributed_against_a_stock(shelf, theirs, share, collection, tmp_path):
    oakgall.decide(collection=theirs, author="AB").name(1, "vine")  # in another printer's book
    oakgall.decide(collection=theirs).scale("first", dpi=254)
    added = oakgall.add([share(printer="ames"), shelf / "mine"], collection=collection, crops=True, jobs=1)
    assert (added.books, added.remarks, added.failures) == (("unsigned", "first", "second"), [], ())
    assert oakgall.attribute("unsigned", collection=collection).candidates[0].printer == "Ames"
    assert oakgall.books(collection=collection)[1].other == {
        "rights": "CC0",
        "stock": "Ames, shared by A. Reader",
    }
    vine = oakgall.blocks(collection=collection)[0]
    assert (vine.name, vine.millimetres[0]) == ("vine", vine.impressions[1].box.width / 10)
    assert "second" in oakgall.blocks(collection=collection)[1].books
    assert oakgall.check(collection=collection, jobs=1).is_sound
    assert not oakgall.export(tmp_path / "out", collection=collection, jobs=1).failures
    assert "shared by A. Reader" in oakgall.report(
        tmp_path / "c.html", collection=collection, printer="Ames"
    ).read_text("utf-8")


def test_it_holds_no_path_and_no_page(theirs, share):
    oakgall.decide(collection=theirs).join(2, 8)
    with zipfile.ZipFile(share()) as archive:
        text = archive.read("stock.json").decode()
        assert len(archive.namelist()) == 1 + len(oakgall.impressions(collection=theirs))
    assert not any(word in text for word in ("private-folder", ".png", "fingerprint"))


def test_adding_it_twice_or_to_its_own_collection_changes_nothing(theirs, share, collection):
    oakgall.decide(collection=theirs).note(1, "cracked")
    oakgall.add(file := share(), collection=collection, jobs=1)
    for folder in (collection, theirs):
        before = contents(folder)
        assert oakgall.add(file, collection=folder, jobs=1).pages == 0
        assert contents(folder) == before


def test_a_later_version_updates_it_and_leaves_numbers_and_our_decisions(theirs, share, collection):
    say = oakgall.decide(collection=theirs)
    say.name(3, "mistaken")
    oakgall.add(earlier := share(), collection=collection, jobs=1)
    oakgall.describe(oakgall.Book("second", printer="Ames", title="Ours"), collection=collection)
    oakgall.decide(collection=collection).delete_box(8)
    say.undo()
    say.delete_box(4)
    say.move_box(5, Box(2, 2, 190, 190))
    oakgall.describe(oakgall.Book("first", printer="Cole"), collection=theirs)
    oakgall.remove("a-rival", collection=theirs, confirm=lambda _: True)
    assert (
        "a-rival has left the stock, and is withdrawn."
        in oakgall.add(share(), collection=collection, jobs=1).remarks
    )
    first, second = oakgall.books(collection=collection)
    assert (first.printer, first.date, second.title) == ("Cole", "", "Ours")
    boxes = {own.id: own.box for own in oakgall.impressions(collection=theirs) if own.id != 8}
    assert {own.id: own.box for own in oakgall.impressions(collection=collection)} == boxes
    assert not any(block.name for block in oakgall.blocks(collection=collection))
    before = contents(collection)
    assert "A later version" in oakgall.add(earlier, collection=collection, jobs=1).remarks[0]
    assert contents(collection) == before


def test_scans_that_come_later_join_their_book(shelf, share, collection):
    oakgall.add(file := share(), collection=collection, jobs=1)
    oakgall.add(shelf / "books" / "first", collection=collection, crops=True, jobs=1)
    oakgall.add(file, collection=collection, jobs=1)
    assert len(oakgall.impressions(collection=collection)) == 8
    assert not any(page.is_from_stock for page in oakgall.pages(collection=collection, book="first"))


def test_a_lost_database_gets_its_pictures_from_the_stock_again(share, collection):
    oakgall.add(file := share(), collection=collection, jobs=1)
    before = contents(collection)
    for path in collection.glob("oakgall.sqlite*"):
        path.unlink()
    assert "Add the stock" in str(oakgall.check(collection=collection, jobs=1).observations)
    oakgall.add(file, collection=collection, jobs=1)
    assert contents(collection) == before


def rewritten(file, change):
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    stock = json.loads(members.pop("stock.json"))
    change(stock, members)
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in {"stock.json": json.dumps(stock), **members}.items():
            archive.writestr(name, content)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda _, members: members.pop("ornaments/8.jpg"), "ornaments/8.jpg"),
        (
            lambda _, members: members.update({"ornaments/8.jpg": members["ornaments/8.jpg"][:900]}),
            "truncated",
        ),
        (lambda stock, _: stock["books"][-1]["pages"][0].update(width=9), "off its page"),
        (lambda stock, _: stock["books"][-1].update(entry={"name": 7}), "valid string"),
        (lambda stock, _: stock["books"].append(stock["books"][0]), "distinct names"),
        (lambda stock, _: stock["decisions"][0].update(value="teapot"), "no kind"),
        (lambda stock, _: stock["decisions"][0].update(action="delete box"), "none that a stock holds"),
        (lambda stock, _: stock.update(format="oakgall stock 2"), "Upgrade"),
    ],
)
def test_a_malformed_stock_is_refused_whole(theirs, share, collection, change, cause):
    oakgall.decide(collection=theirs).kind(1, "device")
    rewritten(file := share(), change)
    with pytest.raises(oakgall.InputError, match=cause):
        oakgall.add(file, collection=collection, jobs=1)
    assert not collection.exists()


@pytest.mark.parametrize(
    "damage", [lambda whole: whole[:-99], lambda whole: whole[:30_000] + b"?" + whole[30_001:], lambda _: b""]
)
def test_a_damaged_stock_costs_only_itself(shelf, share, collection, damage):
    file = share()
    file.write_bytes(damage(file.read_bytes()))
    added = oakgall.add([file, shelf / "mine"], collection=collection, crops=True, jobs=1)
    assert added.books == ("unsigned",)
    assert "none of it was added" in added.failures[0].cause
