"""Each compiled step against CPython, over awkward operands that are drawn so that nothing is folded away."""

import itertools
from collections import Counter
from fractions import Fraction
from random import choice, choices, randint, random, randrange

import pytest
from language.oracle import brute_force
from native.both import MANY, VERY_MANY, assert_same_games, native_chances
from random_models.props import load

NUMBERS = [-7, -1, 0, 1, 2, 63, True, False]
REALS = [-2.5, -0.0, 0.5, 1.5, 3, 2**53 + 1, 2.0**53, True]
ITEMS = [0, 1, True, -1, 3, 2**20, "a", None]
HOLDERS = [(), (0,), (1, 0, 3), (True, False), ("a", None, "a"), (2**20, 3), (-1, 1), (1,) * 31, (3, 1, 3, 0)]

ON_NUMBERS = """a + b; a - b; a * b; a // b; a % b; a // 4; a % 4; a >> b; a << b % 50; a & b; a | b; a ^ b; -a;
    ~int(a); abs(a); min(a, b); max(a, b, 1); a < b; a >= b; a == b; not a; a is True; (5, "x", None)[a];
    range(3, 30, 4)[a]; int(a).bit_count(); int(a).bit_length(); isinstance(a, bool)"""
ON_REALS = """a + b; a * 0.1; a / b; a < b; a == b; a != b; -a; abs(a); int(a); round(a); math.floor(a); math.ceil(a);
    float(a); min(a, b); bool(a); math.sqrt(a); math.log(a); float(a) ** 2; a == 'x'"""
ON_LISTS = """c[b]; len(c); sum(c); any(c); all(c); min(c); max(c); sorted(c); b in c; c.count(b); c.index(b); c[1:];
    c[:-1]; c[-2:1]; c + [b]; a + (b,); c == [1, 0, 3]; c == a; tuple(c) != a; not c"""
CHANGES = "c.append(b); c.pop(); c.pop(b); c.remove(b); c.sort(); c[0] = b; c[-1] += 1; c, _ = c; c += [b]"
CHANGES += "; c += a; c += (b, b); c.extend(a); c.extend({b}); c.insert(b, 1); c.insert(1, b); del c[1:-1]; c.clear()"
ON_SETS = "c.add(b); c.discard(b); pass"


def model_for(lines, left, right):
    branches = "".join(f"        if which == {place}:\n            {line}\n" for place, line in enumerate(lines))
    source = (
        f"import math\nfrom random import choice, randrange\nG = 0\ndef model():\n"
        f"    which, a, b = randrange({len(lines)}), choice({left}), choice({right})\n"
        f"    try:\n{branches}"
        "    except (ArithmeticError, LookupError, TypeError, ValueError):\n        return which, 'error'\n"
        "    return which, repr(r)\n"
    )
    return load(source)


def lines_of(text, template):
    return [template.format(each.strip()) for each in text.split(";")]


CASES = {
    "numbers": (lines_of(ON_NUMBERS, "r = {}"), NUMBERS, NUMBERS),
    "reals": (lines_of(ON_REALS, "r = {}"), REALS, REALS),
    "reading": (lines_of(ON_LISTS, "c = list(a); r = {}"), HOLDERS, ITEMS),
    "changing": (lines_of(CHANGES, "c = list(a); {}; r = c"), HOLDERS, ITEMS),
    "sets": (lines_of(ON_SETS, "c = set(a); {}; r = c == set(), b in c, len(c), 1 in c, 'a' in c"), HOLDERS, ITEMS),
}


@pytest.mark.parametrize("name", CASES)
def test_steps_keep_their_meaning(name):
    lines, left, right = CASES[name]
    model = model_for(lines, left, right)
    expected = brute_force(model)
    if name != "reals":
        assert native_chances(model) == expected
    assert (
        assert_same_games(
            model, runs=12 * len(lines) * len(left) * len(right), planned_runs=MANY if name == "changing" else VERY_MANY
        ).keys()
        == expected.keys()
    )


def test_weights_that_change():
    def urn():
        balls, drawn = [2, 0, 1, 3], ()
        for _ in range(5):
            colour = choices(range(4), balls)[0]
            balls[colour] -= 1
            drawn += (colour,)
        return drawn

    orders = Counter(order[:5] for order in itertools.permutations([0, 0, 2, 3, 3, 3]))
    assert native_chances(urn) == {order: Fraction(count, 720) for order, count in orders.items()}
    assert_same_games(urn, runs=2_000)


def test_a_stored_uniform_is_cut_where_the_code_looks():
    def tiers():
        roll, bar = random(), choice([0.25, 0.5])
        return roll < bar, int(10 - roll * 3), roll >= 0.9

    twelfths = {
        (True, 9, False): Fraction(7, 24),
        (False, 9, False): Fraction(1, 24),
        (True, 8, False): Fraction(1, 12),
    }
    rest = {(False, 8, False): Fraction(1, 4), (False, 7, False): Fraction(7, 30), (False, 7, True): Fraction(1, 10)}
    assert native_chances(tiers) == twelfths | rest


@pytest.mark.parametrize("test", ["<", "<=", ">", ">=", "==", "!="])
def test_a_draw_that_is_only_compared(test):
    model = load(
        "from random import choice, randrange\nG = 0\ndef model():\n    bar = choice([-1, 0, 2, 4, 5])\n"
        f"    return bar, randrange(5) {test} bar, randrange(5) {test} 2, randrange(3) {test} bar / 2\n"
    )
    assert native_chances(model) == brute_force(model)
    assert_same_games(model)


def test_two_names_for_one_list_are_never_taken_apart():
    def twins():
        mine, yours = [randint(0, 1)], [5]
        either = mine if randrange(50) == 0 else yours[:]
        either.append(randint(1, 2))
        return len(mine), len(either)

    assert (2, 2) in assert_same_games(twins, runs=1_000, all_native=False)
