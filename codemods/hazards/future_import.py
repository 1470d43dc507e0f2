"""`from __future__ import annotations` changes more than the annotations that come with it."""

from __future__ import annotations

import ast
import re

from annotbot.codemods.project.branches import name_parts
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Module

_COMPILERS = {"exec", "compile"}
_ANNOTATED_EXAMPLE = re.compile(rb"^\s*(>>>|\.\.\.) +(\w+: *\w|(async )?def .*(->|\w: *\w.*\)))", re.MULTILINE)


def future_import(project: Project, module: Module) -> str | None:
    if _has_annotations(module):
        return "it would turn the file's existing annotations into strings"
    if _compiles_code(project, module):
        return "code that the file gives to exec or compile would inherit it"
    if b">>>" in module.source.data and _ANNOTATED_EXAMPLE.search(module.source.data):
        return "doctest would pass it on to examples that have annotations"
    return None


def _has_annotations(module: Module) -> bool:
    nodes = module.source.nodes
    return (
        bool(nodes(ast.AnnAssign))
        or any(parameter.annotation for parameter in nodes(ast.arg))
        or any(function.returns for function in (*nodes(ast.FunctionDef), *nodes(ast.AsyncFunctionDef)))
    )


def _compiles_code(project: Project, module: Module) -> bool:
    """Any mention counts, since `run = exec` compiles with the flags of the file that calls `run`."""
    for name in module.source.nodes(ast.Name):
        if name.id in _COMPILERS and isinstance(name.ctx, ast.Load):
            dotted = project.names.dotted(module.scope_at(name), name)
            if dotted in (name.id, f"builtins.{name.id}"):
                return True
    return any(
        node.attr in _COMPILERS and "builtins" in (name_parts(node) or ())
        for node in module.source.nodes(ast.Attribute)
    )
