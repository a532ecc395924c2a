import io
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pypdf
import pytest
from PIL import Image

from oakgall.errors import InputError
from oakgall.sources.images import count_frames, pdf, read_grey, read_image
from oakgall.sources.images.pdf import _open

NOISE = np.random.default_rng(0).integers(0, 256, (211, 157, 3), np.uint8)  # any resampling shows
FILL = "q 37.68 0 0 50.64 0 0 cm /X5 Do Q "  # 300 dpi
FONT = "/Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >>"


def stream(data, entries=""):
    return f"<< {entries} /Length {len(data)} >>\nstream\n".encode() + data + b"\nendstream"


def picture(pixels, entries=""):
    space = "RGB" if pixels.ndim == 3 else "Gray"
    return stream(
        zlib.compress(pixels.tobytes()),
        f"/Subtype /Image /Width {pixels.shape[1]} /Height {pixels.shape[0]} /ColorSpace /Device{space} "
        f"/BitsPerComponent 8 /Filter /FlateDecode {entries}",
    )


@pytest.fixture
def write(tmp_path):
    """Write a PDF of one page, whose further objects are numbered and named from 5."""

    def write_pdf(content, *objects, page="/MediaBox [0 0 37.68 50.64]"):
        names = " ".join(f"/X{at} {at} 0 R" for at in range(5, 5 + len(objects)))
        resources = f"/Resources << {FONT} /XObject << {names} >> >>"
        bodies = [
            b"<< /Type /Catalog /Pages 2 0 R >>",
            b"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
            f"<< /Type /Page /Parent 2 0 R /Contents 4 0 R {page} {resources} >>".encode(),
            stream(content.encode()),
            *objects,
        ]
        data, index = b"%PDF-1.5\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(bodies) + 1)
        for number, body in enumerate(bodies, 1):
            index += b"%010d 00000 n \n" % len(data)
            data += b"%d 0 obj\n%b\nendobj\n" % (number, body)
        end = b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (len(bodies) + 1, len(data))
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.pdf"
        path.write_bytes(data + index + end)
        return path

    return write_pdf


@pytest.mark.parametrize("turns", range(4))
def test_a_scan_keeps_every_pixel_and_is_turned(write, turns):
    path = write(FILL, picture(NOISE), page=f"/MediaBox [0 0 37.68 50.64] /Rotate {90 * turns}")
    assert np.array_equal(read_image(path), np.rot90(NOISE, -turns))


@pytest.mark.parametrize(
    ("content", "entries", "expected"),
    [
        (FILL, "", lambda scan: scan),
        (FILL, "/Decode [0 1] /DecodeParms << /ColorTransform 0 >>", lambda scan: scan),
        (FILL, "/Decode [1 0]", lambda scan: 255 - scan),
        ("37.68 0 0 -50.64 0 50.64 cm /X5 Do", "", np.flipud),
        (FILL + "0 g 0 0 99 99 re f", "", np.zeros_like),
    ],
    ids=["bare", "as by default", "inverted", "upside down", "painted over"],
)
def test_a_jpeg_is_read_in_grey_as_its_page_shows_it(write, content, entries, expected):
    Image.fromarray(NOISE[..., 0]).save(jpeg := io.BytesIO(), "JPEG")
    kind = "/Subtype /Image /Width 157 /Height 211 /ColorSpace /DeviceGray /BitsPerComponent 8"
    path = write(content, stream(jpeg.getvalue(), f"{kind} /Filter /DCTDecode {entries}"))
    assert np.abs(read_grey(path).pixels.astype(int) - expected(np.asarray(Image.open(jpeg)))).max() <= 1


def test_a_scan_between_margins_is_not_resampled(write):
    path = write("37.68 0 0 50.64 13.31 22.2 cm /X5 Do", picture(NOISE), page="/MediaBox [10 20 55.1 77.7]")
    assert np.array_equal(read_image(path)[20:231, 14:171], NOISE)


def test_a_scan_in_a_form_on_its_side(write):
    form = stream(b"0 1 -1 0 1 0 cm /X6 Do", "/Subtype /Form /BBox [0 0 1 1]")
    assert np.array_equal(read_image(write(FILL, form, picture(np.rot90(NOISE, -1)))), NOISE)


def test_a_fine_logo_and_recognised_text_do_not_set_the_resolution(write):
    text = "BT /F 9 Tf 3 Tr 9 99 Td (word) Tj ET " * 30
    content = f"q 157 0 0 211 0 0 cm /X5 Do Q {text} 9 0 0 9 0 0 cm /X5 Do"
    pixels = read_image(write(content, picture(NOISE), page="/MediaBox [0 0 157 211]"))
    assert np.array_equal(pixels[:200], NOISE[:200])


@pytest.mark.parametrize("kind", ["SMask", "Mask"])
def test_layers_are_joined_at_the_resolution_of_their_mask(write, kind):
    ink = NOISE[..., 0] > 128
    stencil = stream(
        np.packbits(~ink, axis=1).tobytes(), "/Subtype /Image /Width 157 /Height 211 /ImageMask true"
    )
    path = write(
        FILL + FILL.replace("X5", "X6"),
        picture(np.full((70, 52), 220, np.uint8)),
        picture(np.full((35, 26), 30, np.uint8), f"/{kind} 7 0 R"),
        picture(ink.astype(np.uint8) * 255) if kind == "SMask" else stencil,
    )
    for pixels in (read_image(path), read_grey(path).pixels):
        assert np.abs(pixels - np.where(ink, 30, 220)).max() <= 2


@pytest.mark.parametrize("ground", ["", "q 144 0 0 72 0 0 cm /X5 Do Q "])
def test_a_typeset_page_is_drawn_at_300_dpi(write, ground):
    content = ground + "BT /F 30 Tf 9 9 Td (word) Tj ET " * 30
    pixels = read_image(
        write(content, picture(np.full((9, 18), 240, np.uint8)), page="/MediaBox [0 0 144 72]")
    )
    assert pixels.shape == (300, 600)
    assert 0.01 < (pixels < 100).mean() < 0.3


def test_a_reduced_page_keeps_its_full_size(write):
    grey = read_grey(write(FILL, picture(NOISE)), at_least=40)
    assert (grey.width, grey.height, grey.pixels.shape) == (157, 211, (53, 40))
    assert grey.pixels.std() < 20  # averaged, where picking pixels would leave 49


def test_encryption_is_named_only_if_it_needs_a_password(write, tmp_path):
    for name, password in (("locked.pdf", "secret"), ("restricted.pdf", "")):
        writer = pypdf.PdfWriter(clone_from=write(FILL, picture(NOISE)))
        writer.encrypt(password, "owner", algorithm="RC4-128")
        writer.write(tmp_path / name)
    with pytest.raises(InputError, match=r"locked\.pdf is encrypted"):
        count_frames(tmp_path / "locked.pdf")
    assert np.array_equal(read_image(tmp_path / "restricted.pdf"), NOISE)


def test_truncation_is_named_even_after_the_file_was_read_whole(write):
    path = write(FILL, picture(NOISE))
    data = path.read_bytes()
    path.write_bytes(data + b"<html>appended by a server</html>")
    assert count_frames(path) == 1
    for cut in (data[:-30], data[:5000], data[:5000].ljust(len(data), b"\0")):
        path.write_bytes(cut)
        with pytest.raises(InputError, match="is truncated"):
            count_frames(path)


@pytest.mark.parametrize(("side", "cause"), [(100, "page 1 cannot be drawn"), (60_000, "too large")])
def test_a_bad_picture_is_not_a_blank_page(write, side, cause):
    entries = f"/Subtype /Image /Width {side} /Height {side} /ColorSpace /DeviceGray /BitsPerComponent 8"
    with pytest.raises(InputError, match=cause):
        read_grey(write(FILL, stream(b"not a JPEG", f"{entries} /Filter /DCTDecode")))


def test_a_document_is_opened_again_only_after_much_reading(tmp_path, monkeypatch):
    pages = [Image.fromarray(np.roll(NOISE, at, 0)) for at in range(12)]
    pages[0].save(path := tmp_path / "book.pdf", save_all=True, append_images=pages[1:])
    openings, open_document = [], _open
    monkeypatch.setattr(pdf, "_open", lambda *given: openings.append(1) or open_document(*given))
    monkeypatch.setattr(pdf, "MAX_KEPT", path.stat().st_size // 3)
    with ThreadPoolExecutor(3) as pool:
        read = list(pool.map(lambda at: read_image(path, at), range(12)))
    assert 2 <= len(openings) <= 4
    for page, pixels in zip(pages, read, strict=True):
        page.save(jpeg := io.BytesIO(), "JPEG")
        assert np.abs(pixels - np.asarray(Image.open(jpeg), int)).mean() < 1


STAMP = "BT /F 2 Tf 2 2 Td (A library) Tj ET"


def coded(data, name):
    entries = "/Subtype /Image /Width 157 /Height 211 /ColorSpace /DeviceRGB /BitsPerComponent 8"
    return stream(data, f"{entries} /Filter /{name}")


def test_a_scan_that_cannot_be_decoded_is_named_under_a_stamp(write):
    Image.fromarray(NOISE).save(file := io.BytesIO(), "JPEG")
    jpeg = file.getvalue()
    assert read_image(write(FILL + STAMP, coded(jpeg, "DCTDecode"))).shape == NOISE.shape
    for scan in (coded(bytes(5000), "JPXDecode"), coded(jpeg[:4000] + jpeg[9000:], "DCTDecode")):
        with pytest.raises(InputError, match="page 1 cannot be drawn"):
            read_grey(write(FILL + STAMP, scan))


def test_a_page_is_drawn_as_finely_as_a_small_picture_or_a_lone_pictures_mask(write):
    inset = write(FILL + "9.42 0 0 12.66 0 0 cm /X5 Do", picture(NOISE))
    assert np.array_equal(read_image(inset)[-211:, :157], NOISE)
    masked = write(FILL, picture(NOISE[::4, ::4], "/SMask 6 0 R"), picture(NOISE[..., 0]))
    assert read_image(masked).shape == NOISE.shape
