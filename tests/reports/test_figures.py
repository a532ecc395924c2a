import pytest
from PIL import Image

from oakgall.cli.output import show
from oakgall.errors import UsageError
from oakgall.reports.figures import ENDINGS, new_figure, save_figure


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_figure_replaces_an_earlier_figure(tmp_path, ending):
    path = tmp_path / f"figure{ending}"
    save_figure(new_figure(1, 1), path)
    before = path.read_bytes()
    save_figure(new_figure(2, 1), path)
    assert path.read_bytes() != before


@pytest.mark.parametrize("name", ["scan.png", "scan.pdf"])
def test_neither_a_figure_nor_rows_replace_a_scan(tmp_path, name):
    Image.new("L", (20, 20)).save(tmp_path / name)
    before = (tmp_path / name).read_bytes()
    with pytest.raises(UsageError, match="another name"):
        save_figure(new_figure(1, 1), tmp_path / name)
    with pytest.raises(UsageError, match="another name"):
        show(["a"], [[1]], output=tmp_path / name)
    assert (tmp_path / name).read_bytes() == before
