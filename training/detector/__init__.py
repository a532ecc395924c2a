"""Trains the ornament detector: `python -m training.detector FOLDER`."""
