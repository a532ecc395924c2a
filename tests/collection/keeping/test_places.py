"""Where collections live: in folders that cannot be written, and on shares."""

import os
import shutil

import httpx
import pytest

import oakgall
from oakgall import CollectionError
from oakgall.collection import Collection, machines


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_a_read_only_collection_is_used_and_not_touched(say, shop, collection, tmp_path, monkeypatch):
    """Permissions do not stop an administrator, so the finding is put in their place."""
    shutil.rmtree(collection / "cache")
    monkeypatch.setattr(Collection, "is_read_only", True)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "own cache")
    before = contents(collection)
    found = oakgall.search(shop / "a" / "f3.png", collection=collection, jobs=1)
    assert {match.impression.id for match in found.matches if match.judgement.verdict == "same block"} == {
        3,
        6,
    }
    assert oakgall.report(tmp_path / "report.html", collection=collection, jobs=1).exists()
    with oakgall.serve(collection=collection, port=0) as bench:
        headers = {"Authorization": f"Bearer {bench.token}"}
        assert httpx.get(f"{bench.origin}/blocks", headers=headers, trust_env=False).status_code == 200
    for change in (lambda: say.name(1, "ivy"), lambda: oakgall.add(shop / "a", collection=collection)):
        with pytest.raises(CollectionError, match="read-only"):
            change()
    assert contents(collection) == before


def test_a_second_machine_is_refused_until_the_first_has_left_or_crashed(say, collection, monkeypatch):
    monkeypatch.setattr(machines, "OTHER_MACHINE_TIMEOUT_S", 0)
    (sign := collection / ".in-use.reading-room.1.1.0").touch()
    with pytest.raises(CollectionError, match="in use on reading-room"):
        say.name(1, "ivy")
    os.utime(sign, (0, sign.stat().st_mtime - machines.STALE_AFTER_S - 1))
    say.name(1, "ivy")
    assert list(collection.glob(".in-use.*")) == []
