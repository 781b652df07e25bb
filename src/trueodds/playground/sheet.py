"""What the page asks: a model's code, its parameters and a question, all as the reader typed them."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping
from dataclasses import field
from typing import Any

from trueodds.quick_classes import dataclass

MODEL_FILE = "model.py"


@dataclass(frozen=True)
class Question:
    """The members are those of a link. An empty one is left to its default."""

    verb: str = "odds"
    of: str = ""
    given: str = ""
    repeat: str = ""
    per: str = ""
    goal: str = ""
    always: str = ""
    opponent: str = ""
    runs: str = ""
    up_to: str = ""
    step: str = ""
    target: str = ""
    calls: str = ""
    results: str = ""
    sure: str = ""
    budget: str = ""
    stopped: str = ""
    reading: str = ""


@dataclass(frozen=True)
class Sheet:
    code: str
    params: Mapping[str, str] = field(default_factory=dict)
    question: Question = Question()
    #: The built-in game whose code this is, letter for letter.
    game: str = ""
    #: The name of the log's file.
    log: str = ""
    #: A sitting at the fruit machine: its seed, and every answer so far.
    seed: int = 0
    presses: tuple[Any, ...] = ()

    @classmethod
    def of(cls, message: Mapping[str, Any]) -> Sheet:
        """Code that was copied from inside a class or a forum's post may all be indented."""
        read = {"code": textwrap.dedent(message["code"]), "question": Question(**message.get("question", {}))}
        return cls(**{**message, **read})
