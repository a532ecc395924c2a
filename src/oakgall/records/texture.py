"""What the texture method worked with, and what it measured on the way to its similarities."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from oakgall.geometry import Box
from oakgall.records.captures import Light, Region

if TYPE_CHECKING:  # the command line names these records before it loads NumPy
    from oakgall.records.arrays import Array, Floats


@dataclass(frozen=True, slots=True)
class TextureSettings:
    """Similarities mean something only beside these."""

    band: Light
    window: int  # the side, in pixels
    levels: int  # of grey
    clusters: int  # K; 0 if there was no writing to measure
    clusters_fixed: bool = False  # by the user, and not by description length
    colour: bool = False  # whether the ink's visible colour was added to the features

    def __str__(self) -> str:
        band = f"{self.band} with colour" if self.colour else self.band
        return f"band {band}, window {self.window} px, {self.levels} grey levels, K = {self.clusters}"


@dataclass(frozen=True, slots=True)
class InkProfile:
    """How the writing of one region or capture divides among the clusters."""

    name: str
    windows: int  # how many were measured
    shares: tuple[float, ...]  # one for each cluster, summing to 1; empty if nothing could be measured
    cause: str = ""  # why nothing could be measured


@dataclass(frozen=True, slots=True, eq=False)
class Segment:
    """A region's windows. Each array has a row for each of them."""

    region: Region
    owner: str  # the region or capture that it counts for
    windows: tuple[Box, ...]  # in the capture's pixels
    features: Mapping[Light, "Floats"]  # before scaling
    posteriors: "Floats"  # a column for each cluster
    label: int  # the cluster with the most votes

    @property
    def window_labels(self) -> "Array":
        return self.posteriors.argmax(axis=1)

    @property
    def votes(self) -> "Floats":
        """Each cluster's sum of posteriors."""
        return self.posteriors.sum(axis=0)


@dataclass(frozen=True, slots=True)
class TextureEvidence:
    """What the paper's figures are drawn from."""

    settings: TextureSettings
    feature_names: tuple[str, ...]
    bands: tuple[Light, ...]  # in which features were measured, visible first. Only one was clustered
    segments: tuple[Segment, ...]  # those that have windows
