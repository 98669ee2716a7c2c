"""The folder beside a KB in which it is built, and from which a stopped build goes on."""

import errno
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from ukplink.errors import Interrupted, UkplinkError

_LOCK, _BIN = "lock", "bin"
# NumPy reports a full disk without an error number.
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, None)


def _holds_work(folder: Path) -> bool:
    return any(path.is_file() and path.name != _LOCK for path in folder.rglob("*"))


@contextmanager
def claim_work_folder(out: Path) -> Iterator[Path]:
    """Keeps a second build of `out` away. The folder outlives only a build that can go on."""
    out = out.resolve()
    folder = out.with_name(f".{out.name}.ukplink-work")
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / _LOCK, timeout=0)
    try:
        lock.acquire()
    except Timeout as error:
        raise UkplinkError(f"another process is building {out}") from error
    try:
        yield folder
        discard(folder, "*")
    except OSError as error:
        if error.errno in _NO_ROOM:
            reason = error.strerror or (error.args and error.args[0]) or "the disk is full"
            raise Interrupted(
                f"cannot write to {folder}: {reason}; once there is room, the same command resumes"
            ) from error
        raise
    finally:
        _leave(folder, lock)


def _leave(folder: Path, lock: BaseFileLock) -> None:
    """Windows cannot delete a held lock. Elsewhere, deleting a free one could admit two builds."""
    with suppress(OSError):
        if not _holds_work(folder):
            discard(folder, "*")
            if sys.platform != "win32":
                (folder / _LOCK).unlink()
    lock.release()
    with suppress(OSError):  # work is left, or the next build has come
        if sys.platform == "win32":
            (folder / _LOCK).unlink(missing_ok=True)
        folder.rmdir()


def discard(folder: Path, pattern: str) -> None:
    """A folder is renamed before it is deleted, so that no later run resumes from half of it."""
    shutil.rmtree(folder / _BIN, ignore_errors=True)
    for path in list(folder.glob(pattern)):
        if path.name == _LOCK:
            continue
        if path.is_dir():
            shutil.rmtree(path.rename(folder / _BIN))
        else:
            path.unlink()
