"""One self-contained web page about a model. Importing this loads Altair and Jinja2, which is slow."""

from trueodds.present.report.page import Page, chart_script, is_page, page, write_index, write_page
from trueodds.present.report.settings import Setting, simulated_setting, solved_setting

__all__ = [
    "Page",
    "Setting",
    "chart_script",
    "is_page",
    "page",
    "simulated_setting",
    "solved_setting",
    "write_index",
    "write_page",
]
