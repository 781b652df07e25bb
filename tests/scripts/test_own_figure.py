"""Scripts whose own figure lies beyond their drawing loop: in workers, in a later loop, or in a test of the results."""

import re
from fractions import Fraction
from math import comb

import pytest
from cli.running import run
from scripts.test_whole import HIT, first_mean

from trueodds import TrueOddsError, odds
from trueodds.cli.verbs import odds as odds_verb
from trueodds.scripts import load

SHUFFLED = "def shuffled():\n    deck = list(range(6))\n    random.shuffle(deck)\n    return deck\n"
ENDS = "import numpy as np\nends = []\nfor _ in range(900):\n    ends.append(random.randint(1, 10))\n"
HANDS = (
    "def deal(deck):\n    hand = random.sample(deck, 2)\n    return hand\ndeck = [1, 1, 2, 2, 3, 3]\nhands = []\n"
    "for _ in range(900):\n    hands.append(deal(deck))\npairs = 0\nfor hand in hands:\n"
    "    if hand[0] == hand[1]:\n        pairs += 1\nprint(pairs / 900)"
)

FIGURES = {
    "a pool of workers": (
        "from multiprocessing import Pool\ndef game(number):\n    return hit() + hit()\ndef main():\n"
        "    with Pool(2) as pool:\n        found = pool.map(game, range(900))\n    print(sum(found) / 900)\nmain()",
        Fraction(2, 3),
    ),
    "workers that all get one setting": (
        "import multiprocessing\nsettings = [(2,) for _ in range(6000)]\npool = multiprocessing.Pool()\n"
        "print(sum(pool.starmap(hit, settings)) / 6000)",
        Fraction(4, 6),
    ),
    "settings passed by name alone": (
        "def game(**rules):\n    return hit(rules['bonus'])\nprint(game(bonus=1))",
        Fraction(3, 6),
    ),
    "hands that a later loop scores": (HANDS, Fraction(3, comb(6, 2))),
    "a deck that a helper only deals": (
        f"{SHUFFLED}deck = shuffled()\nlow = 0\nfor _ in range(4):\n    low += deck.pop() < 2\nprint(low)",
        4 * Fraction(2, 6),
    ),
    "a share of an array": (f"{ENDS}print(np.mean(np.array(ends) >= 8))", Fraction(3, 10)),
    "a share of a named array": (f"{ENDS}row = np.array(ends)\nprint((row < 3).mean())", Fraction(2, 10)),
    "a count of the entries that pass": (f"{ENDS}print(sum(1 for x in ends if x > 9) / 900)", Fraction(1, 10)),
    "a mean before any share": (f"{ENDS}print(sum(ends) / 900, sum(x > 9 for x in ends) / 900)", Fraction(11, 2)),
    "the rows that a test picks": (
        "import numpy as np\nN = 900\ndice = np.random.randint(1, 7, N * 2)\ndice.shape = (N, 2)\n"
        "total = np.sum(dice, axis=1)\nwon = total[total <= 4]\nprint(len(won) / N)",
        Fraction(1 + 2 + 3, 36),
    ),
}


@pytest.mark.parametrize("kind", FIGURES)
def test_the_first_figure(write, kind):
    text, mean = FIGURES[kind]
    assert first_mean(load(write(HIT + text))) == mean


@pytest.mark.parametrize(
    "text",
    [
        # Every entry is the one deck, so the later loop sees only its last order.
        HANDS.replace("hand = random.sample(deck, 2)", "random.shuffle(deck)\n    hand = deck"),
        # The deck is changed only after all the hands are dealt.
        HANDS.replace("pairs += 1", "pairs += 1\n        deck[0] = 2"),
    ],
)
def test_loops_that_share_more_than_the_hands_stay_apart(write, text):
    assert "pairs" not in " ".join(load(write(HIT + text)).notes)


def test_dividing_by_the_other_passes_is_no_average_over_these(write):
    text = (
        f"{HIT}total = busts = 0\nfor _ in range(900):\n    roll = random.randint(1, 6)\n    if roll == 1:\n"
        "        busts += 1\n    else:\n        total += roll\nprint(total / (900 - busts))"
    )
    loaded = load(write(text))
    assert [odds(loaded.brief, of=it).mean() for it in ("total", "busts")] == [Fraction(20, 6), Fraction(1, 6)]


def test_a_share_with_a_bar_that_is_set_later_is_left_out(write):
    text = f"{HIT}bar = 2\n{ENDS}bar = 8\nprint(np.mean(np.array(ends) >= bar))"
    assert first_mean(load(write(text))) == Fraction(11, 2)


@pytest.mark.parametrize("making", ["shuffled()", "list(set('abcdef'))"])
@pytest.mark.parametrize("use", ["n = len(deck)\n", ""])
def test_a_list_in_unknown_order_is_not_counted_as_it_was(write, making, use):
    size = "n" if use else "len(deck)"
    loop = f"k = 0\nfor _ in range(900):\n    k += random.randint(1, {size}) == 1\nprint(k / 900)"
    with pytest.raises(TrueOddsError, match="depends on"):
        odds(load(write(f"{HIT}{SHUFFLED}deck = {making}\ndeck.pop()\n{use}{loop}")).brief).mean()


def test_a_shoe_that_lasts_for_many_hands_is_not_the_trial(write):
    text = (
        f"{HIT}{SHUFFLED}shoe = shuffled()\nwins = 0\nfor _ in range(900):\n    wins += shoe.pop() > shoe.pop()\n"
        "    if len(shoe) < 2:\n        shoe = shuffled()\nprint(wins / 900)"
    )
    with pytest.raises(TrueOddsError, match="shoe"):
        odds(load(write(text)).brief).mean()


LONGEST_RING = f"""{HIT}free = 0
for _ in range(900):
    boxes = list(range(30))
    random.shuffle(boxes)
    longest = 0
    for start in range(30):
        at, steps = boxes[start], 1
        while at != start:
            at, steps = boxes[at], steps + 1
        longest = max(longest, steps)
    free += longest <= 15
print(free / 900)
"""


def test_a_script_that_is_too_slow_to_solve_gets_a_labelled_estimate(write, monkeypatch):
    monkeypatch.setattr(odds_verb, "_SECONDS_TO_SOLVE", 0)
    monkeypatch.setattr(odds_verb, "_SECONDS_TO_SAMPLE", 0.5)
    ran = run("odds", write(LONGEST_RING))
    assert "estimates, not the exact odds" in ran.words
    estimate, low, high = re.search(r"free estimate .*? mean (\S+) (\S+) to (\S+)", ran.words).groups()
    # A ring of k > 15 boxes has the chance 1/k, and there is room for just one.
    assert abs(float(estimate) - (1 - sum(1 / k for k in range(16, 31)))) < float(high) - float(low)


def test_an_estimate_of_a_table_of_totals_has_a_mean_for_each_place(write, monkeypatch):
    monkeypatch.setattr(odds_verb, "_SECONDS_TO_SOLVE", 0)
    monkeypatch.setattr(odds_verb, "_SECONDS_TO_SAMPLE", 0.5)
    text = LONGEST_RING.replace("free = 0", "free = [0, 0]").replace("free / 900", "free[0] / 900")
    text = text.replace("    free += longest <= 15", "    for at in range(2):\n        free[at] += longest * at")
    assert re.search(r"estimate .* free\[0\], mean 0 .* free\[1\], mean 1\d\.", run("odds", write(text)).words)


def test_a_script_with_a_limit_is_still_refused(write):
    assert "too large" in run("odds", write(LONGEST_RING), "--max-states", 50).err
