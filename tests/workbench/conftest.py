import shutil
from contextlib import ExitStack

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

import oakgall

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

expect.set_options(timeout=60_000)  # a busy machine must not fail a test


@pytest.fixture
def serve():
    """Start the workbench on a collection, for the length of the test."""
    with ExitStack() as stack:
        yield lambda collection: stack.enter_context(oakgall.serve(collection=collection, port=0))


@pytest.fixture
def client(serve):
    """Return an HTTP client that has the token of a collection's workbench."""
    with ExitStack() as stack:

        def connect(collection):
            workbench = serve(collection)
            headers = {"Authorization": f"Bearer {workbench.token}"}
            return stack.enter_context(
                httpx.Client(base_url=workbench.origin, headers=headers, timeout=120, trust_env=False)
            )

        yield connect


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not program:
        pytest.skip("needs Chromium or Chrome on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def visit(browser, serve):
    """Open a collection's workbench at laptop size. A console error or a request elsewhere fails."""
    problems, contexts = [], []

    def open_workbench(collection, path="/"):
        workbench = serve(collection)
        contexts.append(
            browser.new_context(base_url=workbench.origin, viewport={"width": 1366, "height": 768})
        )
        page = contexts[-1].new_page()
        page.set_default_timeout(90_000)
        own = (workbench.origin, "blob:", "data:")
        page.on("console", lambda said: said.type == "error" and problems.append(said.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
        contexts[-1].request.get(workbench.address)
        page.goto(path)
        return page

    yield open_workbench
    for context in contexts:
        context.close()
    assert problems == []
