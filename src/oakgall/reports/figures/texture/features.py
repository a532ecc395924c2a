"""The windows in feature space, visible against infrared (Fig. 3)."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from oakgall.records.texture import TextureEvidence, TextureSettings
from oakgall.reports.figures.sheet import new_figure
from oakgall.reports.figures.texture.keys import add_caption, add_key, colours

# The paper's four, each against the mean. It names no angle or band sum.
PLOTTED = {
    "variance": "Variance",
    "entropy": "Entropy (bits)",
    "eigenvalue_1_0": "Larger eigenvalue at 0°",
    "band_2_0": "Band sum 2 at 0°",
}


def draw_features(
    evidence: TextureEvidence, groups: Mapping[str, str], kind: str, settings: TextureSettings
) -> Figure:
    """Draw a column for each band, with each window in the colour of its region's or page's group."""
    names = list(dict.fromkeys(groups.values()))
    key = dict(zip(names, colours(len(names)), strict=True))
    figure = new_figure(3 + 3.3 * len(evidence.bands), 10)
    panels = figure.subplots(len(PLOTTED), len(evidence.bands), squeeze=False, sharex="col")
    tints = np.array([key[groups[one.owner]] for one in evidence.segments for _ in one.windows])
    order = np.random.default_rng(0).permutation(len(tints))  # or the last ink would cover the others
    size = float(np.clip(3000 / len(tints), 3, 16))
    for column, band in zip(panels.T, evidence.bands, strict=True):
        features = np.concatenate([one.features[band] for one in evidence.segments])[order]
        values = dict(zip(evidence.feature_names, features.T, strict=True))
        for panel, (name, label) in zip(column, PLOTTED.items(), strict=True):
            panel.scatter(values["mean"], values[name], size, tints[order], linewidths=0, rasterized=True)
            panel.set(ylabel=label)
        column[0].set_title(f"{'Infrared' if band.infrared else 'Visible'}: {band}", fontsize="medium")
        column[-1].set(xlabel="Mean grey (0: this band's darkest ink)")
    add_key(figure, key, kind.capitalize())
    add_caption(figure, "The windows' features", str(settings))
    return figure
