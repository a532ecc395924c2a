"""PDF, a page at a time, through PDFium."""

from oakgall.sources.images.pdf.rendering import count_frames, decode

__all__ = ["count_frames", "decode"]
