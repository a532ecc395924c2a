import oakgall
from oakgall.reports.tables import save_csv


def add(folder, collection):
    oakgall.add(folder / "pages", collection=collection, metadata=folder / "books.csv")
    return [book.name for book in oakgall.books(collection=collection)]


def findings(book, collection):
    return [
        (candidate.printer, candidate.finding, [shared.block.kind for shared in candidate.blocks])
        for candidate in oakgall.attribute(book, collection=collection).candidates
    ]


def test_illustrations_and_a_device_give_only_leads(real_data, collection):
    found = {book: findings(book, collection) for book in add(real_data / "ornaments", collection)}
    assert found["FaictzJCH_Lyon_1560"] == [("Jean Michel", "lead", ["illustration"] * 6)]
    assert found["bpt6k990549b"] == [("R. Estienne", "lead", ["device"])]
    assert {finding for findings in found.values() for _, finding, _ in findings} == {"lead"}


def test_partbooks_are_evidence_only_when_listed_as_editions(real_data, collection, tmp_path):
    books = add(real_data / "repeats", collection)
    assert [findings(book, collection) for book in books] == [[]] * 5
    save_csv(("book", "edition"), [(book, book) for book in books], tmp_path / "editions.csv")
    oakgall.add([], collection=collection, metadata=tmp_path / "editions.csv")
    for book in books:
        assert [found[:2] for found in findings(book, collection)] == [("Vittorio Baldini", "likely")]
