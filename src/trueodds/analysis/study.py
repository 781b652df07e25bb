"""A request for the odds, with what has been worked out of it so far."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from trueodds.host import Host
from trueodds.language.selectors import Expression
from trueodds.metadata import Lucky
from trueodds.model import Selector
from trueodds.quick_classes import dataclass
from trueodds.request import Rate, Request, Result, Simulate, Verb, ask
from trueodds.request.outline import Items, Outline

if TYPE_CHECKING:
    from trueodds.results.distribution import Distribution
    from trueodds.results.numbers import Rated
    from trueodds.results.sample import Sample

_LUCKY: dict[str | None, Lucky] = {"max": "high", "min": "low"}


@dataclass(frozen=True)
class Study:
    request: Request[Distribution]
    host: Host
    outline: Outline
    #: Another setting of the same sweep. If its outcome is a plain number, this one's will be too, as a rule.
    like: Outline | None = None
    #: Expressions that stand for its fields, where it is taken part by part.
    parts: tuple[str, ...] = ()
    _parts: dict[str, Study] = field(default_factory=dict, init=False, repr=False, compare=False)
    #: Each item's figures, which the table, the chart and the page all want.
    drops: dict[str, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    @classmethod
    def of_request(cls, request: Request[Distribution], host: Host, like: Outline | None = None) -> Study:
        return cls(request, host, Outline(request.model, request.limits), like)

    def ask(self, verb: Verb[Result]) -> Result:
        return ask(self.request.to(verb), self.host)

    @cached_property
    def distribution(self) -> Distribution:
        return ask(self.request, self.host)

    @cached_property
    def rated(self) -> Rated:
        return self.narrowed().ask(Rate())

    @cached_property
    def one_play(self) -> Study:
        return self.but(repeat=1)

    def but(self, **changes: Any) -> Study:
        """Another question about the same model."""
        return replace(self, request=replace(self.request, **changes))

    def answered_by(self, distribution: Distribution) -> Study:
        """The same question, whose odds have been found another way."""
        study = self.but()
        vars(study)["distribution"] = distribution
        return study

    def about(self, of: str) -> Study:
        """An answer comes back to its first field several times. Other parts may be large, so only the last is kept."""
        if of not in self._parts:
            if len(self._parts) > 1:
                self._parts.popitem()
            is_item = self._items is not None and of in self.fields
            self._parts[of] = self.but(of=Expression(of, frozenset([of])) if is_item else of)
        return self._parts[of]

    def narrowed(self) -> Study:
        """The same question about one value: the first field, unless told."""
        if self.request.of is not None or not self.fields:
            return self
        return self.about(next((name for name in self.fields if name != self.request.per), self.fields[0]))

    def with_params(self, params: Mapping[str, Any]) -> Study:
        model = replace(self.request.model, params={**self.request.model.params, **params})
        return Study.of_request(replace(self.request.named(swept=params), model=model), self.host, self.outline)

    @property
    def fields(self) -> tuple[str, ...]:
        """Items keep the first setting's order throughout a sweep, so that the first field is always the same."""
        if self.parts:
            return self.parts
        shared = self.like.items.names if self.like and self.like.items else ()
        fields = tuple(dict.fromkeys((*shared, *self.outline.fields))) if shared else self.outline.fields
        if self.request.repeat == 1 or not fields:
            return fields
        # Only numbers have a total.
        return tuple(name for name in fields if name not in self.outline.words) or fields

    @property
    def is_drop(self) -> bool:
        """Whether it is about a whole dict, which may lack some of its keys."""
        return self.request.of is None and self._items is not None

    @property
    def _items(self) -> Items | None:
        return (self.like and self.like.items) or self.outline.items

    @property
    def has_fields(self) -> bool:
        """Whether it is about a whole outcome with fields. Where the odds are needed anyway, it spares compiling."""
        if self.request.of is not None or (self.like and not self.like.fields and self.distribution.numeric):
            return False
        return bool(self.fields)

    @property
    def totals_fields(self) -> bool:
        """Whether it is about several plays of an outcome with fields, which are totalled one at a time."""
        return self.request.repeat > 1 and self.request.of is None and bool(self.fields)

    @property
    def of(self) -> str | None:
        """The field or the expression. A function of the outcome goes by its name."""
        return _named(self.request.of, "of")

    @property
    def per(self) -> str | None:
        return _named(self.request.per, "per")

    @property
    def swept(self) -> Mapping[str, Any]:
        return self.request.origin.swept

    @property
    def unit(self) -> str:
        return self.request.about.units.get(self.of or "result", "")

    @property
    def lucky(self) -> Lucky | None:
        return _LUCKY.get(self.request.goal) or self.request.about.lucky.get(self.of or "result")

    @property
    def goal(self) -> str:
        """Which way play aims, or an order runs. Where nothing says, it is the most."""
        goal = self.request.goal or ("min" if self.lucky == "low" else "max")
        return {"most": "max", "least": "min"}.get(goal, goal)

    @property
    def is_directed(self) -> bool:
        """Whether the user or the model has said which way is better. If not, nothing is to be called the best."""
        return self.lucky is not None and self.request.goal not in ("most", "least")

    @property
    def quantity(self) -> str:
        return self.label if self.per is None else f"{self.label} per {self.per}"

    @property
    def measure(self) -> str:
        """The figure by which play is judged."""
        return f"{'mean' if self.per is None else 'rate of'} {self.quantity}"

    @property
    def label(self) -> str:
        """The name of what is measured."""
        name = self.of if self.of not in (None, "result") else self.unit or "result"
        return f"total {name}" if self.request.repeat > 1 else str(name)


def _named(selector: Selector | None, otherwise: str) -> str | None:
    if selector is None or isinstance(selector, str):
        return selector and str(selector)
    return f"{getattr(selector, '__name__', otherwise)}(result)"


def samples_of(studies: Sequence[Study], verb: Simulate) -> list[Sample]:
    """One seed serves all, so that it repeats a whole sweep."""
    asked = [study.narrowed() if study.totals_fields and verb.precision is None else study for study in studies]
    first = asked[0].ask(verb)
    return [first, *(study.ask(replace(verb, seed=first.seed)) for study in asked[1:])]
