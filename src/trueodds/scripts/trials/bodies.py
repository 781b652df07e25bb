"""Takes statements out of a script, to be the body of a trial."""

from __future__ import annotations

import ast
import copy
import inspect
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from trueodds.errors import ModelError, TrueOddsError
from trueodds.model import Model
from trueodds.program.heap import SCALARS, is_instance_of_user_class, reachable
from trueodds.scripts import known, syntax
from trueodds.scripts.slots import CONTENTS, Slot, is_own
from trueodds.scripts.trials.stage import Stage
from trueodds.scripts.trials.tallies import Reading
from trueodds.scripts.trials.trial import Trial, rehearse
from trueodds.scripts.unknown import PROMPT, Cause, Facts, Sink, Unknown, facts

_CHANGING = {*dir(list), *dir(set)} - known.READING


class Body:
    """It has the values that were given, and has lost the lines that only show things."""

    def __init__(self, stage: Stage, lines: list[ast.stmt], at: ast.stmt) -> None:
        """`at` is the loop whose body it is, or its own first line if it is a whole game."""
        self.stage, self.at, self._is_game = stage, at, at is lines[0]
        self.takes: set[str] = set()
        #: The variables that it prints, and those made up for what it prints, by the line's depth.
        self._printed: dict[bool, list[str]] = {True: [], False: []}
        self._outermost = copy.deepcopy(lines)
        for call in [node for node in syntax.walk(self._outermost) if isinstance(node, ast.Call)]:
            self._pass_settings(call)
        self.lines = syntax.rewritten(self._outermost, self._changed)
        self.found = stage.footprint(self.lines)

    @property
    def reported(self) -> list[str]:
        """What it prints outside any loop or branch."""
        return self._printed[True]

    @property
    def printed(self) -> list[str]:
        return [*self.reported, *self._printed[False][::-1]]

    def _given(self, name: str, like: Any, at: Any) -> Any:
        self.takes.add(name)
        like = self.stage.value(like.id) if isinstance(like, ast.Name) else like
        like = getattr(like, "value", None) if isinstance(like, ast.AST) else like
        value = self.stage.settings.value(name, like, self.stage.namespace)
        return vars(syntax.written(self.stage.copy_of(value), at))["value"]

    def _pass_settings(self, call: ast.Call) -> None:
        """A given name may be a parameter of a function that it calls."""
        callee: Any = self.stage.value(call.func.id) if isinstance(call.func, ast.Name) else None
        is_wanted = is_own(callee) and self.stage.settings.params
        for at, (name, parameter) in enumerate(inspect.signature(callee).parameters.items() if is_wanted else ()):
            if not self.stage.settings.is_free(name) or (self.stage.has(name) and name in syntax.read_names(call)):
                continue
            if at < len(call.args):
                call.args[at] = self._given(name, call.args[at], call)
            else:
                others = {word.arg: word.value for word in call.keywords}
                like = others.get(name, None if parameter.default is parameter.empty else parameter.default)
                call.keywords = [ast.keyword(*it) for it in (others | {name: self._given(name, like, call)}).items()]

    def _changed(self, line: ast.stmt) -> list[ast.stmt] | None:
        match line:
            case ast.Global() | ast.Nonlocal():
                return []
            case ast.Assign([ast.Name(name)], value) if "input" in map(syntax.last_name, ast.walk(value)):
                like = known.LIKE.get(syntax.last_name(value))
                asked = Unknown(Facts(Cause(PROMPT, self.stage.span(line)), name, like))
                is_given = self.stage.settings.is_free(name)
                line.value = (
                    self._given(name, asked, line) if is_given else ast.Name(self.stage.constant(asked), ast.Load())
                )
            case ast.Assign([ast.Name(name)], value) if self.stage.settings.is_free(name) and line in self._outermost:
                if name not in syntax.read_names(value) and not self.stage.footprint([value]).draws:
                    line.value = self._given(name, value, line)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append"), [ast.Dict(keys, values) as row])) if (
                not self._is_game
            ):
                # A row's own number is no outcome.
                is_log = type(self.at) is ast.For and name not in syntax.bound_names(self._outermost)
                index = set(syntax.bound_names([vars(self.at)["target"]] if is_log else []))
                kept = [at for at, it in enumerate(values) if not set() < syntax.read_names(it) <= index]
                row.keys, row.values = [keys[at] for at in kept], [values[at] for at in kept]
            case ast.Assign([ast.Name(name)], ast.Call(function, [ast.Name(same), ast.List([entry]) | entry], [])) if (
                name == same
                and not isinstance(entry, ast.List | ast.Tuple | syntax.Comprehension)
                and self._only_grows(name, function)
            ):
                self.stage.slot(name).put([])
                return [ast.copy_location(syntax.written(f"{name}.append(ENTRY)", line, ENTRY=entry), line)]
            case ast.With(_, body) if all(isinstance(it, ast.Expr) for it in body):
                return None if self.stage.footprint([line]).draws else []
            case ast.Expr(ast.Call() as call) if self._shows(call):
                return [kept for part in _parts_shown(call) for kept in self._without_showing(part, line)]
        return None

    def _only_grows(self, name: str, function: ast.expr) -> bool:
        """Whether a pass does nothing with an array but `np.append` to it, so that a list will do."""
        uses = [it for it in syntax.walk(self._outermost) if isinstance(it, ast.Name) and it.id == name]
        if self._is_game or len(uses) != 2 or self._named(function) != "numpy.append":
            return False
        return not any(name in syntax.read_names(it) for it in self.stage.footprint(self._outermost).called)

    def _named(self, function: ast.expr) -> str:
        """The dotted name of a library's function, as in `sleep` or `np.append`."""
        first, *rest = ast.unparse(function).split(".")
        value = self.stage.value(first)
        value = getattr(value, rest[0], None) if inspect.ismodule(value) and len(rest) == 1 else None if rest else value
        return known.name_of(value) if callable(value) and type(value) is not Unknown else ""

    def _shows(self, call: ast.Call) -> bool:
        """Whether it is print, or a call on a plot, a log, the terminal or the like."""
        text = ast.unparse(call.func)
        value = self.stage.value(re.split(r"\W", text)[0])
        if type(value) is Unknown:
            return facts(value).cause.is_quiet
        is_stream = isinstance(value, Sink) or type(value).__name__ in ("writer", "DictWriter")
        is_console = text.startswith("sys.std") or (text == "print" and value is None)
        name = self._named(call.func)
        return is_stream or is_console or name.endswith(".system") or bool(known.IGNORED.fullmatch(name))

    def _without_showing(self, part: ast.expr, line: Any) -> list[ast.stmt]:
        """What is shown is still worked out if that may change something, or if it is a game's closing report."""
        found, nodes = self.stage.footprint([part]), list(ast.walk(part))
        is_printed, is_outermost = syntax.last_name(line.value) == "print", line in self._outermost
        members = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        acts = found.draws or found.sets or found.changes or members & (_CHANGING | self.stage.acting_methods)
        is_figure = self._is_game and is_printed and is_outermost and not found.outside and syntax.read_names(part)
        if isinstance(part, ast.Name) and acts:
            return [syntax.written("print(VALUE)", line, VALUE=part)]
        if isinstance(part, ast.Name) or not (acts or is_figure):
            self._printed[is_outermost] += [it.id for it in nodes if isinstance(it, ast.Name) and is_printed]
            return []
        name = syntax.unused(syntax.name_for(part), syntax.read_names(self.stage.settings.main.tree))
        self._printed[is_outermost] += [name] * is_printed
        return [ast.copy_location(syntax.written(f"{name} = VALUE", line, VALUE=part), line)]

    def read(self, probe: Callable[[], list[ast.stmt]], index: Collection[str] = ()) -> Reading:
        """Drops the lines that only report. `probe` gives the lines with what the analysis needs round them."""
        # Methods are followed at once for the classes of the objects that are named.
        objects = {
            type(it): it for it in reachable(self.found.reads.values()).values() if is_instance_of_user_class(it)
        }
        opening = [syntax.written(self.stage.constant(it), self.at) for it in objects.values()]
        while not (reading := self._reading([*opening, *probe()], index)).flow.ends:
            # Every way is refused or crashes. A game may do without its last lines, if they draw nothing.
            error = reading.refusals[-1].error if reading.refusals else rehearse(Model(reading.probe, calls="fresh"))
            assert isinstance(error, TrueOddsError)
            later = [line for line in self.lines if (line.end_lineno or 0) >= (error.span.line if error.span else 0)]
            if not self._is_game or not later or self.stage.footprint(later).draws:
                raise error
            self.lines = self.lines[: -len(later)]

        def dropping(line: ast.stmt) -> list[ast.stmt] | None:
            return [] if reading.is_report(line) and not self.stage.footprint([line]).draws else None

        self.lines = syntax.rewritten(self.lines, dropping)
        return reading

    def _reading(self, lines: list[ast.stmt], index: Collection[str]) -> Reading:
        probe = self.stage.define("one_pass", "", lines, self.at, index)
        # A variable that nothing reads is there to be asked about.
        read = syntax.read_names(self.stage.settings.main.tree, everywhere=True)
        asked = set(syntax.bound_names(line for line in self.lines if isinstance(line, ast.Assign))) - read
        reading = Reading(probe, self.lines, index, asked, self.found.called, is_game=self._is_game)
        split = reading.places.fixed - {id(it.slot.home) for it in reading.tallies}
        return Reading(probe, self.lines, index, asked, self.found.called, split, self._is_game) if split else reading

    def holders(self, slot: Slot) -> list[Slot]:
        """Where the lines find what is in a place."""
        return self.stage.holders(slot.home, self.found) if slot.name == CONTENTS else [slot]

    def trial(
        self, model: Callable[[Mapping[str, str]], Model], fields: Mapping[str, str], headline: list[str], note: str
    ) -> Trial:
        """`fields` has the text that gives each. With no `headline`, it is the plain values that the lines print."""
        if not fields:
            raise ModelError(
                "Chance sets no variable here, so there is no outcome.",
                span=self.stage.span(self.at),
                fix="Keep what you want the odds of in a variable, or name a function that returns it.",
            )
        if not headline:
            # The function's caller may be the one to print it.
            prints = [it for it in ast.walk(self.stage.settings.main.tree) if syntax.last_name(it) == "print"]
            shown = [syntax.last_name(part) for it in prints for part in ast.walk(it)]
            names = [
                name for name in dict.fromkeys([*self.printed, *shown, *fields]) if name in fields and name != "result"
            ]
            played = rehearse(model(fields)) if names[1:] else None
            games = played if isinstance(played, list) else [{name: self.stage.value(name) for name in names}]
            plain = [name for name in names if all(type(game[name]) in SCALARS for game in games)]
            headline = [name for name in plain if name in self.printed] or plain or names or ["result"]
        others = [name for name in fields if name not in headline]
        note += f" --of may also use {', '.join(others)}." if others else ""
        whole, brief = ({name: fields[name] for name in names} for names in ([*headline, *others], headline))
        return Trial(self.stage, model(whole), model(brief), str(self.at.lineno), [note], self.takes)


def closing(fields: Mapping[str, str]) -> str:
    return "return {" + ", ".join(f"{name!r}: {text}" for name, text in fields.items()) + "}"


def leaving_by(texts: list[str], lines: list[ast.stmt]) -> list[ast.stmt]:
    """The lines, with these statements in place of each `return` and each exit from the script."""

    def change(line: ast.stmt) -> list[ast.stmt] | None:
        value = getattr(line, "exc", None) or getattr(line, "value", None)
        is_exit = (
            isinstance(line, ast.Raise | ast.Expr)
            and value
            and ast.unparse(getattr(value, "func", value)) in known.EXITS
        )
        kept = [syntax.written("VALUE", line, VALUE=value)] if value and not is_exit else []
        return [*kept, *(syntax.written(it, line) for it in texts)] if is_exit or isinstance(line, ast.Return) else None

    return syntax.rewritten(lines, change)


def _parts_shown(node: ast.expr, *, is_whole: bool = True) -> list[ast.expr]:
    """The values that a call puts into its text."""
    match node:
        case (
            ast.Call(ast.Name("str" | "round" | "format"), [part, *_])
            | ast.FormattedValue(part)
            | ast.UnaryOp(ast.UAdd(), part)
        ):
            parts = [part]
        case ast.Call(function, args, keywords) if is_whole or ast.unparse(function).endswith("'.format"):
            parts = [*args, *(word.value for word in keywords)]
        case ast.JoinedStr(parts) | ast.BinOp(ast.Constant(str()), ast.Mod(), ast.Tuple(parts)):
            pass
        case ast.Starred(part) | ast.BinOp(ast.Constant(str()), ast.Mod(), part):
            parts = [part]
        case ast.BinOp(left, ast.Add(), right) if re.search("['\"]", ast.unparse(node)):
            parts = [left, right]
        case _:
            return [] if isinstance(node, ast.Constant) else [node]
    return [inner for part in parts for inner in _parts_shown(part, is_whole=False)]
