"""Where pyright finds the project's own settings."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

_PYPROJECT_SECTION = re.compile(r"^\s*(\[\s*tool\s*\.\s*pyright\b|(tool\.)?pyright\s*[.=]\s*[{\w])", re.MULTILINE)
_EXTENDS = re.compile(r"""\bextends["']?\s*[:=]\s*["']([^"'\n]+)""")


@dataclass(frozen=True)
class PyrightSettings:
    #: The directory that holds pyright's configuration; the project's root where there is none.
    root: Path
    python: Path
    #: Import roots from annotbot's settings. pyright's own configuration takes their place.
    search_paths: tuple[Path, ...]
    #: The text of each configuration file. pyright reads them itself; here they only key the cache.
    texts: tuple[str, ...]


def find_settings(root: Path, python: Path, source_roots: Sequence[str]) -> PyrightSettings:
    """Searches upwards as pyright's command line does, which its language server does not."""
    directories = (root, *root.parents)
    files = [directory / "pyrightconfig.json" for directory in directories]
    files += [file for d in directories if _PYPROJECT_SECTION.search(_text(file := d / "pyproject.toml"))]
    chain = [file for file in files if file.is_file()][:1]
    for file in chain:
        bases = [(file.parent / name).resolve() for name in _EXTENDS.findall(_text(file))]
        chain += [base for base in bases if base not in chain]
    extra = tuple((root / name).resolve() for name in source_roots)
    return PyrightSettings(chain[0].parent if chain else root, python, extra, tuple(map(_text, chain)))


def _text(file: Path) -> str:
    return file.read_text("utf-8", "replace") if file.is_file() else ""
