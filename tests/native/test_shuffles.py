"""Shuffled lists in machine code, against CPython and closed forms. Set TRUEODDS_MODELS for more random models."""

import os
import random
from fractions import Fraction
from math import comb

import pytest
from language.oracle import brute_force
from random_models.asking import compiler_for, distribution_of, explorer_for
from random_models.props import load

from trueodds import best, choose, odds
from trueodds.engine.unsupported import UnsupportedError
from trueodds.language.compiler import PASSES

DECKS = ["[0, 1, 2, 3]", "[1, 1, 2, 0, 0]", "list('abca')", "[1, True, 1.0, None]", "[(0, 1), (1, 0), (0, 1), -1]"]
#: Each keeps the list in one variable.
MOVES = """seen += (deck.pop(),); seen += (deck.pop(0),); seen += (deck.pop(1),); seen += (deck.pop(-2),);
    seen += (deck[0],); seen += (deck[-1],); seen += (deck[2 * randrange(2) - 1],); seen += (deck[3],);
    seen += (len(deck),); seen += (not deck, bool(deck)); seen += (1 if deck else 0,); seen += tuple(deck[:2]);
    seen += tuple(deck[-2:]); seen += tuple(deck[1:3]); seen += tuple(deck[-3:-1]); seen += tuple(deck[::2]);
    seen += tuple(deck[1:-1]); seen += (1 in deck,); deck = deck[1:]; deck = deck[:-2]; deck = deck[:]; deck = deck[:2];
    del deck[0]; del deck[-1]; del deck[:2]; del deck[-2:]; del deck[2:]; deck[1] = 7; deck[-1] = 7; deck[:1] = [7, 8];
    deck[:0] = [7]; deck[-1:] = []; deck[:1] = 5; deck.append(9); deck.append(deck.pop(0)); deck.insert(0, 9);
    deck.insert(-1, 9); deck.insert(2, deck.pop()); deck.extend([5]); deck += [5]; deck = deck + [5]; deck = [5] + deck;
    deck.reverse(); deck.clear(); deck = [4, 5]; shuffle(deck); deck = deck[1:3] * 2; seen += (choice(deck),);
    deck, spare = spare, deck; seen += tuple(card for card in deck[:1]); deck = deck[0:1] if deck else deck"""
#: These give it a second name, which the native engine may decline.
ALIASES = "spare = deck; spare = [deck][0]; spare.append(3); spare.extend(deck[:1]); seen += (spare is deck,)"
ENDS = ["len(deck)", "tuple(deck[:1]), len(deck)", "tuple(deck)", "tuple(deck[-1:]), tuple(spare[:2])"]


def natively(model, passes=PASSES):
    explorer = explorer_for(compiler_for(model, passes - {"summaries"}), "native")
    found = dict(distribution_of(explorer).items())
    assert explorer.engine == "native"
    return found


def model_of(deck, moves, end):
    """Errors are caught move by move, since the list must be whole after one."""
    lines = [f"try:\n        {move}\n    except (IndexError, TypeError):\n        seen += ('error',)" for move in moves]
    body = "\n    ".join(
        [f"deck, spare, seen = {deck}, [6], ()", "shuffle(deck)", *lines, f"return repr((seen, {end}))"]
    )
    return load(f"from random import choice, randrange, shuffle\nG = 0\ndef model():\n    {body}\n")


def moves_in(text):
    return [move.strip() for move in text.split(";")]


@pytest.mark.parametrize("first", range(0, len(moves_in(MOVES)), 3))
def test_each_move_on_a_shuffled_list(first):
    model = model_of(DECKS[first % len(DECKS)], moves_in(MOVES)[first : first + 3], "deck[:1], tuple(deck)")
    assert natively(model) == brute_force(model)


@pytest.mark.parametrize("number", range(int(os.environ.get("TRUEODDS_MODELS", "5"))))
def test_moves_in_any_order(number):
    dice = random.Random(number)
    moves = dice.choices(moves_in(MOVES) + moves_in(ALIASES), k=4)
    model = model_of(
        dice.choice(DECKS), [dice.choice(["", "", "if randrange(2): "]) + it for it in moves], dice.choice(ENDS)
    )
    try:
        assert natively(model, dice.choice([PASSES, {"simplify"}])) == brute_force(model)
    except UnsupportedError as objection:
        assert any(word in objection.explanation for word in ("another variable", "identity", "many cards"))


def test_a_whole_deck_is_dealt_card_by_card():
    def first_ace():
        deck = list(range(7)) * 4
        random.shuffle(deck)
        while deck.pop() != 0:
            pass
        return 27 - len(deck)

    found = odds(first_ace, engine="native", exact=True)
    assert found.engine == "native"
    assert dict(found.items()) == {k: Fraction(comb(27 - k, 3), comb(28, 4)) for k in range(25)}


def test_more_cards_than_fit_in_a_word():
    def two_from_a_shoe():
        shoe = [0] * 300 + list(range(1, 40))
        random.shuffle(shoe)
        return shoe.pop() + shoe.pop(0) == 0

    assert natively(two_from_a_shoe)[True] == Fraction(300 * 299, 339 * 338)


def test_discards_are_shuffled_back():
    def fight():
        pile, discards, damage = [3, 3, 0, 0, 1], [], 0
        random.shuffle(pile)
        for _ in range(7):
            if not pile:
                pile, discards = discards, []
                random.shuffle(pile)
            damage += (card := pile.pop())
            discards.append(card)
        return damage - 7

    pairs = {6: 1, 4: 2, 3: 4, 1: 2, 0: 1}
    assert natively(fight) == {damage: Fraction(count, 10) for damage, count in pairs.items()}


def test_no_summary_lists_the_orders_of_a_bag_that_is_still_to_be_dealt():
    def pieces():
        bag, score = [], 0
        while score < 14:
            if not bag:
                bag = list(range(7))
                random.shuffle(bag)
            score += bag.pop() % 2 + random.randrange(2)
        return score

    compiler = compiler_for(pieces, PASSES)
    assert not compiler.summarise(5_000_000)


def red_or_black():
    deck = [1, -1] * 6
    random.shuffle(deck)
    lead = 0
    while deck and choose("move", ["draw", "stop"], lead=lead, left=len(deck)) == "draw":
        lead += deck.pop()
    return lead


def test_best_play_sees_no_unread_card():
    def worth(red, black):
        if not red or not black:
            return Fraction(red)
        return max(0, (red * (1 + worth(red - 1, black)) + black * (worth(red, black - 1) - 1)) / (red + black))

    found = best(red_or_black, engine="native")
    assert (found.value, found.engine) == (worth(6, 6), "native")


def test_a_step_that_takes_many_cards_is_left_to_python():
    def hand(size):
        deck = list(range(8)) * 2
        random.shuffle(deck)
        cards = deck[:size]
        while random.randrange(2):
            cards.reverse()
        return cards[0]

    assert odds(hand, {"size": 4}, engine="native").pmf(0) == Fraction(1, 8)
    with pytest.raises(UnsupportedError, match="many cards"):
        odds(hand, {"size": 5}, engine="native").pmf(0)


def test_few_cards_that_can_change_take_each_order():
    def turns(players=4):
        order, lead = [[0], [1], [1], [2], [3]][:players], 0
        while abs(lead) < 3:
            random.shuffle(order)
            lead += order[0][0] - order[-1][0] + (order[1] == [2])
        return lead

    assert dict(odds(turns, engine="native").items()) == dict(odds(turns, engine="python").items())
