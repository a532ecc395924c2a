import base64
import csv
import io
import re
import shutil
from html import escape

import pytest
from PIL import Image

import oakgall
from oakgall.reports.tables import save_csv

MARKUP = '<i>"Ann" & {{ 7 }}</i>'
SHELF = {
    "unsigned": ((1, 2, 3, 9), "", "1531"),
    "first": ((1, 2, 4), MARKUP, "1530"),
    "second": ((2, 3), f"{MARKUP}, printer", "[1532/1534]"),
}


@pytest.fixture(scope="module")
def built(tmp_path_factory, printed):
    root = tmp_path_factory.mktemp("printers")
    for pull, (name, (numbers, *_)) in enumerate(SHELF.items()):
        (root / "books" / name).mkdir(parents=True)
        for number in numbers:
            crop = printed(number, pull, size=450 if number == 4 else 200)
            Image.fromarray(crop).save(root / "books" / name / f"f{number}.png")
    recut = printed(4, cutter=1)
    Image.fromarray(recut).save(root / "books" / "unsigned" / "f9.png")
    rows = [(name, printer, date, "CC0 <b>") for name, (_, printer, date) in SHELF.items()]
    save_csv(("book", "printer", "date", "rights"), rows, root / "books.csv")
    oakgall.add(root / "books", collection=root / "c", crops=True, metadata=root / "books.csv", jobs=1)
    return root


@pytest.fixture
def shop(built, collection):
    """A collection of one's own, in which the printer's two spellings are merged."""
    shutil.copytree(built / "c", collection)
    oakgall.decide(collection=collection).printer(f"{MARKUP}, printer", MARKUP)
    return collection


def block_on(collection, book, label):
    return next(
        impression
        for impression in oakgall.impressions(collection=collection, book=book)
        if impression.page.label == label
    )


def read(path):
    """Return a page, having checked what holds for every report."""
    page = path.read_text("utf-8")
    assert not re.search(r"<i>|CC0 <b>|url\(|@import|<script", page)
    assert "rights: CC0 &lt;b&gt;" in page
    assert re.search(r"Made with oakgall \d.*verdicts cuts.*Settings.*decisions in force", page, re.DOTALL)
    targets = set(re.findall(r'(?:href|src)="(?!data:)([^"]*)', page))
    assert targets <= {f"#{name}" for name in re.findall(r' id="([^"]*)', page)}
    return page


@pytest.mark.slow
def test_spellings_and_exclusions_decide_the_finding(built, shop):
    def findings(collection):
        return [
            (candidate.finding, len(candidate.blocks))
            for candidate in oakgall.attribute("unsigned", collection=collection).candidates
        ]

    assert findings(built / "c") == [("lead", 2), ("lead", 2)]
    assert findings(shop) == [("lead", 3)]  # the recut copy is no known shop's
    oakgall.decide(collection=shop).exclude(block_on(shop, "unsigned", "f9").block)
    assert findings(shop) == [("likely", 3)]
    oakgall.decide(collection=shop).exclude(block_on(shop, "unsigned", "f1").block)
    assert findings(shop) == [("likely", 2)]


@pytest.mark.slow
def test_the_command_lists_printers_and_pictures_every_block(run, shop, tmp_path):
    done = run("attribute", "unsigned", "-c", shop, "--format", "csv", "--dossier", "d.html")
    assert list(csv.reader(io.StringIO(done.stdout)))[1][:3] == ["unsigned", MARKUP, "lead"]
    assert done.stdout.startswith("book,printer,finding,probability,blocks,")
    assert "recut copy" in done.stderr
    page = read(tmp_path / "d.html")
    assert escape("<i>") in page
    assert "attribution votes" in page
    assert page.count("data:image/jpeg") == 2 + 3 + 2 + 2  # three blocks, and the copy with its model
    assert run("attribute", "nobody's", "-c", shop).returncode == 2


def test_a_plate_is_true_to_size_and_taken_from_the_scan(shop, tmp_path):
    oakgall.decide(collection=shop).scale("first", dpi=254)
    page = read(oakgall.report(tmp_path / "c.html", collection=shop, printer=MARKUP.upper()))
    large = block_on(shop, "first", "f4")
    figure = re.search(f'<figure id="block-{large.block}">.*?</figure>', page, re.DOTALL)[0]
    assert f"width: {large.box.width / 10}mm; height: {large.box.height / 10}mm" in figure
    jpeg = base64.b64decode(re.search(r'base64,([^"]*)', figure)[1])
    assert Image.open(io.BytesIO(jpeg)).width == large.box.width
    assert (page.count("mm, true size"), page.count("Not to scale")) == (3, 1)
    table = re.search(r'<table class="uses close">.*?</table>', page, re.DOTALL)[0]
    rows = ["".join(re.findall("<td>(.)</td>", row)) for row in table.split("<tr>")[2:]]
    assert sorted(rows) == ["11", "1·", "1·", "·1"]
    assert page.count('class="range"') == 2  # the blocks of the second edition


@pytest.mark.slow
def test_workers_make_the_same_plates(shop, tmp_path, monkeypatch):
    printer = next(iter(oakgall.printers(collection=shop)))
    alone = oakgall.report(tmp_path / "plates.html", collection=shop, printer=printer).read_bytes()
    monkeypatch.setattr("oakgall.ornaments.catalogue.plates.WORTH_WORKERS", 0)
    assert oakgall.report(tmp_path / "plates.html", collection=shop, printer=printer).read_bytes() == alone


def test_a_plate_too_large_for_the_page_says_how_far_it_is_reduced(shop, tmp_path):
    oakgall.decide(collection=shop).scale("first", dpi=25.4)
    page = oakgall.report(tmp_path / "c.html", collection=shop, printer=MARKUP).read_text("utf-8")
    assert "mm, true size" not in page
    assert f"reduced to {17600 / block_on(shop, 'first', 'f4').box.width:.0f}%" in page


def test_the_report_shows_what_people_have_said_of_a_block(shop, tmp_path):
    decide, number = oakgall.decide(collection=shop), block_on(shop, "second", "f3").block
    decide.name(number, "<i>Vine")
    decide.letter(number, "Q")
    decide.note(number, "<i>Seen by lamplight")
    decide.exclude(number)
    page = read(oakgall.report(tmp_path / "r.html", collection=shop))
    text = re.sub("<[^>]*>", "", page)
    for said in (f"Block {number}, Q, &lt;i&gt;Vine", "&lt;i&gt;Seen by lamplight", "Excluded as evidence"):
        assert said in text
    assert f'#block-{number}"' not in re.search('<section id="shared">.*?</section>', page, re.DOTALL)[0]


def test_wrong_requests_are_refused(built, shop, tmp_path):
    with pytest.raises(oakgall.UsageError, match="Did you mean <i>"):
        oakgall.report(tmp_path / "c.html", collection=shop, printer="ann")
    with pytest.raises(oakgall.UsageError, match="print that to PDF"):
        oakgall.report(tmp_path / "c.pdf", collection=shop)
    for source in (built / "books" / "first" / "f1.png", shop / "oakgall.sqlite"):
        with pytest.raises(oakgall.UsageError, match="being read"):
            oakgall.attribute("unsigned", collection=shop, dossier=source)
