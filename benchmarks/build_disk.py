"""The most disk that builds take, against the estimates that they print beforehand."""

import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self

from benchmarks.harness import Context, Row, Target, at_most
from ukplink.api.assembly import assemble
from ukplink.build.budget import Resources
from ukplink.build.disk import space_for
from ukplink.build.plan import Inputs, make_plan

SLOW = True
EARLIER_MB = 262.4  # what the first release took for the sample dump and pages-1


class FolderWatcher(threading.Thread):
    """Samples the size of a folder during a `with` block."""

    def __init__(self, folder: Path, seconds: float = 0.1) -> None:
        super().__init__(daemon=True)
        self.folder, self.seconds, self.finished, self.peak = folder, seconds, threading.Event(), 0

    def run(self) -> None:
        while not self.finished.wait(self.seconds):
            self._sample()

    def _sample(self) -> None:
        size = 0
        for folder, _, names in os.walk(self.folder):
            for name in names:
                with suppress(FileNotFoundError):
                    size += Path(folder, name).stat().st_size
        self.peak = max(self.peak, size)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.finished.set()
        self.join()
        self._sample()


def peak_bytes(inputs: Inputs, work: Path) -> int:
    with tempfile.TemporaryDirectory(dir=work) as scratch, FolderWatcher(Path(scratch)) as disk:
        assemble(inputs, Path(scratch, "kb"), Resources(1), train=False)
    return disk.peak


def cases(data: Path) -> dict[str, Inputs]:
    wiki = data / "wikipedia"
    dumps = [wiki / "enwiki-sample-multistream.xml.bz2"]
    return {
        "sample dump and pages-1": Inputs(dumps, [wiki / "pages-1.jsonl.xz"]),
        "sample dump": Inputs(dumps),
        "sample dump with red links": Inputs(dumps, keep_red_links=True),
        "pages-3": Inputs(pages=[wiki / "pages-3.jsonl.xz"]),
        "CrossWikis": Inputs(crosswikis=[wiki / "dictionary.bz2"], keep_red_links=True),
        "MEDIC": Inputs(pages=[data / "own" / "ncbi-disease" / "entities.jsonl.xz"]),
    }


def run(context: Context) -> Iterator[Row]:
    for number, (name, inputs) in enumerate(cases(context.data).items()):
        used = peak_bytes(inputs, context.work)
        earlier = () if number else (EARLIER_MB, at_most(EARLIER_MB * 2 / 3))
        yield Row(f"{name}: most disk (MB)", used / 1e6, *earlier)
        ratio = space_for(make_plan(inputs)) / used
        yield Row(f"{name}: estimate / used", ratio, target=Target(1 / 1.5, 1.5))
