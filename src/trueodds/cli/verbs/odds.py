from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from trueodds.analysis.rates import quotient_in
from trueodds.analysis.study import Study, samples_of
from trueodds.cli.across import LAYOUT, Layout
from trueodds.cli.asking import AMONG, CONSOLE, EXACT, NO_RANGE, PER, QUESTION, SCHEDULER, WORKERS, Asking, asks
from trueodds.cli.lookup import NAME_A_CONSOLE
from trueodds.cli.output import OUTPUT_AND_PLOT, Output
from trueodds.cli.progress import OutOfPatience, Terminal
from trueodds.cli.terminal import tell
from trueodds.cli.verb import option, switch, verb
from trueodds.consoles.console import Console
from trueodds.errors import InputError, TooLargeError
from trueodds.present.answer import Answer
from trueodds.present.overview import overview
from trueodds.present.rates import quotient_note
from trueodds.request import EverySeed, Simulate
from trueodds.results.sample import Sample

#: With --or-simulate, it plays this many times what the refusal's brief estimate did, within these bounds.
_LONGER, _FEWEST_RUNS, _MOST_RUNS = 40, 100, 100_000
_SECONDS_TO_SOLVE, _SECONDS_TO_SAMPLE, _SECONDS_FOR_LONG_GAMES = 15, 3, 20
_ESTIMATES = "These are estimates, not the exact odds."


@verb(
    "odds chomp-race multiplier=4,8,16,32,64",
    'odds dampe --of "digs <= 10" --fractions',
    "odds fruit-spin rigged=false bets.bar,seven,apple,cherry=1 --sort",
    "odds chomp-race --console mario-party-3 --between-draws 2",
)
@asks(*QUESTION, PER, EXACT, *CONSOLE, WORKERS, SCHEDULER)
@AMONG
@switch("--sort", "Put a sweep in order: the best first, or the most if no way is better.")
@option("--sort-by", metavar="COLUMN", help="The same, by another of its results.")
@NO_RANGE
@switch("--no-percentiles", "Leave the median and the 90% and 99% points out of a sweep.")
@switch("--or-simulate", "If the model is too large to solve, answer with a simulation.")
@LAYOUT
@OUTPUT_AND_PLOT
def odds(
    asking: Asking,
    among: range | None,
    sort: bool,
    sort_by: str | None,
    no_range: bool,
    no_percentiles: bool,
    or_simulate: bool,
    layout: Layout,
    output: Output,
) -> None:
    """What are the odds, the mean and the spread?

    A model with the fields `stake` and `won` gets a par sheet.
    """
    if asking.spec.endswith(".py"):
        # Finding the trial of a whole script can itself be slow.
        asking.host().break_silence()
    requests, order = asking.requests(every_trial=True), sort_by or ("" if sort else None)
    layout.check(requests)
    if layout.across is not None and order is not None:
        raise InputError("A grid has no one column to sort by.", fix="Leave out --sort, or --across.")
    if asking.per is not None and (asking.console or or_simulate):
        raise InputError(
            "A rate is worked out exactly, for an ideal generator.", fix="Leave out --console and --or-simulate."
        )
    if generator := asking.generator():
        if order is not None or output.plot:
            raise InputError("The odds on a console come as one plain table.", fix="Leave out --sort and --plot.")
        return output.show(layout.applied(_on_console(asking.studies(requests), generator, among), "console"))
    if among is not None or asking.workers is not None:
        raise InputError("--among and --workers are for going through a console's seeds.", fix=NAME_A_CONSOLE)
    asking.require_sweep(requests)
    if order is not None and len(requests) == 1:
        raise InputError("There is no sweep to sort.", fix="Give a parameter several values, as in multiplier=4,8,16.")
    studies = asking.studies(requests)
    are_seen = layout.across is None or layout.show is not None or len(studies[0].swept) == 1
    if requests[0].origin.is_played:
        asking.host().break_silence()

    def solve() -> None:
        # Copies, so that what they explored is freed before any simulation.
        copies = [study.but() for study in studies]
        _solve(copies, order, not no_range, are_seen and not no_percentiles, layout, output)

    try:
        if requests[0].origin.is_played and _asks_nothing_more(asking) and order is None and not or_simulate:
            return _solve_or_sample(solve, studies, asking.host(), layout, output)
        return solve()
    except TooLargeError as error:
        if quotient := quotient_in(studies[0]):
            error.fix = f"{error.fix or ''}\n  {quotient_note(quotient)}".strip()
        if not or_simulate:
            if error.estimate and asking.per is None:
                error.fix = f"{error.fix or ''}\n  For an estimate as the answer, add --or-simulate.".strip()
            raise
        runs = min(max(_LONGER * error.estimate.runs, _FEWEST_RUNS), _MOST_RUNS) if error.estimate else _FEWEST_RUNS
        note = f"{_ESTIMATES} {error.cause.splitlines()[0]}"
    _show_samples(studies, samples_of(studies, Simulate(runs)), note, layout, output)


def _asks_nothing_more(asking: Asking) -> bool:
    """Whoever names a trial, a figure or a limit is after the exact odds."""
    named = (asking.of, asking.given, asking.per, asking.max_states, asking.exact, asking.best, asking.repeat > 1)
    return asking.spec.endswith(".py") and not any(named)


def _solve_or_sample(
    solve: Callable[[], None], studies: Sequence[Study], host: Terminal, layout: Layout, output: Output
) -> None:
    """A script gives an estimate itself, so it gets no less where the exact odds are out of reach."""
    refusal = None
    try:
        with host.patient_for(_SECONDS_TO_SOLVE):
            return solve()
    except OutOfPatience:
        why = f"Those take over {_SECONDS_TO_SOLVE} s. To wait for them, name a figure with --of, or give --max-states."
    except TooLargeError as error:
        refusal, why = error.with_traceback(None), error.cause.splitlines()[0]
    from trueodds.analysis.parts import part_by_part, raise_any_crash, timed_samples

    raise_any_crash(studies[0])
    sampled = list(map(part_by_part, studies))
    if samples := timed_samples(sampled, _SECONDS_TO_SAMPLE, _SECONDS_FOR_LONG_GAMES):
        return _show_samples(sampled, samples, f"{_ESTIMATES} {why}", layout, output)
    if refusal:
        raise refusal
    return solve()


def _solve(
    studies: Sequence[Study], order: str | None, with_ranges: bool, percentiles: bool, layout: Layout, output: Output
) -> None:
    is_laid_out = layout.across is not None
    answer, results = overview(studies, order, with_ranges=with_ranges, percentiles=percentiles, as_grid=is_laid_out)
    output.show(layout.applied(answer))
    output.draw(studies, lambda charts: charts.odds_figures(studies, results))


def _show_samples(
    studies: Sequence[Study], samples: Sequence[Sample], note: str, layout: Layout, output: Output
) -> None:
    from trueodds.present.estimates import simulation_answer

    answer = simulation_answer(studies, samples, with_truth=False)
    output.show(layout.applied(replace(answer, notes=[note, *answer.notes])))
    output.draw(studies, lambda charts: charts.simulation_figures(studies, samples))


def _on_console(studies: Sequence[Study], generator: Console, among: range | None) -> Answer:
    from trueodds.present.estimates import console_odds_answer

    try:
        samples = [study.but(console=generator).ask(EverySeed(among)) for study in studies]
    except KeyboardInterrupt:
        tell("Stopped: a part of the seeds gives no exact odds. For an estimate, use `simulate` with the console.")
        raise
    return console_odds_answer(studies, samples, generator, among)
