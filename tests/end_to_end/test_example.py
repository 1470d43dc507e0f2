"""The bundled example, annotated by an annotbot that is installed outside the checkout."""

import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
#: Where each folder of the checkout is installed.
PACKAGES = {"annotbot": "annotbot", "codemods": "annotbot/codemods", "tracking": "annotbot/tracking"}
CACHES = shutil.ignore_patterns("__pycache__", ".*cache")


def run(*command, cwd=None):
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")}
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def source(tmp_path):
    """A copy, since a build leaves files behind."""
    copy = tmp_path / "source"
    for package in PACKAGES:
        shutil.copytree(CHECKOUT / package, copy / package, symlinks=True, ignore=CACHES)
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
        shutil.copy(CHECKOUT / name, copy)
    return copy


@pytest.fixture
def example(tmp_path):
    return shutil.copytree(CHECKOUT / "examples/parameter_server", tmp_path / "example", ignore=CACHES)


def install(requirement, source):
    """Install into a new environment, which borrows the dependencies of this one, and remove the source."""
    home = source.parent / "environment"
    venv.create(home, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    installed, scripts = Path(paths["purelib"]), Path(paths["scripts"])
    # Python does not read the .pth files of a folder that is added this way, so an editable annotbot stays unseen.
    (installed / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--no-compile", "--ignore-installed"]
    run(scripts / "python", "-m", "pip", "install", *options, requirement, cwd=home)
    shutil.rmtree(source)

    for folder, package in PACKAGES.items():
        for path in (CHECKOUT / folder).rglob("*"):
            relative = path.relative_to(CHECKOUT / folder)
            if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in relative.parts):
                assert (installed / package / relative).is_file(), f"{folder}/{relative} is not installed"
    assert {path.name for path in installed.iterdir() if path.is_dir() and "-" not in path.name} == {"annotbot"}
    where = run(scripts / "python", "-c", "import annotbot; print(annotbot.__file__)", cwd=home)
    assert Path(where.strip()).is_relative_to(installed)
    return scripts / "annotbot"


def test_a_wheel_annotates_the_example_with_verification(source, example, tmp_path):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path / "dist", source, cwd=tmp_path)
    annotbot = install(next((tmp_path / "dist").glob("*.whl")), source)
    before = run(sys.executable, "-B", "train.py", cwd=example)

    run(annotbot, "annotate", ".", cwd=example)

    assert run(sys.executable, "-B", "train.py", cwd=example) == before
    trainer = (example / "paramserver/fleet/trainer.py").read_text()
    assert "program: Program" in trainer
    assert "    from paramserver.static import " in trainer
    assert "_core" not in trainer
    server = (example / "paramserver/fleet/server.py").read_text()
    assert "def endpoint(self) -> str:" in server
    assert "def snapshot(self, version=0):" in server
    run(annotbot, "annotate", "--check", "--no-cache", ".", cwd=example)


def test_an_install_from_a_git_url_previews_the_example(source, example):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], [*identity, "commit", "--message", "Snapshot"]):
        run("git", *command, cwd=source)
    annotbot = install(f"git+{source.as_uri()}", source)

    patch = run(annotbot, "annotate", "--diff", "--no-verify", ".", cwd=example)

    assert "+    def endpoint(self) -> str:" in patch


def test_explain_shows_evidence_with_and_without_a_place(example):
    command = [sys.executable, "-m", "annotbot", "explain", "paramserver/fleet/server.py", "--no-verify"]
    evidence = [line for line in run(*command, cwd=example).splitlines() if line.startswith("  evidence")]
    assert any(line.endswith("default: int at paramserver/fleet/server.py:7") for line in evidence)
    assert any(" at " not in line for line in evidence)
