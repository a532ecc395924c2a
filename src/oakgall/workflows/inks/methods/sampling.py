"""Read captures, and keep only the ink pixels of their regions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from oakgall.errors import InputError
from oakgall.geometry import Box
from oakgall.inks.mask import find_writing
from oakgall.inks.stack import Stack
from oakgall.inks.texture.samples import InkSample, sample_ink
from oakgall.inks.texture.segments import find_segments
from oakgall.inks.texture.windows import LEAST_INK
from oakgall.records.books import Failure
from oakgall.records.captures import Capture, CapturePicture, Region
from oakgall.workflows.inks.reading.loading import for_each_capture, load_stack, place_region
from oakgall.workflows.inks.reading.pictures import picture_of
from oakgall.workflows.progress import Progress

CONTEXT = 640  # pixels each way for a second look: in a box of two large letters, the mask finds nothing


@dataclass(frozen=True, slots=True)
class Sampled:
    captures: tuple[CapturePicture, ...]  # those that could be read
    samples: tuple[InkSample, ...]  # in the order of the regions
    failures: tuple[Failure, ...]


def sample_captures(
    captures: Sequence[Capture], regions: Sequence[Region] | None, progress: Progress
) -> Sampled:
    """Sample these regions or, given None, the writing that is found in each capture."""
    parts = for_each_capture(partial(_sample, regions=regions), captures, progress)
    order = {region.name: place for place, region in enumerate(regions or ())}
    samples = (sample for part in parts for sample in part.samples)
    return Sampled(
        tuple(picture for part in parts for picture in part.captures),
        tuple(sorted(samples, key=lambda sample: order.get(sample.region.name, 0))),
        tuple(failure for part in parts for failure in part.failures),
    )


def _sample(capture: Capture, regions: Sequence[Region] | None) -> Sampled:
    try:
        stack = load_stack(capture)
    except InputError as error:
        return Sampled((), (), (Failure(capture.bands[0].source, str(error)),))
    if not stack.reflected:
        raise InputError(f"{capture.name} has only fluorescence. Add a visible or infrared image of it.")
    samples = tuple(_found(stack) if regions is None else _marked(stack, regions))
    clearest = max(stack.reflected, key=lambda one: sum(s.visibility[one.light].clarity for s in samples))
    return Sampled((picture_of(capture, stack, clearest),), samples, stack.failures)


def _marked(stack: Stack, regions: Sequence[Region]) -> Iterator[InkSample]:
    for region in (one for one in regions if one.capture == stack.name):
        placed = place_region(region, stack)
        # The box alone comes first, since darker neighbours would hide a faint stamp from the mask.
        sample = _masked_in(stack, placed, placed.box)
        if sample.ink.mean() < LEAST_INK:
            wider = placed.box.grown(*(max(0, CONTEXT - side) / 2 for side in sample.ink.shape[::-1]))
            again = _masked_in(stack, placed, wider.intersection(stack.box))
            sample = max(sample, again, key=lambda one: one.ink.sum())
        yield sample


def _masked_in(stack: Stack, region: Region, around: Box) -> InkSample:
    box, writing = region.box, find_writing(stack.crop(around))
    own = Box(box.x - around.x, box.y - around.y, box.width, box.height).slices
    return sample_ink(region, stack.crop(box), writing.ink[own], writing.support[own])


def _found(stack: Stack) -> Iterator[InkSample]:
    writing = find_writing(stack)
    for number, box in enumerate(find_segments(writing.ink), 1):
        region = Region(f"{stack.name}:{number}", stack.name, box)
        yield sample_ink(region, stack.crop(box), writing.ink[box.slices], writing.support[box.slices])
