"""What keeps the data on this computer, and off its disk."""

import io
import re
import sys
import traceback
from typing import IO, Any

from flask import Flask, Request, Response, request
from werkzeug.exceptions import Forbidden, HTTPException, RequestEntityTooLarge

UPLOAD_MEGABYTES = 100
MOST_FILES = 1000
TOO_LARGE = (
    f"That is more than this page takes ({UPLOAD_MEGABYTES} MB or {MOST_FILES:,} files at a time). "
    'Use the command "grasscard report" for it.'
)

_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]+)?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src data:; connect-src 'self'; form-action 'none'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _InMemoryRequest(Request):
    def _get_file_stream(self, *args: Any, **kwargs: Any) -> IO[bytes]:
        """Werkzeug's own spools anything past 500 kB to a temporary file."""
        return io.BytesIO()


def guard(app: Flask) -> None:
    app.request_class = _InMemoryRequest
    app.config.update(
        # The last megabyte is for the choices and the parts' headers.
        MAX_CONTENT_LENGTH=(UPLOAD_MEGABYTES + 1) * 10**6,
        MAX_FORM_PARTS=MOST_FILES + 3,
    )
    app.before_request(_refuse_foreigners)
    app.after_request(_with_headers)
    app.register_error_handler(Exception, _refusal)


def _refuse_foreigners() -> None:
    """Another site may post to this port, or point a name of its own at it."""
    host = request.headers.get("Host", "")
    own = f"http://{host}"
    if not _OWN_HOST.fullmatch(host) or request.headers.get("Origin", own) != own:
        raise Forbidden("This page answers only to itself, at 127.0.0.1 or localhost.")


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _refusal(error: Exception) -> Response:
    if not isinstance(error, HTTPException):
        return Response(own_fault(error), 500, mimetype="text/plain")
    text = TOO_LARGE if isinstance(error, RequestEntityTooLarge) else error.description
    return Response(text, error.code, mimetype="text/plain")


def own_fault(error: BaseException) -> str:
    """Print where grasscard failed, but not the error's message, which may quote the data."""
    kind = type(error).__name__
    print(*traceback.format_tb(error.__traceback__), kind, sep="", file=sys.stderr)
    return (
        f"grasscard failed on this input ({kind}), through a fault of its own. The window in "
        "which it was started shows where, with none of your data."
    )
