"""Find the writing: outline the object, choose the bands, flatten them, and cut out the strokes."""

from oakgall.inks.mask.single_band import Visibility, blank_support, ink_mask, stroke_width, visibility
from oakgall.inks.mask.writing import Writing, find_writing

__all__ = ["Visibility", "Writing", "blank_support", "find_writing", "ink_mask", "stroke_width", "visibility"]
