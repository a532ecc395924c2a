import http.server
import json
import threading

import pytest
from playwright.sync_api import expect


@pytest.fixture
def hanging_library():
    """It gives one manifest, and nothing else. Yield its address, and an event for when it hangs."""
    hangs, ended = threading.Event(), threading.Event()

    class Library(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path != "/manifest.json":
                hangs.set()
                ended.wait()
                return
            canvas = {
                "@id": f"{address}/1",
                "width": 900,
                "height": 900,
                "images": [{"resource": {"@id": f"{address}/1.jpg"}}],
            }
            self.send_response(200)
            self.end_headers()
            self.wfile.write(
                json.dumps({"@type": "sc:Manifest", "sequences": [{"canvases": [canvas]}]}).encode()
            )

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Library) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield address, hangs
        ended.set()
        server.shutdown()


@pytest.mark.parametrize("manifest", ["hangs.json", "manifest.json"], ids=["for the manifest", "for a page"])
def test_cancel_does_not_wait_for_a_server(visit, click, collection, hanging_library, manifest):
    address, hangs = hanging_library
    page = visit(collection)
    click(page, "Add")
    page.get_by_label("IIIF address").fill(f"{address}/{manifest}")
    click(page, "Put on the list", "Add to the collection")
    assert hangs.wait(60)
    click(page, "Cancel")
    expect(page.locator("#outcome h2")).to_have_text("Cancelled")
