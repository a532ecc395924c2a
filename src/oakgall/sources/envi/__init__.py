"""ENVI cubes: a text header beside a file of bare samples."""

from oakgall.sources.envi.header import Cube, header_of, read_cube
from oakgall.sources.envi.samples import Layers, read_layers

__all__ = ["Cube", "Layers", "header_of", "read_cube", "read_layers"]
