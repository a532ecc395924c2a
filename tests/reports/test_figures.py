import warnings

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from PIL import Image

from oakgall.cli.output import show
from oakgall.errors import UsageError
from oakgall.reports import fonts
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


def test_a_name_in_another_script_is_drawn_in_a_font_of_this_machine(tmp_path, monkeypatch):
    builder, pen = FontBuilder(1000, isTTF=True), TTGlyphPen(None)
    builder.setupGlyphOrder([".notdef", "book"])
    builder.setupCharacterMap({ord("本"): "book"})
    builder.setupGlyf(dict.fromkeys([".notdef", "book"], pen.glyph()))
    builder.setupHorizontalMetrics(dict.fromkeys([".notdef", "book"], (1000, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Kanji", "styleName": "Regular", "psName": "Kanji"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(tmp_path / "kanji.ttf")
    monkeypatch.setattr(fonts, "_font_files", lambda: [str(tmp_path / "kanji.ttf")])
    figure = new_figure(2, 1)
    fonts.find_letters(figure.suptitle("a 本"))
    with warnings.catch_warnings(record=True) as missing:
        figure.savefig(tmp_path / "f.png")
    assert (figure.texts[0].get_fontfamily()[-1], missing) == ("Kanji", [])
