"""Everyday ways with dice and cards, made small and judged against CPython, each at the edge where it must decline."""

from collections import Counter

import pytest
from language.oracle import CRASH, every_path
from random_models.asking import compiler_for, distribution_of, explorer_for, rows_of, summarising
from random_models.cpython import outcome_of

from trueodds.language import source
from trueodds.language.compiler import PASSES

IMPORTS = """
import heapq, itertools, math, statistics
from collections import Counter, defaultdict, deque
from random import choice, choices, randint, randrange, sample, shuffle
"""
DICE = "dice = [randrange(3) for _ in range(4)]\n"
SOME = "dice = [die for die in [randrange(4) for _ in range(3)] if die]\n"
MIXED = "dice = [choice((1, 1.0, 2)) for _ in range(3)]\n"
DECK = "deck = [0, 1, 2, 3, 4]\n"
TEXT = "text = ''.join(choices(('H', 'TH', '', 'T'), k=4))\n"
TALLY = DICE + "counts = {}\nfor die in dice:\n    counts[die] = counts.get(die, 0) + 1\n"


def grouped(start, step):
    return f"{DICE}groups = {start}\nfor die in dice:\n    {step}\n"


BY_DEFAULT = grouped("defaultdict(list)", "groups[die % 2].append(die)")

SUMMARISED = {
    "median": DICE + "return repr((statistics.median(dice), statistics.median_low(dice), statistics.median(dice[1:])))",
    "median of some": SOME + "return statistics.median_high([*dice, 2])",
    "mean": DICE + "return repr((statistics.mean(dice), statistics.fmean(dice), statistics.mean(d > 0 for d in dice)))",
    "spread": DICE + "return repr((statistics.pvariance(dice), statistics.stdev(dice)))",
    "product": SOME + "return repr((math.prod(dice), math.prod([dice == [1]])))",
    "mode": DICE + "return statistics.mode(dice)",
    "modes": SOME + "return sorted(statistics.multimode(dice))",
    "best few": SOME + "return heapq.nlargest(2, dice), heapq.nsmallest(2, dice)",
    "find": TEXT + "return text.find('HH'), text.find('T'), text.find('HTH')",
    "place of the best": DICE + "return dice.index(max(dice)), dice.index(min(dice)), dice[1:].count(max(dice))",
    "best tuple": DICE + "return max((count, face) for face, count in Counter(dice).items())",
    "few totals": "dice = [randrange(2) for _ in range(6)]\nreturn sorted([dice.count(0), dice.count(1), sum(dice[1:])])",
    "stable sort": DICE + "return sorted(dice, key=lambda d: d // 2), sorted(dice, key=lambda d: d // 2, reverse=True)",
    "method as key": DICE + "return max(dice, key=dice.count)",
    "first of the commonest": DICE + "return Counter(dice).most_common(2)",
    "commonest of some": SOME + "return Counter(dice + [3]).most_common()",
    "order of keys": TALLY + "return [key for key in counts], max(counts, key=counts.get)",
    "keys that came under a test": grouped("{5: 1}", "if die:\n        groups[die] = 1") + "return [k for k in groups]",
    "rerolls": DICE + "face = statistics.mode(dice)\nreturn [d for d in dice if d == face] + [randrange(2)]",
    "a count that is only compared": TALLY
    + "n = 0\nfor c in counts.values():\n    if c == 1:\n        n += 1\nreturn n > 1",
    "groups": BY_DEFAULT + "return len(groups), sorted(len(group) for group in groups.values()), groups[0]",
    "a group that is not there": BY_DEFAULT + "return 0 in groups, len(groups[1]), len(groups)",
    "setdefault": grouped("{}", "groups.setdefault(die % 2, set()).add(die)") + "return sum(map(len, groups.values()))",
    "setdefault of a number": grouped("{}", "groups.setdefault(die % 2, die)") + "return groups.get(0)",
    "one list in two places": grouped("[[]] * 2 + [[]]", "groups[die].append(die)") + "return groups[0], groups[2]",
    "columns": "rows = [(randrange(2), randrange(3)) for _ in range(2)]\nreturn [sum(it) for it in zip(*rows)]",
    "pairs as tuples": DECK + "shuffle(deck)\nreturn (1, 2) in [(deck.pop(), deck.pop()) for _ in range(2)]",
    "window": "last = deque([0], 2)\nfor _ in range(3):\n    last.append(randrange(3))\nreturn sum(last), last[0], list(last)",
    "queue": DICE
    + "queue = deque(dice)\nqueue.appendleft(queue.pop())\nreturn queue.popleft(), queue.count(1), len(queue)",
    "dice and rerolls": "a = [randrange(3) for _ in range(3)]\nb = [d or randrange(2) for d in a]\nreturn sum(a), b.count(1)",
    "the rest shuffled": DECK + "shuffle(deck)\ntop = deck.pop()\nshuffle(deck)\nreturn top, deck[0]",
    "the rest seen and shuffled": "deck = [0, 1, 1, 2]\nshuffle(deck)\nrest = deck[1:]\nshuffle(rest)\nreturn deck[1], rest[0]",
    "the rest sampled twice": DECK + "shuffle(deck)\ndeck.pop()\nreturn sample(deck, 1), sample(deck, 1)",
    "cards not in hand": DECK + "hand = sample(deck, 2)\nreturn hand, sample([c for c in deck if c not in hand], 2)",
    "cards removed": DECK + "hand = sample(deck, 2)\nfor c in hand:\n    deck.remove(c)\nreturn hand, sample(deck, 2)",
    "cards that are only compared": "deck = [0, 0, 1, 1, 1, 2]\nshuffle(deck)\n"
    "return deck[0] == deck[3], deck[1] == deck[2], deck[4] == deck[0], deck[5] == deck[2]",
    "cards that are also read": "deck = [0, 0, 1, 2]\nshuffle(deck)\nreturn deck[0] == deck[1], deck[1] == deck[2], deck[2] == 2",
    "a pick that is hardly read": DICE + "dice[randrange(4)] = 2\nreturn dice.count(2), dice[0] > 0",
    "a loop that must soon end": "hand = []\nwhile sum(hand) < 3:\n    hand.append(randint(1, 2))\nreturn hand",
    "removals": "dice = [randrange(3) for _ in range(3)]\nwhile len(dice) > 1:\n    dice.remove(max(dice))\nreturn dice[0]",
    "a new hand": DICE + "if sum(dice) < 1:\n    dice = [randrange(2) for _ in range(4)]\nreturn max(dice)",
}

#: Whether these are summarised does not matter.
EITHER = {
    "median of none": SOME + "return statistics.median(dice)",
    "mean of none": SOME + "return statistics.mean(dice)",
    "mode of none": SOME + "return statistics.mode(dice)",
    "spread of one": SOME + "return statistics.variance([*dice, 1])",
    "median that ties": MIXED + "return repr(statistics.median(dice))",
    "mode that ties": MIXED + "return repr(statistics.mode(dice))",
    "best that tie": MIXED + "return repr((heapq.nlargest(2, dice), max(dice), min(dice)))",
    "mean of huge numbers": "return statistics.fmean([2**53 + randrange(2) for _ in range(3)])",
    "mode of a dict": TALLY + "return statistics.mode(counts)",
    "order of modes": DICE + "return statistics.multimode(dice)",
    "none of the best": DICE + "return heapq.nlargest(0, dice), heapq.nsmallest(-1, dice)",
    "index of nothing": TEXT + "return text.index('T')",
    "place of another best": DICE + "return dice.index(max(dice[1:]))",
    "a key that comes again": TALLY + "del counts[dice[0]]\ncounts[dice[0]] = 1\nreturn [key for key in counts]",
    "counts added": DICE + "c = Counter(dice[:2])\nc.update(dice[2:])\nreturn c.most_common(1)",
    "the last key gone": "counts = Counter([randrange(2), randrange(2)])\ncounts.pop(0, 0)\nreturn max(counts.values())",
    "a list changed after its method is taken": DICE
    + "key = dice.count\ndice.append(0)\nreturn max(range(3), key=key)",
    "a default that is kept": DICE
    + "groups, new = {}, []\ngroups.setdefault(dice[0], new).append(1)\nreturn new, sum(dice)",
    "one default for all": grouped("{}; new = []", "groups.setdefault(die, new).append(1)")
    + "return len(groups[dice[0]])",
    "a group read with get": BY_DEFAULT + "return repr(groups.get(1, 0))",
    "a group put under a test": DICE + "groups = defaultdict(list)\nif dice[0]:\n    groups[1] = [7]\n"
    "groups[dice[1]].append(0)\nreturn groups[1]",
    "a group with another name": DICE + "groups, mine = defaultdict(list), [7]\nif dice[0]:\n    groups[1] = mine\n"
    "groups[dice[1]].append(0)\nreturn mine, groups[1]",
    "a group that is replaced": grouped("{}", "groups[die] = []\n    groups[die].append(1)")
    + "return len(groups[dice[0]])",
    "groups in a Counter": BY_DEFAULT + "Counter(groups).setdefault(1, []).append(5)\nreturn groups[1]",
    "a group that is kept": DICE
    + "groups = [[], []]\nmine = groups[dice[0] % 2]\ngroups[0].append(1)\nreturn mine, dice[1]",
    "rows changed under zip": DICE + "rows, n = [dice[:2], dice[2:]], 0\nfor a, b in zip(*rows):\n    n += a\n"
    "    rows[0][1] = 7\nreturn n",
    "a queue changed in its loop": DICE + "queue = deque(dice)\nfor die in queue:\n    if die == 2:\n"
    "        queue.append(0)\nreturn len(queue)",
    "a slice of a queue": DICE + "return deque(dice)[1:]",
    "a queue is no list": DICE + "return deque(dice) == dice, deque(dice).maxlen, isinstance(deque(dice), list)",
    "a queue with no room": "last = deque(maxlen=0)\nfor _ in range(2):\n    last.append(randrange(2))\nreturn len(last)",
    "the rest in its order": DECK + "hand = sample(deck, 2)\nfor c in hand:\n    deck.remove(c)\nreturn deck[0]",
    "a card removed twice": DECK
    + "hand = sample(deck, 2)\ndeck.remove(hand[0])\ndeck.remove(hand[0])\nreturn len(deck)",
    "a card of another deck": DECK + "hand = sample([0, 1, 2, 3, 3], 2)\ndeck.remove(hand[0])\nreturn sample(deck, 1)",
    "copies not in hand": "deck = [0, 0, 1, 2]\nhand = sample(deck, 2)\nreturn sample([c for c in deck if c not in hand], 1)",
    "cards not next to the hand": DECK + "hand = sample(deck, 2)\n"
    "return hand, sample([c for c in deck if (c + 1) % 5 not in hand], 1)",
    "cards that are not the whole hand": DECK + "hand = sample(deck, 2)\n"
    "return sample([c for c in deck if c != hand[0] or c != hand[1]], 1)",
    "one place for every round": "place, n = randrange(3), 0\nfor _ in range(3):\n    deck = [0, 1, 2]\n    deck.pop(place)\n"
    "    n += deck.pop(randrange(2))\nreturn n",
}


def model_of(body):
    exec(IMPORTS, namespace := {"__name__": "spellings"})
    return source.from_text("def model():\n    " + body.replace("\n", "\n    "), namespace)


@pytest.mark.parametrize("as_if_large", [False, True])
@pytest.mark.parametrize("name", SUMMARISED | EITHER)
def test_a_summary_has_the_odds_of_cpython(name, as_if_large):
    model = model_of((SUMMARISED | EITHER)[name])
    expected = Counter()
    for path in every_path(model):
        expected[path.outcome if path.outcome is CRASH else outcome_of(path.outcome)] += path.chance
    compiler = compiler_for(model, PASSES)
    with summarising(compiler, in_regions=False, as_if_large=as_if_large):
        rows = rows_of(distribution_of(explorer_for(compiler)))
    assert rows == CRASH if CRASH in expected else dict(rows) == expected
    assert name in EITHER or any(summary.is_whole for summary in compiler.compile().summaries)
