"""One C++ file: its lexical pieces, its `#if` regions and its syntax tree. Offsets index `Source.text`."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser, Query, QueryCursor

from annotbot.codemods.project.index import Project
from annotbot.codemods.project.source import Source

SUFFIXES = (
    *(".h", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tcc", ".tpp", ".inc", ".cuh"),
    *(".cc", ".cpp", ".cxx", ".c++", ".cu"),
)

_STRING = r"""R"(?P<mark>[^\s()\\]{0,16})\((?s:.*?)(?:\)(?P=mark)"|\Z)|"(?>(?:\\\r\n|\\(?s:.)|[^"\\\r\n])*)"?"""
_CHARACTER = r"'(?:\\.[0-9a-fA-F]{0,8}|[^'\\\r\n]{1,4})'"
_LINE_REST = r"(?>(?:\\\r?\n|[^\r\n])*)"
_PIECE = re.compile(
    rf"(?P<comment>//{_LINE_REST}|/\*(?s:.*?)(?:\*/|\Z))"
    rf"|(?P<string>{_STRING}|{_CHARACTER})"
    r"|(?<![^\r\n\ufeff])[ \t]*+(?P<directive>\#(?>(?:\\\r?\n|/\*(?s:.*?)\*/|\"[^\"\r\n]*\"|(?!//)[^\r\n])*))"
    r"|\b\d[\w.]*+(?>(?:'\w++)+)"  # A quote between digits opens nothing.
)
_MACRO = r"[A-Z][A-Z0-9]*_[A-Z0-9_]*+(?:\((?>(?:[^()]|\([^()]*\))*)\))?"
#: Macros that stand where the grammar allows none: they expand to attributes, or to whole declarations.
_DECORATION = re.compile(
    rf"\b(?:class|struct|enum|union)\s+(?P<a>(?:{_MACRO}\s+)+)(?!final\b)(?=[A-Za-z_]\w*\s*(?:final\s*)?[:{{;<])"
    r"|\b(?P<b>[A-Z][A-Z0-9_]*_(?:API|EXPORT|INLINE|NODISCARD|CONSTEXPR))[ \t]+(?=[A-Za-z_])"
    rf"|[;{{}}]\s*?^[ \t]*+(?P<c>(?>(?:{_MACRO}[ \t]*+\r?\n\s*+)+))(?=[\w~])"
    rf"|(?:\)|\bconst)[ \t]+(?P<d>{_MACRO})(?=\s*[{{:])",
    re.MULTILINE,
)
_CONDITION = re.compile(r"#\s*(if|ifdef|ifndef|elif|elifdef|elifndef|else|endif)\b\s*(.*)", re.DOTALL)


@dataclass(frozen=True)
class Piece:
    #: `comment`, `string` or `directive`.
    kind: str
    start: int
    end: int


@dataclass(frozen=True)
class Condition:
    start: int
    end: int
    text: str


@cache
def _language() -> Language:
    return Language(tree_sitter_cpp.language())


@cache
def _query(kinds: tuple[str, ...]) -> Query:
    return Query(_language(), "[" + " ".join(f"({kind})" for kind in kinds) + "] @node")


class Unit:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text

    @cached_property
    def pieces(self) -> list[Piece]:
        found = ((match, match.lastgroup) for match in _PIECE.finditer(self.text))
        return [Piece(kind, *match.span(kind)) for match, kind in found if kind]

    def piece_at(self, offset: int) -> Piece | None:
        index = bisect_right(self.pieces, offset, key=lambda piece: piece.start)
        return self.pieces[index - 1] if index and offset < self.pieces[index - 1].end else None

    @cached_property
    def directives(self) -> list[tuple[int, str]]:
        return [(p.start, self.text[p.start : p.end]) for p in self.pieces if p.kind == "directive"]

    @cached_property
    def conditions(self) -> list[Condition]:
        """Every branch of every `#if`, but for the include guard."""
        found: list[Condition] = []
        opened: list[tuple[int, str]] = []
        for start, directive in self.directives:
            if not (match := _CONDITION.match(directive)):
                continue
            text = " ".join(directive.split())
            if not match[1].startswith("if") and opened:
                begin, earlier = opened.pop()
                found.append(Condition(begin, start, earlier))
                text = f"{text} of {earlier.rpartition(' of ')[2]}"
            if match[1] != "endif":
                opened.append((start, text))
        if len(self.directives) > 1:
            guard = re.match(r"#\s*ifndef\s+(\w+)", self.directives[0][1])
            if guard and re.match(rf"#\s*define\s+{guard[1]}\b", self.directives[1][1]):
                return [condition for condition in found if condition.start != self.directives[0][0]]
        return found

    def conditions_at(self, offset: int) -> frozenset[str]:
        return frozenset(c.text for c in self.conditions if c.start < offset < c.end)

    @cached_property
    def root(self) -> Node:
        """Every branch of an `#if` is read, since a directive may stand in the middle of an expression."""
        # One byte for each character, so that tree-sitter's offsets are those of the text.
        data = bytearray(self.text.replace("\ufeff", " ").encode("ascii", "replace"))
        for piece in self.pieces:
            if piece.kind != "string":
                data[piece.start : piece.end] = b" " * (piece.end - piece.start)
        for match in _DECORATION.finditer(data.decode()):
            start, end = match.span(match.lastgroup or 0)
            data[start:end] = b" " * (end - start)
        return Parser(_language()).parse(bytes(data)).root_node

    def nodes(self, *kinds: str) -> list[Node]:
        """In source order, the outer before the inner."""
        found = QueryCursor(_query(kinds)).captures(self.root).get("node", [])
        return sorted(found, key=lambda node: (node.start_byte, -node.end_byte))

    def line(self, node: Node) -> int:
        return self.source.line_of(node.start_byte)


class Units:
    """A view of the project that parses each file once."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._units: dict[Path, Unit] = {}

    def at(self, path: Path) -> Unit:
        """Raises `SourceError`."""
        if path not in self._units:
            self._units[path] = Unit(self._project.source(path))
        return self._units[path]


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent is not None:
        node = node.parent
        yield node


def name_path(text: str) -> tuple[str, ...]:
    """The parts of a name such as `::a::B<int>::c`, without template arguments."""
    while (shorter := re.sub(r"<[^<>]*>", "", text)) != text:
        text = shorter
    return tuple(part.split()[-1] for part in text.split("::") if part.strip())
