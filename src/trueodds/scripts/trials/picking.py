"""Picks the trial of a script for which none is named.

A loop repeats a trial if a count ends it, and its passes leave one another nothing but tallies. If chance can end it,
its passes are the turns of one game. No name and no size plays a part.
"""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterator
from numbers import Real

from trueodds.errors import InputError, TooLargeError, TrueOddsError
from trueodds.scripts import known, syntax
from trueodds.scripts.footprints import footprint
from trueodds.scripts.running.plan import Activity
from trueodds.scripts.running.run import Run
from trueodds.scripts.running.script import Script
from trueodds.scripts.spec import WHOLE
from trueodds.scripts.trials import naming
from trueodds.scripts.trials.functions import targets
from trueodds.scripts.trials.passes import Pass
from trueodds.scripts.trials.trial import Found, OtherTargetsError, Trial, attempt, rehearse
from trueodds.scripts.unknown import DRAW, Facts, Skip, Unknown, facts

_WRITE_ONE = "Put one trial in a function that returns its outcome: def trial(): ... return won"


def pick(script: Script) -> list[Found]:
    described = [it for it in script.tree.body if isinstance(it, ast.FunctionDef) and "about" in syntax.decorators(it)]
    if len(described) == 1:
        return naming.calls_of(script, described[0], is_picked=True)
    picker, surveys = _Picker(script), script.surveys()
    found = picker.repeated(surveys)
    # Many groups of arrays beside a loop of trials are that loop's hands.
    if (rows := _of_arrays(script)) and not (found and rows[1:]):
        return rows
    if found:
        return found
    unused = _drawing_functions(surveys[0])
    for crash in surveys[0].steps.crashes[:1] if not surveys[0].root.draws_itself else ():
        cause = f"The script's trials depend on {crash.what}."
        raise OtherTargetsError(cause, dict.fromkeys(unused, ""), crash.fix or "Mend that line.", crash.span)
    if any(run.root.children for run in surveys) or (surveys[0].root.drew and not unused):
        games = [found for run in surveys if run.root.drew for found in picker.games(run, run.root)]
        return [_unless_all_at_once(script, it) for it in games]
    return picker.of_unused(surveys[0], unused)


def _of_arrays(script: Script) -> list[Found]:
    """Those of the script's arrays that have a row for each trial."""
    if not _may_draw_arrays(script.tree):
        return []
    from trueodds.scripts.trials.arrays import of_arrays

    return [it for it in of_arrays(script) if isinstance(it.trial, Trial) and it.trial.is_played_through]


def _unless_all_at_once(script: Script, game: Found) -> Found:
    """Thousands of trials in arrays are no game that could ever be solved."""
    if not isinstance(game.trial, Trial) or not _may_draw_arrays(script.tree):
        return game
    from trueodds.scripts.trials.arrays import refusal

    is_too_long = isinstance(rehearse(game.trial.brief), TooLargeError)
    return Found(game.activity, (is_too_long and refusal(script)) or game.trial)


def _may_draw_arrays(tree: ast.Module) -> bool:
    draws = (it for it in ast.walk(tree) if isinstance(it, ast.Call) and syntax.last_name(it) in known.SIZE_AT)
    return any(
        it.args[known.SIZE_AT[syntax.last_name(it)] :] or any(word.arg == "size" for word in it.keywords)
        for it in draws
    )


def _is_sure(loop: Activity) -> bool:
    """Whether the script averages the loop's tallies, or asks how many passes to make."""
    return bool(loop.uses.averaged) or type(loop.items) is Unknown


class _Picker:
    def __init__(self, script: Script) -> None:
        self.script = script
        self._passes: dict[object, Pass | TrueOddsError | None] = {}
        self._trials: dict[Pass | TrueOddsError, Found | None] = {}

    def repeated(self, surveys: list[Run]) -> list[Found]:
        """The trials that the script repeats."""
        found = list({id(it): it for run in surveys for it in self._within(run, run.root)}.values())
        return [it for it in found if _is_sure(it.activity)] or found

    def _within(self, run: Run, activity: Activity) -> list[Found]:
        found = [it for child in activity.children for it in self._of(run, child)]
        return [it for it in found if _is_sure(it.activity) or not activity.draws_itself]

    def _of(self, run: Run, loop: Activity) -> list[Found]:
        if not loop.is_loop:
            return self._within(run, loop)
        # A pass that only hands on an average is a batch of trials.
        has_batch = any(it.uses.averaged and not it.uses.is_tested for it in loop.within())
        batches = [it for it in self._within(run, loop) if it.activity.uses.averaged] if has_batch else []
        if batches and (not loop.uses.averaged or any(isinstance(it.trial, Trial) for it in batches)):
            return batches
        made = self._pass(run, loop)
        is_cut_short = type(loop.items) is Unknown and isinstance(facts(loop.items).cause.cure, ast.AST)
        if is_cut_short and isinstance(made, Pass) and made.needed_index:
            # A further run has its items, which may all be alike.
            raise Skip(facts(loop.items)).error
        if isinstance(made, Pass) and not loop.uses.averaged and (made.needed_index or not made.tallies):
            inner = self._within(run, loop)
            is_sweep = made.needed_index or loop.passes[1:2] not in ([], loop.passes[:1])
            if inner and (is_sweep or any(_is_sure(it.activity) for it in inner)):
                return inner
        if made is not None and made not in self._trials:
            self._trials[made] = self._trial(run, loop, made)
        found = made and self._trials[made]
        return [found] if isinstance(found, Found) else [it for it in self._within(run, loop) if _is_sure(it.activity)]

    def _pass(self, run: Run, loop: Activity) -> Pass | TrueOddsError | None:
        """None if the game can end the loop."""
        is_drawn = type(loop.items) is Unknown and facts(loop.items).cause.what == DRAW
        if is_drawn or not syntax.as_loop(loop.node) or loop.site in self._passes:
            return None
        if (key := (loop.site, repr(loop.view))) not in self._passes:
            try:
                made = self._passes[key] = naming.pass_of(self.script, run, loop)
                if made.returns or not (made.reading.is_counted or (loop.uses.averaged and made.quota)):
                    self._passes[key] = self._passes[loop.site] = None
            except TrueOddsError as error:
                self._passes[key] = error
        return self._passes[key]

    def _trial(self, run: Run, loop: Activity, made: Pass | TrueOddsError) -> Found | None:
        is_averaged = bool(loop.uses.averaged)
        if not isinstance(made, Pass):
            return Found(loop, made) if is_averaged else None
        if not is_averaged and (made.needed_index or not (_is_sure(loop) or _keeps_statistics(made))):
            return None
        found = attempt(loop, lambda: naming.trial_of(self.script, run, made, is_picked=True))
        if made.carries:
            # Exploring could take long to come to the same refusal.
            return found if self.script.calls else Found(loop, made.carries) if is_averaged else None
        if not is_averaged and isinstance(found.trial, Trial) and _is_one_roll(made, found.trial):
            return None
        if not made.state and (call := made.only_call(made.body.lines)) and _only_collects(made, call):
            child = next(iter(loop.children))
            simpler = attempt(loop, lambda: naming.call_at(self.script, run, child.node, [child], is_picked=True))
            if isinstance(simpler.trial, Trial) and _stands_alone(simpler.trial, made):
                return simpler
        sums = [name for name, it in made.tallies.items() if it.kind == "sum" and not _is_sure(loop)]
        if isinstance(found.trial, Trial) and sums and (count := loop.uses.count):
            found.trial.notes.append(f"For the total of all {count:,} passes, add --of {sums[0]} --repeat {count}.")
        return found if isinstance(found.trial, Trial) or made.tallies or is_averaged else None

    def games(self, run: Run, activity: Activity) -> list[Found]:
        """Where nothing is repeated: the game that the script plays, or each of several."""
        if activity.node and naming.gives_outcome(activity.node):
            return naming.calls_of(self.script, activity.node, is_picked=True)
        calls = [call for child in activity.children for call in self._calls(run, child)]
        if activity.draws_itself or any(call.is_loop for call in calls) or not _are_apart(run, activity, calls):
            return [naming.played_once(self.script, run, activity)]
        helpers = {inner.node for call in calls for inner in call.within() if inner.node is not call.node}
        own = {
            call.node if naming.gives_outcome(call.node) else call: call for call in calls if call.node not in helpers
        }
        return [found for call in own.values() for found in self.games(run, call)]

    def _calls(self, run: Run, activity: Activity) -> Iterator[Activity]:
        """A loop that only plays a game again, or under another setting, stands for its calls."""
        made = self._pass(run, activity) if activity.is_loop and not activity.draws_itself else None
        is_table = isinstance(made, Pass) and made.needed_index and not activity.uses.is_summed
        if (
            isinstance(made, Pass)
            and not made.state
            and (made.tallies or not (activity.uses.is_summed or activity.uses.is_tested))
            and all(is_table and it.kind == "entries" for it in made.tallies.values())
        ):
            yield from (call for child in activity.children for call in self._calls(run, child))
        else:
            yield activity

    def of_unused(self, survey: Run, unused: dict[str, ast.FunctionDef]) -> list[Found]:
        """For a file that runs none of its own functions."""
        script, namespace = self.script, survey.scene.namespace
        for cause in survey.values.wanted.values() if not unused else ():
            raise Skip(Facts(cause)).error
        found = unused or {name: node for name, node in targets(namespace).items() if node in script.tree.body}
        if not found:
            raise InputError(f"{script.spec.path} has no function, and draws nothing.", fix=_WRITE_ONE)
        name, node = next(iter(found.items()))
        # A method is called on the script's own object, if it has made one.
        objects = [f"{key}.{node.name}" for key, it in namespace.items() if name == f"{type(it).__name__}.{node.name}"]
        if len(names := objects if objects and len(found) == 1 else list(found)) > 1:
            others = dict.fromkeys(names, "") | ({WHOLE: "one run of the script"} if survey.root.drew else {})
            raise OtherTargetsError(f"It is not clear what one trial is in {script.spec.path}.", others, "")
        has_outcome = naming.gives_outcome(node)
        if unused and (not has_outcome or naming.averages(script.tree)):
            surveys = script.surveys(entry=names[0])
            if repeated := [it for it in self.repeated(surveys) if it.activity.uses.averaged or not has_outcome]:
                return repeated
            if not has_outcome and surveys[0].root.children:
                return self.games(surveys[0], list(surveys[0].root.children)[-1])
        return naming.calls_of(script, node, is_picked=True, name=names[0])


def _keeps_statistics(made: Pass) -> bool:
    """Whether a loop that is not averaged counts how often things happen. A sum of single draws is one game's total."""
    loop, kinds = made.activity, [it.kind for it in made.tallies.values()]
    if _has_running_average(made):
        return True
    has_games, holder = any(it.is_loop for it in loop.within()), loop.around[-1]
    if holder.node and not holder.is_loop and naming.gives_outcome(holder.node):
        # A function that returns one total is a game in itself.
        is_told = holder.caller is not None and (holder.caller.node.args or holder.caller.node.keywords)
        if not (is_told and (kinds[1:] or "keys" in kinds or (has_games and "entries" in kinds))):
            return False
    is_counting = any(it.is_count or has_games for it in made.tallies.values())
    is_added_up = loop.uses.is_summed and not (has_games and loop.uses.is_divided)
    return not loop.uses.is_read or (is_counting and not is_added_up and (not loop.uses.is_tested or "keys" in kinds))


def _has_running_average(made: Pass) -> bool:
    divisions = [it for it in ast.walk(made.loop) if isinstance(it, ast.BinOp) and isinstance(it.op, ast.Div)]
    return bool(made.reading.running()) and any(syntax.read_names(it.right) & made.pass_counts for it in divisions)


def _is_one_roll(made: Pass, trial: Trial) -> bool:
    """Whether single draws are only added up, or the best is taken, as with several dice. A sum of tests is a count."""
    uses, tallies = made.activity.uses, made.tallies.values()
    if any(it.is_loop for it in made.activity.within()) or _has_running_average(made):
        return False
    if not tallies and uses.is_tested:
        return True
    is_added_up = (
        uses.is_read and all(it.kind == "sum" and not it.is_count for it in tallies) if tallies else uses.is_summed
    )
    played = rehearse(trial.brief) if is_added_up else None
    added = [it for game in played for it in game.values()] if isinstance(played, list) else []
    return any(isinstance(it, Real) and it not in (0, 1) for it in added)


def _only_collects(made: Pass, call: ast.Call) -> bool:
    """Whether the pass adds up, lists or counts what the call returns, and makes nothing more of it."""
    names: set[str] = set()
    for parent in syntax.walk(made.body.lines):
        parts = ast.iter_child_nodes(parent)
        if not any(
            it is call or (getattr(it, "id", "") in names and isinstance(vars(it)["ctx"], ast.Load)) for it in parts
        ):
            continue
        match parent:
            case ast.Assign([ast.Name() | ast.Tuple() as target]):
                names.update(syntax.bound_names([target]))
            case ast.Assign() | ast.AugAssign(op=ast.Add()) | ast.Expr() | ast.If():
                pass
            case ast.Compare(_, [ast.Eq()], [ast.Constant(str() | True)]):
                pass
            case ast.Call(ast.Attribute(tally)) | ast.Subscript(tally) | ast.Compare(comparators=[tally]):
                if syntax.last_name(tally) not in made.tallies:
                    return False
            case _:
                return False
    return not made.quota and not made.shares and all(it.is_count or it.runs == (1, 1) for it in made.tallies.values())


def _stands_alone(trial: Trial, made: Pass) -> bool:
    """Whether the function means without the loop what it means within it."""
    own = inspect.signature(trial.model.function).parameters
    is_plain = all(own[name].default is own[name].empty or name in trial.takes for name in trial.model.params)
    has_more = any(it.kind is it.VAR_POSITIONAL for it in own.values())
    if trial.footprint.sets or trial.footprint.changes or has_more or not is_plain:
        return False
    if trial.model.calls == "fresh" and not trial.is_played_through:
        return False
    is_counted = any(it.kind == "sum" and it.is_count for it in made.tallies.values())
    played = rehearse(trial.model) if is_counted else None
    return not isinstance(played, list) or all(it in (0, 1) or isinstance(it, str) for it in played)


def _are_apart(run: Run, holder: Activity, calls: list[Activity]) -> bool:
    """Whether each call is only shown, and leaves nothing for the others."""
    made = {call.caller.node for call in calls if call.caller}
    code = list(syntax.walk((holder.node or run.project.main.tree).body))
    later = [it for it in code if isinstance(it, syntax.Loop) and any(it.lineno > call.lineno for call in made)]
    if any(isinstance(it, ast.AugAssign) for it in syntax.walk(later)):
        # The call only deals, and the game is what the script then does with the cards.
        return False
    lines = [it for it in code if isinstance(it, ast.Expr)]
    shown = {it for line in lines for it in (line.value, *ast.iter_child_nodes(line.value))}
    shown |= {it.value for line in lines for it in ast.walk(line) if isinstance(it, ast.FormattedValue)}
    found = [footprint(it.node.body, run.scene.namespace, dict.fromkeys(syntax.local_names(it.node))) for it in calls]
    lasts = any(it.changes or any(slot.home is not None for slot in it.sets) for it in found)
    return len(calls) == 1 or ((len(made) == 1 or made <= shown) and not lasts)


def _drawing_functions(run: Run) -> dict[str, ast.FunctionDef]:
    """The script's own that could be a trial, less those that others among them call."""
    namespace, tree = run.scene.namespace, run.project.main.tree
    own = {name: it for name, it in targets(namespace).items() if name.endswith(it.name) and it in ast.walk(tree)}
    found = {name: footprint(ast.parse(f"{name.replace('.', '().')}()").body, namespace) for name in own}
    names = [name for name in own if found[name].draws]
    names = [
        it for it in names if naming.gives_outcome(own[it]) or any(map(syntax.as_loop, ast.walk(own[it])))
    ] or names
    return {name: own[name] for name in names if not any(own[name] in found[it].called for it in names if it != name)}
