from oakgall.geometry import Box
from oakgall.ornaments.sharing import find_links
from oakgall.records.books import Book, Page
from oakgall.records.ornaments import Block, Impression, Kind


def block(number, books, kind=Kind.INITIAL):
    pages = [Page(book, "f1", "f1.jpg", 0, 100, 100) for book in books]
    return Block(number, kind, tuple(Impression(0, page, Box(0, 0, 9, 9), kind, number) for page in pages))


def test_pairs_that_share_most_come_first_and_a_block_counts_once():
    blocks = [block(1, "cbbba"), block(2, "cb"), block(3, "dd")]
    links = find_links([Book(name) for name in "abcd"], blocks)
    assert [(link.a.name + link.b.name, [each.number for each in link.blocks]) for link in links] == [
        ("bc", [1, 2]),
        ("ab", [1]),
        ("ac", [1]),
    ]


def test_fleurons_link_nobody():
    assert find_links([Book("a"), Book("b")], [block(1, "ab", Kind.FLEURON)]) == []


def test_only_books_that_name_one_edition_are_marked_as_such():
    books = [Book("a", edition="Il Lauro"), Book("b", edition="il  lauro"), Book("c"), Book("d")]
    books.append(Book("e", edition="c"))
    links = find_links(books, [block(1, "abcde")])
    assert [link.a.name + link.b.name for link in links if link.same_edition] == ["ab"]
