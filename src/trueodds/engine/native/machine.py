"""Turns assembly into functions that can be called. Nothing is cached on disk, so nothing can be stale."""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
import numpy as np
from numpy.typing import NDArray

from trueodds.engine.native.assembly import Module
from trueodds.engine.unsupported import UnsupportedError

Words = NDArray[np.int64]
Callback = ctypes.CFUNCTYPE(None)

#: Levels of optimising.
HASTY, LIGHT, THOROUGH = range(3)

_compiling = threading.Lock()


def address_of(array: NDArray[Any]) -> int:
    return int(array.__array_interface__["data"][0])


def address_of_callback(callback: Any) -> int:
    return ctypes.cast(callback, ctypes.c_void_p).value or 0


def _target(level: int) -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu=llvm.get_host_cpu_name(), features=llvm.get_host_cpu_features().flatten(), opt=level, jit=True
    )


class Machine:
    """The code lives as long as this object."""

    def __init__(self, module: Module, level: int, *, vectorising: bool = False) -> None:
        """Each level of optimising takes about twice as long as the one before, and pays only for longer work."""
        with _compiling:
            parsed = llvm.parse_assembly(str(module))
            parsed.verify()
            try:
                target = _target(level)
                llvm.check_jit_execution()
            except (OSError, RuntimeError) as error:
                raise UnsupportedError(f"this system does not let it make machine code: {error}") from None
            parsed.triple, parsed.data_layout = target.triple, str(target.target_data)
            tuning = llvm.create_pipeline_tuning_options(speed_level=2)
            tuning.loop_unrolling = tuning.loop_interleaving = tuning.slp_vectorization = False
            tuning.loop_vectorization = vectorising
            passes = llvm.create_pass_builder(target, tuning)
            if level == THOROUGH:
                manager = passes.getModulePassManager()
            else:
                manager = llvm.create_new_module_pass_manager()
                manager.add_sroa_pass()
                manager.add_simplify_cfg_pass()
            manager.run(parsed, passes)
            self._engine = llvm.create_mcjit_compiler(parsed, target)
            self._engine.finalize_object()

    def address(self, name: str) -> int:
        return int(self._engine.get_function_address(name))

    def function(self, name: str) -> Callable[[int], int]:
        """A function of one address. It runs without the GIL."""
        return ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)(self.address(name))
