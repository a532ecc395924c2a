"""Which images show each page, and in what light: from a table, a folder, or file names."""

from oakgall.sources.captures.finding import find_captures
from oakgall.sources.captures.table import read_captures

__all__ = ["find_captures", "read_captures"]
