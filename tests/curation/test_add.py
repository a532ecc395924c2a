import shutil

import pytest
from PIL import Image

import oakgall
from oakgall.collection import Collection


@pytest.fixture
def add(collection):
    return lambda *sources, **options: oakgall.add(
        sources, **{"collection": collection, "crops": True, "jobs": 1, **options}
    )


@pytest.fixture
def held(collection):
    """Return {"book/page": (impression, block)}."""
    return lambda where=collection: {
        f"{impression.page.book}/{impression.page.label}": (impression.id, impression.block)
        for impression in oakgall.impressions(collection=where)
    }


@pytest.mark.slow
def test_a_later_book_joins_the_blocks_that_are_there(add, held, crop_book):
    add(crop_book("first", f1=(1, 0), f2=(2, 0), f10=(1, 1)))
    added = add(crop_book("second", f1=(3, 0), f2=(2, 1)))
    assert (added.books, added.pages, added.impressions) == (("second",), 2, 2)
    assert held() == {
        "first/f1": (1, 1),
        "first/f2": (2, 2),
        "first/f10": (3, 1),
        "second/f1": (4, 4),
        "second/f2": (5, 2),
    }


@pytest.mark.slow
def test_a_moved_and_renamed_book_is_the_same_book_and_new_files_join_it(add, held, crop_book, collection):
    folder = crop_book("old", f1=(1, 0), f3=(2, 0))
    add(folder)
    assert add(folder).pages == 0
    folder.rename(folder.with_name("new"))
    assert add(crop_book("new", f2=(1, 1))).pages == 1
    assert held() == {"old/f1": (1, 1), "old/f3": (2, 2), "old/f2": (3, 1)}
    pages = oakgall.pages(collection=collection)
    assert [page.source for page in pages] == [str(folder.with_name("new") / f"f{n}.png") for n in (1, 2, 3)]


def test_identical_images_stay_separate_pages_and_link_nothing(add, held, crop_book):
    add(crop_book("a", f1=(1, 0), f2=(1, 0), f3=(2, 0), f4=(3, 0)), crop_book("b", f1=(1, 0), f2=(4, 0)))
    assert [block for _, block in held().values()] == [1, 2, 3, 4, 5, 6]


@pytest.mark.slow
def test_other_scans_under_a_known_name_or_in_a_reused_folder_are_another_book(add, held, crop_book):
    add(crop_book("x/scans", f1=(1, 0)))
    add(crop_book("y/scans", f1=(2, 0)))
    add(crop_book("x/scans", f1=(3, 0)))
    assert list(held()) == ["scans/f1", "scans (2)/f1", "scans (3)/f1"]


@pytest.mark.slow
def test_another_ornament_under_an_old_name_gets_a_new_number(add, held, crop_book):
    add(crop_book("a", f1=(1, 0), f2=(1, 1), f3=(2, 0)))
    add(crop_book("a", f2=(2, 1)))
    assert held() == {"a/f1": (1, 1), "a/f2": (4, 3), "a/f3": (3, 3)}


@pytest.mark.slow
def test_a_crop_is_known_when_it_is_saved_again_and_not_taken_for_another_impression(add, held, crop_book):
    add(book := crop_book("a", f1=(1, 0), f2=(1, 1), f3=(2, 0)))
    Image.open(book / "f1.png").save(book / "f9.jpg", quality=80)
    (book / "f1.png").unlink()
    add(crop_book("a", f2=(1, 2)))
    assert held() == {"a/f9": (1, 1), "a/f3": (3, 3), "a/f2": (4, 1)}


def test_a_bad_file_costs_only_itself(add, held, crop_book):
    folder = crop_book("a", f1=(1, 0), f2=(2, 0), f3=(1, 1))
    (folder / "f2.png").write_bytes((folder / "f2.png").read_bytes()[:3000])
    (failure,) = add(folder).failures
    assert "f2.png" in failure.cause
    assert held() == {"a/f1": (1, 1), "a/f3": (2, 1)}


@pytest.mark.slow
@pytest.mark.parametrize("step", ["Finding ornaments", "Matching"])
def test_an_interrupted_add_ends_like_an_unbroken_one_on_more_cores(
    add, held, crop_book, tmp_path, step, monkeypatch
):
    monkeypatch.setattr("oakgall.curation.add.match.MAX_BATCH", 4)
    folder = crop_book("a", **{f"f{n}": (n % 5, n) for n in range(14)})

    def interrupt(name, done, total):
        if name == step and 0 < done < total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        add(folder, progress=interrupt)
    add(folder)
    add(folder, collection=tmp_path / "unbroken", jobs=2)
    assert held() == held(tmp_path / "unbroken")
    assert [block for _, block in held().values()] == [n % 5 + 1 for n in range(14)]


def test_catalogue_data_arrives_with_the_scans_or_later(add, crop_book, collection, tmp_path):
    table = tmp_path / "books.csv"
    table.write_text("book;printer;binding\na;Shop of the Heron;calf\nz;;\n")
    assert add(crop_book("a", f1=(1, 0)), metadata=table).unknown_books == ("z",)
    table.write_text("book,date\na,[1532?]\n")
    add(metadata=table)
    expected = oakgall.Book("a", printer="Shop of the Heron", date="[1532?]", other={"binding": "calf"})
    assert oakgall.books(collection=collection) == [expected]


def test_a_second_add_is_told_why_not_while_readers_carry_on(add, held, crop_book, collection):
    add(crop_book("a", f1=(1, 0)))
    with Collection(collection).sole_job():
        with pytest.raises(oakgall.CollectionError, match="Another oakgall"):
            add(crop_book("b", f1=(2, 0)))
        assert list(held()) == ["a/f1"]


def test_a_mistyped_source_makes_no_collection(add, collection, tmp_path):
    with pytest.raises(oakgall.InputError, match="missing"):
        add(tmp_path / "missing")
    assert not collection.exists()


def test_search_needs_neither_the_scans_nor_the_cache(add, crop_book, collection):
    folder = crop_book("a", f1=(1, 0), f2=(2, 0), f3=(3, 0))
    add(folder)
    shutil.rmtree(folder)
    shutil.rmtree(collection / "cache")
    best = oakgall.search(crop_book("q", q=(2, 1)) / "q.png", collection=collection).matches[0]
    assert (best.rank, best.impression.id, best.judgement.verdict) == (1, 2, "same block")


@pytest.mark.slow
def test_a_block_holds_together_when_the_book_that_linked_it_is_removed(add, held, crop_book, collection):
    add(crop_book("hub", f1=(1, 0), f2=(1, 1)), crop_book("b", f1=(1, 2)), crop_book("c", f1=(1, 3)))
    with Collection(collection).open() as opened:
        opened.execute(
            "UPDATE OR REPLACE verdicts SET a = 1 WHERE a = 3"
        )  # as in a large block, where few pairs meet
    shutil.rmtree(collection / "cache")
    oakgall.remove("hub", collection=collection)
    assert held() == {"b/f1": (3, 1), "c/f1": (4, 1)}


@pytest.mark.slow
def test_a_retouched_scan_is_the_same_page_though_its_folder_is_spelt_in_capitals(
    add, held, crop_book, tmp_path
):
    add(crop_book("case", f1=(1, 0), f2=(2, 0), f3=(3, 0)).rename(tmp_path / "Case"))
    (tmp_path / "Case").rename(tmp_path / "CASE")
    add(crop_book("CASE", f3=(3, 1)))
    assert list(held()) == ["Case/f1", "Case/f2", "Case/f3"]
