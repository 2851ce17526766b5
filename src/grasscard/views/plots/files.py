"""A figure as a file fit for a journal. The same figure always gives the same bytes."""

import hashlib
import io
import threading
from typing import Any

from matplotlib import rc_context
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure

from grasscard.core.errors import choice

DPI = 300
_SETTINGS = threading.Lock()


def figure_bytes(figure: Figure, form: str) -> bytes:
    """A 300 dpi PNG, an SVG whose text stays text, or a PDF with its fonts embedded."""
    form, out = choice("format", form, ("png", "svg", "pdf")), io.BytesIO()
    if form == "svg":
        return _svg(figure).encode()
    if form == "png":
        figure.savefig(out, format=form, dpi=DPI)
    else:  # many journals refuse the default Type 3 fonts, and only a global setting changes them
        with _SETTINGS, rc_context({"pdf.fonttype": 42}):
            figure.savefig(out, format=form, dpi=DPI, metadata={"CreationDate": None})
    return out.getvalue()


class _SvgWithText(RendererSVG):
    """What the settings svg.fonttype and svg.hashsalt do, for one file and not for all threads."""

    def _draw_text_as_path(self, *args: Any, **kwargs: Any) -> None:
        self._draw_text_as_text(*args, **kwargs)  # type: ignore[no-untyped-call]

    def _make_id(self, kind: str, content: object) -> str:
        return kind + hashlib.sha256(str(content).encode()).hexdigest()[:10]


def _svg(figure: Figure) -> str:
    text, dpi, (width, height) = io.StringIO(), figure.dpi, figure.get_size_inches()
    figure.set_dpi(72)
    try:
        undated = {"Date": None}
        vector = _SvgWithText(72 * width, 72 * height, text, image_dpi=DPI, metadata=undated)  # type: ignore[no-untyped-call]
        renderer: Any = MixedModeRenderer(figure, width, height, DPI, vector)  # type: ignore[no-untyped-call]
        figure.draw(renderer)
        renderer.finalize()
    finally:
        figure.set_dpi(dpi)
    return text.getvalue()
