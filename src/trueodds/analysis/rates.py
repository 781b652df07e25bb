"""Rates from a simulation, and beside the mean of a ratio, which is not what "per hour" asks for."""

from __future__ import annotations

import ast
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from trueodds.analysis.arithmetic import Sampled
from trueodds.analysis.study import Study
from trueodds.errors import ModelError, TrueOddsError
from trueodds.model import Selector
from trueodds.request import Simulate
from trueodds.request.rates import name_of, require_some, surplus
from trueodds.results.numbers import Number, Rated


class Quotient(NamedTuple):
    of: str
    per: str


def quotient_in(study: Study) -> Quotient | None:
    """The parts of an expression that is a product, and that divides by a field."""
    if not isinstance(text := study.request.of, str) or "/" not in text or study.request.per is not None:
        return None
    try:
        tree = ast.parse(text.strip(), mode="eval").body
    except SyntaxError:
        return None
    fields = {"result", *study.fields}

    def varies(node: ast.expr) -> bool:
        return any(isinstance(part, ast.Name) and part.id in fields for part in ast.walk(node))

    def split(node: ast.expr) -> tuple[ast.expr, ast.expr | None]:
        if not (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Div)):
            return node, None
        above, below = split(node.left)
        if isinstance(node.op, ast.Div) and varies(node.right):
            return above, node.right if below is None else ast.BinOp(below, ast.Mult(), node.right)
        if isinstance(node.op, ast.Mult) and below is None:
            return ast.BinOp(above, node.op, (right := split(node.right))[0]), right[1]
        return ast.BinOp(above, node.op, node.right), below

    above, below = split(tree)
    return None if below is None else Quotient(ast.unparse(above), ast.unparse(below))


def rate_beside(study: Study, quotient: Quotient) -> Number | None:
    """None where the rate has no answer, which takes nothing from the question that was asked."""
    with suppress(TrueOddsError):
        return study.but(of=quotient.of, per=quotient.per).rated.rate
    return None


def sampled_rate(study: Study, verb: Simulate) -> Rated:
    """The verb has a seed, so that the same games give both means, and then what is left of one at that rate.

    The rate's interval is that remainder's, over the mean of what it is per (the delta method).
    """
    request = (study := study.narrowed()).request
    assert request.per is not None

    def mean(of: Selector | None) -> Sampled:
        sample = study.but(of=of).ask(verb)
        return Sampled(sample.mean(), *sample.mean_interval())

    of, per = mean(request.of), mean(request.per)
    require_some(request.per, float(per))
    if per.low <= 0:
        raise ModelError(
            f"These games cannot tell the mean of {name_of(request.per)} from 0, so the rate could be of any size.",
            fix="Play more games with --runs, or ask `odds` for the rate.",
        )
    price = Fraction(f"{of / per:.4e}")
    left = mean(surplus(request, price))
    return Rated(Sampled(of / per, float(price + left.low / per), float(price + left.high / per)), of, per)
