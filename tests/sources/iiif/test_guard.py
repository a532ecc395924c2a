"""The guard, behind a mock transport and a made-up resolver: nothing here opens a socket."""

import json
import sys
from types import SimpleNamespace

import httpx
import pytest

from oakgall.errors import InputError
from oakgall.sources.iiif import guard
from oakgall.sources.iiif.guard import _client
from oakgall.sources.iiif.images import fetch_image
from oakgall.sources.iiif.manifests import find_manifests, read_manifest
from oakgall.sources.iiif.web import Web

PUBLIC = "93.184.215.14"
NAMES = {"library.test": [PUBLIC], "intranet.test": ["10.0.0.5"], "both.test": [PUBLIC, "10.0.0.5"]}
PRIVATE = [
    *("127.0.0.1", "10.0.0.5", "192.168.1.1", "172.16.0.1", "100.64.0.1", "0.0.0.0", "169.254.0.7"),
    *("[::1]", "[fd00::1]", "[fe80::1]", "[::ffff:127.0.0.1]", "[64:ff9b::a00:5]", "[2002:a00:5::]"),
    "intranet.test",
]


@pytest.fixture
def net(monkeypatch, tmp_path):
    net = SimpleNamespace(answers={}, requests=[], web=Web(tmp_path / "cache", pace=1e9))

    def answer(request):
        net.requests.append(request)
        found = net.answers.get(f"http://{request.headers['Host']}{request.url.path}")
        if isinstance(found, str):
            return httpx.Response(302, headers={"Location": found})
        return httpx.Response(200, json=found) if found else httpx.Response(404)

    monkeypatch.setattr(guard, "resolve", lambda host: NAMES.get(host, [host]))
    monkeypatch.setattr(guard, "transport", lambda proxy: httpx.MockTransport(answer))
    _client.cache_clear()
    yield net
    _client.cache_clear()


def manifest(image):
    canvas = {"width": 9, "height": 9, "images": [{"resource": {"@id": image}}]}
    return {"@type": "sc:Manifest", "sequences": [{"canvases": [canvas]}]}


def fetch(net, source, image=None):
    if image:
        net.answers[source] = manifest(image)
    fetch_image(read_manifest(source, net.web).canvases[0].choices[0], net.web)


def reached(net):
    return {request.url.host for request in net.requests}


@pytest.mark.parametrize("host", PRIVATE)
@pytest.mark.parametrize("redirected", [False, True])
def test_a_public_manifest_reaches_nothing_private(net, host, redirected):
    net.answers["http://library.test/a.jpg"] = f"http://{host}/a.jpg"
    with pytest.raises(InputError, match="is a private address"):
        fetch(net, "http://library.test/m", f"http://{'library.test' if redirected else host}/a.jpg")
    assert reached(net) == {PUBLIC}


def test_a_manifest_file_reaches_nothing_private(net, tmp_path):
    (tmp_path / "m.json").write_text(json.dumps(manifest("http://127.0.0.1/a.jpg")))
    with pytest.raises(InputError, match="is a private address"):
        fetch(net, tmp_path / "m.json")
    assert not net.requests


@pytest.mark.parametrize("name", ["file://{}", "{}", "ftp://library.test/a.jpg", "data:,a"])
def test_a_manifest_reads_no_local_file(net, tmp_path, name):
    with pytest.raises(InputError, match="may not name a local file"):
        fetch(net, "http://intranet.test/m", name.format(tmp_path / "a.jpg"))


def test_a_public_server_redirects_to_no_private_one_or_file(net):
    net.answers = {"http://library.test/a": "http://intranet.test/m", "http://library.test/b": "file:///m"}
    with pytest.raises(InputError, match="is a private address"):
        fetch(net, "http://library.test/a")
    with pytest.raises(InputError, match="not a web address"):
        fetch(net, "http://library.test/b")
    assert reached(net) == {PUBLIC}


def test_the_users_own_server_may_name_another(net):
    with pytest.raises(InputError, match="was not found"):
        fetch(net, "http://intranet.test/m", "http://192.168.1.1/a.jpg")
    assert reached(net) == {"10.0.0.5", "192.168.1.1"}


def test_trust_ends_at_the_first_public_server_and_the_cache_knows_it(net):
    net.answers["http://intranet.test/m"] = "http://library.test/m"
    net.answers["http://library.test/m"] = manifest("http://192.168.1.1/a.jpg")
    for _ in range(2):
        with pytest.raises(InputError, match="is a private address"):
            fetch(net, "http://intranet.test/m")
    assert len(net.requests) == 2


def test_a_public_collection_names_no_private_manifest_even_a_cached_one(net):
    net.answers["http://intranet.test/m"] = manifest("a.jpg")
    net.answers["http://library.test/c"] = {"type": "Collection", "items": [{"id": "http://intranet.test/m"}]}
    read_manifest("http://intranet.test/m", net.web)
    (failure,) = find_manifests("http://library.test/c", net.web)
    assert "is a private address" in failure.cause


def test_the_request_goes_to_the_number_that_was_checked(net):
    with pytest.raises(InputError, match="was not found"):
        fetch(net, "http://both.test/m", "https://both.test/a.jpg")
    assert reached(net) == {PUBLIC}
    assert net.requests[-1].extensions["sni_hostname"] == net.requests[-1].headers["Host"] == "both.test"


def test_the_tests_own_watch_stops_a_stray_look_up(strays):
    with pytest.raises(RuntimeError, match="beyond loopback"):
        sys.audit("socket.getaddrinfo", "library.test", 80, 0, 0, 0)  # the event alone, with no look-up
    strays.unlink()
