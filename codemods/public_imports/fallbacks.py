"""Code that copes with several versions of a library. Only one version is installed, so it stays as it is."""

from __future__ import annotations

import ast
import re

from annotbot.codemods.project.branches import is_type_checking, last_name
from annotbot.codemods.project.symbols import Module

_IMPORT_FAILURES = {"ImportError", "ModuleNotFoundError", "AttributeError"}
_EVERYTHING = {"Exception", "BaseException"}
_VERSION_TEST = re.compile(
    r"(?i)version|hasattr|_(ge|gt|lt|le|geq|leq|greater|less|under)(_|\d)|\bpy\d|_v?\d+(_\d+)*\b"
)


def fallback_lines(module: Module) -> list[tuple[int, int]]:
    """The first and last line of each such statement."""
    nodes = module.source.nodes
    found: list[ast.stmt] = [node for node in (*nodes(ast.Try), *nodes(ast.TryStar)) if _expects_failure(node)]
    for node in nodes(ast.With):
        calls = [item.context_expr for item in node.items if isinstance(item.context_expr, ast.Call)]
        if any(last_name(call) in ("suppress", "raises") and _names(call.args) & _IMPORT_FAILURES for call in calls):
            found.append(node)
    found += filter(_chooses_version, nodes(ast.If))
    return [(node.lineno, node.end_lineno or 0) for node in found]


def _chooses_version(node: ast.If) -> bool:
    """Whether it tests a version, or chooses between two imports of one name."""
    if is_type_checking(node.test):
        return False
    words = (last_name(part) for part in ast.walk(node.test) if isinstance(part, ast.Name | ast.Attribute))
    return any(map(_VERSION_TEST.search, words)) or bool(_bound(node.body) & _bound(node.orelse))


def _expects_failure(node: ast.Try | ast.TryStar) -> bool:
    caught = _names([handler.type or ast.Name("Exception", ast.Load()) for handler in node.handlers])
    opens_with_import = isinstance(node.body[0], ast.Import | ast.ImportFrom)
    return bool(caught & _IMPORT_FAILURES or (caught & _EVERYTHING and (opens_with_import or _bound(node.body))))


def _names(expressions: list[ast.expr]) -> set[str]:
    return {last_name(e) for node in expressions for e in (node.elts if isinstance(node, ast.Tuple) else [node])}


def _bound(body: list[ast.stmt]) -> set[str]:
    return {a.asname or a.name for node in body if isinstance(node, ast.Import | ast.ImportFrom) for a in node.names}
