"""Charts, each defined once for PNG, SVG and the page. Importing this loads Altair, which is slow."""

from trueodds.present.charts.comparison import comparison_figures
from trueodds.present.charts.cumulative import table_figures
from trueodds.present.charts.distribution import distribution_figures, sample_figures
from trueodds.present.charts.figure import Figure, for_each_setting
from trueodds.present.charts.picture import save
from trueodds.present.charts.sittings import sitting_figures
from trueodds.present.charts.states import state_figures
from trueodds.present.charts.strategy import strategy_figures
from trueodds.present.charts.sweep import odds_figures

__all__ = [
    "Figure",
    "comparison_figures",
    "distribution_figures",
    "for_each_setting",
    "odds_figures",
    "sample_figures",
    "save",
    "sitting_figures",
    "state_figures",
    "strategy_figures",
    "table_figures",
]
