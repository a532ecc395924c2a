import csv
import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import oakgall
from oakgall import Verdict


@pytest.fixture
def book(crop_book, collection):
    folder = crop_book("book", a0=(1, 0), a1=(1, 1), b0=(2, 0), b1=(2, 1), c0=(3, 0))
    oakgall.add(folder, collection=collection, crops=True, jobs=1)
    return folder


def found(image, collection, method="pgh", top=10):
    matches = oakgall.search(image, collection=collection, method=method, top=top, jobs=1).matches
    return {Path(match.impression.page.source).stem: match.judgement for match in matches}


@pytest.mark.slow
def test_signatures_rank_and_only_the_cuts_give_verdicts(book, collection):
    assert not list(collection.rglob("pgh*"))
    by_cuts = found(book / "a0.png", collection, "auto")
    for method in ("mst", "pgh"):
        ranked = found(book / "a0.png", collection, method)
        assert list(ranked)[:2] == ["a0", "a1"]
        assert ranked["a1"].verdict is Verdict.SAME
        assert 0 < ranked["a1"].score < ranked["a0"].score
        for name, judgement in ranked.items():
            unlisted = (Verdict.CANNOT_TELL, Verdict.DIFFERENT)
            assert judgement.verdict in ((by_cuts[name].verdict,) if name in by_cuts else unlisted)


@pytest.mark.slow
def test_the_cache_catches_up_and_is_made_again_when_damaged(book, collection, crop_book):
    found(book / "a0.png", collection)
    crop_book("book", b0=(4, 0), d0=(5, 0))
    oakgall.add(book, collection=collection, crops=True, jobs=1)
    caught_up = found(book / "b0.png", collection, top=6)
    assert (len(caught_up), next(iter(caught_up))) == (6, "b0")
    with np.load(collection / "cache" / "pgh.npz") as cache:
        assert len(cache["pictures"]) == 7  # the replaced picture's was not made again, nor used
    (collection / "cache" / "pgh.npz").write_bytes(b"PK damaged")
    assert found(book / "b0.png", collection, top=6) == caught_up


def test_an_unknown_method_is_named(collection):
    with pytest.raises(oakgall.UsageError, match="auto, mst, pgh"):
        oakgall.search("a.png", collection=collection, method="sift")


@pytest.mark.slow
def test_evaluate_scores_each_method_against_the_labels(book, collection, run, tmp_path):
    labels = tmp_path / "labels.csv"
    labels.write_text("file,block\na0.png,a\na1.png,a\nb0.png,b\nb1.png,b\nc0.png,c\n")
    done = run("evaluate", labels, "-c", collection, "--figure", "curves.pdf", "--format", "csv", "-j", 1)
    rows = [(row["method"], row["queries"], row["map"]) for row in csv.DictReader(io.StringIO(done.stdout))]
    assert rows == [(method, "4", "1.0") for method in ("auto", "mst", "pgh")], done.stderr
    assert (tmp_path / "curves.pdf").read_bytes().startswith(b"%PDF")

    labels.write_text("file,block\na0.png,a\na1.png,b\nb0.png,a\nb1.png,b\n")
    assert oakgall.evaluate(labels, collection=collection, methods="pgh", jobs=1)[0].top1 == 0
    labels.write_text("file,block\na0.png,a\na1.png,b\n")
    with pytest.raises(oakgall.InputError, match="nothing to find"):
        oakgall.evaluate(labels, collection=collection)


@pytest.mark.slow
def test_layers_needs_no_collection_and_draws_a_name_as_it_is(run, tmp_path, printed):
    Image.fromarray(printed(1)).save(tmp_path / "$a^{$.png")
    done = run("layers", "$a^{$.png", "--figure", "layers.svg", "--format", "csv")
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert [row["layer"] for row in rows] == ["homogeneous", "texture", "outline"] * 4, done.stderr
    assert "$a^{$.png" in (tmp_path / "layers.svg").read_text("utf-8")


@pytest.mark.slow
def test_layers_draws_blank_paper_and_refuses_a_bad_name_for_the_figure(tmp_path):
    image = tmp_path / "blank.png"
    Image.new("L", (90, 60), 220).save(image)
    lettrine = oakgall.layers(image, figure=tmp_path / "layers.pdf")
    assert [len(measured.layer.axes) for measured in lettrine.layers[-3:]] == [1, 0, 0]
    for figure, message in ((image, "another name"), (tmp_path / "layers.doc", "End it with")):
        with pytest.raises(oakgall.UsageError, match=message):
            oakgall.layers(image, figure=figure)
