import signal

import oakgall


def labels(collection):
    return [
        (impression.page.label, impression.block) for impression in oakgall.impressions(collection=collection)
    ]


def test_a_decoder_that_crashes_costs_its_file_only(command, book_with, collection, contents):
    book = book_with("crash", "crash-early")
    status, said = command("add", book, "--crops", "-c", collection, "-j", 2).finish()
    assert status == 1
    for name in ("crash", "crash-early"):
        assert (
            f"{name}.png: It stopped the process that was working on it (exit code -{signal.SIGSEGV:d})"
            in said
        )
    assert labels(collection) == [("a", 1), ("z", 1)]
    assert len(contents(collection)["pages"]) == 2


def test_a_decoder_that_hangs_costs_its_file_only(command, book_with, collection):
    status, said = command("add", book_with("hang"), "--crops", "-c", collection, TIME_LIMIT=4).finish()
    assert status == 1
    assert "hang.png: It was still not read after 4 seconds." in said
    assert labels(collection) == [("a", 1), ("z", 1)]


def test_no_file_is_blamed_for_a_worker_that_cannot_start(command, book_with, collection):
    status, said = command("add", book_with(), "--crops", "-c", collection, AS_WORKER_STARTS="crash").finish()
    assert status == 1
    assert said.startswith("Error: A worker could not start")
    assert ".png" not in said
