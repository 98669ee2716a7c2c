"""Numba decorators that keep a function's type, and the array type that kernels pass.

A new user waits for every kernel that the first run needs, so kernels are written to compile
quickly: plain loops, and no whole-array expression, sort or slice assignment.
"""

import gc
import multiprocessing
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

# A subroutine is compiled again for each width of integer and for each constant that it is given.
int64 = cast(Callable[[Any], int], np.int64)

_UNCHECKED = {"error_model": "numpy", "fastmath": {"reassoc"}}
_CHECKED = {"error_model": "numpy", "boundscheck": True}


class _Compiling(event.Listener):
    """Tells someone at a terminal, once, why nothing seems to happen.

    It also pauses the collector of garbage, which would go through Numba's many objects in vain.
    """

    is_due = True
    paused_for: object = None

    def on_start(self, started: event.Event) -> None:
        kernel = started.data["dispatcher"]
        if not str(kernel.__module__).startswith("ukplink."):
            return
        if gc.isenabled():
            self.paused_for = kernel
            gc.disable()
        if self.is_due:
            self.is_due = False
            if sys.stderr and sys.stderr.isatty() and multiprocessing.parent_process() is None:
                print("Compiling for this machine; later runs reuse it ...", file=sys.stderr)

    def on_end(self, ended: event.Event) -> None:
        if ended.data["dispatcher"] is self.paused_for:
            self.paused_for = None
            gc.enable()


event.register("numba:compile", _Compiling())


def _compiled(function: Function, options: dict[str, Any]) -> Function:
    options = options | {"nogil": True, "no_cfunc_wrapper": True}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # Numba can write neither beside the source nor in the user's home
        return cast(Function, numba.njit(**options)(function))


def kernel(function: Function) -> Function:
    """Compile with bounds checks: whatever a file holds, it cannot lead out of an array."""
    return _compiled(function, _CHECKED)


def unchecked_kernel(function: Function) -> Function:
    """Compile without bounds checks, for hot loops whose indexes do not come from a file."""
    return _compiled(function, _UNCHECKED)


def subroutine(function: Function) -> Function:
    """For a function that only kernels call. It compiles in half the time, with bounds checks."""
    return register_jitable(no_cfunc_wrapper=True, **_CHECKED)(function)


def unchecked_subroutine(function: Function) -> Function:
    return register_jitable(no_cfunc_wrapper=True, **_UNCHECKED)(function)


def floats(values: Array) -> Array:
    """A kernel is compiled again for each type of array, so its callers agree on this one."""
    return np.ascontiguousarray(values, np.float64)
