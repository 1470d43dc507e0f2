"""The modern names of the standard library's types, where they differ from typeshed's."""

from __future__ import annotations

from annotbot.codemods.project.index import Project
from annotbot.codemods.project.public import ImportPath
from annotbot.codemods.project.symbols import Branch, Module, Symbol
from annotbot.codemods.types.model import NONE, UNION, Type, union

TYPING_MODULES = ("typing", "typing_extensions")
_ABSTRACT = {
    *("AsyncGenerator", "AsyncIterable", "AsyncIterator", "Awaitable", "Callable", "Collection", "Container"),
    *("Coroutine", "Generator", "Hashable", "ItemsView", "Iterable", "Iterator", "KeysView", "Mapping", "MappingView"),
    *("MutableMapping", "MutableSequence", "MutableSet", "Reversible", "Sequence", "Sized", "ValuesView"),
}
_SUCCESSORS = {
    **{f"typing:{name}": f"builtins:{name.lower()}" for name in ("Dict", "FrozenSet", "List", "Set", "Tuple", "Type")},
    **{f"typing:{name}": f"collections:{name}" for name in ("ChainMap", "Counter", "OrderedDict")},
    **{f"typing:{name}": f"collections:{name.lower()}" for name in ("DefaultDict", "Deque")},
    **{f"typing:{name}": f"contextlib:Abstract{name}" for name in ("AsyncContextManager", "ContextManager")},
    "typing:Text": "builtins:str",
}
#: typeshed no longer marks what came with these versions.
_ADDED = {
    **dict.fromkeys(["typing.Final", "typing.Literal", "typing.Protocol", "typing.SupportsIndex"], (3, 8)),
    **dict.fromkeys(["typing.Annotated", "types.GenericAlias", "zoneinfo.ZoneInfo"], (3, 9)),
    **dict.fromkeys(["typing.Concatenate", "typing.ParamSpec", "typing.TypeAlias", "typing.TypeGuard"], (3, 10)),
    **dict.fromkeys(["types.EllipsisType", "types.NotImplementedType", "types.UnionType"], (3, 10)),
}
#: The views of a dict have no importable name: their public supertype, and the arguments that it keeps.
_VIEWS = {
    "dict_keys": ("KeysView", slice(0, 1)),
    "dict_values": ("ValuesView", slice(1, 2)),
    "dict_items": ("ItemsView", slice(0, 2)),
}


def modern(type_: Type) -> Type:
    """The same type without deprecated aliases and hidden classes."""
    arguments = tuple(map(modern, type_.args))
    if type_.name == UNION:
        return union(arguments)
    if type_.name == "types:NoneType":
        return NONE
    if type_.module in ("_collections_abc", "collections") and (view := _VIEWS.get(type_.qualname.removeprefix("_o"))):
        return Type(f"typing:{view[0]}", arguments[view[1]])
    return Type(_SUCCESSORS.get(type_.name, type_.name), arguments)


def typing_path(project: Project, name: str) -> ImportPath | None:
    """Where a name of `typing` comes from on the project's oldest Python."""
    if name in _ABSTRACT:
        return ImportPath("collections.abc", name)
    for module_name in TYPING_MODULES:
        module = project.find(module_name)
        binding = module and module.binding(name)
        if module and binding and not is_too_new(module, name):
            return ImportPath(module_name, name)
    return None


def is_too_new(module: Module, name: str) -> bool:
    """Whether the project's oldest Python lacks this name of a standard module."""
    binding = module.binding(name)
    is_marked = binding is not None and Branch.UNCHECKED in binding.branch
    return is_marked or module.version < _ADDED.get(f"{module.name}.{name}", (0, 0))


def is_same(found: Symbol | None, wanted: Symbol) -> bool:
    """A backport in `typing_extensions` is as good as its original, and a source file as good as its stub."""
    if found is None or found is wanted:
        return found is wanted
    homes = found.module.name, wanted.module.name
    return found.qualname == wanted.qualname and (homes[0] == homes[1] or all(h in TYPING_MODULES for h in homes))
