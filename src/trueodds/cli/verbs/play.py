from __future__ import annotations

import secrets
from dataclasses import replace
from itertools import islice

from trueodds.analysis.study import Study
from trueodds.cli.asking import CONSOLE, MODEL, OF, SEED, Asking
from trueodds.cli.seat import Left, Reveal, Seat, say
from trueodds.cli.verb import count, gathered, switch, verb
from trueodds.hosts.computer import Computer
from trueodds.present import context
from trueodds.present.consoles import on_console
from trueodds.present.values import shown
from trueodds.request import playing
from trueodds.request.outline import Outline


@verb("play fruit-session", "play lucky-7 coins=50 --reveal", "play my_game.py:duel --seed 7")
@gathered("asking", Asking, *MODEL, *CONSOLE, OF)
@count("--max-states", default=30_000, help="Give up on finding the best choice past this many states.")
@SEED
@switch("--reveal", "Show the draws, the hidden counters and the best choice.")
@count("--rounds", help="Stop an endless game after N rounds, without pausing.")
def play(asking: Asking, seed: int | None, reveal: bool, rounds: int | None) -> None:
    """Let me play it, with the hidden numbers shown on request.

    At a prompt, type an option or its first letters. Enter takes the one in brackets, and q leaves.
    --always and --strategy answer for you. --of says what the best choice is best for.
    """
    [request], console = asking.single().requests(whole=True, quietly=True), asking.generator()
    # What is added for show may draw, and a seed would no longer give what `seeds` found.
    game = replace(request.model, params={**({} if console else request.about.in_play), **request.model.params})
    if seed is None:
        seed = console.any_seed() if console else secrets.randbelow(1_000_000)
    seat = Seat(
        request.strategy, Reveal(Study.of_request(replace(request, strategy=None), Computer())) if reveal else None
    )
    endless = Outline(game).endless

    outcomes = playing.play(
        game,
        seed=seed,
        chooser=seat.decide,
        on_print=seat.narrate,
        on_draw=seat.reveal.draw if seat.reveal else None,
        console=console,
    )
    origin = f"{on_console(console)}, from the seed {console.hex(seed)}.\n" if console else f"Seed {seed}. "
    say(f"{context.title(request)}\n{origin}At a prompt, Enter takes the option in brackets and q leaves.")
    for note in request.origin.notes:
        say(f"Note: {note}")
    say("")
    try:
        for number, outcome in enumerate(islice(outcomes, rounds), 1):
            seat.narrate(f"{f'Round {number:,}' if endless else 'Result'}: {shown(outcome)}")
            if endless and rounds is None:
                seat.pause_unless_asked()
    except Left:
        say("You leave the game.")
    except KeyboardInterrupt:
        say("\nYou leave the game.")
        raise
