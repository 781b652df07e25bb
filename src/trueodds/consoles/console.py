"""A game's generator: how it steps, how its state becomes a draw, and how far it moves between draws."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from trueodds.consoles import readings
from trueodds.consoles.checks import probe, probe_superposition, whole
from trueodds.consoles.congruential import Congruential
from trueodds.consoles.leaping import LONGEST_LEAP, Leap, Leaping, Step
from trueodds.consoles.readings import Below, Uniform
from trueodds.consoles.shift_register import ShiftRegister
from trueodds.errors import InputError

#: A number of steps, or the least and the most where it varies.
Steps = int | tuple[int, int] | range


@dataclass(frozen=True)
class Console:
    """Make one with `lcg`, `shift_register` or `stepped`. Its functions are written as models are.

    `below`, `uniform` and `bits` are given `advance`, which steps the generator and returns its new state.
    """

    name: str
    step: Step = field(repr=False)
    seeds: range
    below: Below = field(repr=False)
    uniform: Uniform = field(repr=False)
    #: The most values that `below` can draw from.
    widest: int
    #: The seeds that stand for all: fewer, where the high bits of the state never reach a draw.
    distinct: range
    #: `getrandbits`, where that is not `below` a power of two, and the most bits that it gives.
    bits: tuple[Below, int] | None = field(default=None, repr=False)
    leaping: Leaping | None = field(default=None, repr=False)
    #: The state is the seed with these bits flipped.
    scramble: int = 0
    #: The least and the most steps that the game takes after each draw.
    between: tuple[int, int] = (0, 0)

    @classmethod
    def lcg(cls, multiplier: int, increment: int, modulus: int, **reading: Any) -> Console:
        """The generator s = (multiplier * s + increment) % modulus. The keywords are those of `stepped`."""
        modulus = whole("The modulus", modulus, 2)
        linear = Congruential(
            whole("The multiplier", multiplier, 1) % modulus, whole("The increment", increment) % modulus, modulus
        )
        # Without an increment, 0 leads only to itself, and no game seeds it.
        made = cls.stepped(linear.stepper(), range(0 if linear.increment else 1, modulus), **reading)
        reads_output_only = "output" in reading and not reading.keys() & {"below", "uniform"}
        if modulus.bit_count() == 1 and linear.increment and reads_output_only:
            made = replace(made, distinct=range(2 << reading["output"][1]))
        return replace(made, leaping=linear)

    @classmethod
    def shift_register(cls, step: Step, bits: int, **reading: Any) -> Console:
        """As `stepped`, for a step of nothing but shifts, masks and exclusive ors, which lets it leap ahead."""
        made = cls.stepped(step, range(1, 2 ** whole("The number of bits", bits, 2, 256)), **reading)
        matrix = ShiftRegister(tuple(step(1 << bit) for bit in range(bits)))
        probe_superposition(step, matrix.stepper(), made.seeds)
        return replace(made, leaping=matrix)

    @classmethod
    def stepped(
        cls,
        step: Step,
        seeds: int | range,
        *,
        output: tuple[int, int] | None = None,
        scaling: Literal["modulo", "multiply"] | None = None,
        below: Below | None = None,
        uniform: Uniform | None = None,
        widest: int | None = None,
        name: str = "custom",
    ) -> Console:
        """The generator whose next state is `step(state)`. `seeds` is the number of its states, or their range.

        `output` is the lowest and the highest bit that the game reads: by default, all. `random()` is the output over
        the number of its values. `randrange(n)` is `output % n` or `output * n // values`, as `scaling` says.
        For any other rule give `below(advance, n)`, with the `widest` n that it takes, or `uniform(advance)`.
        """
        seeds = seeds if isinstance(seeds, range) else range(whole("The number of seeds", seeds, 2))
        if not seeds or seeds.start < 0 or seeds.step != 1:
            raise InputError(f"The seeds cannot be {seeds!r}.", fix="Give all the states, as in range(1, 2**16).")
        if (scaling is None) == (below is None):
            raise InputError(
                "A console needs one rule for randrange(n).",
                fix='Give scaling="modulo" for output % n, scaling="multiply" for output * n // values, or below=.',
            )
        read, values = readings.output(output, seeds.stop)
        made = cls(
            name,
            step,
            seeds,
            below or readings.scaled(read, values, scaling),
            uniform or readings.fraction(read, values),
            values if widest is None else whole("widest", widest, 1),
            seeds,
        )
        probe(step, seeds, made.below, made.uniform, made.widest)
        return made

    def stepping(self, between: Steps) -> Console:
        """The same generator in a game that takes this many steps after each draw, or any number in this range."""
        return replace(self, between=steps_range("The steps between draws", between))

    @property
    def varies(self) -> bool:
        """Whether a seed leaves the outcome open."""
        return self.between[0] != self.between[1]

    def any_seed(self) -> int:
        return self.seeds.start + secrets.randbelow(self.seeds.stop - self.seeds.start)

    def state_of(self, seed: int) -> int:
        if isinstance(seed, bool) or not hasattr(seed, "__index__"):
            raise InputError(f"A seed is a whole number, not {seed!r}.", fix="Write it like 55789 or 0xD9ED.")
        if int(seed) not in self.seeds:
            wrapped = max(int(seed) % self.seeds.stop, self.seeds.start)
            raise InputError(
                f"The seed {int(seed):#x} is out of range: those of {self.name} go from "
                f"{self.hex(self.seeds.start)} to {self.hex(self.seeds.stop - 1)}.",
                fix=f"Wrapped around into that range, it is {self.hex(wrapped)}.",
            )
        return int(seed) ^ self.scramble

    def seed_after(self, seed: int, steps: int) -> int:
        """The seed that stands for the generator after so many steps: in logarithmic time, if it can leap."""
        return self.skipper(whole("The number of steps", steps))(self.state_of(seed)) ^ self.scramble

    def hex(self, seed: int) -> str:
        return f"0x{seed:0{((self.seeds.stop - 1).bit_length() + 3) // 4}X}"

    def leaper(self) -> Leap:
        """A function of a state and a number of steps."""
        if self.leaping is not None:
            return self.leaping.leaper()
        step = self.step

        def walk(state: int, steps: int) -> int:
            for _ in range(steps):
                state = step(state)
            return state

        return walk

    def skipper(self, steps: int) -> Callable[[int], int]:
        """The same for a fixed number of steps."""
        if self.leaping is not None:
            return self.leaping.repeated(steps).stepper()
        walk = self.leaper()

        def skip(state: int) -> int:
            return walk(state, steps)

        return skip


def steps_range(name: str, steps: Steps) -> tuple[int, int]:
    if isinstance(steps, range) and steps.step == 1:
        steps = steps.start, steps.stop - 1
    least, most = steps if isinstance(steps, tuple | list) and len(steps) == 2 else (steps, steps)
    least, most = whole(name, least, 0, LONGEST_LEAP), whole(name, most, 0, LONGEST_LEAP)
    if most < least:
        raise InputError(f"{name} cannot go from {least} down to {most}.", fix="Give the least first.")
    return least, most
