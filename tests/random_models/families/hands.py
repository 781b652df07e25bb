"""Hands are dealt from a deck, by a shuffle or a card at a time."""

from random_models.templates import family

FAMILY = family(
    "summaries",
    "pools",
    share=5,
    BODY=(
        """
        deck = $DECK
        $DEAL
        return $READ, $READ
        """,
        """
        deck = [0, 1, 2, 3, 4]
        shuffle(deck)
        return $FOLD($MATCH for place, card in enumerate(deck))
        """,
        """
        deck = sample([0, 1, 2, 3, 3], 4)
        return $FOLD($OF_TWO for card, other in zip(deck, deck[1:]))
        """,
    ),
    DECK="[0, 1, 2, 3]  [1, 1, 2, 0]  [0, 0, 3, 3, 1]  list(range(4))  [$COIN, 1, 2]",
    DEAL=(
        "shuffle(deck)\nhand = deck[:$N]\ndeck = deck[-1:]",
        "shuffle(deck)\nhand = [deck.pop() for _ in range(2)]",
        "shuffle(deck)\nhand = deck[:2]\nif 1 not in hand:\n    shuffle(deck)\n    hand = deck[:1]",
        "shuffle(deck)\nhand = [deck.pop()]\nif hand[0] < 2:\n    hand.append(deck.pop($COIN))",
        "hand = sample(deck, $N)",
        "hand = [deck.pop(randrange(len(deck))) for _ in range(2)]",
        "hand = []\nfor turn in range($N):\n    card = choice(deck)\n    deck.remove(card)\n    hand.append(card)",
        "hand = []\nfor _ in range(2):\n    at = randrange(len(deck))\n    hand.append(deck[at])\n    del deck[at]",
        "shuffle(deck)\nhand = [deck.pop()]\nshuffle(deck)\nhand.append(deck[-1])",
        "hand = sample(deck, 1)\nfor card in hand:\n    deck.remove(card)\nhand += sample(deck, 1)",
        "hand = sample(deck, 1)\ndeck = [card for card in deck if card not in hand]\nhand += sample(deck, 1)",
        "shuffle(deck)\nhand = []\nfor card in deck:\n    hand.append(card)\n    if sum(hand) $OP 3:\n        break",
        "shuffle(deck)\nhand = [deck.pop()]\nwhile sum(hand) < 3:\n    hand.append(deck.pop())",
        "shuffle(deck)\nhand = deck[:1]\nif $LUCK:\n    hand += deck[1:3]",
        "shuffle(deck)\nhand = [deck.pop()]\nif 1 in deck:\n    deck.remove(1)\nshuffle(deck)\nhand.append(deck[0])",
        "shuffle(deck)\nhand = [deck[0] == deck[1], deck[2] == deck[$COIN]]\ndeck = [1]",
    ),
    READ="""sum(hand)  hand.count(1)  sorted(hand)  max(hand)  hand[0]  hand[-1]  len({x % 2 for x in hand})  sum(deck)
        1 in hand  max(Counter(x // 2 for x in hand).values())  max(hand) > max(deck, default=0)  deck[0]  len(deck)""",
    OF_TWO="card == other == 3  {card, other} == {0, 1}  card + other $OP 5  card < other and other == 2",
    FOLD="sum  any  all  max",
    MATCH="card == place  card != place  card == (place + 1) % 5  card == place and place < 3  card == place // 2",
)
