"""Whether an annotation can be evaluated where it stands, on the project's oldest Python."""

from __future__ import annotations

from collections.abc import Callable

from annotbot.codemods.editing.naming import Reference
from annotbot.codemods.editing.standard import TYPING_MODULES
from annotbot.codemods.project.symbols import Branch, Class, Function, Import, Origin, Scope, Variable
from annotbot.codemods.types.model import UNION, Type, is_literal
from annotbot.codemods.types.spelling import LITERAL

#: Their classes take subscripts from Python 3.9. Many others are generic only in their stubs.
_SUBSCRIPTABLE = {"typing", "collections"}
_GENERIC_BUILTINS = {"dict", "frozenset", "list", "set", "tuple", "type"}


def can_evaluate(type_: Type, function: Function, reference: Callable[[Type], Reference]) -> bool:
    version = function.module.version
    if is_literal(type_):
        return _is_bound(reference(LITERAL), function)
    if type_.name == UNION and not all(map(is_literal, type_.args)):
        operands = [reference(member) for member in type_.args if member.is_named]
        if version < (3, 10) or not all(map(_supports_or, operands)):
            return False
    elif type_.is_named:
        found = reference(type_)
        if not _is_bound(found, function) or (type_.args and not _takes_subscript(found, version)):
            return False
    return all(can_evaluate(argument, function, reference) for argument in type_.args)


def _is_bound(reference: Reference, function: Function) -> bool:
    """Whether the name surely has its value when the `def` runs."""
    binding, definition = reference.binding, reference.definition
    if reference.need is not None:
        return False
    if binding is None:
        return definition.module.name == "builtins" and "." not in reference.text
    if any(rival.branch is not Branch.ALWAYS for rival in binding.scope.bindings[binding.name]):
        return False
    # A stub may declare what the module lacks, and a module in an import cycle may not have got that far.
    is_reliable = definition.module.origin is Origin.STANDARD and not definition.name.startswith("_")
    if "." in reference.text and isinstance(binding, Import) and not is_reliable:
        return False
    holder: Scope = function
    while holder.parent is not None and holder.parent is not binding.scope:
        holder = holder.parent
    assert isinstance(holder, Class | Function)
    return all((rival.node.end_lineno or 0) < holder.node.lineno for rival in binding.scope.bindings[binding.name])


def _takes_subscript(reference: Reference, version: tuple[int, int]) -> bool:
    definition, binding = reference.definition, reference.binding
    if isinstance(binding, Import) and binding.source in TYPING_MODULES:
        return True
    if definition.module.name == "builtins":
        return version >= (3, 9) and definition.name in _GENERIC_BUILTINS
    # `collections.abc.Callable` mishandles its parameter list before 3.9.2.
    return (
        version >= ((3, 10) if definition.name == "Callable" else (3, 9)) and definition.module.name in _SUBSCRIPTABLE
    )


def _supports_or(reference: Reference) -> bool:
    """A class of a stub may be a function at run time, as `threading.Lock` is, and an alias may be a string."""
    definition = reference.definition
    if definition.module.name in ("builtins", "collections", "datetime", "decimal", "pathlib", *TYPING_MODULES):
        return True
    if isinstance(definition, Function | Variable) or definition.module.is_stub:
        return False
    return definition.decorators <= {"dataclass", "final", "total_ordering"} and not definition.node.keywords
