"""Turns LLVM's assembly into machine code. Nothing is cached on disk, so nothing can be stale."""

from __future__ import annotations

from typing import Any

import llvmlite.binding as llvm

#: Levels of optimising. At each, operations on floats are rounded one by one and in order, so results are the same.
HASTY, LIGHT, THOROUGH = range(3)


def require_machine_code() -> None:
    """Raises OSError where the system lets none be made."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    llvm.check_jit_execution()


def machine_code(assembly: str, level: int, *, for_this_processor: bool, vectorising: bool = False) -> Any:
    """The code lives as long as the engine that this gives. Raises OSError where the system lets none be made.

    Each level takes about twice as long as the one before, and pays only for longer work.
    """
    require_machine_code()
    own = {"cpu": llvm.get_host_cpu_name(), "features": _features()} if for_this_processor else {}
    target = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(opt=level, jit=True, **own)
    # A context of its own could be collected before the engine that needs it.
    module = llvm.parse_assembly(assembly)
    module.triple, module.data_layout = target.triple, str(target.target_data)
    module.verify()
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_unrolling = tuning.loop_interleaving = tuning.slp_vectorization = False
    tuning.loop_vectorization = vectorising
    builder = llvm.create_pass_builder(target, tuning)
    if level == THOROUGH:
        passes = builder.getModulePassManager()
    else:
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
    passes.run(module, builder)
    engine = llvm.create_mcjit_compiler(module, target)
    engine.finalize_object()
    return engine


def _features() -> str:
    try:
        return str(llvm.get_host_cpu_features().flatten())
    except RuntimeError as error:
        raise OSError(error) from None
