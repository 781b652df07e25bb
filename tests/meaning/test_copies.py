"""The copy of a model is like the original in all that its code can see, and shares nothing that can change."""

import copy
import copyreg
import functools
import numbers
import typing
from collections import OrderedDict
from collections.abc import Sequence
from random import randrange

import numpy as np
import pytest

from trueodds import ModelError, fresh, odds


class Pack:
    def __init__(self, size=1):
        self.size = size

    def __len__(self):
        return 1

    def __getitem__(self, place):
        return [7][place]


numbers.Number.register(Pack)
Sequence.register(Pack)
copyreg.pickle(Pack, lambda _: (Pack, (9,)))


def documented(pack: Pack): ...


documented.__doc__ = "Set later."
PACKS, OLD_PACKS = list[Pack], typing.List[Pack]  # noqa: UP006
COLUMNS = np.asfortranarray(np.arange(6).reshape(2, 3))
LOCKED = np.arange(3)
LOCKED.flags.writeable = False


def matched():
    match Pack():
        case [item]:
            return item


def locked():
    try:
        LOCKED[randrange(2)] = 5
    except ValueError:
        return "locked"


@pytest.mark.parametrize(
    "model",
    [
        lambda: documented.__doc__,
        lambda: documented.__annotations__["pack"] is Pack,
        lambda: isinstance(Pack(), numbers.Number),
        lambda: copy.copy(Pack()).size,
        lambda: PACKS.__args__[0] is Pack,
        lambda: OLD_PACKS.__args__[0] is Pack,
        lambda: int(COLUMNS.ravel("K")[1]),
        matched,
        locked,
    ],
)
def test_a_copy_gives_what_the_original_does(model):
    assert dict(odds(fresh(model)).items()) == {model(): 1}


class Lazy(property): ...


class OwnError(Exception): ...


def readers_of(table):
    ordered = OrderedDict(items=table)
    size, view, error, own = table.__len__, ordered.values(), ValueError(table), OwnError(table)

    class Bag:
        size = Lazy(lambda _: len(table))

    bag = Bag()
    return {
        "slot method": lambda: size(),
        "view": lambda: len(list(view)[0]),  # noqa: RUF015
        "error": lambda: len(error.args[0]),
        "own error": lambda: len(own.args[0]),
        "property": lambda: bag.size,
    }


@pytest.mark.parametrize("way", readers_of([]))
def test_a_later_change_is_not_seen_through(way):
    table = [1]
    found = odds(readers_of(table)[way])
    table.append(2)
    assert dict(found.items()) == {1: 1}


def test_a_change_to_an_array_in_column_order_is_not_lost_to_its_view():
    whole = np.zeros((2, 2), int, order="F")
    row = whole[0]

    def model():
        whole[0, 0] = randrange(2)
        return int(row[0])

    with pytest.raises(ModelError, match="slice of an array"):
        odds(fresh(model)).mean()


def test_a_key_that_was_made_outside_is_refused_plainly():
    key = functools.cmp_to_key(lambda one, other: one - other)
    with pytest.raises(ModelError, match="cannot be followed"):
        odds(lambda: sorted([randrange(3), 1], key=key)[-1:]).pmf((1,))
