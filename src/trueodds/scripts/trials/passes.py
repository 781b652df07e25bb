"""One pass of a loop as the trial. It starts each tally from nothing, and returns what it adds."""

from __future__ import annotations

import ast
import copy
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from trueodds.errors import ModelError, TrueOddsError
from trueodds.model import Model
from trueodds.program.heap import SCALARS
from trueodds.program.ir import Register
from trueodds.program.library import is_array
from trueodds.scripts import syntax
from trueodds.scripts.running.plan import Activity, frozen
from trueodds.scripts.slots import CONTENTS, Slot
from trueodds.scripts.trials.bodies import Body, closing, leaving_by
from trueodds.scripts.trials.resets import PassCode
from trueodds.scripts.trials.shares import tests_of
from trueodds.scripts.trials.stage import Stage
from trueodds.scripts.trials.tallies import ENDING, Tally
from trueodds.scripts.trials.trial import Trial, carries_over, needs_a_draw, rehearse
from trueodds.scripts.unknown import Cause, Facts, Skip, Unknown, UnknownError, example_of, facts

#: What a tally's field is, and when it has grown, by its kind and by whether a pass adds to it once at most.
_MEANINGS = {
    ("sum", False): ("what the pass adds", "{} != 0"),
    ("entries", True): ("the entry that the pass adds", "{} is not None"),
    ("entries", False): ("the entries that the pass adds", "len({}) > 0"),
    ("keys", True): ("the key that the pass counts", ""),
    ("keys", False): ("what the pass adds under each key", ""),
}
_MOST_TURNED = 6
_SAY_WHICH = "Say which you mean: --fresh for the first pass, or --repeated for the long run."


class Pass:
    def __init__(self, stage: Stage, activity: Activity, loop: syntax.Loop, *, may_turn: bool = True) -> None:
        self.stage, self.activity, self.loop, self._may_turn = stage, activity, loop, may_turn
        self.body = Body(stage, loop.body, loop)
        self.index = self._bind_index(loop.target) if isinstance(loop, ast.For) else []
        self.returns = next((it for it in syntax.walk(loop.body) if isinstance(it, ast.Return | ast.Yield)), None)
        self.reading = reading = self.body.read(self._probe, self.index)
        self._named: dict[str, Tally] = {}
        for tally in reading.tallies:
            self._named[syntax.unused(self._name(tally), self._named)] = tally
        #: A count of the passes themselves says nothing.
        self.tallies = {name: it for name, it in self._named.items() if it.runs != (1, 1) or it.data | it.control}
        self.pass_counts = {*self.index, *self._named.keys() - self.tallies.keys()}
        varying = [] if _are_alike(activity.items) else self.index
        self.needed_index = [name for name in varying if reading.is_needed(reading.variables[name])]
        #: The places that the game may read as an earlier pass left them, and the refusal if a rehearsal shows that.
        self.state = [it for it in reading.live if reading.is_needed(it) and it.name not in self.index]
        self.carries: TrueOddsError | None = None

    def _bind_index(self, target: ast.expr) -> list[str]:
        names, item, settings = syntax.bound_names([target]), self.stage.run.scene.item, self.stage.settings
        is_unpacked = not isinstance(target, ast.Name) and isinstance(item, tuple | list) and len(item) == len(names)
        for name, value in zip(names, item if is_unpacked else [item] * len(names), strict=True):
            self.stage.slot(name).put(
                settings.value(name, value, self.stage.namespace) if name in settings.params else value
            )
        self.body.takes |= settings.params.keys() & names
        return [name for name in names if name not in settings.params]

    def _parsed(self, texts: list[str]) -> list[ast.stmt]:
        return [
            syntax.written(text, self.loop, TEST=copy.deepcopy(getattr(self.loop, "test", ast.Constant(0))))
            for text in texts
        ]

    def _probe(self) -> list[ast.stmt]:
        lines = leaving_by([f"{ENDING} = 1", "return"], ending_early(self.body.lines, self.loop, f"{ENDING} = 1"))
        after = [f"{ENDING} = {ENDING} or TEST", *(f"{name} = None" for name in self.index)]
        return [*self._parsed([f"{ENDING} = 0"]), *lines, *self._parsed(after)]

    def _name(self, tally: Tally) -> str:
        """Tallies of one name are told apart by what holds them."""
        holder, *others = (
            next(iter(self.body.holders(it.slot)), Slot(None, "total")) for it in (tally, *self.reading.tallies)
        )
        name = str(holder.name)
        if not name.isidentifier() or sum(other.name == name for other in others) > 1:
            outer = [str(it.name) for it in self.stage.holders(holder.home, self.body.found)]
            label = getattr(holder.home, "name", None)
            name = f"{label if isinstance(label, str) else next(iter(outer), 'total')}_{name}"
        return re.sub(r"\W|^(?=\d)", "_", name)

    @property
    def _averaged(self) -> list[str]:
        return [it for own in self.activity.uses.averaged for it in self.tallies if f"_{it}".endswith(f"_{own}")]

    def _not_per_result(self, quota: list[str]) -> list[str]:
        """In a counted loop, the totals that the script does not divide by its results are about all the passes."""
        kept = [*quota, *self._averaged] if quota and self.reading.is_counted else self._named
        return [name for name in self._named if name not in kept]

    @property
    def figures(self) -> list[str]:
        """The tallies: first those that the script averages, in its order, and then the other sums."""
        return list(
            dict.fromkeys([*self._averaged, *sorted(self.tallies, key=lambda it: self.tallies[it].kind != "sum")])
        )

    @property
    def quota(self) -> list[str]:
        """The counts that the script divides by or waits for, if some passes leave them all as they are."""
        counts = {name: it for name, it in self.tallies.items() if it.is_count and it.kind != "keys"}
        divisors = self.activity.uses.divisors
        if self.reading.is_counted:
            names = set(*divisors) if len(divisors) == 1 else set()
            # A divisor that grows by more than 1 in a pass is no count of trials.
            counts = {name: it for name, it in counts.items() if it.runs[1] <= 1}
        else:
            names = {name for name, it in counts.items() if self.reading.alone_ends_it(it)}
        if not names or not names <= counts.keys() or any(by - names for by in divisors):
            return []
        return [] if self.reading.flow.runs([step for it in names for step in counts[it].updates])[0] else sorted(names)

    def trial(self, calls: Any, *, is_picked: bool) -> Trial:
        span, reading = self.stage.span(self.returns or self.loop), self.reading
        if self.returns:
            cause = "This loop returns or yields for its function, so one pass of it does not stand alone."
            raise ModelError(cause, span=span, fix="Name the function as the trial, as in file.py:function.")
        for name in self.needed_index:
            raise Skip(
                Facts(Cause("the loop itself, and differs from pass to pass", span), name, self.stage.value(name))
            ).error
        suspects = [*self.state, *(reading.live - reading.carried) & reading.places.slots.keys()]
        trial = self._written({}, calls, is_picked)
        played = rehearse(replace(trial.brief, calls=None)) if suspects else []
        self.carries, is_drawn_first = carries_over(played), needs_a_draw(played)
        # A value may be left over, and yet always be set anew before it is read. An unknown one in its place tells.
        blanks = {place: self._left_over(at) for at, place in enumerate(suspects) if self._takes_blank(place)}
        while self.carries and not calls:
            other = self._written(blanks, calls, is_picked)
            if isinstance(played := rehearse(other.model), list):
                self.carries = None
                return other
            used = played.facts.cause.values if isinstance(played, UnknownError) else None
            if len(blanks) == len(
                blanks := {it: blank for it, blank in blanks.items() if facts(blank).cause.values != used}
            ):
                break
        if (self.carries or is_drawn_first) and not calls and (turned := self._turned(is_picked)):
            self.carries = None
            return turned
        return trial

    def _turned(self, is_picked: bool) -> Trial | None:
        """A pass may end by setting up the next. With those lines first, each but the very first stands alone."""
        lines = self.loop.body
        for count in range(1, min(len(lines), _MOST_TURNED + 1)) if self._may_turn and not syntax.exits(lines) else ():
            if not self.reading.sets_up(lines[-count]):
                continue
            loop = copy.copy(self.loop)
            loop.body = [*lines[-count:], *lines[:-count]]
            with suppress(TrueOddsError):
                other = Pass(self.stage, self.activity, loop, may_turn=False)
                trial = other.trial(None, is_picked=is_picked)
                if not other.carries and other.tallies.keys() == self.tallies.keys() and trial.is_played_through:
                    trial.notes.append(
                        f"Its end, from line {lines[-count].lineno} on, sets up the next, and so is run first."
                    )
                    return trial
        return None

    def _takes_blank(self, place: Register) -> bool:
        slot, ways = self.reading.places.slots[place], {step.op for step in self.reading.flow.writes[place]}
        return slot.name != CONTENTS or (type(example_of(slot.home)) is list and ways == {"put"})

    def _left_over(self, number: int) -> Unknown:
        what = "an earlier pass: it carries over from one to the next"
        return Unknown(Facts(Cause(what, self.stage.span(self.loop), _SAY_WHICH, values=[number])))

    def _written(self, blanks: Mapping[Register, Unknown], calls: Any, is_picked: bool) -> Trial:
        reading, code, quota = self.reading, PassCode(self.body, self.reading), self.quota if is_picked else []
        fields, texts, meanings = {name: f"_{name}_" for name in self._named}, {}, {}
        for name, tally in self._named.items():
            is_single = (not quota or name in quota) and code.keep_single(tally, fields[name])
            texts[name] = fields[name] if is_single else code.restart(tally, fields[name])
            meanings[name] = _MEANINGS[tally.kind, is_single]
        restarted = [slot for tally in reading.tallies for slot in (tally.slot, *self.body.holders(tally.slot))]
        for place, slot in reading.places.slots.items():
            is_left = place in blanks or (place in reading.flow.bits and not reading.is_needed(place))
            if is_left and slot not in restarted and place.name not in self.index:
                code.put_back(place, slot, blanks.get(place))
        for name in reading.outcomes(code.lines):
            if name not in (*fields, *self.index) and not (
                reading.may_be_unset(name) and reading.variables[name] in reading.live
            ):
                code.each += [f"{name} = None"] * reading.may_be_unset(name)
                fields[name] = name
        if is_picked and (call := self.only_call(code.lines)) and "result" not in fields:
            # What the function returns can be asked about, as when it is the trial itself.
            kept = ast.NamedExpr(ast.Name("_result", ast.Store()), copy.copy(call))
            code.lines = [syntax.filled(line, {call: kept}) for line in code.lines]
            fields["result"], code.first = "_result", [*code.first, "_result = None"]
        lines = [*self._parsed(code.each), *ending_early(code.lines, self.loop)]
        if quota:
            grown = " or ".join(meanings[name][1].format(texts[name]) for name in quota)
            lines = [_once([*lines, *self._parsed([f"if not ({grown}): continue"])], self.loop)]

        def model(wanted: Mapping[str, str]) -> Model:
            own = [*self._parsed(code.first), *lines, *self._parsed([*code.last, closing(wanted)])]
            return Model(self.stage.define("one_pass", "", own, self.loop), calls=calls)

        headline = [name for name in self.figures if [name] != quota or self.tallies[name].kind != "sum"]
        if not isinstance(self.activity.node, syntax.Loop):
            # What a comprehension gives comes before what it leaves behind.
            headline = [*syntax.bound_names(self.loop.body)[:1], *headline]
        fields, note = dict(sorted(fields.items(), key=lambda it: it[0] in self.pass_counts)), ""
        entries = {
            name: ast.Name(fields[name]) for name in self.tallies if meanings[name] == _MEANINGS["entries", True]
        }
        for at, (name, test) in enumerate(
            it for it in self.shares if is_picked and entries.keys() == self.tallies.keys()
        ):
            name = syntax.unused(name, fields)
            fields[name] = ast.unparse(syntax.filled(copy.deepcopy(test), entries))
            headline.insert(at, name)
            note += f" {name} is {syntax.quoted(test)}."
        if apart := self._not_per_result(quota):
            fields = {name: it for name, it in fields.items() if name not in apart}
            note += f" For {syntax.listed(apart)}, over all passes, name the loop: file.py:{self.loop.lineno}."
        headline = [it for it in headline if it in fields]
        return self.body.trial(model, fields, headline, self._note(meanings, fields, is_picked) + note)

    @property
    def shares(self) -> list[tuple[str, ast.expr]]:
        """The later tests of its entries, if they need nothing else but numbers and texts that never change."""
        site = self.activity.site
        assert site is not None
        code = syntax.body_of(site.functions[0].node) if site.functions else site.source.tree.body
        lists = {name for name, it in self.tallies.items() if it.kind == "entries" and it.runs == (1, 1)}
        changing = syntax.bound_names(it for it in syntax.walk(code) if getattr(it, "lineno", 0) >= self.loop.lineno)

        def is_fixed(name: str) -> bool:
            return name not in changing and self.stage.has(name) and type(self.stage.value(name)) in SCALARS

        tests = tests_of(code, self.loop.end_lineno or 0, lists)
        return [(name, test) for name, test in tests if all(map(is_fixed, syntax.read_names(test) - lists))]

    def only_call(self, lines: list[ast.stmt]) -> ast.Call | None:
        """The call that makes all of a pass's draws, if it returns something."""
        first, *others = self.activity.children or [self.activity]
        if self.activity.draws_itself or not first.caller or any(it.caller is not first.caller for it in others):
            return None
        place = ast.dump(first.caller.node.func, include_attributes=True)
        calls = [it for it in syntax.walk(lines) if isinstance(it, ast.Call) and syntax.gives_a_value(first.node)]
        return next((it for it in calls if ast.dump(it.func, include_attributes=True) == place), None)

    def _note(self, meanings: Mapping[str, tuple[str, str]], fields: Mapping[str, str], is_picked: bool) -> str:
        groups: dict[str, list[str]] = {}
        for name in (it for it in self.tallies if it in fields):
            groups.setdefault(meanings[name][0], []).append(name)
        said = [f"{syntax.listed(names)} {'are' if names[1:] else 'is'} {what}" for what, names in groups.items()]
        note = f"One trial is one pass of the loop at line {self.loop.lineno}{': ' * bool(said)}{'; '.join(said)}."
        if (quota := self.quota) and is_picked:
            note += f" As in the script, only passes that add to {' or '.join(quota)} count."
        elif quota:
            condition = " or ".join(meanings[name][1].format(name) for name in quota)
            note += f' The loop counts only some passes. For the odds among those, add --given "{condition}".'
        left = [name for name in self.reading.running() if name not in (*self.index, *fields)]
        return note + f" What depends on earlier passes is left out: {', '.join(left)}." * bool(left)


def _are_alike(items: Any) -> bool:
    """Whether a loop goes through one setting again and again, as in `[rate] * runs`."""
    if is_array(items):
        return len(items) > 1 and bool((items == items[0]).all())
    return type(items) is list and len(items) > 1 and len({repr(frozen(it)) for it in items}) == 1 and _is_data(items)


def _is_data(thing: Any) -> bool:
    return type(thing) in SCALARS or (type(thing) in (list, tuple) and all(map(_is_data, thing)))


def _once(lines: list[ast.stmt], at: ast.stmt) -> ast.stmt:
    return ast.copy_location(
        ast.While(ast.Constant(True), [*lines, syntax.written("break", at)], []), syntax.written("pass", at)
    )


def ending_early(lines: list[ast.stmt], at: ast.stmt, at_a_break: str = "pass") -> list[ast.stmt]:
    """The lines, with `break` and `continue` ending the pass."""
    leaving = syntax.exits(lines)

    def change(line: ast.stmt) -> list[ast.stmt] | None:
        first = at_a_break if isinstance(line, ast.Break) else "pass"
        return [syntax.written(first, line), ast.copy_location(ast.Break(), line)] if line in leaving else None

    return [_once(syntax.rewritten(lines, change), at)] if leaving else lines
