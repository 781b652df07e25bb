"""A totals row that has no label known to the reader gives itself away by being the sum of the others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from trueodds.errors import InputError
from trueodds.logs.reading.numerals import Number
from trueodds.logs.reading.scanning import Scan

#: Among fewer rows, one equals the sum of the others too often by chance.
_FEWEST_OTHERS = 4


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
    others = sum(counts[kind] for kind, row in amounts.items() if any(row)) - 1
    suspect = others >= (2 if totals == "skip" or len(sums) > 1 else _FEWEST_OTHERS)
    places = range(len(scan.order))
    for end in (reversed(places), places):
        place = next(place for place in end if scan.order[place] in amounts)
        row = amounts[scan.order[place]]
        labelled = scan.rows[place] in scan.labelled
        if (
            (suspect or labelled)
            and any(row)
            and all(abs(2 * amount - total) <= 1e-9 * abs(total) for amount, total in zip(row, sums, strict=True))
        ):
            if totals is None and not labelled:
                raise InputError(
                    f"{source}, row {scan.rows[place]}: {row[0]} is the sum of the other rows. Is it a total?",
                    fix="If so, add --totals skip. If it is an observation, add --totals keep.",
                )
            scan.skip_row(place, "the sum of the other rows")
            return
