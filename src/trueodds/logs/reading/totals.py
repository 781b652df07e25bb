"""A totals row that has no label known to the reader gives itself away by being the sum or mean of the others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice

from trueodds.errors import InputError
from trueodds.logs.reading.numerals import Number
from trueodds.logs.reading.scanning import Scan

#: Among fewer rows, one equals the sum of the others too often by chance.
_FEWEST_OTHERS = 4
#: A total may share its end of the table with a mean, a maximum and the like.
_MOST_SUMMARIES = 4


def skip_unlabelled_total(
    source: str, scan: Scan, amounts: Mapping[int, tuple[Number, ...]], totals: str | None
) -> None:
    """`amounts` holds the numbers that a total would add up, for each kind of row that is in use."""
    if totals == "keep" or not amounts:
        return
    counts = Counter(scan.order)
    sums = [
        sum(amount * counts[kind] for kind, amount in zip(amounts, column, strict=True))
        for column in zip(*amounts.values(), strict=True)
    ]
    rows = sum(counts[kind] for kind in amounts)
    filled = sum(counts[kind] for kind, row in amounts.items() if any(row))
    suspect = filled > (2 if totals == "skip" or len(sums) > 1 else _FEWEST_OTHERS)
    marked = scan.labelled | scan.set_apart
    places = range(len(scan.order))
    for end in (reversed(places), places):
        outer = list(islice((place for place in end if scan.order[place] in amounts), _MOST_SUMMARIES))
        for size in range(min(len(outer), rows - 1), 0, -1):
            block = outer[:size]
            apart = all(scan.rows[place] in marked for place in block)
            if not apart and (size > 1 or not suspect):
                continue
            values = [amounts[scan.order[place]] for place in block]
            rest = [total - sum(column) for total, column in zip(sums, zip(*values, strict=True), strict=True)]
            for place, row in zip(block, values, strict=True):
                if what := _summary(row, rest, rows - size if apart else 0):
                    if totals is None and not all(scan.rows[place] in scan.labelled for place in block):
                        raise InputError(
                            f"{source}, row {scan.rows[place]}: {row[0]} is the {what} of the other rows. "
                            "Is it a summary?",
                            fix="If so, add --totals skip. If it is an observation, add --totals keep.",
                        )
                    for summary in block:
                        scan.skip_row(summary, f"the {what} of the other rows" if size == 1 else "a summary")
                    return


def _summary(row: Sequence[Number], sums: Sequence[Number], others: int) -> str | None:
    """What the row is of the others, if anything. With `others` 0, a mean is not looked for."""
    if any(row) and all(abs(amount - total) <= 1e-9 * abs(total) for amount, total in zip(row, sums, strict=True)):
        return "sum"
    rounded = others > 1 and all(
        abs(amount - total / others) <= (0.5 if isinstance(amount, int) else 0.05)
        for amount, total in zip(row, sums, strict=True)
    )
    return "mean" if rounded and any(row) else None
