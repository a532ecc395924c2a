import zipfile

import imagecodecs
import networkx as nx
import numpy as np
import pytest
from python_calamine import CalamineWorkbook

import oakgall
from oakgall.curation.export.graphml import write_graphml

TITLE = '=HYPERLINK("x") <é> & \x07'


@pytest.fixture
def filled(crop_book, collection, tmp_path, printed):
    books = [crop_book("a", f1=(1, 0), f2=(2, 0)), crop_book("b", f1=(1, 1))]
    deep = printed(3, size=700).astype(np.uint16) * 256 + 7
    (books[1] / "f2.png").write_bytes(imagecodecs.png_encode(deep))
    table = tmp_path / "books.csv"
    table.write_text(
        'book,title,printer,date\na,"{}",[Shop],[1538/1544]\n'.format(TITLE.replace('"', '""')), "utf-8"
    )
    oakgall.add(books, collection=collection, crops=True, metadata=table, jobs=1)
    return deep


@pytest.mark.slow
def test_tables_crops_and_network(filled, collection, tmp_path):
    out = tmp_path / "out"
    assert not oakgall.export(out, collection=collection, jobs=1).failures

    heading, first, _ = (
        CalamineWorkbook.from_path(out / "tables.xlsx")
        .get_sheet_by_name("books", load_merged_cells=False)
        .to_python()
    )
    book = dict(zip(heading, first, strict=True))
    assert book["title"].startswith('=HYPERLINK("x") <é> &')
    assert (book["earliest_year"], book["latest_year"], book["printer_inferred"]) == (1538, 1544, "yes")
    assert b"<f>" not in zipfile.ZipFile(out / "tables.xlsx").read("xl/worksheets/sheet1.xml")
    assert "\"'=HYPERLINK" in (out / "books.csv").read_text("utf-8-sig")

    np.testing.assert_array_equal(imagecodecs.imread(out / "crops" / "4.png"), filled)

    graph = nx.read_graphml(out / "books.graphml")
    ((a, b, edge),) = graph.edges(data=True)
    assert (graph.nodes[a]["label"], graph.nodes[b]["label"], edge["weight"], edge["blocks"]) == (
        "a",
        "b",
        1,
        "1",
    )


@pytest.mark.slow
def test_an_offline_scan_costs_its_crop_only_and_nothing_is_replaced(filled, collection, tmp_path):
    (tmp_path / "a" / "f2.png").unlink()
    (failure,) = oakgall.export(tmp_path / "out", collection=collection, only=["crops"], jobs=1).failures
    assert "f2.png" in failure.cause
    assert sorted(path.name for path in (tmp_path / "out" / "crops").iterdir()) == [
        "1.png",
        "3.png",
        "4.png",
        "missing.csv",
    ]
    with pytest.raises(oakgall.UsageError, match="already there"):
        oakgall.export(tmp_path / "out", collection=collection)
    assert not (tmp_path / "out" / "tables.xlsx").exists()


def test_a_catalogues_label_does_not_replace_a_books_name(tmp_path):
    write_graphml([oakgall.Book("psalter", other={"label": "on the spine"})], [], tmp_path / "books.graphml")
    (node,) = nx.read_graphml(tmp_path / "books.graphml").nodes.values()
    assert (node["label"], node["catalogue_label"]) == ("psalter", "on the spine")
