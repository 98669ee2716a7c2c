"""Finds a pack's KB in the user's cache, and indexes it there the first time."""

import atexit
import hashlib
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from importlib.metadata import entry_points
from pathlib import Path

from ukplink.errors import InputError, UkplinkError
from ukplink.kb.schema import TABLE_PLUGINS
from ukplink.kb.storage import OWN_MODEL, read_manifest
from ukplink.util.cache import cache_directory, code_digest
from ukplink.util.files import atomic_directory
from ukplink.util.progress import Report

# How many KBs each folder of the cache keeps. Each version of ukplink indexes its own.
KEPT = {"starter": 3, "packs": 8}
_THREADS = threading.Lock()
# For a place in the cache that could not be written, the temporary one.
_STAND_INS: dict[Path, Path] = {}


def _say(message: str) -> None:
    if sys.stderr:  # a program without a console has none
        print(message, file=sys.stderr, flush=True)


def _key(files: Sequence[Path]) -> str:
    """Changes with the files, and with the code and the plug-ins that index them."""
    plugins = [(e.value, e.dist and e.dist.version) for e in entry_points(group=TABLE_PLUGINS)]
    digest = hashlib.sha256(f"{code_digest('packs', 'starter')} {sorted(plugins)}".encode())
    for path in files:
        with path.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:24]


def _is_whole(kb: Path) -> bool:
    try:
        read_manifest(kb, "KB")
        if (kb / OWN_MODEL).exists():
            read_manifest(kb / OWN_MODEL, "model")
    except (InputError, OSError):
        return False
    return True


def _clear_out(home: Path) -> None:
    """Removes what a killed run left, and the KBs that have lain unused the longest."""
    kbs = sorted(home.glob("kb-*"), key=lambda path: path.stat().st_mtime, reverse=True)
    for path in [*home.glob(".kb-*"), *kbs[KEPT[home.name] :]]:
        shutil.rmtree(path, ignore_errors=True)


def _index_once(index: Callable[[Path], None], name: str, kb: Path) -> None:
    from filelock import FileLock, Timeout

    kb.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(kb.parent / "lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        _say(f"Waiting for another process before preparing {name} ...")
        lock.acquire()
    try:
        if not _is_whole(kb):
            _say(f"Preparing {name} in {kb.parent}; only the first run does this ...")
            index(kb)
            _clear_out(kb.parent)
    finally:
        lock.release()


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # a forked child inherits the exit handler
        shutil.rmtree(folder, ignore_errors=True)


def _index_for_this_run(index: Callable[[Path], None], name: str) -> Path:
    try:
        folder = Path(tempfile.mkdtemp(prefix="ukplink-pack-"))
        atexit.register(_remove, folder, os.getpid())
        index(folder / "kb")
    except OSError as error:
        raise UkplinkError(
            f"there is no place for {name}: {error.strerror or error}; "
            "set UKPLINK_CACHE to a writable folder"
        ) from error
    return folder / "kb"


def indexed_pack(
    files: Sequence[Path],
    name: str,
    home: str = "packs",
    around: Callable[[Path, Report], AbstractContextManager[None]] = lambda *_: nullcontext(),
) -> Path:
    """The folder of the KB that the pack `files[0]` holds. Messages call it `name`.

    A new folder is indexed within `around`, which may add to it from the other `files`.
    """

    def index(kb: Path) -> None:
        from ukplink.util.console import bars_on_a_terminal  # only the first run needs these

        with bars_on_a_terminal() as report, atomic_directory(kb) as draft, around(draft, report):
            from ukplink.packs.reading import index_pack

            index_pack(files[0], draft, report)

    kb = cache_directory().absolute() / home / f"kb-{_key(files)}"
    with _THREADS:
        place = _STAND_INS.get(kb, kb)
        if _is_whole(place):
            with suppress(OSError):
                os.utime(place)
            return place
        try:
            _index_once(index, name, kb)
        except OSError as error:
            _say(
                f"Cannot write to {kb.parent}: {error.strerror or error}. Preparing {name} for "
                "this run only; set UKPLINK_CACHE to a writable folder to keep it ..."
            )
            _STAND_INS[kb] = _index_for_this_run(index, name)
            return _STAND_INS[kb]
        return kb
