"""The copy of a model is like the original in all that its code can see, and shares nothing that can change."""

import array
import copy
import copyreg
import datetime
import decimal
import functools
import numbers
import os
import textwrap
import typing
from collections import OrderedDict
from collections.abc import Sequence
from random import randrange

import numpy as np
import pytest

from trueodds import ModelError, fresh, odds, sweep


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


class MissingError(OSError): ...


class Crate(typing.Generic[typing.TypeVar("Item")]):
    pack: Pack


os.PathLike.register(Crate)
MISSING, CRATES, NOTED = MissingError(2, "gone", "save.dat"), Crate[int], typing.Annotated[Pack, 3]


@pytest.mark.parametrize(
    "model",
    [
        lambda: str(MISSING),
        lambda: CRATES.__origin__ is Crate,
        lambda: NOTED.__origin__ is Pack,
        lambda: Crate.__annotations__["pack"] is Pack,
        lambda: isinstance(Crate(), os.PathLike),
    ],
)
def test_a_library_object_leads_to_the_same_copies(model):
    assert dict(odds(model).items()) == {model(): 1}


def test_a_library_object_is_as_it_was_when_asked():
    context, wrapper, bonus = decimal.Context(prec=2), textwrap.TextWrapper(width=3), [1]

    class Price(decimal.Decimal):
        def bonus(self):
            return bonus[0]

    price = Price(1)
    found = odds(lambda: (str(context.divide(1, 3)), wrapper.width, price.bonus()))
    context.prec = wrapper.width = bonus[0] = 9
    assert dict(found.items()) == {("0.33", 3, 1): 1}


@pytest.mark.parametrize(
    ("wrap", "read"),
    [(ValueError, lambda it: it.args[0]), (OwnError, lambda it: it.args[0]), (slice, lambda it: it.stop)],
)
def test_a_change_in_the_game_shows_in_what_holds_the_list(wrap, read):
    holder = wrap(table := [1])

    def model():
        table.append(randrange(2))
        return sum(read(holder))

    assert dict(odds(fresh(model)).items()) == {1: 0.5, 2: 0.5}


def test_an_array_over_bytes_that_change_is_not_left_stale():
    view = np.frombuffer(memory := bytearray(2), np.uint8)

    def model():
        memory[0] = randrange(2)
        return int(view[0])

    with pytest.raises(ModelError, match="slice of an array"):
        odds(fresh(model)).mean()


def test_a_sweep_sees_a_class_being_registered():
    class Coin: ...

    def model(sides):
        return randrange(sides) * 0 + isinstance(Coin(), numbers.Number)

    def ask(params):
        if params["sides"] == 3:
            numbers.Number.register(Coin)
        return odds(model, params).mean()

    assert [mean for _, mean in sweep(ask, {"sides": [1, 2, 3]})] == [0, 0, 1]


def test_a_library_callable_without_a_hash_is_refused_plainly():
    line = np.poly1d([1, 2])
    with pytest.raises(ModelError, match="cannot be followed"):
        odds(lambda: int(line(randrange(2)))).mean()


def test_an_error_keeps_its_fields_across_draws():
    def model():
        try:
            b"a\xff".decode()
        except UnicodeDecodeError as error:
            roll = sum(randrange(1) for _ in range(2))
            return error.start, error.end + roll

    assert dict(odds(model).items()) == {(1, 2): 1}


class Row(np.ndarray):
    def holds(self, thing):
        return isinstance(thing, Pack)


class Bytes(array.array):
    holds = Row.holds


@pytest.mark.parametrize("table", [np.arange(2).view(Row), Bytes("B", [0, 1])])
def test_a_method_of_an_array_knows_the_copied_classes(table):
    assert dict(odds(lambda: (table.holds(Pack()), int(table[1]))).items()) == {(True, 1): 1}


def test_a_partial_method_is_refused_at_once():
    class Hero:
        def hit(self, bonus, roll):
            return bonus + roll

        jab = functools.partialmethod(hit, 1)

    hero = Hero()
    with pytest.raises(ModelError, match="partialmethod cannot be followed"):
        odds(lambda: hero.jab(randrange(2))).mean()


BONUS, LIMITS = 1, np.finfo(np.float32)


class Zone(datetime.tzinfo):
    def bonus(self):
        return BONUS


ZONE = Zone()


def test_a_method_of_a_class_that_cannot_be_copied_sees_the_game():
    def model():
        global BONUS
        BONUS = randrange(2)
        return ZONE.bonus()

    assert dict(odds(fresh(model)).items()) == {0: 0.5, 1: 0.5}


def test_a_library_object_that_cannot_be_rebuilt_is_still_read():
    assert odds(lambda: int(LIMITS.bits)).mean() == 32
