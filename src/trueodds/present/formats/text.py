"""Plain text that fits a fixed number of character cells. Words wrap; a number is never cut."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest

from rich.cells import cell_len, chop_cells

from trueodds.present.answer import Answer, Quantity, Row, Table, Verbatim
from trueodds.present.grid import HEAD_ROWS, Grid, Kinds, Style, View, bar_size
from trueodds.present.values import printable

BAR = "█"
HALF_BAR = "▌"
_GAP = "  "
_LONGEST_BAR = 16
_SHORTEST_BAR = 6
_NARROWEST_TEXT = 16
_SUMMARY_ROWS = 30
_BREAKABLE_SPACE = re.compile(r"(?<!\b1 in)(?!(?<=\b1) in \d) ")


def lines(answer: Answer, style: Style) -> Iterator[str]:
    kinds = Kinds()
    yield from map(Heading, wrap(printable(answer.title), style.width))
    for block in answer.blocks:
        yield ""
        if isinstance(block, Table):
            if block.caption:
                yield from wrap(printable(block.caption), style.width)
            yield from _table_lines(Grid(block, style, kinds), style)
        elif isinstance(block, Verbatim):
            yield from block.lines
        else:
            yield from wrap(printable(block), style.width)
    if notes := kinds.notes(answer):
        yield ""
        for note in notes:
            yield from (("  " if depth else "* ") + line for depth, line in enumerate(wrap(note, style.width - 2)))
    if answer.footer:
        yield answer.footer


class Heading(str):
    """A line that a terminal may show in bold."""


def wrap(text: str, width: int) -> list[str]:
    """Breaks at spaces, though not inside "1 in 556"."""
    if cell_len(text) <= width:
        return [text]
    done: list[str] = []
    for word in _BREAKABLE_SPACE.split(text):
        if done and cell_len(done[-1]) + 1 + cell_len(word) <= width:
            done[-1] += " " + word
        elif word:
            done += chop_cells(word, width)
    return done or [""]


def _table_lines(grid: Grid, style: Style) -> Iterator[str]:
    cut = grid.is_long and style.summarise
    head = grid.head[:_SUMMARY_ROWS] if cut else grid.head
    streamed = grid.is_long and not cut
    sizes = {view: _Size(view, head) for view in grid.views}
    # Rows that stream by only once cannot be shown in several panels.
    for number, views in enumerate([grid.views] if streamed else _panels(grid, sizes, style.width)):
        if number:
            yield ""
        widths = _widths([sizes[view] for view in views], style.width)
        bars = _Bars(grid, views, head, style.width - _total(widths) - len(_GAP))
        headings = [wrap(view.heading, width)[::-1] for view, width in zip(views, widths, strict=True)]
        for texts in reversed(list(zip_longest(*headings, fillvalue=""))):
            yield Heading(_line(texts, views, widths, bars))
        yield _line(["-" * width for width in widths], views, widths, bars)
        for row in grid.rows() if streamed else head:
            cells = [
                [view.text(row)] if view.numeric else wrap(view.text(row), width)
                for view, width in zip(views, widths, strict=True)
            ]
            for depth, texts in enumerate(zip_longest(*cells, fillvalue="")):
                yield _line(texts, views, widths, bars, "" if depth else bars.beside(row))
    if cut:
        more = f"... the first {_SUMMARY_ROWS} of over {HEAD_ROWS:,} rows. For all of them, add -o FILE or --all-rows."
        yield from wrap(more, style.width)


class _Size:
    """How wide a column would like to be, and how narrow it can get."""

    def __init__(self, view: View, rows: Sequence[Row]) -> None:
        self.body = max((cell_len(view.text(row)) for row in rows), default=0)
        self.wanted = max(self.body, cell_len(view.heading), 1)
        word = min(max(map(cell_len, view.heading.split()), default=1), _NARROWEST_TEXT)
        self.least = max(word, self.body if view.numeric else min(self.body, _NARROWEST_TEXT))


class _Bars:
    """Bars beside the first of a panel's columns that wants them."""

    def __init__(self, grid: Grid, views: Sequence[View], rows: Sequence[Row], room: int) -> None:
        wanted = [view.index for view in views if grid.table.columns[view.index].bar]
        self.index = wanted[0] if wanted and room >= _SHORTEST_BAR and len(rows) > 1 else None
        self.place = max((place + 1 for place, view in enumerate(views) if view.index == self.index), default=None)
        self.length = min(room, _LONGEST_BAR)
        self.largest = max(map(self._size, rows), default=0.0)

    def beside(self, row: Row) -> str:
        halves = round(2 * self.length * min(self._size(row) / self.largest, 1)) if self.largest else 0
        return BAR * (halves // 2) + HALF_BAR * (halves % 2)

    def _size(self, row: Row) -> float:
        return 0.0 if self.index is None else bar_size(row[self.index])


def _panels(grid: Grid, sizes: dict[View, _Size], width: int) -> list[list[View]]:
    """A table that is too wide goes on below, with the columns that name its rows repeated."""
    is_named = not (grid.head and isinstance(grid.head[0][0], Quantity))
    names = [view for view in grid.views if view.index < grid.table.keys and is_named]
    panels = [list(names)]
    for _, own in groupby(grid.views[len(names) :], key=lambda view: view.index):
        together = list(own)
        if len(panels[-1]) > len(names) and _total([sizes[view].least for view in panels[-1] + together]) > width:
            panels.append(list(names))
        panels[-1] += together
    return panels


def _widths(sizes: Sequence[_Size], width: int) -> list[int]:
    """Wraps headings first, and then the widest text."""
    widths = [size.wanted for size in sizes]
    for floors in ([max(size.body, size.least) for size in sizes], [size.least for size in sizes]):
        widths = [min(now, max(width, floor)) for now, floor in zip(widths, floors, strict=True)]
        while _total(widths) > width and (spare := [i for i, floor in enumerate(floors) if widths[i] > floor]):
            widths[max(spare, key=widths.__getitem__)] -= 1
    return widths


def _total(widths: Sequence[int]) -> int:
    return sum(widths) + len(_GAP) * (len(widths) - 1)


def _line(texts: Sequence[str], views: Sequence[View], widths: Sequence[int], bars: _Bars, bar: str = "") -> str:
    padded = []
    for text, view, width in zip(texts, views, widths, strict=True):
        padding = " " * (width - (len(text) if text.isascii() else cell_len(text)))
        padded.append(padding + text if view.numeric else text + padding)
    if bars.place:
        padded.insert(bars.place, bar.ljust(bars.length))
    return _GAP.join(padded).rstrip()
