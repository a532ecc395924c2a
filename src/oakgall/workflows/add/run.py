"""Start the workers for `add`, and then take its steps. Importing this file loads no numerical library."""

from collections.abc import Iterable
from contextlib import ExitStack
from os import PathLike
from pathlib import Path

from oakgall.workflows.add.request import Added as Added
from oakgall.workflows.add.request import Request
from oakgall.workflows.paths import DEFAULT_COLLECTION, Location
from oakgall.workflows.progress import Progress, silent
from oakgall.workflows.workers import start_workers


def add(
    sources: Location | Iterable[Location],
    *,
    collection: Location = DEFAULT_COLLECTION,
    crops: bool = False,
    zones: bool = False,
    metadata: Location | None = None,
    pace: float | None = None,
    first: int | None = None,
    refresh: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Added:
    """Read books, find their ornaments and group them into blocks. The collection is made if need be.

    A folder of images is a book, and a folder of such folders is several. With `crops`, each image is
    one ornament. With `zones`, ALTO or PAGE files beside the images say where the ornaments are.
    `metadata` is a table of catalogue data. A file that cannot be read is returned among the failures,
    and the rest is done.

    A IIIF manifest is a book too, and a IIIF collection is several: give its address as a string, or its
    file. `pace` is the number of requests a minute to each server, `first` is how many manifests to take
    from a collection, and `refresh` fetches manifests again that are in the cache.

    `jobs` is the number of cores to use, by default all. `scheduler` is the address of a Dask cluster,
    which then reads the pages and verifies the matches.
    """
    named = (sources,) if isinstance(sources, str | PathLike) else tuple(sources)
    request = Request(named, Path(collection), crops, zones, metadata, pace, first, refresh)
    with ExitStack() as running:
        workers = running.enter_context(start_workers(jobs))
        if named:
            workers.prepare("oakgall.workflows.add.enter")
        if scheduler is not None:
            from oakgall.workflows.workers.cluster import join_cluster

            workers = running.enter_context(join_cluster(scheduler, workers, progress))
        from oakgall.workflows.add.steps import take_steps  # only now, so that a worker imports meanwhile

        return take_steps(request, workers, progress)
