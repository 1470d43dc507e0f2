"""The Python type of a bound field, in names that the stub already has."""

from __future__ import annotations

import re

from annotbot.codemods.cpp.bindings import Member, split_arguments
from annotbot.codemods.cpp.unit import field, name_path, text_of
from annotbot.codemods.project.symbols import Import, Module
from annotbot.codemods.stubs.native import Native, sole
from annotbot.codemods.stubs.stub import holder_at

_SCALARS = {
    "bool": r"bool",
    "float": r"float|(long )?double",
    "str": r"w?char(_t)?( ?\*)?|(std::)?(w|u16|u32)?string(_view)?",
    "int": r"((unsigned|signed|short|long|int) ?)+|(un)?signed char"
    r"|(std::|py::)?(u?int(8|16|32|64|ptr)|s?size|ptrdiff)_t",
}
_WRAPPERS = {"int_": "int", "float_": "float", "bool_": "bool", "str": "str", "bytes": "bytes"}
_CONTAINERS = {
    **dict.fromkeys(("vector", "list", "deque", "array", "valarray"), ("list", 1)),
    **dict.fromkeys(("set", "unordered_set"), ("set", 1)),
    **dict.fromkeys(("map", "unordered_map"), ("dict", 2)),
    **dict.fromkeys(("pair", "tuple"), ("tuple", None)),
}
_POINTERS = {"shared_ptr", "unique_ptr", "intrusive_ptr"}
_DURATION = re.compile(r"(std::)?chrono::(duration<.*|(nano|micro|milli)?seconds|minutes|hours)")


def cpp_type(native: Native, member: Member) -> str | None:
    """The declared type behind `&Class::member`, or the stated result of a lambda."""
    target = member.target
    if target is not None and target.type == "lambda_expression":
        declarator = field(target, "declarator")
        results = [c for c in (declarator.named_children if declarator else ()) if c.type == "trailing_return_type"]
        return text_of(results[0]).removeprefix("->") if results else None
    if target is None or target.type != "pointer_expression":
        return None
    *scope, name = name_path(text_of(field(target, "argument"))) or ("",)
    record = sole(native.records(scope[-1]), "::".join(scope)) if scope else None
    types = {declared.type for declared in record.members if declared.name == name} if record else set[str]()
    return types.pop() if len(types) == 1 else None


def python_type(native: Native, stub: Module, written: str, depth: int = 0) -> str | None:
    text = " ".join(re.sub(r"\b(const|volatile|struct|class|enum)\b|&", " ", written).split()).removeprefix("::")
    if scalar := next((name for name, pattern in _SCALARS.items() if re.fullmatch(pattern, text)), None):
        return scalar
    if _DURATION.fullmatch(text):
        return _imported(stub, "datetime.timedelta")
    path = name_path(text)
    if len(path) == 2 and path[0] in ("py", "nb", "pybind11", "nanobind"):
        return _WRAPPERS.get(path[1])
    if text.endswith(("*", "]")) or not path or depth > 8:
        return None  # Whether a pointer may be null is not written down.
    if bound := native.bound_as(text):
        paths = {found.path for found in bound}
        return ".".join(bound[0].path) if len(paths) == 1 and holder_at(stub, bound[0].path) else None
    if not text.endswith(">"):
        return None
    container, count = _CONTAINERS.get(path[-1], ("", 1)) if path[:-1] in ((), ("std",)) else ("", 1)
    arguments = [python_type(native, stub, argument, depth + 1) for argument in split_arguments(text)[:count]]
    if not arguments or None in arguments:
        return None
    inner = ", ".join(filter(None, arguments))
    if container:
        return f"{_imported(stub, f'typing.{container.title()}', by_name=True) or container}[{inner}]"
    if path[-1] == "optional":
        optional = _imported(stub, "typing.Optional", by_name=True)
        return f"{optional}[{inner}]" if optional else f"{inner} | None"
    return inner if path[-1] in _POINTERS else None


def class_variable(stub: Module, type_: str) -> str:
    name = _imported(stub, "typing.ClassVar")
    return f"{name}[{type_}]" if name else type_


def _imported(stub: Module, dotted: str, by_name: bool = False) -> str | None:
    """How the stub can spell it. With `by_name`, a plain `import typing` is no sign that the stub prefers it."""
    imports = [b for group in stub.bindings.values() for b in group if isinstance(b, Import)]
    module, _, name = dotted.rpartition(".")
    spellings = [found.name for found in imports if found.dotted == dotted]
    through_module = (f"{found.name}.{name}" for found in imports if found.dotted == module)
    spellings += [spelled for spelled in through_module if not by_name or spelled in stub.source.text]
    return next(iter(spellings), None)
