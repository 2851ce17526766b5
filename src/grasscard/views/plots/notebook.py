"""Showing a figure once: in a notebook, or in a window."""

import sys
from typing import Any

from matplotlib import get_backend
from matplotlib.figure import Figure


def show(figure: Figure) -> None:
    """Show a figure that pyplot does not know."""
    shell: Any = sys.modules.get("IPython") and sys.modules["IPython"].get_ipython()
    if hasattr(shell, "kernel"):
        sys.modules["IPython.display"].display(figure)
        return
    from matplotlib import pyplot

    window = pyplot.figure(figsize=tuple(figure.get_size_inches()), dpi=figure.dpi).canvas
    window.figure = figure
    figure.set_canvas(window)
    pyplot.show()


def show_only_once(figure: Figure) -> None:
    """A notebook shows a cell's value, and then each open figure. So showing it closes it."""
    if figure.canvas.manager is None or "inline" not in get_backend():
        return
    from matplotlib import pyplot

    def close_and_show() -> None:
        del vars(figure)["_ipython_display_"]
        pyplot.close(figure)
        sys.modules["IPython.display"].display(figure)

    vars(figure)["_ipython_display_"] = close_and_show
