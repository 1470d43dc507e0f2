"""Whether a C++ name means a member of a given class, as far as declarations alone can tell."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from annotbot.codemods.cpp.declarations import RECORDS, Record, declared, records
from annotbot.codemods.cpp.unit import SUFFIXES, Unit, Units, ancestors, field, name_path, text_of
from annotbot.codemods.project.index import Project
from annotbot.codemods.rename.words import Words

_DECLARATIONS = ("declaration", "parameter_declaration", "optional_parameter_declaration", "for_range_loop")
_BLOCKS = ("compound_statement", "function_definition", "lambda_expression", "field_declaration", "translation_unit")
_MAX_STEPS = 8


class Scopes:
    """A view of the project. A type is known only by the words in it: `const Node*` and `ptr<Node>` mean `Node`."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._records: dict[Unit, list[Record]] = {}
        self._variables: dict[Unit, dict[str, list[tuple[range, Node, Node]]]] = {}

    def records(self, unit: Unit) -> list[Record]:
        if unit not in self._records:
            self._records[unit] = records(unit)
        return self._records[unit]

    def means_member(self, unit: Unit, node: Node, owners: Sequence[Record]) -> bool:
        if any(record.unit is unit and member.node == node for record in owners for member in record.members):
            return True
        names = {record.path[-1] for record in owners}
        parent = node.parent
        if parent is None:
            return False
        if parent.type == "field_expression" and field(parent, "field") == node:
            return not names.isdisjoint(self._type(unit, field(parent, "argument"), 0))
        if parent.type == "qualified_identifier":
            return not names.isdisjoint(name_path(text_of(field(parent, "scope"))))
        # What tree-sitter takes for a type may be an operand, as in `a_ * b;` or `sizeof(a_)`.
        is_plain = node.type in ("identifier", "type_identifier") or parent.type == "field_initializer"
        is_local = parent.type != "field_initializer" and self._local(unit, node) is not None
        return is_plain and not is_local and not names.isdisjoint(_classes_around(node))

    def _local(self, unit: Unit, use: Node) -> tuple[Node, Node] | None:
        """The declaration and the declared name of the variable or parameter that a name refers to."""
        if unit not in self._variables:
            found: dict[str, list[tuple[range, Node, Node]]] = {}
            for declaration in unit.nodes(*_DECLARATIONS):
                block = next(
                    (a for a in ancestors(declaration) if a.type in _BLOCKS or a.type == "declaration"), declaration
                )
                block = declaration if declaration.type == "for_range_loop" else block
                for variable in declared(declaration):
                    span = range(variable.node.start_byte, block.end_byte)
                    found.setdefault(variable.name, []).append((span, declaration, variable.node))
            self._variables[unit] = found
        visible = (
            entry for entry in reversed(self._variables[unit].get(text_of(use), ())) if use.start_byte in entry[0]
        )
        return next(((declaration, name) for _, declaration, name in visible), None)

    def _type(self, unit: Unit, node: Node | None, steps: int) -> set[str]:
        if node is None or steps > _MAX_STEPS:
            return set()
        match node.type:
            case "this":
                return set(_classes_around(node))
            case "identifier" if local := self._local(unit, node):
                declaration, name = local
                words = _words(text_of(field(declaration, "type")))
                value = field(declaration, "right") or next(
                    filter(None, (field(a, "value") for a in ancestors(name))), None
                )
                return self._type(unit, value, steps + 1) if "auto" in words else words
            case "identifier":
                return self._member_type(set(_classes_around(node)), text_of(node))
            case "field_expression":
                owner = self._type(unit, field(node, "argument"), steps + 1)
                name = text_of(field(node, "field"))
                passes_on = name in ("get", "front", "back", "at", "top", "lock", "second")
                return self._member_type(owner, name) or (owner if passes_on else set())
            case "call_expression" if re.search(r"(_cast|make_\w+)\s*<", text_of(field(node, "function"))[:40]):
                return _words(text_of(field(node, "function")))
            case "call_expression":
                return self._type(unit, field(node, "function"), steps + 1)
            case "new_expression" | "cast_expression":
                return _words(text_of(field(node, "type")))
            case "parenthesized_expression" | "pointer_expression" | "subscript_expression":
                return self._type(unit, next(iter(node.named_children), None), steps + 1)
            case _:
                return set()

    def _member_type(self, classes: set[str], name: str) -> set[str]:
        units = self._project.view(Units)
        paths = (path for path in self._project.view(Words).files(name) if path.suffix in SUFFIXES)
        owners = (record for path in paths for record in self.records(units.at(path)) if record.path[-1] in classes)
        return {word for record in owners for m in record.members if m.name == name for word in _words(m.type)}


def _classes_around(node: Node) -> Iterator[str]:
    """Those whose body holds the node, and those that qualify the function or static member being defined."""
    for around in ancestors(node):
        if around.type in RECORDS:
            yield from name_path(text_of(field(around, "name")))
        elif around.type in ("function_definition", "init_declarator"):
            declarator = field(around, "declarator")
            while declarator is not None and declarator.type.endswith("declarator"):
                declarator = field(declarator, "declarator") or next(reversed(declarator.named_children), None)
            while declarator is not None and declarator.type == "qualified_identifier":
                yield from name_path(text_of(field(declarator, "scope")))
                declarator = field(declarator, "name")


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
