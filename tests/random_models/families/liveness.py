"""Something is worked out or drawn, and never needed."""

from random_models.templates import family

FAMILY = family(
    "liveness",
    share=2,
    BODY=(
        """
        roll = $ROLL
        spare = $ROLL
        $IDLE
        return roll
        """,
        """
        total = spare = 0
        $LOOP
            roll = $ROLL
            $IDLE
            total += roll
        return total
        """,
        """
        total = spare = other = 0
        $LOOP
            roll = $ROLL
            if $TEST:
                $ARM
            elif $TEST:
                if $TEST:
                    $ARM
            else:
                $ARM
            total += $READ
        return $READ
        """,
    ),
    TEST=(
        "spare $OP roll",
        "other $OP 1",
        "roll $OP 2 and spare $OP 1",
        "spare $OP 1 or other $OP roll",
        "$ROLL $OP 2",
    ),
    ARM=(
        "spare = roll",
        "other = 1",
        "spare = other",
        "other = $ROLL",
        "pass",
        "continue",
        "spare = 1 // roll",
        "break",
    ),
    READ="roll  roll  total  total  spare  other",
    IDLE=("spare = $VALUE", "spare = $VALUE", "print($VALUE)", "if spare $OP 1:\n    spare = $VALUE", "$VALUE"),
    VALUE="""spare + roll  roll * 2 - 1  roll / 2  roll % 3  $ROLL  (roll, spare)  f'{roll:3}'  '%d' % roll  -roll
        max(roll, 1)  round(roll, 1)  float(roll)  {roll: 1}  roll $OP 2  '-' * roll  randrange(roll + 2)  roll & 1
        '{:.1f}'.format(roll)  f'{roll}'  abs(roll)  int(roll)  len([roll])  choices((1, 2), (roll + 2, 1))""",
)
