"""A type as annotation text."""

from __future__ import annotations

import ast
from collections.abc import Callable

from annotbot.codemods.types.model import NONE, PARAMETERS, TUPLE, UNION, VALUE, Type, is_literal, members

LITERAL = Type("typing:Literal")
_SCALAR_ORDER = {f"builtins:{name}": rank for rank, name in enumerate(["bool", "int", "float", "str", "bytes"])}


def spell(type_: Type, name_of: Callable[[Type], str] = lambda named: named.qualname, quote: str = '"') -> str:
    """`name_of` gives the name that a class, an alias or a `typing` form has where the text will stand."""
    if type_.name == UNION or is_literal(type_):
        values = [_value(member, quote) for member in members(type_) if is_literal(member)]
        others = sorted((member for member in members(type_) if not is_literal(member)), key=_reading_order)
        parts = [f"{name_of(LITERAL)}[{', '.join(values)}]"] if values else []
        return " | ".join([*parts, *(spell(member, name_of, quote) for member in others)])
    if type_ == Type(TUPLE, (Type(PARAMETERS),)):
        return f"{name_of(Type(TUPLE))}[()]"
    arguments = ", ".join(spell(argument, name_of, quote) for argument in type_.args)
    if type_.name == PARAMETERS:
        return f"[{arguments}]"
    head = name_of(Type(type_.name)) if type_.is_named else type_.name
    return f"{head}[{arguments}]" if arguments else head


def _reading_order(member: Type) -> tuple[bool, bool, int, str]:
    """Scalars, classes, containers, None."""
    return member == NONE, bool(member.args), _SCALAR_ORDER.get(member.name, 9), member.qualname


def _value(member: Type, quote: str) -> str:
    text = member.name.removeprefix(VALUE)
    value = ast.literal_eval(text)
    plain = isinstance(value, str) and text[1:-1] == value and quote not in value
    return f"{quote}{value}{quote}" if plain else text
