"""Settings, and the interpreter."""

import re
import sys
import venv
from dataclasses import fields
from pathlib import Path

import pytest

from annotbot import config
from annotbot.codemods.errors import AnnotbotError
from annotbot.codemods.options import Options
from annotbot.config import load_config
from annotbot.interpreter import find_interpreter
from tests.application.projects import lay_out


def options(root, files, **overrides):
    return load_config(lay_out(root, files), overrides).options


def test_nothing_is_needed(tmp_path):
    assert options(tmp_path, {}) == Options()


def test_settings_as_people_save_them(tmp_path):
    text = '[tool.annotbot]\nmin_confidence = 1\npublic-only = true\n[tool.annotbot.public-paths]\na.b.C = "a.C"\n'
    found = options(tmp_path, {"pyproject.toml": text.replace("\n", "\r\n").encode("utf-8-sig")}, public_only=False)
    assert found == Options(min_confidence=1.0, public_only=False, public_paths={"a.b.C": "a.C"})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("exclud = []", "exclud: no such setting; did you mean exclude?"),
        ('exclude = "tests"', "exclude: expected array, got str"),
        ("exclude = [1]", "exclude: expected str, got int at [0]"),
        ("min-confidence = 80", "min-confidence: expected float <= 1.0"),
        ("python-version = 3.10", "python-version: expected str, got float"),
        ('python-version = "2.7"', 'python-version: expected a version such as "3.10"'),
        ('source-roots = ["absent"]', "source-roots: 'absent' is not a directory"),
        ('name-types = {x = "list["}', "name-types: 'list[' is not a type"),
        ('safe-decorators = ["@cache"]', "safe-decorators: '@cache' is not a dotted name"),
        ('keep-imports = ["a/b"]', "keep-imports: 'a/b' is not a dotted name"),
        ("line-length = 80\nline_length = 90", "line-length: set twice"),
        ("exclude = [", "not valid TOML"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, line, message):
    with pytest.raises(AnnotbotError, match=f"^pyproject.toml: .*{re.escape(message)}"):
        options(tmp_path, {"pyproject.toml": f"[tool.annotbot]\n{line}\n"})


@pytest.mark.parametrize(
    ("name", "text", "minor"),
    [
        ("pyproject.toml", '[project]\nrequires-python = ">=3.10,<4"', 10),
        ("pyproject.toml", '[project]\nrequires-python = "~=3.8.1"', 8),
        ("pyproject.toml", '[project]\nrequires-python = "<4"', 9),
        ("pyproject.toml", '[project]\nrequires-python = "soon"', 9),
        ("pyproject.toml", '[tool.poetry.dependencies]\npython = "^3.11 || ~3.7"', 7),
        ("pyproject.toml", '[tool.ruff]\ntarget-version = "py312"', 12),
        ("pyproject.toml", '[project]\nrequires-python = ">=3.8"\n[tool.annotbot]\npython-version = "3.12"', 12),
        ("setup.cfg", "[options]\npython_requires = >=3.7  # soon 3.8", 7),
        ("setup.py", "setup(python_requires='>=2.7, !=3.0.*')", 6),
        ("setup.py", "['Programming Language :: Python :: 3.10', 'Programming Language :: Python :: 3.8']", 8),
    ],
)
def test_oldest_python(tmp_path, name, text, minor):
    assert options(tmp_path, {name: text}).python_version == (3, minor)


@pytest.mark.parametrize(
    ("files", "length"),
    [
        ({"pyproject.toml": "[tool.black]\nline-length = 80", ".flake8": "[flake8]\nmax-line-length = 120"}, 80),
        ({"pyproject.toml": "[tool.black]", ".flake8": "[flake8]\nmax-line-length = 120"}, 88),
        ({"pyproject.toml": "[tool.ruff]\nline-length = 100"}, 100),
        ({"ruff.toml": "line-length = 110"}, 110),
        ({"tox.ini": "[flake8]\nmax_line_length = 99"}, 99),
        ({"setup.cfg": "no section"}, 88),
    ],
)
def test_line_length(tmp_path, files, length):
    assert options(tmp_path, files).line_length == length


def test_every_option_is_a_documented_setting():
    page = (Path(__file__).parents[2] / "docs/configuration.md").read_text("utf-8")
    names = {field.name.replace("_", "-") for field in fields(Options)}
    assert names == set(config._SETTINGS)
    assert [name for name in names if f"| `{name}` |" not in page] == []


def test_the_active_venv_comes_before_the_projects(tmp_path, monkeypatch):
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH"):
        monkeypatch.delenv(name, raising=False)
    assert find_interpreter(tmp_path).executable == Path(sys.executable)
    for name in (".venv", "active"):
        venv.create(tmp_path / name, symlinks=True)
    (site_packages,) = find_interpreter(tmp_path).search_paths
    assert site_packages.is_relative_to(tmp_path / ".venv")
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "active"))
    assert find_interpreter(tmp_path).executable.is_relative_to(tmp_path / "active")
    assert find_interpreter(tmp_path, str(tmp_path / ".venv")).search_paths == (site_packages,)


def test_the_probe_imports_nothing_of_the_project(tmp_path, monkeypatch):
    monkeypatch.chdir(lay_out(tmp_path, {"json.py": "open('ran', 'w')"}))
    find_interpreter(tmp_path, sys.executable)
    assert not (tmp_path / "ran").exists()
