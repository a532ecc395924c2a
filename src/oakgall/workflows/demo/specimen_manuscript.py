"""Save a synthetic manuscript as a user would bring a real one: images and two tables."""

import csv
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from typing import NamedTuple

import tifffile
from numpy.random import Generator

from oakgall.specimens.manuscripts.inks import VERMILION
from oakgall.specimens.manuscripts.leaf import colour_scan, photograph
from oakgall.specimens.manuscripts.manuscript import make_manuscript

INFRARED = (850, 940)  # nm


class SpecimenTables(NamedTuple):
    bands: Path
    regions: Path


def write_specimen_manuscript(folder: Path, rng: Generator) -> SpecimenTables:
    """Write 16-bit colour and infrared images of each leaf. The regions' `ink` column has the answers."""
    folder.mkdir(parents=True, exist_ok=True)
    bands: list[Sequence[object]] = [("capture", "file", "wavelength_nm")]
    regions: list[Sequence[object]] = [("name", "capture", "x", "y", "width", "height", "ink")]
    for name, leaf in make_manuscript(rng).items():
        tifffile.imwrite(folder / f"{name}_colour.tif", colour_scan(leaf, rng), photometric="rgb")
        bands.append((name, f"{name}_colour.tif", ""))
        for wavelength in INFRARED:
            tifffile.imwrite(folder / f"{name}_{wavelength}nm.tif", photograph(leaf, wavelength, rng))
            bands.append((name, f"{name}_{wavelength}nm.tif", wavelength))
        # Anyone can see that a rubric differs, and it would hold the texture method to the visible band.
        dark = [passage for passage in leaf.passages if passage.ink is not VERMILION]
        regions += [(f"{name} {one.name}", name, *astuple(one.box), one.ink.name) for one in dark]
    tables = SpecimenTables(folder / "bands.csv", folder / "regions.csv")
    for path, rows in zip(tables, (bands, regions), strict=True):
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    return tables
