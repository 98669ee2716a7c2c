"""Installs the working tree as users do, borrowing this environment's dependencies."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[1]
SOURCES = ("ukplink", "features", "models", "training")
OFFLINE = ("--quiet", "--no-deps", "--no-index", "--no-build-isolation")
IMPORTS = """
import ukplink, models
print(ukplink.__file__, models.MINE, sep="\\n")
from ukplink.features.registry import group_classes
from ukplink.models.configuration import read_configuration
from ukplink.text.language import load_language
from ukplink.training import trainer
assert group_classes() and read_configuration("vinculum") and load_language("en").articles
"""


def run(*arguments, env=os.environ, **options):
    env = {name: value for name, value in env.items() if name != "PYTHONPATH"}
    done = subprocess.run(arguments, capture_output=True, text=True, env=env, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    for name in SOURCES:
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / name, folder / name, symlinks=True, ignore=ignore)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(checkout, tmp_path_factory):
    """By way of the source distribution, which so is tested too."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, checkout)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def git_url(checkout):
    if not shutil.which("git"):
        pytest.skip("needs git")
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for action in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Snapshot"]):
        run(*git, *action, cwd=checkout)
    return f"git+{checkout.as_uri()}"


def test_the_wheel_holds_every_module_and_data_file_under_one_name(checkout, wheel):
    expected = {
        Path(folder, name).relative_to(checkout).as_posix()
        for folder, _, names in os.walk(checkout / "ukplink", followlinks=True)
        for name in names
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected
    assert "ukplink/models/configurations/vinculum.toml" in expected


@pytest.mark.parametrize("source", ["wheel", "git_url"])
def test_it_works_outside_the_checkout_beside_a_users_own_models(
    request, source, example, example_kb, example_model, tmp_path
):
    environment, project = tmp_path / "venv", tmp_path / "project"
    venv.create(environment, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": environment, "platbase": environment})
    # A plain path brings the libraries, but not the .pth file of an editable ukplink.
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python, program = (Path(paths["scripts"], name) for name in ("python", "ukplink"))
    run(
        python,
        "-m",
        "pip",
        "install",
        *OFFLINE,
        "--no-compile",
        "-I",
        request.getfixturevalue(source),
    )
    for name in SOURCES[1:]:
        (project / name).mkdir(parents=True)
        (project / name / "__init__.py").write_text("MINE = 'mine'")

    location, own = run(python, "-c", IMPORTS, cwd=project).splitlines()
    assert Path(location).is_relative_to(environment) and own == "mine"
    assert "entities: 48" in run(program, "info", example_kb, cwd=project)
    if source != "wheel":  # compiling the kernels once more would show nothing new
        return
    arguments = ("predict", example / "test", "--kb", example_kb, "--model", example_model)
    rows = run(program, *arguments, cwd=project)
    assert len(rows.splitlines()) == 24


def test_the_constraints_pin_every_requirement():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = list(map(Requirement, (ROOT / "constraints.txt").read_text().splitlines()))
    assert not any(pin.url for pin in pins)
    for needed in map(
        Requirement, project["dependencies"] + project["optional-dependencies"]["dev"]
    ):
        versions = [
            str(pin.specifier).removeprefix("==")
            for pin in pins
            if canonicalize_name(pin.name) == canonicalize_name(needed.name)
        ]
        is_pinned = versions and all(map(needed.specifier.contains, versions))
        assert is_pinned or needed.name == "ukplink", f"{needed}: run `python3 run.py pin`"
