"""Make format-1.zip. Run it with release 0.1.0 (commit 97a7f04) installed: FOLDER SCANS.

FOLDER becomes the collection. SCANS holds specimen books `volume`, `crops` and `gone`, and `leaf.jpg` with
`leaf_ir.jpg`. They are copied to uploads/, so that the collection finds them wherever it is unpacked.
"""

import json
import shutil
import sys
import time
from pathlib import Path

import httpx

import oakgall

LISTINGS = ("books", "pages", "impressions", "blocks")


def make(folder, scans):
    uploads = shutil.copytree(scans, folder / "uploads" / "1")
    oakgall.add(uploads / "volume", collection=folder)
    oakgall.add([uploads / "crops", uploads / "gone"], collection=folder, crops=True)
    number = {impression.page.label: impression.id for impression in oakgall.impressions(collection=folder)}
    say = oakgall.decide(collection=folder, author="AB")
    say.name(number["c2"], "ivy")
    say.name(number["c3"], "vine")
    say.join(number["c2"], number["c3"])
    say.name(number["c3"], "ivy and vine")
    say.note(number["c1"], "cracked")
    say.not_same(number["c1"], number["c4"])
    say.undo()
    say.name(number["g1"], "lost")
    say.label("volume", "p1", "A1r")
    say.add_box("volume", "p2", oakgall.Box(200, 500, 120, 120))
    say.scale("volume", dpi=120)
    oakgall.divide("volume", "p2", "p2", "tract", collection=folder)
    oakgall.describe(oakgall.Book("tract", printer="Shop of the Hand", date="1540"), collection=folder)
    oakgall.remove("gone", collection=folder, confirm=bool)
    shutil.copytree(scans / "gone", folder / "gone")
    with oakgall.serve(collection=folder, port=0) as bench:
        http = httpx.Client(
            base_url=f"{bench.origin}/api", headers={"Authorization": f"Bearer {bench.token}"}
        )

        def finish(path, **body):
            job = http.post(path, json=body).json()
            while job["state"] == "running":
                time.sleep(0.1)
                job = http.get(f"/jobs/{job['number']}").json()
            assert job["state"] == "done", job

        finish("/inks/captures", form="pair", paths=[str(uploads / "leaf.jpg"), str(uploads / "leaf_ir.jpg")])
        box = {"x": 20, "y": 20, "width": 300, "height": 200}
        http.post("/inks/captures/1/regions", json={"name": "text", "box": box}).raise_for_status()
        finish("/inks/results", question="type", captures=[1])
    listed = {name: oakgall.rows(getattr(oakgall, name)(collection=folder)) for name in LISTINGS}
    (folder / "listed.json").write_text(json.dumps(listed))
    shutil.rmtree(folder / "cache")
    shutil.make_archive(str(Path(__file__).with_name("format-1")), "zip", folder)


if __name__ == "__main__":
    make(*map(Path, sys.argv[1:]))
