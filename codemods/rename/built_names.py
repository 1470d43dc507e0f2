"""Names that a module puts together from strings, as in `getattr(self, "_handle" + kind)`."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass

from annotbot.codemods.project.branches import last_name
from annotbot.codemods.project.facts import Extractor
from annotbot.codemods.project.symbols import Module

_HOLE = "\0"
_LOOKUPS = {"getattr", "setattr", "hasattr", "delattr", "attrgetter", "methodcaller", "__getattribute__"}


@dataclass(frozen=True)
class BuiltName:
    pattern: str
    line: int
    #: It is specific enough to mean a member of a class in any other file.
    reaches_far: bool


def _built_names(module: Module) -> list[BuiltName]:
    source = module.source
    calls = source.nodes(ast.Call)
    looked_up = {argument for call in calls if last_name(call.func) in _LOOKUPS for argument in call.args}
    variables = {argument.id for argument in looked_up if isinstance(argument, ast.Name)}
    looked_up |= {node.value for node in source.nodes(ast.Assign) if last_name(node.targets[0]) in variables}
    looked_up |= {node.slice for node in source.nodes(ast.Subscript) if last_name(node.value) in ("__dict__", "vars")}
    nodes: list[ast.expr] = [*source.nodes(ast.BinOp), *source.nodes(ast.JoinedStr), *calls]
    inner = {
        part for node in source.nodes(ast.BinOp) if isinstance(node.op, ast.Add) for part in (node.left, node.right)
    }
    found: dict[str, BuiltName] = {}
    for node in nodes:
        for template in () if node in inner else _templates(node):
            pieces = re.split(f"{_HOLE}+", template)
            fixed = "".join(pieces)
            if len(pieces) > 1 and len(pieces) < 6 and re.fullmatch(r"\w+", fixed):
                specific = len(fixed.strip("_")) > 1
                if node in looked_up or (specific and (template.startswith("_") or not fixed.islower())):
                    far = specific and (node in looked_up or template.startswith("_"))
                    pattern = ".*".join(pieces)
                    if far or pattern not in found:
                        found[pattern] = BuiltName(pattern, node.lineno, far)
    return list(found.values())


def _templates(node: ast.expr) -> list[str]:
    match node:
        case ast.Call(ast.Attribute(_, "startswith" | "endswith" as test), [affixes]):
            texts = [_template(affix) for affix in (affixes.elts if isinstance(affixes, ast.Tuple) else [affixes])]
            # Renaming keeps the underscores, so a test for them alone gives the same answer.
            return [t + _HOLE if test == "startswith" else _HOLE + t for t in texts if t.strip("_")]
        case _:
            return [_template(node)]


def _template(node: ast.expr) -> str:
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.JoinedStr(values):
            return "".join(map(_template, values))
        case ast.BinOp(left, ast.Add(), right):
            return _template(left) + _template(right)
        case ast.BinOp(ast.Constant(str(text)), ast.Mod()):
            return re.sub(r"%(\(\w*\))?[-\d.]*[srd]", _HOLE, text)
        case ast.Call(ast.Attribute(ast.Constant(str(text)), "format")):
            return re.sub(r"\{[^{}]*\}", _HOLE, text)
        case _:
            return _HOLE


BUILT_NAMES = Extractor("built-names", list[BuiltName], _built_names)
