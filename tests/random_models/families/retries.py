"""A round is thrown away until its draws will do, as in a mulligan."""

from random_models.templates import family

FAMILY = family(
    "summaries",
    "loops",
    share=2,
    BODY=(
        """
        deck, tries = $DECK, 0
        while True:
            $DEAL
            if not ($BAD):
                break
            $AGAIN
        return $READ
        """,
        """
        deck, tries = $DECK, 0
        $deal
        while $BAD:
            $AGAIN
            $deal
        return $READ
        """,
    ),
    DECK="[0, 1, 2]  [0, 1, 2]  [2, 0, 1]",
    DEAL=(
        "shuffle(deck)\nhand = deck[:2]",
        "hand = sample(deck, 2)",
        "hand = [choices((0, 1, 2), (1, 4, 3))[0], $COIN]",
        "hand = deck[:1]\nshuffle(deck)\nhand.append(deck[0])",
    ),
    BAD="hand == [0, 1]  hand == [0, 1]  hand[0] == 0 and hand[1]  hand == [0, 1] and tries < 2",
    AGAIN="pass  pass  tries += 1  tries += 1  tries = 1  deck.reverse()  tries += hand[0]",
    READ="sum(hand)  hand[0]  tries  tries > 0, hand[-1]  deck[-1]  tries + hand[0]",
)
