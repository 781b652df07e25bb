"""Each job parses, builds and solves, at the quickest setting that was found to give a right answer."""

from fractions import Fraction
from pathlib import Path

import stormpy
from stormpy.environments import EquationSolverType

_MODELS = Path(__file__).parents[1] / "prism"


def _checked(file, constants, formula, *, solver=None, sound=False, exact=False):
    program = stormpy.parse_prism_program(_MODELS / file)
    if constants:
        program, _ = stormpy.instantiate_constants(program, constants)
    (asked,) = stormpy.parse_properties(formula, program)
    model = stormpy.build_model[stormpy.Rational if exact else float](program, asked)
    environment = stormpy.environments.exact() if exact else stormpy.Environment()
    environment.solver().force_soundness = sound
    if solver is not None:
        environment.solver().set_linear_equation_solver_type(solver)
    result = stormpy.model_checking(model, asked, only_initial_states=True, environment=environment)
    # A value prints with its bounds after it.
    return [Fraction(str(result[model.initial_states[0]]).split()[0])]


def race(threshold, goal):
    return _checked("race.pm", {"TH": threshold, "GOAL": goal}, 'P=? [F "win"]', solver=EquationSolverType.ACYCLIC)


def collector(items):
    return _checked(f"collector{items}.pm", {}, 'R=? [F "done"]', solver=EquationSolverType.TOPOLOGICAL)


def ruin(bankroll):
    return _checked("ruin.pm", {"B": bankroll}, 'P=? [F "win"]', solver=EquationSolverType.EIGEN, sound=True)


def pig(goal):
    return _checked("pig.nm", {"GOAL": goal}, 'Rmin=? [F "done"]', exact=True)


def exact_race(threshold, goal):
    constants = {"TH": threshold, "GOAL": goal}
    return _checked("race.pm", constants, 'P=? [F "win"]', solver=EquationSolverType.ACYCLIC, exact=True)


def streak_race(goal):
    return _checked("streak_race.pm", {"GOAL": goal}, 'P=? [F "win"]', solver=EquationSolverType.ACYCLIC)


def brp(chunks, retries):
    constants = {"CHUNKS": chunks, "RETRIES": retries}
    return _checked("brp.pm", constants, 'P=? [F "win"]', solver=EquationSolverType.ACYCLIC)


def crowds(messages, members):
    file, solver = f"crowds{members}.pm", EquationSolverType.TOPOLOGICAL
    return _checked(file, {"MESSAGES": messages}, 'P=? [F "win"]', solver=solver)


def nand(wires, restorations):
    return _checked("nand.pm", {"N": wires, "K": restorations}, 'P=? [F "win"]', solver=EquationSolverType.ACYCLIC)
