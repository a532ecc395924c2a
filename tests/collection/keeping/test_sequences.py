"""Whatever is decided, undone, removed and added again, in whatever order, these things hold."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

import oakgall
from oakgall import Box, UsageError
from oakgall.collection import Collection
from oakgall.collection.decisions import ON_GROUPING, standing
from oakgall.collection.grouping import present_blocks, resolve_block, ruling_of
from oakgall.collection.soundness import derive_blocks_afresh

picks = st.integers(0, 8)
boxes = st.sampled_from([Box(0, 0, 150, 150), Box(0, 0, 60, 60), Box(90, 90, 60, 60)])


class Scholar(RuleBasedStateMachine):
    def __init__(self, shop, scratch):
        super().__init__()
        self.shop, self.folder = shop, Path(tempfile.mkdtemp(dir=scratch), "ours")
        shutil.copytree(shop / "ab", self.folder)
        self.say = oakgall.decide(collection=self.folder, author="AB")
        self.page_of = {}

    def impressions(self):
        return oakgall.impressions(collection=self.folder)

    def attempt(self, decide, chosen, *more):
        with suppress(UsageError):
            if numbers := [impression.id for impression in self.impressions()]:
                decide(*(numbers[pick % len(numbers)] for pick in chosen), *more)

    @rule(how=st.sampled_from(["join", "not_same", "split"]), a=picks, b=picks)
    def group(self, how, a, b):
        self.attempt(getattr(self.say, how), [a, b])

    @rule(number=picks, name=st.sampled_from(["ivy", "vine"]))
    def name(self, number, name):
        self.attempt(self.say.name, [number], name)

    @rule(number=picks, box=boxes)
    def move(self, number, box):
        self.attempt(self.say.move_box, [number], box)

    @rule(number=picks)
    def delete(self, number):
        self.attempt(self.say.delete_box, [number])

    @rule(page=st.sampled_from(["f1", "f3"]), box=boxes)
    def draw(self, page, box):
        self.attempt(self.say.add_box, [], "a", page, box)

    @rule(number=st.none() | picks)
    def undo(self, number):
        self.attempt(self.say.undo, [], number)

    @rule(book=st.sampled_from("ab"))
    def remove_or_add_again(self, book):
        if book in {book.name for book in oakgall.books(collection=self.folder)}:
            oakgall.remove(book, collection=self.folder, confirm=bool)
        else:
            oakgall.add(self.shop / book, collection=self.folder, crops=True, jobs=1)

    @invariant()
    def numbers_resolve_and_are_never_used_again(self):
        impressions = self.impressions()
        for impression in impressions:
            assert self.page_of.setdefault(impression.id, impression.page) == impression.page
        with Collection(self.folder).open() as collection:
            for number in self.page_of:
                block = resolve_block(collection, number)
                assert block <= number
                assert resolve_block(collection, block) == block
            for number, heir in collection.execute("SELECT id, heir FROM impressions WHERE heir"):
                assert heir in {
                    other.id for other in impressions if other.block == resolve_block(collection, number)
                }

    @invariant()
    def blocks_are_those_derived_afresh_and_obey_the_decisions(self):
        block = {impression.id: impression.block for impression in self.impressions()}
        with Collection(self.folder).open() as collection:
            said = standing(collection, ON_GROUPING)
            _, stand_ins = present_blocks(collection, said)
            assert derive_blocks_afresh(collection) == []
        found = oakgall.contradictions(collection=self.folder)
        for earlier in said:
            ruling = ruling_of(earlier, block, stand_ins)
            together, apart = ({block[one] for one in side} for side in (ruling.together, ruling.apart))
            assert (len(together) > 1 or bool(together & apart)) == any(
                earlier == contradiction.overruled for contradiction in found
            )
            own = [
                contradiction
                for contradiction in found
                if earlier in (contradiction.overruled, *contradiction.by)
            ]
            near = oakgall.contradictions(collection=self.folder, involving=earlier)
            assert [clash for clash in near if clash.overruled.action in ON_GROUPING] == own

    def teardown(self):
        """The log, by way of an export and of the backup, gives the same again in a fresh database."""
        assert oakgall.check(collection=self.folder, jobs=1).is_sound
        books = [self.shop / book.name for book in oakgall.books(collection=self.folder)]
        if not books:
            return
        fresh, restored = self.folder.with_name("fresh"), self.folder.with_name("restored")
        oakgall.add(books, collection=fresh, crops=True, jobs=1)
        oakgall.export_decisions(file := self.folder.with_name("said.jsonl"), collection=self.folder)
        assert oakgall.import_decisions(file, collection=fresh).failures == ()
        shutil.copytree(self.folder / "backup", restored / "backup")
        assert oakgall.check(collection=restored, jobs=1).is_sound
        assert decided(restored) == decided(self.folder)
        (their_boxes, their_log), (boxes, log) = decided(fresh), decided(self.folder)
        assert their_boxes == boxes
        assert their_log == log or len(books) < 2


def decided(folder):
    """Return the boxes and what each decision is about. Verdicts may differ with the order of matching."""
    place = {
        impression.id: (impression.page.book, impression.page.label, str(impression.box))
        for impression in oakgall.impressions(collection=folder)
    }
    return sorted(place.values()), [
        (
            decision.key,
            decision.undone,
            [
                place.get(subject.impression)
                for subject in decision.named
                if decision.action not in ("name", "join")
            ],
        )
        for decision in oakgall.decisions(collection=folder)
    ]


@pytest.mark.slow
def test_any_sequence_of_decisions_keeps_the_promises(play, shop, tmp_path):
    play(lambda: Scholar(shop, tmp_path), games=6, steps=14)
