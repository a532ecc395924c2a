"""Synthetic handwritten leaves whose inks are known, imaged at any wavelength.

The hand, the pen, the dips, the stains and the light are all drawn apart from the ink.
"""
