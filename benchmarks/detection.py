"""Measure the ornament detector on a folder of labelled pages (training/README.md has its form),
or on synthetic pages that each hold one difficulty.

A find must overlap a label by half (intersection over union). Cast flowers count neither for nor against.
"""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))  # training/ is not installed

from functools import partial

from oakgall.vision.arrays import Grey
from oakgall.vision.detection import Detection, Kind
from oakgall.vision.detection.detector import find_ornaments, kind_of_crop, resized_for_network
from oakgall.vision.detection.network import Network, shipped_network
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
from training.detector.pasting import pasted_pages
from training.detector.trials import TRIALS, trial_pages

MIN_OVERLAP = 0.5


@dataclass(frozen=True, slots=True)
class Scan:
    name: str
    picture: Grey
    labels: tuple[Label, ...]


@dataclass(slots=True)
class Outcome:
    hits: list[tuple[Label, Detection]] = field(default_factory=list)
    missed: list[Label] = field(default_factory=list)
    spurious: list[Detection] = field(default_factory=list)
    seconds: float = 0


def outcome_of(labels: tuple[Label, ...], detections: list[Detection]) -> Outcome:
    outcome = Outcome()
    left = [detection for detection in detections if detection.kind != Kind.FLEURON]
    for label in sorted(labels, key=lambda label: label.kind == Kind.FLEURON):
        if label.kind == Kind.FLEURON:
            left = [
                detection
                for detection in left
                if detection.box.intersection(label.box).area < detection.box.area / 2
            ]
            continue
        best = max(left, key=lambda detection: detection.box.overlap(label.box), default=None)
        if best and best.box.overlap(label.box) >= MIN_OVERLAP:
            left.remove(best)
            outcome.hits.append((label, best))
        else:
            outcome.missed.append(label)
    outcome.spurious = left
    return outcome


def as_scanned(page: LabelledPage, condition: str) -> Scan:
    """Return a page and its labels as another kind of scan would have them."""
    picture, labels = read_grey(page.file), page.labels
    width = picture.shape[1]
    if condition == "microfilm":
        picture = cv2.threshold(picture, 0, 255, cv2.THRESH_OTSU)[1]
    elif condition == "shadow":  # a quarter of the light at the left edge, all of it from the middle
        picture = (picture * np.interp(np.arange(width), [0, width / 2], [0.25, 1])).astype(np.uint8)
    elif condition == "opening":  # the page facing itself
        picture = np.hstack([picture, picture])
        labels += tuple(replace(label, box=replace(label.box, x=label.box.x + width)) for label in labels)
    return Scan(f"{page.book}-{page.file.stem}", picture, labels)


def draw_overlay(file: Path, page: Grey, labels: tuple[Label, ...], detections: list[Detection]) -> None:
    """Save the page with its labels in green and what was found in red."""
    small = resized_for_network(page, 700)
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


def outcomes_on(scans: Iterable[Scan], network: Network, overlays: Path | None) -> list[Outcome]:
    outcomes = []
    for scan in scans:
        start = time.process_time()
        detections = find_ornaments(scan.picture, network)
        outcome = replace(outcome_of(scan.labels, detections), seconds=time.process_time() - start)
        outcomes.append(outcome)
        misnamed = any(label.kind != found.kind for label, found in outcome.hits)
        if overlays and (outcome.missed or outcome.spurious or misnamed):
            draw_overlay(overlays / f"{scan.name}.jpg", scan.picture, scan.labels, detections)
    return outcomes


def measure_pages(parts: Iterable[tuple[Iterable[Scan], Network]], overlays: Path | None) -> None:
    start = time.process_time()
    outcomes = [outcome for scans, network in parts for outcome in outcomes_on(scans, network, overlays)]
    detecting = sum(outcome.seconds for outcome in outcomes)
    ratio = detecting / (time.process_time() - start - detecting)
    hits = [hit for outcome in outcomes for hit in outcome.hits]
    found = Counter(label.kind for label, _ in hits)
    wanted = found + Counter(label.kind for outcome in outcomes for label in outcome.missed)
    print(f"{'pages':28}{len(outcomes)}")
    print_share("recall", len(hits), wanted.total())
    print_share("recall of initials", found[Kind.INITIAL], wanted[Kind.INITIAL])
    print_share("precision", len(hits), len(hits) + sum(len(outcome.spurious) for outcome in outcomes))
    print_share("kind right", sum(label.kind == detection.kind for label, detection in hits), len(hits))
    print(f"{'median overlap':28}{np.median([label.box.overlap(seen.box) for label, seen in hits]):.3f}")
    print(f"{'CPU ms a page':28}{1000 * detecting / len(outcomes):.1f}  ({ratio:.1f} x preparing it)")


def measure_trials(count: int, seed: int, network: Network, overlays: Path | None) -> None:
    print(f"{'synthetic trial':24}pages right  blocks found  false boxes")
    for name in TRIALS:
        scans = (Scan(f"{name} {n}", *page) for n, page in enumerate(trial_pages(name, count, seed)))
        outcomes = outcomes_on(scans, network, overlays)
        right = sum(not (outcome.missed or outcome.spurious) for outcome in outcomes)
        hits, missed = (
            sum(len(outcome.hits) for outcome in outcomes),
            sum(len(outcome.missed) for outcome in outcomes),
        )
        false = sum(len(outcome.spurious) for outcome in outcomes)
        print(f"{name:24}{f'{right}/{count}':13}{f'{hits}/{hits + missed}':14}{false}")


def measure_crops(crops: list[LabelledCrop], network: Network) -> None:
    pictures = [read_grey(crop.file) for crop in crops]
    start = time.process_time()
    named = [
        (crop.kind, kind_of_crop(picture, network)) for crop, picture in zip(crops, pictures, strict=True)
    ]
    seconds = time.process_time() - start
    blocks = [said for kind, said in named if kind != Kind.FLEURON]
    fleurons = [said for kind, said in named if kind == Kind.FLEURON]
    print_share("crops: kind right", sum(kind == said for kind, said in named), len(named))
    print_share("blocks called fleurons", blocks.count(Kind.FLEURON), len(blocks))
    print_share("fleurons called fleurons", fleurons.count(Kind.FLEURON), len(fleurons))
    print(f"{'CPU ms a crop':28}{1000 * seconds / len(crops):.1f}")


def cross_validated(pages: list[LabelledPage], run: Path) -> Iterator[tuple[list[LabelledPage], Network]]:
    for fold in range(FOLDS):
        books, model = books_in_fold(pages, fold), run / f"fold-{fold}.onnx"
        yield [page for page in pages if page.book in books], Network(model.read_bytes())


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("folder", type=Path, nargs="?")
    what.add_argument("--trials", type=int, metavar="N", help="N synthetic pages of each difficulty")
    parser.add_argument("--seed", type=int, default=900, help="for --trials and --paste")
    parser.add_argument("--model", type=Path, help="an ONNX file to measure in place of the shipped one")
    parser.add_argument(
        "--folds", type=Path, metavar="RUN", help="each fifth, by RUN's model that left it out"
    )
    parser.add_argument("--overlays", type=Path, help="a folder for a picture of each page with a mistake")
    parser.add_argument("--condition", choices=["plain", "microfilm", "shadow", "opening"], default="plain")
    parser.add_argument("--paste", type=Path, help="print this other folder's crops on the pages, in pairs")
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    cv2.setNumThreads(1)
    network = Network(options.model.read_bytes()) if options.model else shipped_network()
    if options.folder is None:
        measure_trials(options.trials, options.seed, network, options.overlays)
        return
    pages, crops = labelled_pages(options.folder), labelled_crops(options.folder)
    if options.paste:
        pasted = pasted_pages(pages, labelled_crops(options.paste), options.seed)
        measure_pages([((Scan(str(n), *page) for n, page in enumerate(pasted)), network)], options.overlays)
        return
    parts = cross_validated(pages, options.folds) if options.folds else [(pages, network)]
    scanned = [(map(partial(as_scanned, condition=options.condition), own), by) for own, by in parts]
    measure_pages(scanned, options.overlays)
    if crops and options.condition == "plain" and not options.folds:
        measure_crops(crops, network)


if __name__ == "__main__":
    main()
