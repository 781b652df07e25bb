"""A roll looks for its row in a table of weights."""

from random_models.templates import family

FAMILY = family(
    "scans",
    BODY=(
        """
        found = [0, 0, 0]
        for turn in range(2):
            roll = $WHOLE
            $BETWEEN
            for slot, weight in enumerate($WEIGHTS):
                if roll $ORDER weight:
                    found[slot] += 1
                    break
                roll -= weight
        return $READ
        """,
        """
        found = [$ROLL, 0, 0]
        reached = 0
        roll = $ANY
        $BETWEEN
        prize = 0
        for name, weight in $TABLE:
            reached += weight
            if $TEST:
                prize = name
                break
        return prize, $LEFT
        """,
        """
        roll = $WHOLE
        slot = 0
        limits = $WEIGHTS
        while slot < 3 and roll $ORDER limits[slot]:
            roll = $NEXT
            slot += 1
        return slot
        """,
        """
        found = [0, 0, 0]
        for turn in range(2):
            $KEYED
        return $READ
        """,
    ),
    KEYED=(
        "roll = $WHOLE\nif roll $ORDER 3:\n    found[roll % 3] += 1",
        "roll = randint(1, 6)\n$BETWEEN\nif roll <= 3:\n    found[roll - 1] += 1",
        "roll = randrange(5)\nif roll < 3:\n    found[roll] += roll\nelif roll == 3:\n    found[0] = 0",
        "roll = randrange(6)\nif roll >= 3:\n    found[roll - 3] = 1\nfound[0] += roll > 4",
        "found[int(random.random() * 2)] += 1",
        "roll = random.random() * 5\nif roll < 3:\n    found[int(roll)] += 1",
        "roll = random.random() * 2\nfound[int(roll)] += 1 + (roll < 0.5)",
        "found[int(random.random() * 4 - 2)] += 1",
    ),
    WHOLE="randrange(6)  randint(1, 7)  randrange(4) * 2  5 - randrange(6)  randint(-1, 4)",
    ANY="$WHOLE  $WHOLE  random.random() * 5  random.uniform(0, 4)  5 - random.random() * 5",
    BETWEEN="pass  pass  found[0] += 1  found.reverse()",
    ORDER="<  <=  <  <=  >  >=",
    WEIGHTS="(1, 2, 3)  [2, 2, 1]  (3, 0, 1)  (2, -1, 2)  range(1, 4)  (1.5, 2, 1)",
    TABLE="""zip('abc', $WEIGHTS)  enumerate($WEIGHTS)  {1: 1, 'b': 2, 2.5: 1}.items()  ((1, 1), (True, 1), (1.0, 2))
        (((1, 2), 1), ((1, 2), 2))""",
    TEST="roll $ORDER reached  reached $ORDER roll  roll - reached < 0  roll < reached and found[0]",
    NEXT="roll - limits[slot]  roll  limits[slot] - roll  roll * 2",
    READ="tuple(found)  max(found)  found[0]  0 in found",
    LEFT="found[0]  reached  0",
)
