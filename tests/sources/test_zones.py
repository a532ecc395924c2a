import cv2
import numpy as np
import pytest
from PIL import Image

import oakgall
from oakgall import Box, Kind
from oakgall.errors import InputError
from oakgall.sources.zones import Zone, find_zones, read_layout

ALTO = """<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#">
<Description><sourceImageInformation><fileName>C:\\work\\f1.tif</fileName></sourceImageInformation></Description>
<Tags><OtherTag ID="A" LABEL="DropCapitalZone:historiated#1"/><OtherTag ID="B" LABEL="MainZone"/>
<OtherTag ID="C" LABEL="StampZone"/></Tags>
<Layout><Page WIDTH="2000" HEIGHT="1000"><PrintSpace>{}</PrintSpace></Page></Layout></alto>"""
PAGE = """<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2013-07-15">
<Page imageFilename="f1.jpg" imageWidth="2000" imageHeight="1000">{}</Page></PcGts>"""
BOX = 'HPOS="200" VPOS="100.0" WIDTH="400" HEIGHT="400"'
COORDS = '<Coords points="200,100 600,100 600,500"/>'
POINTS = '<Coords><Point x="200" y="100"/><Point x="600" y="500"/></Coords>'
POLYGON = '<Shape><Polygon POINTS="200 100 600 500"/></Shape>'


def zones_in(folder, text, name="f1.xml"):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(text, "utf-8")
    marks, failures = find_zones([folder / "f1.png"])
    assert not failures
    return marks[folder / "f1.png"].zones


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (ALTO.format(f'<ComposedBlock><TextBlock TAGREFS="B A" {BOX}/></ComposedBlock>'), Kind.INITIAL),
        (ALTO.format(f'<TextBlock TAGREFS="A">{POLYGON}</TextBlock>'), Kind.INITIAL),
        (ALTO.format(f"<Illustration {BOX}/>").replace("xmlns=", "old="), None),
        (PAGE.format(f'<GraphicRegion type="decoration">{COORDS}</GraphicRegion>'), None),
        (
            PAGE.format(f'<TextRegion><TextRegion type="drop-capital">{POINTS}</TextRegion></TextRegion>'),
            Kind.INITIAL,
        ),
        (
            PAGE.format(
                f'<TextRegion custom="structure {{type:GraphicZone:headpiece;}}">{COORDS}</TextRegion>'
            ),
            Kind.HEADPIECE,
        ),
    ],
)
def test_ornaments_are_read_as_shares_of_the_page(tmp_path, text, kind):
    assert zones_in(tmp_path, text) == (Zone(0.1, 0.1, 0.3, 0.5, kind),)


def test_text_stamps_and_rules_are_no_ornaments(tmp_path):
    blocks = f'<TextBlock TAGREFS="B" {BOX}/><Illustration TAGREFS="C" {BOX}/><GraphicalElement {BOX}/>'
    assert zones_in(tmp_path, ALTO.format(blocks)) == ()
    assert zones_in(tmp_path, PAGE.format(f'<GraphicRegion type="stamp">{COORDS}</GraphicRegion>')) == ()


def test_a_file_in_a_folder_of_its_own_is_found_by_the_name_inside_it(tmp_path):
    assert len(zones_in(tmp_path, ALTO.format(f"<Illustration {BOX}/>"), "alto/0001.XML")) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ALTO[:200], "cannot be read"),
        (ALTO.format('<Illustration HPOS="x" VPOS="1" WIDTH="1" HEIGHT="1"/>'), "cannot be read"),
        (ALTO.replace('WIDTH="2000"', 'WIDTH="0"'), "no size"),
        ('<!DOCTYPE alto [<!ENTITY a "aaaa">]><alto>&a;</alto>', "entities"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, text, cause):
    (tmp_path / "f1.xml").write_text(text, "utf-8")
    with pytest.raises(InputError, match=f"f1.xml.*{cause}"):
        read_layout(tmp_path / "f1.xml")


def test_add_uses_zones_skips_plain_capitals_and_keeps_them_when_added_again(tmp_path, printed, collection):
    page = np.full((500, 1000), 225, np.uint8)
    page[50:250, 100:300] = cv2.resize(printed(1), (200, 200))
    cv2.putText(page, "B", (530, 215), cv2.FONT_HERSHEY_SIMPLEX, 5, 30, 12)
    book = tmp_path / "book"
    book.mkdir()
    Image.fromarray(page).save(book / "f1.png")
    Image.fromarray(page[:, :500]).save(book / "f2.png")
    blocks = f'<TextBlock TAGREFS="A" {BOX}/><TextBlock TAGREFS="A" {BOX.replace("200", "1000")}/>'
    for name in ("f1", "f2"):
        (book / f"{name}.xml").write_text(ALTO.format(blocks), "utf-8")
    (failure,) = oakgall.add(book, collection=collection, zones=True, jobs=1).failures
    assert "f2.png" in failure.cause
    assert "another shape" in failure.cause
    assert oakgall.add(book / "f1.png", collection=collection, jobs=1).pages == 0
    assert [impression.box for impression in oakgall.impressions(collection=collection)] == [
        Box(100, 50, 200, 200)
    ]


def test_real_layout_files(real_data, collection):
    added = oakgall.add(real_data / "ornaments" / "layout", collection=collection, zones=True)
    kinds = [impression.kind for impression in oakgall.impressions(collection=collection)]
    assert (added.failures, added.without_zones, len(kinds), kinds.count(Kind.INITIAL)) == ((), 0, 10, 6)


def test_a_layout_file_names_an_image_from_a_mac(tmp_path):
    (tmp_path / "export.xml").write_text(PAGE.format("").replace("f1.jpg", "été.jpg"), "utf-8")
    image = tmp_path / "e\u0301te\u0301.jpg"
    assert list(find_zones([image])[0]) == [image]
