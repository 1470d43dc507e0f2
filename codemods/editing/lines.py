"""Lines, their ends and their widths."""

from __future__ import annotations

import ast
import re
import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property

from annotbot.codemods.project.source import Source
from annotbot.codemods.proposal import Splice

#: A comment that a tool reads, and that means something only on the line where it stands.
PRAGMA = re.compile(
    r"#\s*(?:(?:type|pyright|pyrefly|ty|mypy|pytype|pylint|ruff|flake8|fmt|yapf|isort|pragma|lint|codespell)\s*:"
    r"|noqa|nosec|nolint|nopep8|nosonar|noinspection|pyre-|lint-|skipcq)",
    re.IGNORECASE,
)
_FORMAT_SWITCH = re.compile(r"^[ \t]*#\s*(?:fmt|yapf):\s*(off|on|disable|enable)\b", re.MULTILINE)
_LINE_END = re.compile(r"\r\n?|\n")
_INDENT = re.compile(r"[ \t]*")
_PIECE = re.compile(r"\w+|\s+|.", re.DOTALL)


def width(text: str) -> int:
    """In columns, as formatters count them."""
    text = text.expandtabs(4)
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") - bool(unicodedata.combining(c)) for c in text)


def first_line(statement: ast.stmt) -> int:
    """With its decorators."""
    return min(node.lineno for node in [statement, *getattr(statement, "decorator_list", ())])


def smallest_splices(start: int, old: str, new: str) -> Iterator[Splice]:
    """Turn `old`, which stands at `start`, into `new` and leave the words that they share untouched."""
    before, after = _PIECE.findall(old), _PIECE.findall(new)
    for kind, a, b, c, d in SequenceMatcher(None, before, after, autojunk=len(before) > 400).get_opcodes():
        end = start + sum(map(len, before[a:b]))
        if kind != "equal":
            yield Splice(start, end, "".join(after[c:d]))
        start = end


class Lines:
    """A file's lines, numbered from 1."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.count = len(source.line_starts)

    def start(self, line: int) -> int:
        return self.source.line_starts[line - 1] if line <= self.count else len(self.source.text)

    def text(self, line: int) -> str:
        """Without its line end."""
        return self.source.text[self.start(line) : self.start(line + 1)].rstrip("\r\n")

    def indent(self, line: int) -> str:
        match = _INDENT.match(self.text(line).lstrip("\f"))
        return match[0] if match else ""

    def newline(self, line: int) -> str:
        """How the line ends, since a file may mix line ends."""
        text = self.source.text
        match = _LINE_END.search(text, self.start(line)) or _LINE_END.search(text)
        return match[0] if match else "\n"

    def is_comment(self, line: int) -> bool:
        return line >= 1 and self.text(line).lstrip().startswith("#")

    def comments_above(self, line: int, floor: int) -> int:
        """The first line of the comments that stand directly above the line, and below line `floor`."""
        while line - 1 > floor and self.is_comment(line - 1):
            line -= 1
        return line

    def stands_alone(self, statement: ast.stmt) -> bool:
        """Whether no other code shares its lines."""
        start, end = self.source.span(statement)
        before = self.source.text[self.start(statement.lineno) : start]
        after = self.source.text[end : self.start((statement.end_lineno or 0) + 1)].strip()
        return not before.strip() and (not after or after.startswith("#"))

    @cached_property
    def indent_step(self) -> str:
        for node in self.source.tree.body:
            body: list[ast.stmt] = getattr(node, "body", [])
            if body and (indent := self.indent(body[0].lineno)) and self.stands_alone(body[0]):
                return indent
        return "    "

    def is_hand_formatted(self, line: int) -> bool:
        """Whether it stands after `# fmt: off`."""
        earlier = [is_off for offset, is_off in self._format_switches if offset < self.start(line)]
        return bool(earlier) and earlier[-1]

    @cached_property
    def _format_switches(self) -> list[tuple[int, bool]]:
        return [(match.start(), match[1] in ("off", "disable")) for match in _FORMAT_SWITCH.finditer(self.source.text)]
