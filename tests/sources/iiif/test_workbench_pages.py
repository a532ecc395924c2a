import io
import time

import httpx
import numpy as np
from PIL import Image

import oakgall
from oakgall.ornaments.detection import scans
from oakgall.parallel import Workers, _done_here


def test_the_workbench_adds_a_manifest_and_zooms_into_its_page(library, picture, collection, monkeypatch):
    monkeypatch.setattr(Workers, "_submit", lambda _, work, task: _done_here(work, task))
    monkeypatch.setattr(scans, "OVERVIEW_SIZE", 500)
    address = library.manifest("book", [library.canvas("f1", library.image("/f1", picture), 701, 933)])
    with oakgall.serve(collection=collection, port=0) as workbench:
        headers = {"Authorization": f"Bearer {workbench.token}"}
        with httpx.Client(base_url=f"{workbench.origin}/api", headers=headers, timeout=120) as web:
            job = web.post("/add", json={"sources": [address], "crops": True}).json()
            while job["state"] == "running":
                time.sleep(0.05)
                job = web.get("/jobs/1").json()
            assert job["result"]["books"] == ["book"]
            asked = len(library.asked)
            assert Image.open(io.BytesIO(web.get("/pages/1/tiles/1/0/0").content)).size == (351, 467)
            assert len(library.asked) == asked  # the whole page is shown from what `add` fetched
            tile = np.asarray(Image.open(io.BytesIO(web.get("/pages/1/tiles/0/1/1").content)))
    assert np.abs(tile - picture[512:, 512:].astype(int)).mean() < 4
