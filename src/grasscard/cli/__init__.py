"""The `grasscard` command. Exit 0: done. 1: `--min-quality` not met. 2: bad input or usage."""

import argparse
import io
import os
import sys
from collections.abc import Sequence

from grasscard import __version__
from grasscard.cli import plan, position, report, serve, simulate
from grasscard.cli.common import Parser, flag, progress_shown
from grasscard.core.errors import InputError
from grasscard.core.terms import speaking
from grasscard.views.text import printable

_EXAMPLES = """examples:
  grasscard report --example
  grasscard report ratings.xlsx -o report.html
  grasscard position 0.41 --metric fleiss_kappa --pi-hat 0.2 --k 3 --n 150
  grasscard plan --q 0.9 --q0 0.85 --prevalence 0.2 --k 3 --power 0.8
  grasscard serve"""


def main(argv: Sequence[str] | None = None) -> int:
    parser = Parser(
        prog="grasscard",
        description="How good are the raters of a yes/no question? The GRASS Report Card.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"grasscard {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (report, position, plan, simulate, serve):
        module.add_parser(commands)
    args = parser.parse_args((sys.argv[1:] if argv is None else argv) or ["--help"])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    with speaking(flag):
        return _run(args)


def _run(args: argparse.Namespace) -> int:
    try:
        with progress_shown():
            return int(args.run(args))
    except InputError as error:
        with speaking(flag):
            lines = str(error).split("\n")
        print("error:", "\n".join(map(printable, lines)), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
