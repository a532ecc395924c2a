"""Each cluster's share of inks (Fig. 6)."""

import math
from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure

from oakgall.records.texture import TextureSettings
from oakgall.reports.figures.sheet import new_figure
from oakgall.reports.figures.texture.keys import add_caption, add_key, colours, short
from oakgall.reports.wording import count_of

ACROSS = 4  # pies


def draw_clusters(members: Sequence[Mapping[str, int]], kind: str, settings: TextureSettings) -> Figure:
    """Draw a pie for each cluster, given how many of its windows each ink, region or page has."""
    key = dict(zip(members[0], colours(len(members[0])), strict=True))
    across = max(min(ACROSS, len(members)), math.isqrt(len(members)))
    down = math.ceil(len(members) / across)
    figure = new_figure(max(7, 2.5 + 2.4 * across), max(2.2 * down + 1, 0.22 * min(len(key), 20) + 1.2))
    for number, counts in enumerate(members, 1):
        panel, total = figure.add_subplot(down, across, number), sum(counts.values())
        title = f"Cluster {number}: {count_of(total, 'window')}"
        if not total:
            panel.set_title(title, fontsize="small")
            panel.set_axis_off()
            continue
        held = {name: count for name, count in counts.items() if count}
        edges = {"edgecolor": "white", "linewidth": 0.5 * (len(held) > 1)}
        panel.pie(list(held.values()), colors=[key[name] for name in held], startangle=90, wedgeprops=edges)
        largest = max(held, key=held.__getitem__)
        panel.set_title(f"{title}\n{held[largest] / total:.0%} {short(largest)}", fontsize="small", pad=0)
    add_key(figure, key, kind.capitalize())
    add_caption(figure, f"Each cluster's windows, by {kind}", str(settings))
    return figure
