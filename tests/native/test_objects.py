"""Objects in machine code against CPython's own, game by game. Set TRUEODDS_MODELS for more random models."""

import copy
import os
import random
import re
from array import array
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from math import comb, sqrt
from random import randint, randrange, sample, shuffle
from typing import Protocol, runtime_checkable

import pytest
from native.both import MANY, VERY_MANY, assert_same_games
from random_models.props import load

from trueodds import ModelError, simulate
from trueodds.engine.native.objects import memory
from trueodds.engine.native.sampler import NativeSampler
from trueodds.engine.native.workers import Order
from trueodds.engine.samplers import Job
from trueodds.engine.streams import Replayer, key_for
from trueodds.errors import TrueOddsError
from trueodds.language.compiler import SAMPLING, Compiler
from trueodds.limits import Limits
from trueodds.request.questions import question_for

PROPS = """
import bisect, copy, enum, heapq
from collections import Counter, defaultdict, deque, namedtuple
from dataclasses import dataclass, field
from fractions import Fraction
from random import choice, choices, randint, randrange, sample, shuffle
G = 0
Card = namedtuple("Card", "rank suit")
class Tier(enum.IntEnum):
    LOW = 1
    HIGH = 2
@dataclass(frozen=True, order=True)
class Gem:
    size: int
@dataclass
class Box:
    gold: int = 0
    held: list = field(default_factory=list)
    LIMIT = 3
class Token:
    __slots__ = ("worth",)
    def __init__(self, worth): self.worth = worth
    def __repr__(self): return f"Token({self.worth})"
TABLE, PRICES = [3, 1, 2], {1: "a", "b": 2, (1, 2): 3}
def text(*values):
    return tuple([repr(value) for value in values])
"""

#: The items that one model draws from.
ITEMS = [
    "randint(0, 3)",
    "randint(-2, 40)",
    "choice('abc')",
    "(randint(1, 3), choice('xy'))",
    "Card(randint(1, 3), choice('xy'))",
    "choice([1, True, 1.0, 2, 2.5, 0, Tier.HIGH, Fraction(2)])",
    "Gem(randint(1, 3))",
    "choice([None, '', 'a', 0, (), (1, 2), (True, 2.0), 1])",
    "Token(randint(1, 2))",
    "[randint(0, 1)]",
]
#: A and B are lists, S and T sets, D a dict, Q a deque, X an item and I a small integer.
LINES = """A = B; A = B[:]; A = B[I:]; A = B[::-1]; A = B[I:I:2]; A = B + A; A += B; A = B * I; A = list(D);
    A = list(Q); D.update(Counter(A)); r = D == Counter(A);
    A.append(X); A.insert(I, X); A.extend(B); A.extend(Q); A[I] = X; A[I:I] = B; A[:] = B; del A[I]; del A[I:];
    r = A.pop(); r = A.pop(I); r = A.pop(0); A.remove(X); A.reverse(); A.sort(); A.sort(reverse=True); A.clear();
    A = sorted(B); A = sorted(B + A + B, reverse=True); A.sort(key=B.count); A = B.copy(); shuffle(A); A = sample(B, 2);
    r = A.count(X); r = A.index(X); r = X in A; r = A == B; r = A != B; r = A < B; r = tuple(A) >= tuple(B); r = A is B;
    r = sum(A); r = min(A); r = max(A); r = any(A); r = all(A); r = not A; r = A[I]; r = choice(A); r, _ = A[:2];
    r = max(A, key=A.count); r = A == tuple(B); r = choices(A, [I + 3 for _ in A])[0]; heapq.heappush(A, X);
    bisect.insort(A, X);
    A = copy.deepcopy([B, B])[0]; A = [x for x in B if x != X]; r = list(zip(A, B)); A = TABLE + B; r = PRICES.get(X);
    S.add(X); S.discard(X); S.remove(X); S.update(A); S = set(A); S = T; S = S | T; S |= T; S = S & T; S = S - T;
    S = {X, X}; r = X in S; r = S == T; r = S <= T; r = S < T; r = S > T; r = len(S); A = sorted(S); r = max(S);
    r = sum(S); S = T.copy(); S ^= T; r = sum(1 for x in S if x); S.clear();
    D[X] = I; D[X] += 1; r = D[X]; del D[X]; r = D.get(X); r = D.get(X, 7); r = D.pop(X, None); r = D.pop(X);
    r = D.setdefault(X, 5); r = X in D; D = Counter(A); D = dict(D); D = D.copy(); D = {X: 1, X: 2};
    D = defaultdict(int); r = list(D.items()); r = sorted(D.values()); r = max(D, key=D.get); r = len(D.keys());
    r = Counter(A).most_common(I); r = Counter(A).most_common(); r = 1 in D.values(); r = X in D.keys(); D.clear();
    r = [(k, v) for k, v in D.items()]; r = [D.pop(k) for k in D]; r = [D.update({k: 0}) for k in D];
    Q.append(X); Q.appendleft(X); r = Q.popleft(); r = Q.pop(); Q.extend(A); Q.rotate(I); Q = deque(A); r = Q[I];
    Q = deque(A, maxlen=2); r = [x for x in Q]; r = [Q.append(x) for x in Q]; r = Q.count(X); Q[I] = X; r = Q.pop(0);
    box.held = A; A = box.held; box.gold += box.LIMIT; box.held.append(X); box = Box(I, B); r = box == Box(0, A);
    box.extra = X; r = box.extra; r = isinstance(X, tuple); r = type(X) is int; r = X.rank; r = X.worth; r = X.size;
    A[0].append(I); A[-1].worth += 1; groups[X].append(I); r = groups[X]; r = A[0] is B[0]; r = max(A, B);
    r = choice(list(S)); r = sum(randint(0, 9) * len([x]) for x in S if x); r = X < X; r = bool(X)"""


def source_of(dice):
    item, lines = dice.choice(ITEMS), []
    for line in dice.sample(LINES.split(";"), 12):
        (a, b), (s, t) = dice.sample("ab", 2), dice.sample("st", 2)
        names = {"A": a, "B": b, "S": s, "T": t, "D": "d", "Q": "q", "I": "randint(-2, 3)", "X": f"({item})"}
        lines.append(re.sub(r"\b[ABSTDQIX]\b", lambda found, names=names: names[found[0]], line.strip()))
    size = dice.choice([3, 3, 14])
    start = [f"{name} = [{item} for _ in range({size})]" for name in "ab"]
    keys = ("a", "b") if item[0] != "[" else ("range(3)", "range(2)")
    start += [f"s, t, d = set({keys[0]}), set({keys[1]}), Counter({keys[1]})", "q = deque(a)"]
    start += ["r, box, groups, seen = 0, Box(), defaultdict(list), []", "for _ in range(5):"]
    start += [f"    which = randrange({len(lines)})"]
    start += [f"    if which == {place}: {line}" for place, line in enumerate(lines)]
    start += ["    seen.append(repr(r))"]
    ending = (
        "return text(a, b, d, q, box, groups, seen, [x in s for x in a + b if type(x) is not list], len(s), len(t))"
    )
    return PROPS + "def model():\n    " + "\n    ".join([*start, ending]) + "\n"


def or_error(replayer, game):
    try:
        return replayer.sample(7, game, [1])
    except TrueOddsError:
        return "error"


@pytest.mark.parametrize("number", range(int(os.environ.get("TRUEODDS_MODELS", "12"))))
def test_a_game_that_machine_code_finishes_ends_as_in_cpython(number, monkeypatch):
    if number % 2:
        monkeypatch.setattr(memory, "_BYTES_BETWEEN_COLLECTIONS", -(1 << 26))
    source = source_of(random.Random(number))
    replayer = Replayer(Compiler(question_for(load(source), None, None), SAMPLING), None, Limits())
    games = range(60)
    expected = [or_error(replayer, game) for game in games]
    compiled = NativeSampler(replayer, 1, 1, in_objects=True)._compiled
    finished = 0
    for game in games:
        batches = []
        if compiled.play(Order(key_for(7), game, [1], 0, batches.append), array("q", [0])) is None:
            assert batches == expected[game], source[len(PROPS) :]
            finished += 1
    if not replayer.printer.program.heap.tells_tuples_apart:
        assert finished >= 0.5 * sum(each != "error" for each in expected), source[len(PROPS) :]


def poker():
    deck = [(rank, suit) for rank in range(13) for suit in "SHDC"]
    shuffle(deck)
    return tuple(sorted(Counter(rank for rank, _ in deck[:5]).values(), reverse=True))


def test_poker_hands_come_as_often_as_they_should():
    runs = 400_000
    played = simulate(poker, runs=runs, seed=1)
    assert played.engine == "native"
    hands = {(2, 1, 1, 1): 1_098_240, (2, 2, 1): 123_552, (3, 1, 1): 54_912, (3, 2): 3_744, (4, 1): 624}
    for shape, count in hands.items():
        expected = runs * count / comb(52, 5)
        assert abs(played.counts[shape] - expected) < 4.5 * sqrt(expected)
    assert played == simulate(poker, runs=runs, seed=1, workers=1)


@dataclass
class Player:
    life: int = 20
    hand: list = field(default_factory=list)


def duel():
    players, deck, turn = [Player(), Player()], list(range(1, 9)) * 3, 0
    shuffle(deck)
    while deck and all(player.life > 0 for player in players):
        players[turn % 2].hand.append(deck.pop(0))
        players[1 - turn % 2].life -= max(players[turn % 2].hand)
        turn += 1
    return players[0]


def album():
    """Its set outgrows one hash table after another, and loses members from the middle."""
    missing, grid, packs = set(range(300)), [[0] * 3] * 2 + [[0] * 3], 0
    while len(missing) > 40:
        for sticker in sample(range(300), 5):
            missing.discard(sticker)
        missing.add(randrange(1_000))
        grid[randrange(3)][randrange(3)] += 1
        packs += 1
        if packs == 150:
            break
    return len(missing), sum(missing), grid


def sitting():
    """It makes more garbage than an arena holds."""
    recent, tallies = deque(maxlen=3), defaultdict(list)
    while True:
        recent.append([randint(1, 6)] * 2_000)
        tallies[randrange(4)].append(recent[0][0])
        yield sum(row[-1] for row in recent), len(tallies[0]) % 5


@pytest.mark.parametrize(("model", "planned_runs"), [(poker, VERY_MANY), (duel, MANY * 10), (album, 1), (sitting, 1)])
def test_everyday_games_stay_in_machine_code(model, planned_runs):
    assert_same_games(model, runs=3_000 if model is sitting else 100, planned_runs=planned_runs, in_objects=[True])


def test_an_answer_about_separate_lists_is_not_used_for_one_list():
    def copies():
        row = [1]
        rows = copy.deepcopy([row, row if randrange(2) else [1]])
        rows[0].append(2)
        return len(rows[1])

    assert assert_same_games(copies, in_objects=[True]).keys() == {1, 2}


@runtime_checkable
class Armed(Protocol):
    sword: int


def test_a_protocol_looks_at_the_object_and_not_only_at_its_class():
    def equips():
        players = [Player(), Player()]
        players[randrange(2)].sword = 1
        return isinstance(players[0], Armed), type(dict.copy(Counter([randrange(2)]))) is dict

    assert assert_same_games(equips, in_objects=[True]).keys() == {(True, True), (False, True)}


def test_a_game_that_outgrows_the_arena_is_finished_in_python():
    def hoard():
        return len([0] * (3_000_000 if randrange(10) == 0 else 3) + [randrange(2)])

    assert assert_same_games(hoard, runs=30, all_native=False, in_objects=[True]).keys() == {4, 3_000_001}


def test_a_dict_that_grows_in_its_own_loop_is_an_error():
    def grows():
        table = {0: 0, 1: 1}
        for key in table:
            table[key + 2 * (randrange(100_000) == 0)] = 1
        return len(table)

    with pytest.raises(ModelError, match="changed size"):
        simulate(grows, runs=2_000_000, seed=1)


@pytest.mark.parametrize("size", [2, 50])
def test_a_model_that_catches_errors_runs_on_snapshots(size):
    def careful():
        try:
            return ([1] * size)[randrange(size + 1)]
        except IndexError:
            return 0

    sampler = Job(question_for(careful, None, None), None, Limits(), "native", 100_000).sampler()
    assert not sampler.in_objects and not sampler.objections


def test_a_long_list_that_only_python_can_read_stays_on_the_python_engine():
    def streak():
        return "HHHHHH" in "".join([random.choice("HT") for _ in range(200)])

    assert Job(question_for(streak, None, None), None, Limits(), "auto", 10_000).sampler().engine == "python"
