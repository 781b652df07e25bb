"""Models on which a summary could go wrong, summarised although they are small, and judged against CPython."""

import re
from bisect import bisect, insort_left
from collections import Counter
from dataclasses import dataclass, replace
from random import choice, randint, randrange
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
import pytest
from language.oracle import CRASH, chances_under, every_path
from random_models.asking import compiler_for, distribution_of, explorer_for, rows_of, summarising

from trueodds.language.compiler import PASSES


@dataclass(frozen=True, eq=False)
class Card:
    rank: int
    suit: str

    def __eq__(self, other):
        return self.rank == other.rank

    def __hash__(self):
        return hash((self.rank, self.suit))


CARDS = [Card(1, "a"), Card(1, "b"), Card(2, "a")]


def first_die_too():
    dice = [randint(1, 3) for _ in range(4)]
    return sum(sorted(dice)[1:]) * dice[0]


def equal_cards_with_other_hashes():
    hand = [choice(CARDS) for _ in range(4)]
    return hand.count(hand[0])


def lists_that_cannot_merge_in_a_loop():
    first, second = [0], [0]
    either = first if randrange(2) else second
    total = 0
    for _ in range(4):
        total += randint(1, 2)
        if total > 4:
            break
    either.append(total)
    return len(first), total


def crash_that_cannot_happen():
    dice = [randrange(3) for _ in range(4)]
    return [die for die in dice if dice.count(die) > 1][0]


def one_place_in_two_lists():
    names, prizes = [0, 1, 2], [0, 10, 20]
    place = randrange(3)
    return names.pop(place) + prizes.pop(place), sum(names)


def place_read_after_its_card():
    deck = [5, 6, 7, 8]
    deck.pop(randrange(4))
    place = randrange(3)
    return deck.pop(place) - place


def order_of_first_appearance():
    counts = {}
    for die in [randrange(3) for _ in range(3)]:
        counts[die] = counts.get(die, 0) + 1
    return max(counts, key=counts.get)


def ties_in_a_sort():
    return sorted([randrange(4) for _ in range(3)], key=lambda die: die // 2)[0]


def order_after_a_removal():
    dice = [randrange(3) for _ in range(4)]
    dice.remove(max(dice))
    return dice[0]


def keys_that_are_equal():
    return repr(sorted({choice((1, True, 0)) for _ in range(3)}))


def crash_that_is_caught():
    dice = [randrange(3) for _ in range(3)]
    try:
        return 6 // min(dice)
    except ZeroDivisionError:
        return -1


def crash_in_a_value_that_nothing_reads():
    dice = [randrange(3) for _ in range(3)]
    sorted(set(dice))[1]
    return sum(dice)


def filtered_list_zipped():
    high = [die for die in [randint(1, 2) for _ in range(2)] if die > 1]
    return sum(1 for _ in zip(high, high, strict=False))


def set_that_grows_in_its_loop():
    seen = {randint(1, 2)}
    for _ in seen:
        seen.add(1)
    return len(seen)


def list_changed_by_keyword():
    hand = [1]
    insort_left(a=hand, x=randint(0, 2))
    return len(hand)


def frozen_object_changed():
    card = Card(0, "a")
    object.__setattr__(card, "rank", randint(1, 2))
    return card.rank


def one_place_popped_and_removed():
    deck, others = [0, 1, 2, 3], [0, 1, 2]
    deck.pop(randrange(4))
    place = randrange(3)
    card = deck.pop(place)
    others.remove(place)
    return card, sum(others)


@dataclass(frozen=True, eq=False)
class Ace:
    suit: str

    def __eq__(self, other):
        return self is other or (isinstance(other, str) and other == "A")

    def __hash__(self):
        return hash(self.suit)


ACES = [Ace("hearts"), Ace("spades")]


def removal_that_matches_two_cards():
    hand = [choice(ACES) for _ in range(3)]
    hand.remove("A")
    return len(hand)


def copies_that_cannot_be_sorted():
    return len(sorted([None for die in [randint(1, 3) for _ in range(3)] if die > 1]))


def bools_put_in_an_empty_counter():
    counts = Counter()
    counts.update({"a": randrange(2) == 1, "b": randrange(2) == 1})
    return repr(counts["a"])


def huge_total_divided():
    return sum([randrange(2) for _ in range(2)]) * 2**250 // 3 > 2**240


def best_so_far_that_starts_huge():
    least, fresh_starts = 10**100, 0
    for _ in range(4):
        fresh_starts += least == 10**100
        least = min(least, randrange(3))
    return least, fresh_starts


def groups_in_a_copied_counter():
    groups = Counter()
    groups.setdefault(randrange(2), []).append(1)
    earlier = groups.copy()
    groups.setdefault(randrange(2), []).append(2)
    return len(earlier.setdefault(0, []))


@runtime_checkable
class HasHealth(Protocol):
    health: int


@dataclass
class Monster:
    health: int


def match_on_a_protocol():
    total = 0
    for monster in [Monster(randrange(2)) for _ in range(2)]:
        monster.health += 1
        match monster:
            case HasHealth():
                total += monster.health
    return total


class ByTruth(type):
    def __instancecheck__(cls, value):
        return bool(value)


class Truthy(metaclass=ByTruth):
    pass


def match_on_a_class_that_looks_at_the_value():
    hits = 0
    for die in [randrange(3) for _ in range(2)]:
        match die:
            case Truthy():
                hits += 1
    return hits


def list_that_a_class_looks_at():
    return isinstance([die for die in [randrange(2) for _ in range(2)] if die], Truthy)


def wide_total_read_on_both_sides():
    total = sum([randrange(2) * worth for worth in (1, 3, 9, 27, 30_011, 70_001, 150_001)])
    extra = randrange(2)
    if total % 2:
        score = total // (120_000 + extra)
    else:
        score = total % 7
    return score


class Backwards(NamedTuple):
    first: int
    second: int

    def __iter__(self):
        return iter((self.second, self.first))


def tuple_with_its_own_loop():
    return [Backwards(1, 2), Backwards(randrange(2), 7)][randrange(2)].first


class Adding(NamedTuple):
    first: int

    def __radd__(self, other):
        return "mine"


def list_that_gains_a_tuple_which_adds_itself():
    dice = [randrange(2) for _ in range(2)]
    dice += Adding(randrange(2))
    return repr(dice)


#: Whether these are summarised does not matter.
EITHER = [filtered_list_zipped, set_that_grows_in_its_loop, list_changed_by_keyword, frozen_object_changed]
EITHER += [one_place_popped_and_removed, removal_that_matches_two_cards, copies_that_cannot_be_sorted]
EITHER += [bools_put_in_an_empty_counter, huge_total_divided, best_so_far_that_starts_huge, groups_in_a_copied_counter]
EITHER += [match_on_a_protocol, match_on_a_class_that_looks_at_the_value, list_that_a_class_looks_at]
SUMMARISED = [first_die_too, equal_cards_with_other_hashes, lists_that_cannot_merge_in_a_loop]
SUMMARISED += [crash_that_cannot_happen, one_place_in_two_lists, order_of_first_appearance, ties_in_a_sort]
SUMMARISED += [wide_total_read_on_both_sides, tuple_with_its_own_loop]
EITHER += [list_that_gains_a_tuple_which_adds_itself]
DECLINED = [place_read_after_its_card, order_after_a_removal]
DECLINED += [keys_that_are_equal, crash_that_is_caught, crash_in_a_value_that_nothing_reads]


@pytest.mark.parametrize("as_if_large", [False, True])
@pytest.mark.parametrize("model", SUMMARISED + DECLINED + EITHER)
def test_the_whole_game_is_summarised_only_where_that_is_right(model, as_if_large):
    expected, compiler = chances_under(every_path(model)), compiler_for(model, PASSES)
    with summarising(compiler, in_regions=False, as_if_large=as_if_large):
        rows = rows_of(distribution_of(explorer_for(compiler)))
    assert rows == CRASH if CRASH in expected else dict(rows) == expected
    is_summarised = any(summary.is_whole for summary in compiler.compile().summaries)
    assert model in EITHER or is_summarised == (model in SUMMARISED)


def test_an_open_total_may_gain_huge_amounts():
    def model():
        total = 0
        for _ in range(2):
            while randrange(2):
                total += 2**200
        return total > 2**200

    compiler = compiler_for(model, PASSES - {"saturation"})
    with summarising(compiler, in_regions=False, as_if_large=False):
        # Two waits come to 0 or 1 with a chance of 1/4 each.
        assert distribution_of(explorer_for(compiler), exact=None).pmf(True) == pytest.approx(1 / 2)


class Noting:
    def __init__(self):
        self.notes = []

    def __str__(self):
        return str(sorted([1], key=self.notes.append))


class Growing(Noting):
    def __str__(self):
        notes = []
        for notes in [self.notes]:
            notes += [1]
        return "text"


@pytest.mark.parametrize("kind", [Noting, Growing])
def test_text_that_changes_its_object_is_not_summarised_away(kind):
    def model():
        shown = kind()
        for _ in range(4):
            if randrange(2):
                print(shown)
        return len(shown.notes)

    compiler = compiler_for(model, PASSES)
    with summarising(compiler, in_regions=False, as_if_large=False):
        assert distribution_of(explorer_for(compiler)).mean() == 2


class Wand:
    uses = 0

    @property
    def power(self):
        self.uses += 1
        return self.uses


@dataclass
class Summon:
    army: list

    def __post_init__(self):
        self.army.append(1)


def drained(wand):
    wand.uses += 1
    return 0


def property_that_a_library_reads():
    wand = Wand()
    getattr(wand, choice(["power", "uses"]))
    return wand.uses


def initialiser_that_a_library_runs():
    first = Summon([])
    for _ in range(randrange(3)):
        replace(first)
    return len(first.army)


def key_that_a_library_calls():
    wands = [Wand(), Wand()]
    bisect(wands, randrange(2) - 1, key=drained)
    return wands[0].uses


def method_that_a_library_calls():
    found = []
    re.sub("a", found.append, choice(["a", "aa"]))
    return len(found)


def output_of_a_ufunc():
    health = np.array([1, 2])
    np.add(health, randrange(2), health)
    np.add(health, randrange(2), out=(health,))
    return int(health[0])


def output_of_an_array_method():
    health = np.array([1, 5])
    health.clip(0, randrange(3), health)
    return int(health[1])


@pytest.mark.parametrize(
    "model",
    [
        *(property_that_a_library_reads, initialiser_that_a_library_runs, key_that_a_library_calls),
        *(method_that_a_library_calls, output_of_a_ufunc, output_of_an_array_method),
    ],
)
def test_a_change_that_library_code_makes_is_not_lost(model):
    compiler = compiler_for(model, PASSES)
    with summarising(compiler, in_regions=False, as_if_large=False):
        rows = rows_of(distribution_of(explorer_for(compiler)))
    assert dict(rows) == chances_under(every_path(model))
