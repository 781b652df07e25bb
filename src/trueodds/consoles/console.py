"""A game's generator: how it steps, how its state becomes a draw, and how far it moves between draws."""

from __future__ import annotations

from dataclasses import dataclass, replace
from random import SystemRandom
from typing import Any, Literal, TypedDict, Unpack

from trueodds.consoles import readings
from trueodds.consoles.checks import probe, probe_superposition
from trueodds.consoles.leaping import Congruential, Leap, Leaping, ShiftRegister, Step
from trueodds.consoles.readings import Below, Uniform
from trueodds.errors import InputError, TooLargeError, nearest_names
from trueodds.limits import whole_number

UNNAMED = "custom"
_MOST_REGISTER_BITS = 256
#: For a generator that cannot leap: a few seconds of Python.
MOST_WALKED_STEPS = 2**24


class Rules(TypedDict, total=False):
    """How a state becomes a draw. `Console.stepped` describes each."""

    output: tuple[int, int]
    scaling: Literal["modulo", "multiply"]
    below: Below
    widest: int
    uniform: Uniform
    name: str


@dataclass(frozen=True, kw_only=True)
class Console:
    """A game's generator, from `lcg`, `shift_register` or `stepped`. Its functions are written as models are.

    The draws are given `advance`, which steps and returns the new state.
    """

    name: str
    step: Step
    seeds: range
    below: Below
    uniform: Uniform
    #: The most values that `below` can draw from.
    widest: int
    #: The seeds that stand for all: fewer, where the high bits of the state never reach a draw.
    distinct: range
    #: `getrandbits`, where that is not `below` a power of two, and the most bits that it gives.
    bits: tuple[Below, int] | None = None
    leaping: Leaping | None = None
    #: The state is the seed with these bits flipped.
    scramble: int = 0
    #: All that it takes for a seed, where that is more than `seeds`. Only the low bits count.
    long_seeds: range | None = None
    #: The least and the most steps that the game takes after each draw.
    between_draws: tuple[int, int] = (0, 0)

    def __new__(cls, *name: str, **fields: Any) -> Console:
        if name:
            raise InputError("A Console is not made directly.", fix="Use console(name), or a maker: Console.lcg.")
        return super().__new__(cls)

    @classmethod
    def lcg(cls, multiplier: int, increment: int, modulus: int, **rules: Unpack[Rules]) -> Console:
        """The generator s = (multiplier * s + increment) % modulus. The keywords are those of `stepped`."""
        modulus = whole_number("The modulus", modulus, 2)
        linear = Congruential(
            whole_number("The multiplier", multiplier, 1) % modulus,
            whole_number("The increment", increment, 0) % modulus,
            modulus,
        )
        # Without an increment, 0 leads only to itself, and no game seeds it.
        made = cls.stepped(linear.stepper(), range(0 if linear.increment else 1, modulus), **rules)
        output = None if rules.get("below") or rules.get("uniform") else rules.get("output")
        if modulus.bit_count() == 1 and linear.increment and output:
            made = replace(made, distinct=range(2 << output[1]))
        return replace(made, leaping=linear)

    @classmethod
    def shift_register(cls, step: Step, bits: int, **rules: Unpack[Rules]) -> Console:
        """As `stepped`, for a step of nothing but shifts, masks and exclusive ors, which lets it leap ahead."""
        made = cls.stepped(
            step, range(1, 2 ** whole_number("The number of bits", bits, 2, _MOST_REGISTER_BITS)), **rules
        )
        matrix = ShiftRegister(tuple(step(1 << bit) for bit in range(bits)))
        probe_superposition(step, matrix.stepper(), made.seeds)
        return replace(made, leaping=matrix)

    @classmethod
    def stepped(cls, step: Step, seeds: int | range, **rules: Unpack[Rules]) -> Console:
        """The generator whose next state is `step(state)`. `seeds` is the number of its states, or their range.

        `output` is the lowest and the highest bit that the game reads: by default, all. `random()` is the output over
        the number of its values. `randrange(n)` is `output % n` or `output * n // values`, as `scaling` says.
        For any other rule give `below(advance, n)`, with the `widest` n that it takes, or `uniform(advance)`.
        """
        for keyword in rules:
            if keyword not in Rules.__annotations__:
                raise InputError(f"A console has no {keyword!r}.", fix=nearest_names(keyword, Rules.__annotations__))
        seeds = seeds if isinstance(seeds, range) else range(whole_number("The number of seeds", seeds, 2))
        if not seeds or seeds.start < 0 or seeds.step != 1:
            raise InputError(f"The seeds cannot be {seeds!r}.", fix="Give all the states, as in range(1, 2**16).")
        scaling, below, widest = rules.get("scaling"), rules.get("below"), rules.get("widest")
        if (scaling is None) == (below is None):
            raise InputError(
                "A console needs one rule for randrange(n).",
                fix='Give scaling="modulo" for output % n, scaling="multiply" for output * n // values, or below=.',
            )
        read, values = readings.output(rules.get("output"), seeds.stop)
        made = cls(
            name=rules.get("name", UNNAMED),
            step=step,
            seeds=seeds,
            below=below or readings.scaled(read, values, scaling),
            uniform=rules.get("uniform") or readings.fraction(read, values),
            widest=values if widest is None else whole_number("widest", widest, 1),
            distinct=seeds,
        )
        probe(step, seeds, made.below, made.uniform, made.widest)
        return made

    def seed_after(self, seed: int, steps: int) -> int:
        """The seed that stands for the generator after so many steps: in logarithmic time, if it can leap."""
        return self.skipper(whole_number("The number of steps", steps, 0))(self.state_of(seed)) ^ self.scramble

    def __repr__(self) -> str:
        return f"<Console {self.name}, between_draws={self.between_draws}>"

    @property
    def varies(self) -> bool:
        """Whether a seed leaves the outcome open."""
        return self.between_draws[0] != self.between_draws[1]

    def any_seed(self) -> int:
        return self.seeds.start + SystemRandom().randrange(self.seeds.stop - self.seeds.start)

    def state_of(self, seed: int) -> int:
        if isinstance(seed, bool) or not hasattr(seed, "__index__"):
            raise InputError(f"A seed is a whole number, not {seed!r}.", fix="Write it like 55789 or 0xD9ED.")
        allowed = self.long_seeds or self.seeds
        if int(seed) not in allowed:
            wrapped = max(int(seed) % self.seeds.stop, self.seeds.start)
            raise InputError(
                f"The seed {int(seed):#x} is out of range: those of {self.name} go from "
                f"{self.hex(allowed.start)} to {self.hex(allowed.stop - 1)}.",
                fix=f"Wrapped around into that range, it is {self.hex(wrapped)}.",
            )
        return int(seed) % self.seeds.stop ^ self.scramble

    def hex(self, seed: int) -> str:
        return f"{'-' * (seed < 0)}0x{abs(seed):0{((self.seeds.stop - 1).bit_length() + 3) // 4}X}"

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

    def skipper(self, steps: int) -> Step:
        """The same for a fixed number of steps."""
        if self.leaping is not None:
            return self.leaping.repeated(steps).stepper()
        self.require_walkable(steps, "Give fewer steps.")
        walk = self.leaper()
        return lambda state: walk(state, steps)

    def can_pass(self, steps: int) -> bool:
        return self.leaping is not None or steps <= MOST_WALKED_STEPS

    def require_walkable(self, steps: int, fix: str) -> None:
        if not self.can_pass(steps):
            raise TooLargeError(
                f"{self.name} cannot leap, and {steps:,} single steps pass the limit of {MOST_WALKED_STEPS:,}.", fix=fix
            )


ConsoleLike = Console | str
