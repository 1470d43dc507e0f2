"""A docstring's lines, both as the file spells them and as Python reads them."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from annotbot.codemods.project.examples import LINE_END, docstrings
from annotbot.codemods.project.source import Source, parse

_LITERAL = re.compile(r"([rRuU]?)(\"\"\"|''')((?:\\.|(?!\2)[^\\])*)\2", re.DOTALL)
# In a docstring that is not raw, a backslash joins two lines of the file into one.
_ESCAPE_OR_END = re.compile(r"\\(?:\r\n|.)|(\r\n?|\n)", re.DOTALL)


@dataclass(frozen=True)
class Row:
    #: Its offset in the file.
    start: int
    spelled: str
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.spelled)

    @property
    def indent(self) -> int:
        return len(self.spelled) - len(self.spelled.lstrip(" \t"))

    @property
    def is_blank(self) -> bool:
        return not self.text.strip()

    def dedented(self, margin: int) -> Row:
        cut = min(margin, self.indent)
        return Row(self.start + cut, self.spelled[cut:], self.text[cut:])


@dataclass(frozen=True)
class Docstring:
    #: The qualified name of what it documents.
    owner: str
    rows: tuple[Row, ...]
    newline: str
    quote: str
    raw: bool

    def read(self, spelled: str) -> str:
        """What Python makes of a piece of this docstring."""
        return _read(spelled, self.quote, self.raw)


def read_docstrings(source: Source, wanted: re.Pattern[str]) -> Iterator[Docstring]:
    """The triple-quoted docstrings in which the pattern is found."""
    found = [(owner, node) for owner, node in docstrings(source) if wanted.search(str(node.value))]
    for owner, node in found:
        if literal := _LITERAL.fullmatch(source.text, *source.span(node)):
            newline = LINE_END.search(literal[3])
            raw = literal[1] in ("r", "R")
            rows = tuple(_rows(literal, raw))
            yield Docstring(_name(source, owner), rows, newline[0] if newline else "\n", literal[2], raw)


def _name(source: Source, owner: ast.AST) -> str:
    if not isinstance(owner, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
        return "module"
    classes = [c.name for c in source.nodes(ast.ClassDef) if c.lineno < owner.lineno <= (c.end_lineno or 0)]
    return ".".join([*classes, owner.name])


def _rows(literal: re.Match[str], raw: bool) -> Iterator[Row]:
    body = literal[3]
    ends = [m.span() for m in (LINE_END if raw else _ESCAPE_OR_END).finditer(body) if raw or m[1]]
    start = 0
    for end, following in [*ends, (len(body), 0)]:
        yield Row(literal.start(3) + start, body[start:end], _read(body[start:end], literal[2], raw))
        start = following


def _read(spelled: str, quote: str, raw: bool) -> str:
    if raw or "\\" not in spelled:
        return LINE_END.sub("\n", spelled)
    statement = parse(f"{quote}{spelled} {quote}").body[0]
    assert isinstance(statement, ast.Expr)
    return ast.literal_eval(statement.value)[:-1]
