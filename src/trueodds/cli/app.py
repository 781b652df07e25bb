"""The `trueodds` command: finds the verb, runs it, and reports what goes wrong."""

from __future__ import annotations

import inspect
import re
import sys
from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import Annotated

import typer

from trueodds.cli.groups import flattened
from trueodds.cli.terminal import tell
from trueodds.cli.verbs import VERBS
from trueodds.errors import TrueOddsError

BAD_INPUT = 2
INTERRUPTED = 130
_NEGATIVE_NUMBER = re.compile(r"-\.?\d")


def main(argv: Sequence[str] | None = None) -> None:
    words = list(sys.argv[1:] if argv is None else argv)
    app = _app(words[:1] if words and words[0] in VERBS else VERBS)
    try:
        # The space keeps a negative number from being read as an option.
        app([f" {word}" if _NEGATIVE_NUMBER.match(word) else word for word in words], prog_name="trueodds")
    except TrueOddsError as error:
        tell(f"Error: {error}")
        sys.exit(BAD_INPUT)
    except MemoryError:
        tell("Error: The computer ran out of memory.\n  Try a smaller question, or `trueodds simulate`.")
        sys.exit(BAD_INPUT)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def _app(verbs: Iterable[str]) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(epilog=_examples(["odds chomp-race", "luck dampe 61", "odds my_game.py:chest rate=1/512"]))(_trueodds)
    for verb in verbs:
        module = import_module(f"trueodds.cli.verbs.{verb}")
        function = getattr(module, verb)
        summary = (inspect.getdoc(function) or "").partition("\n")[0]
        app.command(verb, short_help=summary, epilog=_examples(module.EXAMPLES))(flattened(function))
    return app


def _examples(commands: Iterable[str]) -> str:
    # Click leaves a paragraph that starts with a backspace as it is.
    return "\b\nExamples:\n" + "\n".join(f"  trueodds {command}" for command in commands)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"trueodds {version('trueodds')}")
        raise typer.Exit


def _trueodds(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Write a game's chance mechanic as an ordinary Python function. Get its true odds, exactly."""
