"""Everyday ways with dice and cards, made small. Each must be summarised."""

import heapq
import math
import statistics
from collections import Counter, defaultdict, deque
from itertools import pairwise
from random import choices, randint, random, randrange, sample, shuffle


def median():
    dice = [randrange(3) for _ in range(4)]
    return repr((statistics.median(dice), statistics.median_low(dice), statistics.median(dice[1:])))


def median_of_some():
    dice = [die for die in [randrange(4) for _ in range(3)] if die]
    return statistics.median_high([*dice, 2])


def mean():
    dice = [randrange(3) for _ in range(4)]
    return repr((statistics.mean(dice), statistics.fmean(dice), statistics.mean(d > 0 for d in dice)))


def spread():
    dice = [randrange(3) for _ in range(4)]
    return repr((statistics.pvariance(dice), statistics.stdev(dice)))


def product():
    dice = [die for die in [randrange(4) for _ in range(3)] if die]
    return repr((math.prod(dice), math.prod([dice == [1]])))


def mode():
    dice = [randrange(3) for _ in range(4)]
    return statistics.mode(dice)


def modes():
    dice = [die for die in [randrange(4) for _ in range(3)] if die]
    return sorted(statistics.multimode(dice))


def best_few():
    dice = [die for die in [randrange(4) for _ in range(3)] if die]
    return heapq.nlargest(2, dice), heapq.nsmallest(2, dice)


def find():
    text = "".join(choices(("H", "TH", "", "T"), k=4))
    return text.find("HH"), text.find("T"), text.find("HTH")


def place_of_the_best():
    dice = [randrange(3) for _ in range(4)]
    return dice.index(max(dice)), dice.index(min(dice)), dice[1:].count(max(dice))


def best_tuple():
    dice = [randrange(3) for _ in range(4)]
    return max((count, face) for face, count in Counter(dice).items())


def few_totals():
    dice = [randrange(2) for _ in range(6)]
    return sorted([dice.count(0), dice.count(1), sum(dice[1:])])


def stable_sort():
    dice = [randrange(3) for _ in range(4)]
    return sorted(dice, key=lambda d: d // 2), sorted(dice, key=lambda d: d // 2, reverse=True)


def method_as_key():
    dice = [randrange(3) for _ in range(4)]
    return max(dice, key=dice.count)


def first_of_the_commonest():
    dice = [randrange(3) for _ in range(4)]
    return Counter(dice).most_common(2)


def commonest_of_some():
    dice = [die for die in [randrange(4) for _ in range(3)] if die]
    return Counter(dice + [3]).most_common()


def order_of_keys():
    dice = [randrange(3) for _ in range(4)]
    counts = {}
    for die in dice:
        counts[die] = counts.get(die, 0) + 1
    return [key for key in counts], max(counts, key=counts.get)


def keys_that_came_under_a_test():
    dice = [randrange(3) for _ in range(4)]
    groups = {5: 1}
    for die in dice:
        if die:
            groups[die] = 1
    return [k for k in groups]


def rerolls():
    dice = [randrange(3) for _ in range(4)]
    face = statistics.mode(dice)
    return [d for d in dice if d == face] + [randrange(2)]


def a_count_that_is_only_compared():
    dice = [randrange(3) for _ in range(4)]
    counts = {}
    for die in dice:
        counts[die] = counts.get(die, 0) + 1
    n = 0
    for c in counts.values():
        if c == 1:
            n += 1
    return n > 1


def groups():
    dice = [randrange(3) for _ in range(4)]
    groups = defaultdict(list)
    for die in dice:
        groups[die % 2].append(die)
    return len(groups), sorted(len(group) for group in groups.values()), groups[0]


def a_group_that_is_not_there():
    dice = [randrange(3) for _ in range(4)]
    groups = defaultdict(list)
    for die in dice:
        groups[die % 2].append(die)
    return 0 in groups, len(groups[1]), len(groups)


def setdefault():
    dice = [randrange(3) for _ in range(4)]
    groups = {}
    for die in dice:
        groups.setdefault(die % 2, set()).add(die)
    return sum(map(len, groups.values()))


def setdefault_of_a_number():
    dice = [randrange(3) for _ in range(4)]
    groups = {}
    for die in dice:
        groups.setdefault(die % 2, die)
    return groups.get(0)


def one_list_in_two_places():
    dice = [randrange(3) for _ in range(4)]
    groups = [[]] * 2 + [[]]
    for die in dice:
        groups[die].append(die)
    return groups[0], groups[2]


def columns():
    rows = [(randrange(2), randrange(3)) for _ in range(2)]
    return [sum(it) for it in zip(*rows)]


def pairs_as_tuples():
    deck = [0, 1, 2, 3, 4]
    shuffle(deck)
    return (1, 2) in [(deck.pop(), deck.pop()) for _ in range(2)]


def window():
    last = deque([0], 2)
    for _ in range(3):
        last.append(randrange(3))
    return sum(last), last[0], list(last)


def queue():
    dice = [randrange(3) for _ in range(4)]
    queue = deque(dice)
    queue.appendleft(queue.pop())
    return queue.popleft(), queue.count(1), len(queue)


def dice_and_rerolls():
    a = [randrange(3) for _ in range(3)]
    b = [d or randrange(2) for d in a]
    return sum(a), b.count(1)


def the_rest_shuffled():
    deck = [0, 1, 2, 3, 4]
    shuffle(deck)
    top = deck.pop()
    shuffle(deck)
    return top, deck[0]


def the_rest_seen_and_shuffled():
    deck = [0, 1, 1, 2]
    shuffle(deck)
    rest = deck[1:]
    shuffle(rest)
    return deck[1], rest[0]


def the_rest_sampled_twice():
    deck = [0, 1, 2, 3, 4]
    shuffle(deck)
    deck.pop()
    return sample(deck, 1), sample(deck, 1)


def cards_not_in_hand():
    deck = [0, 1, 2, 3, 4]
    hand = sample(deck, 2)
    return hand, sample([c for c in deck if c not in hand], 2)


def cards_removed():
    deck = [0, 1, 2, 3, 4]
    hand = sample(deck, 2)
    for c in hand:
        deck.remove(c)
    return hand, sample(deck, 2)


def cards_that_are_only_compared():
    deck = [0, 0, 1, 1, 1, 2]
    shuffle(deck)
    return deck[0] == deck[3], deck[1] == deck[2], deck[4] == deck[0], deck[5] == deck[2]


def cards_that_are_also_read():
    deck = [0, 0, 1, 2]
    shuffle(deck)
    return deck[0] == deck[1], deck[1] == deck[2], deck[2] == 2


def a_pick_that_is_hardly_read():
    dice = [randrange(3) for _ in range(4)]
    dice[randrange(4)] = 2
    return dice.count(2), dice[0] > 0


def a_loop_that_must_soon_end():
    hand = []
    while sum(hand) < 3:
        hand.append(randint(1, 2))
    return hand


def removals():
    dice = [randrange(3) for _ in range(3)]
    while len(dice) > 1:
        dice.remove(max(dice))
    return dice[0]


def a_new_hand():
    dice = [randrange(3) for _ in range(4)]
    if sum(dice) < 1:
        dice = [randrange(2) for _ in range(4)]
    return max(dice)


def all_like_the_first():
    hand = sample([0, 0, 1, 1, 2, 4], 4)
    return all(card % 2 == hand[0] % 2 for card in hand), any(a // 4 != b // 4 for a, b in pairwise(hand))


def two_pairs_are_not_all_alike():
    a, b, c, d = [randrange(3) for _ in range(4)]
    return all([a == b, c == d]), any([a == b, b == c, c == d]), all([a != b, b != c, c != d])


def the_shape_of_a_hand():
    counts = sorted(Counter([randrange(5) for _ in range(3)]).values(), reverse=True)
    return counts == [2, 1], counts[:2] != [1, 1], [1, 1, 1] == counts, counts[-1]


def more_keys_than_dice():
    dice = [randrange(4) for _ in range(2)]
    return sorted({*dice, *[die + 1 for die in dice]}), sorted({die for die in dice if die} | {9})


def a_run_from_the_lowest():
    dice = sorted(randrange(4) for _ in range(3))
    return dice == list(range(dice[0], dice[0] + 3)), sum(range(dice[0], dice[1]))


def widest_and_then_highest():
    width = height = total = 0
    for face, n in Counter(randrange(4) for _ in range(4)).items():
        if n > width or (n == width and face > height):
            width, height = n, face
        total += face
    return width, height, total


def best_of_a_set_by_a_key():
    dice = [randrange(4) for _ in range(4)]
    return max(Counter(dice), key=lambda face: (dice.count(face), -face))


def product_of_counts():
    product = 1
    for n in Counter(randrange(3) for _ in range(5)).values():
        product *= n
    return product


def tallied_in_three_ways():
    slots, counts, seen = [0] * 4, {}, defaultdict(int)
    for _ in range(4):
        day = randrange(4)
        slots[day] += 1
        counts[day] = counts.get(day, 0) + 1
        seen[day] += 1
    return max(slots) >= 3, len(counts), seen[1], Counter(counts).most_common(1)[0][1]


def neighbours_in_a_deck():
    deck = sample([0, 1, 2, 3, 3], 5)
    return sum({one, other} == {0, 3} for one, other in pairwise(deck))


def stage_by_stage():
    hits = [die for die in [randrange(3) for _ in range(3)] if die]
    health = 2
    for _ in [die for die in [randrange(2) for _ in hits] if die]:
        health = (health - randrange(3)) % 3
    return health


def the_one_face_that_shows_thrice():
    counts, found = Counter(randrange(4) for _ in range(5)), None
    for face, n in counts.items():
        if n >= 3:
            found = face
    for face, n in counts.items():
        if n >= 4:
            return face
    return found, 0


def the_one_long_suit():
    suits = defaultdict(list)
    for card in sample(range(6), 3):
        suits[card % 3].append(card)
    for cards in suits.values():
        if len(cards) == 2:
            return max(cards)
    return None


def the_best_taken_and_the_worst_rerolled():
    dice = [randrange(3) for _ in range(4)]
    best = dice.pop(dice.index(max(dice)))
    dice[dice.index(min(dice))] = randrange(3)
    return best, sum(dice)


def a_chance_that_rises():
    pity = hits = 0
    for _ in range(4):
        pity += 1
        if (0.25 if pity < 2 else 0.25 * pity) >= random():
            pity, hits = 0, hits + 1
    return hits


def a_thinned_deck():
    deck = ["land"] * 3 + ["spell"] * 2
    shuffle(deck)
    if deck.pop() == "spell":
        deck.remove("land")
        shuffle(deck)
    return deck[:2].count("land")
