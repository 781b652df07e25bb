"""Writes random models over the whole language. All are finite, so that brute force can judge them."""

import linecache

PREAMBLE = """\
import random
from random import choice, choices, getrandbits, randint, randrange, sample, shuffle
from typing import NamedTuple

TABLE = [3, 1, 2]
RAM = {"x": 0}
G = 1

class Pair(NamedTuple):
    x: int
    y: int

class Box:
    def __init__(self, x):
        self.x = x
        self.y = 0
    def bump(self, by):
        self.x += by
        return self.x

def burst(n):
    roll = randrange(2)
    return roll + burst(n - 1) if roll and n > 0 else n

def branch(n):
    return 1 if n <= 0 or randrange(2) else branch(n - 1) * 2 - branch(n - 2)

def rolls(n):
    for i in range(n):
        if randrange(2):
            yield i
    yield 2
"""
VARIABLES = ("a", "b", "c")
CHANCES = ("0.25", "0.5", "0.1", "1 / 5", "0.15 + 0.2", "1.5", "0")


class Writer:
    def __init__(self, dice):
        self.dice, self.lines = dice, []
        self.draws = dice.randint(1, 5)
        # Few features at a time, so that they meet one another.
        self.features = set(
            dice.sample(["list", "object", "dict", "pair", "global", "uniform", "wide", "deck", "seen"], 2)
        )
        self.has_helper = False

    def pick(self, *options):
        option = self.dice.choice(options)
        return option() if callable(option) else option

    def places(self):
        extra = {"list": ["xs[0]", "ys[-1]"], "object": ["box.x", "box.y", "other.x"], "dict": ["d['x']", "d['y']"]}
        extra["global"] = ["G", "RAM['x']"]
        return [*VARIABLES, *(place for feature in sorted(self.features) for place in extra.get(feature, ()))]

    def draw(self):
        self.draws -= 1
        return self.pick(
            "randrange(2)",
            "randint(1, 3)",
            "choice([0, 2, -1])",
            "(randrange(4) < 1)",
            "choices([0, 1], [0.25, 0.5])[0]",
            "burst(2)",
            "branch(2)",
            "sum(rolls(2))",
            lambda: f"randrange({self.pick(*VARIABLES)} % 2 + 1)",
            lambda: f"(randint(1, 4) {self.comparison()} {self.number(0)})",
            lambda: f"{self.pick('sum', 'max', 'any')}(randrange(2) + {self.pick(*VARIABLES)} for _ in range(2))",
        )

    def comparison(self):
        return self.pick("<", "<=", "==", "!=", ">", ">=")

    def number(self, depth=2):
        if self.draws > 0 and self.dice.random() < 0.25:
            return self.draw()
        if depth == 0 or self.dice.random() < 0.4:
            return self.pick("0", "1", "2", "3", *self.places())

        def inner():
            return self.number(depth - 1)

        special = {
            "list": ["len(xs)", "sum(ys)", "sum(x > 1 for x in ys)", "max(xs)", lambda: f"xs[{inner()} % len(xs)]"],
            "object": [lambda: f"{self.pick('box', 'other')}.bump({inner()})"],
            "dict": [lambda: f"d[('x', 'y')[{inner()} % 2]]", "all(v > 1 for v in d.values())"],
            "seen": ["len(seen)", "(0 in album)", "max(album)", "album.count(1)", "(1 in seen)", "album[1]"],
            "pair": ["p.x", "p[1]", "sum(p)"],
            "uniform": ["int(u * 4)", "round(u * 2 - 1)", lambda: f"(u {self.comparison()} {self.pick(*CHANCES)})"],
            "wide": ["w % 3", "(w >> 3)", "(w & 6)", "(w * 3 - 20) // 16", lambda: f"(w {self.comparison()} 9)"],
            "deck": ["deck[0]", "deck[-1]", "deck.index(2)", "(2 in deck[:2])", "sum(deck[1:])"],
        }
        return self.pick(
            lambda: f"({inner()} {self.pick('+', '+', '-', '*')} {inner()})",
            lambda: f"({inner()} {self.pick('//', '%')} {self.pick('2', '3')})",
            lambda: f"({inner()} if {self.condition(depth - 1)} else {inner()})",
            lambda: f"({inner()} {self.pick('and', 'or')} {inner()})",
            lambda: f"{self.pick('min', 'max')}({inner()}, {inner()})",
            lambda: f"TABLE[{inner()} % 3]",
            lambda: f"helper({inner()})" if self.has_helper else inner(),
            *(option for feature in sorted(self.features) for option in special.get(feature, ())),
        )

    def condition(self, depth=1):
        if self.draws > 0 and self.dice.random() < 0.4:
            return self.draw()
        return self.pick(
            lambda: f"{self.number(depth)} {self.comparison()} {self.pick('0', '1', '2', '4')}",
            lambda: f"0 < {self.number(depth)} <= {self.number(depth)}",
            lambda: f"not {self.number(depth)}",
        )

    def simple(self):
        special = {
            "list": [
                "ys = xs",
                "ys = list(xs)",
                "xs = xs + [1]",
                lambda: f"ys.append({self.number(1)})",
                "xs.sort()",
                "ys.sort()",
                lambda: f"xs.append({self.number(0)})",
            ],
            "object": ["other = box", "box, other = other, box", lambda: f"box = Box({self.number(1)})"],
            "dict": [lambda: f"d[('x', 'y')[{self.number(1)} % 2]] += 1", "d = {'x': d['y'], 'y': 1}"],
            "pair": [lambda: f"p = Pair({self.number(1)}, p.x)", "a, b = p", "p = p._replace(y=c)"],
            "uniform": ["u = 1 - u"],
            "seen": ["seen.add(randint(1, 3))", "album[randrange(3)] += 1", "album[randrange(2)] = 1", "seen = set()"],
            "wide": ["w -= 3", "w = w // 2", "w += a"],
            "deck": ["deck.insert(0, deck.pop())", "deck.reverse()", "deck[1] = 2", "deck = deck[1:] + deck[:1]"],
        }
        return self.pick(
            lambda: f"{self.pick(*self.places())} = {self.number()}",
            lambda: f"{self.pick(*self.places())} {self.pick('+=', '+=', '-=')} {self.number(1)}",
            lambda: f"{self.pick('n', 'n', 'm')} {self.pick('+=', '+=', '-=')} {self.number(1)}",
            lambda: f"{self.pick('n', 'n', 'm')} += {self.pick('1', '2')}",
            lambda: self.pick("n = 0", "n = m", "n += m", "m = 2 * m", "n, m = m, n", "a = n", "print(f'{n} {a}')"),
            *(option for feature in sorted(self.features) for option in special.get(feature, ())),
        )

    def result(self):
        return self.pick(
            *("n", "n", "n + m", "2 * n - m", "m", "n > 2", "n if n < 3 else -n", "0", "-n + 1", "m >= 1"),
            self.number,
            lambda: f"n + {self.number(1)}",
        )

    def block(self, indent, depth, in_loop=False):
        for _ in range(self.dice.randint(1, 3) + (depth == 3)):
            self.statement(indent, depth, in_loop)

    def statement(self, indent, depth, in_loop):
        def line(text):
            self.lines.append("    " * indent + text)

        def nested(head, loop=in_loop):
            line(head)
            self.block(indent + 1, depth - 1, loop)

        kind = self.pick("simple", "simple", "if", "for", "for", "while", "try", "exit") if depth else "simple"
        if kind == "simple":
            line(self.simple())
        elif kind == "exit":
            line(f"if {self.condition()}: {self.pick(f'return {self.result()}', *['break', 'continue'] * in_loop)}")
        elif kind == "if":
            nested(f"if {self.condition()}:")
            if self.dice.random() < 0.5:
                nested("else:")
        elif kind == "for":
            items = self.pick("range(2)", "range(3)", "range(a % 3)", "rolls(1)", "reversed([1, b])")
            nested(f"for {self.pick('_', '_', 'c')} in {items}:", loop=True)
        elif kind == "while":
            line(f"fuel{indent} = 2")
            line(f"while fuel{indent} and {self.condition()}:")
            line(f"    fuel{indent} -= 1")
            self.block(indent + 1, depth - 1, True)
        else:
            nested("try:")
            line(f"    {self.pick('a', 'n')} += 6 // {self.number(1)}")
            nested("except ZeroDivisionError:")
            if self.dice.random() < 0.3:
                line(f"finally: {self.simple()}")

    def source(self):
        setups = {
            "list": "xs = [1, 0]; ys = [2]",
            "object": "box = Box(1); other = Box(0)",
            "dict": "d = {'x': 0, 'y': 0}",
            "pair": "p = Pair(0, 1)",
            "seen": "seen = set(); album = [0] * 3",
            "uniform": "u = random.random()",
            "wide": self.pick("w = getrandbits(5)", "w = randint(-3, 22)"),
            "deck": "deck = [2, 2, 3]; shuffle(deck)",
        }
        self.lines += ["def model():", "    global G", "    a, b, c, n, m = 0, 1, 2, 0, 0"]
        used = [setups[feature] for feature in sorted(self.features) if feature in setups]
        self.lines += [f"    {setup}" for setup in used]
        if self.dice.random() < 0.4:
            self.lines += ["    def helper(a):", "        global G", "        nonlocal b, c", "        n = m = 0"]
            self.lines += [f"        nonlocal {name}" for setup in used for name in _assigned(setup)]
            self.block(2, 2)
            self.lines.append(f"        return {self.result()}")
            self.has_helper = True
        self.block(1, 3)
        self.lines.append(f"    return {self.result()}")
        return PREAMBLE + "\n" + "\n".join(self.lines) + "\n"


def _assigned(setup):
    return [part.split(" = ")[0] for part in setup.split("; ") if " = " in part]


def load(source):
    """The model, and a function that puts its module back as it started."""
    file = f"<random model {hash(source)}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    namespace = {"__name__": "random_model"}
    exec(compile(source, file, "exec"), namespace)
    return namespace["model"], lambda: namespace.update(G=1, RAM={"x": 0})
