"""The ink's visible colour as further features, which Licata et al. leave to future work."""

from collections.abc import Sequence

import numpy as np

from oakgall.errors import UsageError
from oakgall.inks.texture.features import FEATURE_NAMES
from oakgall.inks.texture.samples import InkSample
from oakgall.records.arrays import Floats

LEAST_DENSITY = 1e-6  # in a plane where the ink is no darker than its support


def shared_colours(samples: Sequence[InkSample]) -> list[str]:
    """Return the visible planes that every sample has: red, green and blue, or narrow bands."""
    shared = [name for name in samples[0].colours if all(name in sample.colours for sample in samples)]
    if len(shared) < 2:
        raise UsageError(
            "Colour features need a colour scan of every capture, or two visible bands that all of them "
            "have. Leave out --colour, or the captures that have none."
        )
    return shared


def colour_features(planes: Sequence[Floats]) -> Floats:
    """Return each plane's share of the ink's optical density, given a window with the support at 1.

    Thicker ink is denser in every plane alike, so the shares follow its hue and not its amount. Pixels
    that are NaN in any plane are left out; with none left, the shares are equal, as for a grey ink.
    """
    greys = np.reshape(planes, (len(planes), -1))
    densities = -np.log(greys[:, np.isfinite(greys).all(axis=0)]).sum(axis=1)
    densities = np.maximum(densities, LEAST_DENSITY)
    shares: Floats = densities / densities.sum()
    return shares


def weigh_colour(features: Floats) -> Floats:
    """Repeat any colour columns until they count about as much as the texture's.

    Three among 44 are outvoted: a red and a blue ink of one luminance then fall in the same clusters.
    """
    texture, colour = np.hsplit(features, [len(FEATURE_NAMES)])
    repeats = round(len(FEATURE_NAMES) / max(colour.shape[1], 1))
    return np.hstack([texture, np.tile(colour, max(1, repeats))])
