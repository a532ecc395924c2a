"""Measure what reading large files costs: a 1 GB PDF, a cube of 300 bands, and a map of 400 megapixels.

The files are synthetic, and need 2 GB of temporary disk. Each is read in a process of its own, whose
peak memory is reported. Linux and macOS only.
"""

import argparse
import io
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

PAGE = (1400, 2000)


def isolated(work: Callable[..., object], *arguments: object) -> tuple[float, float]:
    """Return the seconds of CPU and the peak megabytes of some work, with any workers of its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measured, work, *arguments).result()


def _measured(work: Callable[..., object], *arguments: object) -> tuple[float, float]:
    start = time.process_time()
    work(*arguments)
    own, workers = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    peak = max(own.ru_maxrss, workers.ru_maxrss) / (1e6 if sys.platform == "darwin" else 1e3)
    return time.process_time() - start + workers.ru_utime + workers.ru_stime, peak


def write_pdf(path: Path, pages: int) -> None:
    """Write pages of 0.8 MB, by hand, since PDF libraries would hold them all in memory."""
    grain = np.random.default_rng(0).normal(200, 11, PAGE[::-1]).clip(0, 255).astype(np.uint8)
    Image.fromarray(grain).save(jpeg := io.BytesIO(), "JPEG", quality=83)
    kids = b" ".join(b"%d 0 R" % (4 + 2 * at) for at in range(pages))
    stream = b"<< %b /Length %d >>\nstream\n%b\nendstream"
    content = b"336 0 0 480 0 0 cm /I Do"
    entries = b"/Subtype /Image /Width %d /Height %d /ColorSpace /DeviceGray /BitsPerComponent 8" % PAGE
    picture = stream % (entries + b" /Filter /DCTDecode", jpeg.tell(), jpeg.getvalue())
    page = b"<< /Type /Page /Parent 2 0 R /Contents 3 0 R /Resources << /XObject << /I %d 0 R >> >> >>"
    bodies = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [%b] /Count %d /MediaBox [0 0 336 480] >>" % (kids, pages),
        stream % (b"", len(content), content),
        *(body for at in range(pages) for body in (page % (5 + 2 * at), picture)),
    ]
    with path.open("wb") as file:
        file.write(b"%PDF-1.4\n")
        index = b"xref\n0 %d\n0000000000 65535 f \n" % (len(bodies) + 1)
        for number, body in enumerate(bodies, 1):
            index += b"%010d 00000 n \n" % file.tell()
            file.write(b"%d 0 obj\n%b\nendobj\n" % (number, body))
        trailer = b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n"
        file.write(index + trailer % (len(bodies) + 1, file.tell()))


def read_pages(path: Path, count: int) -> None:
    from oakgall.sources.images import count_frames, read_grey

    pages = count_frames(path)
    for at in range(count):
        read_grey(path, at % pages)


def pdf(folder: Path) -> None:
    results = []
    for pages in (50, 1300):
        write_pdf(path := folder / f"{pages}.pdf", pages)
        seconds, peak = isolated(read_pages, path, 1300)
        results.append((seconds, peak))
        size = path.stat().st_size / 1e6
        print(f"PDF of {pages} pages, {size:.0f} MB: {seconds / 1.3:.0f} ms a page, {peak:.0f} MB")
    print("large over small: time {:.2f}, memory {:.2f}".format(*np.divide(results[1], results[0])))


def read_capture(header: Path) -> None:
    from oakgall import CaptureOptions
    from oakgall.sources.captures.finding import find_captures
    from oakgall.sources.captures.loading import load_stack

    load_stack(find_captures([header], CaptureOptions())[0])


def cube(folder: Path) -> None:
    line = np.random.default_rng(0).integers(500, 4000, (300, 1600), np.uint16).astype("<u2").tobytes()
    with (folder / "cube.img").open("wb") as file:
        file.writelines([line] * 1000)
    for interleave in ("bsq", "bil", "bip"):
        (folder / "cube.hdr").write_text(
            "ENVI\nsamples = 1600\nlines = 1000\nbands = 300\ndata type = 12\nbyte order = 0\n"
            f"interleave = {interleave}\nwavelength = {{{', '.join(map(str, range(400, 1000, 2)))}}}\n"
        )
        seconds, peak = isolated(read_capture, folder / "cube.hdr")
        print(f"{interleave} cube of 300 bands, {len(line) / 1e3:.0f} MB: {seconds:.1f} s, {peak:.0f} MB")


def write_map(path: Path) -> None:
    import tifffile

    from oakgall.specimens.printed.cutting import cut_block
    from oakgall.specimens.printed.designs import draw_design
    from oakgall.specimens.printed.press import print_impression
    from oakgall.vision.detection import Kind

    rng = np.random.default_rng(0)
    initial = print_impression(cut_block(draw_design(Kind.INITIAL, rng), rng), rng, 300)
    sheet = Image.new("RGB", (20_000, 20_000), tuple(initial[0, 0]))
    sheet.paste(Image.fromarray(initial).resize((3000, 3000)), (4000, 4000))
    path.parent.mkdir()
    if path.suffix == ".tif":
        tifffile.imwrite(path, np.asarray(sheet), compression="zlib", compressionargs={"level": 1})
    else:
        sheet.save(path, compress_level=1)


def add_map(path: Path) -> None:
    from oakgall import add

    added = add([path], collection=path.parent / "collection", jobs=1)
    if added.failures or not added.impressions:
        raise RuntimeError(f"The initial on the map was not found: {added}")


def maps(folder: Path) -> None:
    for ending in ("jpg", "pdf", "tif", "png"):
        isolated(write_map, path := folder / ending / f"map.{ending}")
        seconds, peak = isolated(add_map, path)
        print(f"add, 400 megapixels in colour, {ending}: {seconds:.1f} s, {peak:.0f} MB")


def main() -> None:
    cases = {case.__name__: case for case in (pdf, cube, maps)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=cases)
    case = cases[parser.parse_args().case]
    with tempfile.TemporaryDirectory() as folder:
        case(Path(folder))


if __name__ == "__main__":
    main()
