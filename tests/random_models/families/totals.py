"""The best or the sum of a few totals that have no bound, by itself or held against a mark."""

from random_models.templates import family

FAMILY = family(
    "summaries",
    "side by side",
    share=4,
    untwisted=40,
    needs=("simplify", "propagate", "liveness"),
    HELPER=(
        "def part():\n    tries = $K\n    while $RARELY:\n        tries += $GAIN\n    return tries",
        "def part():\n    total = $COIN\n    while $RARELY:\n        total += $GAIN\n    return total + $K",
        """
        def part():
            total = $K
            while True:
                total += $GAIN
                if not $RARELY:
                    return total
        """,
    ),
    GAIN="1  1  2  3",
    RARELY="choices((0, 1), (15, 1))[0]  choices((0, 1), (31, 1))[0]  choices((1, 0), (2, 45))[0]",
    BODY=("return $PICK(part() for _ in range(2))$THEN", *["first, second = part(), part()\nreturn $OF_BOTH$THEN"] * 3),
    PICK="max  min",
    MARK="1  2  3  4  5",
    THEN=("", "", "+ $K", *["$OP $MARK"] * 4),
    OF_BOTH="""$PICK(first, second)  $PICK(first, second + $K)  $PICK(first, 2 * second) - $K
        sorted([first, second])[0]
        $PICK(first + 1, second) + $COIN  max(first, second, $MARK)  $GAIN * $PICK(first, second)""",
)
