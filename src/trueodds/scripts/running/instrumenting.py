"""Rewrites a file so that each of its statements, loops and calls reports to the run, and can be stepped over."""

from __future__ import annotations
import __future__

import ast
import copy
from collections import defaultdict
from types import CodeType
from typing import Any

from trueodds.errors import Span
from trueodds.language.private_names import spell_out
from trueodds.quick_classes import dataclass
from trueodds.scripts import known, syntax
from trueodds.scripts.sources import Source

#: The names under which rewritten code finds the run's hooks: those for statements, and those for values.
STEPS, VALUES = "__steps__", "__values__"
#: Python allows 20 blocks within one another, and each guard takes one.
_DEEPEST = 12


@dataclass(eq=False)
class Site:
    """A statement, loop, function or call, as it was written."""

    node: Any
    source: Source
    #: The functions, loops and `try` statements around it, the innermost last.
    around: tuple[Site, ...]

    @property
    def span(self) -> Span:
        return self.source.span(self.node)

    @property
    def functions(self) -> list[Site]:
        """Those around it, the innermost first."""
        return [site for site in self.around[::-1] if isinstance(site.node, syntax.Function)]

    @property
    def blocks(self) -> list[Site]:
        """The loops and `try` statements around it in its own function, the innermost first."""
        inner = self.around[self.around.index(self.functions[0]) + 1 :] if self.functions else self.around
        return list(inner[::-1])

    @property
    def onwards(self) -> list[ast.stmt]:
        """Of an outermost statement: it and those after it, less what the file defines and imports."""
        lines = self.functions[0].node.body if self.functions else list(syntax.top_level(self.source.tree.body))
        left_out = () if self.functions else syntax.Definition | ast.Import | ast.ImportFrom
        return [it for it in lines[lines.index(self.node) :] if not isinstance(it, left_out)]

    def owner(self, name: str) -> Site | None:
        """The function whose variable a name is here."""
        for site in self.functions:
            if name in syntax.local_names(site.node):
                return site
            if name in syntax.declared(syntax.body_of(site.node), ast.Global):
                break
        return None


class Instrumented:
    """The files of one project. Rewritten code knows a site by its place in `sites`."""

    def __init__(self, main: Source) -> None:
        self.main = main
        self.sites: list[Site] = []
        #: For each function's rewritten code, the code as the user wrote it.
        self.originals: dict[int, CodeType] = {}
        #: Whether each way of an `if` leads to a trial. It only guides guesses, so all runs share it.
        self.ways: dict[object, list[bool]] = {}
        self._codes: dict[Source, CodeType] = {}

    def code(self, source: Source) -> CodeType:
        if source not in self._codes:
            spell_out(source.tree)
            tree = ast.fix_missing_locations(_Rewriter(self, source).module())
            code = self._codes[source] = compile(tree, source.path, "exec", dont_inherit=True)
            twins = defaultdict(list)
            # Compiled together, the statements after an endless loop would be left out.
            for line in source.tree.body:
                flags = code.co_flags & __future__.annotations.compiler_flag
                for one in nested(compile(ast.Module([line], []), source.path, "exec", flags, dont_inherit=True)):
                    twins[one.co_name, one.co_firstlineno].append(one)
            for one in nested(code):
                if waiting := twins[one.co_name, one.co_firstlineno]:
                    self.originals[id(one)] = waiting.pop(0)
        return self._codes[source]


def nested(code: CodeType) -> list[CodeType]:
    return [code, *(inner for each in code.co_consts if isinstance(each, CodeType) for inner in nested(each))]


def _hook(holder: str, name: str, at: Any, *args: Any) -> Any:
    given: list[Any] = [arg if isinstance(arg, ast.AST) else ast.Constant(arg) for arg in args]
    return ast.copy_location(ast.Call(ast.Attribute(ast.Name(holder, ast.Load()), name, ast.Load()), given, []), at)


def _guarded(body: list[ast.stmt], recovery: ast.stmt, at: ast.stmt) -> ast.stmt:
    handler = ast.ExceptHandler(None, None, [ast.copy_location(recovery, at)])
    return ast.copy_location(ast.Try(body, [handler], [], []), at)


def _assignment(names: list[str], value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Tuple([ast.Name(name, ast.Store()) for name in names], ast.Store())], value)


def _template(node: Any, values: list[ast.expr]) -> str:
    """An f-string is run as a call of `format`, and so can give an unknown value as any call can."""
    if isinstance(node, ast.FormattedValue):
        values.append(node.value)
        conversion = f"!{chr(node.conversion)}" if node.conversion > 0 else ""
        return f"{{{conversion}:{_template(node.format_spec, values) if node.format_spec else ''}}}"
    if isinstance(node, ast.JoinedStr):
        return "".join(_template(part, values) for part in node.values)
    return str(node.value).replace("{", "{{").replace("}", "}}")


class _Rewriter:
    def __init__(self, files: Instrumented, source: Source) -> None:
        self._files, self._source = files, source
        self._around: tuple[Site, ...] = ()
        self._depth = 0
        imports = [node for node in syntax.walk(source.tree.body) if isinstance(node, ast.Import | ast.ImportFrom)]
        self._imported = set(syntax.bound_names(imports))
        self._own = syntax.assigned_at_top_level(source.tree)
        self._unordered: set[ast.AST] = set()

    def module(self) -> ast.Module:
        body = syntax.top_level(self._source.tree.body, as_main=self._source is self._files.main)
        return ast.Module(self._block(list(body), is_outermost=True), [])

    def _site(self, node: ast.AST) -> int:
        self._files.sites.append(Site(node, self._source, self._around))
        return len(self._files.sites) - 1

    def _block(self, body: list[ast.stmt], *, is_outermost: bool = False) -> list[ast.stmt]:
        lines: list[ast.stmt] = []
        for line in body:
            is_text = isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)
            if is_text or isinstance(line, ast.Global | ast.Nonlocal) or getattr(line, "module", "") == "__future__":
                lines.append(line)
                continue
            site, is_guarded = self._site(line), self._depth < _DEEPEST
            lines += [ast.Expr(_hook(STEPS, "at", line, site))] * is_outermost
            self._depth += is_guarded
            inner = self._statement(line, site)
            self._depth -= is_guarded
            skip = _hook(STEPS, "skip", line, site)
            if isinstance(line, ast.Return):
                recovery: ast.stmt = ast.Return(_hook(STEPS, "skip_result", line, site))
            else:
                recovery = _assignment(syntax.bound_names([line]), skip)
            lines += [_guarded(inner, recovery, line)] if is_guarded else inner
        return lines

    def _statement(self, node: ast.stmt, site: int) -> list[ast.stmt]:
        around, depth = self._around, self._depth
        settle = ast.Expr(_hook(STEPS, "settle", node, site))
        if isinstance(node, ast.FunctionDef | syntax.Loop | ast.Try | ast.With):
            self._depth += 1 + isinstance(node, ast.Try)
            self._around += () if isinstance(node, ast.With | ast.FunctionDef) else (self._files.sites[site],)
        made: Any = copy.copy(node)
        lines: list[ast.stmt] = [made]
        match node:
            case ast.FunctionDef():
                self._function(made, node)
            case ast.ClassDef():
                made.body = [
                    self._statement(it, -1)[0] if isinstance(it, syntax.Definition) else self._any(it)
                    for it in node.body
                ]
                made.decorator_list = list(map(self._decorator, node.decorator_list))
            case ast.If():
                lines = [*self._branch(node, site, site), settle]
            case ast.For():
                made.iter = _hook(STEPS, "passes", node, site, self._in_order(node.iter))
                made.target, made.body, made.orelse = self._any([node.target, node.body, node.orelse])
                lines.append(settle)
            case ast.While():
                test, holds = self._test(node, site, site)
                leave = ast.If(ast.UnaryOp(ast.Not(), holds), [ast.Break()], [])
                passes = _hook(STEPS, "passes", node, site)
                loop = ast.For(ast.Name("__pass__", ast.Store()), passes, [test, leave, *self._block(node.body)], [])
                lines = [ast.copy_location(loop, node), ast.If(holds, [ast.Pass()], self._block(node.orelse)), settle]
            case ast.AsyncFunctionDef() | ast.Import() | ast.ImportFrom():
                pass
            case _:
                lines = [self._any(node), *[settle] * isinstance(node, ast.Try)]
        self._around, self._depth = around, depth
        return lines

    def _test(self, node: ast.If | ast.While, site: int, head: int) -> tuple[ast.stmt, ast.expr]:
        name = f"__test_{site}__"
        truth = ast.UnaryOp(ast.Not(), ast.UnaryOp(ast.Not(), self._any(node.test)))
        guess = ast.Assign([ast.Name(name, ast.Store())], _hook(STEPS, "guess", node, site, head))
        attempt = ast.copy_location(ast.Assign([ast.Name(name, ast.Store())], truth), node)
        return _guarded([attempt], guess, node), ast.Name(name, ast.Load())

    def _branch(self, node: ast.If, site: int, head: int) -> list[ast.stmt]:
        """A guess at an `elif` is one about its whole `if`, which is the `head`."""
        test, holds = self._test(node, site, head)
        is_chain = [type(it) for it in node.orelse] == [ast.If]
        other: Any = node.orelse
        rest = self._branch(other[0], self._site(other[0]), head) if is_chain else self._block(other)
        return [test, ast.copy_location(ast.If(holds, self._block(node.body), rest), node)]

    def _function(self, made: ast.FunctionDef, node: ast.FunctionDef) -> None:
        site = self._site(node)
        made.args = self._any(node.args)
        defined = _hook(STEPS, "defined", node, site)
        made.decorator_list = [*map(self._decorator, node.decorator_list), defined]
        self._around, self._depth = (*self._around, self._files.sites[site]), 2
        text = node.body[: ast.get_docstring(node) is not None]
        body = [ast.Expr(_hook(STEPS, "called", node, site)), *self._block(node.body[len(text) :], is_outermost=True)]
        closed = ast.Try(body, [], [], [ast.Expr(_hook(STEPS, "returning", node, site))])
        made.body = [*text, _guarded([closed], ast.Return(_hook(STEPS, "skip_result", node, site)), node)]

    def _decorator(self, node: ast.expr) -> ast.expr:
        return _hook(VALUES, "decorator", node, self._any(node), self._site(node))  # type: ignore[no-any-return]

    def _in_order(self, node: ast.expr) -> Any:
        return _hook(VALUES, "in_order", node, self._any(node))

    def _any(self, node: Any) -> Any:
        """A rewritten copy of anything but a statement with a rule of its own."""
        if isinstance(node, list):
            return self._block(node) if node and isinstance(node[0], ast.stmt) else list(map(self._any, node))
        if not isinstance(node, ast.AST) or isinstance(node, ast.pattern | ast.arg):
            return node
        if isinstance(node, syntax.Comprehension):
            return self._comprehension(node)
        if isinstance(node, ast.JoinedStr):
            template = ast.Attribute(ast.Constant(_template(node, values := list[ast.expr]())), "format", ast.Load())
            return self._any(ast.fix_missing_locations(ast.copy_location(ast.Call(template, values, []), node)))
        around = self._around
        if isinstance(node, ast.Lambda):
            self._around += (self._files.sites[site := self._site(node)],)
        elif isinstance(node, ast.Call) and syntax.last_name(node) in known.ORDERLESS and not node.keywords:
            self._unordered.update(node.args)
        made: Any = copy.copy(node)
        for name, value in ast.iter_fields(node):
            setattr(made, name, value if name == "annotation" else self._any(value))
        self._around = around
        match node:
            case ast.Compare(ast.Name("__name__")) if self._source is self._files.main:
                made.left = ast.Constant("__main__")
            case ast.Name(name, ast.Load()) if name != "super":
                return _hook(VALUES, "read", node, made, name, self._owner(name, node))
            case ast.Attribute(holder, name, ast.Load()):
                is_imported = ast.unparse(holder).partition(".")[0] in self._imported
                return _hook(VALUES, "read", node, made, name, "" if is_imported else None)
            case ast.Subscript(_, index, ast.Load()):
                is_plain = isinstance(index, ast.Slice | ast.Tuple | ast.Constant)
                made = made if is_plain else _hook(VALUES, "item", node, made.value, made.slice)
                return _hook(VALUES, "read", node, made)
            case ast.Call():
                made.func = _hook(VALUES, "callee", node, made.func, self._site(node))
            case ast.Lambda():
                made.body = _hook(VALUES, "given_back", node, made.body)
                return ast.copy_location(ast.Call(_hook(STEPS, "defined", node, site), [made], []), node)
            case ast.Compare(ops=[ast.Is() | ast.IsNot()]):
                made.left = _hook(VALUES, "known", node, made.left)
            case ast.Match():
                made.subject = _hook(VALUES, "known", node, made.subject)
            case ast.IfExp():
                made.test = _hook(STEPS, "choose", node, made.test, site := self._site(node))
                return _hook(STEPS, "settle", node, site, made)
            case ast.Starred(ctx=ast.Load()) | ast.Assign([ast.Tuple() | ast.List()]) | ast.AugAssign(op=ast.Add()):
                made.value = _hook(VALUES, "in_order", node, made.value)
        return made

    def _owner(self, name: str, node: ast.AST) -> int | str:
        """The line of the function that has the variable. Else the file, unless that has it from another."""
        owner = Site(node, self._source, self._around).owner(name)
        return owner.node.lineno if owner else self._source.path if name in self._own else ""

    def _comprehension(self, node: syntax.Comprehension) -> Any:
        """It becomes a call that reads a generator, and so can give an unknown value as any call can."""
        site, clauses = self._site(node), list[ast.comprehension]()
        for clause in node.generators:
            is_unordered = node in self._unordered or isinstance(node, ast.SetComp)
            items = self._any(clause.iter) if is_unordered else self._in_order(clause.iter)
            items = _hook(STEPS, "passes", node, self._site(clause.iter) if clauses else site, items)
            clauses.append(ast.comprehension(clause.target, items, self._any(clause.ifs), 0))
        entry = ast.Tuple([node.key, node.value], ast.Load()) if isinstance(node, ast.DictComp) else node.elt
        made = ast.copy_location(ast.GeneratorExp(self._any(entry), clauses), node)
        if isinstance(node, ast.GeneratorExp):
            return made
        collect = _hook(VALUES, "collector", node, type(node).__name__.removesuffix("Comp").lower(), site)
        return ast.copy_location(ast.Call(collect, [made], []), node)
