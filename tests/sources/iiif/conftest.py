"""A IIIF server on loopback, which is as strict and as awkward as libraries' servers are."""

import io
import json
import math
import os
import runpy
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from oakgall.sources.iiif import transfer
from oakgall.sources.iiif.web import Web

WATCH = Path(__file__).with_name("loopback_only")
runpy.run_path(str(WATCH / "sitecustomize.py"))


@pytest.fixture(autouse=True)
def strays(tmp_path, monkeypatch):
    """Fail a test in which anything tried to leave loopback, even if the error was swallowed."""
    log = tmp_path / "strays.txt"
    monkeypatch.setenv("OAKGALL_TEST_STRAYS", str(log))
    monkeypatch.setenv("PYTHONPATH", str(WATCH), prepend=os.pathsep)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(transfer, "BACK_OFF_S", 0.001)
    yield log
    assert not log.exists(), log.read_text()


@pytest.fixture
def web(tmp_path):
    return Web(tmp_path / "cache")


@dataclass
class ImageService:
    pixels: np.ndarray
    version: int = 2
    level: int = 1
    tile: int = 0
    sizes: tuple = ()
    limits: dict = field(default_factory=dict)
    # Of the longer side. Past it the server `balks`: with a status, or it squeezes or shrinks.
    hidden_limit: int = 0
    balks: str = "404"

    def info(self):
        height, width = self.pixels.shape[:2]
        info = {"width": width, "height": height}
        if self.sizes:
            info["sizes"] = [{"width": w, "height": h} for w, h in self.sizes]
        if self.version == 1:
            profile = f"http://library.stanford.edu/iiif/image-api/1.1/compliance.html#level{self.level}"
            return info | {"profile": profile}
        if self.tile:
            info["tiles"] = [{"width": self.tile, "scaleFactors": [1, 2, 4]}]
        if self.version == 2:
            return info | {"profile": [f"http://iiif.io/api/image/2/level{self.level}.json", self.limits]}
        return info | self.limits | {"type": "ImageService3", "profile": f"level{self.level}"}

    def answer(self, region, size, rotation, file):
        height, width = self.pixels.shape[:2]
        quality, extension = file.split(".")
        x, y, w, h = (0, 0, width, height) if region == "full" else map(int, region.split(","))
        if size == ("max" if self.version == 3 else "full"):
            across, down = w, h
        elif "," in size and size.endswith(",") == (self.version < 3):
            across = int(size.partition(",")[0])
            down = int(size.partition(",")[2] or max(1, round(h * across / w)))
        else:
            return 400, {}, b""
        named = quality == ("native" if self.version == 1 else "default") and rotation == "0"
        if (
            not named
            or across > w
            or x + w > width
            or y + h > height
            or (extension != "jpg" and self.level < 2)
        ):
            return 400, {}, b""
        over = max(across, down) > self.limits.get("maxWidth", math.inf)
        if over or across * down > self.limits.get("maxArea", math.inf):
            return 404, {}, b""
        if self.level == 0 and (region, across) not in self.files():
            return 404, {}, b""
        if 0 < (limit := self.hidden_limit) < (longer := max(across, down)):
            if self.balks.isdecimal():
                return int(self.balks), {}, b""
            shrunk = across * limit // longer, down * limit // longer
            across, down = shrunk if self.balks == "shrinks" else (min(across, limit), min(down, limit))
        part = cv2.resize(self.pixels[y : y + h, x : x + w], (across, down), interpolation=cv2.INTER_AREA)
        return 200, {}, encoded(part, "JPEG" if extension == "jpg" else "PNG")

    def files(self):
        height, width = self.pixels.shape[:2]
        found = {("full", across) for across, _ in self.sizes} | (set() if self.tile else {("full", width)})
        for factor in (1, 2, 4) if self.tile else ():
            step = self.tile * factor
            for y in range(0, height, step):
                for x in range(0, width, step):
                    w, h = min(step, width - x), min(step, height - y)
                    region = "full" if (w, h) == (width, height) else f"{x},{y},{w},{h}"
                    found.add((region, math.ceil(w / factor)))
        return found


def encoded(pixels, format):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, format, quality=90)
    return file.getvalue()


class Library:
    def __init__(self, address):
        self.address = address
        self.files, self.services = {}, {}
        self.asked = []
        self.interfere = lambda path: None  # may return a status, headers and a body instead

    def put(self, path, content):
        if isinstance(content, np.ndarray):
            content = encoded(content, "PNG")
        self.files[path] = content if isinstance(content, bytes) else json.dumps(content).encode()
        return self.address + path

    def image(self, path, pixels, **options):
        """Serve an image, and return the body that names it, with a ready-made copy that is of no use."""
        self.services[path] = ImageService(pixels, **options)
        return {
            "id": f"{self.address}/missing.jpg",
            "type": "Image",
            "service": [{"@id": self.address + path}],
        }

    def canvas(self, name, body, width=1000, height=1500):
        address = f"{self.address}/canvas/{name}"
        painting = {"type": "Annotation", "motivation": "painting", "body": body, "target": address}
        return {
            "id": address,
            "type": "Canvas",
            "label": {"none": [name]},
            "width": width,
            "height": height,
        } | {"items": [{"type": "AnnotationPage", "items": [painting] if body else []}]}

    def manifest(self, name, canvases, **more):
        about = {"id": f"{self.address}/{name}", "type": "Manifest", "label": {"en": [name]}}
        return self.put(f"/{name}", about | {"items": canvases} | more)

    def answer(self, path):
        self.asked.append(path)
        if answer := self.interfere(path):
            return answer
        if path in self.files:
            return 200, {}, self.files[path]
        if path.endswith("/info.json") and (service := self.services.get(path.removesuffix("/info.json"))):
            return 200, {}, json.dumps(service.info()).encode()
        name, *request = path.rsplit("/", 4)
        return self.services[name].answer(*request) if name in self.services else (404, {}, b"")


@pytest.fixture
def library():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers, body = served.answer(self.path)
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                if value is not None:
                    self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        served = Library(f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield served
        server.shutdown()


@pytest.fixture(scope="session")
def picture():
    """Colour noise of 701 x 933 pixels, smooth enough for JPEG, in which a shift of two pixels shows."""
    noise = np.random.default_rng(0).integers(0, 256, (78, 58, 3), np.uint8)
    return cv2.resize(noise // 4 + noise[..., :1] // 4 * 3, (701, 933), interpolation=cv2.INTER_CUBIC)
