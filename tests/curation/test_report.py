import base64
import io
import re
from dataclasses import replace
from html.parser import HTMLParser
from itertools import combinations

import numpy as np
import pytest
from PIL import Image

from oakgall.collection.blocks import Block
from oakgall.collection.impressions import Impression
from oakgall.curation.report import ornaments as ornament_layout
from oakgall.curation.report.document import ReportContents, write_report
from oakgall.errors import Failure, OakgallError
from oakgall.geometry import Box, Region
from oakgall.inks.compare import InkComparison
from oakgall.inks.infrared import InkTyping
from oakgall.inks.survey.result import InkGroup, InkMap, InkPassage, InkSurvey
from oakgall.reports import thumbnails
from oakgall.sources.books import Book, Page
from oakgall.sources.captures import CapturePicture
from oakgall.vision.detection import Kind
from oakgall.vision.ink_verdicts import InkMethod, InkPair, InkVerdict, Unit
from oakgall.vision.light import Light
from oakgall.vision.spectrum.fading import InkType, Seen
from oakgall.vision.spectrum.verdict import BandDensity, InkCurve
from oakgall.vision.texture.compare import InkProfile, TextureSettings

MARKUP = "<script>\"{{ 7 }}\" & 'x'</script>"
EMPTY = ReportContents(title="Lyon", version="9.9")


class Document(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.source, self.tags, self.attributes, self.text = source, [], [], ""
        self.feed(source)
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data

    def values(self, *names):
        return [value for name, value in self.attributes if name in names]

    def part(self, name):
        return Document(re.search(f'<section id="{name}">.*?</section>', self.source, re.DOTALL)[0])

    @property
    def jpegs(self):
        addresses = [value for value in self.values("src", "href") if value.startswith("data:")]
        return [base64.b64decode(address.partition(",")[2]) for address in addresses]


@pytest.fixture
def report(tmp_path):
    def write(contents):
        write_report(contents, tmp_path / "new" / "report.html")
        return Document((tmp_path / "new" / "report.html").read_text(encoding="utf-8"))

    return write


def jpeg(seed):
    file = io.BytesIO()
    Image.fromarray(np.random.default_rng(seed).integers(0, 256, (40, 60), dtype=np.uint8)).save(file, "JPEG")
    return file.getvalue()


def block(number, books, kind=Kind.INITIAL):
    pages = [Page(book, f"{book} f{number}r", "/home/private/f1.jpg", 0, 900, 900) for book in books]
    box = Box(number, 20, 60, 40)
    impressions = [Impression(10 * number + n, page, box, kind, number) for n, page in enumerate(pages)]
    return Block(number, kind, tuple(impressions))


def comparison(names=("text", "gloss", "blank")):
    regions = [Region(name, "leaf", Box(100, 50, 200, 100)) for name in names]
    profiles = [InkProfile(name, 500, (1.0,)) for name in names[:-1]]
    pairs = [
        InkPair(a, b, None, InkVerdict.INCONCLUSIVE, "One is blank.")
        if b == names[-1]
        else InkPair(a, b, 0.254, InkVerdict.DIFFERENT, "Far apart.")
        for a, b in combinations(names, 2)
    ]
    return InkComparison(
        InkMethod.TEXTURE,
        3,
        Unit.REGION,
        TextureSettings(Light(940), window=9, levels=32, clusters=6),
        (CapturePicture("leaf", 1000, 500, jpeg(0)),),
        tuple(regions),
        (*profiles, InkProfile(names[-1], 0, (), "it holds no writing")),
        tuple(pairs),
        failures=(Failure("/home/private/torn.tif", "It is empty."),),
    )


def full(first="signed"):
    books = [Book(first, first, first, other={first: first}), Book("unsigned")]
    books += [Book(part, edition="Madrigali") for part in ("alto", "basso")]
    blocks = [
        block(1, [first]),
        block(2, ["alto", "basso", "basso"]),
        block(3, [first, "alto"], Kind.FLEURON),
        block(4, [first, "unsigned"]),
    ]
    jpegs = {impression.id: jpeg(impression.id) for block in blocks for impression in block.impressions}
    compared = [comparison((first, "gloss", "blank"))]
    return replace(EMPTY, title=first, books=books, blocks=blocks, pictures=jpegs, ink_comparisons=compared)


def test_every_address_is_embedded_or_leads_to_one_place_in_the_file(report):
    document = report(full())
    ids = document.values("id")
    assert len(ids) == len(set(ids))
    addresses = [value for value in document.values("href", "src") if not value.startswith("data:")]
    assert (
        {"#block-4", "#impression-40", "#picture-40", "#book-2"} <= set(addresses) <= {f"#{id}" for id in ids}
    )
    assert not re.search(r"url\(|@import|/home/private", document.source)


def test_each_picture_is_fetched_and_embedded_once(report):
    fetched = []

    class Lazy(dict):
        def get(self, key):
            fetched.append(key)
            return self[key]

    contents = full()
    jpegs = report(replace(contents, pictures=Lazy(contents.pictures))).jpegs
    assert sorted(fetched) == sorted(contents.pictures)
    assert len(jpegs) == len(set(jpegs)) == len(fetched) + 1  # and the manuscript's leaf


def test_users_text_stays_text(report):
    document, plain = report(full(MARKUP)), report(full())
    assert document.tags == plain.tags
    assert [name for name, _ in document.attributes] == [name for name, _ in plain.attributes]
    assert document.text.count(MARKUP) == len(re.findall(r"(?<!un)signed", plain.text))


def test_only_blocks_of_different_editions_are_shown_as_links(report):
    document = report(full())
    shared = document.part("shared")
    assert "Blocks link 1 pair of books" in document.text
    assert [value for value in shared.values("href") if "picture" in value] == ["#picture-40", "#picture-41"]
    assert "gives alto and basso as copies or parts of one printing" in shared.text
    assert "#block-3" not in shared.values("href")


def test_blocks_come_in_order_of_interest_with_their_places(report):
    document = report(full())
    assert [id for id in document.values("id") if id.startswith("block")] == [
        f"block-{n}" for n in (4, 2, 3, 1)
    ]
    assert "unsigned f4r no. 41 · 4,20,60,40" in document.part("repeated").text


def test_inks_show_regions_similarities_and_settings(report):
    section = report(replace(EMPTY, ink_comparisons=[comparison()])).part("inks")
    assert section.values("style").count("left: 10.00%; top: 10.00%; width: 20.00%; height: 20.00%") == 3
    assert section.text.count("0.25≠") == 2
    for words in (
        "band 940 nm, window 9 px",
        "version 3",
        "it holds no writing",
        "Far apart.",
        "out: torn.tif",
    ):
        assert words in section.text


def test_every_kind_of_ink_result_stands_beside_its_shelfmark_and_date(report):
    leaf = replace(comparison().captures[0], book="psalter", page="12r")
    region = Region(MARKUP, "leaf", Box(0, 0, 9, 9), polygon=((0, 0), (9, 0), (4.5, 9)))
    bands = (BandDensity(f"{nm} nm", nm, False, 400 / nm, 0.5, 0.4, 0.6) for nm in (500, 940))
    curve, strokes = InkCurve(MARKUP, 12, tuple(bands)), io.BytesIO()
    Image.fromarray(np.array([[0, 1, 255]], np.uint8)).save(strokes, "PNG")
    pair = InkPair(MARKUP, "b", 0.1, InkVerdict.DIFFERENT, "Redder.", 6.2, 5.1, 7.3)
    regions, curves = (region, replace(region, name="b")), (curve, replace(curve, name="b"))
    compared = InkComparison(
        InkMethod.SPECTRUM, 1, Unit.REGION, None, (leaf,), regions, (), (pair,), curves=curves
    )
    maps, groups = (
        (InkMap("leaf", strokes.getvalue(), 1, 0.5, apart="Its ink is redder."),),
        (InkGroup(1, 1, ("leaf",), curve),),
    )
    contents = replace(
        EMPTY,
        books=[Book("psalter", shelfmark="MS 165", date="[ca. 1120]")],
        ink_comparisons=[compared],
        ink_surveys=[InkSurvey((leaf,), maps, groups, (InkPassage("leaf", Box(1, 2, 3, 4), 1),), (), (), 1)],
        ink_typings=[
            InkTyping(1, (leaf,), (region,), (InkType(MARKUP, Seen.FADES, "Gone.", curve, ("a dye",)),))
        ],
    )
    section = report(contents).part("inks")
    assert section.text.count("psalter, 12r · MS 165 · [ca. 1120]") == 4  # a map has the original beside it
    for words in ("6.2 (5.1 to 7.3)", "leaf stands apart. Its ink is redder.", "leaf · 1,2,3,4", "a dye"):
        assert words in section.text
    assert "0,0 9,0 4.5,9" in section.values("points")
    assert "script" not in section.tags
    coloured = np.asarray(Image.open(io.BytesIO(section.jpegs[2])).convert("RGBA"))
    assert coloured[0, :, 3].tolist() == [0, 255, 255]


def test_whole_captures_can_be_compared(report):
    by_capture = replace(comparison(("a", "b")), by=Unit.CAPTURE, regions=comparison().regions)
    assert "2 captures · 1 pair inconclusive" in report(replace(EMPTY, ink_comparisons=[by_capture])).text


def test_too_many_regions_for_a_matrix_are_listed_as_pairs(report):
    document = report(replace(EMPTY, ink_comparisons=[comparison([f"r{n}" for n in range(20)])]))
    assert "matrix" not in document.values("class")
    assert document.values("class").count("reason") == 190


@pytest.mark.parametrize("synthetic", [False, True])
def test_specimens_are_called_synthetic(report, synthetic):
    assert ("Synthetic specimens" in report(replace(EMPTY, synthetic=synthetic)).text) == synthetic


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({}, "nothing to report yet"),
        ({"books": [Book("a")]}, "No ornaments were found"),
        ({"blocks": [block(1, "a")]}, "only one book"),
        ({"blocks": [block(1, "a"), block(2, "b")]}, "No block was found in two books"),
        ({"blocks": [block(1, "ab")]}, "not pictured"),
        ({"ink_comparisons": [comparison(["alone"])]}, "no pair to compare"),
    ],
)
def test_what_is_missing_is_explained(report, changes, words):
    assert words in report(replace(EMPTY, **changes)).text


def test_a_large_report_shrinks_its_pictures_and_says_what_it_leaves_out(report, monkeypatch):
    monkeypatch.setattr(thumbnails, "MAX_PICTURES", 4)
    monkeypatch.setattr(thumbnails, "PIXEL_BUDGET", 4 * 600)
    monkeypatch.setattr(ornament_layout, "MAX_LINKS_PICTURED", 1)
    contents = replace(EMPTY, blocks=[block(1, "abcdef")], pictures={n: jpeg(n) for n in range(10, 16)})
    document = report(contents)
    assert [Image.open(io.BytesIO(jpeg)).size for jpeg in document.jpegs] == [(30, 20)] * 4
    assert "last 2 impressions are listed with no picture" in document.text
    assert "that share most, of 15" in document.text


def test_a_failure_keeps_the_earlier_report(report, tmp_path):
    class Interrupted(dict):
        def get(self, key):
            raise KeyboardInterrupt

    earlier = report(EMPTY).source
    with pytest.raises(KeyboardInterrupt):
        report(replace(full(), pictures=Interrupted()))
    assert [path.read_text(encoding="utf-8") for path in (tmp_path / "new").iterdir()] == [earlier]


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OakgallError, match="is not a file"):
        write_report(EMPTY, tmp_path)
    with pytest.raises(OakgallError, match=r"report\.html cannot be written"):
        write_report(EMPTY, tmp_path / "file" / "report.html")
