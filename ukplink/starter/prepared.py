"""The starter is a pack without a model, and beside it a model with each file compressed.

They are apart so that the model can be trained again without a new version of the pack.
"""

import json
import lzma
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from ukplink.errors import InputError
from ukplink.kb.storage import OWN_MODEL
from ukplink.models.detector import Detector, load_detector
from ukplink.packs.cache import indexed_pack
from ukplink.starter.compiling import HAS_PYTHON, compiling_meanwhile
from ukplink.util.files import atomic_directory
from ukplink.util.progress import Report

PACKAGE = Path(__file__).parent
PACK, MODEL = "en.pack", "model"  # within it
_SUFFIX = ".xz"


def compress_model(model: Path, compressed: Path) -> None:
    with atomic_directory(compressed) as draft:
        for path in model.iterdir():
            (draft / (path.name + _SUFFIX)).write_bytes(lzma.compress(path.read_bytes()))


def decompress_model(compressed: Path, model: Path) -> None:
    model.mkdir()
    for path in compressed.glob(f"*{_SUFFIX}"):
        try:
            (model / path.stem).write_bytes(lzma.decompress(path.read_bytes()))
        except lzma.LZMAError as error:
            raise InputError(path, "this file is damaged; install ukplink again") from error


def starter_detector() -> Detector:
    """It needs no KB, so it is read without preparing the starter's."""
    parts = json.loads(lzma.decompress((PACKAGE / MODEL / f"parts.json{_SUFFIX}").read_bytes()))
    return load_detector(parts["detector"])


def starter_kb(source: Path = PACKAGE) -> Path:
    """The folder of an ordinary KB, which holds its own model."""
    files = [source / PACK, source / MODEL / f"manifest.json{_SUFFIX}"]
    for path in files:
        if not path.is_file():
            raise InputError(path, "the starter KB lacks this file; install ukplink again")

    @contextmanager
    def with_model(kb: Path, report: Report) -> Iterator[None]:
        with compiling_meanwhile(report) if source == PACKAGE and HAS_PYTHON else nullcontext():
            yield
            decompress_model(source / MODEL, kb / OWN_MODEL)

    return indexed_pack(files, "the starter KB", "starter", with_model)
