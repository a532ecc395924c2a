import shutil
from contextlib import ExitStack

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

import oakgall

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

expect.set_options(timeout=30_000)  # a busy machine must not fail a test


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
    """Open a collection's workbench at laptop size. A request elsewhere fails, and so does a console error,
    unless it has the words that are `expected`.
    """
    problems, contexts, forgiven = [], [], ["Image load aborted"]  # by leaving a view

    def open_workbench(collection, path="/", expected=()):
        workbench = serve(collection)
        forgiven.extend(expected)
        contexts.append(
            browser.new_context(base_url=workbench.origin, viewport={"width": 1366, "height": 768})
        )
        page = contexts[-1].new_page()
        page.set_default_timeout(45_000)
        own = (
            workbench.origin,
            workbench.origin.replace("//", f"//oakgall:{workbench.token}@"),
            "blob:",
            "data:",
        )
        page.on("console", lambda said: said.type == "error" and problems.append(said.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
        page.goto(
            workbench.address.replace("/?", f"{path}{'&' if '?' in path else '?'}"), wait_until="commit"
        )
        page.wait_for_url(lambda url: "token=" not in url)
        return page

    yield open_workbench
    for context in contexts:
        context.close()
    assert [problem for problem in problems if not any(words in problem for words in forgiven)] == []


@pytest.fixture
def drag():
    """Drop files or folders on a part of a page as the system does, since a script cannot make a folder."""

    def drop(page, selector, *paths):
        zone = page.locator(f"{selector}.drop").bounding_box()
        place = {"x": zone["x"] + 20, "y": zone["y"] + 20}
        data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        session = page.context.new_cdp_session(page)
        for step in ("dragEnter", "dragOver", "drop"):
            session.send("Input.dispatchDragEvent", {"type": step, "data": data} | place)

    return drop


@pytest.fixture
def click():
    """Click each of some links or buttons in turn, by their names."""

    def click_through(page, *names):
        for name in names:
            named = {"name": name, "exact": isinstance(name, str)}
            page.wait_for_load_state()
            page.get_by_role("link", **named).or_(page.get_by_role("button", **named)).first.click()
        page.wait_for_load_state()

    return click_through
