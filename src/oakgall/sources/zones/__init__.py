"""Ornaments that someone has already marked, in ALTO or PAGE files beside the images."""
