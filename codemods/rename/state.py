"""Classes whose attribute names are keys of saved state."""

from __future__ import annotations

import ast
import re
from functools import cached_property
from pathlib import Path

from annotbot.codemods.project.branches import last_name
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Class, Module, Origin
from annotbot.codemods.rename.receivers import Receivers
from annotbot.codemods.types.model import ANY, ELLIPSIS, NONE, UNION, Type, is_literal
from annotbot.codemods.types.reading import TypeReader

_HOOKS = ("__getstate__", "__setstate__", "__reduce__", "__reduce_ex__", "state_dict", "__setattr__")
_MENTION = re.compile(rb"ickle|dill|joblib|shelve|yaml|\.save\(|__dict__|vars\(")
_PICKLERS = r"(\w*[pP]ickle|dill|joblib)"
_SAVER = re.compile(rf"{_PICKLERS}\.(dumps?|encode)|(torch|paddle)\.save|yaml\.dump")
_OPAQUE_SAVER = re.compile(rf"{_PICKLERS}\.Pickler|shelve\.open")
_LOADER = re.compile(rf"{_PICKLERS}\.(loads?|Unpickler)")

Place = tuple[Path, int]


class SavedState:
    """A view of the project."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._receivers = project.view(Receivers)
        self._reader = project.view(TypeReader)

    def reason(self, family: list[Class]) -> tuple[str, Place] | None:
        for cls in family:
            hooks = [found for name in _HOOKS if (found := cls.binding(name))]
            if hooks and cls.module.origin is not Origin.STANDARD:
                return f"{cls.name}.{hooks[0].name} may keep it by name", (cls.module.path, hooks[0].node.lineno)
        saved = self._saved
        if place := next((saved[cls] for cls in family if cls in saved), None):
            return "its name is a key of saved state", place
        return (
            ("the project saves objects of unknown class, keyed by their attributes", saved[None])
            if None in saved
            else None
        )

    @cached_property
    def _saved(self) -> dict[Class | None, Place]:
        """None stands for any class."""
        saved: dict[Class | None, Place] = {}
        read: dict[Class | None, Place] = {}
        loads: list[Place] = []
        project = self._project
        paths = (path for path in project.files if _MENTION.search(project.data(path)))
        for module in filter(None, map(project.module_at, paths)):
            for call in module.source.nodes(ast.Call):
                scope, place = module.scope_at(call), (module.path, call.lineno)
                name = project.names.dotted(scope, call.func) or ""
                if _SAVER.fullmatch(name) and call.args:
                    self._reach(self._receivers.type_of(scope, call.args[0]), place, saved)
                elif _SAVER.fullmatch(name) or _OPAQUE_SAVER.fullmatch(name):
                    saved.setdefault(None, place)
                elif _LOADER.fullmatch(name):
                    loads.append(place)
            read = self._dictionaries(module) | read
        return read | (saved or ({None: loads[0]} if loads else {}))

    def _dictionaries(self, module: Module) -> dict[Class | None, Place]:
        """`vars(x)` and `x.__dict__`. An unknown `x` counts only in a file that serialises something."""
        calls = module.source.nodes(ast.Call)
        owners = [node.value for node in module.source.nodes(ast.Attribute) if node.attr == "__dict__"]
        owners += [call.args[0] for call in calls if last_name(call.func) == "vars" and call.args]
        serialises = any(last_name(call.func) in ("dump", "dumps", "safe_dump") for call in calls)
        found: dict[Class | None, Place] = {}
        for owner in owners:
            for cls in self._receivers.classes(module.scope_at(owner), owner) or ([None] if serialises else []):
                found.setdefault(cls, (module.path, owner.lineno))
        return found

    def _reach(self, root: Type, place: Place, saved: dict[Class | None, Place]) -> None:
        """An object is saved with all that it holds."""
        pending = [root]
        while pending:
            type_ = pending.pop()
            pending += type_.args[1:] if type_.args[:1] == (ANY,) and type_.qualname == "dict" else type_.args
            if type_ in (NONE, ELLIPSIS) or type_.name == UNION or is_literal(type_):
                continue
            cls = self._reader.class_of(type_)
            if cls is None:
                saved.setdefault(None, place)
            elif cls.module.origin is Origin.PROJECT and cls not in saved:
                saved[cls] = place
                for member in self._receivers.family(cls):
                    if member.module.origin is Origin.PROJECT:
                        pending += map(self._receivers.stored, self._receivers.stores(member))
                        fields = (node.annotation for node in member.body if isinstance(node, ast.AnnAssign))
                        pending += (self._reader.expand(self._reader.read(member, field)) for field in fields)
