"""The fruit machine's symbols, what they pay, and the ring of spaces that holds them."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import combinations_with_replacement, product
from typing import Any

from trueodds import InputError
from trueodds.games.checks import one_of, whole

#: What can be bet on, from the best to the commonest.
SYMBOLS = ("bar", "seven", "star", "melon", "bell", "lime", "orange", "apple", "cherry")
COIN = "coin"
ONCE_MORE = "once more"

HIGH_GROUP = ("seven", "star", "melon")
LOW_GROUP = ("bell", "lime", "orange")
#: Per credit on the symbol: one of these, equally likely.
PAYS: dict[str, tuple[int, ...]] = {
    "bar": (50,),
    **dict.fromkeys(HIGH_GROUP, (40, 30, 30, 20, 20, 20, 20, 20)),
    **dict.fromkeys(LOW_GROUP, (20, 15, 15, 10, 10, 10, 10, 10)),
    "apple": (5,),
    "cherry": (2,),
}
MEAN_EIGHTHS = {symbol: 8 * sum(pays) // len(pays) for symbol, pays in PAYS.items()}

SPACES = 24
#: Each space's symbol and stops, clockwise from the top left corner.
Board = tuple[tuple[str, int], ...]
# fmt: off
USUAL_BOARD: Board = (
    ("orange", 2), ("bell", 2), (COIN, 2), ("bar", 2), ("apple", 4), ("cherry", 3),
    ("lime", 2), ("melon", 2), ("cherry", 3), (ONCE_MORE, 2), ("apple", 3), ("cherry", 2),
    ("orange", 2), ("bell", 2), ("cherry", 2), ("seven", 2), ("apple", 2), ("cherry", 2),
    ("lime", 2), ("star", 2), ("cherry", 2), (ONCE_MORE, 2), ("apple", 2), ("cherry", 2),
)
# fmt: on
SCREEN = """\
+-----------------------------------------------------------------------------+
|{0}{1}{2}{3}{4}{5}{6}|
|{23}                                                       {7}|
|{22}                                                       {8}|
|{21}                                                       {9}|
|{20}                                                       {10}|
|{19}                                                       {11}|
|{18}{17}{16}{15}{14}{13}{12}|
+-----------------------------------------------------------------------------+"""


def read_board(board: Any) -> Board:
    """A user's board: 24 spaces, each a symbol (2 stops), "symbol:stops" or (symbol, stops).

    A number picks one of the boards that fit, so that they can be swept.
    """
    if board is None:
        return USUAL_BOARD
    if isinstance(board, int):
        boards = numbered_boards()
        return boards[whole("board, as the number of one that fits,", board, 1, len(boards)) - 1]
    if not isinstance(board, list | tuple) or len(board) != SPACES:
        found = f"has {len(board)}" if isinstance(board, list | tuple) else f"is {board!r}"
        raise InputError(
            f"A board is a list of {SPACES} spaces, and this one {found}.",
            fix="Give each space's symbol, with its stops unless they are 2: board=[orange,bell,coin,bar,apple:4,...].",
        )
    return tuple(read_space(f"Space {number} of the board", space) for number, space in enumerate(board))


def read_space(name: str, space: Any) -> tuple[str, int]:
    if isinstance(space, str):
        symbol, _, count = space.partition(":")
        space = symbol, int(count) if count.isdecimal() else count or 2
    if not isinstance(space, list | tuple) or len(space) != 2:
        raise InputError(f"{name} is {space!r}, but must be a symbol, symbol:stops, or a pair of the two.")
    symbol = one_of(name, str(space[0]).replace("-", " ").replace("_", " "), (*SYMBOLS, COIN, ONCE_MORE))
    return symbol, whole(f"{name}: its number of stops", space[1], 1, 255)


def returns_about_102(lengthened: Sequence[str]) -> bool:
    """Whether a credit on each symbol does, with no feature and no rigging, once these have an extra stop each."""
    stops = [*(symbol for symbol, _ in USUAL_BOARD * 2), *lengthened]
    eighths = sum(MEAN_EIGHTHS.get(symbol, 0) for symbol in stops)
    return 1015 <= 1000 * eighths // (8 * len(SYMBOLS) * len(stops)) < 1025


@cache
def numbered_boards() -> Sequence[Board]:
    return boards_that_fit()


def boards_that_fit() -> Sequence[Board]:
    """Each way to give symbols the extra stops (one on three spaces, two on a fourth) that returns about 102%."""
    spaces = Counter(symbol for symbol, _ in USUAL_BOARD)
    ways: dict[tuple[str, ...], tuple[str, ...]] = {}
    for double, singles in product(spaces, combinations_with_replacement(spaces, 3)):
        lengthened = (double, *singles)
        way = tuple(sorted((double, *lengthened)))
        if way not in ways and all(lengthened.count(symbol) <= spaces[symbol] for symbol in lengthened):
            ways[way] = lengthened
    return tuple(with_extra_stops(each, (2, 1, 1, 1)) for way, each in ways.items() if returns_about_102(way))


def with_extra_stops(symbols: Sequence[str], extras: Sequence[int]) -> Board:
    """The usual order, with each extra on the first space of its symbol that has none yet."""
    board = [(symbol, 2) for symbol, _ in USUAL_BOARD]
    for symbol, extra in zip(symbols, extras, strict=True):
        board[board.index((symbol, 2))] = (symbol, 2 + extra)
    return tuple(board)


@cache
def pictures(board: Board) -> tuple[str, ...]:
    """The ring as the screen shows it, once with each space lit."""
    cells = [symbol.center(11) for symbol, _ in board]
    lights = [f">{symbol.upper()}<".center(11) for symbol, _ in board]
    return tuple([SCREEN.format(*cells[:lit], lights[lit], *cells[lit + 1 :]) for lit in range(SPACES)])
