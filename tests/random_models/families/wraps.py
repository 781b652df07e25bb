"""A counter is masked to 16 or 32 bits, and may start so high that it wraps."""

from random_models.templates import family

FAMILY = family(
    "wraps",
    share=4,
    untwisted=25,
    needs=("counters", "simplify", "propagate", "liveness"),
    BODY=(
        """
        tries, turn = $START, 0
        while $GOING:
            turn += 1
            $COUNT
            if $LUCK:
                $THEN
        return $RESULT
        """,
    ),
    START="0  0  1  7  " * 10 + "65533  65535  4294967294  -1",
    GOING="turn < 3  turn < 2  " * 7 + "$RARELY",
    wrap="& 0xFFFF  % 65536  % 2**32  & 0xFFFFFFFF  " * 3 + "% 10000",
    COUNT=(
        *["tries = (tries + $GAIN) $wrap"] * 3,
        "tries += $GAIN\ntries = tries $wrap",
        "if $COIN:\n    tries = (tries + 1) $wrap",
    ),
    GAIN="1  1  2  3  $COIN  $COIN  randint(1, 3)  " * 2 + "$ROLL  30000 * $COIN",
    THEN="continue  pass  break  return tries  tries = (tries + 2) $wrap  " * 3 + "return -1  return 'lost'  tries = 0",
    RESULT="tries  " * 24 + "tries + 1  (tries + 65535) $wrap  tries > 2",
)
