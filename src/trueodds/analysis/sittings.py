"""Follows one of a model's variables through whole games, such as the credits through a sitting."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import field
from itertools import accumulate, islice, pairwise
from numbers import Real
from typing import Any

from trueodds.analysis.par_sheet import STAKE, is_played_for_a_stake, win_field
from trueodds.analysis.study import Study
from trueodds.decision import as_chooser
from trueodds.errors import InputError, nearest_names
from trueodds.fields import fields_of
from trueodds.language.compiled import CompiledModel
from trueodds.quick_classes import dataclass
from trueodds.request.playing import Draw, play

_GAMES = 6
#: In an endless game played for a stake, the wins so far less the stakes.
_NET = "net"
_ROUNDS = 300
_MOST_DRAWS = 20_000


@dataclass(frozen=True)
class Sittings:
    #: What time is counted in.
    clock: str
    #: Each game's (time, value) pairs.
    paths: list[list[tuple[Any, Any]]]
    remark: str


@dataclass
class _Game:
    #: The model's numeric variables at each draw.
    moments: list[dict[str, Any]] = field(default_factory=list)
    outcomes: list[Any] = field(default_factory=list)
    #: How many draws came before each outcome.
    draws: list[int] = field(default_factory=list)


class _LongEnough(BaseException):
    """Leaves a game, past any `except Exception` of the model's."""


def follow(study: Study, name: str, seed: int) -> Sittings:
    if study.request.given or study.request.repeat > 1:
        raise InputError("--track follows single games as they come.", fix="Leave out --given and --repeat.")
    endless = study.outline.endless
    compiled = CompiledModel()
    games = [_played(study, seed + index, compiled) for index in range(_GAMES)]
    known = dict.fromkeys(key for game in games for moment in game.moments for key in moment)
    totals = _totals(study, games) if endless else {}
    if name in totals:
        paths = [list(enumerate(accumulate(steps, initial=0))) for steps in totals[name]]
        return Sittings("rounds", paths, f"The running total of {'wins less stakes' if name == _NET else name}.")
    if name not in known:
        raise InputError(f"The model has no number {name!r} to track.", fix=nearest_names(name, [*totals, *known]))

    clock, times = _clock(games, name, endless)
    paths = []
    for game, own in zip(games, times, strict=True):
        path: dict[Any, Any] = {}
        for time, moment in zip(own, game.moments, strict=True):
            if time is not None and name in moment:
                path.setdefault(time, moment[name])
        last = [] if endless or not game.outcomes else [fields_of(game.outcomes[0]).get(name)]
        ending = [(max(path, default=0), value) for value in last if _is_number(value)]
        paths.append([*path.items(), *ending])
    cut = f" Games are cut off after {_MOST_DRAWS:,} draws." * any(len(game.moments) >= _MOST_DRAWS for game in games)
    return Sittings(
        clock, paths, ("" if clock == "draws" else f"Values are read at the first draw of each of the {clock}.") + cut
    )


def _played(study: Study, seed: int, compiled: CompiledModel) -> _Game:
    game = _Game()

    def note(draw: Draw) -> None:
        game.moments.append({name: value for name, value in draw.variables.items() if _is_number(value)})
        if len(game.moments) >= _MOST_DRAWS:
            raise _LongEnough

    def undecided(name: str, options: tuple[Any, ...], seen: dict[str, Any]) -> Any:
        raise InputError(f"The player has to decide {name!r}.", fix=f"Add --always {name}={options[0]}.")

    chooser = as_chooser(study.request.strategy) or undecided
    outcomes = play(
        study.request.model, seed=seed, chooser=chooser, on_print=lambda text: None, on_draw=note, compiled=compiled
    )
    with suppress(_LongEnough):
        for outcome in islice(outcomes, _ROUNDS):
            game.outcomes.append(outcome)
            game.draws.append(len(game.moments))
    return game


def _totals(study: Study, games: Sequence[_Game]) -> dict[str, list[list[Any]]]:
    """What each round of each game adds, for everything that can be added up."""
    rounds = [[fields_of(outcome) or {"result": outcome} for outcome in game.outcomes] for game in games]
    every = [fields for own in rounds for fields in own]
    totals = {
        name: [[fields[name] for fields in own] for own in rounds]
        for name in (every[0] if every else ())
        if all(_is_number(fields.get(name)) for fields in every)
    }
    if is_played_for_a_stake(study) and (win := win_field(study)) in totals:
        totals.setdefault(_NET, [[fields[str(win)] - fields[STAKE] for fields in own] for own in rounds])
    return totals


def _clock(games: Sequence[_Game], tracked: str, endless: bool) -> tuple[str, list[list[Any]]]:
    """The time of each draw: in rounds, or by a variable that counts up to a field of the result, or in draws."""
    if endless:
        spans = [list(pairwise([0, *game.draws, len(game.moments)])) for game in games]
        return "rounds", [[time for time, (start, end) in enumerate(own) for _ in range(start, end)] for own in spans]
    ended = [game for game in games if game.outcomes and game.moments]
    for variable in ended[0].moments[0] if ended else ():
        counts = [[moment[variable] for moment in game.moments if variable in moment] for game in ended]
        ticks = {after - before for own in counts for before, after in pairwise(own)}
        if variable == tracked or not all(counts) or ticks - {0} != {1}:
            continue
        for name in fields_of(ended[0].outcomes[0]):
            if all(fields_of(game.outcomes[0]).get(name) == own[-1] for game, own in zip(ended, counts, strict=True)):
                return name, [[moment.get(variable) for moment in game.moments] for game in games]
    return "draws", [list(range(len(game.moments))) for game in games]


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
