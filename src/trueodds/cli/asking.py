"""The options that verbs share, and the requests and the host that are made from them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from trueodds.analysis.studies import studies_of
from trueodds.analysis.study import Study
from trueodds.cli import lookup, strategies
from trueodds.cli.progress import Terminal
from trueodds.cli.verb import Decorator, among, count, file, gathered, option, switch
from trueodds.consoles.built_in import NAMES
from trueodds.consoles.console import Console
from trueodds.engine import ENGINES, check_engine
from trueodds.errors import InputError
from trueodds.games import BUILT_INS
from trueodds.hosts.memory import ceiling
from trueodds.limits import Limits
from trueodds.present.values import listed
from trueodds.quick_classes import dataclass
from trueodds.request import Request
from trueodds.request.lookup import Calls, ForScript, requests_for
from trueodds.results.distribution import Distribution
from trueodds.typed.answers import fixed_answers
from trueodds.typed.sweeps import is_assignment, parse_assignments
from trueodds.typed.values import parse_seed, parse_seeds


@dataclass(frozen=True)
class Asking:
    spec: str
    words: Sequence[str] = ()
    argv: Sequence[str] = ()
    answers: Sequence[str] = ()
    fresh: bool = False
    repeated: bool = False
    always: Sequence[str] = ()
    strategy_file: Path | None = None
    of: str | None = None
    given: tuple[str, ...] = ()
    repeat: int = 1
    per: str | None = None
    best: bool = False
    goal: str | None = None
    opponent: Sequence[str] = ()
    against: Sequence[str] = ()
    exact: bool | None = None
    console: str | None = None
    between_draws: str | None = None
    workers: int | None = None
    scheduler: str | None = None
    engine: str = "auto"
    max_states: int | None = None
    max_memory: int = Limits.memory
    max_steps: int = Limits.steps

    def __post_init__(self) -> None:
        check_engine(self.engine)
        if self.fresh and self.repeated:
            raise InputError("--fresh and --repeated ask different questions.", fix="Give one of them.")
        if self.always and self.strategy_file:
            raise InputError("--always and --strategy each give a whole strategy.", fix="Give one of them.")
        if self.goal not in (None, "max", "min"):
            raise InputError(
                f"The goal is max or min, not {self.goal!r}.", fix="To aim at something else, say what with --of."
            )
        if self.best and (self.strategy_file or any(it.partition("=")[0] not in self._opponent for it in self.always)):
            raise InputError("--best is a whole strategy.", fix="Leave out --always and --strategy.")
        # Loading a user's file may fill the memory too.
        click.get_current_context().with_resource(ceiling(self.max_memory))

    def operands(self) -> tuple[list[str], Asking]:
        """The words that are no NAME=VALUE, such as a log's name, and the rest."""
        operands = [word.strip() for word in self.words if not is_assignment(word)]
        return operands, replace(self, words=list(filter(is_assignment, self.words)))

    def single(self) -> Asking:
        """For a verb that takes no sweep."""
        for name, values in parse_assignments(list(filter(is_assignment, self.words))).items():
            if len(values) > 1:
                raise InputError(
                    f"This verb takes one value of {name}, not a sweep.", fix=f"For one list, write {name}=[1,2,3]."
                )
        return self

    def requests(
        self, *, whole: bool = False, quietly: bool = False, every_trial: bool = False
    ) -> list[Request[Distribution]]:
        """One for each setting. Unless `whole`, a question that names no variable leaves out a script's workings."""
        if not quietly:
            # A user's file may take long to load.
            self._terminal()
        calls: Calls = "fresh" if self.fresh else "repeated" if self.repeated else None
        brief = not (whole or self.of is not None or self.given or self.per)
        script = ForScript(self.argv, self.answers, brief, every_trial)
        found = requests_for(self.spec, self.words, calls, script)
        limits = Limits(states=self.max_states, memory=self.max_memory, steps=self.max_steps)
        how: dict[str, Any] = {name: getattr(self, name) for name in ("of", "given", "repeat", "per", "goal")}
        how |= {"exact": self.exact, "engine": self.engine, "limits": limits, "opponent": self._opponent}
        how["strategy"] = (
            strategies.in_file(self.strategy_file) if self.strategy_file else fixed_answers(self.always, "--always")
        )
        how["against"] = strategies.opposing(self.against)
        return [replace(request, **how) for request in found]

    def studies(self, requests: Sequence[Request[Distribution]] = (), *, played: bool = True) -> list[Study]:
        """Of these requests, or else of the settings of the sweep. If `played`, --best and an opponent have done so."""
        return studies_of(requests or self.requests(), self.host(), best=self.best, played=played)

    @property
    def _opponent(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name.strip() for names in self.opponent for name in names.split(",")))

    def require_sweep(self, requests: Sequence[object]) -> None:
        if self.scheduler is not None and len(requests) == 1:
            raise InputError(
                "--scheduler shares out the settings of a sweep, and there is only one.",
                fix="Leave it out, or give a parameter several values, as in multiplier=4,8,16.",
            )

    def generator(self) -> Console | None:
        return lookup.generator(self.console, self.between_draws)

    def host(self) -> Terminal:
        if (host := self._terminal()).executor is None and self.scheduler is not None:
            from trueodds.cli.cluster import cluster

            host.executor = click.get_current_context().with_resource(cluster(self.scheduler))
        return host

    def _terminal(self) -> Terminal:
        """One serves the whole command."""
        context = click.get_current_context()
        if not isinstance(host := context.meta.get(__name__), Terminal):
            context.meta[__name__] = host = context.with_resource(Terminal(self.workers).showing())
        return host


def complete_model(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    from glob import escape, glob

    return among([*BUILT_INS, *glob(f"{escape(typed)}*.py")])(context, parameter, typed)


MODEL = (
    click.argument(
        "spec", metavar="MODEL", shell_complete=complete_model, help="A built-in game, file.py or file.py:function."
    ),
    click.argument(
        "words",
        metavar="[NAME=VALUE]...",
        nargs=-1,
        help="Parameters: rate=1/512 bets.bar=3. To sweep: n=4,8,16 or n=0..60.",
    ),
    click.option("--answer", "answers", metavar="TEXT", multiple=True, help="Answer a script's next prompt."),
    switch("--fresh", "One call, from the state in which the file starts."),
    switch("--repeated", "The long run of calling it again and again."),
    click.option("--always", metavar="NAME=OPTION", multiple=True, help="Answer a decision the same way every time."),
    file(
        "--strategy", "strategy_file", help="Follow a strategy saved by `best --save`, or a rule in file.py:function."
    ),
)
ENGINE = (
    option("--engine", default="auto", metavar="ENGINE", shell_complete=among(ENGINES), help="auto, python or native."),
    count("--max-states", help="Stop past this many states."),
    count("--max-memory", metavar="MB", default=Limits.memory, help="Stop past this much memory."),
    count("--max-steps", default=Limits.steps, help="Stop a loop that spins this long."),
)
OF = option("--of", metavar="EXPR", help='A field, or an expression over the fields: "result >= 100".')
PER = option("--per", metavar="EXPR", help="Give a rate: the mean of --of over the mean of this, such as seconds.")
AIM = (
    option("--goal", metavar="max|min", shell_complete=among(("max", "min")), help="Which is better, more or less."),
    click.option("--opponent", metavar="NAME", multiple=True, help="A decision of someone who wants the opposite."),
    click.option(
        "--against", metavar="RULE", multiple=True, help="Fix the opponent: NAME=OPTION, or a file as for --strategy."
    ),
)
QUESTION = (
    OF,
    click.option("--given", metavar="EXPR", multiple=True, help="Count only the games in which this holds."),
    count("--repeat", default=1, help="Total N independent plays."),
    switch("--best", "Make each decision as the verb `best` would."),
    *AIM,
)
EXACT = option("--exact/--float", help="Insist on fractions, or on floats. By default, fractions where quick.")
_CONSOLES = listed([*NAMES, "your own in file.py:name"], "or")
CONSOLE = (
    option("--console", metavar="NAME", shell_complete=among(NAMES), help=f"Draw as a game does: {_CONSOLES}."),
    option("--between-draws", metavar="STEPS", help="Steps that the console takes after each draw: 2, or 0..5."),
)
WORKERS = count("--workers", help="How many cores to use.")
SCHEDULER = option("--scheduler", metavar="ADDRESS", help="Share the work out on the Dask cluster at this address.")

AMONG = option("--among", read=parse_seeds, metavar="A..B", help="Only these of the console's seeds: 0..0xFFFF.")
NO_RANGE = switch("--no-range", "Leave out the headline's range over an assumption's alternatives.")
SEED = option("--seed", read=parse_seed, metavar="N", help="The same seed gives the same draws: 7, or 0xD9ED.")


def asks(*options: Decorator) -> Decorator:
    """The model, its strategy, the limits and these options, as the verb's parameter `asking`."""
    return gathered("asking", Asking, *MODEL, *options, *ENGINE)
