"""The command line. It parses and prints; answers are built in `present`."""

# Whatever is imported before `main` starts could end in a traceback on Ctrl-C.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

__all__ = ["main"]


def main(argv: "Sequence[str] | None" = None) -> None:
    try:
        from contextlib import nullcontext

        from trueodds.cli.interrupts import quiet_on_ctrl_c
        from trueodds.host import collecting_seldom

        with quiet_on_ctrl_c() if argv is None else nullcontext():
            with collecting_seldom():
                from trueodds.cli.app import run
            run(argv)
    except KeyboardInterrupt:
        # The module that names this status may be the one whose import was interrupted.
        raise SystemExit(130) from None
