from collections import defaultdict

import pytest

from oakgall.collection.blocks import Block
from oakgall.collection.impressions import Impression
from oakgall.geometry import Box
from oakgall.ornaments.attribution.evidence import complete_imprints
from oakgall.ornaments.attribution.findings import Attributor
from oakgall.ornaments.attribution.result import Ground, Imprint
from oakgall.sources.books import Book, Page
from oakgall.sources.imprints import read_name, read_years
from oakgall.vision.detection import Kind

KINDS = {"D": Kind.DEVICE, "P": Kind.ILLUSTRATION, "F": Kind.FLEURON}


class Shelf:
    """Holdings in memory, which note the books that are looked into."""

    def __init__(self, pages, blocks):
        self.pages, self.block, self.opened = pages.get, {block.number: block for block in blocks}.get, set()
        self.placed = [(impression.page, block) for block in blocks for impression in block.impressions]

    def ornaments(self, book):
        self.opened.add(book)
        ornaments = {page: [block for on, block in self.placed if on == page] for page in self.pages(book)}
        return {page: blocks for page, blocks in ornaments.items() if blocks}


def attribute(*books, excluded="", copies=(), labels=None, opened=None):
    """Attribute the first book. Each is (pages, printer, date, edition), and a page is a word of blocks.

    A block is a character, and its number is that character's code. `-` is a page with none.
    """
    imprints, leaves, impressions = [], {}, defaultdict(list)
    for number, (words, *entry) in enumerate(books):
        book = Book(
            f"book {number}", **dict(zip(("printer", "date", "edition", "title"), entry, strict=False))
        )
        pages = []
        for place, word in enumerate(words.split()):
            pages.append(Page(book.name, (labels or {}).get(place, f"p{place + 1}"), "", place, 9, 9))
            for sign in word.strip("-"):
                kind = KINDS.get(sign, Kind.INITIAL)
                impressions[sign].append(Impression(0, pages[-1], Box(0, 0, 9, 9), kind, ord(sign)))
        imprints.append(Imprint(book, read_name(book.printer), read_years(book.date)))
        leaves[book.name] = tuple(pages)
    blocks = [Block(ord(k), v[0].kind, tuple(v), excluded=k in excluded) for k, v in impressions.items()]
    imprints = complete_imprints(imprints)
    shelf = Shelf(leaves, blocks)
    found = Attributor(imprints, shelf).attribute("book 0", copies=[tuple(map(ord, pair)) for pair in copies])
    if opened is not None:
        opened |= shelf.opened
    return found


def test_books_that_share_only_a_fleuron_or_nothing_are_not_looked_into():
    opened = set()
    own = [("a b c F", "", "1530"), ("a b c d", "Ash", "1530"), ("d e", "Ash", "1531")]
    found = attribute(*own, ("x y F", "Birch", "1560"), ("x y z", "Birch", "1561"), opened=opened)
    assert [candidate.printer for candidate in found.candidates] == ["Ash"]
    assert opened == {"book 0", "book 1", "book 2"}


def findings(*books, **options):
    return [
        (candidate.printer, candidate.finding, len(candidate.blocks))
        for candidate in attribute(*books, **options).candidates
    ]


def grounds(*books, **options):
    return {chr(aside.block.number): aside.ground for aside in attribute(*books, **options).set_aside}


def chance(*books):
    return attribute(*books).candidates[0].probability


@pytest.mark.parametrize(
    ("pages", "finding", "count"),
    [
        ("a b c d e", "likely", 5),
        ("a a a a", "lead", 1),
        ("a b", "lead", 2),
        ("a b D P", "lead", 4),
        ("a b F", "lead", 2),
        ("a b c d e x y z", "lead", 5),
    ],
)
def test_an_undated_book_takes_several_distinct_ornaments(pages, finding, count):
    assert findings((pages,), ("a b c d e f D P F", "Ann", "1530")) == [("Ann", finding, count)]


def test_some_probability_is_always_left_for_a_shop_that_is_not_in_the_collection():
    ann = [("a b c d e f g h", "Ann", str(year)) for year in range(1530, 1540)]
    assert 0.9 < chance(("a b c d e f g h",), *ann) < chance(("a b c d e f g h", "", "1535"), *ann) < 1


def test_a_witness_of_the_same_year_weighs_more_than_an_undated_one():
    at_work = ("x", "Ann", "1530"), ("y", "Zed", "1530")
    assert findings(("a", "", "1530"), ("a", "Ann"), ("a", "Zed", "1530"), *at_work)[0][0] == "Zed"


def test_a_picture_counts_if_it_heads_several_texts_and_not_if_it_travelled_with_one():
    def finding(*titles):
        editions = [("P", "Ann", "1800", f"edition {n}", title) for n, title in enumerate(titles)]
        return findings(("P", "", "1800"), *editions)[0][1]

    assert finding("Jack Sprat", "Tom Thumb", "Blue Beard") == "likely"
    assert finding("Jack Sprat", "Jack Sprat", "JACK SPRAT") == "lead"


def test_a_block_follows_the_rest_of_its_stock_to_the_shop_that_was_then_at_work():
    ann, bob = ("a x y z", "Ann", "1800"), ("x y z", "Bob", "1830")
    found = attribute(("a", "", "1830"), ann, bob)
    assert [(candidate.printer, len(candidate.blocks)) for candidate in found.candidates] == [
        ("Bob", 0),
        ("Ann", 1),
    ]
    assert list(map(str, found.descent)) == ["3 blocks of Ann, seen there until 1800, went to Bob by 1830"]


def test_the_books_own_imprint_and_edition_are_no_evidence():
    own, partbook = ("a b c d", "Ann", "1530", "Songs"), ("a b c d", "Ann", "1530", " songs")
    assert findings(own, partbook) == []
    assert set(grounds(own, partbook).values()) == {Ground.OWN_EDITION}
    assert findings(own, partbook, ("a b c d", "Bob", "1530")) == [("Bob", "likely", 4)]


def test_a_copy_without_a_title_page_is_its_editions_printers():
    found = attribute(
        ("a b c", "", "1530"), ("a b", "", "", "Hours"), ("b c", "ANN", "1530", "Hours"), ("x", "Ann")
    )
    (candidate,) = found.candidates
    assert (candidate.finding, [len(block.witnesses) for block in candidate.blocks]) == ("likely", [1, 1, 1])


def test_an_unsigned_book_passes_no_attribution_on():
    books = ("x y z",), ("a b c d e f x y z",), ("a b c d e f", "Ann")
    assert findings(*books[1:]) == [("Ann", "lead", 6)]
    assert findings(*books) == []
    assert set(grounds(*books).values()) == {Ground.UNSIGNED}


@pytest.mark.parametrize("printer", ["[Ann]", "Ann?"])
def test_a_cataloguers_inference_gives_only_a_lead(printer):
    assert findings(("a b c d",), ("a b c d", printer)) == [("Ann", "lead", 4)]


def test_blocks_that_always_stand_together_count_as_one():
    assert chance(("abcd e",), ("abcd e abcd", "Ann")) == chance(("a e",), ("a e", "Ann"))
    assert chance(("abcd e",), ("ab cd e", "Ann")) == chance(("a c e",), ("a c e", "Ann"))


def test_a_rare_block_outweighs_one_that_many_shops_had():
    shops = ("a", "Ann", "1500"), ("a", "Bob", "1510"), ("a", "Col", "1520"), ("c", "Zed", "1510")
    assert findings(("a c",), *shops)[0] == ("Zed", "lead", 1)


def test_what_counts_for_nothing_is_listed_apart():
    ann = ("a b c F k", "Ann", "1530"), ("a", "Ann", "1540")
    books = ("a b c F q",), *ann, ("a", "Bob", "1535")
    options = {"excluded": "b", "copies": ["kq"]}
    assert findings(*books, **options) == [("Ann", "lead", 2), ("Bob", "lead", 1)]
    expected = {"b": Ground.EXCLUDED, "F": Ground.FLOWER, "q": Ground.COPY}
    assert grounds(*books, **options) == expected


@pytest.mark.parametrize(
    ("date", "first", "finding"),
    [("1535", "Ann", "likely"), ("1555", "Bob", "likely"), ("1543", "Ann", "lead"), ("", "Ann", "lead")],
)
def test_a_sold_stock_goes_by_the_date(date, first, finding):
    owners = [
        ("a b c d", *imprint)
        for imprint in (("Ann", "1530"), ("Ann", "1540"), ("Bob", "1548"), ("Bob", "1560"))
    ]
    best, other = findings(("a b c d", "", date), *owners)
    assert (best[:2], other[1]) == ((first, finding), "lead")


def test_an_heir_is_suspected_even_of_blocks_that_he_is_not_seen_to_use():
    owners = ("a b c x y z", "Ann", "1530"), ("x y z", "Bob", "1550")
    assert findings(("a b c",), *owners) == [("Ann", "lead", 3)]


@pytest.mark.parametrize(
    ("pages", "date", "finding", "gap"),
    [("a b c", "1532", "likely", 2), ("a b c x", "1532", "lead", 2), ("a b c", "[ca. 1560]", "lead", 25)],
)
def test_a_book_dated_after_the_shop_may_be_an_unknown_successors(pages, date, finding, gap):
    (candidate,) = attribute((pages, "", date), ("a b c", "Ann", "1530")).candidates
    assert (candidate.finding, candidate.gap) == (finding, gap)


def test_a_shared_book_names_both_shops_and_a_mixed_one_neither():
    shops = ("a b c", "Ann", "1530"), ("w x y z", "Bob", "1530")
    found = attribute(("a - b c w x y z", "", "1530"), *shops)
    parts = [
        (candidate.finding, candidate.stretches[0].first.label, candidate.stretches[0].last.label)
        for candidate in found.candidates
    ]
    assert parts == [("likely", "p5", "p8"), ("likely", "p1", "p4")]
    assert findings(("a w b x c y z",), *shops) == [("Bob", "lead", 4), ("Ann", "lead", 3)]


def test_a_signed_shared_book_leaves_the_partner_a_lead_and_the_signer_nothing():
    bob = [("x y z", "Bob", date) for date in ("1528", "1532")]
    ann = ("a b c", "Ann", "1529")
    assert findings(("x y z",), ann, ("a b c x y z", "Ann", "1530"), *bob) == [("Bob", "lead", 3)]
    mixed = findings(("x y z",), ann, ("a x b y c z", "Ann", "1530"), *bob)
    assert mixed == [("Bob", "lead", 3), ("Ann", "lead", 3)]


def test_blocks_in_one_edition_of_a_well_known_shop_may_be_an_unknown_partners():
    editions = [("a b c", "Ann", "1530")] * 3
    assert findings(("x y z",), ("a b c x y z", "Ann", "1530"), *editions) == [("Ann", "lead", 3)]


def test_a_bookplate_is_known_by_its_place_in_unrelated_books():
    def shelf(pages):
        return (pages,), (pages, "Ann", "1500"), (pages, "Bob", "1510"), (pages, "Col", "1520")

    assert grounds(*shelf("- D - - - - - -")) == {"D": Ground.BOOKPLATE}
    assert grounds(*shelf("- - - D - - - -")) == {}
    assert grounds(*shelf("- D - - - - - -")[:3]) == {}  # a device, and its heir
    assert grounds(("D", "", "1700"), ("D", "Ann", "1500")) == {"D": Ground.BOOKPLATE}


def test_a_bookplate_is_known_by_its_pages_label():
    books = ("P - -",), ("P - -", "Ann")
    assert grounds(*books, labels={0: "front_pastedown"}) == {"P": Ground.BOOKPLATE}
    assert grounds(*books, labels={place: f"Spiegel_{place}" for place in range(3)}) == {}
