"""What a project's packaging and formatter settings say about it. These belong to other tools, so none is an error."""

from __future__ import annotations

import configparser
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from packaging.specifiers import InvalidSpecifier, SpecifierSet

#: Annotations are written for Python 3; this is the first with annotated variables.
_OLDEST_MINOR = 6
_SETUP_REQUIRES = re.compile(r"""python_requires["']?\s*[=:]\s*\(?\s*["']([^"']+)["']""")
_CLASSIFIER = re.compile(r"Programming Language :: Python :: 3\.(\d+)")


def oldest_python(root: Path, pyproject: Mapping[str, Any], ruff: Mapping[str, Any]) -> tuple[int, int] | None:
    setup = _text(root / "setup.py")
    poetry = str(_dig(pyproject, "tool", "poetry", "dependencies", "python") or "")
    requirements = [
        _dig(pyproject, "project", "requires-python"),
        *(re.sub(r"[\^~](?!=)|^(?=\d)", ">=", part.strip()).replace(".*", "") for part in poetry.split("||")),
        _ini(root / "setup.cfg", "options", "python_requires"),
        *_SETUP_REQUIRES.findall(setup),
    ]
    minors = [minor for text in requirements if isinstance(text, str) and (minor := _lowest_minor(text))]
    if not minors:
        classifiers = f"{_dig(pyproject, 'project', 'classifiers')} {setup} {_text(root / 'setup.cfg')}"
        minors = [int(minor) for minor in _CLASSIFIER.findall(classifiers)]
    if not minors:
        targets = [
            ruff.get("target-version"),
            *(_dig(pyproject, "tool", t, "target-version") for t in ("ruff", "black")),
        ]
        minors = [int(minor) for minor in re.findall(r"py3(\d+)", str(targets))]
    return (3, max(min(minors), _OLDEST_MINOR)) if minors else None


def line_length(root: Path, pyproject: Mapping[str, Any], ruff: Mapping[str, Any]) -> int | None:
    return next((int(str(value)) for value in _line_lengths(root, pyproject, ruff) if str(value).isdecimal()), None)


def _line_lengths(root: Path, pyproject: Mapping[str, Any], ruff: Mapping[str, Any]) -> Iterator[object]:
    """Formatters come first: a linter's limit is often set looser than the width that lines are wrapped at."""
    if (black := _dig(pyproject, "tool", "black")) is not None:
        yield _dig(black, "line-length") or _dig(black, "line_length") or 88
    yield ruff.get("line-length")
    yield _dig(pyproject, "tool", "ruff", "line-length")
    yield _dig(pyproject, "tool", "yapf", "column_limit")
    yield _dig(pyproject, "tool", "flake8", "max-line-length")
    for section in ("flake8", "pycodestyle"):
        for name in (".flake8", "setup.cfg", "tox.ini"):
            yield _ini(root / name, section, "max-line-length") or _ini(root / name, section, "max_line_length")


def _lowest_minor(requirement: str) -> int | None:
    with suppress(InvalidSpecifier):
        allowed = SpecifierSet(requirement)
        if any(specifier.operator not in ("<", "<=", "!=") for specifier in allowed):
            minors = range(_OLDEST_MINOR, 40)
            return next((m for m in minors if any(f"3.{m}.{patch}" in allowed for patch in range(30))), None)
    return None


def _dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if hasattr(value, "get") else None
    return value


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace") if path.is_file() else ""


def _ini(path: Path, section: str, key: str) -> str | None:
    parser = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes=("#", ";"))
    with suppress(configparser.Error):
        parser.read_string(_text(path))
    return parser.get(section, key, fallback=None)
