"""The classes and enums that a C++ file defines."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from tree_sitter import Node

from annotbot.codemods.cpp.unit import Unit, ancestors, field, name_path, text_of

RECORDS = ("class_specifier", "struct_specifier", "union_specifier")
_NAMES = ("identifier", "field_identifier")


@dataclass(frozen=True)
class Declared:
    """A data member, a method, a variable or a parameter."""

    name: str
    node: Node
    #: As written, with the `*` and `[]` of the declarator. Of a function, what it returns.
    type: str
    is_function: bool
    is_constant: bool
    access: str = ""


@dataclass(frozen=True)
class Record:
    #: The classes around it and its own name, without namespaces.
    path: tuple[str, ...]
    unit: Unit
    node: Node
    members: tuple[Declared, ...]


@dataclass(frozen=True)
class Enumerator:
    name: str
    node: Node
    #: Known where it is written as a number or counted on from one.
    value: int | None


@dataclass(frozen=True)
class Enumeration:
    path: tuple[str, ...]
    unit: Unit
    node: Node
    is_scoped: bool
    members: tuple[Enumerator, ...]


def records(unit: Unit) -> list[Record]:
    bodies = ((node, field(node, "body")) for node in unit.nodes(*RECORDS))
    return [Record(_path(node), unit, node, tuple(_members(node, body))) for node, body in bodies if body]


def enumerations(unit: Unit) -> list[Enumeration]:
    found: list[Enumeration] = []
    for node in unit.nodes("enum_specifier"):
        if body := field(node, "body"):
            scoped = any(child.type in ("class", "struct") for child in node.children)
            found.append(Enumeration(_path(node), unit, node, scoped, tuple(_enumerators(unit, body))))
    return found


def declared(declaration: Node, access: str = "") -> Iterator[Declared]:
    """What one declaration, definition or parameter names."""
    words = {text_of(child) for child in declaration.children if child.type.endswith(("specifier", "qualifier"))}
    constant = "constexpr" in words or {"static", "const"} <= words
    for top in declaration.children_by_field_name("declarator"):
        node: Node | None = top
        marks, is_function = "", False
        while node is not None and node.type not in _NAMES and node.type.endswith("declarator"):
            marks += {"pointer_declarator": "*", "array_declarator": "[]"}.get(node.type, "")
            is_function = node.type == "function_declarator" or (is_function and node.type != "pointer_declarator")
            node = field(node, "declarator") or next(reversed(node.named_children), None)
        if node is not None and node.type in _NAMES:
            type_ = text_of(field(declaration, "type")) + marks
            yield Declared(text_of(node), node, type_, is_function, constant, access)


def _path(node: Node) -> tuple[str, ...]:
    name = field(node, "name")
    if name is None and node.parent is not None and node.parent.type == "type_definition":
        name = field(node.parent, "declarator")
    outer = [text_of(field(around, "name")) for around in ancestors(node) if around.type in RECORDS]
    return (*(part for text in reversed(outer) for part in name_path(text)), *(name_path(text_of(name)) or ("",)))


def _members(record: Node, body: Node) -> Iterator[Declared]:
    access = "private" if record.type == "class_specifier" else "public"
    for child in body.named_children:
        if child.type == "access_specifier":
            access = text_of(child)
        elif child.type in ("field_declaration", "function_definition"):
            yield from declared(child, access)
        elif child.type in ("ERROR", "labeled_statement") and re.search("public|protected", text_of(child)):
            access = "unknown"


def _enumerators(unit: Unit, body: Node) -> Iterator[Enumerator]:
    following: int | None = 0
    around = unit.conditions_at(body.start_byte)
    for node in body.named_children:
        value = None
        if written := field(node, "value"):
            with suppress(ValueError):
                value = int(text_of(written).replace("'", "").rstrip("uUlL"), 0)
        else:
            value = following
        if node.type == "enumerator" and (name := field(node, "name")):
            yield Enumerator(text_of(name), name, value)
        certain = node.type == "enumerator" and unit.conditions_at(node.start_byte) == around
        following = value + 1 if value is not None and certain else None
