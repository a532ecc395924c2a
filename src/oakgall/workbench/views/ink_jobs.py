"""Bring captures and ask about them. Both are slow, so both are jobs."""

import threading
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from oakgall.errors import UsageError
from oakgall.records.captures import CaptureOptions
from oakgall.records.inks import InkMethod
from oakgall.workbench.jobs import Job, Work
from oakgall.workbench.rendering import Bench, BenchGiven
from oakgall.workbench.wording import reworded
from oakgall.workflows.inks.for_workbench import kept
from oakgall.workflows.inks.for_workbench.questions import Question, ask
from oakgall.workflows.inks.for_workbench.zooming import release_stack
from oakgall.workflows.inks.reading.finding import Named
from oakgall.workflows.progress import Progress

api = APIRouter(prefix="/inks", tags=["Inks"])

LONGEST_NAME = 200
_one_at_a_time = threading.Lock()  # each job holds whole stacks


class Form(StrEnum):
    SCANS = "scans"  # images, cubes, or a folder of them: each is a leaf
    PAIR = "pair"  # the visible photograph, then the infrared
    BANDS = "bands"  # a folder of one leaf's bands
    TABLE = "table"


class Reading(BaseModel):
    linear: bool = False
    aligned: bool = False


class Bringing(Reading):
    form: Form
    paths: list[Path] = Field(min_length=1, max_length=1000)
    name: str = Field("", max_length=LONGEST_NAME)
    leave_out: list[str] = []
    white: str = ""
    dark: str = ""


class Asking(BaseModel):
    question: Question
    captures: list[int] = Field(min_length=1, max_length=1000)
    method: InkMethod = InkMethod.AUTO


@api.post("/captures")
def bring_captures(given: Bringing, bench: BenchGiven) -> Job:
    """Read and align captures, and keep them. The job's result has their `numbers`, and any `failures`."""
    options = CaptureOptions(**given.model_dump(exclude={"form", "paths", "name"}))
    names: list[Named] = []
    match given.form, given.paths:
        case Form.SCANS, paths:
            names += [leaf for path in paths for leaf in kept.leaves_in(path)]
        case Form.BANDS, paths:
            names += paths
        case Form.PAIR, [visible, infrared]:
            options = replace(options, visible=visible, infrared=infrared)
        case Form.TABLE, [table]:
            options = replace(options, bands=table)
        case _:
            raise UsageError("A pair is two paths, the visible first. A table is one.")
    return _bring(bench, names, options, given.name.strip())


@api.post("/pages/{number}")
def bring_page(number: int, bench: BenchGiven) -> Job:
    """Keep a page of the collection as a capture."""
    return _bring(bench, [kept.capture_of_page(number, collection=bench.folder)])


@api.post("/captures/{number}/reading")
def read_again(number: int, given: Reading, bench: BenchGiven) -> Job:
    """Say how a capture's images were taken, and read them again. Its regions stay."""
    capture = kept.kept_capture(number, collection=bench.folder).capture
    return _bring(bench, [kept.taken_as(capture, aligned=given.aligned, linear=given.linear)])


@api.post("/results")
def ask_question(given: Asking, bench: BenchGiven) -> Job:
    """Survey captures, look at them in infrared, or compare inks. The job's result has the answer's `key`."""

    def work(progress: Progress) -> dict[str, Any]:
        folder, method = bench.folder, given.method
        return {
            "key": ask(given.question, given.captures, method=method, collection=folder, progress=progress)
        }

    return _start(bench, "Examining inks", work)


def _bring(bench: Bench, names: list[Named], options: CaptureOptions | None = None, name: str = "") -> Job:
    def work(progress: Progress) -> dict[str, Any]:
        brought = kept.bring_captures(names, options, name=name, collection=bench.folder, progress=progress)
        return {
            "numbers": brought.numbers,
            "failures": [reworded(one.cause) for one in brought.failures],
        }

    return _start(bench, "Bringing captures", work)


def _start(bench: Bench, title: str, work: Work) -> Job:
    def in_turn(progress: Progress) -> dict[str, Any]:
        while not _one_at_a_time.acquire(timeout=0.2):
            progress("Waiting for other work on inks", 0, 0)
        try:
            release_stack()
            return dict(work(progress))
        finally:
            _one_at_a_time.release()

    return bench.jobs.start("inks", title, in_turn)
