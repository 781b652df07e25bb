"""What cannot be copied faithfully is refused."""

import logging
import random
import re
from fractions import Fraction

import pytest

from trueodds import InputError, ModelError, odds


def test_a_later_change_to_a_library_object_refuses_the_earlier_answer():
    log = logging.Logger("game")
    log.faces = [1, 2]

    def roll():
        return random.choice(log.faces)

    earlier = odds(roll)
    log.faces.append(6)
    with pytest.raises(InputError, match="Logger that the model reads has changed"):
        earlier.mean()
    assert odds(roll).mean() == 3


def test_a_change_that_the_model_does_not_read_is_no_matter():
    log = logging.Logger("game", 10)

    def roll():
        return random.randint(1, log.level)

    answer = odds(roll)
    log.addHandler(logging.NullHandler())
    log.info("Asked.")
    assert answer.mean() == Fraction(11, 2)


def test_a_key_that_changed_before_the_question_is_refused():
    class Item:
        def __init__(self, rank):
            self.rank = rank

        def __hash__(self):
            return self.rank

    sword, prices = Item(1), {}
    prices[sword] = 5

    def price():
        return prices.get(sword, 0) + random.randrange(2)

    assert odds(price).mean() == Fraction(11, 2)
    sword.rank = 2
    with pytest.raises(ModelError, match="has changed while it is a key"):
        odds(price).mean()


def test_a_match_in_text_of_the_users_class_is_refused():
    class Name(str):
        pass

    found = re.match("a", Name("ab"))
    with pytest.raises(ModelError, match="match in text of your own class"):
        odds(lambda: isinstance(found.string, Name) + random.randrange(2)).mean()
