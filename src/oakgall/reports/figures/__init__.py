"""Figures that are fit to print, as PNG, SVG or PDF."""
