"""The player's side of `play`: what they are told, what they are asked, and what --reveal shows them."""

from __future__ import annotations

import math
import sys
import textwrap
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from trueodds.analysis.best_play import HIGHEST, MOST, objective, solve
from trueodds.analysis.study import Study
from trueodds.cli import terminal
from trueodds.decision import Sides
from trueodds.errors import InputError, TooLargeError, TrueOddsError
from trueodds.fields import fields_of
from trueodds.present.numbers import amount
from trueodds.present.values import counted, listed, printable, settings, shown
from trueodds.request.playing import Draw
from trueodds.results.rows import Row
from trueodds.results.strategy import Strategy

_QUIT = ("q", "quit", "exit")
#: A long wait for a drop, or a lock-up, must not flood the screen.
_MOST_DRAWS_IN_A_ROW = 30
#: Anything larger is one of the game's tables, not a counter.
_LONGEST_VALUE = 60
_MOST_FIELDS = 5


class Left(BaseException):
    """The player has gone. Like Ctrl-C, it is nothing that a model could catch."""


def say(text: str) -> None:
    terminal.write(map(printable, text.expandtabs().split("\n")), for_reading=True)


class Seat:
    """Answers the model's decisions, by the strategy or else by asking."""

    def __init__(self, sides: Sides, reveal: Reveal | None, is_open: bool) -> None:
        """Unless the game `is_open`, the opponent's moves may be secret, and are told only at its end."""
        self.reveal, self._sides, self._is_open, self._was_asked = reveal, sides, is_open, False
        self._opponents_moves: list[str] = []
        self._typed_ahead: deque[str] = deque()
        if sys.stdin.isatty():
            # Importing it gives `input` line editing and history, where it exists.
            with suppress(ImportError):
                import readline  # noqa: F401

    def narrate(self, text: str) -> None:
        if self.reveal:
            self.reveal.catch_up()
        say(text.removesuffix("\n"))

    def decide(self, name: str, options: tuple[Any, ...], seen: dict[str, Any]) -> Any:
        if self.reveal:
            self.reveal.advise(name, options, seen)
        if (rule := self._sides.rule_for(name)) is None:
            return self._ask(name, options, seen)
        answer = rule(name, options, seen)
        if name not in self._sides.opponent:
            say(f"{name}: {shown(answer)}")
        elif self.reveal:
            say(f"{name} ({settings(seen)}): {shown(answer)}" if seen else f"{name}: {shown(answer)}")
        else:
            self._opponents_moves.append(f"{name}: {shown(answer)}")
            if self._is_open:
                self.tell_moves()
        return answer

    def tell_moves(self) -> None:
        for move in self._opponents_moves:
            say(move)
        self._opponents_moves.clear()

    def _ask(self, name: str, options: Sequence[Any], seen: Mapping[str, Any]) -> Any:
        """The words of one line can answer several decisions in a row: `bet bar 5`."""
        labels, self._was_asked = labels_of(options), True
        while True:
            if not self._typed_ahead:
                known = f" ({settings(seen)})" if seen else ""
                say(textwrap.fill(f"{name}{known}: {menu(labels)}", terminal.width(), subsequent_indent="  "))
                line = read_line(f"[{labels[0]}] > ") or labels[0]
                self._typed_ahead.extend([line] if matches(line, labels) else line.split())
            word = self._typed_ahead.popleft()
            found = matches(word, labels)
            if word.lower() in _QUIT and word.lower() not in map(str.lower, labels):
                raise Left
            if len(found) == 1:
                return options[found[0]]
            self._typed_ahead.clear()
            if found:
                say(f"{word!r} could be {listed([labels[index] for index in found], 'or')}.")
            else:
                say(f"{word!r} is not an option for {name}.")

    def pause_unless_asked(self) -> None:
        """Keeps an endless game from scrolling past."""
        if not self._was_asked and read_line("[go on] > ").lower() in _QUIT:
            raise Left
        self._was_asked = False


def read_line(prompt: str) -> str:
    try:
        line = None
        with terminal.writing():
            line = input(printable(prompt))
    except EOFError:
        say("")
        raise Left from None
    except UnicodeDecodeError:
        return "?"
    if line is None:
        raise Left
    if not sys.stdin.isatty():
        # A terminal echoes what is typed; a pipe does not.
        say(line)
    return line.strip()


def labels_of(options: Sequence[Any]) -> list[str]:
    """What to type for each option. Options that look alike, as 1 and "1" do, are numbered."""
    labels = [str(option) if type(option) in (int, str) and option != "" else shown(option) for option in options]
    if len(set(labels)) < len(labels):
        return [f"{number}:{label}" for number, label in enumerate(labels, 1)]
    return labels


def menu(labels: Sequence[str]) -> str:
    if len(labels) > 6 and labels[0].isdecimal():
        first = int(labels[0])
        if list(labels) == [str(number) for number in range(first, first + len(labels))]:
            return f"{labels[0]} to {labels[-1]}"
    return listed(labels, "or")


def matches(word: str, labels: Sequence[str]) -> list[int]:
    """The options that a word names in full or, failing that, begins. A number must be typed in full."""
    if word in labels:
        return [labels.index(word)]
    typed, *plain = (text.lower().replace(" ", "") for text in (word, *labels))
    whole = [index for index, label in enumerate(plain) if typed in (label, label.partition(":")[0])]
    if whole or typed.lstrip("-").replace(".", "").isdecimal():
        return whole
    return [index for index, label in enumerate(plain) if label.startswith(typed)]


class Adviser:
    """Works out best play once, for the opponent and for --reveal."""

    def __init__(self, study: Study) -> None:
        self.study = study

    @cached_property
    def aim(self) -> Study:
        return objective(self.study)

    @cached_property
    def strategy(self) -> Strategy:
        return solve(self.aim).strategy


class Reveal:
    """Shows what the game would hide: draws, hidden counters and the best choice."""

    def __init__(self, adviser: Adviser) -> None:
        self._adviser, self._study = adviser, adviser.study
        self._variables: dict[str, str] = {}
        self._draws_in_a_row = 0

    def draw(self, draw: Draw) -> None:
        self._draws_in_a_row += 1
        if self._draws_in_a_row > _MOST_DRAWS_IN_A_ROW:
            return
        # Values are remembered as text, since a list may be changed in place.
        now = {name: settings({name: value}) for name, value in _flattened(draw.variables)}
        changed = [text for name, text in now.items() if self._variables.get(name) != text]
        self._variables |= now
        if brief := [text for text in changed if len(text) <= _LONGEST_VALUE]:
            _aside(f"now {', '.join(brief)}")
        _aside(f"{draw.description} gives {shown(draw.value)}  ({Path(draw.span.file).name}:{draw.span.line})")

    def catch_up(self) -> None:
        """Owns up to the draws that were left out, before anything else is said."""
        if self._draws_in_a_row > _MOST_DRAWS_IN_A_ROW:
            _aside(f"and {counted(self._draws_in_a_row - _MOST_DRAWS_IN_A_ROW, 'more draw')}")
        self._draws_in_a_row = 0

    def advise(self, name: str, options: tuple[Any, ...], seen: dict[str, Any]) -> None:
        self.catch_up()
        # A decision that exists only in play, such as a switch, has no row.
        if best := self._best:
            with suppress(InputError):
                word = "best" if self._adviser.aim.is_directed else f"for the {MOST[best.goal]}"
                _aside(_advice(best.row(name, options, seen), "for the opponent" if name in best.opponent else word))

    @cached_property
    def _best(self) -> Strategy | None:
        try:
            aim, best = self._adviser.aim, self._adviser.strategy
        except TooLargeError:
            states = self._study.request.limits.states
            many = f"over {states:,}" if states else "too many"
            _aside(f"No best choice: the game has {many} states (see --max-states).")
            return None
        except TrueOddsError as error:
            if isinstance(error, InputError) and self._study.of:
                raise
            _aside(f"No best choice. {error.cause} {error.fix or ''}")
            return None
        who, proof = "Best play" if aim.is_directed else "The advice", " Better may exist." * (not best.optimal)
        _aside(f"{who} aims at the {HIGHEST[best.goal]} mean of {aim.label}, and gets {amount(best.value)}.{proof}")
        return best


def _flattened(variables: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """A small record's fields count as variables of their own."""
    for name, value in variables.items():
        if 0 < len(fields := fields_of(value)) <= _MOST_FIELDS:
            yield from ((f"{name}.{field}", item) for field, item in fields.items())
        else:
            yield name, value


def _advice(row: Row, word: str) -> str:
    others = sorted((option for option in row.options if option != row.choice), key=lambda option: row.costs[option])
    costs = [f"{shown(option)} {_cost(row.costs[option])}" for option in others[:6]]
    return "; ".join([f"{word}: {shown(row.choice)}", *costs])


def _cost(cost: Any) -> str:
    if cost == 0:
        return "is as good"
    return "costs everything" if cost == math.inf else f"costs {amount(cost)}"


def _aside(text: str) -> None:
    say(textwrap.fill(text, terminal.width(), initial_indent="  | ", subsequent_indent="  |   "))
