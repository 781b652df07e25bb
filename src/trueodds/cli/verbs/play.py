from __future__ import annotations

import secrets
from dataclasses import replace
from itertools import islice

from trueodds.analysis.best_play import with_sides
from trueodds.analysis.study import Study
from trueodds.cli.asking import AIM, CONSOLE, MODEL, OF, SEED, Asking
from trueodds.cli.seat import Adviser, Left, Reveal, Seat, say
from trueodds.cli.verb import count, gathered, switch, verb
from trueodds.decision import Sides, as_chooser
from trueodds.hosts.computer import Computer
from trueodds.present import context
from trueodds.present.consoles import on_console
from trueodds.present.values import shown
from trueodds.request import playing
from trueodds.request.outline import Outline
from trueodds.results.strategy import Strategy

#: Advice is not worth a long wait.
_STATES = 30_000


@verb("play fruit-session", "play lucky-7 coins=50 --reveal", "play my_game.py:duel --opponent theirs --seed 7")
@gathered("asking", Asking, *MODEL, *CONSOLE, OF, *AIM)
@count("--max-states", help=f"Give up on best play past this many states: {_STATES:,}, unless there is an opponent.")
@SEED
@switch("--reveal", "Show the draws, the hidden counters and the best choice.")
@count("--rounds", help="Stop an endless game after N rounds, without pausing.")
def play(asking: Asking, seed: int | None, reveal: bool, rounds: int | None) -> None:
    """Let me play it, with the hidden numbers shown on request.

    At a prompt, type an option or its first letters. Enter takes the one in brackets, and q leaves.
    --always and --strategy answer for you. --of says what the best choice is best for.
    An --opponent plays as well as can be, or as --against says.
    """
    [request], console = asking.single().requests(whole=True, quietly=True), asking.generator()
    # What is added for show may draw, and a seed would no longer give what `seeds` found.
    game = replace(request.model, params={**({} if console else request.about.in_play), **request.model.params})
    if seed is None:
        seed = console.any_seed() if console else secrets.randbelow(1_000_000)
    study = _against_saved(with_sides(Study.of_request(request, Computer())))
    seat = _seat(study, reveal)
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
    if study.request.opponent:
        say(context.opponent_sentence(study.request))
    say("")
    try:
        for number, outcome in enumerate(islice(outcomes, rounds), 1):
            seat.tell_moves()
            seat.narrate(f"{f'Round {number:,}' if endless else 'Result'}: {shown(outcome)}")
            if endless and rounds is None:
                seat.pause_unless_asked()
    except Left:
        say("You leave the game.")
    except KeyboardInterrupt:
        say("\nYou leave the game.")
        raise


def _against_saved(study: Study) -> Study:
    """A strategy that holds both sides would leave the player nothing to do, so it is the opponent's."""
    request = study.request
    is_both = isinstance(request.strategy, Strategy) and request.strategy.opponent
    return (
        study.but(strategy=None, against=request.strategy)
        if request.opponent and is_both and request.against is None
        else study
    )


def _seat(study: Study, reveal: bool) -> Seat:
    request = study.request
    limits = replace(request.limits, states=request.limits.states or (None if request.opponent else _STATES))
    adviser = Adviser(study.but(strategy=None, limits=limits))
    sides = Sides(request.opponent, as_chooser(request.strategy), as_chooser(request.against))
    if any(sides.rule_for(name) is None for name in request.opponent):
        sides.against = adviser.strategy
    return Seat(sides, Reveal(adviser) if reveal else None, getattr(sides.against, "optimal", True))
