"""A list or a string grows in a `while` loop, and is read as it grows and afterwards."""

from random_models.templates import family

FAMILY = family(
    "histories",
    share=6,
    BODY=(
        *[
            """
        rolls = $START
        turn = 0
        while $GOING and not ($TEST):
            turn += 1
            $GROW
        $END
        """
        ]
        * 3,
        """
        rolls = [$ROLL for _ in range(2)]
        fresh = rolls
        turn = 0
        while turn < 2 and 1 in fresh:
            turn += 1
            fresh = [$COIN for _ in range(fresh.count(1))]
            $JOIN
        $END
        """,
        """
        rolls = []
        kept = rolls
        turn = 0
        while $GOING and not ($AS_SET):
            turn += 1
            $APPEND
        return $AS_SET, $OF_SET
        """,
        """
        text = $TEXT
        turn = 0
        while $GOING and not ($FOUND):
            turn += 1
            $WRITE
        return $OF_TEXT
        """,
    ),
    GOING="turn < 3  turn < 2  " * 6 + "(turn < 1 or $RARELY)",
    START="[]  []  [1]  [2, 0]  [0] * 2  [$COIN]",
    GROW=(
        *("rolls.append($ROLL)", "rolls.append($COIN)", "rolls.extend([$COIN, 1])", "rolls += [$ROLL]"),
        *("rolls = rolls + [$COIN]", "if $LUCK:\n    rolls.append($COIN)", "rolls += [$COIN for _ in range(2)]"),
        *(
            "old = rolls\nrolls.append($ROLL)\nturn += len(old) > 2",
            "old = rolls\nrolls = rolls + [$COIN]\nturn += sum(old)",
        ),
    ),
    APPEND=(
        *("rolls.append($ROLL)", "rolls.append(choice((1, 1.0, True, 'a')))", "kept.append($COIN)"),
        "rolls.append($COIN)\nif $LUCK:\n    rolls = []",
    ),
    AS_SET="len(set(rolls)) > 1  set(rolls) == {0, 1}  all(x in rolls for x in (0, 1))  turn in kept",
    OF_SET="len(rolls)  len(set(kept))  sorted(map(repr, set(rolls)))  turn",
    JOIN="rolls = rolls + fresh  rolls += fresh  rolls.extend(fresh)  rolls = fresh + rolls",
    TEST="""rolls[-2:] == [1, 0]  rolls[-2:] == [1] * 2  rolls[-3:] == [1, 1]  2 in rolls  sum(rolls) > 2
        len(rolls) > 2  rolls.count(1) > 1  rolls and rolls[-1] == 1  len(set(rolls)) > 1  turn in rolls  False""",
    END=(
        *["return $READ"] * 3,
        "return $READ, $READ",
        "best = run = 0\nfor x in rolls:\n    $FOLD\n    best = max(best, run)\nreturn best",
        "score = $K\nfor x in rolls:\n    if x $OP 1:\n        $THEN\n    score += x + 1\nreturn score",
    ),
    FOLD="run = run + 1 if x else 0  run += x  run = x - run  run += turn",
    THEN="break  continue  return -1  score -= 2  score *= 2",
    READ="""len(rolls)  sum(rolls)  max(rolls)  min(rolls)  rolls.count($K)  $K in rolls  rolls[-1]  rolls[-2:]
        rolls[-3:-1]  rolls[:2]  not rolls  any(rolls)  all(rolls)  sum(1 for x in rolls if x $OP 1)  rolls[1:]
        rolls[0]  len([x for x in rolls if x])  max(x % 2 for x in rolls)  any(x $OP 1 for x in rolls)
        sum(TABLE[x % 3] for x in rolls)  '10' in ''.join(str(x) for x in rolls)""",
    TEXT="''  ''  'H'  choice('HT')",
    WRITE="""text += choice('HT')  text = text + choice(('H', 'TH', ''))  text += 'H' if $LUCK else 'T'
        text += choice('HT')  text = choice('HT') + text""",
    PATTERN="'HH'  'HTH'  'T'  'TH'  'HT'",
    FOUND="""$PATTERN in text  text.endswith($PATTERN)  text.endswith(($PATTERN, $PATTERN))  text[-2:] == $PATTERN
        text[-2:] in ('HH', 'TT')  text.count('H') > 1""",
    OF_TEXT="""$FOUND  len(text)  len(text)  text[-1:]  text.count($PATTERN)  text.startswith($PATTERN)  max(text)
        sum(x == 'H' for x in text)  len(set(text))""",
)
