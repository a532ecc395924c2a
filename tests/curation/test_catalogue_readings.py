import networkx

import oakgall


def test_exports_carry_merged_printers_and_a_date_with_no_year_is_named(crop_book, collection, tmp_path):
    (table := tmp_path / "books.csv").write_text(
        "book,printer,date\na,J. Michel,an VII\nb,Jean Michel,s.d.\n"
    )
    books = [crop_book("a", x=(1, 0)), crop_book("b", y=(1, 1))]
    (remark,) = oakgall.add(books, collection=collection, crops=True, metadata=table, jobs=1).remarks
    assert "“an VII”, gives no certain year" in remark
    oakgall.decide(collection=collection, author="a test").printer("J. Michel", "Jean Michel")
    assert [row["shop"] for row in oakgall.rows(oakgall.books(collection=collection))] == ["Jean Michel"] * 2
    oakgall.export(tmp_path / "out", collection=collection, only="network")
    nodes = networkx.read_graphml(tmp_path / "out" / "books.graphml").nodes.values()
    assert [(node["printer"], node["shop"]) for node in nodes] == [
        ("J. Michel", "Jean Michel"),
        ("Jean Michel", "Jean Michel"),
    ]
