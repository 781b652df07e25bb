"""Makes the draws one by one, in the order in which the code reads them, and keeps only what is still to be read.

Every reader of a list runs alongside the others, so a state holds their running results and never the list.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from trueodds.summaries.effort import Effort
from trueodds.summaries.inference.dealing import Dealer, Options, dealer_for
from trueodds.summaries.inference.settling import Settling
from trueodds.summaries.inference.sums import cost_of_weights
from trueodds.summaries.inference.turns import Held, as_read, best
from trueodds.summaries.nodes import Kind, Node, Urn, Weights, function_of, mapped

Work = dict[Node, list[Node]]

_FEW_MOVES = 500_000
#: With fewer moves a second stage is not worth compiling, and with more its states could take much memory.
_MOVES_FOR_TWO_STAGES, _LEAST_LATE_WORK = range(1_000, 200_000), 40
_NO_DRAW = [((), 1)]
_STEP = """
def step(layer, options, details):
    [{details}] = details
    after = {{}}
    known = after.get
    for [{before}], weight in layer.items():
        for [{drawn}], chance in {options}:
            {body}
            key = ({after})
            after[key] = known(key, 0) + weight * chance
    return after
"""


class InOrder:
    def __init__(self, roots: Sequence[Node], effort: Effort) -> None:
        self._roots, self._effort = roots, effort
        self._as_read = as_read(roots, effort)

    def is_surely_quick(self) -> bool:
        """As if every value that is held went with every other."""
        held: list[Node] = []
        moves, turns = 0, self._as_read
        for turn, draw in enumerate(turns.draws):
            moves += math.prod(node.size for node in held) * draw.size
            if moves > _FEW_MOVES or turns.urns:
                return False
            held = [
                it for it in dict.fromkeys([*held, *turns.views[draw], *turns.work[turn]]) if turns.last_read[it] > turn
            ]
        return True

    def law(self) -> Weights:
        effort, turns = self._effort, best(self._roots, self._as_read, self._effort)
        views = turns.views
        dealers = {urn: dealer_for(urn, {it: views[it] for it in views if it.detail is urn}) for urn in turns.urns}
        held: list[Held] = [*dealers]
        settling = Settling(self._roots, turns.ready, effort)
        unsettled = [urn for urn, dealer in dealers.items() if dealer.has_last_word]
        layer: Weights = {tuple(dealer.start for dealer in dealers.values()): 1}
        for turn, (draw, work) in enumerate(zip(turns.draws, turns.work, strict=True)):
            dealer = dealers.get(draw.detail)
            drawn: list[Held] = [*views[draw], *([draw.detail] if dealer else [])]
            after = [
                each
                for each in dict.fromkeys([*held, *drawn, *work])
                if turns.last_read[each] > turn or (isinstance(each, Urn) and dealers[each].has_last_word)
            ]
            options = _options(draw, views[draw], dealer, effort)
            ways = len(options[next(iter(layer))[held.index(draw.detail)]] if dealer else options)
            each = cost_of_weights(next(iter(layer.values()))) + 0.15 + 0.04 * (len(work) + len(after))
            effort.hold(len(layer) * min(ways, 4))
            effort.expect(len(layer) * ways * each * min(len(turns.draws) - turn, settling.turns_ahead) / 2)
            effort.spend(len(layer) * ways * each + 60)
            if len(layer) * ways in _MOVES_FOR_TWO_STAGES and (stages := _in_two(held, drawn, work, after)):
                early, between, work = stages
                layer = _moved(layer, options, held, drawn, early, between, turns.caps)
                options, held, drawn = _NO_DRAW, between, []
            layer, held = _moved(layer, options, held, drawn, work, after, turns.caps), after
            layer = settling.merged(layer, held, turn, unsettled)
            if dealer and dealer.has_last_word:
                layer = {key: weight for key, weight in layer.items() if weight}
        for place, urn in enumerate(held):
            if isinstance(urn, Urn):
                layer = {key: weight * dealers[urn].last_word(key[place]) for key, weight in layer.items()}
        places = [held.index(root) for root in self._roots]
        weights = mapped(layer, lambda key: tuple([int(key[place]) for place in places]))
        common = math.gcd(*weights.values())
        return {row: weight // common for row, weight in weights.items() if weight}


def _options(draw: Node, views: list[Node], dealer: Dealer | None, effort: Effort) -> Any:
    """What the draw can show its readers. Numbers that they cannot tell apart are one option."""
    if dealer:
        return Options(lambda left: dealer.deal(draw, left), effort)
    effort.spend(draw.size * (1 + len(views) / 10))
    shown = mapped(draw.detail.weights, lambda face: tuple([face if v is draw else v.detail[face] for v in views]))
    return list(shown.items())


def _in_two(held: list[Held], drawn: list[Held], work: Work, after: list[Held]) -> tuple[Work, list[Held], Work] | None:
    """The work that reads the draw, what is then held, and the rest. Moves that have become alike share the rest."""
    lines, fresh = list(work.items()), set(drawn)
    cut = max((place + 1 for place, (_, terms) in enumerate(lines) if not fresh.isdisjoint(terms)), default=0)
    early, late = dict(lines[:cut]), dict(lines[cut:])
    if len(late) < _LEAST_LATE_WORK:
        return None
    read = {*after, *late, *(term for terms in late.values() for term in terms)}
    return early, [each for each in dict.fromkeys([*held, *drawn, *early]) if each in read], late


def _moved(
    layer: Weights,
    options: Any,
    held: list[Held],
    drawn: list[Held],
    work: Work,
    after: list[Held],
    caps: dict[Node, int],
) -> Weights:
    source, details = _source(held, drawn, work, after, caps)
    return _compiled(source)(layer, options, details)


def _source(
    held: list[Held], drawn: list[Held], work: Work, after: list[Held], caps: dict[Node, int]
) -> tuple[str, list[Any]]:
    """The turns of a loop mostly get the same text, which is compiled once."""
    names = {each: f"old{place}" for place, each in enumerate(held)}
    before = list(names.values())
    options = next((f"options[{names[each]}]" for each in drawn if isinstance(each, Urn)), "options")
    names |= {each: f"drawn{place}" for place, each in enumerate(drawn)}
    details: list[Any] = []

    def named(detail: Any) -> str:
        details.append(detail)
        return f"detail{len(details) - 1}"

    def text(node: Node) -> str:
        return named(node.low) if node.is_constant else names[node]

    lines: list[str] = []
    for node, terms in work.items():
        if node.kind is Kind.FOLD:
            so_far = [names[node]] if node in names else [text(each) for each in node.args if each.is_constant]
            value = _folded(node.detail.name, caps.get(node, node.detail.cap), [*so_far, *map(text, terms)], named)
        else:
            value = _expression(node, list(map(text, node.args)), named)
        names[node] = f"new{len(lines)}"
        lines.append(f"{names[node]} = {value}")
    source = _STEP.format(
        details=", ".join(f"detail{place}" for place in range(len(details))),
        before=", ".join(before),
        drawn=", ".join(names[each] for each in drawn),
        options=options,
        body="; ".join(lines) or "pass",
        after="".join(f"{names[each]}, " for each in after),
    )
    return source, details


def _folded(name: str, cap: int | None, terms: list[str], named: Callable[[Any], str]) -> str:
    if name == "add":
        total = " + ".join(terms) if len(terms) < 50 else f"sum([{', '.join(terms)}])"
        return total if cap is None else f"min({total}, {named(cap)})"
    if len(terms) == 2:
        return "{0} if {0} {sign} {1} else {1}".format(*terms, sign=">" if name == "max" else "<")
    return terms[0] if len(terms) == 1 else f"{name}({', '.join(terms)})"


def _expression(node: Node, args: list[str], named: Callable[[Any], str]) -> str:
    match node.kind:
        case Kind.FORMULA:
            return f"{args[0]} {node.detail} {args[1]}"
        case Kind.PICK:
            return f"({', '.join(args[1:])})[{named(node.detail)}[{args[0]}]]"
        case Kind.RANKED:
            return f"{named(node.detail.place_among)}([{', '.join(args)}])"
        case Kind.SORTED:
            return f"{named(function_of(node))}({', '.join(args)})"
        case Kind.LOOKUP:
            return f"{named(node.detail)}[{', '.join(args)},]"
    return f"{named(node.detail)}[{args[0]}]"


@lru_cache(maxsize=512)
def _compiled(source: str) -> Callable[[Weights, Any, list[Any]], Weights]:
    namespace: dict[str, Any] = {}
    exec(source, namespace)
    return namespace["step"]  # type: ignore[no-any-return]
