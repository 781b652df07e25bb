from __future__ import annotations

from trueodds.cli.options import EngineOptions, ModelOptions, Of, StrategyOptions
from trueodds.cli.output import Output
from trueodds.cli.plotting import Plot, draw
from trueodds.cli.question import QuestionOptions
from trueodds.present.explain import explain_answer

EXAMPLES = ["explain chomp-race", "explain dampe method=intended --of digs"]


def explain(
    model: ModelOptions,
    player: StrategyOptions,
    output: Output,
    engine: EngineOptions,
    of: Of = None,
    plot: Plot = None,
) -> None:
    """Which variables are state, how many states, which engine and why?"""
    [query] = QuestionOptions(of).queries([model.subject()], player, engine)
    output.show(explain_answer(query))
    if plot:
        from trueodds.present import charts

        draw(plot, [query], charts.state_figures(query))
