"""What pybind11 and nanobind calls expose to Python."""

from __future__ import annotations

import dataclasses
import re
from dataclasses import dataclass
from enum import StrEnum

from tree_sitter import Node

from annotbot.codemods.cpp.declarations import declared
from annotbot.codemods.cpp.unit import Unit, ancestors, field, name_path, text_of

#: Finds the files that are worth parsing.
MENTION = re.compile(rb"class_\b|enum_\b|native_enum|(?:\.|->)\s*def\w*\s*\(|_MODULE\s*\(")
DEFINER = re.compile(r"def(_\w+)?")

_MODULE = re.compile(r"\b(?:PYBIND11(?:_EMBEDDED)?|NB)_MODULE\s*\(\s*(\w+)\s*,\s*(\w+)")
_OPENER = re.compile(r"\w*class_|enum_|native_enum|bind_vector|bind_map|(register_(local_)?)?exception")


class Kind(StrEnum):
    VALUE = "enum member"
    FIELD = "field"
    FUNCTION = "function"
    ATTRIBUTE = "attribute"


@dataclass(frozen=True)
class Member:
    name: str
    kind: Kind
    unit: Unit
    #: Its name, in quotes.
    node: Node
    #: The enumerator, the pointer to a member or the getter.
    target: Node | None
    read_only: bool = False
    static: bool = False


@dataclass(eq=False)
class Bound:
    """A module, a class or an enum."""

    #: The last part of the module's name; empty where the file does not say.
    module: str
    #: Its qualified name in Python; empty for a module.
    path: tuple[str, ...]
    unit: Unit
    offset: int = 0
    in_submodule: bool = False
    cpp_type: str = ""
    is_enum: bool = False
    exports_values: bool = False
    #: It has members whose names cannot be read.
    is_open: bool = False
    #: Members are added here to a class that is opened elsewhere, and known only by `cpp_type`.
    is_extension: bool = False
    members: list[Member] = dataclasses.field(default_factory=list[Member])


def read_bindings(unit: Unit) -> list[Bound]:
    return _Reader(unit).read()


class _Reader:
    """Runs the binding calls in source order, following the variables that hold modules and classes."""

    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._modules = [m for m in _MODULE.finditer(unit.text) if not unit.piece_at(m.start())]
        self._found: list[Bound] = []
        self._results: dict[int, Bound | None] = {}
        #: For each name, the end of the block that declares it and what it holds.
        self._variables: dict[str, list[tuple[int, Bound | None]]] = {}
        self._roots: dict[str, Bound] = {}
        self._aliases = {
            text_of(field(node, "name")): text_of(field(node, "type")) for node in unit.nodes("alias_declaration")
        }

    def read(self) -> list[Bound]:
        nodes = self._unit.nodes("call_expression", "declaration", "parameter_declaration", "assignment_expression")
        # By their ends, so that a call comes after its receiver and arguments, however long the chain.
        for node in sorted(nodes, key=lambda node: (node.end_byte, -node.start_byte)):
            if node.type == "call_expression":
                self._results[node.id] = self._call(node)
            elif node.type == "assignment_expression":
                self._assign(node)
            else:
                self._declare(node)
        return self._found

    def _value(self, node: Node | None) -> Bound | None:
        while node is not None and node.type in ("parenthesized_expression", "pointer_expression"):
            node = next(iter(node.named_children), None)
        if node is None or node.type != "identifier":
            return node and self._results.get(node.id)
        held = (bound for end, bound in reversed(self._variables.get(text_of(node), ())) if node.start_byte < end)
        module = next((m for m in reversed(self._modules) if m.start() < node.start_byte), None)
        return next(held, self._root(module[1]) if module and module[2] == text_of(node) else None)

    def _root(self, name: str) -> Bound:
        name = "" if name.isupper() else name  # The build defines it.
        if name not in self._roots:
            self._roots[name] = self._add(Bound(name, (), self._unit))
        return self._roots[name]

    def _add(self, bound: Bound) -> Bound:
        self._found.append(bound)
        return bound

    def _declare(self, node: Node) -> None:
        type_ = text_of(field(node, "type"))
        for variable in declared(node):
            declarator = variable.node.parent
            value = field(declarator, "value")
            if value is not None and value.type in ("argument_list", "initializer_list"):
                bound = self._open(type_, value)
            else:
                bound = self._value(value)
            if bound is None and re.search(r"\bmodule_?\b", type_ + text_of(value)[-40:]):
                imported = "import" in text_of(value)[:40]
                bound = None if imported else self._root("")
            elif bound is None and value is None and self._opener(type_):
                bound = self._add(Bound("", (), self._unit, cpp_type=_first_argument(type_), is_extension=True))
            blocks = ("compound_statement", "function_definition", "lambda_expression", "translation_unit")
            block = next((around for around in ancestors(node) if around.type in blocks), node)
            if bound is not None or variable.name in self._variables:
                self._variables.setdefault(variable.name, []).append((block.end_byte, bound))

    def _assign(self, node: Node) -> None:
        left = field(node, "left")
        callee = field(left, "function")
        if text_of(field(callee, "field")) == "attr" and (owner := self._value(field(callee, "argument"))):
            self._member(owner, Kind.ATTRIBUTE, "attr", field(left, "arguments"))

    def _opener(self, type_: str) -> str | None:
        name = (name_path(type_) or ("",))[-1]
        name = (name_path(self._aliases.get(name, name)) or ("",))[-1]
        return name if _OPENER.fullmatch(name) else None

    def _open(self, type_: str, arguments: Node) -> Bound | None:
        opener = self._opener(type_)
        if opener is None or arguments.named_child_count < 2:
            return None
        scope, name = arguments.named_children[:2]
        cpp_type = _first_argument(type_ if "<" in type_ else self._aliases.get(type_, ""))
        outer = self._value(scope) or self._root("")
        if (text := _string(name)) is None:
            outer.is_open = True
            return None
        bound = Bound(outer.module, (*outer.path, text), self._unit, name.start_byte, outer.in_submodule, cpp_type)
        bound.is_enum, bound.is_open = "enum" in opener, opener.startswith("bind_")
        return self._add(bound)

    def _call(self, node: Node) -> Bound | None:
        callee, arguments = field(node, "function"), field(node, "arguments")
        if callee is None or arguments is None:
            return None
        if callee.type != "field_expression":
            return self._open(text_of(callee), arguments) if callee.type != "call_expression" else None
        method = text_of(field(callee, "field"))
        owner = self._value(field(callee, "argument"))
        if owner is None:
            return None
        if method == "def_submodule":
            name = _string(next(iter(arguments.named_children), None))
            return self._add(Bound(name or "?", (), self._unit, node.start_byte, in_submodule=True))
        if method == "export_values":
            owner.exports_values = True
        elif method == "value":
            self._member(owner, Kind.VALUE, method, arguments)
        elif method in ("def", "def_static"):
            self._member(owner, Kind.FUNCTION, method, arguments)
        elif DEFINER.fullmatch(method) and method != "def_buffer":
            self._member(owner, Kind.FIELD, method, arguments)
        elif not method.startswith("cast"):
            return None
        return owner

    def _member(self, owner: Bound, kind: Kind, method: str, arguments: Node | None) -> None:
        first, target, *_ = [*(arguments.named_children if arguments else ()), None, None]
        name = _string(first)
        if first is None or name is None:
            # Constructors and operators have special names, which are not compared.
            owner.is_open |= not re.search(r"\b(init\w*|pickle|self|new_)\b", text_of(first)[:80])
            return
        read_only = re.search("readonly|_ro(_|$)", method) is not None
        read_only |= arguments is not None and [text_of(a) for a in arguments.named_children[2:3]] == ["nullptr"]
        owner.members.append(Member(name, kind, self._unit, first, target, read_only, method.endswith("_static")))


def _string(node: Node | None) -> str | None:
    match = re.fullmatch(r'"([^"\\?]*)"', text_of(node)) if node and node.type == "string_literal" else None
    return match and match[1]


def split_arguments(type_: str) -> list[str]:
    """The template arguments of `a<b, c<d, e>>`."""
    found: list[str] = [""]
    depth = 0
    for character in type_[type_.find("<") + 1 : type_.rfind(">")] if "<" in type_ else "":
        depth += (character in "<(") - (character in ">)")
        if character == "," and not depth:
            found.append("")
        else:
            found[-1] += character
    return [argument.strip() for argument in found if argument.strip()]


def _first_argument(type_: str) -> str:
    return next(iter(split_arguments(type_)), "")
