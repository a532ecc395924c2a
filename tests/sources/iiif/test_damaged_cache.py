import random

import numpy as np
import pytest

from oakgall.sources.iiif.images import CanvasImage
from oakgall.sources.iiif.manifests import read_manifest
from oakgall.sources.iiif.web import damaged_downloads

HARMS = {
    "deleted": lambda data: None,
    "truncated": lambda data: data[: len(data) // 2],
    "noise": lambda data: random.Random(0).randbytes(len(data)),
    "other digits": lambda data: data[:-900] + data[-900:].replace(b"1", b"2"),  # which still decodes
}


@pytest.mark.parametrize("harm", HARMS.values(), ids=HARMS)
def test_a_damaged_download_is_fetched_again(library, web, picture, harm):
    address = library.manifest("book", [library.canvas("1", library.image("/a", picture))])

    def read():
        canvas = read_manifest(address, web).canvases[0]
        page = CanvasImage(canvas, web)
        return canvas, page.read(page.whole)

    canvas, pixels = read()
    for path in [path for path in web.folder.glob("*/*") if path.suffix != ".sha256"]:
        harmed = harm(path.read_bytes())
        path.unlink() if harmed is None else path.write_bytes(harmed)
    assert len(list(damaged_downloads(web.folder))) == (0 if harmed is None else 3)
    again = read()
    assert again[0] == canvas
    assert np.array_equal(again[1], pixels)
    assert list(damaged_downloads(web.folder)) == []
