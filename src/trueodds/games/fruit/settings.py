"""The fruit machine's settings, checked and turned into the tables that its rules read."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from trueodds import InputError
from trueodds.games.checks import amount, one_of, switch, whole
from trueodds.games.fruit.board import COIN, HIGH_GROUP, LOW_GROUP, PAYS, SYMBOLS, pictures, read_board

MAX_BET = 20
MAX_LIMIT = 255
CREDITS_A_PRESS = 10

#: Dip switch 2. Bits 0 to 3 force the reel to one symbol of a list, and bit 5 is not understood.
REEL_CHEATS = (("bar",), ("melon", COIN, "star", "melon"), ("melon", COIN, "star", "seven"), HIGH_GROUP + LOW_GROUP)
ALWAYS_TRIPLE = 1 << 4
ALWAYS_DOUBLE = 1 << 6
QUEUE_WIN = 1 << 7

#: Credits on each of the nine symbols.
Bets = dict[str, int]


class Machine(NamedTuple):
    """All that stays the same from spin to spin."""

    #: Each stop's space, and each space's symbol.
    stops: tuple[int, ...]
    symbols: tuple[str, ...]
    pictures: tuple[str, ...]
    pays: dict[str, tuple[int, ...]]
    double_triple: bool
    #: Credits a second in the timed bonus, and the least that it pays at a time.
    mash: int
    bonus_step: int
    rigged: bool
    #: The limit is kept as a whole number of 1/scale credits, as are the next three.
    scale: int
    first_limit: int
    refill: int
    bases: dict[str, int]
    limit_reel: bool
    limit_double: bool
    cherry_only_triple: bool
    cherries_pass: bool
    multiplier_held: bool
    reel_cheats: tuple[tuple[str, ...], ...]


def place(bets: Any) -> Bets:
    """The user's bets, checked, with 0 on the symbols that they leave out."""
    if bets is None:
        return dict.fromkeys(SYMBOLS, 1)
    if not isinstance(bets, Mapping):
        raise InputError(f"bets is {bets!r}, but must give credits by symbol.", fix="Write it like bets.bar=3.")
    placed = dict.fromkeys(SYMBOLS, 0)
    for symbol, credits in bets.items():
        placed[one_of("A symbol to bet on", symbol, SYMBOLS)] = whole(f"The bet on {symbol}", credits, 0, MAX_BET)
    if not any(placed.values()):
        raise InputError("The machine does not spin without a bet.", fix="Bet 1 or more on a symbol: bets.bar=1.")
    return placed


def read_cheats(machine: Machine, cheats: Any) -> int:
    byte = whole("cheats", cheats, 0, 255)
    return byte if machine.rigged else 0


def set_up(
    *,
    rigged: bool,
    board: Any,
    double_triple: bool,
    bonus: bool,
    mash: int,
    whole_presses: bool,
    limit: int,
    group_bases: Sequence[int],
    limit_reel: bool,
    limit_double: bool,
    cherry_only_triple: bool,
    cherries_pass: bool,
    top_multiplier_barred: bool,
    multiplier_held: bool,
    refill: float = 0,
    cheat_symbols: Sequence[str] | None = None,
) -> Machine:
    """Checks the settings. The face-value game is the rigged one with every trick switched off."""
    rigged = switch("rigged", rigged)
    spaces = read_board(board)
    symbols = tuple(symbol for symbol, _ in spaces)
    stops = tuple(space for space, (_, count) in enumerate(spaces) for _ in range(count))
    pays = dict(PAYS)
    if switch("top_multiplier_barred", top_multiplier_barred) and rigged:
        pays.update({symbol: PAYS[symbol][1:] for symbol in HIGH_GROUP + LOW_GROUP})
    gain = amount("refill", refill)
    scale = gain.denominator
    mash = whole("mash", mash)
    return Machine(
        stops=stops,
        symbols=symbols,
        pictures=pictures(spaces),
        pays=pays,
        double_triple=switch("double_triple", double_triple),
        mash=mash if switch("bonus", bonus) else 0,
        bonus_step=CREDITS_A_PRESS if switch("whole_presses", whole_presses) else 1,
        rigged=rigged,
        scale=scale,
        first_limit=whole("limit", limit, 0, MAX_LIMIT) * scale,
        refill=gain.numerator if rigged else 0,
        bases={symbol: base * scale if rigged else 0 for symbol, base in read_bases(group_bases).items()},
        limit_reel=switch("limit_reel", limit_reel) and rigged,
        limit_double=switch("limit_double", limit_double) and rigged,
        cherry_only_triple=switch("cherry_only_triple", cherry_only_triple) and rigged,
        cherries_pass=switch("cherries_pass", cherries_pass),
        multiplier_held=switch("multiplier_held", multiplier_held) and rigged,
        reel_cheats=read_reel_cheats(cheat_symbols),
    )


def read_bases(group_bases: Any) -> dict[str, int]:
    """What a win on each symbol takes off the limit, whatever the size of the bet."""
    if not isinstance(group_bases, list | tuple) or len(group_bases) != 2:
        raise InputError(f"group_bases is {group_bases!r}, but must be two numbers, like group_bases=[20,10].")
    high, low = (whole("Each of group_bases", base, 0, MAX_LIMIT) for base in group_bases)
    groups = {**dict.fromkeys(HIGH_GROUP, high), **dict.fromkeys(LOW_GROUP, low)}
    return {"cherry": 2, "apple": 5, "bar": 50, COIN: 30, **groups}


def read_reel_cheats(cheat_symbols: Any) -> tuple[tuple[str, ...], ...]:
    if cheat_symbols is None:
        return REEL_CHEATS
    if not isinstance(cheat_symbols, list | tuple) or not cheat_symbols:
        raise InputError(f"cheat_symbols is {cheat_symbols!r}, but must be a list, like cheat_symbols=[melon,star].")
    forced = tuple(one_of("One of cheat_symbols", symbol, (*SYMBOLS, COIN)) for symbol in cheat_symbols)
    return (forced,) * len(REEL_CHEATS)
