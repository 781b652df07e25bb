"""The words that go with any answer from a console's generator."""

from __future__ import annotations

from typing import Any

from trueodds.consoles.console import Console
from trueodds.present.values import counted

UNCHECKED = (
    "Nothing here was checked on a console. A game also steps its generator each frame and for cosmetics, "
    "so this holds only for the stated steps between draws (--between-draws)."
)


def steps(least: int, most: int) -> str:
    if least == most:
        return counted(least, "step") if least else "no steps"
    return f"{least:,} to {most:,} steps, at random,"


def on_console(generator: Console) -> str:
    return f"On {generator.name}, with {steps(*generator.between_draws)} between draws"


def which_seeds(generator: Console, among: range | None, count: int) -> str:
    if among is not None:
        return f"the {counted(count, 'seed')} from {generator.hex(among[0])} to {generator.hex(among[-1])}"
    return f"its {count:,} seeds"


def low_bits_note(generator: Console) -> list[str]:
    if generator.distinct == generator.seeds:
        return []
    return [
        f"Only the low {generator.distinct.stop.bit_length() - 1} bits of a seed ever reach a draw of {generator.name}."
    ]


def console_data(generator: Console) -> dict[str, Any]:
    return {"console": generator.name, "between_draws": list(generator.between_draws)}
