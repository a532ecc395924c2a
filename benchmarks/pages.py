"""Measure what `add` costs for a page with no ornament, and how well the gate tells one. Linux only.

FOLDERS hold pages as JPEG. The detector, without the gate, says which of them have an ornament.
"""

import argparse
import math
import shutil
import tempfile
import time
from pathlib import Path

import cv2
import pypdfium2 as pdfium
from costs import run_oakgall

from oakgall.sources.folders import find_books
from oakgall.sources.images.reading import read_grey
from oakgall.vision.detection.detector import PAGE_SIZE, found_at, pages_in, resized_for_network
from oakgall.vision.detection.gate import may_have_ornaments
from oakgall.vision.detection.network import shipped_network


def look_at(file: Path) -> tuple[bool, bool]:
    """Tell whether a page has an ornament, and whether the gate lets it through."""
    page = read_grey(file, at_least=PAGE_SIZE).pixels
    size = PAGE_SIZE * math.sqrt(pages_in(page))
    return bool(found_at(size, page, shipped_network())), may_have_ornaments(resized_for_network(page, size))


def as_folder(files: list[Path], folder: Path) -> Path:
    folder.mkdir()
    for number, file in enumerate(files):
        shutil.copy(file, folder / f"{number}.jpg")
    return folder


def as_pdf(files: list[Path], path: Path) -> Path:
    document = pdfium.PdfDocument.new()
    for file in files:
        (picture := pdfium.PdfImage.new(document)).load_jpeg(file, inline=True)
        size = [side * 72 / 300 for side in picture.get_px_size()]
        picture.set_matrix(pdfium.PdfMatrix().scale(*size))
        (page := document.new_page(*size)).insert_obj(picture)
        page.gen_content()
    document.save(path.with_suffix(".pdf"))
    return path.with_suffix(".pdf")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    files = [file for book in find_books(parser.parse_args().folders).books for file in book.files]
    seen = {file: look_at(file) for file in files}
    for has, said in ((True, "with an ornament"), (False, "with none")):
        passed = [passes for found, passes in seen.values() if found is has]
        print(f"Pages {said} that are turned away: {passed.count(False)} of {len(passed)}")
    plain = [file for file, (found, _) in seen.items() if not found and file.suffix.lower() == ".jpg"]
    cv2.setNumThreads(1)
    start = time.process_time()
    for file in plain:
        cv2.imread(str(file), cv2.IMREAD_REDUCED_GRAYSCALE_2)
    unit = (time.process_time() - start) / len(plain)
    print(f"Decoding one of {len(plain)} such JPEGs at half size in grey takes {1000 * unit:.1f} ms")
    for write in (as_folder, as_pdf):
        with tempfile.TemporaryDirectory() as scratch:
            one, every = (
                run_oakgall(
                    "add", write(some, Path(scratch, name)), "-c", Path(scratch, f"c{name}"), "--jobs", 1
                ).seconds
                for name, some in (("one", plain[:1]), ("every", plain))
            )
        each = (every - one) / (len(plain) - 1)
        print(
            f"{write.__name__}: a further page takes {each / unit:.2f} times that, and the first {one:.2f} s"
        )


if __name__ == "__main__":
    main()
