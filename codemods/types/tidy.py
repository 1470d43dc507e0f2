"""From the type that a value has to the type that a person would write."""

from __future__ import annotations

from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Class, Module, Origin
from annotbot.codemods.types.model import (
    ANY,
    BOOL,
    CALLABLE,
    DICT,
    ELLIPSIS,
    FLOAT,
    GENERATOR,
    INT,
    ITERABLE,
    ITERATOR,
    LIST,
    MAPPING,
    NEVER,
    NONE,
    PARAMETERS,
    SELF,
    SEQUENCE,
    SET,
    TUPLE,
    TYPE,
    UNION,
    Type,
    generic,
    is_literal,
    members,
    union,
)
from annotbot.codemods.types.reading import TypeReader
from annotbot.codemods.types.relations import Relations, tuple_element, widened

MAX_MEMBERS = 4
MAX_DEPTH = 3
_MAX_TUPLE = 6
_NDARRAY = "numpy:ndarray"
#: Standard classes that code receives but that nobody names.
_BY_THEIR_BASE = {"builtins:zip", "builtins:map", "builtins:filter", "builtins:enumerate", "builtins:reversed"}
_PUBLIC_BASES = (
    *(f"typing:{name}" for name in ("KeysView", "ValuesView", "ItemsView", "TextIO", "BinaryIO", "IO")),
    ITERATOR,
    MAPPING,
    SEQUENCE,
    ITERABLE,
)


def is_test(module: Module) -> bool:
    parts = module.name.split(".")
    named = parts[-1].startswith("test_") or parts[-1].endswith("_test") or parts[-1] == "conftest"
    return module.origin is Origin.PROJECT and (named or "tests" in parts or "test" in parts[:-1])


class Tidy:
    """Use it through `project.view`."""

    def __init__(self, project: Project) -> None:
        self._reader = project.view(TypeReader)
        self._relations = project.view(Relations)
        self._hierarchy = project.hierarchy
        self._done: dict[Type, Type] = {}

    def __call__(self, type_: Type) -> Type:
        """Generics filled in, like members merged, size capped. What cannot be written becomes `ANY`."""
        found = self._done.get(type_)
        if found is None:
            found = self._done[type_] = self._tidy(type_, MAX_DEPTH)
        return found

    def _tidy(self, type_: Type, room: int) -> Type:
        if type_.name == UNION:
            return self._union([self._tidy(member, room) for member in type_.args], room)
        if type_ in (NONE, ELLIPSIS, SELF) or is_literal(type_):
            return type_
        if type_.name == PARAMETERS:
            return Type(PARAMETERS, tuple(self._argument(item, room + 1) for item in type_.args))
        if type_ == NEVER or not type_.is_named or self._reader.is_variable(type_):
            return ANY
        if room == 0 and type_.args:
            return ANY
        if type_.name == CALLABLE:
            parameters, result = type_.args if len(type_.args) == 2 else (ELLIPSIS, ANY)
            parameters = self._tidy(parameters, room - 1) if parameters.name == PARAMETERS else ELLIPSIS
            unknown = parameters.args and all(item == ANY for item in parameters.args)
            return generic(CALLABLE, ELLIPSIS if unknown else parameters, self._argument(result, room))
        cls = self._reader.class_of(type_)
        if cls is not None and self._is_unnameable(cls, type_):
            ancestors = self._relations.ancestors(type_)
            base = next((ancestors[name] for name in _PUBLIC_BASES if name in ancestors), ANY)
            return self._tidy(base, room)
        return Type(type_.name, self._arguments(type_, cls, room))

    def _is_unnameable(self, cls: Class, type_: Type) -> bool:
        if cls.module.origin is Origin.PROJECT:
            return cls.is_local
        internal = cls.module.name in ("_typeshed", "_collections_abc", "itertools")
        return (
            internal or cls.name.startswith("_") or "type_check_only" in cls.decorators or type_.name in _BY_THEIR_BASE
        )

    def _argument(self, type_: Type, room: int) -> Type:
        found = self._tidy(type_, room - 1) if room > 0 else ANY
        return ANY if ANY in members(found) else found

    def _arguments(self, type_: Type, cls: Class | None, room: int) -> tuple[Type, ...]:
        if type_.name == _NDARRAY:
            return ()  # Shapes and dtypes are beyond the evidence, and numpy gives them defaults.
        if type_.name == TUPLE and (len(type_.args) > _MAX_TUPLE or tuple_element(type_) == NEVER or not type_.args):
            return self._argument(tuple_element(type_), room), ELLIPSIS
        arguments = tuple(self._argument(argument, room) for argument in type_.args)
        if type_.name in (TUPLE, TYPE) or cls is None:
            return arguments or ((ANY,) if type_.name == TYPE else ())
        if type_.name == GENERATOR and len(arguments) == 1:
            return arguments[0], NONE, NONE
        wanted = len(self._relations.parameters(cls))
        return (*arguments, *[ANY] * wanted)[:wanted]

    def _union(self, found: list[Type], room: int) -> Type:
        kinds: dict[tuple[str, int], list[Type]] = {}
        for member in members(union(found)):
            kinds.setdefault((member.name, len(member.args) if member.name == TUPLE else 0), []).append(member)
        merged = [self._merge(group, room) for group in kinds.values()]
        kept = [m for m in merged if not any(other != m and self._absorbs(other, m) for other in merged)]
        classes = [member for member in kept if member != NONE and not is_literal(member)]
        base = self.common_base(classes) if len(classes) > 2 else None
        if base is not None:
            return union([base, *(member for member in kept if member not in classes)])
        return union(kept) if len(classes) <= MAX_MEMBERS else ANY

    def _merge(self, group: list[Type], room: int) -> Type:
        """`list[A] | list[B]` as `list[A | B]`. An unknown argument yields to a known one."""
        if len(group) == 1 or len({(len(member.args), ELLIPSIS in member.args) for member in group}) > 1:
            return (
                group[0] if len(group) == 1 else Type(group[0].name, self._arguments(Type(group[0].name), None, room))
            )
        columns = zip(*(member.args for member in group), strict=True)
        joined = [union(item for item in column if item != ANY) for column in columns]
        return self._tidy(Type(group[0].name, tuple(joined)), room)

    def _absorbs(self, wide: Type, narrow: Type) -> bool:
        if is_literal(narrow):
            return widened(narrow) == wide
        if narrow == BOOL or ANY in (wide, narrow):
            return False
        return (wide, narrow) == (FLOAT, INT) or (
            wide.name != narrow.name
            and wide.name in self._relations.ancestors(narrow)
            and self._relations.accepts(wide, narrow)
        )

    def common_base(self, types: list[Type]) -> Type | None:
        """The nearest class outside the standard library that all of them derive from."""
        chains = [self._relations.ancestors(type_) for type_ in types]
        for name, base in chains[0].items() if chains else ():
            cls = self._reader.class_of(base)
            if cls and cls.module.origin is not Origin.STANDARD and all(name in chain for chain in chains):
                return self(base)
        return None

    def abstract(self, type_: Type, sequence: str = SEQUENCE) -> Type:
        """With concrete containers replaced by the abstract ones that a parameter should ask for."""
        found: list[Type] = []
        for member in members(type_):
            if member.name in (LIST, SEQUENCE) or (member.name == SET and sequence == ITERABLE):
                member = Type(sequence, member.args)
            elif member.name == TUPLE and (ELLIPSIS in member.args or len(set(member.args)) == 1):
                member = generic(sequence, tuple_element(member))
            elif member.name == DICT:
                member = Type(MAPPING, member.args)
            found.append(member)
        return self(union(found))
