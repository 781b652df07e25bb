"""Tables for notebooks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction

from trueodds.results.numbers import Bounded, Number, as_decimal

MOST_ROWS = 30


def html_table(caption: str, headings: Sequence[str], rows: Iterable[Sequence[str]], notes: Iterable[str] = ()) -> str:
    from html import escape

    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(line("td", row) for row in rows)
    table = (
        f"<table><caption>{escape(caption)}</caption><thead>{line('th', headings)}</thead><tbody>{body}</tbody></table>"
    )
    return table + "".join(f"<p>{escape(note)}</p>" for note in notes)


def short(number: Number) -> str:
    """Six significant digits, never rounded to 0 or 1."""
    decimal = as_decimal(number)
    if decimal and abs(decimal.adjusted()) > 300:
        return f"{decimal:.5e}"
    text = f"{float(decimal):.6g}"
    return ">0.999999" if text == "1" and number < 1 else text


def exactness(number: Number) -> str:
    if isinstance(number, Fraction):
        return f"exactly {number}" if max(abs(number.numerator), number.denominator) < 10**18 else "exact"
    if isinstance(number, Bounded) and f"{number.low:.7g}" == f"{number.high:.7g}":
        return "bounded"
    return f"between {number.low:.10g} and {number.high:.10g}" if isinstance(number, Bounded) else "floating"
