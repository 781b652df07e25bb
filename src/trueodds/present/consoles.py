"""The words that go with any answer from a console's generator."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from trueodds.consoles.console import Console
from trueodds.present.answer import Answer
from trueodds.present.values import counted

if TYPE_CHECKING:
    from collections.abc import Sequence

    from trueodds.results.sample import Sample

UNCHECKED = (
    "Nothing here was checked on a console. A game also steps its generator each frame and for cosmetics, "
    "so this holds only for the stated steps between draws (--between)."
)


def steps(least: int, most: int) -> str:
    if least == most:
        return counted(least, "step") if least else "no steps"
    return f"{least:,} to {most:,} steps, at random,"


def on_console(console: Console) -> str:
    return f"On {console.name}, with {steps(*console.between)} between draws"


def which_seeds(console: Console, among: range | None, count: int) -> str:
    if among is not None:
        return f"the {counted(count, 'seed')} from {console.hex(among[0])} to {console.hex(among[-1])}"
    return f"its {count:,} seeds"


def low_bits_note(console: Console) -> list[str]:
    if console.distinct == console.seeds:
        return []
    return [
        f"Only the low {console.distinct.stop.bit_length() - 1} bits of a seed ever reach a draw of {console.name}."
    ]


def console_data(console: Console) -> dict[str, Any]:
    return {"console": console.name, "between": list(console.between)}


def with_console(answer: Answer, console: Console, samples: Sequence[Sample]) -> Answer:
    """A simulation's answer, for games played in a row on a console."""
    seed = console.hex(samples[0].seed)
    laps, period = max((getattr(sample, "laps", 0.0), getattr(sample, "period", 0)) for sample in samples)
    how = f"{on_console(console)}, one game after another from the seed {seed}. A true value is an ideal generator's."
    lapped = (
        f"The games go round the generator's cycle of {counted(period, 'state')} about {laps:,.1f} times, and so may "
        "repeat themselves. The intervals are widened for that; `odds --console` plays each seed once."
    )
    return replace(
        answer,
        blocks=[answer.blocks[0], how, *answer.blocks[1:]],
        notes=[*answer.notes, *([lapped] if laps > 1 else []), UNCHECKED],
        data={**answer.data, **console_data(console), "seed_hex": seed},
    )
