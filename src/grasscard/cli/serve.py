"""`grasscard serve`: the local page."""

import argparse

from grasscard.cli.common import Parser, command


def add_parser(commands: "argparse._SubParsersAction[Parser]") -> argparse.ArgumentParser:
    return command(commands, "serve", "Open a page on this computer.", "grasscard serve")
