"""A square table of shaded cells, with its names and figures where there is room for them."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from grasscard.core.arrays import Floats
from grasscard.views.plots.lettering import INK, SIZE, SMALL, width
from grasscard.views.plots.style import BLUES, RULE, name_ticks, write

SMALLEST = 5.5  # points of type
_ROOMY = 12  # points across a cell, from which cells are ruled
_DARK = 0.68  # of the colour scale, from which a figure is written in white


def cells(ax: Axes, values: Floats, norm: Normalize, cell: float) -> None:
    """`cell` is the width of one, in points."""
    k = len(values)
    edges = np.arange(k + 1) - 0.5
    ax.pcolormesh(
        edges,
        edges,
        values,
        cmap=BLUES,
        norm=norm,
        edgecolors="white" if cell > _ROOMY else "none",
        linewidth=0.5,
        rasterized=k > 20,
        gid="cells",
    )
    ax.set(xlim=(-0.5, k - 0.5), ylim=(k - 0.5, -0.5))
    ax.spines[:].set(visible=cell <= _ROOMY, color=RULE)


def name_cells(ax: Axes, names: Sequence[str], cell: float, size: float = SIZE) -> None:
    name_ticks(ax.yaxis, range(len(names)), names, size)
    upright = max(width(name, size) for name in names) < cell - 2
    turned = {"rotation": 90, "ha": "right", "va": "center", "rotation_mode": "anchor"}
    name_ticks(ax.xaxis, range(len(names)), names, size, **({} if upright else turned))


def write_cells(ax: Axes, texts: Sequence[Sequence[str]], depth: Floats, cell: float) -> None:
    """`depth` is each cell's place on the colour scale, from 0 to 1."""
    longest = max((text for row in texts for text in row), key=len)
    size = min(SMALL, SMALL * 0.9 * cell / max(width(longest, SMALL), 1))
    if size < SMALLEST:
        return
    for y, row in enumerate(texts):
        for x, text in enumerate(row):
            if text:
                ink = "white" if depth[y, x] > _DARK else INK
                write(ax, text, (x, y), size, ha="center", color=ink)
