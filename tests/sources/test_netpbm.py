import pytest

from oakgall.errors import InputError
from oakgall.sources.images import read_image


@pytest.mark.parametrize(
    ("content", "pixels"),
    [
        (b"P4 2 1\n\x80", [[0, 255]]),
        (b"P2\n# a remark\n2 1 15\n0 15\n", [[0, 255]]),
        (b"P5 2 1 65535\n\x01\x02\xff\xff", [[258, 65535]]),
        (b"P6 1 1 255\n\x01\x02\x03", [[[1, 2, 3]]]),
    ],
)
def test_each_kind_has_its_values(tmp_path, content, pixels):
    (tmp_path / "page.pnm").write_bytes(content)
    assert read_image(tmp_path / "page.pnm").tolist() == pixels


def test_one_that_is_cut_short_is_named(tmp_path):
    (tmp_path / "page.pgm").write_bytes(b"P5 20 20 255\n\x01")
    with pytest.raises(InputError, match=r"page\.pgm"):
        read_image(tmp_path / "page.pgm")
