"""The calls that test one function: a base call, then one argument varied at a time."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from inspect import Parameter as Kinds

from annotbot.codemods.project.branches import last_name
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Class, Function, Origin, Variable
from annotbot.codemods.types.model import (
    ANY,
    BOOL,
    NONE,
    OBJECT,
    STR,
    TYPE,
    VALUE,
    Type,
    is_literal,
    members,
    walk,
)
from annotbot.codemods.types.reading import TypeReader
from annotbot.codemods.types.spelling import spell
from annotbot.codemods.typetests.names import Names, UntestableError
from annotbot.codemods.typetests.signature import Parameter, Signature, signatures

#: An argument: an expression, or a type, which stands for any of its values.
Operand = str | Type

_RESHAPING = {"contextmanager", "asynccontextmanager", "singledispatch", "singledispatchmethod"}


@dataclass(frozen=True)
class Call:
    text: str
    #: The operands that it uses, as they are declared.
    declarations: tuple[str, ...]
    imports: frozenset[str]
    is_base: bool
    #: The rule under which pyright must refuse it; empty if it must pass.
    rule: str


class Sweep:
    def __init__(self, project: Project, names: Names, forms: Sequence[Function]) -> None:
        """`forms` is the function, or its overloads."""
        self._project = project
        self._reader = project.view(TypeReader)
        self._names = names
        self._forms = forms
        self._operands: dict[Type, str] = {}

    def calls(self) -> list[Call]:
        """Raises `UntestableError`."""
        function = self._forms[0]
        if reshaping := function.decorators & _RESHAPING:
            raise UntestableError(f"@{min(reshaping)} changes its signature")
        if function.owner and (reason := self._class_obstacle(function, function.owner)):
            raise UntestableError(reason)
        found = [call for signature in signatures(self._project, self._forms) for call in self._calls(signature)]
        unique: dict[str, Call] = {}
        for call in found:
            unique.setdefault(call.text, call)
        return list(unique.values())

    def _class_obstacle(self, function: Function, owner: Class) -> str | None:
        reader = self._reader
        arguments = (base.slice for base in owner.node.bases if isinstance(base, ast.Subscript))
        parts = (node for argument in arguments for node in ast.walk(argument) if isinstance(node, ast.Name))
        if getattr(owner.node, "type_params", ()) or any(reader.variables(reader.read(owner, part)) for part in parts):
            return "its class is generic"
        if function.name == "__init__" or function.decorators & {"classmethod", "staticmethod"}:
            names = {name for cls in self._project.hierarchy.mro(owner) for name in cls.bindings}
            found = (self._project.names.member(owner, name) for name in names)
            if _is_protocol(owner) or any(isinstance(f, Function) and "abstractmethod" in f.decorators for f in found):
                return "its class is abstract"
        return None

    def _calls(self, signature: Signature) -> Iterator[Call]:
        choices = {parameter.name: self._choices(parameter) for parameter in signature.parameters}
        defaults = {name: found[0] for name, found in choices.items()}
        base = {p.name: defaults[p.name] for p in signature.parameters if p.is_needed}
        yield self._call(signature, base, defaults, is_base=True)
        for parameter in signature.parameters:
            for choice in choices[parameter.name] if parameter.type != ANY else ():
                yield self._call(signature, base | {parameter.name: choice}, defaults)
        if len(self._forms) > 1:
            return  # Another overload may take what this one refuses.
        for parameter in signature.parameters:
            if (wrong := self._wrong(parameter)) is not None:
                yield self._call(signature, base | {parameter.name: wrong}, defaults, rule="reportArgumentType")
        if any(not parameter.has_default for parameter in signature.parameters):
            yield self._call(signature, {}, defaults, rule="reportCallIssue")

    def _choices(self, parameter: Parameter) -> list[Operand]:
        found: list[Operand] = []
        for member in sorted(members(parameter.type), key=lambda member: (member == NONE, bool(member.args))):
            if member == BOOL:
                found += ["True", "False"]
            elif is_literal(member) or member == NONE:
                found.append(spell(member).removeprefix("Literal[").removesuffix("]"))
            elif member.name == TYPE and len(member.args) == 1 and len(members(member.args[0])) > 1:
                found += [Type(TYPE, (inner,)) for inner in members(member.args[0])]
            elif values := self._enum_members(member):
                found += [Type(f"{member.name}.{v}") for v in [v for v in values if v in parameter.named] or values]
            elif member != ANY:
                found.append(member)
        return found or [ANY]

    def _enum_members(self, type_: Type) -> list[str]:
        cls = self._reader.class_of(type_)
        if cls is None or not any(base.fullname == "enum.Enum" for base in self._project.hierarchy.mro(cls)):
            return []
        variables = (found for name in cls.bindings if isinstance(found := cls.binding(name), Variable))
        return [
            v.name for v in variables if v.value and not v.name.startswith("_") and last_name(v.value) != "nonmember"
        ]

    def _wrong(self, parameter: Parameter) -> Operand | None:
        """An argument that is sure to be refused, and as near to a right one as can be."""
        accepted = members(parameter.type)
        if parameter.is_generic or ANY in accepted or OBJECT in accepted:
            return None
        classes = list(filter(None, map(self._reader.class_of, accepted)))
        if any(
            cls.name == "Hashable" or (_is_protocol(cls) and cls.module.origin is not Origin.STANDARD)
            for cls in classes
        ):
            return None
        has_words = any(member.name.startswith(f"{VALUE}'") for member in accepted)
        takes_text = STR in accepted or any(cls.module.name == "typing" for cls in classes)
        return '"<not a choice>"' if has_words and not takes_text else OBJECT

    def _call(
        self,
        signature: Signature,
        given: Mapping[str, Operand],
        defaults: Mapping[str, Operand],
        is_base: bool = False,
        rule: str = "",
    ) -> Call:
        names = self._names
        names.take_imports()
        declarations: list[str] = []

        def spelled(operand: Operand) -> str:
            if isinstance(operand, str):
                return operand
            if isinstance(self._reader.symbol(operand), Variable) and "." in operand.qualname:
                return names.type(operand)  # A member of an enum.
            if operand not in self._operands:
                self._operands[operand] = names.operand(operand, set(self._operands.values()))
            declarations.append(f"{self._operands[operand]}: {names.type(operand)}")
            return self._operands[operand]

        function = self._forms[0]
        if function.owner and function.name != "__init__" and not function.decorators & {"staticmethod", "classmethod"}:
            callee = f"{spelled(self._reader.named(function.owner))}.{function.name}"
        else:
            callee = names.function(function).removesuffix(".__init__")
        arguments = [
            f"{keyword}={spelled(operand)}" if keyword else spelled(operand)
            for keyword, operand in _arguments(signature.parameters, given, defaults)
        ]
        text = f"{callee}({', '.join(arguments)})"
        text = f"await {text}" if signature.is_awaited else text
        if not rule:
            text = f"{names.typing('assert_type')}({text}, {self._result(signature.result)})"
        return Call(text, tuple(declarations), names.take_imports(), is_base, rule)

    def _result(self, type_: Type) -> str:
        """It is an expression, so what the oldest Python cannot evaluate goes in quotes."""
        version = self._project.options.python_version
        needs = (3, 10) if " | " in spell(type_) else (3, 9) if any(part.args for part in walk(type_)) else (3, 0)
        if version >= needs:
            return self._names.type(type_)
        text = self._names.type(type_, "'")
        return f'"{text}"' if '"' not in text and "\\" not in text else repr(text)


def _arguments(
    parameters: Sequence[Parameter], given: Mapping[str, Operand], defaults: Mapping[str, Operand]
) -> Iterator[tuple[str, Operand]]:
    """Each with its keyword, if it needs one. Those before a positional argument are filled in."""
    by_position = [
        index
        for index, p in enumerate(parameters)
        if p.name in given
        and p.kind != Kinds.KEYWORD_ONLY
        and (p.kind != Kinds.POSITIONAL_OR_KEYWORD or not p.has_default)
    ]
    for index, parameter in enumerate(parameters):
        if by_position and index <= by_position[-1]:
            yield "", given.get(parameter.name, defaults[parameter.name])
        elif parameter.name in given:
            yield parameter.name, given[parameter.name]


def _is_protocol(cls: Class) -> bool:
    return any(last_name(base) == "Protocol" for base in cls.node.bases)
