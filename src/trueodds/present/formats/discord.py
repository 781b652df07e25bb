"""The text format in code blocks, each short enough to be one chat message."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from trueodds.present.answer import Answer
from trueodds.present.formats import text
from trueodds.present.formats.text import Heading, wrap
from trueodds.present.grid import Style

#: Discord takes 2,000 characters; the rest is for the fences.
_ROOM = 1_980
_WIDTH = 64
_FENCE = "```"
#: Discord notifies those who are mentioned even inside a code block.
_LIVE = re.compile(r"[`@]|<(?=#)")


def lines(answer: Answer, style: Style) -> Iterator[str]:
    for number, message in enumerate(_messages(answer, replace(style, width=_WIDTH))):
        if number:
            yield ""
        yield from (_FENCE, *message, _FENCE)


def _messages(answer: Answer, style: Style) -> Iterator[list[str]]:
    message: list[str] = []
    headings: list[str] = []
    previous = ""
    for written in text.lines(answer, style):
        for line in wrap(_defused(written), _ROOM // 4):
            if _length([*message, line]) > _ROOM:
                yield message
                # A table that goes on in the next message takes its headings along.
                message = list(headings) if line and _length(headings) < _ROOM // 4 else []
            if line or message:
                message.append(line)
        if isinstance(written, Heading) or isinstance(previous, Heading):
            headings.append(_defused(written))
        if not written:
            headings = []
        previous = written
    if message:
        yield message


def _defused(line: str) -> str:
    """Nothing can be escaped inside a code block, so a zero-width space breaks up its fence and any mention."""
    return _LIVE.sub("\\g<0>\u200b", line)


def _length(message: list[str]) -> int:
    """In UTF-16 units, with two for each line's end."""
    return sum(len(line.encode("utf-16-le")) // 2 + 2 for line in message)
