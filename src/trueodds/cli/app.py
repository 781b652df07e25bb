"""The `trueodds` command: finds the verb, runs it, and reports what goes wrong."""

from __future__ import annotations

import atexit
import gc
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

import click

from trueodds.cli.interrupts import INTERRUPTED
from trueodds.cli.terminal import stand_in_for_closed_streams, tell
from trueodds.cli.verb import Command, epilog
from trueodds.cli.verbs import VERBS
from trueodds.crosscheck.sweeps import checked_once
from trueodds.errors import InputError, TrueOddsError, nearest_names
from trueodds.host import OBJECTS_BETWEEN_COLLECTIONS, collecting_seldom

_BAD_INPUT = 2
_NEGATIVE_NUMBER = re.compile(r"-\.?\d")
_SHELLS = ("bash", "zsh", "fish", "powershell")


def run(argv: Sequence[str] | None) -> None:
    if argv is None:
        stand_in_for_closed_streams()
        # Python's last collection goes through everything that was imported, which is a fifth of a small question.
        atexit.register(gc.freeze)
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    typed = list(sys.argv[1:] if argv is None else argv)
    # The space keeps a negative number from being read as an option.
    words = [f" {word}" if _NEGATIVE_NUMBER.match(word) else word for word in typed]
    try:
        with checked_once():
            trueodds.main(words, prog_name="trueodds", standalone_mode=False, obj=typed)
    except click.ClickException as error:
        with suppress(OSError):
            error.show()
        sys.exit(_BAD_INPUT)
    except TrueOddsError as error:
        tell(f"Error: {error}")
        sys.exit(_BAD_INPUT)
    except MemoryError:
        tell("Error: The computer ran out of memory.\n  Try a smaller question, or `trueodds simulate`.")
        sys.exit(_BAD_INPUT)
    except (KeyboardInterrupt, click.Abort) as stop:
        # Click takes any EOFError for the user's leaving, which would hide a fault.
        if isinstance(stop.__cause__, EOFError):
            raise stop.__cause__ from None
        sys.exit(INTERRUPTED)


class _Verbs(Command, click.Group):
    """A verb's module is imported only when it is needed."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(VERBS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in VERBS:
            with collecting_seldom():
                command: click.Command = getattr(import_module(f"trueodds.cli.verbs.{VERBS[cmd_name]}"), cmd_name)
            return command
        if ctx.resilient_parsing:
            return None
        raise InputError(f"There is no verb {cmd_name!r}.", fix=nearest_names(cmd_name, VERBS))


def _print_completion(context: click.Context, _: click.Parameter, shell: str | None) -> None:
    if shell and not context.resilient_parsing:
        from click.shell_completion import shell_complete

        sys.exit(shell_complete(trueodds, {}, "trueodds", "_TRUEODDS_COMPLETE", f"{shell}_source"))


@click.group(
    cls=_Verbs,
    subcommand_metavar="VERB MODEL [NAME=VALUE]...",
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog=epilog(["odds chomp-race", "luck dampe 61", "odds my_game.py:chest rate=1/512"]),
)
@click.version_option(package_name="trueodds", message="%(prog)s %(version)s")
@click.option(
    "--completion",
    type=click.Choice(_SHELLS),
    callback=_print_completion,
    expose_value=False,
    is_eager=True,
    help="Print the script that gives this shell tab completion.",
)
def trueodds() -> None:
    """Write a game's chance mechanic as an ordinary Python function. Get its true odds, exactly."""
