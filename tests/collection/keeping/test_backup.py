import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

import oakgall
from oakgall import Box
from oakgall.collection import backup
from oakgall.collection.backup import read_backup
from oakgall.paths import BACKUP_FILE


def values(collection):
    return [decision.value for decision in read_backup(collection).decisions.values()]


def lose_database(collection, *books):
    (collection / "oakgall.sqlite").unlink()
    (collection / "backup" / "register.sqlite").unlink()
    oakgall.add(books, collection=collection, crops=True, jobs=1)


@pytest.mark.slow
def test_every_decision_comes_back_even_without_the_register(say, shop, collection, catalogue, faults):
    say.join(4, 7), say.name(4, "lierre «à» 葉\u2028\n"), say.split(2), say.undo(), say.delete_box(1)
    say.move_box(3, Box(0, 0, 90, 90)), say.note(3, "moved"), say.add_box("a", "f3", Box(95, 95, 60, 60))
    say.label("b", "f1", "B1"), say.scale("a", dpi=400), say.exclude(8)
    before, kept = catalogue(collection), (collection / BACKUP_FILE).read_bytes()
    (collection / "oakgall.sqlite").unlink()
    (collection / "backup" / "register.sqlite").unlink()
    with pytest.raises(oakgall.CollectionError, match="Add the books again"):
        oakgall.blocks(collection=collection)
    oakgall.add(shop / "b", collection=collection, crops=True, jobs=1)
    assert faults(collection)["decisions"] == "wrong"
    oakgall.add(shop / "a", collection=collection, crops=True, jobs=1)
    found = oakgall.check(collection=collection)
    assert found.is_sound
    assert any("other numbers than before" in observation.detail for observation in found.observations)
    assert catalogue(collection) == before
    assert (collection / BACKUP_FILE).read_bytes().startswith(kept)
    assert faults(collection) == {}


@pytest.mark.slow
def test_a_fresh_database_adds_to_the_backup_and_both_lots_can_be_restored(say, shop, collection, faults):
    say.move_box(4, Box(0, 0, 90, 90))
    lose_database(collection, shop / "a")
    say.name(4, "made before the restoring")
    lose_database(collection, shop / "a")
    assert "wrong" not in faults(collection).values()
    (block,) = [block for block in oakgall.blocks(collection=collection) if block.name]
    assert [impression.box for impression in block.impressions] == [Box(0, 0, 90, 90)]


@pytest.mark.parametrize("steps", [("remove", "rescan"), ("rescan", "remove")], ids=" then ".join)
def test_decisions_follow_a_new_scan_and_outlive_a_removed_book(crop_book, collection, faults, steps):
    first, second = crop_book("first", f1=(1, 0)), crop_book("second", f1=(1, 1), f2=(2, 0), f3=(3, 0))
    oakgall.add([first, second], collection=collection, crops=True, jobs=1)
    say = oakgall.decide(collection=collection)
    say.name(1, "ivy"), say.not_same(1, 3), say.move_box(3, Box(10, 10, 150, 150))
    with Image.open(second / "f2.png") as scan:
        scan.resize((2 * scan.width, 2 * scan.height)).save(second / "f2.png")
    for step in steps:
        if step == "remove":
            oakgall.remove("first", collection=collection, confirm=bool)
        else:
            oakgall.add(second, collection=collection, crops=True, jobs=1)
    (collection / "oakgall.sqlite").unlink()
    assert "wrong" not in faults(collection).values()
    named, moved, _ = oakgall.blocks(collection=collection)
    assert (named.name, moved.impressions[0].box) == ("ivy", Box(20, 20, 300, 300))


@pytest.mark.parametrize("kept", [1, 30, 200, -1])
def test_a_line_that_a_kill_cut_short_is_written_again(say, collection, faults, kept):
    say.name(1, "one")
    whole = (collection / BACKUP_FILE).stat().st_size
    say.name(1, "two")
    os.truncate(collection / BACKUP_FILE, whole + kept if kept > 0 else 2 * whole + kept)
    say.name(1, "three")
    assert values(collection) == ["one", "two", "three"]
    assert faults(collection) == {}


def test_a_backup_that_cannot_be_written_is_named_and_catches_up(say, collection):
    (collection / BACKUP_FILE).mkdir(parents=True)
    with pytest.raises(oakgall.CollectionError, match=r"are recorded, but their backup.*cannot be written"):
        say.name(1, "one")
    (collection / BACKUP_FILE).rmdir()
    say.name(1, "two")
    assert values(collection) == ["one", "two"]


def test_several_writers_at_once_write_each_decision_once(say, collection):
    notes = [f"{number} " * 3000 for number in range(24)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda note: say.note(1, note), notes))
    assert sorted(values(collection)) == sorted(map(str.strip, notes))
    assert (collection / BACKUP_FILE).read_bytes().count(b"\n") == len(notes)


def test_a_decision_reads_one_line_of_the_backup(say, monkeypatch):
    say.note(1, "long " * 3000)
    monkeypatch.setattr(backup, "read_backup", lambda folder: pytest.fail("It was read whole."))
    say.name(1, "ivy"), say.undo()


def test_check_fills_a_deleted_backup_and_reports_a_damaged_one(say, collection, faults):
    say.name(1, "one"), say.name(3, "two")
    shutil.rmtree(collection / "backup")
    assert faults(collection) == {"backup": "repaired"}
    damaged = b"\xff\x00" + (collection / BACKUP_FILE).read_bytes()[2:]
    (collection / BACKUP_FILE).write_bytes(damaged)
    assert faults(collection) == {"backup": "wrong"}
    assert sorted(values(collection)) == ["one", "two"]
    assert (collection / BACKUP_FILE).read_bytes().startswith(damaged)


def test_the_backup_is_a_file_that_a_colleague_can_import(say, shop, collection, tmp_path, catalogue):
    say.join(4, 7), say.name(4, "ivy")
    theirs = shutil.copytree(shop / "ba", tmp_path / "theirs")
    assert len(oakgall.import_decisions(collection / BACKUP_FILE, collection=theirs).taken) == 2
    assert catalogue(theirs) == catalogue(collection)
    assert values(theirs) == ["", "ivy"]
