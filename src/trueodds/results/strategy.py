"""What to choose, for everything that the player can see."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from trueodds.decision import Decision
from trueodds.errors import InputError, nearest_names
from trueodds.matching import fits, natural, position
from trueodds.results import notebook, strategy_file
from trueodds.results.portable import portable
from trueodds.results.rows import Point, Row, Summary, merged, natural_rows
from trueodds.solve.outcomes import is_number, sort_key

_OTHER_MODEL = "It may be for another model or other parameters: work one out for this one with `best`."


class Strategy:
    """A table from (name, options, seen) to an option. Pass it as `strategy=`, or call it as a chooser.

    `value` is its mean. It is `optimal` if no such table does better; if the search stopped first, none passes `bound`.
    `notes` say where seeing more would do better. With an `opponent`, which names decisions, it holds both sides.
    """

    def __init__(
        self,
        summary: Summary,
        choices: Sequence[tuple[Decision, int]],
        rows: Callable[[], list[Row]],
        is_yes_or_no: bool = False,
    ) -> None:
        """`rows` gives one row for each of `choices`, and is called only when costs are asked for."""
        self._summary, self._make_rows, self._is_yes_or_no = summary, rows, is_yes_or_no
        self.model, self.goal, self.value, self.optimal, self.bound = summary[:5]
        self.endless, self.states, self.engine, self.notes = summary[5:9]
        self.opponent, self.per, self.ignored = summary.opponent, summary.per, summary.ignored
        self._choices = choices
        self._rows: list[Row] | None = None
        self._lock = threading.Lock()

    @property
    def rows(self) -> list[Row]:
        with self._lock:
            if self._rows is None:
                self._rows = natural_rows(self._make_rows())
            return self._rows

    def __call__(self, name: str, options: tuple[Any, ...], seen: dict[str, Any]) -> Any:
        decision = self._heeded(name, options, seen)
        if self._summary.open_ended and (place := self._beyond_the_rows(decision)) is not None:
            return options[place]
        return options[self._choices[self._find(decision)][1]]

    def row(self, name: str, options: Iterable[Any], seen: Mapping[str, Any]) -> Row:
        """The row for this decision, with what each option costs."""
        return self.rows[self._find(self._heeded(name, options, seen))]

    def choice(self, name: str, /, **seen: Any) -> Any:
        """The option to take at this decision, on seeing these values."""
        wanted = self._heeded(name, (), seen)
        matches = [self._choices[index] for index in self._closest(wanted, _seen)]
        if not matches:
            raise self._no_row(wanted)
        answers = list(dict.fromkeys(decision.options[option] for decision, option in matches))
        if len(answers) > 1:
            offers = {decision.options for decision, _ in matches}
            cause = "which options are offered" if len(offers) > 1 else "the classes of what is seen"
            raise InputError(
                f"The choice at {name!r} depends on {cause}: it is one of {_listed(answers)}.",
                fix="Call the strategy itself: strategy(name, options, seen).",
            )
        return natural(answers[0])

    def records(self) -> list[dict[str, Any]]:
        """Rows for `pandas.DataFrame`, in floats."""
        records = []
        for row in self.rows:
            own = {"decision": row.name, "choice": row.choice, "reached": row.reached}
            seen = {f"seen {name}" if name in own else name: value for name, value in row.seen.items()}
            costs = {f"cost of {option}": float(cost) for option, cost in row.costs.items()}
            records.append({"decision": row.name} | seen | own | costs)
        return records

    def save(self, path: str | PathLike[str]) -> None:
        strategy_file.write(Path(path), self._summary, self.rows)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Strategy:
        """Reads what `save` wrote. The file is only data: nothing in it is run or imported."""
        return _from_rows(*strategy_file.read(Path(path)))

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_rows, (self._summary, self.rows)

    def __repr__(self) -> str:
        quality = "optimal" if self.optimal else f"bound {notebook.short(self.bound)}"
        worth = f"{self._measure} {notebook.short(self.value)}"
        return f"<Strategy for {self.model}: {worth}, {quality}, {len(self._choices)} rows>"

    def _repr_html_(self) -> str:
        tables: dict[Hashable, list[Point]] = {}
        for row in (row for row in self.rows if row.settled):
            point = Point(tuple(row.seen[name] for name in sorted(row.seen)), (row.choice, row.options), row)
            tables.setdefault((row.name, frozenset(row.seen)), []).append(point)
        ranges = [[point.payload for point in group] for table in tables.values() for group in merged(table)[1]]
        rows = list(map(_cells, ranges[: notebook.MOST_ROWS]))
        more = [f"{len(ranges) - len(rows)} more follow: see rows or records()."] if len(ranges) > len(rows) else []
        caption = f"{self.model}: {self._measure} {notebook.short(self.value)} ({notebook.exactness(self.value)})"
        return notebook.html_table(
            caption, ("decision", "seeing", "choose", "other options cost"), rows, [*more, *self.notes]
        )

    @property
    def _measure(self) -> str:
        return "rate" if self.per else "mean"

    def _heeded(self, name: str, options: Iterable[Any], seen: Mapping[str, Any]) -> Decision:
        ignored = self.ignored
        return Decision.of(name, options, {key: seen[key] for key in seen if key not in ignored} if ignored else seen)

    def _beyond_the_rows(self, wanted: Decision) -> int | None:
        """Past the last rows any choice is proved to do, so it is the one made most often."""
        if wanted in self._asked or self._closest(wanted, _seen):
            return None
        return self._usual_choices.get(_shape(wanted))

    @cached_property
    def _usual_choices(self) -> dict[Hashable, int]:
        counts = Counter((_shape(decision), option) for decision, option in self._choices)
        return dict(each for each, _ in reversed(counts.most_common()))

    @cached_property
    def _asked(self) -> dict[Decision, int]:
        """Each row's index. Decisions that are only like a row's join them as they are asked."""
        return {decision: index for index, (decision, _) in enumerate(self._choices)}

    @cached_property
    def _places(self) -> dict[int, list[int]]:
        """The rows' indices, by a hash of what is seen in which classes have no part."""
        places: dict[int, list[int]] = {}
        for index, (decision, _) in enumerate(self._choices):
            places.setdefault(hash(portable(_seen(decision))), []).append(index)
        return places

    def _closest(self, wanted: Decision, part: Callable[[Decision], Hashable]) -> list[int]:
        """The rows that have this part as wanted. Failing that, classes go by their names, and then may be left out."""
        near = self._places.get(hash(portable(_seen(wanted))), [])
        parts, sought = {index: part(self._choices[index][0]) for index in near}, part(wanted)
        if same := [index for index in near if parts[index] == sought]:
            return same
        parts, sought = {index: portable(parts[index]) for index in near}, portable(sought)
        return [it for it in near if parts[it] == sought] or [it for it in near if fits(parts[it], sought)]

    def _find(self, decision: Decision) -> int:
        if decision not in self._asked:
            found = self._closest(decision, lambda each: (_seen(each), each.options))
            if not found:
                raise self._no_row(decision)
            if len({self._choices[index][1] for index in found}) > 1:
                raise InputError(
                    f"The choice at {decision.name!r} depends on the classes of what is seen or offered.",
                    fix="Give the objects themselves.",
                )
            self._asked[decision] = found[0]
        return self._asked[decision]

    def _no_row(self, wanted: Decision) -> InputError:
        start, name = f"The strategy for {self.model}", wanted.name
        known = [decision for decision, _ in self._choices if decision.name == name]
        if not known:
            names = nearest_names(name, dict.fromkeys(decision.name for decision, _ in self._choices))
            return InputError(f"{start} has no decision named {name!r}.", fix=f"{names} {_OTHER_MODEL}")
        if not any(dict(decision.seen).keys() == dict(wanted.seen).keys() for decision in known):
            has, given = (", ".join(dict(decision.seen)) or "nothing" for decision in (known[0], wanted))
            return InputError(f"{start} decides {name!r} on seeing {has}, but was shown {given}.", fix=_OTHER_MODEL)
        if alike := self._closest(wanted, _seen):
            options = self._choices[alike[0]][0].options
            return InputError(
                f"{start} has the options {_listed(options)} at {name!r}, not {_listed(wanted.options)}.",
                fix=_OTHER_MODEL,
            )
        seen = ", ".join(f"{variable}={value!r}" for variable, value in wanted.seen)
        return InputError(f"{start} has no row for {name!r} with {seen}, which cannot happen there.", fix=_OTHER_MODEL)


def is_for_a_chance(strategy: Strategy) -> bool:
    """Whether every outcome is True or False. Only a strategy that has just been worked out knows."""
    return strategy._is_yes_or_no


def size_of(strategy: Strategy) -> int:
    """How many rows it has, without working them out."""
    return len(strategy._choices)


def names_in(strategy: Strategy) -> list[str]:
    """Those of its decisions."""
    return list(dict.fromkeys(decision.name for decision, _ in strategy._choices))


def is_open_ended(strategy: Strategy) -> bool:
    """Whether it was found without knowing every state that its player could see."""
    return strategy._summary.open_ended or bool(strategy._summary.ignored)


def restated(strategy: Strategy, **changes: Any) -> Strategy:
    """The same table, with changes to its summary."""
    summary = strategy._summary._replace(**changes)
    return Strategy(summary, strategy._choices, strategy._make_rows, strategy._is_yes_or_no and not summary.per)


def _shape(decision: Decision) -> Hashable:
    return decision.name, portable(decision.options), frozenset(name for name, _ in decision.seen)


def _from_rows(summary: Summary, rows: list[Row]) -> Strategy:
    choices = [(Decision.of(row.name, row.options, row.seen), position(row.options, row.choice)) for row in rows]
    return Strategy(summary, choices, lambda: rows)


def _seen(decision: Decision) -> Hashable:
    return decision.name, frozenset(decision.seen)


def _listed(values: Iterable[Any]) -> str:
    return ", ".join(map(repr, values))


def _cells(rows: list[Row]) -> tuple[str, ...]:
    """One line of a notebook's table, for neighbouring rows that agree."""

    def seen(name: str) -> str:
        values = sorted({row.seen[name] for row in rows}, key=sort_key)
        is_range = len(values) > 2 and all(map(is_number, values))
        return f"{name} {values[0]} to {values[-1]}" if is_range else f"{name} {' or '.join(map(str, values))}"

    def cost(option: Any) -> str:
        ends = (notebook.short(end(row.costs[option] for row in rows)) for end in (min, max))
        return f"{option} {' to '.join(dict.fromkeys(ends))}"

    first, remark = rows[0], "" if any(row.reached for row in rows) else " (never reached)"
    costs = ", ".join(cost(option) for option in first.options if option != first.choice)
    return first.name, ", ".join(map(seen, first.seen)), f"{first.choice}{remark}", costs
