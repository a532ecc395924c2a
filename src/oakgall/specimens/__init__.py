"""Synthetic books and manuscripts with known answers."""
