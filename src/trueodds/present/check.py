"""The answer to `check`, with the account of what was read from the log."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from trueodds.analysis.arithmetic import Sampled
from trueodds.errors import abridged
from trueodds.logs.log import Example, Rows
from trueodds.logs.reading.numerals import ratio
from trueodds.logs.verdict import SMALLEST_P, Between, Difference, Verdict
from trueodds.present import context
from trueodds.present.answer import Answer, Block, Chance, Change, Column, Points, Quantity, Table
from trueodds.present.numbers import amount, number_json, one_in, percent
from trueodds.present.values import counted, listed, members, settings
from trueodds.request import Request
from trueodds.typed import spelling

_MOST_NAMED = 10
_LAYOUTS = {
    "runs": "a row per run",
    "tries": "one try after another",
    "tally": "a tally",
    "histogram": "a histogram",
    "batches": "hits and tries per row",
}
_SINGULAR = {"runs": "run", "tries": "try"}


def check_answer(request: Request[Any], verdict: Verdict) -> Answer:
    blocks: list[Block] = [verdict.sentence, *what_was_read(verdict)]
    if len(verdict.cells) > 1:
        blocks.append(_counts_table(verdict))
    blocks += _named("Impossible under the model", verdict.impossible)
    blocks += _named("Too far out for a log of this length", verdict.outliers)
    if not verdict.impossible:
        blocks += [" ".join(_sizes(verdict)), " ".join(_tests(verdict))]
    notes = [*verdict.notes, *context.warnings(request, fields_behind(verdict.of))]
    return Answer(context.title(request), blocks, notes, {**context.naming(request), **_verdict_data(verdict)})


def fields_behind(field: str | None) -> list[str] | None:
    return [field] if field and field.isidentifier() and field != "result" else None


def estimate_data(value: float, low: float, high: float) -> Any:
    """As a Quantity it would be footnoted "sampled", which to a reader means that we simulated."""
    return number_json(Sampled(value, low, high))


def p_value(value: float, name: str = "p") -> str:
    return f"{name} < {SMALLEST_P:g}" if value == SMALLEST_P else f"{name} = {value:.{2 if value > 0.1 else 3}g}"


def _counts_table(verdict: Verdict) -> Table:
    cells = verdict.cells
    columns: list[tuple[Column, Sequence[Any]]] = [
        (Column("setting"), [settings(dict(cell.setting)) for cell in cells]),
        (
            Column("outcome"),
            [str(cell.outcome) if isinstance(cell.outcome, Between) else cell.outcome for cell in cells],
        ),
        (Column("observed"), [cell.observed for cell in cells]),
        (Column("expected"), [Quantity(_tidy(cell.expected)) for cell in cells]),
        (Column("out of", key="among"), [cell.among if cell.among != verdict.n else "" for cell in cells]),
        (
            Column("departs"),
            [("too " + ("many" if cell.observed > cell.expected else "few")) * cell.departs for cell in cells],
        ),
    ]
    filled = [(column, values) for column, values in columns if any(value != "" for value in values)]
    return Table("counts", [column for column, _ in filled], list(zip(*(values for _, values in filled), strict=True)))


def _named(heading: str, found: Sequence[Rows]) -> list[str]:
    named = "; ".join(f"{rows.what} ({rows.place})" for rows in found[:_MOST_NAMED])
    more = f"; and {len(found) - _MOST_NAMED:,} more" if len(found) > _MOST_NAMED else ""
    return [f"{heading}: {named}{more}."] if found else []


def _sizes(verdict: Verdict) -> Iterator[str]:
    if difference := verdict.difference:
        show, change = (_rate, Points) if difference.is_rate else (amount, Change)
        low, high = (change(end - difference.expected) for end in (difference.low, difference.high))
        yield (
            f"The {difference.what} is {show(difference.observed)} in the log and {show(_tidy(difference.expected))} "
            f"in the model: a difference of {change(_tidy(difference.size))} (95% interval: {low} to {high})."
        )
    if (total := verdict.total) and total.chance < 0.5:
        side = "more" if total.observed >= total.expected else "less"
        chance = max(total.chance, SMALLEST_P)
        figure = f"{percent(chance)} ({one_in(chance)})" if chance > 1e-6 else f"{chance:.5g}"
        yield (
            f"A total of {amount(_tidy(total.observed))} or {side}, where {amount(_tidy(total.expected))} is expected, "
            f"has a chance of {'under ' * (chance == SMALLEST_P)}{figure}."
        )


def _tidy(value: float) -> float:
    """Without its rounding error, an expected 6 is written 6 and not 6.0000."""
    return float(f"{value:.12g}")


def _rate(rate: float) -> str:
    return f"{rate:.0%}" if rate in (0, 1) else percent(rate)


def _tests(verdict: Verdict) -> Iterator[str]:
    yield f"{p_value(verdict.p_value)} ({verdict.method})."
    if not verdict.fits and verdict.anytime_p_value != verdict.p_value:
        yield f"If you stopped because it looked bad, take {p_value(verdict.anytime_p_value)} (--stopped-early)."
    if (needed := verdict.needed) and verdict.difference:
        more = f"{needed.more:,} more" if needed.more else "this log has enough"
        yield (
            f"Exposing a {verdict.difference.what} that is off by {needed.difference * 100:g}% of itself, four times "
            f"in five, takes about {observations(needed.observations, verdict.unit)}: {more}."
        )


def _verdict_data(verdict: Verdict) -> dict[str, Any]:
    total, needed = verdict.total, verdict.needed
    return {
        **members(verdict, "n unit p_value anytime_p_value fits sentence method of"),
        "difference": verdict.difference and _difference_data(verdict.difference),
        "total": total
        and {"observed": total.observed, "expected": Quantity(total.expected), "chance": Chance(total.chance)},
        "needed": needed and vars(needed),
        "impossible": _rows_data(verdict.impossible),
        "outliers": _rows_data(verdict.outliers),
        "reading": reading_data(verdict),
    }


def _difference_data(difference: Difference) -> dict[str, Any]:
    low, high, expected = difference.low, difference.high, difference.expected
    return {
        "what": difference.what,
        "observed": estimate_data(difference.observed, low, high),
        "expected": Quantity(expected),
        "size": estimate_data(difference.size, low - expected, high - expected),
    }


def observations(count: int, unit: str) -> str:
    return f"{count:,} {_SINGULAR[unit] if count == 1 else unit}"


def what_was_read(verdict: Verdict) -> list[str]:
    reading, outcome = verdict.reading, [f"The model's outcome is: {verdict.of}."] * bool(verdict.of)
    if ratio(reading.source) and reading.rows_used == 1:
        return [" ".join([f"Read {verdict.counted}.", *outcome, *reading.notes])]
    columns = listed(name if name == role else f"{name} ({role})" for name, role in reading.columns.items())
    lines = [
        f"Read {verdict.counted}, from {counted(reading.rows_used, 'row')} of {reading.source}, "
        f"as {_LAYOUTS[reading.layout]}. Column{'s' * (len(reading.columns) > 1)}: {columns}."
    ]
    lines += [*outcome, *(f"Skipped {rows.place}: {rows.what}." for rows in reading.skipped)]
    understood = "; ".join(f"row {it.row} ({_written(it.written)}) as {_meaning(it)}" for it in reading.examples)
    return [" ".join([*lines, *reading.notes]), f"Understood {understood}."]


def _written(cell: Any) -> str:
    text = ", ".join(_written(item) for item in cell if item != "") if type(cell) is tuple else spelling(cell)
    return abridged(text.strip() or "nothing", 60)


def _meaning(example: Example) -> str:
    seen = example.meaning
    is_try = type(seen.value) is bool or seen.tries == 1
    said = ("a hit" if seen.value else "a miss") if is_try else abridged(str(seen), 60)
    times = "" if example.count is None else f", {_written(example.count)} times"
    return said + "".join(f" with {name}={spelling(value)}" for name, value in seen.setting) + times


def reading_data(verdict: Verdict) -> dict[str, Any]:
    reading = verdict.reading
    examples = [{"row": it.row, "written": _written(it.written), "meaning": _meaning(it)} for it in reading.examples]
    worked_out = {"counted": verdict.counted, "examples": examples, "skipped": _rows_data(reading.skipped)}
    return members(reading, "source layout columns rows_used notes") | worked_out


def _rows_data(found: Sequence[Rows]) -> list[dict[str, Any]]:
    return [members(rows, "what count first") for rows in found]
