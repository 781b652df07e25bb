"""Draws of random() meet in sums, differences and comparisons, in one step or across several."""

from random_models.templates import family

FAMILY = family(
    "volumes",
    BODY=(
        """
        luck, rival = $DRAW, $DRAW
        first = $LOOK
        $MOVE
        return first + 10 * ($LOOK)
        """,
        """
        luck, hits = $DRAW, 0
        for turn in range(2):
            rival = $DRAW
            hits += $TEST
            $MOVE
        return hits
        """,
        """
        total, turns = $START, 0
        while turns < 3 and total < $MARK:
            total += $DRAW
            turns += 1
        return $OF_TOTAL
        """,
        """
        spins = [$DRAW for _ in range($N)]
        return $OF_SPINS
        """,
    ),
    DRAW="random.random()  " * 4 + "random.uniform(-1, 1)  1 - random.random()  random.random() * 2",
    START="0  0  0.25  $COIN",
    MARK="1  1  0.5  1.5  0.75  1 / 3  0  2",
    MOVE=(
        *("luck += rival", "luck -= rival", "luck = rival", "luck = max(luck, rival)", "luck, rival = rival, -luck"),
        *("luck = (luck + rival) / 2", "luck = abs(luck - rival)", "if $COIN:\n    luck += rival", "rival = luck"),
    ),
    RANK="<  <  <=  >  >=",
    TEST="""luck $OP rival  luck + rival $RANK $MARK  luck - rival $RANK $CHANCE  2 * luck $RANK rival + $CHANCE
        abs(luck - rival) < $CHANCE  luck $RANK $CHANCE  min(luck, rival) > $CHANCE  luck + rival - luck < rival""",
    LOOK="$TEST  $TEST  $TEST  int(luck + rival)  round(luck - rival)  (luck + rival) % 1 < $CHANCE",
    OF_TOTAL="turns  turns  turns, total $RANK $MARK  int(total)",
    OF_SPINS="""sum(spins) $RANK $MARK  max(spins) - min(spins) < $CHANCE  spins.index(max(spins))  int(sum(spins))
        spins == sorted(spins)  sorted(spins)[1] < $CHANCE  sum(x > spins[0] for x in spins)
        sum(spins) / len(spins) < spins[-1]  sum(sorted(spins)[1:]) $RANK $MARK""",
)
