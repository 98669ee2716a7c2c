"""Gives freed memory back to the system, so that the next step can have it."""

import ctypes
import sys

import pyarrow as pa


def release_memory() -> None:
    pa.default_memory_pool().release_unused()
    # glibc keeps what each thread has freed. Other C libraries have no such function.
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
