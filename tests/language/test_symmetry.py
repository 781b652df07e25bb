"""Collecting games in many spellings, against closed forms, with few states."""

import random
from collections import Counter, defaultdict
from enum import Enum
from fractions import Fraction
from functools import cache
from itertools import product
from math import comb, prod

import pytest
from language.oracle import brute_force

import trueodds

NAMES = [f"card {number}" for number in range(20)]
POOLS = {"common": NAMES[:12], "rare": NAMES[12:16]}
WEIGHTS = [3] * 12 + [1] * 4
RATES = {f"relic {slot}": weight / 40 for slot, weight in enumerate(WEIGHTS)}
Gem = Enum("Gem", NAMES)


def a_set(size=20):
    seen, tries = set(), 0
    while len(seen) < size:
        seen.add(random.randint(1, size))
        tries += 1
    return tries


def a_list():
    seen, tries = [], 0
    while len(seen) < len(NAMES):
        tries += 1
        if (card := random.choice(NAMES)) not in seen:
            seen.append(card)
    return tries


def counts():
    album, tries = [0] * 20, 0
    while 0 in album:
        album[random.randrange(len(album))] += 1
        tries += 1
    return tries


def flags():
    album, tries = dict.fromkeys(NAMES, False), 0
    while not all(album.values()):
        album[random.choice(NAMES)] = True
        tries += 1
    return tries


def pairs():
    album, tries = dict.fromkeys(NAMES, 0), 0
    while any(count == 0 for _, count in album.items()):
        album[random.choice(NAMES)] += 1
        tries += 1
    return tries


def enum_members():
    album, tries = Counter(), 0
    while len(album) < 20:
        album[random.choice(list(Gem))] += 1
        tries += 1
    return tries


def tuples():
    cards = list(product(range(5), "shdc"))
    needed, tries = list(cards), 0
    while needed:
        tries += 1
        if (card := random.choice(cards)) in needed:
            needed.remove(card)
    return tries


def harmonic(count):
    return sum(Fraction(1, k) for k in range(1, count + 1))


def every_card_kept():
    cards = []
    while len(set(cards)) < 20:
        cards.append(random.choice(NAMES))
    return len(cards)


def searched_for_each():
    cards = []
    while not all(name in cards for name in NAMES):
        cards.append(random.choice(NAMES))
    return len(cards)


def a_flag_by_places():
    album, tries, is_done = [1] * 0 + [0] * 20, 0, False
    while not is_done:
        album[int(random.random() * len(album))] += 1
        tries, is_done = tries + 1, True
        for place in range(len(album)):
            if album[place] == 0:
                is_done = False
    return tries


def listing_the_missing():
    album, tries = dict.fromkeys(NAMES, 0), 0
    while True:
        album[random.choice(NAMES)] += 1
        tries += 1
        if not [name for name, count in album.items() if count == 0]:
            return tries


def by_its_own_keys():
    album, tries = dict.fromkeys(NAMES, 0), 0
    while 0 in album.values():
        album[random.choice(list(album.keys()))] += 1
        tries += 1
    return tries


def test_a_list_that_grows_under_another_name_has_no_fixed_length():
    def model():
        slots = [0, 0]
        holders = [slots, []]
        for _ in range(3):
            slots[random.randrange(len(slots))] += 1
            holders[random.randrange(2)].append(0)
        return max(slots)

    assert dict(trueodds.odds(model).items()) == brute_force(model)


def test_a_roll_that_may_miss_the_table():
    def kills():
        album, tries = [0] * 20, 0
        while 0 in album:
            tries += 1
            if (roll := random.randint(1, 400)) <= 20:
                album[roll - 1] += 1
        return tries

    odds = trueodds.odds(kills)
    assert odds.mean() == 400 * harmonic(20)
    assert odds.states <= 21


@pytest.mark.parametrize(
    "model",
    [
        *(a_set, a_list, counts, flags, pairs, enum_members, tuples, every_card_kept, searched_for_each),
        *(a_flag_by_places, listing_the_missing, by_its_own_keys),
    ],
)
def test_coupons(model):
    odds = trueodds.odds(model)
    assert odds.mean() == 20 * harmonic(20)
    assert odds.states <= 21


def test_a_parameter_sets_the_size():
    assert trueodds.odds(a_set, {"size": 60}).mean() == 60 * harmonic(60)


def stickers():
    missing, packs = set(range(30)), 0
    while missing:
        packs += 1
        for sticker in random.sample(range(30), 3):
            missing.discard(sticker)
    return packs


def packs_with_repeats():
    seen, packs = set(), 0
    while seen != set(NAMES):
        packs += 1
        seen.update(random.choices(NAMES, k=3))
    return packs


@pytest.mark.parametrize(
    ("model", "size", "misses"),
    [
        (stickers, 30, lambda k: Fraction(comb(30 - k, 3), comb(30, 3))),
        (packs_with_repeats, 20, lambda k: Fraction(20 - k, 20) ** 3),
    ],
)
def test_packs(model, size, misses):
    odds = trueodds.odds(model)
    assert odds.mean() == sum((-1) ** (k + 1) * comb(size, k) / (1 - misses(k)) for k in range(1, size + 1))
    assert odds.states < 10 * size


def by_weights():
    seen, tries = set(), 0
    while len(seen) < 16:
        tries += 1
        seen.add(random.choices(NAMES[:16], WEIGHTS)[0])
    return tries


def by_tables():
    seen, tries = set(), 0
    while len(seen) < 16:
        tries += 1
        seen.add(random.choice(POOLS["rare" if random.random() < 0.1 else "common"]))
    return tries


def by_tickets():
    copies, chests = [0] * 16, 0
    while 0 in copies:
        ticket = random.randint(1, 40)
        chests += 1
        for slot in range(16):
            if ticket <= WEIGHTS[slot]:
                copies[slot] += 1
                break
            ticket -= WEIGHTS[slot]
    return chests


def pull():
    roll, reached = random.random(), 0
    for name, rate in RATES.items():
        reached += rate
        if roll < reached:
            return name
    return None


def by_running_total():
    owned, chests = set(), 0
    while len(owned) < 16:
        owned.add(pull())
        chests += 1
    return chests


def by_counting_down():
    owned, chests = set(), 0
    while len(owned) < 16:
        left = random.uniform(0, sum(WEIGHTS))
        for name, weight in zip(RATES, WEIGHTS):
            left -= weight
            if left <= 0:
                owned.add(name)
                break
        chests += 1
    return chests


@pytest.mark.parametrize("model", [by_weights, by_tables, by_tickets, by_running_total, by_counting_down])
def test_rarities(model):
    odds = trueodds.odds(model)
    subsets = [(common, rare) for common in range(13) for rare in range(5) if common or rare]
    assert odds.mean() == sum(
        (-1) ** (c + r + 1) * comb(12, c) * comb(4, r) * Fraction(40, 3 * c + r) for c, r in subsets
    )
    assert odds.states < 200


def test_a_wanted_subset():
    def model():
        have, tries = set(), 0
        while not all(card in have for card in NAMES[3:7]):
            have.add(random.choice(NAMES))
            tries += 1
        return tries

    odds = trueodds.odds(model)
    assert odds.mean() == 20 * harmonic(4)
    assert odds.states < 80


def test_two_copies_of_each():
    def model():
        album, tries = defaultdict(int), 0
        while len(album) < 12 or min(album.values()) < 2:
            album[random.randint(1, 12)] += 1
            tries += 1
        return tries

    @cache
    def left(none, one):
        if not none + one:
            return Fraction(0)
        return (12 + (none and none * left(none - 1, one + 1)) + (one and one * left(none, one - 1))) / Fraction(
            none + one
        )

    odds = trueodds.odds(model)
    assert odds.mean() == left(12, 0)
    assert odds.states < 100


def test_duplicates_are_traded():
    def model():
        have, tries, spare = set(), 0, 0
        while len(have) < 20:
            card = random.choice(NAMES)
            tries += 1
            spare += card in have
            have.add(card)
            if spare == 3:
                spare = 0
                have.add(random.choice([card for card in NAMES if card not in have]))
        return tries

    @cache
    def left(have, spare):
        if have == 20:
            return 0
        again = left(have + 1, 0) if spare == 2 else left(have, spare + 1)
        return 1 + Fraction(have, 20) * again + Fraction(20 - have, 20) * left(have + 1, spare)

    odds = trueodds.odds(model)
    assert odds.mean() == left(0, 0)
    assert odds.states < 100


def test_the_first_shared_birthday():
    def model():
        days = []
        while (day := random.randint(1, 365)) not in days:
            days.append(day)
        return len(days) + 1

    odds = trueodds.odds(model)
    assert odds.sf(23) == prod(Fraction(365 - k, 365) for k in range(23))
    assert odds.states <= 366


def test_a_range_too_large_to_list():
    def model():
        seen = set()
        for _ in range(30):
            if (key := random.randrange(2**32)) in seen:
                return True
            seen.add(key)
        return False

    assert trueodds.odds(model).pmf(False) == prod(Fraction(2**32 - k, 2**32) for k in range(30))


def test_matching_socks():
    def model():
        drawer, out = list(range(15)) * 2, set()
        while (sock := drawer.pop(random.randrange(len(drawer)))) not in out:
            out.add(sock)
        return len(out) + 1

    odds = trueodds.odds(model)
    assert odds.sf(6) == prod(Fraction(30 - 2 * k, 30 - k) for k in range(6))
    assert odds.states <= 16


def test_any_one_of_like_sets():
    def model():
        have, drops = [set() for _ in range(5)], 0
        while not any(len(pieces) == 4 for pieces in have):
            have[random.randrange(5)].add(random.randrange(4))
            drops += 1
        return drops

    # By inclusion and exclusion over the sets that are complete.
    mean = sum((-1) ** (k + 1) * comb(5, k) * 20 * harmonic(4 * k) for k in range(1, 6))
    odds = trueodds.odds(model)
    assert odds.mean() == mean
    assert odds.states < 250


def test_a_list_that_grows():
    def model():
        tables = [1]
        for _ in range(8):
            if random.randrange(2):
                tables.append(1)
            else:
                tables[random.randrange(len(tables))] += 1
        return sorted(tables, reverse=True)[0]

    odds = trueodds.odds(model)
    assert odds.pmf(9) == odds.pmf(1) == Fraction(1, 2**8)
    assert odds.states < 150


def test_best_play_and_a_condition():
    def model():
        seen = set()
        while trueodds.choose("draw", [True, False], held=len(seen)):
            if (card := random.choice(NAMES)) in seen:
                return 0
            seen.add(card)
        return len(seen)

    best = max(held * prod(Fraction(20 - k, 20) for k in range(held)) for held in range(21))
    assert trueodds.best(model).value == best
    assert trueodds.odds(a_set).given("result <= 21").pmf(20) == Fraction(2, 21)


def default_from_the_start():
    last, repeats = defaultdict(int), 0
    for _ in range(2):
        name = random.randrange(3)
        repeats += last["drawn"] == name
        last["drawn"] = name
    return repeats


def default_made_after_a_draw():
    repeats = random.randrange(2) * 10
    last = defaultdict(int) if repeats else Counter()
    for _ in range(2):
        name = random.randrange(3)
        repeats += last["drawn"] == name
        last["drawn"] = name
    return repeats % 10


@pytest.mark.parametrize("model", [default_from_the_start, default_made_after_a_draw])
def test_a_default_is_a_name_unlike_the_others(model):
    assert dict(trueodds.odds(model).items()) == {0: Fraction(4, 9), 1: Fraction(4, 9), 2: Fraction(1, 9)}


def test_sorting_unlike_names_can_fail():
    def model():
        seen = set()
        for _ in range(2):
            seen.add(random.choice([1, 2, "b"]))
        return len(sorted(seen))

    with pytest.raises(trueodds.ModelError, match="TypeError"):
        trueodds.odds(model).mean()


def by_listing(sizes, result):
    """The table of a function of independent draws below these sizes."""
    ways = Counter(result(*draws) for draws in product(*map(range, sizes)))
    return {value: Fraction(count, prod(sizes)) for value, count in ways.items()}


def first_that_is_not_0(slots):
    total = 0
    for held in slots:
        if total:
            continue
        total += held
    return total * total


def test_a_total_that_is_tested_on_the_way_shows_the_order():
    def model():
        slots = [-1, -1, -1]
        for _ in range(3):
            slots[random.randrange(3)] += 1
        return first_that_is_not_0(slots)

    def listed(*places):
        return first_that_is_not_0([places.count(place) - 1 for place in range(3)])

    assert dict(trueodds.odds(model).items()) == by_listing([3] * 3, listed)


def counts_the_new(seen, pack):
    new = 0
    for card in pack:
        if card not in seen:
            new += 1
        seen.add(card)
    return new


def stops_at_a_repeat(seen, pack):
    for card in pack:
        if card in seen:
            break
        seen.add(card)
    return len(seen)


def keeps_only_the_first(seen, pack):
    for card in pack:
        if not seen:
            seen.add(card)
    return 0 in seen


def stops_when_it_has_two(seen, pack):
    wanted = {0, 1}
    for card in pack:
        if seen != wanted:
            seen.add(card)
    return len(seen)


def counts_the_set_as_it_goes(seen, pack):
    total = 0
    for card in pack:
        seen.add(card)
        total += len(seen)
    return total


def flips_each(seen, pack):
    for card in pack:
        if card in seen:
            seen.discard(card)
        else:
            seen.add(card)
    return len(seen)


@pytest.mark.parametrize(
    "opened",
    [
        *(counts_the_new, flips_each),
        *(stops_at_a_repeat, keeps_only_the_first, stops_when_it_has_two, counts_the_set_as_it_goes),
    ],
)
def test_a_pack_forgets_its_order_only_if_each_card_is_ticked_off_by_itself(opened):
    def model():
        seen, score = set(), 0
        for _ in range(2):
            pack = [random.randrange(4) for _ in range(3)]
            score = 100 * score + opened(seen, pack)
        return score

    def listed(*cards):
        seen = set()
        return 100 * opened(seen, cards[:3]) + opened(seen, cards[3:])

    assert dict(trueodds.odds(model).items()) == by_listing([4] * 6, listed)


def test_large_packs_make_few_states():
    def model():
        missing, packs = set(range(24)), 0
        while missing:
            packs += 1
            for sticker in random.sample(range(24), 12):
                missing.discard(sticker)
        return packs

    odds = trueodds.odds(model)
    misses = [Fraction(comb(24 - k, 12), comb(24, 12)) for k in range(25)]
    assert odds.mean() == sum((-1) ** (k + 1) * comb(24, k) / (1 - misses[k]) for k in range(1, 25))
    assert odds.states < 1_000
