"""What syncing a stub may change: it gains the proposed entries, and loses nothing."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from annotbot.codemods.errors import SourceError
from annotbot.codemods.project.source import parse
from annotbot.codemods.stubs.stub import is_placeholder
from annotbot.codemods.stubs.style import Entry


def difference(before: str, after: str, entries: Sequence[Entry]) -> str | None:
    try:
        old, new = parse(before), parse(after)
        expected = [(entry.holder, ast.dump(parse("\n".join(entry.lines)).body[0])) for entry in entries]
    except SourceError as error:
        return str(error)
    _remove(new, (), expected)
    if expected:
        return "an entry is not in its class"
    _remove(old, (), [])
    return None if ast.dump(old) == ast.dump(new) else "more changed than the added entries"


def _remove(node: ast.AST, path: tuple[str, ...], expected: list[tuple[tuple[str, ...], str]]) -> None:
    """Takes the expected statements out of the tree and of the list, and with them each class's `...`."""
    path = (*path, node.name) if isinstance(node, ast.ClassDef) else path
    if isinstance(node, ast.Module | ast.ClassDef):
        wanted = any(holder == path for holder, _ in expected)
        for statement in list(node.body):
            if wanted and (found := (path, ast.dump(statement))) in expected:
                expected.remove(found)
                node.body.remove(statement)
            elif is_placeholder(statement):
                node.body.remove(statement)
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.ClassDef | ast.If):
            _remove(child, path, expected)
