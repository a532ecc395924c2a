"""Tell whether two pictures come from one block."""

from pathlib import Path

from oakgall.collection.database import connect
from oakgall.collection.pictures import Jpegs
from oakgall.errors import UsageError
from oakgall.ornaments.matching.picture import Picture
from oakgall.ornaments.matching.verify import verify_pair
from oakgall.records.ornaments import Judgement
from oakgall.workflows.paths import DEFAULT_COLLECTION, Location
from oakgall.workflows.sight import sight_region


def compare(a: Location | int, b: Location | int, *, collection: Location = DEFAULT_COLLECTION) -> Judgement:
    """Return the verdict on two pictures. Each is an image file, or the number of an impression."""
    return verify_pair(read_picture(a, Path(collection)), read_picture(b, Path(collection))).judgement


def read_picture(which: Location | int, folder: Path) -> Picture:
    if not isinstance(which, int):
        return Picture.decode(sight_region(Path(which))[1])
    with connect(folder) as connection:
        if jpeg := Jpegs(connection).get(which):
            return Picture.decode(jpeg)
    raise UsageError(f"{folder} has no impression {which}, or it has been withdrawn.")
