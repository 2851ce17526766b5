"""`grasscard serve`: the local page."""

import argparse
import sys
import threading

from grasscard.cli.common import Parser, command, say

PORT = 8765
_EXAMPLES = """
    grasscard serve
    grasscard serve --port 9000 --no-browser
"""


def add_parser(commands: "argparse._SubParsersAction[Parser]") -> argparse.ArgumentParser:
    summary = "Open a page on this computer, for files and pasted cells."
    parser = command(commands, "serve", summary, _EXAMPLES)
    parser.set_defaults(run=run)
    add = parser.add_argument
    add("--port", type=int, default=PORT, metavar="P", help=f"default: {PORT}; 0 is any free port")
    add("--no-browser", action="store_true", help="only print the address")
    return parser


def run(args: argparse.Namespace) -> int:
    import webbrowser

    from grasscard.web import local_server

    server = local_server(args.port)
    address = f"http://{server.host}:{server.port}/"
    say(f"grasscard is at {address}\nOnly this computer can reach it. Press Ctrl+C to stop.")
    if sys.stdout.isatty() and not args.no_browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    server.serve_forever()
    return 0
