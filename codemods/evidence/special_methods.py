"""The signatures that the data model fixes."""

from __future__ import annotations

from annotbot.codemods.slots import Kind, Slot
from annotbot.codemods.types.model import (
    BOOL,
    BYTES,
    COMPLEX,
    FLOAT,
    INT,
    NONE,
    OBJECT,
    STR,
    TYPE,
    Type,
    generic,
    optional,
)

_RETURNS = {
    **dict.fromkeys(["init", "del", "init_subclass", "post_init", "set_name", "set", "delete"], NONE),
    **dict.fromkeys(["setattr", "delattr", "setitem", "delitem", "setstate"], NONE),
    **dict.fromkeys(["str", "repr", "format"], STR),
    **dict.fromkeys(["len", "hash", "int", "index", "sizeof", "length_hint"], INT),
    **dict.fromkeys(["bool", "contains", "instancecheck", "subclasscheck"], BOOL),
    "bytes": BYTES,
    "float": FLOAT,
    "complex": COMPLEX,
}
_ERROR = Type("builtins:BaseException")
_EXIT = (optional(generic(TYPE, _ERROR)), optional(_ERROR), optional(Type("types:TracebackType")))
_PARAMETERS = {
    **dict.fromkeys(["exit", "aexit"], _EXIT),
    **dict.fromkeys(["eq", "ne"], (OBJECT,)),
    **dict.fromkeys(["getattr", "getattribute", "setattr", "delattr", "format"], (STR,)),
}


def special_type(slot: Slot) -> Type | None:
    function = slot.function
    if function.receiver is None or not (function.name.startswith("__") and function.name.endswith("__")):
        return None
    name = function.name[2:-2]
    if slot.kind is Kind.RETURN:
        return _RETURNS.get(name)
    if slot.node is function.node.args.vararg:
        return OBJECT if name in ("exit", "aexit") else None
    known = dict(zip(function.node.args.args[1:], _PARAMETERS.get(name, ()), strict=False))
    return next((type_ for parameter, type_ in known.items() if parameter is slot.node), None)
