"""Compiles the kernels of linking in a second process, while the first indexes the starter.

`kernels.json` lists them with their arguments' types; `python -m scripts.list_kernels` writes it.
Numba's cache hands them over. Any that the list lacks are compiled when they are first called.
"""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, cast

from numba import types

from ukplink.util.progress import Report

KERNELS = Path(__file__).with_name("kernels.json")
# In a frozen program, `sys.executable` would start that program again.
HAS_PYTHON = bool(sys.executable) and not getattr(sys, "frozen", False)
_STEP = "Compiling"


def _type(described: str | list[Any]) -> Any:
    """From "int64", from "int64 2 C" for an array, or from a named tuple and its fields' types."""
    if isinstance(described, list):
        name, *fields = described
        return types.BaseTuple.from_types(list(map(_type, fields)), resolve_name(name))
    element, *shape = described.split()
    kind = getattr(types, "boolean" if element == "bool" else element)
    if not shape:
        return kind
    return types.Array(kind, int(shape[0]), cast(Any, shape[1]), "read-only" in shape)


@contextmanager
def compiling_meanwhile(report: Report) -> Iterator[None]:
    """Leaving the block waits for the compiler, unless an error is raised."""
    total = len(json.loads(KERNELS.read_bytes()))
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # a fault shows when this process compiles the same kernel
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    ) as compiler:

        def follow() -> None:
            for done, _ in enumerate(compiler.stdout or (), 1):
                report(_STEP, done, total)

        report(_STEP, 0, total)
        follower = threading.Thread(target=follow)
        follower.start()
        try:
            yield
            compiler.wait()
        finally:
            compiler.kill()
            follower.join()


if __name__ == "__main__":
    for kernel, *arguments in json.loads(KERNELS.read_bytes()):
        resolve_name(kernel).compile(tuple(map(_type, arguments)))
        print(kernel, flush=True)
