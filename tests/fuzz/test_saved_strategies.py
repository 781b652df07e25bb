import enum
import json
import math
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest
from fuzz.fuzzing import answered_or_refused, capped, fuzz, soup
from hypothesis import strategies as st

from trueodds import InputError, Strategy
from trueodds.fields import Fields
from trueodds.results.numbers import Bounded, Tiny
from trueodds.results.portable import decoded, encoded, portable

#: Every kind of value in version 1. Never edit it: every later release must read it as these tests do.
VERSION_1 = Path(__file__).with_name("strategy-version-1.json")
VERSION_2 = Path(__file__).with_name("strategy-version-2.json")


class Suit(enum.Enum):
    HEARTS = 1
    SPADES = 2


SIGHTS = [
    *(None, True, -7, 2.5, "é\n", (1, ("x", None)), Suit.SPADES, {"cards": (1, 2), 5: False}, frozenset({3, "a"})),
    *(Fraction(1, 3), Decimal("0.10"), b"\0\xff", -(7**30), math.inf),
]


def test_version_1_opens_whole():
    strategy = Strategy.load(VERSION_1)
    assert (strategy.model, strategy.goal, strategy.value, strategy.optimal) == ("cards", "max", Fraction(17, 4), False)
    assert (strategy.bound, strategy.bound.low, strategy.bound.high) == (4.5, 4.25, 4.75)
    assert (strategy.states, strategy.engine, strategy.notes) == (16, "python", ("Seeing the deck would do better.",))
    *looks, lead = strategy.rows
    for number, (row, sight) in enumerate(zip(looks, SIGHTS, strict=True)):
        choice, other = ("keep", "draw") if number % 2 else ("draw", "keep")
        assert (row.seen, row.costs, row.reached) == ({"it": sight}, {choice: 0, other: Fraction(number, 2)}, True)
        assert strategy("move", ("keep", "draw"), {"it": sight}) == choice
    assert strategy("lead", (Suit.HEARTS, Suit.SPADES, None), {}) is Suit.SPADES
    assert ([*lead.costs.values()], lead.reached) == ([math.inf, 0.0, Decimal("1e-400")], False)


def test_version_2_opens_whole():
    strategy = Strategy.load(VERSION_2)
    assert (strategy.value, strategy.opponent, strategy.per, strategy.ignored) == (2, ("theirs",), "seconds", ("turn",))
    assert [row.settled for row in strategy.rows] == [True, True, False]
    assert strategy.choice("theirs", sneak=False, turn=7) == "guard"
    assert strategy("theirs", ("guard", "sleep"), {"sneak": "beyond the rows"}) == "guard"


@pytest.mark.parametrize("sample", [VERSION_1, VERSION_2])
def test_saving_writes_the_earliest_version_that_holds_it(sample, tmp_path):
    Strategy.load(sample).save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_bytes()) == json.loads(sample.read_bytes())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 3', "(?s)newer trueodds.*Upgrade"),
        ('"version": 1', '"version": true', "'version' is not a whole number"),
        ('"reached": false', '"reached": "false"', "row 15: 'reached' is not true or false"),
        ('{"it": true}', '{"it": null}', "row 2: row 1 makes another choice"),
        ('"reached": false', '"choice": null, "reached": false', "used twice"),
        ("1E-400", "1E-999999999", "row 15: .* is not a value"),
    ],
)
def test_edits_that_are_refused(tmp_path, old, new, message):
    (path := tmp_path / "edited.json").write_text(VERSION_1.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        Strategy.load(path)


VALUES = st.recursive(
    st.one_of(
        st.sampled_from([None, True, False, *Suit, 7**600, Tiny(Decimal("3e-999")), Bounded(0.5, 0.0, math.inf)]),
        st.integers(),
        st.floats(allow_nan=False),
        st.fractions(),
        st.decimals(allow_nan=False),
        st.binary(max_size=3),
        soup(["a", '"', "é", "😀"], 3),
    ),
    lambda inner: st.one_of(
        st.lists(inner, max_size=3).map(tuple),
        st.frozensets(inner, max_size=2),
        st.dictionaries(inner, inner, max_size=2).map(Fields),
    ),
    max_leaves=5,
)


def typed(value):
    """Tells 1 from True and 1.0, and a bounded number from a plain one."""
    if isinstance(value, tuple | frozenset | Fields):
        kind = frozenset if isinstance(value, frozenset) else tuple
        return type(value), kind(map(typed, value.items() if isinstance(value, Fields) else value))
    return type(value), value, getattr(value, "low", None), getattr(value, "high", None)


@fuzz(60, VALUES)
def test_values_read_back_as_they_were(value):
    with capped():
        assert typed(decoded(json.loads(json.dumps(encoded(value), allow_nan=False)))) == typed(portable(value))


TAGS = "enum hex bounded tiny float fraction decimal bytes set fields".split()
DATA = st.recursive(
    st.sampled_from(
        [None, True, 0, -1, 2.5, math.nan, 10**400, "", "keep", "ff", "inf", "sNaN", "1e999999", "1e-9999"]
    ),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(TAGS), inner, min_size=1, max_size=1),
    max_leaves=4,
)


def places(data):
    for key in data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ():
        yield data, key
        yield from places(data[key])


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("strategies") / "damaged.json"


@fuzz(80, st.integers(0, 999), DATA.map(json.dumps) | soup([*'[]{},:"1', '{"set":[', "null"], 5))
def test_any_damage_is_read_or_refused(path, place, damage):
    data = json.loads(VERSION_1.read_bytes())
    del data["rows"][2:-3]
    every = [*places(data)]
    holder, key = every[place % len(every)]
    holder[key] = "here"
    path.write_bytes(json.dumps(data).replace('"here"', damage).encode(errors="surrogatepass"))
    with answered_or_refused():
        strategy = Strategy.load(path)
        assert repr(strategy) and strategy._repr_html_()
        strategy.save(path)
        assert len(Strategy.load(path).rows) == len(strategy.rows)
        assert strategy("move", ("keep", "draw"), {"it": None}) in ("keep", "draw")
