"""What a file for a model checker holds, and the two formats that write it out."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import field
from decimal import Decimal
from itertools import groupby
from typing import Literal

from trueodds.analysis.markov import MarkovModel
from trueodds.chain import Amount
from trueodds.present.values import printable, shown
from trueodds.quick_classes import dataclass

_LONGEST_NAME = 40
#: PRISM's integers have 32 bits. It takes a longer number if that is written as a decimal, which Storm reads exactly.
_LARGEST_INTEGER = 2**31 - 1
_TYPES = {"dtmc": "DTMC", "mdp": "MDP", "ma": "Markov Automaton"}


@dataclass
class Listing:
    model: MarkovModel
    #: In a Markov automaton ("ma"), only the `timed` states take time, each one unit on average.
    kind: Literal["dtmc", "mdp", "ma"]
    timed: Collection[int] = ()
    #: Each label's states, ascending.
    labels: dict[str, Sequence[int]] = field(default_factory=dict)
    rewards: dict[str, Mapping[int, Amount]] = field(default_factory=dict)
    #: Each name's property, and what it tells.
    properties: dict[str, tuple[str, str]] = field(default_factory=dict)
    #: How the properties' results make up the answers.
    formulas: list[str] = field(default_factory=list)
    #: Where a model checker's result is not the answer that trueodds gives.
    warnings: list[str] = field(default_factory=list)

    def header(self, about: Sequence[str]) -> Iterator[str]:
        asked = [f'  "{name}": {text};  // {meaning}' for name, (text, meaning) in self.properties.items()]
        for part in (about, asked and ["Properties to ask:", *asked], self.formulas, self.warnings):
            if part:
                yield from map(comment, (*part, ""))

    def action(self, state: int, option: int) -> str:
        """Its place keeps apart two options whose names have the same letters."""
        decision = self.model.chain.decisions[state]
        return f"do_{identifier(decision.name)}_{option}_{identifier(shown(decision.options[option]))}"


def comment(text: str) -> str:
    return f"// {printable(text)}".rstrip()


def identifier(text: str) -> str:
    """As much of a text as the tail of a name can hold."""
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    plain = re.sub(r"(?<=\d),(?=\d{3})", "", re.sub(r"(?<!\w)-(?=\d)", "minus_", plain))
    return "_".join(re.findall("[A-Za-z0-9]+", plain))[:_LONGEST_NAME] or "other"


def digits(number: int) -> str:
    """`str` refuses an integer of thousands of digits."""
    return str(number) if number.bit_length() < 2_000 else f"{Decimal(number):f}"


def fraction(numerator: int, denominator: int) -> str:
    return digits(numerator) if denominator == 1 else f"{digits(numerator)}/{digits(denominator)}"


def prism_lines(listing: Listing) -> Iterator[str]:
    """The PRISM language: one variable that numbers the states, and a command for each."""
    yield from (listing.kind, "", "module game", f"  s : [0..{max(listing.model.size - 1, 1)}] init 0;")
    for state, choices in enumerate(listing.model.choices()):
        for option, moves in choices:
            action = (
                "<>" if state in listing.timed else "[]" if option is None else f"[{listing.action(state, option)}]"
            )
            updates = " + ".join(f"{_number(above, below)}:(s'={target})" for target, above, below in moves)
            yield f"  {action} s={state} -> {updates};"
    yield from ("endmodule", "")
    for name, states in listing.labels.items():
        yield f'label "{name}" = {" | ".join(_guards(states))};'
    for name, amounts in listing.rewards.items():
        yield from ("", f'rewards "{name}"')
        for amount, alike in groupby(sorted(amounts), key=amounts.__getitem__):
            yield from (f"  {guard} : {_number(amount.numerator, amount.denominator)};" for guard in _guards(alike))
        yield "endrewards"


def _guards(states: Iterable[int]) -> Iterator[str]:
    """One for each run of consecutive states."""
    for _, run in groupby(enumerate(states), key=lambda pair: pair[1] - pair[0]):
        first, *rest = (state for _, state in run)
        yield f"(s>={first} & s<={rest[-1]})" if rest else f"s={first}"


def _number(numerator: int, denominator: int) -> str:
    parts = (numerator,) if denominator == 1 else (numerator, denominator)
    return "/".join(digits(part) + ".0" * (abs(part) > _LARGEST_INTEGER) for part in parts)


def drn_lines(listing: Listing) -> Iterator[str]:
    """Storm's explicit format, which loads in time proportional to its length."""
    model = listing.model
    yield from (f"@type: {_TYPES[listing.kind]}", "@value_type: rational", "@parameters", "")
    if listing.rewards:
        yield from ("@reward_models", " ".join(listing.rewards))
    yield from ("@nr_states", str(model.size), "@nr_choices", str(model.choice_count), "@model")
    labels = defaultdict(list, {0: ["init"]})
    for name, states in listing.labels.items():
        for state in states:
            labels[state].append(name)
    for state, choices in enumerate(model.choices()):
        words = [f"state {state}"]
        if listing.kind == "ma":
            words.append(f"!{int(state in listing.timed)}")
        if listing.rewards:
            amounts = (reward.get(state, 0) for reward in listing.rewards.values())
            words.append(f"[{','.join(fraction(it.numerator, it.denominator) for it in amounts)}]")
        yield " ".join(words + labels.get(state, []))
        for option, moves in choices:
            yield f"\taction {'__NOLABEL__' if option is None else listing.action(state, option)}"
            yield from (f"\t\t{target} : {fraction(above, below)}" for target, above, below in moves)
