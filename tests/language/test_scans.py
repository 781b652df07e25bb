"""Weighted picks written out by hand, against CPython. `test_symmetry.test_rarities` has large ones."""

import random

import pytest
from language.oracle import brute_force

import trueodds


def off_by_one():
    roll = random.randint(0, 6)
    for slot, weight in enumerate((1, 2, 3)):
        if roll <= weight:
            return slot
        roll -= weight


def falls_through():
    roll, prize = random.randrange(9), "nothing"
    for name, limit in (("a", 2.5), ("b", 2), ("c", 7)):
        if limit > roll:
            prize = name
            break
    return prize


def keeps_the_remainder():
    roll = random.randrange(6)
    for slot, weight in enumerate((1, 2, 3)):
        if roll < weight:
            return slot, roll
        roll -= weight


def counts_its_looks():
    looks, roll = random.randrange(2), random.randrange(6)
    for weight in (1, 2, 3):
        looks += 1
        if (roll := roll - weight) < 0:
            break
    return looks


def weights_that_change():
    weights, found = [1, 2, 3], []
    for _ in range(2):
        roll = random.randrange(6)
        for slot, weight in enumerate(weights):
            if roll < weight:
                found.append(slot)
                break
            roll -= weight
        weights.reverse()
    return tuple(found)


def rounds_in_floats():
    roll = random.randrange(4)
    for slot in range(30):
        roll -= 0.1
        if roll <= 0:
            return slot


@pytest.mark.parametrize(
    "model", [off_by_one, falls_through, keeps_the_remainder, counts_its_looks, weights_that_change, rounds_in_floats]
)
def test_at_the_edge(model):
    assert dict(trueodds.odds(model).items()) == brute_force(model)
