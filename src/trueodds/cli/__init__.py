"""The command line. It parses and prints; answers are built in `present`."""

from trueodds.cli.app import main

__all__ = ["main"]
