"""Loops that go on until something is drawn, as parts of a larger game."""

from random_models.templates import family

FAMILY = family(
    "summaries",
    "loops",
    HELPER=(
        "def part():\n    tries = 1\n    while $RARELY:\n        tries += 1\n    return tries",
        """
        def part():
            face = total = $COIN
            while face == 1:
                face = $RARELY
                total += 2 * face
            return total
        """,
        "def part():\n    face = $ROLL\n    while face == 2 and $RARELY:\n        face = $ROLL\n    return face",
        "def part():\n    total = 0\n    while total < 2:\n        total += 1 + $COIN\n    return total",
        "def part():\n    return 1 + part() if $RARELY else $K",
    ),
    RARELY="choices((0, 1), (15, 1))[0]  choices((0, 1), (9, 1))[0]",
    BODY=(
        "return $FOLD(part() for _ in range(2))",
        "first, second = part(), part()\nreturn $OF_BOTH",
        "first, second = part(), $COIN + part()\nreturn $OF_BOTH",
        "totals = sorted([part(), part(), $K])\nreturn $OF_SORTED",
    ),
    FOLD="sum  max  min",
    OF_BOTH="""first $OP second  max(first, second) $OP 2  min(first, second)  2 * first + second  first - second
        max(first, second) + first  max(first, second) - min(first, second)  (first > 1, second)  min(first, 2) + second
        max(first + second, 2)  max(first, 2 * second) - 3  (first < second, first > 1)""",
    OF_SORTED="totals[1]  sum(totals[1:])  totals[-1] - totals[0]  totals[0] > 1  totals[1] + 2 * totals[2]",
)
