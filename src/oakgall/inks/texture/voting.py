"""From the windows' posteriors to a similarity: Equations 3 to 5 of Licata et al."""

from collections.abc import Sequence

import numpy as np

from oakgall.records.arrays import Floats


def segment_label(posteriors: Floats) -> int:
    """Return the cluster with the largest sum of posteriors over a segment's windows (Eq. 3)."""
    return int(posteriors.sum(axis=0).argmax())


def label_shares(labels: Sequence[int], clusters: int) -> tuple[float, ...]:
    """Return the share of a page's segments that has each label (Eq. 4)."""
    return tuple((np.bincount(labels, minlength=clusters) / len(labels)).tolist())


def similarity(p: Sequence[float], q: Sequence[float]) -> float:
    """Return `1 - sum(|p - q|) / 2`: Eq. 5, halved so that pages with no label in common score 0."""
    # The same sum, in the form that rounding cannot push below zero.
    return round(sum(map(min, p, q)), 12)
