"""The fruit machine's buttons and switches, as the player works them between spins."""

from typing import NamedTuple

from trueodds import choose
from trueodds.games.fruit.board import SYMBOLS
from trueodds.games.fruit.hi_lo import Dealer, with_queued_loss
from trueodds.games.fruit.settings import MAX_BET, Bets, Machine

BUTTONS = ("spin", "bet", "dip", "start", "queue-loss", "leave", "help")
#: The bits of dip switch 2, from the lowest.
CHEATS = ("bar", "melon", "seven", "group", "triple", "unknown", "double", "win")
SWITCHES = ("operator", "genie", *CHEATS)
START_BUG_CREDITS = 100

HELP = """\
  spin           spin with the standing bets
  bet bar 5      change a bet, 0 to 20; `bet all 1` changes all nine
  dip operator   flip the top bit of dip switch 1 ($06F8)
  dip genie      enter or remove the Game Genie code XVZLSS
  dip CHEAT      flip a bit of dip switch 2 for one spin; it needs both of those
                 bar, melon, seven, group: force the reel; triple, double; win: queue a hi-lo win
  start          spin, and press Start as it runs: a bug gives 100 credits
  queue-loss     press Start on the second pad, to queue a hi-lo loss
  leave          take the credits and go"""
LOCKED = "Cheats need a rigged machine, `dip operator` and `dip genie`."


class Panel(NamedTuple):
    bets: Bets
    #: Dip switch 2.
    cheats: int
    #: The top bit of dip switch 1.
    operator: bool
    game_genie: bool


def cheats_work(machine: Machine, panel: Panel) -> bool:
    return machine.rigged and panel.operator and panel.game_genie


def operate(machine: Machine, panel: Panel, dealer: Dealer, credits: int) -> tuple[str, Panel, Dealer]:
    """Takes presses until one starts a spin that can be paid for, or the player leaves."""
    while True:
        print(status(panel))
        button = choose("button", BUTTONS, credits=credits)
        stake = sum(panel.bets.values())
        if button == "bet":
            panel = change_bet(panel)
        elif button == "dip":
            panel = flip_switch(panel)
            if panel.cheats and not cheats_work(machine, panel):
                print(LOCKED)
        elif button == "queue-loss":
            if cheats_work(machine, panel):
                dealer = with_queued_loss(dealer)
            else:
                print(LOCKED)
        elif button == "help":
            print(HELP)
        elif button == "leave" or 0 < stake <= credits:
            return button, panel, dealer
        else:
            print(f"A spin needs bets of 1 to {credits} credits in all, and these come to {stake}.")


def change_bet(panel: Panel) -> Panel:
    chosen = choose("symbol", (*SYMBOLS, "all"))
    credits = choose("credits", range(MAX_BET + 1))
    bets = {symbol: credits if chosen in (symbol, "all") else panel.bets[symbol] for symbol in SYMBOLS}
    return Panel(bets, panel.cheats, panel.operator, panel.game_genie)


def flip_switch(panel: Panel) -> Panel:
    bets, cheats, operator, game_genie = panel
    switch = choose("switch", SWITCHES)
    if switch == "operator":
        operator = not operator
    elif switch == "genie":
        game_genie = not game_genie
    else:
        cheats ^= 1 << CHEATS.index(switch)
    return Panel(bets, cheats, operator, game_genie)


def status(panel: Panel) -> str:
    bets = " ".join([f"{symbol}={panel.bets[symbol]}" for symbol in SYMBOLS if panel.bets[symbol]])
    positions = (panel.operator, panel.game_genie, *[panel.cheats >> bit & 1 for bit in range(len(CHEATS))])
    switched_on = ", ".join([SWITCHES[index] for index in range(len(SWITCHES)) if positions[index]])
    return f"Bets: {bets or 'none'}" + (f"\nSwitched on: {switched_on}" if switched_on else "")
