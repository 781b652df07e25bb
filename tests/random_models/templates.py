"""Families of models, and the templates that they are written from.

In a template, `$NAME` stands for one of the rule's alternatives, taken afresh each time, and `$name` for one that is
taken once for the whole model. A rule is a tuple of templates, or a text in which two spaces or a new line part them.
"""

import re
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

COMMON = {
    "K": "0  1  1  2  2  3",
    "N": "2  2  3",
    "OP": "<  <=  ==  !=  >  >=",
    "COIN": "randrange(2)  randrange(2)  randint(0, 1)  getrandbits(1)",
    "ROLL": "randrange(3)  randrange(3)  randrange(2)  randint(1, 3)  choice((0, 2, 5))  randint(-1, 1)",
    "LUCK": "$COIN  $COIN  randrange(3) == 0  randint(1, 3) > 1",
    "CHANCE": "0.25  0.5  0.1  0.75  1 / 5  0.15 + 0.2",
    "LOOP": (*["for turn in range($N):"] * 12, "for turn in (2, 1):", "for turn in (0, 1, 1):", "while $RARELY:"),
    "RARELY": "randrange(3) == 0  choices((0, 1), (3, 1))[0]",
}


class Family(NamedTuple):
    #: The reductions that its models are written to set off.
    aims: tuple
    #: Takes a `random.Random`, and gives the text that defines `model`.
    write: Callable
    #: How often it has a turn, against the others.
    share: int
    #: The weight of getting no twist, against 95 for getting some. It is raised where nearly any twist stops them.
    untwisted: int = 5
    #: Other passes without which those cannot fire.
    needs: tuple = ()


def family(*aims, share=4, untwisted=5, needs=(), **rules):
    """The rule BODY gives the lines of `model`, and HELPER, if there is one, what stands above it."""
    template = "$HELPER\n" * ("HELPER" in rules) + "def model():\n    $BODY"
    return Family(aims, lambda dice: fill(template, rules, dice), share, untwisted, needs)


@cache
def families():
    names = sorted(path.stem for path in Path(__file__).with_name("families").glob("*.py"))
    return {name: import_module(f"random_models.families.{name}").FAMILY for name in names}


@cache
def alternatives(rule):
    if isinstance(rule, tuple):
        return tuple(dedent(template).strip() for template in rule)
    return tuple(re.split(r"\s{2,}|\n", rule.strip()))


def fill(template, rules, dice):
    rules, taken = COMMON | rules, {}

    def expand(text):
        return "\n".join(map(expand_line, text.splitlines()))

    def expand_line(line):
        margin = line[: len(line) - len(line.lstrip())]
        return re.sub(r"\$(\w+)", lambda slot: take(slot[1]), line).replace("\n", "\n" + margin)

    def take(name):
        if name.isupper() or name not in taken:
            taken[name] = expand(dice.choice(alternatives(rules.get(name) or rules[name.upper()])))
        return taken[name]

    return expand(template)
