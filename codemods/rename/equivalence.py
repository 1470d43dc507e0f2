"""What renaming may change: old names become new ones, outside strings, and no two names become one."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from pathlib import Path

from annotbot.codemods.cpp.unit import Unit
from annotbot.codemods.errors import SourceError
from annotbot.codemods.project.source import PYTHON_SUFFIXES, Source, parse


def difference(path: Path, before: str, after: str, renamed: Mapping[str, str]) -> str | None:
    old, new = re.split(r"(\w+)", before), re.split(r"(\w+)", after)
    if len(old) != len(new) or any(a != b and renamed.get(a) != b for a, b in zip(old, new, strict=True)):
        return "more changed than the names"
    try:
        old_names, old_strings = _reading(path, before)
        new_names, new_strings = _reading(path, after)
    except SourceError as error:
        return str(error)
    if old_strings != new_strings:
        return "a string or a macro changed"
    if taken := old_names.intersection(renamed.values()):
        return f"{min(taken)} was already in use"
    if remaining := new_names.intersection(renamed):
        return f"a use of {min(remaining)} remains"
    return None


def _reading(path: Path, text: str) -> tuple[set[str], list[object]]:
    """The names that may be members, and the texts that must not change."""
    if path.suffix in PYTHON_SUFFIXES:
        nodes = list(ast.walk(parse(text)))
        own = [
            n for n in nodes if isinstance(n, ast.Attribute) and isinstance(n.value, ast.Name) and n.value.id == "self"
        ]
        bodies = [statement for node in nodes if isinstance(node, ast.ClassDef) for statement in node.body]
        names = {node.attr for node in own} | {
            s.name for s in bodies if isinstance(s, ast.FunctionDef | ast.AsyncFunctionDef)
        }
        return names, [repr(node.value) for node in nodes if isinstance(node, ast.Constant)]
    unit = Unit(Source(path, text.encode("utf-8", "surrogateescape")))
    names = {match[0] for match in re.finditer(r"\w+", text) if unit.piece_at(match.start()) is None}
    return names, [text[piece.start : piece.end] for piece in unit.pieces if piece.kind != "comment"]
