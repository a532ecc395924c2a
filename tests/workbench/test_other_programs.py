"""What oakgall reads and writes, tried with the programs that its users have."""

import csv
import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress

import cv2
import numpy as np
import pytest
import tifffile
from playwright.sync_api import expect

import oakgall
from oakgall.specimens.printed.library import make_library

pytestmark = pytest.mark.slow

LIGHTTPD = """
server.document-root = "{folder}"
server.bind = "127.0.0.1"
server.port = {port}
server.modules = ("mod_fastcgi", "mod_setenv")
setenv.add-response-header = ("Access-Control-Allow-Origin" => "*")
mimetype.assign = (".json" => "application/json", ".html" => "text/html", ".js" => "text/javascript")
fastcgi.server = ("/iipsrv" => ((
    "socket" => "{socket}", "check-local" => "disable", "bin-path" => "{iipsrv}", "max-procs" => 1,
    "bin-environment" => ("FILESYSTEM_PREFIX" => "{folder}/", "MAX_CVT" => "1000", "JPEG_QUALITY" => "92")
)))
"""
MIRADOR = """<!doctype html><meta charset="utf-8">
<div id="viewer"></div><script src="mirador.min.js"></script>
<script>Mirador.viewer({ id: "viewer", windows: [
    { manifestId: "annotated.json", sideBarOpen: true, sideBarPanel: "annotations" }
] });</script>"""


def program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *folders]))
    return found or pytest.skip(f"needs {name}")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture(scope="module")
def iip_image(tmp_path_factory):
    """The IIPImage server, with a specimen page and its manifest. Yield its folder and its address."""
    lighttpd, iipsrv = program("lighttpd", "/usr/sbin"), program("iipsrv.fcgi", "/usr/lib/iipimage-server")
    folder, port = tmp_path_factory.mktemp("iip"), free_port()
    address = f"http://127.0.0.1:{port}"
    (book,) = make_library(np.random.default_rng(0), printers=1, books_each=1, pages_each=2)
    image = book.pages[1].image
    with tifffile.TiffWriter(folder / "leaf.tif") as pyramid:
        for level in range(4):
            size = [side >> level for side in image.shape[1::-1]]
            pyramid.write(cv2.resize(image, size, interpolation=cv2.INTER_AREA), tile=(256, 256))
    size = {"width": image.shape[1], "height": image.shape[0]}
    service = f"{address}/iipsrv?IIIF=leaf.tif"
    body = {
        "id": f"{service}/full/full/0/default.jpg",
        "type": "Image",
        "service": [
            {"@id": service, "@type": "ImageService2", "profile": "http://iiif.io/api/image/2/level1.json"}
        ],
    }
    painting = {
        "id": f"{address}/a",
        "type": "Annotation",
        "motivation": "painting",
        "body": body | size,
        "target": f"{address}/1",
    }
    canvas = {
        "id": f"{address}/1",
        "type": "Canvas",
        "items": [{"id": f"{address}/p", "type": "AnnotationPage", "items": [painting]}],
    }
    manifest = {
        "@context": "http://iiif.io/api/presentation/3/context.json",
        "id": f"{address}/manifest.json",
        "type": "Manifest",
        "label": {"en": ["Hours"]},
        "items": [canvas | size],
    }
    (folder / "manifest.json").write_text(json.dumps(manifest))
    settings = LIGHTTPD.format(folder=folder, port=port, iipsrv=iipsrv, socket=folder / "s")
    (folder / "lighttpd.conf").write_text(settings)
    with subprocess.Popen([lighttpd, "-D", "-f", folder / "lighttpd.conf"]) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            oakgall.add(f"{address}/manifest.json", collection=folder / "collection")
            oakgall.export(folder, collection=folder / "collection", only="annotations")
            yield folder, address
        finally:
            server.terminate()


def test_a_real_image_server_gives_what_the_file_does(iip_image, collection):
    folder, _ = iip_image
    oakgall.add(folder / "leaf.tif", collection=collection)
    ours, theirs = (oakgall.impressions(collection=place) for place in (collection, folder / "collection"))
    assert len(ours) == len(theirs) > 0
    for own, fetched in zip(ours, theirs, strict=True):
        assert own.box.overlap(fetched.box) > 0.9
        assert oakgall.compare(own, fetched, collection=folder / "collection").verdict == "same block"


def test_annotations_fit_the_iiif_communitys_schema(iip_image):
    schema = pytest.importorskip("iiif_prezi3.skeleton", reason="needs iiif-prezi3")
    page = json.loads((iip_image[0] / "annotations.json").read_text("utf-8"))
    read = schema.AnnotationPage(**page)
    assert len(read.items) == len(page["items"]) > 0
    assert all(isinstance(item.target, schema.SpecificResource) for item in read.items)
    page["items"][0]["label"] = 1
    with pytest.raises(ValueError, match="label"):
        schema.AnnotationPage(**page)


def test_mirador_shows_the_annotations(iip_image, browser):
    folder, address = iip_image
    shutil.copy(
        os.environ.get("OAKGALL_TEST_MIRADOR")
        or pytest.skip("needs OAKGALL_TEST_MIRADOR, the path of mirador.min.js"),
        folder,
    )
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["items"][0]["annotations"] = [{"id": f"{address}/annotations.json", "type": "AnnotationPage"}]
    (folder / "annotated.json").write_text(json.dumps(manifest))
    (folder / "mirador.html").write_text(MIRADOR)
    page = browser.new_page()
    page.goto(f"{address}/mirador.html")
    impressions = oakgall.impressions(collection=folder / "collection")
    listed = page.get_by_role("menuitem")
    expect(listed).to_have_count(len(impressions))
    for place, impression in enumerate(impressions):
        expect(listed.nth(place)).to_contain_text(f"block {impression.block}")
    page.close()


def test_libreoffice_reads_the_workbook_as_the_csv_files_have_it(collection, crop_book, tmp_path):
    office = program("soffice")
    oakgall.add(crop_book("0012", a=(1, 0), b=(1, 1)), collection=collection, crops=True)
    oakgall.describe(oakgall.Book("0012", title="=1+1", printer="Étienne", date="1-2"), collection=collection)
    oakgall.export(tmp_path / "out", collection=collection, only="tables")
    every_sheet = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,-1"
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [office, profile, "--headless", "--convert-to", every_sheet, "out/tables.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

    def rows(name):
        with (tmp_path / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    assert {"0012", "=1+1", "Étienne", "1-2"} <= set(rows("tables-books.csv")[0].values())
    for table in ("pages", "impressions", "blocks"):
        assert rows(f"tables-{table}.csv") == rows(f"out/{table}.csv")


def test_the_main_path_in_firefox(serve, collection, crop_book, tmp_path):
    marionette = pytest.importorskip("marionette_driver", reason="needs marionette-driver")
    book = crop_book("Hours", a=(1, 0), b=(1, 1), query=(1, 2))
    query = (book / "query.png").rename(tmp_path / "query.png")
    workbench = serve(collection)
    firefox = marionette.marionette.Marionette(
        bin=program("firefox-esr" if shutil.which("firefox-esr") else "firefox"),
        app="fxdesktop",
        headless=True,
        port=free_port(),
        workspace=str(tmp_path),
        gecko_log=str(tmp_path / "log"),
    )

    def find(selector):
        return firefox.find_element("xpath" if selector.startswith("//") else "css selector", selector)

    def click(name):
        control = find(f"//*[self::a or self::button][normalize-space() = '{name}']")
        marionette.Wait(firefox, timeout=60).until(lambda _: control.is_displayed())
        control.click()

    try:
        firefox.start_session()
        firefox.timeout.implicit = 60
        firefox.navigate(workbench.address)
        click("Add books")
        find(".drop input").send_keys(f"{book / 'a.png'}\n{book / 'b.png'}")
        find("#chosen input").send_keys("Hours")
        find("[value=crops]").click()
        click("Add to the collection")
        click("See the blocks")
        picture = find(".gallery img")
        marionette.Wait(firefox, timeout=60).until(lambda _: picture.get_property("naturalWidth"))
        click("Search")
        find(".drop input").send_keys(str(query))
        find(".result:has([data-verdict='same block']) .mount").click()
        find("#lightbox:not([aria-busy=true]) ~ aside [data-verdict='same block']")
        firefox.navigate(f"{workbench.origin}/blocks/1")  # as a bookmark does
        find("[name=name]").send_keys("Great A")
        click("Save")
        find("//h1[. = 'Block 1: Great A']")
    finally:
        firefox.cleanup()
