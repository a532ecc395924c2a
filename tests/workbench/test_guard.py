import base64
import http.client
import http.server
import shlex
import threading
import time

import httpx
import pytest

import oakgall
from oakgall.workbench.guard import MAX_BODY
from oakgall.workbench.jobs import Jobs, JobState
from oakgall.workbench.shortcut import launcher


def status(workbench, path, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return httpx.get(workbench.origin + path, headers=headers, trust_env=False).status_code


def test_only_our_own_pages_with_the_token_get_in(serve, collection):
    workbench = serve(collection)
    port, bearer = workbench.origin.rpartition(":")[2], f"Bearer {workbench.token}"
    password = "Basic " + base64.b64encode(f"oakgall:{workbench.token}".encode()).decode()
    assert workbench.origin.startswith("http://127.0.0.1:")
    assert status(workbench, "/api/jobs", authorization=bearer) == 200
    assert status(workbench, "/api/jobs", authorization=password, sec_fetch_site="same-origin") == 200
    for path in ("/api/jobs", "/api/openapi.json", "/reference", "/static/base.js", "/?token=%C3%A9"):
        assert status(workbench, path) == 401
    assert status(workbench, "/api/jobs", authorization=password, sec_fetch_site="same-site") == 401
    assert status(workbench, "/api/jobs", authorization=bearer, host=f"other.test:{port}") == 403
    assert status(workbench, "/api/jobs", authorization=bearer, origin="http://127.0.0.1:1") == 403
    assert status(workbench, "/static/%2e%2e/guard.py", authorization=bearer) == 404


def test_a_body_over_the_limit_is_refused_before_it_is_sent(serve, collection):
    workbench = serve(collection)
    connection = http.client.HTTPConnection(workbench.origin.removeprefix("http://"))
    headers = {"Authorization": f"Bearer {workbench.token}", "Content-Length": str(MAX_BODY + 1)}
    connection.request("POST", "/api/jobs/1/cancel", headers=headers)
    assert connection.getresponse().status == 413


def test_the_launchers_page_leads_in_and_leaves_no_token_in_the_address(
    browser, serve, collection, monkeypatch
):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    workbench = serve(collection)
    workbench.open_browser()
    assert workbench.token not in opened[0]
    page = browser.new_page()
    page.goto(opened[0], wait_until="commit")
    page.get_by_role("link", name="Blocks", exact=True).first.wait_for()
    assert "token" not in page.url


@pytest.fixture
def neighbour():
    """Another site on this machine: its address, and the headers that it has been sent."""
    heard = []

    class Listener(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(str(self.headers))
            self.send_response(200)
            self.end_headers()

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Listener) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", heard
        server.shutdown()


def test_the_token_reaches_no_other_port_and_a_bookmark_outlasts_a_restart(browser, collection, neighbour):
    address, heard = neighbour
    context, port = browser.new_context(), 0
    for _ in range(2):
        with oakgall.serve(collection=collection, port=port) as workbench:
            port = int(workbench.origin.rpartition(":")[2])
            page = context.new_page()
            page.goto(workbench.address, wait_until="commit")
            page.get_by_role("link", name="Blocks", exact=True).first.click()
            bookmarked = context.new_page()
            assert bookmarked.goto(f"{workbench.origin}/check").status == 200
            bookmarked.goto(address)
    assert heard
    assert not any(name in said.lower() for said in heard for name in ("cookie", "authorization", "token"))
    context.close()


@pytest.mark.slow
def test_every_route_of_the_api_is_documented(client, collection):
    paths = client(collection).get("/api/openapi.json").json()["paths"]
    assert [
        path for path in paths for operation in paths[path].values() if not operation.get("description")
    ] == []
    assert "/api/jobs/{number}/cancel" in client(collection).get("/reference").text


def test_a_port_that_is_taken_is_named(serve, collection):
    port = int(serve(collection).origin.rpartition(":")[2])
    with pytest.raises(oakgall.UsageError, match=str(port)), oakgall.serve(collection=collection, port=port):
        pass


def test_a_job_can_be_cancelled():
    jobs, started = Jobs(), threading.Event()

    def forever(progress):
        while True:
            progress("Counting", 1, 2)
            started.set()
            time.sleep(0.01)

    job = jobs.start("add", "endless", forever)
    started.wait()
    jobs.stop(60)
    assert (job.state, job.step) == (JobState.CANCELLED, "Counting")


def test_a_folders_name_stays_one_word_in_every_launcher(tmp_path):
    command = ["python", "-c", "é 100% $HOME; 'x'"]
    assert shlex.split(launcher(command, "darwin")[1].splitlines()[1]) == ["exec", *command]
    assert "\"é 100%% $HOME; 'x'\"" in launcher(command, "win32")[1]
    assert "\"é 100%% \\\\$HOME; 'x'\"" in launcher(command, "linux")[1]
    path = oakgall.shortcut(tmp_path, collection=tmp_path / "shop")
    assert str(tmp_path / "shop") in path.read_text("utf-8")
    with pytest.raises(oakgall.UsageError, match="already there"):
        oakgall.shortcut(tmp_path, collection=tmp_path / "other" / "shop")
