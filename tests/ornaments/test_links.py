import random
from itertools import combinations

import oakgall
from oakgall.collection.blocks import Block
from oakgall.collection.impressions import Impression
from oakgall.geometry import Box
from oakgall.ornaments.links import Link, Links
from oakgall.sources.books import Book, Page
from oakgall.vision.detection import Kind


def block(number, books, kind=Kind.INITIAL):
    pages = [Page(book, "f1", "f1.jpg", 0, 100, 100) for book in books]
    return Block(number, kind, tuple(Impression(0, page, Box(0, 0, 9, 9), kind, number) for page in pages))


def test_pairs_that_share_most_come_first_and_a_block_counts_once():
    blocks = [block(1, "cbbba"), block(2, "cb"), block(3, "dd")]
    links = list(Links([Book(name) for name in "abcd"], blocks))
    assert [(link.a.name + link.b.name, [block.number for block in link.blocks]) for link in links] == [
        ("bc", [1, 2]),
        ("ab", [1]),
        ("ac", [1]),
    ]


def test_fleurons_link_nobody():
    assert list(Links([Book("a"), Book("b")], [block(1, "ab", Kind.FLEURON)])) == []


def test_only_books_that_name_one_edition_are_marked_as_such():
    books = [Book("a", edition="Il Lauro"), Book("b", edition="il  lauro"), Book("c"), Book("d")]
    books.append(Book("e", edition="c"))
    links = list(Links(books, [block(1, "abcde")]))
    assert [link.a.name + link.b.name for link in links if link.same_edition] == ["ab"]


def test_links_come_as_from_trying_every_pair():
    rng = random.Random(0)
    books = [Book(name, edition=rng.choice(["", "", "x", "y"])) for name in "abcdefghij"]
    blocks = [block(number, rng.choices("abcdefghij", k=rng.randint(1, 5))) for number in range(25)]
    pairs = [
        Link(a, b, tuple(block for block in blocks if {a.name, b.name} <= set(block.books)))
        for a, b in combinations(books, 2)
    ]
    expected = sorted((link for link in pairs if link.blocks), key=lambda link: -len(link.blocks))
    links = Links(books, blocks)
    assert list(links) == expected
    assert len(links) == len(expected)
    assert links.within_editions() == [link for link in expected if link.same_edition] != []


def test_a_bookplate_links_no_books(crop_book, collection, tmp_path):
    books = [crop_book(name, f1=(1, pull)) for pull, name in enumerate("ab")]
    oakgall.add(books, collection=collection, crops=True, jobs=1)
    assert len(oakgall.links(collection=collection)) == 1
    oakgall.decide(collection=collection).name(1, "Ex libris of the abbey")
    assert oakgall.links(collection=collection) == []
    oakgall.export(tmp_path / "out", collection=collection, only="tables")
    assert len((tmp_path / "out" / "links.csv").read_text().splitlines()) == 1
