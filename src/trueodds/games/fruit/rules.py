"""One spin of the fruit machine: the reel, the payout limit, double/triple, the timed bonus and the cheats."""

from random import choice
from typing import NamedTuple

from trueodds import InputError
from trueodds.games.fruit.board import COIN, HIGH_GROUP, LOW_GROUP, ONCE_MORE, SYMBOLS
from trueodds.games.fruit.settings import ALWAYS_DOUBLE, ALWAYS_TRIPLE, MAX_LIMIT, Bets, Machine

MUSHROOM = "mushroom"
DOUBLE_CARDS = (*["cherry"] * 5, *["apple"] * 3, "bar", *HIGH_GROUP, *LOW_GROUP, MUSHROOM)
TICKS_A_SECOND = 50


class Spin(NamedTuple):
    won: int
    stake: int
    symbol: str
    space: int
    base: int
    double_triple: int
    bonus: int


def spin(machine: Machine, bets: Bets, stake: int, limit: int, cheats: int = 0) -> tuple[Spin, int]:
    """The spin, and the limit that it leaves."""
    space = stop_reel(machine, bets, limit, cheats)
    print(machine.pictures[space])
    symbol = machine.symbols[space]
    if not would_win(symbol, bets):
        print("No win.")
        return Spin(0, stake, symbol, space, 0, 0, 0), limit

    limit_left = max(0, limit - machine.bases[symbol])
    if symbol == COIN:
        bonus = timed_bonus(machine, stake)
        print(f"The coin! Mashing the button earns {bonus}.")
        return Spin(bonus, stake, symbol, space, 0, 0, bonus), limit_left

    base = bets[symbol] * multiplier(machine, symbol, limit)
    print(f"The {symbol} wins {base}.")
    won = base * double_or_triple(machine, symbol, limit_left, cheats)
    return Spin(won, stake, symbol, space, base, won - base, 0), limit_left


def would_win(symbol: str, bets: Bets) -> bool:
    return symbol == COIN or (symbol != ONCE_MORE and bets[symbol] > 0)


def stop_reel(machine: Machine, bets: Bets, limit: int, cheats: int) -> int:
    """The space that lights up. A win that the limit cannot afford is drawn again."""
    if cheats & 0b1111:
        return forced_stop(machine, cheats)
    while True:
        space = choice(machine.stops)
        symbol = machine.symbols[space]
        passes = not machine.limit_reel or (machine.cherries_pass and symbol == "cherry")
        if passes or not would_win(symbol, bets) or machine.bases[symbol] <= limit:
            return space


def forced_stop(machine: Machine, cheats: int) -> int:
    bit = 0
    while not cheats >> bit & 1:
        bit += 1
    symbol = choice(machine.reel_cheats[bit])
    if symbol not in machine.stops_on:
        raise InputError(f"Bit {bit} of cheats stops the reel on {symbol}, which is not on this board.")
    return choice(machine.stops_on[symbol])


def multiplier(machine: Machine, symbol: str, limit: int) -> int:
    pays = machine.pays[symbol]
    while True:
        drawn = choice(pays)
        if not machine.multiplier_held or drawn * machine.scale <= limit or drawn == min(pays):
            return drawn


def double_or_triple(machine: Machine, symbol: str, limit: int, cheats: int) -> int:
    """1, 2 or 3. A card that would pay more than the limit allows is drawn again."""
    if not machine.double_triple:
        return 1
    if cheats & (ALWAYS_TRIPLE | ALWAYS_DOUBLE):
        factor = 3 if cheats & ALWAYS_TRIPLE else 2
        print(f"The dip switch multiplies it by {factor}.")
        return factor
    while True:
        card = choice(DOUBLE_CARDS)
        if card != symbol and card != MUSHROOM:
            return 1
        factor = 2 if card == symbol else 3
        barred = factor == 3 and machine.cherry_only_triple and symbol != "cherry"
        if not barred and (not machine.limit_double or factor * machine.bases[symbol] <= limit):
            print(f"The {card} comes up, and multiplies it by {factor}!")
            return factor


def timed_bonus(machine: Machine, stake: int) -> int:
    ticks = 15 if stake < 9 else (stake // 9 + 1) * TICKS_A_SECOND
    return ticks * machine.mash // (TICKS_A_SECOND * machine.bonus_step) * machine.bonus_step


def refilled(machine: Machine, bets: Bets, limit: int) -> int:
    """The limit before a spin: it gains the refill for each symbol bet on."""
    for symbol in SYMBOLS:
        if bets[symbol]:
            limit += machine.refill
    return min(limit, MAX_LIMIT * machine.scale)
