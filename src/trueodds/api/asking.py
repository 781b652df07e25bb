"""The questions that one request answers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any

from trueodds.errors import InputError
from trueodds.hosts.computer import Computer
from trueodds.limits import Limits, whole_number
from trueodds.model import Selector
from trueodds.request import WITHIN, Best, EverySeed, Odds, Rate, Result, Seeds, Simulate, StrategyLike, ask
from trueodds.request.models import ModelLike, Params
from trueodds.request.questions import request_for

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from trueodds.consoles.checks import Steps
    from trueodds.consoles.console import ConsoleLike
    from trueodds.consoles.plain import Running
    from trueodds.consoles.windows import Search
    from trueodds.results.distribution import Distribution
    from trueodds.results.numbers import Number
    from trueodds.results.sample import Sample
    from trueodds.results.strategy import Strategy

Progress = Callable[[int, int], None] | None


def odds(
    model: ModelLike,
    params: Params = None,
    *,
    of: Selector | None = None,
    strategy: StrategyLike = None,
    exact: bool | None = None,
    engine: str = "auto",
    max_states: int | None = None,
    repeat: int = 1,
    limits: Limits | None = None,
    console: ConsoleLike | None = None,
) -> Distribution:
    """The distribution of the model's outcome, or of the part of it that `of` picks."""
    how = dict(of=of, strategy=strategy, exact=exact, engine=engine, repeat=repeat, limits=limits, console=console)
    return ask(request_for(Odds(), model, params, max_states=max_states, **how), Computer())


def rate(
    model: ModelLike,
    params: Params = None,
    *,
    of: Selector | None = None,
    per: Selector,
    given: Selector | Sequence[Selector] | None = None,
    strategy: StrategyLike = None,
    exact: bool | None = None,
    engine: str = "auto",
    max_states: int | None = None,
    limits: Limits | None = None,
) -> Number:
    """The mean of `of` over the mean of `per`: what playing again and again gives for each second, say."""
    how = dict(of=of, per=per, given=given, strategy=strategy, exact=exact, engine=engine, limits=limits)
    return ask(request_for(Rate(), model, params, max_states=max_states, **how), Computer()).rate


def best(
    model: ModelLike,
    params: Params = None,
    *,
    goal: str = "max",
    of: Selector | None = None,
    per: Selector | None = None,
    opponent: str | Sequence[str] | None = None,
    against: StrategyLike = None,
    strategy: StrategyLike = None,
    exact: bool | None = None,
    engine: str = "auto",
    max_states: int | None = None,
    limits: Limits | None = None,
) -> Strategy:
    """The table of choices with the highest mean outcome, or with `goal="min"` the lowest. True counts as 1.

    The player knows only what `choose` shows, and must end the game. For an endless game it is the mean per yield.
    With `per` it is the rate. The decisions that `opponent` names are made by a player who wants the opposite, or who
    follows `against`. With a `strategy` of your own, it is the opponent's best reply to that which is found.
    """
    names = () if opponent is None else tuple(opponent) if isinstance(opponent, list | tuple | set) else (opponent,)
    how = dict(of=of, per=per, exact=exact, engine=engine, max_states=max_states, limits=limits)
    sides = dict(opponent=names, against=against, strategy=strategy)
    return ask(request_for(Best(goal, strategy is not None), model, params, **how, **sides), Computer())


def simulate(
    model: ModelLike,
    params: Params = None,
    *,
    runs: int | None = None,
    precision: float | None = None,
    seed: int | None = None,
    of: Selector | None = None,
    strategy: StrategyLike = None,
    workers: int | None = None,
    executor: Executor | None = None,
    engine: str = "auto",
    given: Selector | Sequence[Selector] | None = None,
    repeat: int = 1,
    limits: Limits | None = None,
    progress: Progress = None,
    console: ConsoleLike | None = None,
) -> Sample:
    """Plays `runs` games, or that many yields of an endless one. One seed gives one sample, whatever the workers.

    With a `precision` it plays until the 95% interval of each mean, or of each chance, reaches at most that far
    either way; `runs` is then the most that it may play.
    """
    how = dict(of=of, given=given, repeat=repeat, strategy=strategy, engine=engine, limits=limits, console=console)
    return ask(request_for(Simulate(runs, precision, seed), model, params, **how), _host(workers, executor, progress))


def every_seed(
    model: ModelLike,
    params: Params = None,
    *,
    console: ConsoleLike,
    among: range | None = None,
    of: Selector | None = None,
    given: Selector | Sequence[Selector] | None = None,
    repeat: int = 1,
    strategy: StrategyLike = None,
    engine: str = "auto",
    workers: int | None = None,
    executor: Executor | None = None,
    limits: Limits | None = None,
    progress: Progress = None,
) -> Sample:
    """Plays one game from each of the console's seeds, or each `among` some.

    The counts are exact, unless the steps between draws vary: each game then draws its own.
    """
    how = dict(of=of, given=given, repeat=repeat, strategy=strategy, engine=engine, limits=limits, console=console)
    return ask(request_for(EverySeed(among), model, params, **how), _host(workers, executor, progress))


def seeds(
    model: ModelLike,
    params: Params = None,
    *,
    console: ConsoleLike,
    want: Selector | None = None,
    observed: Iterable[Any] | None = None,
    of: Selector | None = None,
    between_games: Steps = 0,
    seed: int | None = None,
    within: int = WITHIN,
    among: range | None = None,
    per_frame: int = 1,
    top: int = 10,
    earliest: bool = False,
    strategy: StrategyLike = None,
    engine: str = "auto",
    workers: int | None = None,
    executor: Executor | None = None,
    limits: Limits | None = None,
    progress: Progress = None,
) -> Search:
    """The `top` seeds whose game meets the condition `want`, or from which games in a row give the `observed` results.

    With a `seed`, it tries the waits from there instead: `within` frames, of `per_frame` steps each. The widest
    windows come first, unless `earliest`. Ctrl-C raises a KeyboardInterrupt whose `search` has what was found.
    """
    verb = Seeds(want, observed, between_games, seed, within, among, per_frame, top, earliest)
    how = dict(of=of, strategy=strategy, engine=engine, limits=limits, console=console)
    return ask(request_for(verb, model, params, **how), _host(workers, executor, progress))


def seeded(console: ConsoleLike, seed: int) -> AbstractContextManager[Running]:
    """Puts `random` on a console's generator, for plain Python: `with seeded("java", 42): model()`."""
    from trueodds.consoles import built_in
    from trueodds.consoles.plain import running

    return running(built_in.console(console), seed)


def sweep(
    question: Callable[[dict[str, Any]], Result],
    values: Mapping[str, Iterable[Any]],
    *,
    executor: Executor | None = None,
) -> list[tuple[dict[str, Any], Result]]:
    """Each combination of the parameters' `values`, with what `question(params)` gives for it.

    The question may be a lambda, whatever the executor.
    """
    from trueodds.crosscheck.sweeps import swept

    if not callable(question) or not isinstance(values, Mapping):
        raise InputError(
            "sweep takes a function of the parameters, and then each parameter's values.",
            fix='For example: sweep(lambda params: odds(race, params).mean(), {"goal": [6, 8]})',
        )
    settings = settings_of(values)
    results = swept(
        Computer(executor=executor),
        [partial(question, dict(setting)) for setting in settings],
        lambda place: ", ".join(f"{name}={value!r}" for name, value in settings[place].items()),
    )
    return list(zip(settings, results, strict=True))


def settings_of(values: Mapping[str, Iterable[Any]]) -> list[dict[str, Any]]:
    """Each combination of the parameters' values."""
    if not isinstance(values, Mapping):
        raise InputError(
            f"Give each parameter's values in a dict, not {values!r}.", fix='For example: {"goal": [6, 8]}'
        )
    for name, each in values.items():
        if isinstance(each, str | bytes) or not isinstance(each, Iterable):
            raise InputError(f"The values of {name} must be a list or a range.", fix=f"For one value, give [{each!r}].")
    return [dict(zip(values, setting, strict=True)) for setting in product(*values.values())]


def _host(workers: int | None, executor: Executor | None, progress: Progress) -> Computer:
    return Computer(None if workers is None else whole_number("workers", workers), executor, progress)
