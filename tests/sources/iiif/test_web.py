import gzip
import subprocess
import sys
import time
from dataclasses import replace
from email.utils import formatdate

import pytest

from oakgall.errors import InputError
from oakgall.sources.iiif import rate_limit
from oakgall.sources.iiif import web as web_module
from oakgall.sources.iiif.rate_limit import RateLimiter
from oakgall.sources.iiif.web import Downloads, Web


class Clock:
    """Time that passes only by sleeping."""

    strftime, localtime = time.strftime, time.localtime

    def __init__(self):
        self.now, self.slept = time.time() + 10, []

    def time(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds + 1e-6
        self.slept.append(round(seconds, 3))


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(rate_limit, "time", Clock())
    return rate_limit.time


def first(library, *answers):
    waiting = list(answers)
    library.interfere = lambda path: waiting.pop(0) if waiting else None


def test_the_pace_holds_between_clients_and_is_remembered(library, web, clock):
    for number, client in enumerate([replace(web, pace=5), replace(web, pace=5), Web(web.folder)]):
        client.document(library.put(f"/{number}", {}), True, bool)
    assert clock.slept == [12, 12]


def test_public_servers_are_paced_unasked_and_gallica_more_so_for_large_images(tmp_path, clock):
    host = RateLimiter("gallica.bnf.fr", tmp_path, 0)
    for side in (0, 900, 1001, 0):
        host.await_turn(None, True, side)
    assert clock.slept == [0.5, 0.5, 12]


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_obeyed_in_seconds_and_as_a_date(library, web, clock, status):
    date = formatdate(time.time() + 300, usegmt=True)
    first(library, (status, {"Retry-After": 40}, b""), (status, {"Retry-After": date}, b""))
    assert web.document(library.put("/a", {"a": 1}), True, bool).content == {"a": 1}
    assert clock.slept == [40, pytest.approx(300, abs=30)]


def test_a_busy_server_is_asked_ever_more_slowly_and_then_named(library, web, clock):
    library.interfere = lambda path: (503, {}, b"")
    with pytest.raises(InputError, match=r"is busy.*lower pace"):
        web.document(f"{library.address}/a", True, bool)
    assert clock.slept == [0.001, 0.002, 0.004, 0.008, 0.016]


def test_a_long_wait_is_kept_for_the_next_run(library, web, clock):
    first(library, (429, {"Retry-After": 7200}, b""))
    for client in (web, Web(web.folder)):
        with pytest.raises(InputError, match="asks to be left alone until"):
            client.document(library.put("/a", {}), True, bool)
    assert (len(library.asked), clock.slept) == (1, [])


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((403, {}, b"no"), "refused the request: it forbids access"),
        ((401, {}, b""), "wants a login"),
        ((403, {"cf-mitigated": "challenge"}, b""), "bot check"),
        ((503, {}, b"<html><title>Just a moment...</title>"), "bot check"),
        ((200, {}, b"<!doctype html><title>Making sure you're not a bot!</title>"), "bot check"),
        ((200, {}, b"<html><title>Viewer</title>"), "is a web page"),
        ((200, {}, b'{"type": "Mani'), "cut short"),
        ((404, {}, b""), "was not found"),
        ((200, {"Content-Length": 10**11}, b""), "limit of 100 MB"),
    ],
)
def test_what_is_sent_instead_is_named_and_not_cached(library, web, answer, cause):
    first(library, answer)
    with pytest.raises(InputError, match=cause):
        web.document(library.put("/a", {"a": 1}), True, bool)
    assert len(library.asked) == 1
    assert web.document(f"{library.address}/a", True, bool).content == {"a": 1}


def test_the_limit_counts_what_a_download_swells_to(library, web, monkeypatch):
    monkeypatch.setattr(web_module, "MAX_DOCUMENT", 10**6)
    first(library, (200, {"Content-Encoding": "gzip", "Content-Length": None}, gzip.compress(b"1" * 2**21)))
    with pytest.raises(InputError, match="limit of 1 MB"):
        web.document(f"{library.address}/a", True, bool)


def test_a_redirect_is_followed_but_not_for_ever(library, web):
    library.interfere = {"/a": (302, {"Location": "b"}, b""), "/c": (307, {"Location": "/c"}, b"")}.get
    library.put("/b", {"b": 1})
    assert web.document(f"{library.address}/a", True, bool).content == {"b": 1}
    with pytest.raises(InputError, match="redirects more than"):
        web.document(f"{library.address}/c", True, bool)


@pytest.mark.parametrize("declared", [True, False])
def test_half_a_picture_is_fetched_again_and_a_whole_one_is_not(library, web, picture, declared):
    address = library.put("/a.png", picture)
    whole = library.files["/a.png"]
    first(library, (200, {"Content-Length": len(whole)} if declared else {}, whole[: len(whole) // 2]))
    for _ in range(2):
        assert (web.picture(address, True, False, 0, len) == picture).all()
    assert len(library.asked) == 2


def test_the_cache_keeps_to_its_size_and_to_what_was_used_last(tmp_path):
    downloads = Downloads(tmp_path / "kept", 10_000)
    for number in range(30):
        with downloads.receiving(str(number)) as path:
            path.write_bytes(bytes(1000))
        time.sleep(0.005)  # files' times are coarse
        assert downloads.find("0")
    assert sum(path.stat().st_size for path in downloads.folder.iterdir() if not path.suffix) == 10_000
    assert downloads.find("29")
    assert not downloads.find("1")


def test_work_on_local_files_does_not_load_the_client():
    imports = "import sys, oakgall.sources.iiif.images, oakgall.sources.iiif.manifests"
    program = imports + "; print(*{'filelock', 'httpx', 'socket'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == []
