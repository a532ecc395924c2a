import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from PIL import Image

from oakgall import CaptureOptions, InputError, UsageError, add, view_capture
from oakgall.inks.bringing import capture_of_page_number
from oakgall.sources.captures.finding import find_captures
from oakgall.sources.captures.loading import load_stack

LABELS = {
    "f1r": ["Natural light", "PCA of 940nm", "940nm, Infrared", "IR false colour", "UVF", "450 nm / 940 nm"],
    "f1v": [""],
    "f2r": ["X-Ray", "Layer 2"],
}
IMAGES = np.random.default_rng(0).integers(1, 250, (6, 30, 20), np.uint8)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")


@pytest.fixture
def manifest(tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    base = f"http://127.0.0.1:{server.server_port}"
    for at, image in enumerate(IMAGES):
        Image.fromarray(image).save(tmp_path / f"{at}.png")
    canvases = []
    for page, labels in LABELS.items():
        items = [
            {"id": f"{base}/{at}.png", "type": "Image", "label": label} for at, label in enumerate(labels)
        ]
        painting = {"body": {"type": "Choice", "items": items}, "target": f"{base}/{page}"}
        canvas = {"id": f"{base}/{page}", "label": page, "width": 20, "height": 30}
        canvases.append({**canvas, "items": [{"items": [painting]}]})
    (tmp_path / "manifest.json").write_text(json.dumps({"type": "Manifest", "items": canvases}))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield f"{base}/manifest.json"
    server.shutdown()
    server.server_close()


def find(*names, **options):
    return find_captures(names, CaptureOptions(aligned=True, **options))


def lights(capture):
    return [str(band.light) for band in capture.bands]


def test_the_choices_that_are_bands_make_a_capture(manifest):
    bands, scan, unknown = find(manifest)
    assert (bands.name, lights(bands)) == ("f1r", ["broadband", "940 nm", "fluorescence"])
    assert np.array_equal([plane.pixels for plane in load_stack(bands).planes], IMAGES[[0, 2, 4]])
    assert lights(scan) == ["broadband"]
    with pytest.raises(InputError, match="names its light: X-Ray, Layer 2"):
        load_stack(unknown)


def test_a_canvas_is_named_by_number_or_label(manifest):
    assert find(f"{manifest}#2") == find(f"{manifest}#f1v") == find(manifest)[1:2]
    with pytest.raises(UsageError, match="one of: f1r, f1v, f2r"):
        find(f"{manifest}#f9r")


def test_an_ink_command_takes_an_address(manifest, tmp_path):
    view = view_capture(f"{manifest}#f1r", CaptureOptions(aligned=True), output=tmp_path / "view")
    assert [band.file.name for band in view.bands] == ["visible.tif", "940nm.tif", "uv.tif"]


def test_a_missing_image_costs_its_band_only(manifest, tmp_path):
    (tmp_path / "2.png").unlink()
    stack = load_stack(*find(f"{manifest}#1", leave_out=["uv"]))
    assert (len(stack.planes), len(stack.failures)) == (1, 1)


def test_real_labels_give_bands_and_no_processed_views(real_data):
    (hamilton,) = find(*(real_data / "formats" / "iiif").rglob("v2_choice_hamilton.json"))
    assert lights(hamilton)[:3] == ["broadband", "365 nm fluorescence", "400 nm"]
    assert (len(hamilton.bands), lights(hamilton)[-1]) == (18, "940 nm")
    (file,) = (real_data / "formats" / "iiif").rglob("v2_choice_multispectral.json")
    assert [lights(capture) for capture in find(file)] == [["broadband", "infrared", "fluorescence"]] * 8
    assert [capture.name for capture in find(f"{file}#2")] == ["X.010v_VIS"]


def test_a_page_that_came_through_iiif_is_a_capture_of_all_its_bands(manifest, tmp_path):
    add(manifest, collection=tmp_path / "collection", jobs=1)
    capture = capture_of_page_number(1, collection=tmp_path / "collection")
    assert (capture.page, lights(capture)) == ("f1r", ["broadband", "940 nm", "fluorescence"])
