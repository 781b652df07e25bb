from __future__ import annotations

from pathlib import Path

from trueodds.analysis.best_play import objective, solve
from trueodds.cli.asking import AIM, EXACT, OF, PER, SCHEDULER, Asking, asks
from trueodds.cli.output import OUTPUT_AND_PLOT, Output
from trueodds.cli.terminal import tell
from trueodds.cli.verb import file, verb
from trueodds.errors import InputError
from trueodds.present.best import best_answer
from trueodds.present.sweep import for_each


@verb(
    "best sweet-surprise coins=1..999",
    'best lucky-7 --of "result >= 100" --save star.json',
    "best sweet-surprise --always bet=big",
    "best dampe-run",
    "best pig.py --opponent theirs",
)
@asks(OF, PER, *AIM, EXACT, SCHEDULER)
@file("--save", help="Keep the strategy, for --strategy.")
@OUTPUT_AND_PLOT
def best(asking: Asking, save: Path | None, output: Output) -> None:
    """What should I choose?

    With --always or --strategy, that strategy is set beside the best one. An --opponent then makes the most of it.
    """
    asking.require_sweep(requests := asking.requests())
    if save and len(requests) > 1:
        raise InputError(
            "--save keeps one strategy, and a sweep has one for each setting.", fix="Give each parameter one value."
        )
    studies = asking.studies(requests, played=False)
    aim = objective(studies[0]).request
    studies = [study.but(of=aim.of, goal=aim.goal) for study in studies]
    solved = for_each(studies, solve)
    if save:
        solved[0].strategy.save(save)
        tell(f"Saved the strategy. To follow it, add --strategy {save}")
    output.show(best_answer(studies, solved, at_any_length=output.all_rows))
    output.draw(studies, lambda charts: charts.strategy_figures(studies, [it.strategy for it in solved]))
