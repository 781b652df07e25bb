"""Mario Party 3: Game Guy's Magic Boxes."""

from random import choice

from trueodds import Source, about, choose
from trueodds.games.wager import COINS, DECOMPILATION, WAGER_SOURCE, payout, stake

BOXES = ("left", "right")
TOP_MULTIPLIER = 8


@about(
    "Mario Party 3: Game Guy's Magic Boxes",
    parameters={"coins": COINS},
    lucky={"result": "high"},
    units={"result": "coins"},
    sources=[
        WAGER_SOURCE,
        Source("code", "The prize is placed before the pick", DECOMPILATION),
        Source("reported", "The player may stop after a win", "Super Mario Wiki"),
    ],
)
def magic_boxes(coins: int = 21) -> int:
    """Pick the right `box` of two, up to three times. The result is the coins afterwards, 999 at most.

    The wins pay 2, 4 and 8. After each of the first two, the player may stop or go for `another_round`.
    """
    coins = stake(coins)
    multiplier = 1
    while True:
        winning = choice(BOXES)
        if choose("box", BOXES) != winning:
            print("The wrong box.")
            return 0
        multiplier *= 2
        print(f"A win: {multiplier} times your coins.")
        if multiplier == TOP_MULTIPLIER or choose("another_round", ("stop", "go"), multiplier=multiplier) == "stop":
            return payout(coins, multiplier)
