"""Breaks one parameter or return annotation over several lines, as ruff or black would."""

from __future__ import annotations

import ast
from dataclasses import dataclass

from annotbot.codemods.editing.lines import width
from annotbot.codemods.project.index import Project

_FORMATTER_FILES = ("pyproject.toml", ".pre-commit-config.yaml", "tox.ini", "ruff.toml", ".ruff.toml")


def prefers_black(project: Project) -> bool:
    """The two differ only in how they break an annotation that is too long for a line of its own."""
    settings = b"\n".join(project.data(project.root / name) for name in _FORMATTER_FILES)
    uses_ruff = any(mark in settings for mark in (b"ruff-format", b"ruff format", b"ruff.format]"))
    return not uses_ruff and any(mark in settings for mark in (b"[tool.black]", b"id: black"))


@dataclass(frozen=True)
class _Brackets:
    opening: str
    items: list[str]
    closing: str
    #: A list, tuple, set or dict, whose items never share a line of their own.
    is_display: bool


@dataclass(frozen=True)
class Splitter:
    """Lines are given and returned with their indentation."""

    limit: int
    step: str
    black: bool

    def fits(self, line: str) -> bool:
        return width(line) <= self.limit

    def parameter(self, indent: str, name: str, annotation: str, default: str, end: str) -> list[str]:
        head, tail = f"{name}: ", f" = {default}" if default else ""
        if self.fits(line := indent + head + annotation + tail + end):
            return [line]
        if (brackets := _brackets(default)) and self.fits(f"{indent}{head}{annotation} = {brackets.opening}"):
            return self._split(indent, f"{head}{annotation} = ", default, end)
        if self.black and len(_operands(annotation)) > 1:
            return self._parenthesized(indent, head, annotation, tail + end)
        return self._split(indent, head, annotation, tail + end)

    def returns(self, indent: str, head: str, annotation: str, tail: str) -> list[str]:
        if self.fits(line := indent + head + annotation + tail):
            return [line]
        own_line = self.fits(indent + self.step + annotation)
        if len(_operands(annotation)) > 1:
            return self._parenthesized(indent, head, annotation, tail)
        if brackets := _brackets(annotation):
            alone = head.endswith("() -> ")
            if alone and own_line and (self.black or not self.fits(indent + head + brackets.opening)):
                return self._parenthesized(indent, head, annotation, tail)
            return self._split(indent, head, annotation, tail)
        return self._parenthesized(indent, head, annotation, tail) if own_line else [line]

    def breaks_return_only(self, indent: str, head: str, annotation: str) -> bool:
        """black keeps the parameters on the first line if the return annotation takes a line for each item."""
        first, *rest = self.returns(indent, f"{head} -> ", annotation, ":")
        return self.fits(first) and any(line.endswith(",") for line in rest)

    def _parenthesized(self, indent: str, head: str, code: str, tail: str) -> list[str]:
        return [f"{indent}{head}(", *self._split(indent + self.step, "", code, ""), f"{indent}){tail}"]

    def _split(self, indent: str, head: str, code: str, tail: str) -> list[str]:
        if self.fits(line := indent + head + code + tail):
            return [line]
        first, *others = _operands(code)
        if others:
            parts = [(head, first, ""), *(("| ", other, "") for other in others[:-1]), ("| ", others[-1], tail)]
            return [line for part in parts for line in self._split(indent, *part)]
        brackets = _brackets(code)
        if brackets is None:
            return [line]
        inner, items = indent + self.step, brackets.items
        if len(items) == 1 and not brackets.is_display:
            body = self._split(inner, "", items[0], "")
        elif not brackets.is_display and self.fits(inner + ", ".join(items)):
            body = [inner + ", ".join(items)]
        else:
            comma = "" if len(items) == 1 and brackets.closing != ")" else ","
            body = [line for item in items for line in self._split(inner, "", item, comma)]
        return [indent + head + brackets.opening, *body, indent + brackets.closing + tail]


def _parse(code: str) -> ast.expr | None:
    """None for what is no whole expression, such as a keyword argument, or is one only in parentheses."""
    try:
        node = ast.parse(code, mode="eval").body
    except SyntaxError:
        return None
    return node if node.col_offset == 0 else None


def _operands(code: str) -> list[str]:
    node = _parse(code) if "|" in code else None
    found: list[ast.expr] = []
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        found.insert(0, node.right)
        node = node.left
    parts = [_between(code, part, part) for part in ([node, *found] if node else ())]
    return parts if " | ".join(parts) == code and parts else [code]


def _brackets(code: str) -> _Brackets | None:
    """Its last pair of brackets, if it ends with one and is spaced as a formatter spaces it."""
    node = _parse(code) if code.endswith((")", "]", "}")) else None
    match node:
        case (
            ast.Subscript(slice=ast.Tuple(elts=elements)) | ast.List(elements) | ast.Tuple(elements) | ast.Set(elements)
        ):
            items = [_between(code, element, element) for element in elements]
        case ast.Subscript(slice=element):
            items = [_between(code, element, element)]
        case ast.Call(args=arguments, keywords=keywords):
            items = [_between(code, argument, argument) for argument in (*arguments, *keywords)]
        case ast.Dict(keys, values):
            items = [_between(code, key or value, value) for key, value in zip(keys, values, strict=True)]
        case _:
            return None
    inside = ", ".join(items) + ("," if isinstance(node, ast.Tuple) and len(items) == 1 else "") + code[-1]
    opening = code.removesuffix(inside)
    if not items or opening == code or not opening.endswith(("(", "[", "{")):
        return None
    return _Brackets(opening, items, code[-1], not isinstance(node, ast.Subscript | ast.Call))


def _between(code: str, first: ast.expr | ast.keyword, last: ast.expr | ast.keyword) -> str:
    return code.encode()[first.col_offset : last.end_col_offset].decode()
