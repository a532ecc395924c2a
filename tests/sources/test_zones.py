import cv2
import numpy as np
import pytest
from PIL import Image

import oakgall
from oakgall import Box, Kind
from oakgall.errors import InputError
from oakgall.sources.zones import Zone
from oakgall.sources.zones.finding import find_zones
from oakgall.sources.zones.layouts import read_layout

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


def owners(root, files, offered):
    """Write empty images, and layouts that name an image. Return the images that get zones."""
    for name in files.split():
        path, _, named = name.partition("=")
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(PAGE.format("").replace("f1.jpg", named))
    marks, failures = find_zones([root / name for name in offered.split()], root.rglob("*.xml"))
    return [image.relative_to(root).as_posix() for image in marks], len(failures)


@pytest.mark.parametrize(
    ("files", "offered", "marked", "failed"),
    [
        ("1.jpg 1.xml=1.jpg v2/1.jpg", "v2/1.jpg", [], 0),
        ("1.jpg v2/1.jpg v2/1.xml=1.jpg", "1.jpg v2/1.jpg", ["v2/1.jpg"], 0),
        ("1.jpg v2/2.jpg v2/1.xml=1.jpg", "1.jpg v2/2.jpg", [], 0),
        ("v1/1.jpg v2/1.jpg 1.xml=D:/scans/v2/1.jpg", "v1/1.jpg v2/1.jpg", ["v2/1.jpg"], 0),
        ("v1/1.jpg v2/1.jpg 1.xml=1.jpg", "v1/1.jpg v2/1.jpg", [], 1),
        ("images/1.jpg alto/1.xml=", "images/1.jpg", ["images/1.jpg"], 0),
        ("img/a/1.jpg img/b/1.jpg alto/b/1.xml=", "img/a/1.jpg img/b/1.jpg", ["img/b/1.jpg"], 0),
        ("OCR-D-IMG/1.jpg OCR-D-SEG/SEG_1.xml=OCR-D-IMG/1.jpg", "OCR-D-IMG/1.jpg", ["OCR-D-IMG/1.jpg"], 0),
    ],
)
def test_zones_go_to_their_own_image(tmp_path, files, offered, marked, failed):
    assert owners(tmp_path, files, offered) == (marked, failed)


def test_of_the_steps_of_ocr_d_the_one_with_regions_counts(tmp_path):
    (tmp_path / "OCR-D-BIN").mkdir()
    (tmp_path / "OCR-D-BIN" / "f1.xml").write_text(PAGE.format(""))
    assert zones_in(tmp_path, PAGE.format(f"<ImageRegion>{COORDS}</ImageRegion>"), "OCR-D-SEG/f1.xml")


@pytest.fixture
def page(printed):
    pixels = np.full((1500, 1000), 225, np.uint8)
    pixels[50:250, 100:300] = cv2.resize(printed(1), (200, 200))
    return Image.fromarray(pixels)


def boxes_added(folder, collection, layout):
    (folder / "f1.xml").write_text(layout, "utf-8")
    added = oakgall.add(folder / "f1.png", collection=collection, zones=True, jobs=1)
    assert (added.failures, added.without_zones) == ((), 0)
    return [impression.box for impression in oakgall.impressions(collection=collection)]


def alto(page, box, space="", unit="pixel"):
    place = 'HPOS="{}" VPOS="{}" WIDTH="{}" HEIGHT="{}"'
    return (
        f"<alto><Description><MeasurementUnit>{unit}</MeasurementUnit></Description><Layout><Page {page}>"
        f"<PrintSpace {space and place.format(*space)}><Illustration {place.format(*box)}/></PrintSpace>"
        "</Page></Layout></alto>"
    )


@pytest.mark.parametrize(
    ("turn", "orientation", "size", "box"),
    [
        (180, 3, (1000, 1500), (700, 1250, 200, 200)),
        (180, 3, (1000, 1500), (100, 50, 200, 200)),
        (90, 6, (1500, 1000), (50, 700, 200, 200)),
        (90, 6, (1000, 1500), (100, 50, 200, 200)),
    ],
)
def test_zones_fit_whether_or_not_exif_was_heeded(tmp_path, collection, page, turn, orientation, size, box):
    exif = Image.Exif()
    exif[274] = orientation
    page.rotate(turn, expand=True).save(tmp_path / "f1.png", exif=exif)
    layout = alto('WIDTH="{}" HEIGHT="{}"'.format(*size), box)
    assert boxes_added(tmp_path, collection, layout) == [Box(100, 50, 200, 200)]


@pytest.mark.parametrize(
    "layout",
    [
        alto("", (100, 50, 200, 200)),
        alto("", (100, 50, 200, 200), (80, 40, 720, 1160)),
        alto("", (200, 100, 400, 400), (0, 0, 2000, 3000)),
        alto("", (600, 300, 1200, 1200), (500, 200, 4000, 7000), "inch1200"),
    ],
)
def test_an_alto_page_needs_no_size(tmp_path, collection, page, layout):
    page.save(tmp_path / "f1.png", dpi=(200, 200))
    assert boxes_added(tmp_path, collection, layout) == [Box(100, 50, 200, 200)]
