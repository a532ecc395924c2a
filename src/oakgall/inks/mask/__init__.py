"""Find the writing: outline the object, choose the bands, flatten them, and cut out the strokes."""

from oakgall.inks.mask.writing import Writing, find_writing, stroke_width

__all__ = ["Writing", "find_writing", "stroke_width"]
