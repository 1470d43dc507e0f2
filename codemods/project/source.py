"""One file's bytes, text and syntax tree."""

from __future__ import annotations

import ast
import hashlib
import re
import sys
import tokenize
import warnings
from bisect import bisect_right
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from annotbot.codemods.errors import SourceError

MAX_BYTES = 4 * 1024 * 1024
MAX_DEPTH = 400
PYTHON_SUFFIXES = (".py", ".pyi")

NodeT = TypeVar("NodeT", bound=ast.AST)
Located = ast.expr | ast.stmt | ast.arg | ast.alias | ast.keyword | ast.excepthandler

_LINE_END = re.compile(r"\r\n?|\n")


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise SourceError(f"larger than {MAX_BYTES >> 20} MiB")
        return path.read_bytes()
    except OSError as error:
        raise SourceError(f"cannot be read: {error.strerror}") from error


def line_starts(text: str) -> list[int]:
    return [0, *(match.end() for match in _LINE_END.finditer(text))]


def parse(text: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except SyntaxError as error:
        version = "{}.{}".format(*sys.version_info)
        raise SourceError(f"does not parse as Python {version}: {error.msg} (line {error.lineno})") from error
    except ValueError as error:
        raise SourceError(f"does not parse: {error}") from error
    except (RecursionError, MemoryError) as error:
        raise SourceError(f"nested deeper than {MAX_DEPTH} levels") from error


_TREES: WeakValueDictionary[str, ast.Module] = WeakValueDictionary()


def shared_tree(text: str) -> ast.Module:
    """Like `parse`, but it may be the tree of a `Source` with this text, so it must not be changed."""
    return _TREES.get(text) or parse(text)


class Source:
    """Immutable. The text keeps its line ends, and `encode(text)` gives the bytes back."""

    def __init__(self, path: Path, data: bytes) -> None:
        self.path = path
        self.data = data

    @cached_property
    def digest(self) -> str:
        return hashlib.blake2b(self.data, digest_size=16).hexdigest()

    @cached_property
    def encoding(self) -> str:
        if self.path.suffix not in PYTHON_SUFFIXES:
            return "utf-8"
        return tokenize.detect_encoding(iter(self.data.splitlines(keepends=True)).__next__)[0]

    @cached_property
    def text(self) -> str:
        try:
            return self.data.decode(self.encoding, self._errors)
        except (SyntaxError, UnicodeError, LookupError) as error:
            raise SourceError(f"cannot be decoded: {error}") from error

    def encode(self, text: str) -> bytes:
        try:
            return text.encode(self.encoding, self._errors)
        except UnicodeError as error:
            raise SourceError(f"the edit cannot be written in {self.encoding}") from error

    @property
    def _errors(self) -> str:
        # Only Python declares its encoding. Other files' bytes pass through whatever they are.
        return "strict" if self.path.suffix in PYTHON_SUFFIXES else "surrogateescape"

    @cached_property
    def tree(self) -> ast.Module:
        tree = _TREES[self.text] = parse(self.text)
        return tree

    @cached_property
    def line_starts(self) -> list[int]:
        return line_starts(self.text)

    def offset(self, line: int, column: int) -> int:
        """The index in `text` of a position as `ast` counts it: lines from 1, columns in UTF-8 bytes."""
        start = self.line_starts[line - 1]
        head = self.text[start : start + column]
        return start + (column if head.isascii() else len(head.encode()[:column].decode()))

    def span(self, node: Located) -> tuple[int, int]:
        end = self.offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
        return self.offset(node.lineno, node.col_offset), end

    def line_of(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def nodes(self, kind: type[NodeT]) -> list[NodeT]:
        """Every node of exactly this class, shallowest first. One walk serves all callers."""
        return self._groups.get(kind, [])

    @cached_property
    def _groups(self) -> dict[type, list[Any]]:
        groups: dict[type, list[Any]] = defaultdict(list)
        level: list[Any] = [self.tree]
        for _ in range(MAX_DEPTH):
            below: list[Any] = []
            for node in level:
                kind: type = node.__class__
                groups[kind].append(node)
                for name in _CHILD_FIELDS.get(kind, ()):
                    child = getattr(node, name)
                    if child.__class__ is list:
                        below += child
                    elif child is not None:
                        below.append(child)
            if not below:
                return groups
            level = below
        raise SourceError(f"nested deeper than {MAX_DEPTH} levels")


_LEAF_FIELDS = {"ctx", "op", "ops", "id", "attr", "arg", "name", "asname", "module", "level", "type_comment", "kind"}
_CHILD_FIELDS: dict[type, tuple[str, ...]] = {
    kind: tuple(name for name in kind._fields if name not in _LEAF_FIELDS)
    for kind in vars(ast).values()
    if isinstance(kind, type) and issubclass(kind, ast.AST) and kind is not ast.Constant
}
