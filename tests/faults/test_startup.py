"""What happens before a command's work begins."""

import subprocess
import sys

import pytest
from typer.main import get_command

from ukplink.cli.app import app

NUMERIC = {"lightgbm", "numba", "numpy", "pyarrow", "rapidfuzz", "scipy", "sklearn"}
CONTRADICTIONS = [
    "train --kb kb --out model --links links.tab",
    "explain --kb kb",
    "explain --kb kb --text Oslo --span first",
    "analyze gold run --kb kb --out errors --against-trace trace",
    "link a.csv b.csv --column name",
    "link --text Oslo --threshold 2",
]
RUN_ALL = """
import sys
from ukplink.cli.process import run

for line in sys.argv[1:]:
    sys.argv[1:] = line.split()
    try:
        run()
    except SystemExit as stop:
        assert stop.code == (0 if "--help" in line else 2), line
print(*sys.modules)
"""
INTERRUPTED = """
import signal, sys, time
from ukplink.cli.process import run

signal.signal(signal.SIGINT, signal.default_int_handler)

def plainly():
    signal.raise_signal(signal.SIGINT)

def as_another_error():
    try:
        plainly()
    except KeyboardInterrupt as error:
        raise SystemError from error

def in_a_finaliser():
    type("Doomed", (), {"__del__": lambda self: plainly()})()
    for _ in range(3000):
        time.sleep(0.01)
    print("It went on.")

sys.addaudithook(lambda event, what: event == "import" and what[0] == "typer" and %s())
run()
"""


def python(*arguments):
    return subprocess.run([sys.executable, "-c", *arguments], capture_output=True, text=True)


def test_help_and_usage_errors_load_no_numeric_library():
    names = ["", *get_command(app).commands]
    lines = [f"{name} {option}" for name in names for option in ("--help", "--no-such-option")]
    run = python(RUN_ALL, *lines, *CONTRADICTIONS)
    assert run.returncode == 0, run.stderr
    loaded = set(run.stdout.splitlines()[-1].split())
    assert "typer" in loaded and not loaded & NUMERIC


@pytest.mark.parametrize("how", ["plainly", "as_another_error", "in_a_finaliser"])
def test_ctrl_c_during_the_imports_is_quiet(how):
    run = python(INTERRUPTED % how, "--help")
    assert (run.returncode, run.stdout, run.stderr) == (130, "", "")
