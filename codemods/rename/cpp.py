"""Private C++ data members.

Every token of the name is renamed or none is, so it is enough to show that each token means a private member.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from tree_sitter import Node

from annotbot.codemods.cpp.bindings import DEFINER
from annotbot.codemods.cpp.declarations import Record
from annotbot.codemods.cpp.unit import SUFFIXES, Unit, Units, ancestors, text_of
from annotbot.codemods.project.index import Project
from annotbot.codemods.rename.cpp_scopes import Scopes
from annotbot.codemods.rename.plan import Member, UnsafeError, offsets_of
from annotbot.codemods.rename.spelling import snake_case
from annotbot.codemods.rename.words import Words

_RESERVED = re.compile(
    r"(static|dynamic|const|reinterpret)_cast|static_assert|thread_local|co_(await|return|yield)"
    r"|(and|or|xor|not)_eq|\w+_t|va_(list|start|arg|end|copy)"
)
_DEFINE = re.compile(rb"^[ \t]*#[ \t]*define[ \t]+(\w+)\(((?:\\\r?\n|[^\n])*)", re.MULTILINE)
_MEMBERS = ("field_declaration", "function_definition")
_PASTE = re.compile(r"\w+(?:\s*##\s*\w+)+")


class CppMembers:
    """A view of the project."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._units = project.view(Units)
        self._scopes = project.view(Scopes)

    def members(self, path: Path) -> Iterator[Member]:
        unit = self._units.at(path)
        for record in self._scopes.records(unit):
            for member in record.members:
                if not member.is_function and not member.is_constant:
                    owner = "::".join(record.path)
                    yield Member(member.name, owner, path, unit.line(member.node), member.access == "private")

    def places(self, name: str) -> dict[Path, list[int]]:
        """Raises `UnsafeError`."""
        words = self._project.view(Words)
        units = [self._units.at(path) for path in words.code_files(name, SUFFIXES)]
        owners = [r for unit in units for r in self._scopes.records(unit) if any(m.name == name for m in r.members)]
        for record in owners:
            for member in (member for member in record.members if member.name == name):
                if member.access != "private" or member.is_function:
                    reason = f"is also a member of {record.path[-1] or 'a class'} that is not private data"
                    raise self._unsafe(reason, record.unit, member.node.start_byte)
            self._check_complete(record)
        self._check_collision(name)
        self._check_pasting(name)
        found = {unit.source.path: self._offsets(unit, name, owners) for unit in units}
        return {path: offsets for path, offsets in found.items() if offsets}

    def _unsafe(self, reason: str, unit: Unit, offset: int) -> UnsafeError:
        return UnsafeError(self._project, reason, unit.source.path, unit.source.line_of(offset))

    def _check_complete(self, record: Record) -> None:
        """Headers are often shipped without their sources, where most uses would be."""
        declarations = ((m, next(a for a in ancestors(m.node) if a.type in _MEMBERS)) for m in record.members)
        elsewhere = [
            member
            for member, node in declarations
            if member.is_function and member.type and node.type == "field_declaration"
            if not re.search(r"=\s*(0|delete|default)\s*;$", text_of(node))
        ]
        names = "|".join(member.name for member in elsewhere)
        definition = re.compile(rf"\b{re.escape(record.path[-1])}\s*(<[^;{{}}]*>)?\s*::\s*({names})\b".encode())
        files = self._project.view(Words).files(record.path[-1])
        if elsewhere and not any(definition.search(self._project.data(path)) for path in files):
            reason = f"may be used by the methods of {record.path[-1]}, whose source is not in the project"
            raise self._unsafe(reason, record.unit, elsewhere[0].node.start_byte)

    def _check_collision(self, name: str) -> None:
        """Anywhere in the project: a derived class or a macro may know the new name as something else."""
        words = self._project.view(Words)
        if _RESERVED.fullmatch(snake_case(name)):
            raise UnsafeError(self._project, f"collides with {snake_case(name)}, which C++ reserves")
        for rival in words.rivals(name):
            for unit in (self._units.at(path) for path in words.files(rival) if path.suffix in SUFFIXES):
                for offset in offsets_of(rival, unit.text):
                    if (piece := unit.piece_at(offset)) is None or piece.kind == "directive":
                        raise self._unsafe(f"collides with {rival}", unit, offset)

    @cached_property
    def _macros(self) -> dict[str, tuple[Path, str]]:
        """The project's function-like macros."""
        paths = (path for path in self._project.all_files if path.suffix in SUFFIXES)
        found: dict[str, tuple[Path, str]] = {}
        for path in paths:
            for name, rest in _DEFINE.findall(self._project.data(path)):
                if b"##" in rest or name.decode() not in found:
                    found[name.decode()] = path, rest.decode("latin-1")
        return found

    def _check_pasting(self, name: str) -> None:
        words = self._project.view(Words)
        for macro, (path, rest) in self._macros.items():
            parameters = re.findall(r"\w+", rest.partition(")")[0])
            for paste in _PASTE.findall(rest) if "##" in rest else ():
                parts = re.findall(r"\w+", paste)
                match = re.fullmatch("".join("(.+)" if part in parameters else part for part in parts[:5]), name)
                users = set(words.files(macro))
                if match and set(parts) - set(parameters) and all(users & set(words.files(g)) for g in match.groups()):
                    raise UnsafeError(self._project, f"may be pasted together by the macro {macro}", path)

    def _offsets(self, unit: Unit, name: str, owners: list[Record]) -> list[int]:
        offsets = list(offsets_of(name, unit.text))
        in_code = False
        for offset in offsets:
            if (piece := unit.piece_at(offset)) is None:
                in_code = True
                node = unit.root.descendant_for_byte_range(offset, offset + len(name))
                if reason := self._obstacle(unit, node, name, owners):
                    raise self._unsafe(reason, unit, offset)
            elif piece.kind != "comment":
                raise self._unsafe(
                    "appears in a string" if piece.kind == "string" else "appears in a macro", unit, offset
                )
        if in_code and not name.startswith(("_", "m_")) and not name.endswith("_"):
            return [offset for offset in offsets if unit.piece_at(offset) is None]  # A comment may mean something else.
        return offsets if in_code else []

    def _obstacle(self, unit: Unit, node: Node | None, name: str, owners: list[Record]) -> str | None:
        if node is None or text_of(node) != name:
            return "appears in a macro"
        for callee in _callees(unit, node):
            if DEFINER.fullmatch(callee):
                return "appears in a binding"
            if callee in self._macros or re.fullmatch(r"[A-Z][A-Z\d_]{2,}", callee):
                return f"appears in the macro {callee}"
        return None if self._scopes.means_member(unit, node, owners) else "has a use that cannot be resolved"


def _callees(unit: Unit, node: Node) -> Iterator[str]:
    """The name before each parenthesis that is open at the node. A macro's arguments need not parse."""
    for around in ancestors(node):
        opening = next((child for child in around.children[:3] if child.type == "("), None)
        if opening is not None and opening.start_byte < node.start_byte:
            before = unit.text[max(opening.start_byte - 120, 0) : opening.start_byte]
            if word := re.search(r"\b\w+(?=\s*$)", before):
                yield word[0]
