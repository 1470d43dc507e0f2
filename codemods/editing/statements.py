"""Import statements as values: read with their comments, and printed as formatters print them."""

from __future__ import annotations

import ast
from dataclasses import dataclass, replace
from functools import lru_cache

from annotbot.codemods.editing.lines import PRAGMA, Lines, width

ImportNode = ast.Import | ast.ImportFrom


@dataclass(frozen=True)
class Imported:
    name: str
    alias: str | None = None
    #: The comment on its line, and the comment lines above it, inside parentheses.
    comment: str = ""
    above: tuple[str, ...] = ()

    @property
    def bound(self) -> str:
        return self.alias or self.name.partition(".")[0]

    def __str__(self) -> str:
        return f"{self.name} as {self.alias}" if self.alias else self.name


@dataclass(frozen=True)
class Statement:
    #: What follows `from`, with any leading dots; None for `import name`.
    module: str | None
    names: tuple[Imported, ...]
    #: The comment on its first line.
    comment: str = ""
    #: Comment lines before the closing parenthesis, and the comment after it.
    below: tuple[str, ...] = ()
    closing: str = ""
    #: It has a trailing comma, so formatters keep one name a line.
    exploded: bool = False

    @property
    def source(self) -> str:
        """The module that it is sorted by."""
        return self.names[0].name if self.module is None else self.module

    def lines(self, indent: str, step: str, limit: int) -> list[str]:
        head = "import " if self.module is None else f"from {self.module} import "
        line = indent + head + ", ".join(map(str, self.names))
        inside = [comment for name in self.names for comment in (*name.above, name.comment) if comment]
        counted = line if PRAGMA.search(self.comment) else _commented(line, self.comment)
        fits = width(counted) <= limit and not (self.exploded or inside or self.below or self.closing)
        if fits or self.module is None or self.names[0].name == "*":
            return [_commented(line, self.comment)]
        body = [text for name in self.names for text in (*name.above, _commented(f"{name},", name.comment))]
        return [
            _commented(f"{indent}{head}(", self.comment),
            *(indent + step + text for text in (*body, *self.below)),
            _commented(f"{indent})", self.closing),
        ]


def _commented(code: str, comment: str) -> str:
    return f"{code}  {comment}" if comment else code


def outline(node: ImportNode) -> Statement:
    """The statement without its comments and layout."""
    module = "." * node.level + (node.module or "") if isinstance(node, ast.ImportFrom) else None
    return Statement(module, tuple(Imported(alias.name, alias.asname) for alias in node.names))


def read(lines: Lines, node: ImportNode) -> Statement:
    """A statement that has its lines to itself."""
    start, end = lines.source.span(node)
    text = lines.source.text[start:end]
    trailing = lines.source.text[end : lines.start((node.end_lineno or 0) + 1)].strip()
    if "#" not in text:
        return replace(outline(node), comment=trailing, exploded=text.rstrip(") \t\r\n").endswith(","))
    return replace(_with_comments(outline(node), text), closing=trailing)


@lru_cache(maxsize=4096)
def _with_comments(statement: Statement, text: str) -> Statement:
    import libcst as cst  # Slow to load, and most imports have no comments inside.

    def comments(space: object) -> tuple[str, tuple[str, ...]]:
        if not isinstance(space, cst.ParenthesizedWhitespace):
            return "", ()
        first = space.first_line.comment
        return first.value if first else "", tuple(line.comment.value for line in space.empty_lines if line.comment)

    node = cst.ensure_type(cst.ensure_type(cst.parse_statement(text), cst.SimpleStatementLine).body[0], cst.ImportFrom)
    assert node.lpar and node.rpar and not isinstance(node.names, cst.ImportStar)
    opening, above = comments(node.lpar.whitespace_after)
    names: list[Imported] = []
    for name, alias in zip(statement.names, node.names, strict=True):
        spaces = [alias.asname.whitespace_before_as, alias.asname.whitespace_after_as] if alias.asname else []
        if isinstance(alias.comma, cst.Comma):
            spaces += [alias.comma.whitespace_before, alias.comma.whitespace_after]
        if alias is node.names[-1]:
            spaces.append(node.rpar.whitespace_before)
        found = list(map(comments, spaces))
        names.append(replace(name, comment="  ".join(own for own, _ in found if own), above=above))
        above = tuple(comment for _, following in found for comment in following)
    return Statement(statement.module, tuple(names), opening, above, exploded=True)
