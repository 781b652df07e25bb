"""Variables and values as the compiler sees them."""

from __future__ import annotations

import ast
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import field
from functools import lru_cache, partial
from types import FunctionType

from trueodds.language.source import FunctionNode
from trueodds.program.ir import Block, Const, Operand, Register, Step
from trueodds.program.values import ClosureCode
from trueodds.quick_classes import dataclass

#: A step in its block, before which others can be put later.
Place = tuple[Block, Step]

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass(eq=False)
class Function:
    """A function whose body is known, and so can be inlined."""

    node: FunctionNode
    #: The real function that it is or lies within, which has its globals.
    home: FunctionType
    defaults: dict[str, Value]
    parent: Scope | None = None
    #: In place of `parent`, a closure that holds the variables at run time.
    closure: tuple[NestedCode, Operand] | None = None
    #: Where its defaults are evaluated, if it has any.
    made_at: Place | None = None

    @property
    def key(self) -> tuple[FunctionNode, FunctionType]:
        return self.node, self.home

    @property
    def name(self) -> str:
        return getattr(self.node, "name", "<lambda>")


@dataclass(eq=False)
class NestedCode(ClosureCode):
    name: str
    node: FunctionNode
    home: FunctionType
    captured: tuple[str, ...]
    defaulted: tuple[str, ...]
    has_identity: bool

    @property
    def poses_as(self) -> type:
        return partial if is_prelude(self.home) and self.home.__name__ == "partial" else FunctionType


@dataclass(eq=False)
class Generator:
    """A generator, laid out as a coroutine: `resume` says where it goes on, and `caller` where its value goes."""

    lower_body: Callable[[], None]
    context: Context
    resume: Register
    caller: Register
    value: Register
    #: The block that clears its registers when it is created.
    creation: Block
    start: Block
    yielded: Block
    finished: Block
    continuations: list[Block] = field(default_factory=list)
    #: For each place that asks it for a value: where to go with one, and where to go without.
    callers: list[tuple[Block, Block]] = field(default_factory=list)
    #: Whether it may return a value, which its StopIteration would hold.
    has_result: bool = False
    #: Whether the library's own would take more from its source if it were read again after its end.
    reads_on: bool = False


Value = Register | Const | Function | Generator
Keywords = dict[str, Value]


@dataclass(eq=False)
class Variable:
    name: str
    register: Register
    owner: ast.AST
    #: Whether the register holds a Cell, because a closure shares the variable.
    boxed: bool = False
    #: Whether its one assignment is still to come and nothing has read it, so that its value can be `known`.
    may_be_known: bool = False
    known: Value | None = None
    #: Whether it is a parameter that is never assigned again, and so needs neither checking nor copying when read.
    is_fixed: bool = False

    @property
    def is_inlined(self) -> bool:
        return isinstance(self.known, Function | Generator)


@dataclass(eq=False)
class Scope:
    node: ast.AST
    home: FunctionType
    parent: Scope | None
    variables: dict[str, Variable] = field(default_factory=dict)
    declared_global: frozenset[str] = frozenset()
    in_procedure: bool = False
    opened_at: Place | None = None

    def openings(self) -> list[Place]:
        """Where this scope and those around it are entered anew."""
        return [*([self.opened_at] if self.opened_at else []), *(self.parent.openings() if self.parent else [])]

    def is_local(self, name: str) -> bool:
        """Whether CPython has it in this frame. From 3.12 on, only a generator's comprehension gets one of its own."""
        is_inlined = sys.version_info >= (3, 12) and isinstance(self.node, ast.ListComp | ast.SetComp | ast.DictComp)
        return name in self.variables or (is_inlined and self.parent is not None and self.parent.is_local(name))

    def find(self, name: str) -> Variable | None:
        if name in self.variables:
            return self.variables[name]
        return None if self.parent is None or name in self.declared_global else self.parent.find(name)


@dataclass(frozen=True)
class Loop:
    on_break: Block
    on_continue: Block


@dataclass(frozen=True)
class Finally:
    body: list[ast.stmt]
    context: Context


@dataclass(frozen=True)
class Context:
    """Where in the source the compiler stands."""

    scope: Scope
    handler: Block | None = None
    #: What `break`, `continue` and `return` have to pass, outermost first.
    enclosing: tuple[Loop | Finally, ...] = ()
    #: Collects each `return` of the function being inlined, as its open block and value.
    returns: list[tuple[Block, Value]] = field(default_factory=list)
    generator: Generator | None = None
    exception: Register | None = None
    #: The functions being inlined, to notice recursion.
    calling: tuple[object, ...] = ()
    #: Lists that collect each new register; the last belongs to the innermost generator or procedure.
    owners: tuple[list[Register], ...] = ()
    procedure: object = None
    #: What the comprehensions around go through in any order, and whether each may stop early.
    unordered: tuple[tuple[Operand, bool], ...] = ()


def is_prelude(function: FunctionType) -> bool:
    return str(function.__globals__.get("__name__")).startswith(("trueodds.language.prelude", "trueodds.consoles"))


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes under this one, less the bodies of nested functions and the targets of comprehensions."""
    for child in ast.iter_child_nodes(node):
        if isinstance(node, ast.comprehension) and child is node.target:
            continue
        yield child
        if not isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | ast.ClassDef):
            yield from own_nodes(child)


def _bound_by(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(id=name, ctx=ast.Store() | ast.Del()) | ast.arg(arg=name) | ast.FunctionDef(name=name):
            return [name]
        case ast.ExceptHandler(name=str(name)):
            return [name, name]  # It is unbound again afterwards.
        case ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
            return [name]
        case ast.MatchMapping(rest=str(name)) | ast.ClassDef(name=name):
            return [name]
        case ast.alias():
            return [node.asname or node.name.partition(".")[0]]
    return []


@lru_cache(maxsize=1024)
def local_names(node: FunctionNode) -> tuple[dict[str, int], frozenset[str]]:
    """How often each local variable is assigned in the text, and the names declared global."""
    nodes = list(own_nodes(node))
    counts = Counter(name for inner in nodes for name in _bound_by(inner))
    # A `finally` is lowered once for each way out.
    final = [
        part for inner in nodes if isinstance(inner, ast.Try) for line in inner.finalbody for part in ast.walk(line)
    ]
    shared = [name for inner in ast.walk(node) if isinstance(inner, ast.Nonlocal) for name in inner.names]
    counts.update(name for name in (*shared, *(name for part in final for name in _bound_by(part))) if name in counts)
    declared = frozenset(name for inner in nodes if isinstance(inner, ast.Global) for name in inner.names)
    outer = declared.union(*(inner.names for inner in nodes if isinstance(inner, ast.Nonlocal)))
    return {name: count for name, count in counts.items() if name not in outer}, declared


@lru_cache(maxsize=1024)
def is_generator_function(node: FunctionNode) -> bool:
    return any(isinstance(inner, ast.Yield | ast.YieldFrom) for inner in own_nodes(node))


def free_names(node: FunctionNode) -> list[str]:
    """At least the names that the function takes from around it."""
    own, declared = local_names(node)
    used = {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}
    used |= {name for inner in ast.walk(node) if isinstance(inner, ast.Nonlocal) for name in inner.names}
    return sorted(used - own.keys() - declared)
