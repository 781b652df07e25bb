"""Asks trueodds about a random model, with any choice of passes and engine."""

from contextlib import ExitStack, contextmanager
from itertools import islice
from unittest.mock import patch

from language.oracle import CRASH, CannotTellError
from native.both import by_the_clock
from random_models.cpython import outcome_of

from trueodds import Distribution, Limits, ModelError, TooLargeError
from trueodds.engine.exploring import ChoosingExplorer
from trueodds.engine.python import joint
from trueodds.engine.python.compared import Compared
from trueodds.language.compiler import PASSES, Compiler, Options
from trueodds.language.selectors import Expression, other_key
from trueodds.program.values import Undrawn
from trueodds.request.questions import question_for
from trueodds.summaries.effort import WHOLE

#: The values that the Python engine draws only as far as they are looked at, by the name of their module.
_LAZY = {kind.__module__.rpartition(".")[2]: kind for base in (Undrawn, Compared) for kind in base.__subclasses__()}
#: How a summary's law can be found.
_METHODS = ("parts", "pools", "in order", "loops", "side by side")
REDUCTIONS = sorted({*PASSES, *_LAZY, *_METHODS, "volumes"})
#: With these, a small model takes the ways that only a large one would.
_AS_IF_LARGE = {
    "inference.in_order._FEW_MOVES": 0,
    "inference.dealing._MOST_REMAINDERS": 0,
    "inference.settling._NODES_FOR_A_STATE": 1_000,
    "tracing.tracer._WORTH_ASKING": 0,
    "tracing.tracer._ROUNDS_TO_ASK_AT": (1, 2, 3),
    "inference.turns._FEW_BITS": 0,
    "inference.turns._MUCH_FEWER": 2,
    "inference.laws._FEW_POOLS": 1,
    "card_pairs._FEWEST_PAIRS": 1,
    "tracing.tallies._FEWEST_KEYS": 2,
    "tracing.keyed._MANY_KEYS": 2,
    "tracing.decks._MANY_CARDS": 0,
    "tracing.algebra._MOST_COMBINATIONS": 4,
    "inference.weighing._FEWEST_LIKE_FACES": 2,
    "tracing.bags._MANY_TESTS": 6,
    "tracing.bags._MANY_FACES": 2,
    "tracing.repeats._FEWEST_ROUNDS": 2,
}
_LIMITS = Limits(states=1_500, steps=100_000)
_MOST_OUTCOMES = 5_000


def compiler_for(model, passes, meaning=lambda model: model, deciding=False):
    """`meaning` may be `fresh` or `repeated`."""
    question = question_for(meaning(model), None, asked_of(model))
    return Compiler(question, Options(frozenset(passes), deciding=deciding))


def asked_of(model):
    """The module's `OF` names the field to ask for, or else its `ITEM` a key that the outcome may lack.

    A tuple of items asks for the first key that is none of them.
    """
    if "OF" in (names := model.__globals__) or (item := names.get("ITEM")) is None:
        return names.get("OF")
    return other_key(item) if isinstance(item, tuple) else Expression(item, frozenset([item]))


@contextmanager
def summarising(compiler, *, in_regions, as_if_large):
    """Tells whether the compiler found summaries, which it would not look for in so small a model."""
    with ExitStack() as stack:
        stack.enter_context(patch("trueodds.summaries.summary._SURPRISES", ()))
        for name, value in _AS_IF_LARGE.items() if as_if_large else ():
            stack.enter_context(patch(f"trueodds.summaries.{name}", value))
        if in_regions:
            compiler.assumptions.add("inlined", WHOLE)
        yield compiler.summarise(300_000)


def explorer_for(compiler, engine="python"):
    return ChoosingExplorer(compiler, None if compiler.options.deciding else by_the_clock, engine, _LIMITS)


def distribution_of(explorer, exact=True):
    return Distribution(lambda _: explorer, exact=exact)


def rows_of(distribution):
    """Each outcome with its chance, or else CRASH."""
    try:
        rows = list(islice(distribution.items(), _MOST_OUTCOMES))
    except ModelError as error:
        if "crashes" not in str(error):
            raise
        return CRASH
    if len(rows) == _MOST_OUTCOMES:
        raise TooLargeError("There are too many outcomes to compare.")
    return [(outcome_of(outcome, keeping_class=False), chance) for outcome, chance in rows]


@contextmanager
def noting_lazy_values(made, may_join):
    """Adds to that set the name of each sort that the engine makes, and that has no pass to report it."""

    def noting(name, start):
        def noted(*arguments, **keywords):
            made.add(name)
            return start(*arguments, **keywords)

        return noted

    def unjudged(_):
        raise CannotTellError

    with ExitStack() as stack:
        stack.enter_context(patch.object(joint, "joined", noting("volumes", joint.joined) if may_join else unjudged))
        for name, kind in _LAZY.items():
            if name not in PASSES:
                stack.enter_context(patch.object(kind, "__init__", noting(name, kind.__init__)))
        yield
