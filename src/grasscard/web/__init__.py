"""The local page. It keeps no state: every request brings its files, and they die with it."""

from grasscard.web.app import create_app
from grasscard.web.server import local_server

__all__ = ["create_app", "local_server"]
