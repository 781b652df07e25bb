"""A script that is ready to be run, as often as it takes."""

from __future__ import annotations

import ast
from dataclasses import replace
from typing import Any, Literal

from trueodds.quick_classes import dataclass
from trueodds.scripts.running.instrumenting import Instrumented
from trueodds.scripts.running.plan import Plan, Stop
from trueodds.scripts.running.run import Run
from trueodds.scripts.sources import Project
from trueodds.scripts.spec import Spec

Calls = Literal["fresh", "repeated"] | None
_MOST_WAYS = 8


@dataclass(frozen=True)
class Script:
    spec: Spec
    project: Project
    code: Instrumented
    plan: Plan
    calls: Calls

    @property
    def tree(self) -> ast.Module:
        return self.project.main.tree

    def surveys(self, **changes: Any) -> list[Run]:
        """A run to the end for each way through its menus."""
        runs, waiting = list[Run](), [replace(self.plan, **changes)]
        while waiting and len(runs) < _MOST_WAYS:
            runs.append(run := Run(self.project, self.code, plan := waiting.pop(0)))
            taken = dict(plan.choices)
            for menu in (menu for menu in run.steps.menus if menu not in plan.choices):
                waiting.append(replace(plan, choices=taken | {menu: False}))
                taken[menu] = True
        if not runs[0].root.drew and plan.argv == () and "argv" in self.project.main.text:
            # It may only have printed how to use it.
            others = self.surveys(**changes | {"argv": None})
            return others if others[0].root.drew else runs
        return runs

    def up_to(self, survey: Run, stop: Stop) -> Run:
        return Run(self.project, self.code, replace(survey.plan, stop=stop))
