"""Whatever happens to the files and the database, a number names its first ornament or is withdrawn."""

import json
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

import oakgall
from oakgall import Book, Box, InputError, UsageError
from oakgall.files import sha256_of

picks = st.integers(0, 20)
folders = st.sampled_from(["x", "y"])


class Librarian(RuleBasedStateMachine):
    """Keeps its own account of which sheet each file showed, and so of which ornament each number names."""

    def __init__(self, shelve, scratch):
        super().__init__()
        self.root, self._shelve = Path(tempfile.mkdtemp(dir=scratch)), shelve
        self.folder = self.root / "collection"
        self.say = oakgall.decide(collection=self.folder, author="AB")
        self.shelves = {"x": ["cover", "a1", "a2", "a3"], "y": ["cover", "b2", "b3"]}
        self.sheet_of, self.first_seen = {}, {}  # by a file's digest, and by number
        for name in self.shelves:
            self.write_and_add(name, "jpg", 85)

    def write_and_add(self, name, suffix, quality):
        folder = self._shelve(self.root / name, *self.shelves[name], suffix=suffix, quality=quality)
        for number, sheet in enumerate(self.shelves[name], 1):
            self.sheet_of[sha256_of(folder / f"{number}.{suffix}")] = sheet
        assert oakgall.add(folder, collection=self.folder, jobs=1).failures == ()

    def listed(self, listing):
        return listing(collection=self.folder)

    def attempt(self, decide, chosen, *more):
        with suppress(UsageError, InputError):
            if numbers := [impression.id for impression in self.listed(oakgall.impressions)]:
                decide(*(numbers[pick % len(numbers)] for pick in chosen), *more)

    def book(self, pick):
        books = self.listed(oakgall.books)
        return books[pick % len(books)].name if books else "none"

    @rule(name=folders, suffix=st.sampled_from(["jpg", "png"]), quality=st.sampled_from([70, 85]))
    def save_again(self, name, suffix, quality):
        self.write_and_add(name, suffix, quality)

    @rule(
        name=folders, place=picks, sheet=st.sampled_from(["blank", "a4", "b4", "b1"]), replaces=st.booleans()
    )
    def insert_or_replace_a_page(self, name, place, sheet, replaces):
        shelf = self.shelves[name]
        place %= len(shelf)
        shelf[place : place + replaces] = [sheet]
        self.write_and_add(name, "jpg", 85)

    @rule()
    def exchange_the_folders(self):
        self.shelves = {"x": self.shelves["y"], "y": self.shelves["x"]}
        for name in self.shelves:
            self.write_and_add(name, "jpg", 85)

    @rule(pick=picks)
    def remove(self, pick):
        self.attempt(lambda: oakgall.remove(self.book(pick), collection=self.folder, confirm=bool), [])

    @rule(how=st.sampled_from(["join", "not_same", "split"]), a=picks, b=picks)
    def group(self, how, a, b):
        self.attempt(getattr(self.say, how), [a, b])

    @rule(number=picks, name=st.sampled_from(["ivy", "vine"]))
    def name(self, number, name):
        self.attempt(self.say.name, [number], name)

    @rule(number=picks)
    def delete(self, number):
        self.attempt(self.say.delete_box, [number])

    @rule(pick=picks)
    def draw(self, pick):
        self.attempt(self.say.add_box, [], self.book(pick), "#2", Box(300, 700, 150, 150))

    @rule(pick=picks, printer=st.sampled_from(["Hand", "Anchor"]))
    def describe(self, pick, printer):
        self.attempt(
            lambda: oakgall.describe(Book(self.book(pick), printer=printer), collection=self.folder), []
        )

    @rule(pick=picks, name=st.sampled_from(["tract", "sermon"]))
    def divide(self, pick, name):
        self.attempt(lambda: oakgall.divide(self.book(pick), "#2", "#2", name, collection=self.folder), [])

    @rule(number=picks)
    def undo(self, number):
        self.attempt(self.say.undo, [], number % 6 or None)

    @rule()
    def lose_the_database(self):
        listings = (oakgall.books, oakgall.pages, lambda **where: oakgall.rows(oakgall.decisions(**where)))
        before = [*map(self.listed, listings)], self.places()
        (self.folder / "oakgall.sqlite").unlink()
        shutil.rmtree(self.folder / "cache", ignore_errors=True)
        oakgall.check(collection=self.folder, jobs=1)
        assert self.places() == before[1]
        for listing, listed in zip(listings, before[0], strict=True):
            assert self.listed(listing) == listed

    def places(self):
        return {
            found.id: (self.sheet_of[found.page.digest], found.box)
            for found in self.listed(oakgall.impressions)
        }

    @invariant()
    def each_number_names_its_first_ornament(self):
        for number, (sheet, box) in self.places().items():
            first_sheet, first_box = self.first_seen.setdefault(number, (sheet, box))
            assert sheet == first_sheet
            assert box.overlap(first_box) > 0.5

    @invariant()
    def what_is_said_to_stand_applies(self):
        held = {found.id: found for found in self.listed(oakgall.impressions)}
        blocks, books = self.listed(oakgall.blocks), self.listed(oakgall.books)
        for said in (said for said in self.listed(oakgall.decisions) if said.state == "stands"):
            present = [subject for subject in said.named if subject.impression in held]
            near, far = (
                {held[one.impression].block for one in present if one.apart == side} for side in (False, True)
            )
            if said.action in ("join", "not the same", "split"):
                assert len(near) <= 1
                assert near.isdisjoint(far)
            elif said.action == "name":
                assert any(said.value in block.name for block in blocks)
            elif said.action in ("add box", "delete box"):
                assert bool(present) == (said.action == "add box")
            elif said.action == "describe":
                assert json.loads(said.value)["printer"] in [book.printer for book in books]
            elif said.action == "divide":
                assert any(book.name.startswith(said.value) for book in books)


@pytest.mark.slow
def test_any_sequence_of_changes_keeps_the_promises(play, shelve, tmp_path):
    play(lambda: Librarian(shelve, tmp_path), games=5, steps=18)
