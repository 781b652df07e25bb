"""How much work a question may take before it is refused."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    #: None leaves it to the engine: the native one can afford far more.
    states: int | None = None
    #: Of the whole process, in megabytes.
    memory: int = 4_000
    #: Loop passes between two draws when exploring, and in one game when simulating.
    steps: int = 10_000_000
