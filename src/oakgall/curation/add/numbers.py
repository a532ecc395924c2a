"""Number the ornaments on a page that was read before. A number follows its ornament, or is withdrawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from oakgall.collection import Collection
from oakgall.collection.decisions import ON_A_BOX, carry_subjects, standing_on, struck_out
from oakgall.collection.impressions import (
    SAME_BOX_OVERLAP,
    Crop,
    NumberedBox,
    PageAnalysis,
    move_withdrawn,
    numbered_on,
    place_impression,
    withdraw_impressions,
)
from oakgall.collection.pictures import Jpegs
from oakgall.curation.add.pairing import PairedPage
from oakgall.geometry import UNMOVED, Box
from oakgall.vision.fingerprint import Fingerprint, agrees_in, open_fingerprint
from oakgall.vision.matching.picture import MIN_SIDE, Picture
from oakgall.vision.matching.verdict import Verdict
from oakgall.vision.matching.verify import verify_pair


@dataclass(frozen=True, slots=True)
class Rereading:
    """A page as the collection has it, and what is seen on it now."""

    pair: PairedPage
    digest: str
    seen: PageAnalysis
    is_rezoned: bool  # the user has said afresh where its ornaments are
    cut: Callable[[Sequence[Box]], list[bytes]]  # the working pictures of other boxes

    def carry(self, box: Box) -> Box:
        size = self.seen.width, self.seen.height
        return self.pair.placement.carry(box, self.pair.entry.size or size, size)


def renumber(collection: Collection, page: Rereading) -> list[int]:
    """Enter what is seen, as far as nobody has drawn, moved or deleted a box. Return what is withdrawn."""
    entry, earlier = page.pair.entry, numbered_on(collection, page.pair.entry.id)
    if page.pair.placement != UNMOVED:
        carry_subjects(collection, page.pair.placement, page=entry.id)
    said = standing_on(collection, pages=[entry.id])
    named = {subject.impression for decision in said for subject in decision.subjects}
    by_hand = [decision.subjects[0] for decision in said if decision.action in ON_A_BOX]
    drawn, struck = {subject.impression for subject in by_hand}, struck_out(collection, entry.id)
    found, unclaimed, judge = {}, list(page.seen.crops), _Judge(collection, page)
    for old in sorted(earlier, key=lambda old: not old.is_present):
        if old.id not in drawn | struck and (crop := judge.find(old, unclaimed)):
            found[old.id] = crop
            unclaimed.remove(crop)
    # What the detector has missed this time may well be there still.
    missed = [
        old
        for old in earlier
        if old.id not in found.keys() | struck
        and (old.id in named or not (page.is_rezoned or old.last_digest))
        and min(page.carry(old.box).width, page.carry(old.box).height) >= MIN_SIDE
    ]
    for old, picture in zip(
        missed, page.cut([page.carry(old.box) for old in missed]) if missed else (), strict=True
    ):
        crop = Crop(page.carry(old.box), old.kind, picture)
        if judge.confirms(old, crop) and (
            old.is_present or not _is_among(crop.box, [crop.box for crop in found.values()])
        ):
            found[old.id] = crop
    deleted = {
        old.id: page.carry(old.box)
        for old in earlier
        if old.id in drawn & struck and judge.looks_untouched(old)
    }
    settled = [*(crop.box for crop in found.values()), *deleted.values()]
    settled += [
        subject.place.carry(subject.place.box, page.seen.width, page.seen.height)
        for subject in by_hand
        if subject.place.box and subject.impression in found.keys() | deleted.keys()
    ]
    gone = [old for old in earlier if old.id not in found]
    withdraw_impressions(collection, withdrawn := [old.id for old in gone if old.is_present])
    for old in gone:
        last_digest = None if old.id in deleted else old.last_digest or entry.digest
        move_withdrawn(collection, old.id, entry.id, page.carry(old.box), last_digest)
    for number, crop in sorted(found.items()):
        place_impression(collection, number, entry.id, crop)
    for crop in unclaimed:
        if not _is_among(crop.box, settled):
            place_impression(collection, None, entry.id, crop)
    return withdrawn


def _is_among(box: Box, others: Sequence[Box]) -> bool:
    return any(box.overlap(other) >= SAME_BOX_OVERLAP for other in others)


class _Judge:
    """Tells whether an ornament that had a number is the one that is now seen."""

    def __init__(self, collection: Collection, page: Rereading) -> None:
        self._page, self._jpegs = page, Jpegs(collection)
        self._before, self._now = (
            open_fingerprint(page.pair.entry.fingerprint),
            Fingerprint(page.seen.fingerprint),
        )

    def find(self, old: NumberedBox, crops: Sequence[Crop]) -> Crop | None:
        """Where two scans could not be laid on one another, it may be anywhere."""
        box = self._page.carry(old.box)
        is_placed = self._has_same_bytes(old) or (self._before is not None and not self._before.is_of_crop)
        nearest = sorted(crops, key=lambda crop: -crop.box.overlap(box))
        there = (crop for crop in nearest if not is_placed or _is_among(crop.box, [box]))
        return next((crop for crop in there if self.confirms(old, crop)), None)

    def confirms(self, old: NumberedBox, crop: Crop) -> bool:
        """The matcher decides. If it cannot, or no picture is kept, the page must look there as it did."""
        if self._has_same_bytes(old) or (jpeg := self._jpegs.get(old.id)) == crop.picture:
            return True
        if jpeg:
            verdict = verify_pair(Picture.decode(jpeg), Picture.decode(crop.picture)).judgement.verdict
            if verdict is not Verdict.CANNOT_TELL:
                return verdict is Verdict.SAME
        return self._before is not None and self.looks_untouched(old)

    def looks_untouched(self, old: NumberedBox) -> bool:
        pair = self._page.pair
        if old.last_digest or self._has_same_bytes(old):
            return self._has_same_bytes(old)
        if self._before is None or pair.entry.size is None or self._before.is_of_crop:
            return True  # its pairing is all that there is to go by
        return agrees_in(old.box, pair.entry.size, self._before, self._now, pair.placement)

    def _has_same_bytes(self, old: NumberedBox) -> bool:
        return (old.last_digest or self._page.pair.entry.digest) == self._page.digest
