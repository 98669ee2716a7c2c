"""Release 0.1.0, taken from the repository's history, to time the present code against."""

import subprocess
import sys
import tarfile
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from benchmarks.harness import ROOT, Argument, BenchmarkError, Context, measure_command

COMMIT = "9a9fb28"


@dataclass(frozen=True)
class Version:
    """A tree of ukplink's code, and a folder for what it makes."""

    code: Path
    work: Path

    @property
    def environment(self) -> dict[str, str]:
        return {"PYTHONPATH": str(self.code)}

    def command(self, *arguments: Argument) -> list[Argument]:
        return [sys.executable, "-P", "-m", "ukplink", *arguments]

    def output_of(self, name: str, *arguments: Argument) -> Path:
        """A release never changes, so what it has made is kept."""
        if not (out := self.work / name).exists():
            print(f"Making {name} with {COMMIT} ...", file=sys.stderr)
            measure_command(self.command(*arguments, "--out", out), env=self.environment)
        return out


def last_release(context: Context) -> Version:
    work = context.work / COMMIT
    if not (work / "code").exists():
        archive = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, capture_output=True)
        if archive.returncode:
            raise BenchmarkError(f"this clone lacks the commit {COMMIT}")
        with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
            files.extractall(work / "code", filter="data")
    return Version(work / "code", work)
