import oakgall


def test_while_one_add_runs_a_second_is_told_why_not_and_readers_carry_on(command, crop_book, collection):
    oakgall.add(crop_book("a", f1=(1, 0)), collection=collection, crops=True, jobs=1)
    query, visited = crop_book("q", q=(1, 2)) / "q.png", []

    def visit(step, done, total):
        if step in ("Finding ornaments", "Matching") and step not in visited:
            visited.append(step)
            status, said = command("add", query.parent, "--crops", "-c", collection).finish()
            assert status == 1
            assert f"Another oakgall is adding to {collection}" in said
            reader = command("search", query, "-c", collection, "--format", "csv")
            assert "same block" in reader.stdout.read()
            assert reader.finish()[0] == 0

    oakgall.add(crop_book("b", f1=(1, 1)), collection=collection, crops=True, jobs=1, progress=visit)
    assert len(visited) == 2
    assert [
        (impression.page.book, impression.block) for impression in oakgall.impressions(collection=collection)
    ] == [
        ("a", 1),
        ("b", 1),
    ]
