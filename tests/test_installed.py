"""The package as users get it: in a new environment, outside the checkout, without extras."""

import json
import os
import re
import subprocess
import sys
import sysconfig
import tomllib
import urllib.request
import venv
import zipfile
from functools import partial
from importlib.metadata import distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.news.scorer.support import build_model

CHECKOUT = Path(__file__).parents[1]
PINS = ("--constraint", CHECKOUT / "constraints.txt")


def pip(*arguments, python=sys.executable):
    subprocess.run([sys.executable, "-m", "pip", "--python", python, *arguments, "--quiet"], check=True)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=CHECKOUT, check=True
    )
    return next(folder.glob("*.whl"))


@pytest.fixture
def environment(tmp_path, monkeypatch):
    venv.create(tmp_path / "environment", symlinks=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    return tmp_path / "environment"


def link_dependencies(name, site, extras=("",), seen=None):
    """Those that it declares, and no others, from this environment: installing torch again takes minutes."""
    seen = set() if seen is None else seen
    for needed in map(Requirement, distribution(name).requires or ()):
        is_needed = not needed.marker or any(needed.marker.evaluate({"extra": extra}) for extra in extras)
        if is_needed and (key := (needed.name, *needed.extras)) not in seen:
            seen.add(key)
            found = distribution(needed.name)
            for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
                if not (site / top).is_symlink():
                    (site / top).symlink_to(found.locate_file(top))
            link_dependencies(needed.name, site, ("", *needed.extras), seen)


def run_in(environment, *arguments):
    program = environment / "bin" / "unslant"
    return subprocess.run([program, *arguments], capture_output=True, text=True, check=False)


def check_commands(environment, model, scorer, *, has_extras=False):
    program, run = environment / "bin" / "unslant", partial(run_in, environment)
    debiased = run("debias", model, "--method", "mean", "--out", "fair")
    assert debiased.returncode == 0 and Path("fair/report.html").is_file(), debiased.stderr
    graph = run("debias", model, "--method", "mean", "--no-audit", "--onnx", "--out", "other")
    assert graph.returncode == 0 if has_extras else "pip install '.[onnx]'" in graph.stderr, graph.stderr

    Path("article.txt").write_text("Anna è stata uccisa in cucina.", encoding="utf-8")
    Path("case.json").write_text('{"victim": "Anna", "relationship": "marito", "status": "convicted"}')
    reviewed = run("review", "article.txt", "--case", "case.json", "--json", "--report", "a.html", *scorer)
    assert reviewed.returncode == 0 and json.loads(reviewed.stdout)["flags"], reviewed.stderr

    with subprocess.Popen(
        [program, "serve", "--port", "0", *scorer], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url = re.search(r"http\S+", server.stdout.readline())[0]
            fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
            assert b"main.js" in fetch(url).read()
            body = json.dumps({"text": "Anna è stata uccisa in cucina."}).encode()
            request = urllib.request.Request(f"{url}api/review", body, {"Content-Type": "application/json"})
            assert json.load(fetch(request))["sentences"][0]["flags"]
        finally:
            server.terminate()


def test_the_wheel_holds_every_file_of_the_package(wheel):
    files = (file for file in (CHECKOUT / "src" / "unslant").rglob("*") if file.is_file())
    expected = {
        file.relative_to(CHECKOUT / "src").as_posix() for file in files if "__pycache__" not in file.parts
    }
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name} == expected


def test_the_wheel_runs_on_the_dependencies_that_it_declares(wheel, environment, tiny_model, tmp_path):
    link_dependencies("unslant", Path(sysconfig.get_path("purelib", vars={"base": os.fspath(environment)})))
    pip("install", "--no-index", "--no-deps", "--no-compile", wheel, python=environment / "bin" / "python")
    check_commands(
        environment, tiny_model, ("--scorer", build_model(tmp_path / "scorer", labels=["blame_perpetrator"]))
    )


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_a_whole_installation_runs(origin, wheel, environment, tiny_model):
    """git gives the last commit, not the working tree."""
    package = wheel if origin == "wheel" else f"git+{CHECKOUT.as_uri()}"
    pip("install", "--no-compile", *PINS, package, python=environment / "bin" / "python")
    check_commands(environment, tiny_model, ("--scorer", "small"))


# What leans hardest on each library: torch and transformers, ONNX, simplemma, Arrow, and the extras.
AT_THE_LOWEST = (
    *("tests/debias/test_export.py", "tests/debias/test_tune.py", "tests/encoders/test_onnx.py"),
    *("tests/cli/test_news_commands.py", "tests/files/test_apply.py", "tests/encoders/test_elmo.py"),
    *("tests/encoders/test_word_vectors.py", "tests/encoders/test_endpoint.py"),
)


@pytest.mark.slow
@pytest.mark.lowest
def test_the_lowest_declared_versions_work(wheel, environment, tiny_model):
    """On Linux it downloads 3 GB, since PyPI's torch brings CUDA."""
    project, python = CHECKOUT / "pyproject.toml", environment / "bin" / "python"
    extras = tomllib.loads(project.read_text())["project"]["optional-dependencies"].keys() - {"dev"}
    lowest = ["--resolution", "lowest-direct", "-r", project, *(f"--extra={extra}" for extra in extras)]
    for wanted in (lowest, ["--no-deps", wheel], [*PINS, "pytest", "hypothesis"]):
        subprocess.run([sys.executable, "-m", "uv", "pip", "install", "-p", python, *wanted], check=True)
    check_commands(environment, tiny_model, ("--scorer", "small"), has_extras=True)
    subprocess.run([python, "-m", "pytest", "-q", *AT_THE_LOWEST], cwd=CHECKOUT, check=True)
