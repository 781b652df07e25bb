"""Every kind of draw, made from a console's `below` and `uniform`.

The functions are in the model language, and are given the few things that they need from outside. The compiler
follows them with its intrinsics for those, and plain Python calls them with ordinary functions.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

from trueodds.consoles.console import Console
from trueodds.consoles.leaping import LONGEST_LEAP
from trueodds.language import intrinsics
from trueodds.wiring import Wiring


class Machine(NamedTuple):
    """Holds the registers "state" and "steps", which counts the steps taken."""

    recall: Callable[[str], Any]
    keep: Callable[[str, Any], None]
    refuse: Callable[[str, str], NoReturn]
    ideal_below: Callable[[int], int]


_COMPILED = Machine(intrinsics.recall, intrinsics.keep, intrinsics.refuse, intrinsics.ideal_below)


def wiring(generator: Console, start: Callable[[int], int], *, chained: bool = False) -> Wiring:
    """`start` gives the state in which the run of each number starts."""

    def begin(index: int) -> None:
        intrinsics.keep("state", start(index))
        intrinsics.keep("steps", 0)

    return Wiring(begin, draws(generator, _COMPILED), chained)


def from_seed(generator: Console, seed: int, *, chained: bool = False) -> Wiring:
    state = generator.state_of(seed)
    return wiring(generator, lambda _: state, chained=chained)


def state_now(_: Any) -> Any:
    """As a question's `of`, gives the generator's state after the game."""
    return intrinsics.recall("state")


def steps_taken(_: Any) -> Any:
    """As a question's `of`, gives the steps since the seed."""
    return intrinsics.recall("steps")


def draws(generator: Console, machine: Machine) -> dict[str, Callable[..., Any]]:
    recall, keep, refuse, ideal_below = machine
    step, leap, own_below, own_uniform = generator.step, generator.leaper(), generator.below, generator.uniform
    widest, (least, most) = generator.widest, generator.between_draws
    skip = generator.skipper(least)
    own_bits, most_bits = generator.bits or (None, widest.bit_length() - 1)
    too_wide = f"{generator.name} cannot make this draw: it draws from at most {widest:,} values at a time."
    too_many_bits = f"{generator.name} cannot make this draw: it gives at most {most_bits} bits at a time."
    too_fine = f"{generator.name} cannot make this draw: as whole numbers, its weights add up to over {widest:,}."
    continuous_cause = f"{generator.name} has no rule for this distribution."
    join_them = "Join two smaller draws as the game does, such as getrandbits(8) << 8 | getrandbits(8)."
    # A definition is only probed, and a slip in it may show from one state in millions.
    may_stray, lowest, highest = generator.leaping is None, generator.seeds.start, generator.seeds.stop - 1
    no_state = f"The step of {generator.name} gives a number that is not a state in {generator.seeds!r}."
    not_below = f"The below(advance, n) of {generator.name} gives a number outside 0 to n - 1."
    no_fraction = f"The uniform(advance) of {generator.name} gives a number outside 0 to 1."
    mend_it = "Correct the console's definition."

    def advance() -> int:
        state = step(recall("state"))
        if may_stray and (state < lowest or state > highest):
            refuse(no_state, mend_it)
        keep("state", state)
        keep("steps", recall("steps") + 1)
        return state

    def burn(steps: Any = 1) -> None:
        if steps < 0 or steps > LONGEST_LEAP or steps % 1:
            refuse("burn() takes a whole number of steps, from 0 to 2**62.", "A generator only steps forwards.")
        keep("state", leap(recall("state"), int(steps)))
        keep("steps", recall("steps") + int(steps))

    def then_pause(value: Any) -> Any:
        if most > least:
            burn(least + ideal_below(most - least + 1))
        elif least:
            keep("state", skip(recall("state")))
            keep("steps", recall("steps") + least)
        return value

    def below(count: int) -> Any:
        if count > widest:
            refuse(too_wide, join_them)
        value = own_below(advance, count)
        if value < 0 or value >= count:
            refuse(not_below, mend_it)
        return then_pause(value)

    def uniform() -> Any:
        value = own_uniform(advance)
        if value < 0 or value > 1:
            refuse(no_fraction, mend_it)
        return then_pause(value)

    def bits(count: int) -> Any:
        if count > most_bits:
            refuse(too_many_bits, join_them)
        return below(1 << count) if own_bits is None else then_pause(own_bits(advance, count))

    def weighted(weights: tuple[int, ...]) -> int:
        total = sum(weights)
        if total > widest:
            refuse(too_fine, "Give the game's own whole weights, or compare random() with each threshold.")
        left, place = below(total), 0
        while left >= weights[place]:
            left -= weights[place]
            place += 1
        return place

    def shuffle(items: list[Any]) -> None:
        last = len(items) - 1
        while last > 0:
            other = below(last + 1)
            items[last], items[other] = items[other], items[last]
            last -= 1

    def continuous(*_: Any) -> NoReturn:
        refuse(continuous_cause, "Write the game's own formula over random().")

    return {each.__name__: each for each in (below, uniform, bits, weighted, shuffle, continuous, burn)}
