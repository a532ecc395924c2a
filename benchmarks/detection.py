"""Measure the ornament detector on a folder of labelled pages (training/README.md has its form).

A find must overlap a label by half (intersection over union). Cast flowers count neither for nor against.
"""

import argparse
import sys
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))  # training/ is not installed

from oakgall.ornaments.detect import PAGE_SIZE, classify_crop, detect_ornaments, resized
from oakgall.ornaments.detect_network import Network, shipped_network
from oakgall.records.arrays import Grey
from oakgall.records.ornaments import Detection, Kind
from training.detector.labelled import (
    FOLDS,
    Label,
    LabelledCrop,
    LabelledPage,
    books_in_fold,
    labelled_crops,
    labelled_pages,
    read_grey,
)

MIN_OVERLAP = 0.5


@dataclass(slots=True)
class Outcome:
    hits: list[tuple[Label, Detection]] = field(default_factory=list)
    missed: list[Label] = field(default_factory=list)
    spurious: list[Detection] = field(default_factory=list)


def outcome_of(labels: tuple[Label, ...], detections: list[Detection]) -> Outcome:
    outcome = Outcome()
    left = [each for each in detections if each.kind != Kind.FLEURON]
    for label in sorted(labels, key=lambda label: label.kind == Kind.FLEURON):
        if label.kind == Kind.FLEURON:
            left = [each for each in left if each.box.intersection(label.box).area < each.box.area / 2]
            continue
        best = max(left, key=lambda each: each.box.overlap(label.box), default=None)
        if best and best.box.overlap(label.box) >= MIN_OVERLAP:
            left.remove(best)
            outcome.hits.append((label, best))
        else:
            outcome.missed.append(label)
    outcome.spurious = left
    return outcome


def as_scanned(picture: Grey, labels: tuple[Label, ...], condition: str) -> tuple[Grey, tuple[Label, ...]]:
    """Return a page and its labels as another kind of scan would have them."""
    width = picture.shape[1]
    if condition == "microfilm":
        picture = cv2.threshold(picture, 0, 255, cv2.THRESH_OTSU)[1]
    elif condition == "shadow":  # a quarter of the light at the left edge, all of it from the middle
        picture = (picture * np.interp(np.arange(width), [0, width / 2], [0.25, 1])).astype(np.uint8)
    elif condition == "opening":  # the page facing itself
        picture = np.hstack([picture, picture])
        labels += tuple(replace(each, box=replace(each.box, x=each.box.x + width)) for each in labels)
    return picture, labels


def draw_overlay(file: Path, page: Grey, labels: tuple[Label, ...], detections: list[Detection]) -> None:
    """Save the page with its labels in green and what was found in red."""
    small = resized(page, 700)
    scale = len(small) / len(page)
    overlay = cv2.cvtColor(small, cv2.COLOR_GRAY2BGR)
    for items, colour, drop in ((labels, (0, 150, 0), 14), (detections, (0, 0, 230), -4)):
        for item in items:
            box = item.box.scaled(scale, scale)
            cv2.rectangle(overlay, (box.x, box.y), (box.right, box.bottom), colour, 2)
            cv2.putText(overlay, item.kind, (box.x, box.y + drop), cv2.FONT_HERSHEY_SIMPLEX, 0.6, colour, 2)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(cv2.imencode(".jpg", overlay)[1].tobytes())


def print_share(name: str, part: int, whole: int) -> None:
    print(f"{name:28}{part / whole:.3f}  ({part} of {whole})" if whole else f"{name:28}none")


def measure_pages(pages: list[LabelledPage], network: Network, condition: str, overlays: Path | None) -> None:
    outcomes, decoding, detecting = [], 0.0, 0.0
    for page in pages:
        start = time.process_time()
        picture, labels = as_scanned(read_grey(page.file), page.labels, condition)
        decoded = time.process_time()
        detections = detect_ornaments(picture, network)
        decoding, detecting = decoding + decoded - start, detecting + time.process_time() - decoded
        outcome = outcome_of(labels, detections)
        outcomes.append(outcome)
        misnamed = any(label.kind != found.kind for label, found in outcome.hits)
        if overlays and (outcome.missed or outcome.spurious or misnamed):
            draw_overlay(overlays / f"{page.book}-{page.file.stem}.jpg", picture, labels, detections)
    hits = [hit for outcome in outcomes for hit in outcome.hits]
    found = Counter(label.kind for label, _ in hits)
    wanted = found + Counter(label.kind for outcome in outcomes for label in outcome.missed)
    print(f"{len(pages)} pages of {len({page.book for page in pages})} books, read at size {PAGE_SIZE}")
    print_share("recall", len(hits), wanted.total())
    print_share("recall of initials", found[Kind.INITIAL], wanted[Kind.INITIAL])
    print_share("precision", len(hits), len(hits) + sum(len(outcome.spurious) for outcome in outcomes))
    print_share("kind right", sum(label.kind == each.kind for label, each in hits), len(hits))
    print(f"{'median overlap':28}{np.median([label.box.overlap(each.box) for label, each in hits]):.3f}")
    print(f"{'CPU ms a page':28}{1000 * detecting / len(pages):.1f}  ({detecting / decoding:.1f} x decoding)")


def measure_crops(crops: list[LabelledCrop], network: Network) -> None:
    pictures = [read_grey(crop.file) for crop in crops]
    start = time.process_time()
    named = [(crop.kind, classify_crop(each, network)) for crop, each in zip(crops, pictures, strict=True)]
    seconds = time.process_time() - start
    blocks = [said for kind, said in named if kind != Kind.FLEURON]
    fleurons = [said for kind, said in named if kind == Kind.FLEURON]
    print_share("crops: kind right", sum(kind == said for kind, said in named), len(named))
    print_share("blocks called fleurons", blocks.count(Kind.FLEURON), len(blocks))
    print_share("fleurons called fleurons", fleurons.count(Kind.FLEURON), len(fleurons))
    print(f"{'CPU ms a crop':28}{1000 * seconds / len(crops):.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", type=Path, help="an ONNX file to measure in place of the shipped one")
    parser.add_argument("--fold", type=int, choices=range(FOLDS), help="only this fifth of the books")
    parser.add_argument("--overlays", type=Path, help="a folder for a picture of each page with a mistake")
    parser.add_argument("--condition", choices=["plain", "microfilm", "shadow", "opening"], default="plain")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    network = Network(options.model.read_bytes()) if options.model else shipped_network()
    pages, crops = labelled_pages(options.folder), labelled_crops(options.folder)
    if options.fold is not None:
        books = books_in_fold(pages, options.fold)
        pages = [page for page in pages if page.book in books]
        crops = [crop for crop in crops if crop.book in books]
    measure_pages(pages, network, options.condition, options.overlays)
    if crops and options.condition == "plain":
        measure_crops(crops, network)


if __name__ == "__main__":
    main()
