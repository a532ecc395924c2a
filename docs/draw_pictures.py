"""Draw the manual's pictures from the demo's specimens. The screenshots need Playwright and Chromium."""

import shutil
import tempfile
from pathlib import Path

import cv2
from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import sync_playwright

import oakgall

PICTURES = Path(__file__).parent / "pictures"
UNSIGNED = "hortus-somniorum-unsigned"
WIDTH, COLOURS = 1000, 96


def draw_boxes(pages: list[Path], path: Path) -> None:
    shown = [Image.open(page).convert("RGB") for page in pages]
    sheet, left = Image.new("RGB", (sum(page.width for page in shown), shown[0].height), "white"), 0
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(40)
    for page in shown:
        sheet.paste(page, (left, 0))
        for found in oakgall.detect_ornaments(page):
            x, y = left + found.box.x, found.box.y
            pen.rectangle((x, y, x + found.box.width, y + found.box.height), outline="#0050c8", width=7)
            pen.text((x, y), found.kind, "white", font, "lb", stroke_width=6, stroke_fill="#0050c8")
        left += page.width
    sheet.save(path)


def draw_reissue(page: Path, folder: Path, path: Path) -> None:
    """Scan a page again, a little askew, with the end of a line set differently."""
    first = cv2.imread(str(page))
    height, width = first.shape[:2]
    again = first.copy()
    again[1160:1230, 560:860] = first[1160:1230, 200:500]
    askew = cv2.getRotationMatrix2D((width / 2, height / 2), 1, 1)
    again = cv2.warpAffine(again, askew, (width, height), borderMode=cv2.BORDER_REPLICATE)
    for name, picture in (("first issue", first), ("reissue", again)):
        (folder / name).mkdir(parents=True)
        cv2.imwrite(str(folder / name / "title.png"), picture)
    oakgall.add([folder / "first issue", folder / "reissue"], collection=folder / "collection")
    oakgall.editions("first issue", "reissue", collection=folder / "collection", figure=path)


def take_screenshots(collection: Path, drawn: Path) -> None:
    oakgall.attribute(UNSIGNED, collection=collection, dossier=drawn / "dossier.html")
    with oakgall.serve(collection=collection, port=0) as workbench, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 1650})
        page.goto((drawn / "dossier.html").as_uri())
        page.screenshot(path=drawn / "dossier.png")
        page.set_viewport_size({"width": 1280, "height": 760})
        page.goto(workbench.address, wait_until="commit")
        page.wait_for_url("**/books")
        page.goto(f"{workbench.origin}/compare?a=31&b=49", wait_until="networkidle")
        page.wait_for_timeout(2000)
        page.screenshot(path=drawn / "workbench.png")


def draw(demo: Path, drawn: Path) -> None:
    collection, book, leaves = demo / "collection", demo / "books" / UNSIGNED, demo / "manuscript"
    options, regions = oakgall.CaptureOptions(leaves / "bands.csv"), leaves / "regions.csv"
    draw_boxes([book / f"p00{number}.jpg" for number in (1, 2, 5)], drawn / "boxes.png")
    oakgall.compare(3, 47, collection=collection, figure=drawn / "overlay.png")
    draw_reissue(book / "p002.jpg", demo / "reissued", drawn / "setting.png")
    oakgall.wear(26, collection=collection, figure=drawn / "wear.png")
    oakgall.layers(31, collection=collection, figure=drawn / "layers.png")
    oakgall.compare_inks("f1r", options, regions=regions, figure=drawn / "curves.png")
    oakgall.survey_inks("f1r", options, figure=drawn / "ink-map.png")
    oakgall.compare_inks("f1r", options, regions=regions, method="texture", figures=demo / "texture")
    shutil.copy(demo / "texture" / "fig2-segments-1.png", drawn / "windows.png")
    take_screenshots(collection, drawn)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        oakgall.demo(Path(scratch, "demo"))
        draw(Path(scratch, "demo"), Path(scratch))
        for drawn_file in Path(scratch).glob("*.png"):
            small = Image.open(drawn_file).convert("RGB")
            small.thumbnail((WIDTH, 1250), Image.Resampling.LANCZOS)
            small.quantize(COLOURS, Image.Quantize.FASTOCTREE).save(PICTURES / drawn_file.name, optimize=True)
