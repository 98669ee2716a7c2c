"""Prints ukplink/starter/kernels.json: the kernels that linking calls, with their types."""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from numba import types
from numba.extending import is_jitted

import ukplink
from ukplink.packs.reading import index_pack
from ukplink.starter.prepared import PACK, PACKAGE

# Known, unknown and misspelt names, so that every step has work.
TEXT = "Angela Merkel met Mr Velmarr of NATO in Los Angelas. Merkel shops at Macy's."


def _described(kind: Any) -> str | list[Any]:
    if isinstance(kind, types.BaseNamedTuple):
        name = f"{kind.instance_class.__module__}:{kind.instance_class.__name__}"
        return [name, *map(_described, kind.types)]
    if isinstance(kind, types.Array):
        return f"{kind.dtype} {kind.ndim} {kind.layout}" + " read-only" * (not kind.mutable)
    return str(kind)


def called_kernels() -> Iterator[list[Any]]:
    for name, module in sorted(sys.modules.items()):
        if name.startswith("ukplink."):
            for kernel in filter(is_jitted, vars(module).values()):
                for arguments in kernel.signatures if kernel.__module__ == name else ():
                    yield [f"{name}:{kernel.__name__}", *map(_described, arguments)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        index_pack(PACKAGE / PACK, Path(folder))
    # These stay out. Two processes that store one kernel at once could mix up Numba's cache.
    indexing = {kernel for kernel, *_ in called_kernels()}
    ukplink.Linker.load().link(TEXT)
    lines = [json.dumps(each) for each in called_kernels() if each[0] not in indexing]
    print("[", ",\n".join(sorted(lines)), "]", sep="\n")
