"""Lay one photograph of a flat page on another: guess roughly, match tiles, and fit what they agree on."""

from oakgall.imaging.registration.fitting import Fit, register
from oakgall.imaging.registration.tiles import is_blank
from oakgall.imaging.registration.warp import Warp

__all__ = ["Fit", "Warp", "is_blank", "register"]
