"""A file on its way to the browser."""

import base64
from typing import TYPE_CHECKING, cast

from grasscard.views.saving import figure_bytes
from grasscard.web.jobs import Event

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from grasscard.views.plots.page import Plot


def figure_file(figure: "Figure", form: str, journal: bool) -> bytes:
    """A `journal` sets the title and the note itself, as the figure's legend."""
    return figure_bytes(cast("Plot", figure).bare() if journal else figure, form)


def file_event(stem: str, form: str, data: bytes, journal: bool) -> Event:
    name = f"{stem}-journal.{form}" if journal else f"{stem}.{form}"
    return {"file": name, "data": base64.b64encode(data).decode()}
