"""Everyday problems that only summaries can answer. Each answer is a closed form, or is counted out separately."""

import random
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import combinations, combinations_with_replacement
from math import comb, factorial, isclose, perm, pi, prod, sqrt
from random import choice, randint, randrange

import pytest

from trueodds import TooLargeError, best, choose, odds


def roll(count, sides=6):
    return [randint(1, sides) for _ in range(count)]


def over_multisets(count, sides, reader):
    """The table of a reader that ignores the order, from every sorted roll and the ways to get it."""
    table = Counter()
    for dice in combinations_with_replacement(range(1, sides + 1), count):
        ways = factorial(count) // prod(map(factorial, Counter(dice).values()))
        table[reader(list(dice))] += Fraction(ways, sides**count)
    return dict(table)


def table_of(model, *params, **options):
    answer = odds(model, *params, **options)
    table = dict(answer.items())
    assert answer.states < 60
    return table


def tallied_by_hand(dice):
    counts = {}
    for die in dice:
        if die in counts:
            counts[die] += 1
        else:
            counts[die] = 1
    score = 0
    for face, count in counts.items():
        if count >= 3:
            score += face * count
    return score


def tallied_in_a_list(dice):
    counts = [0] * 7
    for die in dice:
        counts[die] += 1
    return max(counts), counts[6]


def tallied_with_defaults(dice):
    counts = defaultdict(int)
    for die in dice:
        counts[die] += 1
    return tuple(sorted(counts.values()))


def without_the_extremes(dice):
    dice.remove(min(dice))
    dice.remove(max(dice))
    return sum(dice)


def longest_straight(dice):
    longest = run = 0
    for face in range(1, 7):
        run = run + 1 if face in dice else 0
        longest = max(longest, run)
    return longest


READERS = [
    tallied_by_hand,
    tallied_in_a_list,
    tallied_with_defaults,
    without_the_extremes,
    longest_straight,
    lambda dice: sum(sorted(dice)[-4:]),
    lambda dice: sorted(dice, reverse=True)[5] - min(dice),
    lambda dice: sum(die for die in dice if dice.count(die) == 2),
    lambda dice: Counter(dice).most_common(1)[0][1],
    lambda dice: sum(sorted([die for die in dice if die != 1])[:3]),
]


@pytest.mark.parametrize("reader", READERS)
def test_a_pool_is_counted(reader):
    assert table_of(lambda: reader(roll(12))) == over_multisets(12, 6, reader)


def test_two_pools_are_paired_off():
    def wins():
        return sum(mine > yours for mine, yours in zip(sorted(roll(7, 4)), sorted(roll(7, 4)), strict=True))

    rolls, expected = over_multisets(7, 4, tuple), Counter()
    for mine, chance in rolls.items():
        for yours, share in rolls.items():
            expected[sum(one > other for one, other in zip(mine, yours, strict=True))] += chance * share
    assert table_of(wins) == expected


def by_pairs(people):
    days = [randint(1, 365) for _ in range(people)]
    return any(days[one] == days[other] for one in range(people) for other in range(one))


def by_counter(people):
    return max(Counter(random.choices(range(365), k=people)).values()) > 1


def by_looking_back(people):
    days = [randrange(365) for _ in range(people)]
    return any(day in days[:place] for place, day in enumerate(days))


@pytest.mark.parametrize("model", [by_pairs, by_counter, by_looking_back])
def test_a_shared_birthday(model):
    assert table_of(model, {"people": 23})[False] == Fraction(perm(365, 23), 365**23)


def test_three_share_a_birthday():
    def three():
        return any(count >= 3 for count in Counter([randrange(365) for _ in range(88)]).values())

    ways = sum(perm(365, 88 - pairs) * comb(88, 2 * pairs) * prod(range(1, 2 * pairs, 2)) for pairs in range(45))
    assert table_of(three)[False] == Fraction(ways, 365**88)


def shuffled(deck):
    random.shuffle(deck)
    return deck[:5]


def chosen_and_removed(deck):
    hand = []
    while len(hand) < 5:
        card = choice(deck)
        deck.remove(card)
        hand.append(card)
    return hand


@pytest.mark.parametrize("deal", [shuffled, chosen_and_removed, lambda deck: random.sample(deck, 5)])
def test_poker_hands(deal):
    def shape():
        hand = deal([(rank, suit) for rank in range(13) for suit in "shdc"])
        return tuple(sorted(Counter(rank for rank, _ in hand).values()))

    hands = {(1, 4): 624, (2, 3): 3_744, (1, 1, 3): 54_912, (1, 2, 2): 123_552, (1, 1, 1, 2): 1_098_240}
    hands[1, 1, 1, 1, 1] = comb(13, 5) * 4**5
    assert table_of(shape) == {shape: Fraction(count, comb(52, 5)) for shape, count in hands.items()}


def test_own_names_drawn():
    def matches():
        names = list(range(30))
        random.shuffle(names)
        return sum(name == giver for giver, name in enumerate(names))

    def chance(count):
        return sum(Fraction((-1) ** each, factorial(each)) for each in range(31 - count)) / factorial(count)

    assert table_of(matches) == {count: chance(count) for count in range(31) if count != 29}


def without_a_run(length, flips):
    """The strings of two letters in which one of them never comes so often in a row."""
    counts = [2**count for count in range(length)]
    while len(counts) <= flips:
        counts.append(sum(counts[-length:]))
    return counts[flips]


def by_search():
    return "HHHHH" in "".join(choice("HT") for _ in range(60))


def by_splitting():
    flips = ""
    for _ in range(60):
        flips += "H" if random.random() < 0.5 else "T"
    return max(map(len, flips.split("T"))) >= 5


def by_windows():
    flips = [randrange(2) for _ in range(60)]
    return any(all(flips[start : start + 5]) for start in range(56))


@pytest.mark.parametrize("model", [by_search, by_splitting, by_windows])
def test_a_streak(model):
    assert table_of(model)[False] == Fraction(without_a_run(5, 60), 2**60)


def waiting(chance):
    tries = 1
    while random.random() >= chance:
        tries += 1
    return tries


def test_the_slowest_of_several_has_an_exact_mean():
    chances = [Fraction(1, 50), Fraction(1, 50), Fraction(1, 10)]
    groups = (group for size in (1, 2, 3) for group in combinations(chances, size))
    mean = sum((-1) ** (len(group) + 1) / (1 - prod(1 - chance for chance in group)) for group in groups)
    slowest = odds(lambda: max(waiting(0.02), waiting(0.02), waiting(0.1)))
    assert slowest.mean() == mean
    assert slowest.cdf(40) == prod(1 - (1 - chance) ** 40 for chance in chances)


def test_who_finishes_first():
    mine, yours = Fraction(1, 50), Fraction(1, 30)
    chance = mine * (1 - yours) / (1 - (1 - mine) * (1 - yours))
    assert table_of(lambda: waiting(1 / 50) < waiting(1 / 30))[True] == chance


def exploding():
    face = total = randint(1, 6)
    while face == 6:
        face = randint(1, 6)
        total += face
    return total


def test_the_best_of_exploding_dice():
    def above(value):
        return Fraction(6 - value % 6, 6 ** (value // 6 + 1))

    def best_two():
        return sum(sorted(exploding() for _ in range(5))[-2:])

    # The two highest add up to how many of them, up to two, pass each value.
    shares = [above(value) for value in range(240)]
    mean = sum(min(k, 2) * comb(5, k) * it**k * (1 - it) ** (5 - k) for it in shares for k in range(6))
    assert isinstance(found := odds(best_two).mean(), Fraction) and isclose(found, mean, rel_tol=1e-20)
    second = sum(comb(5, k) * above(14) ** k * (1 - above(14)) ** (5 - k) for k in range(2, 6))
    assert table_of(lambda: sorted([exploding() for _ in range(5)])[-2] > 14)[True] == second


def test_dice_that_are_rolled_again_until_they_are_no_ones():
    def without_ones():
        while (face := randint(1, 6)) == 1:
            pass
        return face

    expected = over_multisets(10, 5, lambda dice: sum(dice[-3:]) + 3)
    assert table_of(lambda: sum(sorted([without_ones() for _ in range(10)])[-3:])) == expected


def test_a_long_sum_is_a_power():
    hits = odds(lambda: sum(random.random() < 0.25 for _ in range(4_000)))
    assert (hits.states, hits.pmf(1_000)) == (1, Fraction(comb(4_000, 1_000) * 3**3_000, 4**4_000))


def test_a_sum_too_long_for_fractions_gives_floats():
    def is_even_split():
        return sum(randrange(2) for _ in range(20_000_000)) == 10_000_000

    chance = odds(is_even_split).pmf(True)
    assert type(chance) is float and isclose(chance, (1 - 1 / 8e7) / sqrt(pi * 1e7), rel_tol=1e-11)
    with pytest.raises(TooLargeError, match="too many digits"):
        odds(is_even_split, exact=True).pmf(True)


def test_under_a_condition_and_for_one_field():
    def throw(count=6):
        dice = roll(count)
        return {"sixes": dice.count(6), "best": sum(sorted(dice)[-3:])}

    both = over_multisets(14, 6, lambda dice: (dice.count(6), sum(dice[-3:])))
    none = {top: chance / Fraction(5, 6) ** 14 for (sixes, top), chance in both.items() if not sixes}
    assert dict(odds(throw, {"count": 14}, of="best").given("sixes == 0").items()) == none


def test_best_play_over_pools():
    def keep_or_throw_again():
        score = sum(sorted(roll(14))[-4:])
        if choose("again", (False, True), score=score):
            score = sum(sorted(roll(12))[-4:])
        return score

    first, second = (over_multisets(count, 6, lambda dice: sum(dice[-4:])) for count in (14, 12))
    again = sum(score * chance for score, chance in second.items())
    assert best(keep_or_throw_again).value == sum(max(score, again) * chance for score, chance in first.items())


def test_a_pool_in_each_round_of_a_loop():
    def rounds():
        health, count = 40, 0
        while health > 0:
            health -= sum(sorted(roll(12))[:3])
            count += 1
        return count

    damage, means = over_multisets(12, 6, lambda dice: sum(dice[:3])), defaultdict(int)
    for health in range(1, 41):
        means[health] = 1 + sum(chance * means[health - hit] for hit, chance in damage.items())
    assert odds(rounds).mean() == means[40]


def test_a_summary_that_declines_leaves_no_more_states_than_there_were():
    def dealer():
        deck = [min(rank, 10) for rank in range(1, 14)] * 4
        random.shuffle(deck)
        total = 0
        while total < 13:
            total += deck.pop()
        return total

    # A state is the start, or the cards of a hand that must draw again.
    hands = (hand for size in range(1, 8) for hand in combinations_with_replacement(range(1, 11), size))
    assert odds(dealer).states <= 2 + sum(sum(hand) < 13 and hand.count(1) <= 4 for hand in hands if hand.count(2) <= 4)


def test_a_method_that_no_game_has_come_to_is_learned():
    class Deck:
        def __init__(self):
            self.cards = [(rank, suit) for rank in range(13) for suit in range(4)]
            random.shuffle(self.cards)

        def deal(self, count):
            return [self.cards.pop() for _ in range(count)]

    def no_pair():
        hand = Deck().deal(7)
        hand.sort(key=lambda card: card[0])
        return all(hand[place][0] != hand[place + 1][0] for place in range(6))

    assert table_of(no_pair)[True] == Fraction(comb(13, 7) * 4**7, comb(52, 7))


def test_a_tally_of_many_days():
    def three_share_a_day():
        days = [0] * 365
        for _ in range(12):
            days[randrange(365)] += 1
        return max(days) >= 3

    at_most_pairs = sum(perm(365, 12 - n) * perm(12, 2 * n) // (factorial(n) * 2**n) for n in range(7))
    assert table_of(three_share_a_day)[False] == Fraction(at_most_pairs, 365**12)


def test_the_widest_and_then_highest_set():
    def widest(dice):
        best = (0, 0)
        for face, count in Counter(dice).items():
            if (count, face) > best:
                best = (count, face)
        return best

    assert dict(odds(lambda: widest(roll(12))).items()) == over_multisets(12, 6, widest)


def test_no_card_is_the_rank_that_is_called():
    def frustration():
        deck = list(range(13)) * 4
        random.shuffle(deck)
        return not any(card == place % 13 for place, card in enumerate(deck))

    rooks = [1]
    for _ in range(13):
        board = [comb(4, n) * perm(4, n) for n in range(5)]
        rooks = [
            sum(rooks[n - k] * board[k] for k in range(5) if 0 <= n - k < len(rooks)) for n in range(len(rooks) + 4)
        ]
    ways = sum((-1) ** n * count * factorial(52 - n) for n, count in enumerate(rooks))
    assert table_of(frustration)[True] == Fraction(ways, factorial(52))


def test_blackjacks_round_a_table():
    def blackjacks():
        shoe = [2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10, 11] * 24
        random.shuffle(shoe)
        return sum(shoe.pop() + shoe.pop() == 21 for _ in range(7))

    assert table_of(blackjacks)[7] == Fraction(2**7 * perm(24, 7) * perm(96, 7), perm(312, 14))
