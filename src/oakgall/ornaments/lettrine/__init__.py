"""The signatures of Uttama, Hammoud, Garrido, Franco and Ogier (GREC 2005).

layers -> axes -> tree (`mst`) or histogram (`pgh`) -> signature. docs/lettrines.md has the measurements.
"""
