"""Types as small immutable trees. Equal types compare equal: unions are flat, sorted and without repeats."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Type(NamedTuple):
    """`name` is `module:Qualified.Name` for a class or an alias, and one of the forms below otherwise."""

    name: str
    args: tuple[Type, ...] = ()

    @property
    def module(self) -> str:
        """The defining module; empty for the forms that have none."""
        return self.name.partition(":")[0] if self.is_named else ""

    @property
    def qualname(self) -> str:
        return self.name.partition(":")[2] if self.is_named else self.name

    @property
    def is_named(self) -> bool:
        return ":" in self.name and not self.name.startswith(VALUE)


#: `A | B`
UNION = "|"
#: The parameter list of a `Callable`; with no arguments, also the `()` of `tuple[()]`.
PARAMETERS = "[]"
#: Starts the name of one literal value, followed by its repr. `='a' | ='b'` is spelled `Literal['a', 'b']`.
VALUE = "="

NONE = Type("None")
ELLIPSIS = Type("...")
#: Not known. It is spelled `Any` inside another type, and never written alone.
ANY = Type("typing:Any")
#: No value at all: the empty union.
NEVER = Type("typing:NoReturn")
SELF = Type("typing:Self")

BOOL = Type("builtins:bool")
BYTES = Type("builtins:bytes")
COMPLEX = Type("builtins:complex")
FLOAT = Type("builtins:float")
INT = Type("builtins:int")
OBJECT = Type("builtins:object")
STR = Type("builtins:str")

DICT = "builtins:dict"
LIST = "builtins:list"
SET = "builtins:set"
TUPLE = "builtins:tuple"
TYPE = "builtins:type"
# typeshed defines the abstract containers in `typing`. They are imported from `collections.abc`.
CALLABLE = "typing:Callable"
GENERATOR = "typing:Generator"
ITERABLE = "typing:Iterable"
ITERATOR = "typing:Iterator"
MAPPING = "typing:Mapping"
SEQUENCE = "typing:Sequence"


def generic(name: str, *args: Type) -> Type:
    return Type(name, args)


def literal(value: str | bytes | int) -> Type:
    return Type(f"{VALUE}{value!r}")


def is_literal(type_: Type) -> bool:
    return type_.name.startswith(VALUE)


def members(type_: Type) -> tuple[Type, ...]:
    return type_.args if type_.name == UNION else () if type_ == NEVER else (type_,)


def union(types: Iterable[Type]) -> Type:
    """An unknown member stays a member: `int | Any` says that part of the value is known."""
    found: set[Type] = set()
    for type_ in types:
        if type_.name == UNION:
            found.update(type_.args)
        else:
            found.add(type_)
    found.discard(NEVER)
    return Type(UNION, tuple(sorted(found))) if len(found) > 1 else found.pop() if found else NEVER


def optional(type_: Type) -> Type:
    return union((type_, NONE))


def without(type_: Type, *dropped: Type) -> Type:
    if type_.name != UNION:
        return NEVER if type_ in dropped else type_
    return union(member for member in type_.args if member not in dropped)


def walk(type_: Type) -> Iterator[Type]:
    yield type_
    for argument in type_.args:
        yield from walk(argument)


def depth(type_: Type) -> int:
    inner = max(map(depth, type_.args), default=0)
    return inner if type_.name in (UNION, PARAMETERS) else inner + 1
