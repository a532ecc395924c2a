import json
import os
import random
import shutil
import sqlite3
from contextlib import closing

import pytest

import oakgall
from oakgall import Book, Box
from oakgall.collection import Collection
from oakgall.curation.add import steps

PAGE = 4096  # bytes, of SQLite's


def harm(collection, script):
    with closing(sqlite3.connect(collection / "oakgall.sqlite")) as connection:
        connection.executescript(script)


def numbered(collection):
    return [
        (impression.id, impression.page, impression.box, impression.block)
        for impression in oakgall.impressions(collection=collection)
    ]


def files(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def overwrite(collection, start, length):
    with (collection / "oakgall.sqlite").open("r+b") as file:
        file.seek(start)
        file.write(random.Random(start).randbytes(length))


def wreck_table(collection, name):
    with Collection(collection).open() as opened:
        (root,) = opened.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (name,)).fetchone()
    overwrite(collection, (root - 1) * PAGE, PAGE)


@pytest.fixture
def decided(say, collection):
    say.join(4, 7), say.name(4, "ivy"), say.split(2), say.delete_box(1), say.move_box(3, Box(4, 4, 170, 170))
    oakgall.describe(Book("a", printer="R. Heron"), collection=collection)
    oakgall.divide("b", "f3", "f3", "tract", collection=collection)
    return collection


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "part"),
    [
        ("UPDATE pictures SET jpeg = zeroblob(900) WHERE impression = 5", "pictures"),
        ("UPDATE pictures SET digest = 'other' WHERE impression = 2", "pictures"),
        ("DELETE FROM pictures WHERE impression = 3", "pictures"),
        ("UPDATE impressions SET block = 4 WHERE id = 5", "blocks"),
        ("UPDATE impressions SET block = iif(id = 2, NULL, 99)", "blocks"),
    ],
)
def test_what_can_be_derived_is_repaired(say, collection, faults, script, part):
    before = numbered(collection)
    assert faults(collection) == {}
    harm(collection, script)
    shutil.rmtree(collection / "cache")
    assert faults(collection)[part] == "repaired"
    assert (faults(collection), numbered(collection)) == ({}, before)


def test_a_picture_is_not_cut_from_a_scan_that_is_gone_or_changed(crop_book, collection, faults, tmp_path):
    book = crop_book("book", f1=(1, 0), f2=(2, 0))
    oakgall.add(book, collection=collection, crops=True, jobs=1)
    harm(collection, "UPDATE pictures SET jpeg = zeroblob(900) WHERE impression = 1")
    shutil.rmtree(collection / "cache")
    moved = book.rename(tmp_path / "moved")
    assert faults(collection).items() >= {"scans": "wrong", "pictures": "wrong"}.items()
    crop_book("book", f1=(1, 1), f2=(2, 0))
    assert faults(collection)["pictures"] == "wrong"
    shutil.rmtree(book)
    moved.rename(book)
    assert "wrong" not in faults(collection).values()


def test_unfinished_work_is_named_or_finished(say, collection, faults):
    before = numbered(collection)
    harm(
        collection,
        """DELETE FROM verdicts; INSERT INTO unmatched_pictures SELECT id FROM pictures;
        UPDATE impressions SET block = id; UPDATE pages SET analysed_by = NULL WHERE id = 7""",
    )
    shutil.rmtree(collection / "cache")
    assert faults(collection) == {"unfinished work": "wrong"}
    harm(collection, "UPDATE pages SET analysed_by = 'done'")
    assert (faults(collection), numbered(collection)) == ({"unfinished work": "repaired"}, before)


def test_only_oakgalls_own_abandoned_files_are_deleted(say, collection, faults):
    old, young, users = (
        collection / "cache" / name for name in ("a" * 32 + ".npz", "b" * 32 + ".npz", "my.part")
    )
    for path in (old, young, users):
        path.write_text("half")
    os.utime(old, (0, 0)), os.utime(users, (0, 0))
    assert faults(collection) == {"cache": "repaired"}
    assert [path.exists() for path in (old, young, users)] == [False, True, True]


def test_a_check_does_not_run_beside_another_job(say, collection):
    with Collection(collection).sole_job(), pytest.raises(oakgall.CollectionError, match="Another oakgall"):
        oakgall.check(collection=collection)


WRECKS = {
    "header": lambda where: overwrite(where, 0, 100),
    "first page": lambda where: overwrite(where, 0, PAGE),
    "tail": lambda where: os.truncate(
        where / "oakgall.sqlite", (where / "oakgall.sqlite").stat().st_size - 9000
    ),
    "garbled word": lambda where: harm(where, "UPDATE verdicts SET verdict = 'sa' || char(0, 0)"),
    "garbled text": lambda where: harm(where, "UPDATE subjects SET place = CAST(x'7bff7d' AS TEXT)"),
    "orphan": lambda where: harm(where, "INSERT INTO unmatched_pictures VALUES (999)"),
    **{
        name: lambda where, name=name: wreck_table(where, name)
        for name in ("pictures", "verdicts", "decisions", "subjects", "pages_by_book", "sqlite_sequence")
    },
}


@pytest.mark.slow
@pytest.mark.parametrize("wreck", WRECKS.values(), ids=WRECKS)
def test_a_rebuilt_database_has_the_same_numbers_books_and_decisions(decided, catalogue, faults, wreck):
    before = numbered(decided), catalogue(decided), oakgall.books(collection=decided)
    wreck(decided)
    damaged = (decided / "oakgall.sqlite").read_bytes()
    assert faults(decided) == {"database": "wrong"}
    assert (decided / "oakgall.sqlite").read_bytes() == damaged
    assert set(faults(decided, rebuild=True).values()) == {"repaired"}
    assert (numbered(decided), catalogue(decided), oakgall.books(collection=decided)) == before
    assert (decided / "backup" / "damaged-1" / "oakgall.sqlite").read_bytes() == damaged
    assert faults(decided) == {}


@pytest.mark.slow
@pytest.mark.parametrize("table", ["books", "pages", "impressions", "everything"])
def test_rows_that_are_lost_come_back_from_the_register(decided, catalogue, faults, table):
    before = numbered(decided), catalogue(decided)
    overwrite(decided, 0, 10**6) if table == "everything" else wreck_table(decided, table)
    faults(decided, rebuild=True)
    assert (numbered(decided), catalogue(decided), faults(decided)) == (*before, {})


@pytest.mark.slow
@pytest.mark.parametrize("table", ["books", "pages", "impressions", "everything"])
def test_after_worse_damage_and_with_no_register_the_books_are_added_again(
    say, shop, collection, catalogue, faults, table
):
    say.join(4, 7), say.name(4, "ivy"), say.delete_box(1), say.undo()
    before, cited = catalogue(collection), numbered(collection)
    overwrite(collection, 0, 10**6) if table == "everything" else wreck_table(collection, table)
    (collection / "backup" / "register.sqlite").unlink()
    assert faults(collection, rebuild=True)["database"] == "wrong"
    oakgall.add([shop / "a", shop / "b"], collection=collection, crops=True, jobs=1)
    assert "wrong" not in faults(collection).values()
    assert catalogue(collection) == before
    now = numbered(collection)
    assert now == cited if table in ("books", "everything") else now[0][0] > cited[-1][0]


@pytest.mark.slow
def test_the_command_line_leads_from_a_damaged_database_to_a_sound_one(say, collection, run):
    wreck_table(collection, "impressions_by_block"), overwrite(collection, 0, 50)
    refused = run("blocks", "-c", collection)
    assert (refused.returncode, "check and rebuild it" in refused.stderr) == (1, True)
    found = run("check", "-c", collection, "--format", "json")
    assert (found.returncode, [row["state"] for row in json.loads(found.stdout)]) == (1, ["wrong"])
    assert run("check", "-c", collection, "--rebuild", "-j", 1, "-o", "found.csv").returncode == 0
    assert "database,repaired" in (collection.parent / "found.csv").read_text("utf-8")


def test_a_collection_from_a_newer_version_is_refused_with_no_file_changed(
    say, shop, collection, monkeypatch
):
    monkeypatch.setattr(steps, "read_web_books", lambda *_: pytest.fail("It would fetch into the cache."))
    harm(collection, "PRAGMA user_version = 99")
    shutil.rmtree(collection / "cache")
    for lock in collection.glob("*.lock"):
        lock.unlink()
    before = files(collection)
    for attempt in (
        lambda: oakgall.add(shop / "a", collection=collection),
        lambda: oakgall.check(collection=collection, rebuild=True),
        lambda: oakgall.search(shop / "a" / "f1.png", collection=collection),
        lambda: say.delete_box(1),
        lambda: oakgall.remove("a", collection=collection),
    ):
        with pytest.raises(oakgall.CollectionError, match="Upgrade oakgall"):
            attempt()
        assert files(collection) == before


@pytest.mark.parametrize("by", ["add", "check"])
def test_the_verdicts_of_an_earlier_method_are_judged_again(by, say, shop, collection, catalogue):
    say.name(3, "ivy")
    before = catalogue(collection)
    harm(
        collection,
        "UPDATE verdicts SET method = 'cuts-1', verdict = 'copy'; UPDATE impressions SET block = id",
    )
    oakgall.add(shop / "a", collection=collection, jobs=1) if by == "add" else oakgall.check(
        collection=collection, jobs=1
    )
    assert catalogue(collection) == before
