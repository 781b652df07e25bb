import random
from random import getrandbits, randrange

from trueodds import Console, burn, choose


def several(count, times=5):
    return tuple([randrange(count) for _ in range(times)])


def floats(times=4):
    return tuple([random.random() for _ in range(times)])


def bits(count, times=4):
    return tuple([getrandbits(count) for _ in range(times)])


def die(sides=6):
    return randrange(sides)


def shuffled():
    cards = list(range(10))
    random.shuffle(cards)
    return tuple(cards)


def every_kind():
    own = random.Random()
    cards = [1, 2, 3, 4, 5]
    own.shuffle(cards)
    randrange(3)
    return (
        cards[0],
        random.randint(-3, 3),
        random.randrange(10, 40, 3),
        random.choice("abc"),
        tuple(random.choices("xyz", [0.5, 0.3, 0.2], k=2)),
        random.choices("xyz", cum_weights=[1, 1, 9])[0],
        tuple(random.sample(range(9), 3)),
        getrandbits(5),
        own.uniform(1, 2),
        own.random() * 10 + 1 < 4,
        int(random.random() * 7),
    )


def exploding(depth=0):
    roll = randrange(3)
    return roll if roll < 2 or depth > 3 else exploding(depth + 1) * 2 + randrange(2)


def burning(steps=3):
    first = randrange(100)
    burn(steps)
    return first, randrange(100)


def betting():
    return choose("call", ["high", "low"]) == ("high" if randrange(2) else "low")


def rolls():
    while True:
        yield randrange(6)


misses = 0


def with_pity():
    global misses
    hit = misses == 2 or randrange(4) == 0
    misses = 0 if hit else misses + 1
    return hit


def crashing():
    return 10 // randrange(200)


def bell_curve():
    return random.gauss(0, 1) > 0


def from_a_set():
    return random.choice(list({"a", "b", "c"}))


def lfsr(state):
    return state >> 1 ^ (0x240 if state & 1 else 0)


def xorshift(state):
    state ^= state << 13 & 0xFFFFFFFF
    state ^= state >> 17
    return state ^ state << 5 & 0xFFFFFFFF


def middle_square(state):
    return (state * state + 37) >> 3 & 0x3FF


def small_lcg(state):
    return (state * 205 + 57) % 1024


SMALL = Console.lcg(205, 57, 1024, output=(4, 9), scaling="multiply")
