"""Whatever happens to a file under cache/, it is made again and gives nothing wrong meanwhile."""

import random

import pytest

import oakgall
from oakgall.curation.dropped import keep_dropped, open_dropped


def noise_within(data):
    middle = len(data) * 2 // 3
    return data[:middle] + random.Random(0).randbytes(8) + data[middle + 8 :]


HARMS = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "truncated": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "noise": lambda path: path.write_bytes(random.Random(0).randbytes(path.stat().st_size)),
    "noise within": lambda path: path.write_bytes(noise_within(path.read_bytes())),
}


@pytest.fixture(params=HARMS)
def harm(request, collection):
    def harm_all():
        files = [path for path in (collection / "cache").rglob("*") if path.is_file()]
        assert files
        for path in files:
            HARMS[request.param](path)

    return harm_all


@pytest.mark.slow
def test_signatures_and_the_index_give_the_same_matches(say, shop, collection, harm, faults):
    def found():
        results = oakgall.search([shop / "b" / "f1.png"], collection=collection, method="pgh", jobs=1)
        return results.matches

    before = found()
    harm()
    assert found() == before != ()
    harm()
    assert faults(collection) == {"cache": "repaired"}
    assert faults(collection) == {}


def test_a_dropped_picture_that_is_damaged_is_refused_until_it_is_dropped_again(
    say, shop, collection, harm, faults
):
    content = (shop / "a" / "f1.png").read_bytes()
    key = keep_dropped(collection, "query.png", content)
    assert faults(collection) == {}
    harm()
    with pytest.raises(oakgall.UsageError, match="Drop it again"), open_dropped(collection, key):
        pass
    with open_dropped(collection, keep_dropped(collection, "query.png", content)) as dropped:
        assert dropped.path.read_bytes() == content


@pytest.mark.parametrize("method", ["auto", "mst", "pgh"])
def test_a_fresh_database_takes_over_no_cache(shop, collection, crop_book, method):
    def best(*books):
        (collection / "oakgall.sqlite").unlink(missing_ok=True)
        oakgall.add(books, collection=collection, crops=True, jobs=1)
        found = oakgall.search(shop / "a" / "f4.png", collection=collection, method=method, jobs=1)
        return found.matches[0].impression.page.book

    first, second, last = (crop_book(name, f1=(block, 1)) for block, name in enumerate("xyz", 3))
    assert best(first, second, last) == best(second, first, last) == "x"


def test_a_check_forgets_a_dropped_picture_that_is_damaged(say, shop, collection, faults):
    key = keep_dropped(collection, "query.png", (shop / "a" / "f1.png").read_bytes())
    with open_dropped(collection, key) as dropped:
        HARMS["noise within"](dropped.path)
    assert [faults(collection), faults(collection)] == [{"cache": "repaired"}, {}]
